"""Each rule of the walk, with a scripted model, on the house of conftest.py."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sbc_lab as lab
from sbc_lab.memwalker.readers.base import Decision, recall
from tests.llm.fakes import Scripted
from tests.memwalker.conftest import HOUSE, ROOMS

BACK, FIRST, SECOND = "Action: BACK", "Action: 1", "Action: 2"
UNRELATED = "Who sings?"


def found(answer):
    return f"Reasoning: It says so.\nAction: ANSWER\nAnswer: {answer}"


def walk(tree, model, question=UNRELATED, *, reader=(), ask=(), strategy="paper", **settings):
    reader = lab.LLMReader(model, **{"cache": False} | dict(reader))
    walker = lab.MemWalker(reader, strategy=strategy, encoder=None, **settings)
    return walker.ask(tree, question, **dict(ask))


def path(result):
    return [(step.node, step.action) for step in result.trail]


def test_down_to_a_leaf_and_an_answer_that_cites_its_place(tree):
    model = Scripted("Reasoning: Likely.\nAction: 2", FIRST, found("a marble sundial"))
    result = walk(tree, model)
    assert path(result) == [(12, "descend"), (10, "descend"), (3, "answer")]
    assert (result.answer, result.outcome, result.strategy) == (
        "a marble sundial",
        "answered",
        "paper",
    )
    (passage,) = result.passages
    assert passage.document is HOUSE and passage.page is None
    assert HOUSE.text[passage.start : passage.end] == passage.text == ROOMS[3]
    steps = result.steps
    assert list(steps["prompt"]) == model.prompts
    assert list(steps["reasoning"]) == ["Likely.", "", "It says so."]
    assert steps["reply"][0] == "Reasoning: Likely.\nAction: 2"
    assert list(steps["prompt_tokens"]) == [len(prompt.split()) for prompt in model.prompts]


def test_the_papers_triage_shows_summaries_and_no_text(tree):
    model = Scripted(FIRST, FIRST, found("x"))
    walk(tree, model, "Where is the telescope?")
    assert all(f"summary-{child}." in model.prompts[0] for child in (9, 10, 11))
    assert "attic" not in "".join(model.prompts)


def test_going_back_from_leaves_and_inner_nodes_never_offers_a_child_again(tree):
    model = Scripted(FIRST, FIRST, BACK, BACK, FIRST, SECOND, found("mare"))
    assert [node for node, _ in path(walk(tree, model))] == [12, 9, 0, 9, 12, 10, 4]
    assert "summary-0." not in model.prompts[3] and "summary-9." not in model.prompts[4]


def test_a_node_with_no_child_left_goes_back_by_itself_until_nothing_is_found(tree):
    model = Scripted(otherwise=lambda prompt: BACK if "Passage:" in prompt else FIRST)
    result = walk(tree, model, max_steps=100)
    assert (result.outcome, result.answer, result.passages) == ("not_found", None, ())
    assert [s.node for s in result.trail if s.kind == "leaf"] == list(range(9))
    assert [s.node for s in result.trail if (s.by, s.action) == ("rule", "back")] == [
        9,
        10,
        11,
        12,
    ]


@pytest.mark.parametrize("reply", ["Hmm.", "", "Action: 4", "Action: 0", "Action: -1", BACK])
def test_three_unreadable_replies_end_the_walk_and_each_retry_differs(tree, reply):
    model = Scripted(otherwise=reply)
    result = walk(tree, model, reader={"cache": True})
    assert (result.outcome, path(result)) == ("unreadable", [(12, "unreadable")] * 3)
    assert len(set(model.prompts)) == 3


def test_only_unreadable_replies_in_a_row_count(tree):
    result = walk(tree, Scripted("?", "?", FIRST, "?", "?", FIRST, "?", "?", found("kettle")))
    assert result.answer == "kettle"


def test_the_budget_ends_a_walk(tree):
    result = walk(tree, Scripted(FIRST, FIRST, BACK), max_steps=3)
    assert (result.outcome, len(result.steps)) == ("out_of_steps", 3)


def test_reasoning_is_a_switch(tree):
    for reasoning in (True, False):
        model = Scripted(FIRST, FIRST, found("x"))
        walk(tree, model, reader={"reasoning": reasoning})
        assert ["Reasoning:" in prompt for prompt in model.prompts] == [reasoning] * 3


def test_working_memory_is_the_current_path_and_a_switch(tree):
    script = (FIRST, BACK, FIRST, FIRST, found("x"))
    last = walk(tree, Scripted(*script)).trail[-1]
    assert last.memory == "summary-12.\nsummary-10.\nsummary-3." and last.memory in last.prompt
    assert "summary-" not in walk(tree, Scripted(*script), working_memory=False).trail[-1].prompt


def test_working_memory_drops_the_farthest_first():
    def count(text):
        return len(text.split())

    kept = [recall(["far off", "near at hand"], room, count) for room in (5, 4, 2, 0)]
    assert kept == ["far off\nnear at hand", "near at hand", "near at", ""]


def test_multiple_choice(tree):
    model = Scripted(FIRST, FIRST, found("C"), found("(B) a kettle"))
    result = walk(tree, model, ask={"options": ["a pan", "a kettle"]})
    assert (result.answer, result.choice) == ("a kettle", 1)
    assert path(result)[2] == (0, "unreadable") and "(B) a kettle" in model.prompts[-1]


def test_a_guess_is_opt_in_and_marked(tree):
    model = Scripted(FIRST, SECOND, BACK, "Answer: cider")
    result = walk(tree, model, max_steps=3, ask={"guess": True})
    assert (result.outcome, result.answer, path(result)[-1]) == ("guessed", "cider", (1, "guess"))
    assert repr(result).startswith("Best guess: cider") and "BACK" not in model.prompts[-1]


def test_guided_follows_evidence_and_asks_only_at_the_leaf(tree):
    model = Scripted(found("the tower"))
    result = walk(tree, model, "Where is the rusty cannon?", strategy="guided")
    assert path(result) == [(12, "descend"), (11, "descend"), (7, "answer")]
    assert ROOMS[7] in result.steps["reasoning"][0] and result.strategy == "guided"


def test_guided_goes_on_to_the_leads_that_one_prompt_could_not_hold():
    tree = lab.MemWalker().build(ROOMS, max_children=3)
    model = Scripted(BACK, found("x"))
    question = "Kettle, cider, telescope, sundial, mare, atlas, bell, cannon, churn?"
    settings = {"strategy": "guided", "working_memory": False, "reader": {"steer": False}}
    result = walk(tree, model, question, **settings)
    first, second = ({room for room in ROOMS if room in prompt} for prompt in model.prompts)
    assert (len(first), len(second), first & second) == (8, 1, set())
    assert "back" in set(result.steps["action"]) and result.answer == "x"


def test_a_steering_model_chooses_where_the_evidence_is_close(tree):
    model = Scripted(SECOND, found("x"))
    result = walk(tree, model, "Cannon? Kettle?", strategy="guided")
    assert list(result.steps["by"]) == ["reader", "evidence", "evidence", "evidence", "reader"]
    assert all(text in model.prompts[0] for text in (ROOMS[0], ROOMS[7], "summary-9.", "score"))


def test_without_evidence_any_model_triages(tree):
    model = Scripted(SECOND, SECOND, found("x"))
    assert walk(tree, model, strategy="guided", reader={"steer": False}).leaf == 4


class Doubtful(lab.LexicalReader):
    """Reads a room at a time and answers with its name, as doubtful as a small model."""

    def __init__(self, **doubts):
        super().__init__()
        self.doubts = doubts

    def room(self, query):
        return 9

    def read(self, query, passages, memory, mode, attempt):
        room = passages[0].text.split()[1]
        decision = Decision("answer", answer=room, doubt=self.doubts.get(room, 0.9))
        return decision if decision.doubt <= 0.5 else replace(decision, action="back")

    def confidence(self, decision, cited, best):
        return 0.9 - decision.doubt * 1.4


TWO_ROOMS = "tower, kitchen"


@pytest.mark.parametrize(
    ("doubts", "actions", "answer"),
    [
        ({"kitchen": 0.001, "tower": 0.0001}, ["answer"], "kitchen"),
        ({"kitchen": 0.45, "tower": 0.001}, ["hold", "answer"], "tower"),
        ({"kitchen": 0.45}, ["hold", "back", "answer"], "kitchen"),
    ],
)
def test_a_doubtful_answer_is_held_while_a_close_leaf_is_checked(tree, doubts, actions, answer):
    result = lab.MemWalker(Doubtful(**doubts), encoder=None).ask(tree, TWO_ROOMS)
    assert [step.action for step in result.trail if step.kind == "leaf"] == actions
    assert (result.answer, result.outcome) == (answer, "answered")
    assert answer in result.passages[0].text


@pytest.mark.parametrize("budget", range(3, 9))
def test_a_held_answer_is_given_within_any_budget(tree, budget):
    result = lab.MemWalker(Doubtful(kitchen=0.45), max_steps=budget, encoder=None).ask(
        tree, TWO_ROOMS
    )
    assert result.answer == "kitchen" and len(result.steps) <= budget


def test_the_guess_is_the_least_doubtful_refusal(tree):
    result = lab.MemWalker(Doubtful(kitchen=0.6)).ask(tree, "cannon, kettle", guess=True)
    assert (result.answer, result.outcome, result.weak) == ("kitchen", "guessed", True)


def test_a_leaf_too_long_for_the_window_is_read_in_parts():
    big = lab.MemWalker().build(
        "Rain fell all day. " * 100 + "The key is here.", segment_tokens=600
    )
    model = Scripted(otherwise=lambda p: found("here") if "key is" in p else BACK, window=300)
    result = walk(big, model, working_memory=False)
    assert result.passages[0].text == "The key is here."
    assert path(result)[0] == (0, "read_on")
    assert "".join(model.prompts).count("Rain fell") == 100


def test_a_question_too_long_for_the_window_is_refused(tree):
    for reader in (lab.LLMReader(Scripted()), lab.LexicalReader()):
        with pytest.raises(lab.InputError, match="the question"):
            lab.MemWalker(reader).ask(tree, "why " * 900)


def test_steps_are_handed_over_as_they_come(tree):
    seen = []
    assert lab.MemWalker().ask_stepwise(
        tree, "Where is the mare?", on_step=seen.append
    ).trail == tuple(seen)


REPLIES = st.text(max_size=30) | st.sampled_from(
    [BACK, BACK, BACK, FIRST, FIRST, SECOND, "Action: 9", found("A"), "long " * 500]
)


@given(
    replies=st.lists(REPLIES, min_size=1, max_size=12),
    window=st.integers(220, 700),
    question=st.lists(st.sampled_from(["kettle", "why", "holds", "語"]), min_size=1, max_size=90),
    strategy=st.sampled_from(["paper", "guided"]),
    max_steps=st.integers(1, 40),
    options=st.sampled_from([None, ["yes", "no " * 20]]),
    guess=st.booleans(),
)
def test_whatever_the_replies_a_walk_ends_within_its_window(
    replies, window, question, strategy, max_steps, options, guess
):
    model = Scripted(*replies * 50, window=window)  # it fails the test if its window is passed
    wide = lab.MemWalker().build([HOUSE.text * 4, " "], segment_tokens=90, max_children=2)
    try:
        ask = {"options": options, "guess": guess}
        result = walk(
            wide, model, " ".join(question), strategy=strategy, max_steps=max_steps, ask=ask
        )
    except lab.InputError as error:
        assert "window" in str(error) and not model.prompts
        return
    assert len(result.steps) <= max_steps + 3 * guess
    assert bool(result.passages) == (result.answer is not None)
    assert (result.answer is None) == (result.outcome not in ("answered", "guessed"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda tree: lab.MemWalker(Scripted()), r"lab\.LLMReader\(model\)"),
        (lambda tree: lab.LLMReader("gpt"), "not a language model"),
        (lambda tree: lab.MemWalker(strategy="best"), "strategy must be"),
        (lambda tree: lab.MemWalker(max_steps=0), "max_steps must be"),
        (lambda tree: lab.MemWalker().ask("Who?", tree), "takes a tree"),
        (lambda tree: lab.MemWalker().ask(tree, " "), "question must be"),
        (lambda tree: lab.MemWalker().ask(tree, "Who?", options="ab"), "list of strings"),
        (lambda tree: lab.MemWalker().ask(tree, "Who?", options=["a"]), "from 2 to 26"),
        (lambda tree: walk(tree, Scripted(7)), "not with a string"),
    ],
)
def test_refusals(tree, call, message):
    with pytest.raises(lab.LabError, match=message):
        call(tree)


def test_a_persons_words_stay_text():
    tree = lab.MemWalker().build(lab.Document("<i>n", "The <script>price</script> is $x$."))
    result = lab.MemWalker().ask(tree, "What <script>price</script>?")
    for shown in (result, tree, result.steps, tree.frame):
        html = shown._repr_html_()
        assert "price" in html and not any(raw in html for raw in ("<script>", "$x$", "<i>n"))
