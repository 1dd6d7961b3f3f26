import pytest

import sbc_lab as lab
from tests.llm.fakes import Scripted

WALKER = lab.MemWalker()


def thread(tree, *questions, walker=WALKER, **first):
    walk = walker.ask(tree, questions[0], **first)
    for question in questions[1:]:
        walk = walker.ask(tree, question, after=walk)
    return walk


@pytest.mark.parametrize(
    ("first", "then", "understood"),
    [
        ("What was revenue in 2024?", "And the year before?", "What was revenue in 2023?"),
        ("What was revenue in 2023?", "What was it the next year?", "What was revenue in 2024?"),
        ("What was the revenue?", "and the previous year", "What was the revenue in 2023?"),
        ("What was revenue in 2024?", "2019?", "What was revenue in 2019?"),
        ("What was revenue in 2024?", "What about net profit?", "What was net profit in 2024?"),
        ("What was the yard's revenue?", "Whom does it employ?", "Whom does the yard employ?"),
        ("Summarize chapter 3", "And chapter 4?", "Summarize chapter 4"),
        ("Who commands the Petrel?", "And the Skua?", "Who commands the Skua?"),
        ("Did passenger numbers rise?", "Why?", "Why did passenger numbers rise?"),
        ("Where was the Petrel built?", "Who commands her?", "Who commands the Petrel?"),
        (
            "When was the Fulmar laid up?",
            "How long did her repair take?",
            "How long did the Fulmar's repair take?",
        ),
        ("Which ship is the newest?", "What does she run on?", "What does Skua run on?"),
        (
            "Who commands the Skua?",
            "What is he paid?",
            "What is the one who commands the Skua paid?",
        ),
    ],
)
def test_a_follow_up_is_made_whole(reports, first, then, understood):
    walk = thread(reports, first, then)
    assert (walk.question, walk.understood) == (then, understood)
    assert f"understood as: {understood}" in repr(walk)


@pytest.mark.parametrize(
    "question",
    [
        "Who is the auditor?",
        "Does the cannery pay its staff well?",
        "How long does it take to mend a shaft?",
        "How many ships are there?",
        "Net profit?",
        "Also list the chapters",
    ],
)
def test_a_whole_question_is_left_alone(reports, question):
    walk = thread(reports, "Where was the Petrel built?", question)
    assert walk.understood == question and "understood" not in repr(walk)


@pytest.mark.parametrize(
    ("first", "profit"),
    [("How did the herring season go?", "940"), ("Were trawlers delivered?", "1,210")],
)
def test_a_thread_stays_with_its_document(reports, first, profit):
    walk = thread(reports, first, "What was the revenue?", "And the net profit?")
    assert profit in walk.passages[0].marked


def test_it_can_be_the_document_of_the_answer(reports):
    first = "What was the cannery's revenue?"
    assert (
        thread(reports, first, "Summarize it").answer
        == WALKER.summarize(reports, within="cannery").text
    )
    assert "486" in thread(reports, first, "How many people does it employ?").passages[0].marked


def test_within_holds_until_another_is_given(reports):
    walk = thread(reports, "Who won the cup?", "What was the revenue?", within="cannery")
    assert set(walk.leads["document"]) == {"cannery.pdf"}
    other = WALKER.ask(reports, "And wages?", after=walk, within="ferries")
    assert "9,310" in other.passages[0].marked


@pytest.mark.parametrize(
    ("then", "document"),
    [
        ("Who commands the Skua?", "ferries.pdf"),
        ("And the boatyard?", "boatyard.pdf"),
        ("What was the net profit of Gull Quay?", "ferries.pdf"),
    ],
)
def test_a_thread_can_leave_its_document(reports, then, document):
    walk = thread(reports, "What was the cannery's net profit?", then)
    assert walk.passages[0].document.name == document


@pytest.mark.parametrize(
    ("reply", "understood"),
    [
        ('"Who commands the Petrel of Tarn Holm?"', "Who commands the Petrel of Tarn Holm?"),
        ("Who is the king of the Petrel?", "Who commands the Petrel?"),
        ("The senior master does.", "Who commands the Petrel?"),
        ("Where was the Petrel built?", "Who commands the Petrel?"),
    ],
)
def test_a_model_rewrites_the_question_if_it_can(reports, reply, understood):
    model = Scripted(reply, otherwise="Action: ANSWER\nAnswer: the senior master")
    first = WALKER.ask(reports, "Where was the Petrel built?")
    reader = lab.LLMReader(model, steer=False)
    walk = lab.MemWalker(reader).ask(reports, "Who commands her?", after=first)
    assert "built at Tarn Holm" in model.prompts[0] and "Who commands her?" in model.prompts[0]
    assert walk.understood == understood and f"Question: {understood}" in model.prompts[1]


def test_after_must_be_a_walk_of_this_tree(reports, tree, tmp_path):
    walk = WALKER.ask(reports, "Where was the Petrel built?")
    with pytest.raises(lab.InputError, match="another tree"):
        WALKER.ask(tree, "Why?", after=walk)
    with pytest.raises(lab.InputError, match="after must be the walk"):
        WALKER.ask(tree, "Why?", after="Where was the Petrel built?")
    reports.save(tmp_path / "tree.json")
    again = WALKER.ask(lab.MemoryTree.load(tmp_path / "tree.json"), "Who commands her?", after=walk)
    assert "senior master" in again.passages[0].marked


@pytest.mark.parametrize("first", ["?", "Why?", "Summarize chapter 2", "Who", "Which?"])
@pytest.mark.parametrize("then", ["And?", "Why?", "it", "And her?", "What about that?", "Is he?"])
def test_any_two_questions_can_follow_each_other(reports, first, then):
    assert thread(reports, first, then, walker=lab.MemWalker(encoder=None)).understood
