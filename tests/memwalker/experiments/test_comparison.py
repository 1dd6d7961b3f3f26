import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sbc_lab as lab
from sbc_lab.llm.model import Filtered
from sbc_lab.memwalker.experiments.measures import holds_evidence, mean_with_interval, score_answer
from sbc_lab.memwalker.experiments.run_folder import RunFolder
from sbc_lab.memwalker.questions.question_set import Question
from tests.llm.fakes import Scripted
from tests.memwalker.conftest import HOUSE, ROOMS

FILLER = "Rain fell on the quiet fields all day long.\n\n"
LONG = lab.Document(
    "long", "".join(f"{FILLER * 12}{room}\n\n" for room in ROOMS)[len(FILLER) * 12 :]
)


def on(document, number):
    room, start = ROOMS[number].split(), document.text.index(ROOMS[number])
    return Question(
        f"{document.name}-{number}",
        f"What is in the {room[1]}?",
        document,
        answers=(room[-1].rstrip("."),),
        evidence=((start, start + len(ROOMS[number])),),
    )


QUESTIONS = [on(LONG, 0), on(LONG, 4), on(LONG, 8), on(HOUSE, 2)]
READER = lab.LexicalReader(window=150)


def oracle(prompt):
    """Answers if the room that is asked about is in the prompt."""
    room = prompt.partition("What is in the ")[2].partition("?")[0]
    seen = next((text for text in ROOMS if room and f" {room} " in text and text in prompt), "")
    if "Reply with the" in prompt:
        return seen or "Nothing."
    if "Part 1:" in prompt:
        return "Action: 1"
    return f"Answer: {seen.split()[-1]}" if seen else "Action: BACK" if "BACK" in prompt else "no"


def timeless(frame):
    return frame.drop(columns=["seconds", "build_seconds"], errors="ignore")


@pytest.mark.parametrize(
    "reader", [READER, lab.LLMReader(Scripted(otherwise=oracle, window=400), cache=False)]
)
def test_each_method_finds_what_it_can_see(reader):
    result = lab.compare_reading(iter(QUESTIONS), reader)
    right = result.frame.groupby("method")["correct"].agg(list)
    assert right["guided"] == right["bm25"] == right["recurrence"] == [True] * 4
    assert right["keep_left"] == [True, False, False, True]
    assert right["keep_right"] == [False, False, True, True]
    assert right["no_context"] == [False] * 4
    summary = result.summary.set_index("method")
    assert list(summary.loc["keep_left", ["accuracy", "long_questions", "evidence_found"]]) == [
        0.5,
        3,
        0.5,
    ]
    assert summary.loc["keep_left", "long_accuracy"] == pytest.approx(1 / 3)
    assert summary.loc["guided", "build_calls"] > summary.loc["bm25", "build_calls"] == 0
    assert "keep_right" in repr(result) and "keep_right" in result._repr_html_()


@pytest.mark.parametrize("method", ["keep_left", "keep_right", "bm25"])
def test_baselines_fill_the_window(method):
    read = lab.compare_reading(QUESTIONS[:3], READER, methods=[method]).frame["tokens_read"]
    assert read.between(110, 150).all()


def test_a_row_opens_its_walk():
    row = lab.compare_reading(QUESTIONS, READER, methods="guided").frame.iloc[1]
    assert row.walk == lab.MemWalker(READER).ask(row.walk.tree, row.question)
    assert row.share_read == row.walk.steps["prompt_tokens"].sum() / len(LONG.text.split())


def test_stray_recovery_and_valid_actions():
    down, back = ["Action: 1"], ["Action: BACK"]
    script = [*down, "Answer: kettle", *down, *back, "?", *down, "Answer: mare"]
    script += [*down, *back, *down, "Answer: wrong", "?", "?", "?"]
    result = lab.compare_reading(
        [on(HOUSE, number) for number in (0, 4, 8, 2)],
        lab.LLMReader(Scripted(*script), cache=False),
        methods=["paper"],
        summarizer=READER,
        segment_tokens=20,
    )
    row = result.summary.iloc[0]
    assert list(result.frame["correct"]) == [True, True, False, False]  # no answer is wrong
    assert (row.stray_rate, row.recovery_rate, row.valid_actions) == (0.5, 0.5, 10 / 14)


def test_differences_are_paired():
    result = lab.compare_reading(
        QUESTIONS, READER, methods={"a": "keep_left", "b": "keep_left", "c": "bm25"}
    )
    rows = result.differences.set_index(["method", "versus"])
    assert list(rows.loc["a", "b"]) == pytest.approx([4, 0, -0.602, 0.602], abs=0.001)
    assert rows.loc[("c", "a"), "difference"] == 0.5


def test_ablations_change_one_setting_and_share_the_tree():
    model = Scripted(otherwise=oracle)
    methods = {
        "paper": {},
        "silent": {"method": "paper", "reasoning": False},
        "forgetful": {"method": "paper", "working_memory": False},
        "narrow": {"method": "paper", "segment_tokens": 100, "max_children": 2},
    }
    result = lab.compare_reading(QUESTIONS[:1], lab.LLMReader(model), methods=methods)
    walks = dict(zip(methods, result.frame["walk"], strict=True))
    last = {label: walk.trail[-1].prompt for label, walk in walks.items()}
    assert ["Reasoning" in prompt for prompt in last.values()] == [True, False, True, True]
    assert ["memory" in prompt for prompt in last.values()] == [True, True, False, True]
    assert walks["paper"].tree is walks["silent"].tree is not walks["narrow"].tree
    assert list(result.summary.iloc[3][["segment_tokens", "max_children"]]) == [100, 2]


def test_choices_unlabelled_questions_and_ones_too_long():
    choice = replace(QUESTIONS[0], answers=(), options=("a drum", "a copper kettle"), gold=1)
    questions = [
        choice,
        replace(choice, id="open", gold=None),
        replace(choice, id="long", question="why " * 200),
    ]
    with pytest.warns(lab.LabWarning, match="1 of 3 questions, such as 'long', are too long"):
        result = lab.compare_reading(questions, READER, methods=["guided"])
    assert list(result.frame["correct"]) == [True, pd.NA, False]
    assert list(result.summary.iloc[0][["questions", "accuracy", "chance"]]) == [2, 0.5, 0.5]


def test_a_stopped_run_resumes(tmp_path):
    def run(model, folder):
        reader = lab.LLMReader(model, cache=False)
        return lab.compare_reading(QUESTIONS, reader, methods=["guided", "bm25"], folder=folder)

    whole, resumed = Scripted(otherwise=oracle), Scripted(otherwise=oracle)
    expected = run(whole, None)
    with pytest.raises(KeyboardInterrupt):
        run(Scripted(*[oracle] * (len(whole.prompts) - 3), KeyboardInterrupt()), tmp_path)
    pd.testing.assert_frame_equal(timeless(run(resumed, tmp_path).frame), timeless(expected.frame))
    assert len(resumed.prompts) == 3
    other = Scripted(otherwise=oracle, name="another")
    run(other, tmp_path)
    assert other.prompts == whole.prompts


def test_run_records_of_version_1_open_and_others_are_told_apart(tmp_path):
    path = Path(shutil.copy(Path(__file__).parents[2] / "fixtures" / "run-v1.json", tmp_path))
    whole = path.read_text()
    assert RunFolder(tmp_path).get("run-v1")["answer"] == ROOMS[2]
    path.write_text(whole.replace("attic", "annex"))
    with pytest.warns(lab.LabWarning, match="damaged"):
        assert RunFolder(tmp_path).get("run-v1") is None
    path.write_text(whole.replace('"version": 1', '"version": 99'))
    with pytest.raises(lab.InputError, match="newer"):
        RunFolder(tmp_path).get("run-v1")


def test_a_run_of_format_1_resumes_in_another_release(tmp_path, monkeypatch):
    folder = shutil.copytree(
        Path(__file__).parents[2] / "fixtures" / "run-folder-v1", tmp_path / "r"
    )
    monkeypatch.setattr("sbc_lab.memwalker.experiments.comparison.__version__", "99")
    with pytest.warns(lab.LabWarning, match="answers from sbc-lab 0.1.0"):
        result = lab.compare_reading(
            QUESTIONS[:1], READER, methods=["guided", "bm25"], folder=folder
        )
    assert list(result.frame["answer"]) == [ROOMS[0]] * 2
    assert len(list(folder.iterdir())) == 4


def test_a_run_of_format_2_resumes(tmp_path, monkeypatch):
    fixture = Path(__file__).parents[2] / "fixtures" / "run-folder-v2"
    folder = shutil.copytree(fixture, tmp_path / "r")
    monkeypatch.setattr("sbc_lab.memwalker.experiments.comparison.__version__", "0.2.0")
    result = lab.compare_reading(QUESTIONS[3:], READER, methods=["guided", "bm25"], folder=folder)
    assert list(result.frame["answer"]) == [ROOMS[2]] * 2
    assert ROOMS[2] in result.frame["walk"][0].leads["text"][0]
    assert len(list(folder.iterdir())) == 4


def test_a_run_of_format_3_resumes(tmp_path, monkeypatch):
    folder = shutil.copytree(
        Path(__file__).parents[2] / "fixtures" / "run-folder-v3", tmp_path / "r"
    )
    monkeypatch.setattr("sbc_lab.memwalker.experiments.comparison.__version__", "0.3.0")
    methods = {"guided": {"encoder": None}, "bm25": {}}
    result = lab.compare_reading(QUESTIONS[3:], READER, methods=methods, folder=folder)
    assert result.frame["walk"][0].passages[0].marked == ROOMS[2]
    assert len(list(folder.iterdir())) == 4


@pytest.mark.parametrize(
    ("stored", "today"),
    [
        ({"local": "a/b", "revision": None}, {"local": "a/b", "revision": "abc"}),
        ({"server": "url", "name": "m"}, {"server": "url", "name": "m", "model": "abc"}),
        ({"class": "Scripted", "name": "m"}, {"code": "abc", "name": "m"}),
    ],
)
def test_a_run_resumes_that_was_stored_when_less_was_known_of_its_model(tmp_path, stored, today):
    def prompts(settings, folder):
        model = Scripted(otherwise=oracle)
        reader = lab.LLMReader(model, cache=False)
        reader.settings = lambda: dict(settings)
        lab.compare_reading(QUESTIONS[3:], reader, methods=["bm25"], folder=tmp_path / folder)
        return len(model.prompts)

    assert prompts(stored, "old") > 0 == prompts(today, "old")
    changed = {key: "def" if value == "abc" else value for key, value in today.items()}
    assert prompts(today, "new") == prompts(changed, "new") > 0


@pytest.mark.parametrize("method", ["guided", "bm25"])
def test_a_filtered_question_is_asked_again(tmp_path, method):
    def run(model):
        reader = lab.LLMReader(model, cache=False)
        options = {"methods": [method], "summarizer": READER, "folder": tmp_path}
        return lab.compare_reading(QUESTIONS[3:], reader, **options).frame["correct"][0]

    refusing = Scripted(*[Filtered("withheld")] * 99)
    with pytest.warns(lab.LabWarning, match="left unread"):
        assert not run(refusing)
    assert run(Scripted(otherwise=oracle))


def assert_same_with(executor):
    alone, shared = (lab.compare_reading(QUESTIONS, READER, executor=e) for e in (None, executor))
    pd.testing.assert_frame_equal(timeless(shared.frame), timeless(alone.frame))
    pd.testing.assert_frame_equal(timeless(shared.summary), timeless(alone.summary))


def test_threads_give_the_same_results():
    with ThreadPoolExecutor(2) as executor:
        assert_same_with(executor)


def test_a_dask_cluster_gives_the_same_results():
    distributed = pytest.importorskip("dask.distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 2}
    with distributed.LocalCluster(n_workers=1, **local) as cluster, cluster.get_client() as client:
        assert_same_with(client.get_executor())
        with pytest.raises(lab.InputError, match="get_executor"):
            lab.compare_reading(QUESTIONS, READER, executor=client)


@pytest.mark.parametrize(
    ("questions", "options", "message"),
    [
        ([], {}, "no questions"),
        ("questions.jsonl", {}, "read_questions"),
        (QUESTIONS, {"methods": ["best"]}, "'best' is not a method"),
        (QUESTIONS, {"methods": []}, "no methods"),
        (QUESTIONS, {"methods": {"bm25": {"max_steps": 3}}}, "no setting 'max_steps'"),
        (QUESTIONS, {"methods": {"paper": {"reasoning": True}}}, "of an LLMReader"),
    ],
)
def test_refusals(questions, options, message):
    with pytest.raises(lab.InputError, match=message):
        lab.compare_reading(questions, READER, **options)


def test_the_scores_of_an_answer():
    assert score_answer("The  Grey Mare!", ["horse", "a grey mare"]) == (True, 1.0, True)
    assert score_answer("an old grey mare", ["grey mare"]) == (False, 0.8, True)
    assert (
        score_answer("nightmare", ["mare"]) == score_answer(None, ["mare"]) == (False, 0.0, False)
    )


@pytest.mark.parametrize(
    ("sentence", "accepted"),
    [
        ("It was named “Endeavour” by the crew.", "Endeavour"),
        ("It lay in Alice’s pocket.", "Alice's pocket"),
        ("It lay in Alice’s pocket.", "Alice"),
        ("She met Bob--a pilot.", "Bob"),
        ("It fell with the Roman Empire[citation needed].", "the Roman Empire"),
        ("The U.S. paid 1,000 dollars.", "US paid 1000"),
        ("渡船七点出发。", "七点"),
    ],
)
def test_punctuation_hides_no_answer(sentence, accepted):
    assert (
        score_answer(sentence, [accepted])[2] and not score_answer(sentence, ["the", "…", "Ali"])[2]
    )


def test_curly_and_straight_marks_match_exactly():
    assert score_answer("“Alice’s pocket”", ["Alice's pocket"]) == (True, 1.0, True)


def test_evidence_is_found_only_where_the_answer_stands():
    question = on(HOUSE, 0)
    assert [holds_evidence(question, [(0, end)]) for end in (10, 34)] == [False, True]
    assert holds_evidence(replace(question, answers=("a pot",)), [(0, 10)])
    assert holds_evidence(replace(question, evidence=()), [(0, 10)]) is None


def test_the_interval_agrees_with_the_normal_approximation():
    expected = (0.5, 0.5 - 1.96 * 0.025, 0.5 + 1.96 * 0.025)
    assert mean_with_interval([0, 1] * 200, 0) == pytest.approx(expected, abs=0.005)


def test_unanimous_answers_get_the_exact_binomial_interval():
    assert mean_with_interval([0] * 6, 0) == pytest.approx((0, 0, 0.459), abs=0.001)
    assert mean_with_interval([1] * 6, 0) == pytest.approx((1, 0.541, 1), abs=0.001)


def test_a_walk_that_never_moved_did_not_stray_and_its_words_stay_text():
    question = replace(QUESTIONS[0], question="Is $x$ prime?")
    frame = lab.compare_reading([question], READER, methods=["guided"]).frame
    assert (frame["outcome"][0], frame["strayed"][0]) == ("not_found", False)
    assert "$x$" not in frame._repr_html_()


class Letters:
    """An encoder whose vectors count some letters."""

    def __init__(self, letters):
        self.letters = letters

    def query(self, text):
        return np.array([text.count(letter) for letter in self.letters], np.float32)

    def passages(self, texts):
        return np.array(list(map(self.query, texts)))


def test_stored_work_is_not_used_once_the_encoders_weights_change(tmp_path, monkeypatch):
    def run(letters, questions):
        loader = "sbc_lab.memwalker.experiments.baselines.load_encoder"
        monkeypatch.setattr(loader, lambda name: Letters(letters))
        options = {"methods": ["dense"], "encoder": weights.parent, "folder": tmp_path / "run"}
        return list(lab.compare_reading(questions, READER, **options).frame["passages"])

    (weights := tmp_path / "encoder" / "weights").parent.mkdir()
    weights.write_text("old")
    before = run("ab", QUESTIONS[:1])
    assert run(None, QUESTIONS[:1]) == before  # a finished run encodes nothing
    weights.write_text("new and longer")
    assert run("klt", QUESTIONS[:2])[:1] != before
