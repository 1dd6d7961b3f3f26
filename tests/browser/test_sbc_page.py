"""`panel.to_html`: the page's answers, with no kernel and no network, against Python's."""

import itertools
from functools import partial

import numpy as np
import pytest

import sbc_lab as lab
from sbc_lab.plot.lettering import number
from sbc_lab.plot.space.scene import scene_of
from sbc_lab.widgets.shared.modules import loader
from tests.browser.sbc import ASK, TEA, Explorer, expect
from tests.plot.examples import crowd, small

pytestmark = pytest.mark.browser


@pytest.fixture
def opened(offline, tmp_path):
    def page(sbc, **options):
        panel = lab.explore(sbc, **options) if isinstance(sbc, lab.SBC) else sbc
        return Explorer(offline(panel.to_html(tmp_path / "page.html")))

    return page


def check(explorer, sbc, queries, windows=(1, 2, "longest"), rules=("inner", "vote")):
    """The same word, reason and ten best words. Returns the reasons."""
    cases = list(itertools.product(queries, windows, rules))
    explorer.rows("Scores")
    answers = explorer.root.evaluate(ASK, cases)
    for (query, k, rule), answer in zip(cases, answers, strict=True):
        p = sbc.predict(query, k=k, rule=rule)
        assert answer == [p.word, p.explanation, list(p.scores["word"][:10])], (query, k, rule)
    return " ".join(reason for _, reason, _ in answers)


@pytest.mark.parametrize(
    ("dims", "unit"), [(2, 1), (2, 0.1), (2, 2**51 + 1), (1, 1), (3, 1), (5, 0.1)], ids=str
)
def test_the_page_agrees_with_python_on_ties_zero_sums_and_unknown_words(opened, dims, unit):
    random = np.random.default_rng(dims)
    vectors = dict(zip("abcdefgh", random.integers(-2, 3, (8, dims)).tolist(), strict=True))
    vectors |= {"i": [-value for value in vectors["a"]], "j": vectors["b"]}
    vectors = {word: [value * unit for value in vector] for word, vector in vectors.items()}
    texts = [" ".join(random.choice([*vectors, "x"], 30)) for _ in range(3)]
    sbc = small(vectors, *texts, "zero a", "zero i", "out x", "tie b", "tie j", "end")
    queries = ["", "zero", "out", "tie", "end", "new", *vectors, texts[0][:21], texts[1][-9:]]
    reasons = check(opened(sbc), sbc, queries)
    for case in ("add up to zero", "tied with", "no candidate is in", "No prediction"):
        assert case in reasons


def test_large_integers_that_floats_would_tie_are_told_apart(opened):
    sbc = small({"a": (2**40, 0), "b": (2**40, 1)}, "go b")
    assert "“b” lies furthest" in check(opened(sbc), sbc, ["go"])


def test_the_addresses_on_a_plane(opened):
    documents = lab.datasets.state_of_the_union()
    corpus = lab.Corpus(documents)
    vectors = np.random.default_rng(0).normal(0, 200, (len(corpus.knowledge.words), 2))
    sbc = lab.SBC(lab.Dictionary(corpus.knowledge.words, vectors.astype(int)), corpus)
    explorer = opened(sbc)
    queries = ["the", "The People of the United", documents[-1].text[-300:].replace("\n", " ")]
    check(explorer, sbc, queries, windows=(3, "longest"))
    explorer.find("Liberty")
    explorer.type(queries[1])
    own = sbc.predict(queries[1], k="longest", rule="vote")
    rank = own.scores.set_index("word")["rank"]["liberty"]
    nearest = ", ".join(sbc.dictionary.nearest("liberty", top=5)["word"])
    expect(explorer.root).to_contain_text(f"rank {rank:,} of {len(sbc.dictionary):,}")
    expect(explorer.root).to_contain_text(nearest)
    row = own.occurrences.iloc[0]
    context, after = f"{row.before} {row.context}", f"{row.word} {row.after}"
    assert explorer.rows("Matches")[0] == [context, after, row.document]


def test_the_tables(opened):
    explorer = opened(lab.read_problem(TEA).sbc, query="today we drink")
    assert explorer.rows("Candidates")[0] == ["tea", "2", "", "(6, 2)", "80"]
    assert explorer.rows("Scores")[-1] == ["8", "bread", "−124", ""]
    assert explorer.rows("Back-off") == [["2", "we drink", "4", ""], ["1", "drink", "6", ""]]
    assert [row[1] for row in explorer.rows("All rules")] == ["tea", "tea"]
    expect(explorer.root).to_contain_text("The others need Python")


@pytest.mark.parametrize("dims", [2, 6])
def test_the_scene_and_a_dragged_word_are_pythons(opened, dims):
    sbc = crowd(40, dims)
    explorer, p = opened(sbc, query="w1"), sbc.predict("w1")
    scene = scene_of(p)
    for name in ("points", "values", "total", "links", "entries", "counts", "leaders"):
        drawn = explorer.picture(f"[...p.scene.{name}].flat()")
        assert drawn == pytest.approx(getattr(scene, name).ravel().tolist(), abs=1e-6), name
    assert set(explorer.picture("p.scene.corners")) == set(scene.corners)
    explorer.find("w2")
    explorer.hold(explorer.place("w2"), explorer.place(p.word) + np.array([25, 9]))
    shift = (explorer.point("w2") - scene.points[2]) @ scene.axes / scene.scale
    moved = p.rescored(sbc.dictionary.moved("w2", sbc.dictionary["w2"] + shift))
    assert explorer.picture("[...p.scene.values]") == pytest.approx(moved.finite_scores.tolist())
    explorer.mouse.up()
    assert [row[1] for row in explorer.rows("Scores")] == list(moved.scores["word"][:10])


def test_a_page_starts_as_the_panel_stood(opened):
    panel = lab.explore(lab.read_problem(TEA).sbc, query="we drink")
    panel.k, panel.find = 12, "cake"
    move = {"word": 2, "point": [5, 7], "axes": [[1, 0], [0, 1]], "scale": 1, "held": False}
    panel._answer({"type": "move", "id": "1", **move})
    explorer = opened(panel)
    expect(explorer.title).to_have_text("we drink→ coffee")
    expect(explorer.control("K")).to_have_attribute("aria-valuetext", "12")
    expect(explorer.finder).to_have_value("cake")
    explorer.button("Reset words").click()
    expect(explorer.title).to_have_text("we drink→ tea")


def test_runners_up_have_votes(opened):
    explorer = opened(lab.read_problem(TEA).sbc, query="the cats drink")
    assert explorer.rows("All rules")[1][1:] == ["water", ""]
    explorer.type("we drink")
    assert explorer.rows("All rules")[1][1:] == ["tea", "coffee, milk"]


def test_puzzling_answers_come_with_a_hint(opened):
    explorer = opened(lab.read_problem(TEA).sbc, query="coffee with")
    hint = explorer.root.locator(".sbc-hint")
    expect(hint).to_have_count(0)
    for query, words in {
        "Coffee with": "“Coffee” is not in the text, but “coffee” is",
        "we drink!": "but “drink” is",
        "cats eat": "a word that did follow",
        "eat toast eat": "repeating itself",
    }.items():
        explorer.type(query)
        expect(hint).to_contain_text(words)


def test_a_page_without_vectors_votes(opened):
    sbc = lab.SBC(None, lab.read_problem(TEA).sbc.corpus, rule="vote")
    explorer = opened(sbc)
    check(explorer, sbc, ["drink", "eat", "jam"], rules=["vote"])
    expect(explorer.root).to_contain_text("no vectors")


def test_words_stay_text(opened):
    words = ["</script>", "<b>", "$x$", "<!--", "__proto__", "<img/src=x>"]
    vectors = {word: (at - 2, at * at - 9) for at, word in enumerate(words)}
    sbc = small(vectors, " ".join(f"go {word}" for word in words))
    explorer = opened(sbc, query="<b> $x$ </script> go")
    expect(explorer.title).to_contain_text("<b> $x$ </script> go→")
    check(explorer, sbc, ["go", *words])
    explorer.type("go")
    assert [row[0] for row in explorer.rows("Candidates")] == words
    assert explorer.root.locator("img, script, b b").count() == 0


@pytest.fixture
def exported(browser):
    """A function from a module's name and a function in it to a way to call that on inputs."""
    page = browser.new_page()

    def call(module, expression, inputs):
        source = loader(module).replace("at(-1))).default", "at(-1)))")
        return page.evaluate(f"async (inputs) => {{ {source} return {expression}; }}", inputs)

    yield call
    page.close()


def test_the_pages_tokenizer_is_pythons(exported):
    texts = [
        "Don’t 'panic', ZOË! rock'n'roll ''a''b'' 1,000.5 snake_case “so” ¿qué? 10² e\u0301",
        "İstanbul ΟΔΟΣ STRAẞE ﬁnal ｆｕｌｌ ſo",
        "\U0001d400 co\u00adop a\u200bb a\u00a0b\x1fc\x85d\ufeffe",
        "می\u200cخواهم \u200cx\u200d كـتاب ﷺ 中文，字。",
        "👩\u200d💻 👍🏽 🇧🇷 1\ufe0f\u20e3 ❤\ufe0f",
    ]
    random, letters = np.random.default_rng(0), list("".join(texts))
    texts += ["".join(random.choice(letters, 12)) for _ in range(400)]
    cut = partial(exported, "sbc/offline/tokenizer.js", "inputs[1].map(entry.tokenizer(inputs[0]))")
    assert cut([None, texts]) == [text.split() for text in texts]
    for lowercase, punctuation, version in itertools.product((True, False), (True, False), (1, 2)):
        options = {"lowercase": lowercase, "punctuation": punctuation}
        tokenizer = lab.Tokenizer.from_identity({"options": options, "version": version})
        assert cut([options | {"version": version}, texts]) == list(map(tokenizer, texts))


def test_numbers_are_written_as_in_the_plots(exported):
    values = [0, -0.0, -4, 1234567890123, 0.061349, -23.14, 123.456, 1234.56, 2.5e20]
    written = exported("sbc/picture/text.js", "inputs.map(entry.number)", values)
    assert written == list(map(number, values))
