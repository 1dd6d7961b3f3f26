"""The SBC explorer without a browser: requests as the browser sends them, and their answers."""

import json
import threading
from itertools import count

import numpy as np
import pytest
from ipywidgets import Widget
from ipywidgets.widgets.widget import _instances

import sbc_lab as lab
from sbc_lab.sbc.rules.blend import preparation
from sbc_lab.widgets.sbc import page
from tests.plot.examples import awkward, crowd, small, tea_sbc

TABS = ["Candidates", "Scores", "Back-off", "Matches", "All rules"]
IDS = count()


@pytest.fixture
def panel():
    panel = lab.explore(tea_sbc(), query="we drink")
    yield panel
    panel.close()


def shown(panel):
    return json.loads(json.dumps(panel._widget.answer, allow_nan=False))


def ask(panel, kind, **request):
    name = f"request {next(IDS)}"
    panel._widget._handle_custom_msg({"type": kind, "id": name, **request}, [])
    assert shown(panel)["ack"] == name
    return shown(panel)


def rows(panel, tab, *columns, row=0):
    listing = ask(panel, "list", tab=tab, row=row)["listing"]
    return [tuple(one[name] for name in columns) for one in listing["rows"]]


def move(panel, word, point, held=False):
    scene, entry = shown(panel)["scene"], panel.dictionary.words.index(word)
    view = {"axes": scene["axes"], "scale": scene["scale"]}
    return ask(panel, "move", word=entry, point=list(point), held=held, **view)


def points(panel):
    return np.frombuffer(panel._widget.points).reshape(-1, 2)


def settled(panel):
    """The answer once the slow rules are done."""
    if worker := panel._all_rules._worker:
        worker.join(60)
    return shown(panel)


def test_python_and_the_controls_share_one_state(panel):
    assert isinstance(panel, Widget)
    panel.query = "the cats drink"
    assert (panel.prediction.word, shown(panel)["text"]) == ("water", "the cats drink")
    panel.k = np.int64(1)
    assert (panel.prediction.word, shown(panel)["k"]) == ("tea", 1)
    ask(panel, "k", k="longest")
    assert (panel.k, panel.prediction.k) == ("longest", 3)
    assert "though it never followed" in ask(panel, "query", text="with")["reason"]
    assert (panel.query, panel.prediction.word) == ("with", "coffee")
    ask(panel, "rule", rule="vote")
    assert (panel.rule, shown(panel)["title"]["word"]) == ("vote", "milk")


@pytest.mark.parametrize(
    ("name", "value"), [("k", 0), ("k", "all"), ("rule", "x"), ("query", 7), ("find", 7)]
)
def test_a_bad_setting_is_refused_and_changes_nothing(panel, name, value):
    before = shown(panel)
    with pytest.raises(lab.InputError):
        setattr(panel, name, value)
    assert (panel.query, panel.k, panel.rule, shown(panel)) == ("we drink", 2, "inner", before)


def test_the_tabs(panel):
    assert rows(panel, "Candidates", "word", "count", "vector", "adds") == [
        ("tea", 2, [6, 2], 80),
        ("coffee", 1, [2, 6], 24),
        ("milk", 1, [3, 3], 24),
    ]
    assert rows(panel, "Scores", "word", "score")[:2] == [("tea", 128), ("coffee", 112)]
    assert rows(panel, "Back-off", "context", "matches") == [("we drink", 4), ("drink", 6)]
    assert rows(panel, "Matches", "before", "word")[1] == ("we drink tea and", "coffee")
    assert not {"blend", "kneser_ney"} & set(panel._sbc._rules)
    ask(panel, "list", tab="All rules", row=0)
    words = {row["rule"]: row["word"] for row in settled(panel)["listing"]["rows"]}
    assert words == {rule: panel._sbc.predict("we drink", rule=rule).word for rule in words}
    assert len(words) == 6


def test_quick_rules_show_first_and_superseded_work_is_dropped(panel):
    started, go, seen = threading.Event(), threading.Event(), []

    def slow(match):
        if threading.current_thread() is not threading.main_thread():
            seen.append(match.query[-1])
            started.set()
            go.wait(60)
        return np.array([word == match.query[-1] for word in panel.dictionary.words])

    panel.rule = slow
    panel.rule = "inner"
    ask(panel, "list", tab="All rules", row=0)
    assert started.wait(60)
    for query in ("tea", "coffee", "toast"):
        listed = ask(panel, "query", text=query)["listing"]["rows"]
        assert listed[0]["word"] == panel.prediction.word
        assert (listed[-1]["word"], listed[-1]["state"]) == (None, "working…")
    go.set()
    assert settled(panel)["listing"]["rows"][-1]["word"] == "toast"
    assert seen == ["drink", "toast"]


def test_runners_up_have_votes(panel):
    ask(panel, "query", text="the cats drink")
    assert dict(rows(panel, "All rules", "rule", "others"))["vote"] == []
    ask(panel, "query", text="we drink")
    assert dict(rows(panel, "All rules", "rule", "others"))["vote"] == ["coffee", "milk"]


@pytest.mark.parametrize(
    ("query", "respelled"),
    [
        ("Coffee with", ["Coffee", "coffee"]),
        ("“Tea,”", ["“Tea,”", "tea"]),
        ("jam with", None),
        ("The cats eat", None),
    ],
)
def test_a_word_that_the_text_spells_otherwise_is_pointed_out(panel, query, respelled):
    assert ask(panel, "query", text=query)["respelled"] == respelled


def test_a_rule_that_is_being_prepared_holds_up_nothing(monkeypatch):
    go, sort = threading.Event(), preparation.word_classes
    monkeypatch.setattr(preparation, "word_classes", lambda *given: (go.wait(60), sort(*given))[1])
    panel = lab.explore(lab.SBC(None, tea_sbc().corpus, rule="blend"), query="we drink")
    assert panel.rule == shown(panel)["rule"] == "blend"
    assert "the answers are vote’s" in panel._widget.preparing
    assert "commonest" in ask(panel, "query", text="they eat")["reason"]
    assert "up to 8" in ask(panel, "k", k=9)["error"]
    assert ask(panel, "rule", rule="vote")["rule"] == "vote" and not panel._widget.preparing
    assert ask(panel, "rule", rule="blend")["rule"] == "blend" and panel._widget.preparing
    go.set()
    assert (panel.prediction.rule, panel.prediction.query) == ("blend", ["they", "eat"])
    assert "blend" in shown(panel)["reason"] and not panel._widget.preparing


def test_a_copied_word_is_listed_and_has_no_place_in_the_picture(panel):
    panel.rule, panel.query = "blend", "dear Quill dear Quill dear"
    assert (shown(panel)["title"]["word"], shown(panel)["scene"]["winner"]) == ("Quill", -1)
    assert rows(panel, "Scores", "word")[0] == ("Quill",)
    assert all(not ask(panel, "list", tab=tab, row=0)["error"] for tab in TABS)
    assert move(panel, "tea", (7, 3))["title"]["word"] == "Quill"
    assert ask(panel, "take")["text"].endswith("dear Quill")


@pytest.mark.llm
def test_a_neural_model_s_best_words_are_marked_and_listed():
    neural, sbc = lab.NeuralPredictor(), tea_sbc()
    panel = lab.explore(sbc, query="we eat", neural=neural)
    ask(panel, "query", text="I would like a cup of ")
    ask(panel, "list", tab="All rules", row=0)
    panel._neural._thread.submit(int).result()
    answer, best = (
        settled(panel),
        neural.predict("I would like a cup of").best_words(sbc.dictionary, 5),
    )
    assert [sbc.dictionary.words[entry] for entry in answer["neural"]["entries"]] == list(
        dict(best)
    )
    row = answer["listing"]["rows"][-1]
    assert row["rule"] == "neural" and {row["word"], row["others"][0]} == {"coffee", "tea"}


def test_a_taken_word_is_not_tokenised_again():
    sbc = lab.SBC(lab.Dictionary({"U.S.": (1, 0), "a": (0, 1)}), lab.Corpus("go west"))
    panel = lab.explore(sbc, query="go ")
    ask(panel, "take")
    assert (panel.query, panel.prediction.query) == ("go U.S.", ["go", "U.S."])


def test_taken_words_read_as_running_text_and_can_end_a_sentence():
    marks = lab.Corpus("Yes, we can.", tokenizer=lab.Tokenizer(punctuation=True))
    sentences = lab.Corpus("We can. We can. We can.", sentences=True)
    for corpus, query, steps, text in (
        (marks, "Yes", 4, "Yes, we can."),
        (sentences, "We", 4, "We can. We can"),
    ):
        panel = lab.explore(lab.SBC(None, corpus, rule="vote"), query=query)
        for _ in range(steps):
            ask(panel, "take")
        assert panel.query == text
        assert panel.prediction.query == corpus.query_words(text)


@pytest.mark.parametrize(
    ("tab", "table"),
    [("Scores", "scores"), ("Candidates", "candidates"), ("Matches", "occurrences")],
)
def test_long_lists_have_pages(tab, table):
    panel = lab.explore(crowd(300, 2), query="w1")
    expected = getattr(panel.prediction, table)["word"]
    assert rows(panel, tab, "word", row=13) == [(word,) for word in expected[10:20]]
    assert shown(panel)["listing"]["total"] == len(expected)


def test_finding_a_word_gives_its_score_rank_and_neighbours_and_turns_to_its_page():
    sbc = crowd(300, 5)
    panel = lab.explore(sbc, query="w1")
    ask(panel, "list", tab="Scores", row=0)
    panel.find = " W250"
    found, own = shown(panel)["found"], panel.prediction.scores.set_index("word").loc["w250"]
    assert (panel.find, found["entry"]) == (" W250", 250)
    assert (found["score"], found["rank"]) == (own["score"], own["rank"])
    nearest = sbc.dictionary.nearest("w250", top=5)["word"]
    assert [f"w{entry}" for entry in found["nearest"]] == list(nearest)
    assert [row["word"] for row in shown(panel)["listing"]["rows"] if row["found"]] == ["w250"]
    panel.query = "unheard"
    assert (shown(panel)["found"]["score"], shown(panel)["found"]["rank"]) == (None, None)
    panel.find = "w"
    assert shown(panel)["found"] == {"entry": -1, "count": 0, "suggestions": [0, 1, 2, 3, 4]}
    panel.find = None
    assert (panel.find, shown(panel)["found"]) == ("", None)


def test_a_zero_vector_can_be_found():
    panel = lab.explore(small({"a": (0, 0), "b": (1, 0)}, "a b"), query="a")
    panel.find = "a"
    assert (shown(panel)["found"]["rank"], shown(panel)["found"]["nearest"]) == (2, [])


def test_dragging_rescores_a_copy(panel):
    sbc, answer = panel._sbc, move(panel, "coffee", (4.8, 7.1))
    assert (answer["title"]["word"], answer["moved"]) == ("coffee", [2])
    assert panel.dictionary.vectors[2].tolist() == points(panel)[2].tolist() == [5, 7]
    panel.query = "drink"
    rebuilt = lab.SBC(panel.dictionary, sbc.corpus, k=2).predict("drink")
    assert panel.prediction.scores.equals(rebuilt.scores)
    assert sbc.dictionary.vectors[2].tolist() == [2, 6]
    assert ask(panel, "reset")["moved"] == [] and panel.dictionary is sbc.dictionary
    assert panel.prediction.scores.equals(sbc.predict("drink").scores)


def test_dragging_beyond_the_plane_keeps_the_picture_true():
    sbc = small({"a": (1.0, 0, 0), "b": (0, 1.0, 0), "c": (0, 0, 1.0)}, "go a go a go b")
    panel = lab.explore(sbc, query="go")
    place = (2.4, points(panel)[1, 1])
    move(panel, "b", place, held=True)
    assert points(panel)[1] == pytest.approx(place)
    assert move(panel, "b", place)["title"]["word"] == "b"
    scores = panel.prediction.scores.sort_values("word")["score"].tolist()
    assert points(panel)[:, 0] == pytest.approx(scores)


def test_without_vectors_there_are_tables_and_no_picture():
    panel = lab.explore(lab.SBC(None, tea_sbc().corpus, rule="kneser_ney"), query="we drink")
    panel.find = "milk"
    assert shown(panel)["scene"] is None and shown(panel)["found"]["count"] == 1
    assert shown(panel)["rules"] == ["vote", "kneser_ney", "blend"]
    assert all(rows(panel, tab, "best") and not shown(panel)["error"] for tab in TABS)


@pytest.mark.filterwarnings("error::UserWarning")
def test_any_query_gives_an_answer():
    panel = lab.explore(awkward(), query="go")
    for query in ["", "unheard of", "<b> $x$ go", "go <b>", "<img> go\n" * 20_000, "x" * 10**5]:
        answer = ask(panel, "query", text=query)
        assert panel.prediction.query == query.split()
        assert len(json.dumps([answer["title"], answer["reason"]])) < 3000
        assert [ask(panel, "list", tab=tab, row=0)["error"] for tab in TABS] == [""] * 5


def test_a_failing_rule_is_shown_and_the_panel_lives_on(panel):
    def fussy(match):
        return np.arange(8) * (1 // (match.query[-1] != "eat"))

    panel.rule = fussy
    assert shown(panel)["rule"] == "fussy" and panel.prediction.word == "bread"
    answer = ask(panel, "query", text="eat")
    assert "ZeroDivisionError" in answer["error"] and answer["text"] == "we drink"
    assert ask(panel, "query", text="eat toast")["error"] == "" and panel.query == "eat toast"


def test_updates_make_no_widget_and_closing_frees_all():
    before = set(_instances)
    panel = lab.explore(tea_sbc())
    made = set(_instances)
    for query in ["drink", "", "cats eat", "coffee with"]:
        panel.query = query
    assert set(_instances) == made
    panel.close()
    assert [type(_instances[key]).__name__ for key in set(_instances) - before] == []


def test_explore_refuses_what_it_cannot_show():
    for subject, options in (
        ("text", {}),
        (tea_sbc(), {"walker": 1}),
        (tea_sbc(), {"examples": "a"}),
        (tea_sbc(), {"neural": "distilgpt2"}),
    ):
        with pytest.raises(lab.InputError):
            lab.explore(subject, **options)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: small({"a": (1, 0)}, "a a", rule="cosine"), "inner and vote.* is cosine"),
        (lambda: small({"a": (2**60, 0)}, "a a"), "integers up to"),
        (lambda: small({"a": (1, 0)}, "a " * 101), "up to 100 words, and this one has 101"),
        (lambda: small({"a": (1,) * 11}, "a a"), "up to 10 numbers.*to_plane"),
        (lambda: lab.SBC(None, lab.Corpus("a", tokenizer=list), rule="vote"), "its own"),
        (lambda: lab.SBC(None, lab.Corpus("A.", sentences=True), rule="vote"), "sentences=True"),
    ],
)
def test_a_page_says_what_it_cannot_hold_and_writes_nothing(make, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(page, "MOST_WORDS", 100)
    monkeypatch.setattr(page, "MOST_NUMBERS", 10)
    with pytest.raises(lab.InputError, match=cause):
        lab.explore(make()).to_html(tmp_path / "page.html")
    assert list(tmp_path.iterdir()) == []


def test_a_page_names_no_address_and_no_word_can_end_its_script(tmp_path):
    sbc = small({"</script>": (1, 0), "<!--": (0, 1)}, "<!-- </script>")
    text = lab.explore(sbc).to_html(tmp_path / "page.html").read_text("utf-8")
    assert (text.count("</script>"), text.count("<!--")) == (2, 0)
    assert "http" not in text.replace("http-equiv", "").replace("http://www.w3.org/2000/svg", "")


@pytest.mark.parametrize("dragged", [False, True])
def test_a_rule_of_one_s_own_is_never_called_by_two_threads_at_once(panel, dragged):
    inside, clash, clashes = threading.Event(), threading.Event(), []

    def own(match):
        if threading.current_thread() is threading.main_thread():
            if inside.is_set():
                clashes.append(match.query)
                clash.set()
        elif (match.query == panel.query.split()) == dragged:  # the prediction, or else the trial
            inside.set()
            clash.wait(0.3)
            inside.clear()
        return np.bincount(match.ids, match.counts, len(match.dictionary)) / match.counts.sum()

    panel.rule = own
    ask(panel, "list", tab="All rules", row=0)
    assert inside.wait(30)
    if dragged:
        move(panel, "tea", (7, 3))
    else:
        ask(panel, "query", text="they eat")
    assert not settled(panel)["error"] and not clashes


def test_the_notice_of_preparing_goes_when_another_rule_is_chosen(monkeypatch):
    late, chosen, finished = (threading.Event() for _ in range(3))
    panel, sort = lab.explore(tea_sbc(), query="we drink"), preparation.word_classes
    monkeypatch.setattr(
        preparation, "word_classes", lambda *given: (finished.set(), sort(*given))[1]
    )
    write = type(panel._widget).__setattr__

    def write_late(widget, name, value):
        if name == "preparing" and threading.current_thread() is not threading.main_thread():
            if late.is_set():
                return  # only the first step's news, which may as well be the last
            late.set()
            chosen.wait(0.3)
        write(widget, name, value)

    monkeypatch.setattr(type(panel._widget), "__setattr__", write_late)
    ask(panel, "rule", rule="blend")
    assert late.wait(60)
    ask(panel, "rule", rule="vote")
    chosen.set()
    assert finished.wait(60) and not panel._widget.preparing
