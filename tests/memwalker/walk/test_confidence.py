"""Confidence, refusals, missing words, and the lexical reader's options."""

import json

import pytest

import sbc_lab as lab
from sbc_lab.cli import main
from sbc_lab.memwalker.search.query import Query
from sbc_lab.memwalker.walk.record import restore_walk, walk_record
from tests.llm.fakes import Scripted
from tests.memwalker.conftest import HOUSE, ROOMS, ask, sectioned


def test_a_full_match_is_confident(tree):
    walk = lab.MemWalker().ask(tree, "What kind of bell does the chapel hold?")
    assert walk.confidence > 0.75 and (walk.missing, walk.weak) == ((), False)
    assert "weak" not in repr(walk) + walk._repr_html_()


CREW = [
    f"The {name} has {n} sailors." for n, name in enumerate(["ferry", "barge", "tug", "yacht"], 4)
]
REPORT = sectioned(
    {
        "Sales": "| | 2018 | 2019 |\n| Sales | 410 | 455 |\n| Costs | 300 | 320 |",
        "Leases": "Rent falls due as follows:\n\n| Year | Rent |\n| 2022 | 31 |\n| 2023 | 33 |",
        "Officers": "Ola Tarn is the chief financial officer. Ben Venn is the chief legal officer.",
        "Plant": "We bought new technology for the Tarn works in 2015.",
    }
)


def test_an_answer_is_less_sure_among_others_that_fit_as_well():
    alone, among = (ask([*texts, *ROOMS], "How many sailors?") for texts in (CREW[:1], CREW))
    assert alone.rivals == 0 < among.rivals and among.confidence < alone.confidence - 0.2


@pytest.mark.parametrize(
    ("question", "near_miss"),
    [
        ("What were sales in 2019?", "What were sales in 2022?"),
        ("What is the rent in 2023?", "What were the wages in 2023?"),
    ],
)
def test_a_near_miss_gets_no_sure_answer(question, near_miss):
    assert ask(REPORT, near_miss).confidence < 0.5 <= ask(REPORT, question).confidence


@pytest.mark.parametrize("strategy", ["guided", "paper"])
@pytest.mark.parametrize(
    "question", ["Who won the cup?", "Is it?", "?", "Who wrote Eiffel's will?"]
)
def test_a_question_that_the_text_does_not_touch_gets_no_answer(tree, strategy, question):
    walker = lab.MemWalker(strategy=strategy)
    walk = walker.ask(tree, question)
    assert (walk.answer, walk.outcome, walk.passages) == (None, "not_found", ())
    assert "nearest leads" in repr(walk) and walker.ask(tree, question, guess=True).weak


def test_every_view_tells_words_that_are_elsewhere_from_those_that_are_nowhere(tmp_path, capsys):
    question = "Did Napoleon's mare pull the rusty cannon?"
    (path := tmp_path / "house.txt").write_text(HOUSE.text)
    walk = ask(ROOMS, question)
    assert (walk.missing, walk.absent) == (("Napoleon's", "mare", "pull"), ("Napoleon's", "pull"))
    heading = lab.plot.walk(walk).texts[-1].get_text().replace("\n", " ")
    for view in (repr(walk), walk._repr_html_(), heading):
        assert ": mare; nowhere in the text: Napoleon" in view
    main(["ask", question, "--text", str(path), "--within", "house", "--json"])
    assert json.loads(capsys.readouterr().out)["absent"] == ["Napoleon's", "pull"]


def test_the_lexical_reader_picks_an_option(tree):
    walk = lab.MemWalker().ask(tree, "What is in the chapel?", options=["a drum", "a silver bell"])
    assert (walk.choice, walk.answer) == (1, "a silver bell")
    assert "no language model" in repr(walk)


def test_a_word_that_tells_the_rivals_apart_ends_the_doubt():
    walk = ask([*CREW, *ROOMS], "How many sailors has the tug?")
    assert (walk.answer, walk.rivals, walk.weak) == (CREW[2], 0, False)


def test_rivals_are_in_the_json_and_in_a_stored_walk(tmp_path, capsys):
    question, text = (
        "How many sailors?",
        "\n\n".join(map(" ".join, zip(CREW, [" ".join(ROOMS * 2)] * 4, strict=True))),
    )
    tree = lab.MemWalker().build(text, segment_tokens=8)
    tree.save(path := tmp_path / "tree.json")
    main(["ask", question, "--tree", str(path), "--json"])
    printed = json.loads(capsys.readouterr().out)
    walk = lab.MemWalker().ask(tree, question)
    assert printed["rivals"] == walk.rivals > 0
    record = json.loads(json.dumps(walk_record(walk)))
    restored = restore_walk(record, tree, Query(question), "guided", walk.reader)
    assert restored == walk and repr(restored) == repr(walk)


def test_with_no_answer_the_missing_words_are_those_that_the_first_lead_lacks():
    text = "Ola wound a clock. It struck the hours of the night."
    walk = ask(text, "Did Ola's cuckoo strike the hours of the night?", options=["Yes", "No"])
    assert (walk.answer, walk.leads["text"][0], walk.missing) == (None, text, ("cuckoo",))


@pytest.mark.parametrize(
    ("question", "answer", "weak"),
    [
        ("Which animal lives in a stall on this estate, by the stable?", "a grey mare", False),
        ("What does the stable hold?", "two white unicorns", True),
        ("Does the stable hold a mare?", "yes", False),
    ],
)
def test_a_models_answer_is_judged_by_what_supports_it(tree, question, answer, weak):
    reader = lab.LLMReader(Scripted(f"Action: ANSWER\nAnswer: {answer}"), cache=False, steer=False)
    assert lab.MemWalker(reader).ask(tree, question).weak == weak


@pytest.mark.parametrize(
    ("text", "question", "options", "choice", "cited"),
    [
        (
            "“What became of the prince?” asked the owl. “He changed into a frog,” said Ann.",
            "What did the prince change into?",
            ["an owl", "a frog"],
            1,
            "“He changed into a frog,” said Ann.",
        ),
        (
            "The ferry toll must be raised. It should be 40 pence. Bread costs 90 pence.",
            "To what should the ferry toll be raised?",
            ["90 pence", "40 pence"],
            1,
            "It should be 40 pence.",
        ),
        (
            "The toll is 4 now, and 6 after two years.",
            "What toll after two years?",
            ["4", "6"],
            1,
            None,
        ),
        ("The hull is not oak but pine.", "What is the hull?", ["oak", "pine"], 1, None),
        ("The fair is in May.", "When is the fair?", ["June", "May"], 1, None),
    ],
)
def test_an_option_is_chosen_and_cited_by_its_own_words(text, question, options, choice, cited):
    walk = ask(text, question, options=options)
    assert (walk.choice, walk.passages[0].marked) == (choice, cited or text)
    assert options[choice] in walk.trail[-1].reasoning


@pytest.mark.parametrize("options", [["Yes", "No"], ["True", "False"]])
def test_options_that_words_cannot_judge_end_the_walk_at_the_passage(tree, options):
    walk = lab.MemWalker().ask(tree, "Is the chapel's bell silver?", options=options)
    assert walk.answer is None and len(walk.trail) == 3
    assert "cannot judge" in repr(walk) and ROOMS[6] in repr(walk)


def test_reasons_show_words_and_not_stems(tree):
    walk = lab.MemWalker().ask(tree, "Which Barrels does the library's cellar hold?")
    assert "Barrels, cellar, hold" in walk.trail[-1].reasoning
