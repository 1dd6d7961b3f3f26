"""What is shown: a passage that can be read alone, with its best sentence or row marked."""

from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sbc_lab as lab
from tests.memwalker.conftest import LOG, ROOMS, ask, sectioned


@pytest.fixture(scope="module")
def log():
    return lab.MemWalker().build(sectioned(LOG))


def test_the_best_sentence_is_marked_in_its_paragraph_in_every_view(log):
    walk = lab.MemWalker().ask(log, "Who is the keeper of Gull Quay?")
    (passage,) = walk.passages
    assert (walk.answer, passage.marked) == (LOG["Gull Quay"], "Its keeper is Odo Brandt.")
    assert repr(walk).startswith("It opens at dawn. **Its keeper is Odo Brandt.**\n")
    assert "<mark>Its keeper is Odo Brandt.</mark>" in walk._repr_html_()
    assert "log, Gull Quay, characters" in repr(walk) and "Gull Quay" in walk.trail[-1].memory


def test_a_long_paragraph_gives_about_ninety_words():
    days = [f"On day {n} the crew scrubbed the deck and coiled the ropes." for n in range(40)]
    walk = ask(" ".join([*days[:20], "The cook is called Bram.", *days[20:]]), "Who is the cook?")
    assert "Bram" in walk.answer and 70 < len(walk.answer.split()) <= 90


def test_a_row_comes_with_its_header_and_says_whose_figure_it_is():
    table = "The following table gives the takings:\n\n| | 2019 | 2020 |\n| Takings | {} | {} |"
    parts = {"Ferries": table.format(50, 60), "Tea room": table.format(7, 8)}
    walk = ask(sectioned(parts), "What were the tea room's takings in 2020?")
    assert walk.answer == f"Tea room\n{parts['Tea room']}".replace("\n\n", "\n")
    assert (walk.passages[0].marked, walk.passages[0].header) == (
        "| Takings | 7 | 8 |",
        "| | 2019 | 2020 |",
    )


@pytest.mark.parametrize("row", ["| {} | {} |\n", "{}\t{}\n"])
def test_a_row_far_down_a_table_has_its_header(row):
    header = row.format("Vessel", "Toll")
    walk = ask(header + "".join(row.format(f"Boat{n}", n) for n in range(400)), "Toll of Boat390?")
    assert walk.passages[0].header == header.strip() and walk.answer.startswith(header)
    assert row.format("Boat390", 390).strip() in walk.answer and len(walk.answer.split()) <= 90


def test_a_list_is_given_whole(log):
    walk = lab.MemWalker().ask(log, "What do I take along for mooring?")
    assert walk.answer == "Take these along:\n• a fender\n• two lines\n• a boathook"
    items = "".join(f"• Rule {n} is to keep the gangway clear at all times\n" for n in range(15))
    assert (
        ask(f"The rules of the quay are:\n\n{items}", "What are the rules?").answer.count("•") == 15
    )


@pytest.mark.parametrize("rows", [20, 82])
def test_a_table_gives_at_most_twenty_rows(rows):
    table = "| Vessel | Fee |\n" + "".join(f"| Boat{n} | {n} |\n" for n in range(rows))
    walk = ask(f"These are the harbour tolls:\n\n{table}", "List the harbour tolls")
    assert walk.answer.count("Boat") == 20


FAQ = {
    "How do I reset my password?": "Click the link on the login page.",
    "Opening hours": "We serve from nine until five on weekdays.",
    "Can dogs come in?": "Only on a lead, and never into the kitchen.",
}


@pytest.mark.parametrize("size", [16, 20, 200])
@pytest.mark.parametrize("heading", FAQ)
def test_the_sentence_under_a_heading_answers_it(heading, size):
    text = "\n\n".join(part for entry in FAQ.items() for part in entry)
    walk = lab.MemWalker().ask(lab.MemWalker().build(text, segment_tokens=size), heading)
    assert walk.passages[0].marked == FAQ[heading]


def test_a_heading_that_repeats_the_question_is_no_answer():
    text = "Who Stole the Tarts?\n\nIt rained for a week.\n\nThe Knave stole the tarts, all six."
    assert ask(text, "Who stole the tarts?").passages[0].marked.startswith("The Knave")


def test_contents_and_captions_give_way_to_the_text():
    parts = {"Contents": "Night ferries\n\nFares", "Night ferries": "One leaves at ten."}
    text = sectioned(parts | {"Fares": "Table 1. Dog fares\n\nA dog pays 2."})
    assert ask(text, "Night ferries?").answer == "One leaves at ten."
    assert ask(text, "What are the dog fares?").passages[0].marked == "A dog pays 2."


@pytest.mark.parametrize(
    "pointer",
    ["[2] For current mooring fees, see the harbour's notices.", "See Note 5 for mooring fees."],
)
def test_a_cross_reference_gives_way_to_the_text(pointer):
    fact = "Each spring the council sets the mooring fees, now nine pounds a boat."
    assert ask([pointer, fact, *ROOMS], "Mooring fees?").answer == fact


def test_items_that_are_named_like_sections_are_no_table_of_contents():
    parts = {
        "Plans": "We offer these plans:\n\n• Basic\n• Pro",
        "Basic": "It is free.",
        "Pro": "It is not.",
    }
    assert ask(sectioned(parts), "What are the plans?").answer.endswith("• Basic\n• Pro")


def test_a_reply_comes_under_the_question_that_is_its_heading():
    faq = sectioned({"Do you ship abroad?": "No.", "Do you take cards?": "Yes, all of them."})
    assert ask(faq, "Can you ship to other countries?").answer == "Do you ship abroad?\nNo."


def test_a_text_that_stands_twice_is_one_lead():
    walk = ask([ROOMS[4], ROOMS[4], ROOMS[0]], "Where is the mare?")
    assert list(walk.leads["text"]) == [ROOMS[4], ROOMS[0]] and not walk.weak


PIECES = [
    "Tolls\n\n",
    "Pay here:\n\n",
    "• a toll\n",
    "| a | 1 |\n",
    "\n",
    "A toll is due. ",
    "toll " * 120,
]


@given(pieces=st.lists(st.sampled_from(PIECES), max_size=25), size=st.integers(5, 300))
def test_leads_are_apart_marked_and_of_bounded_size(pieces, size):
    walker = lab.MemWalker(encoder=None)
    tree = walker.build("".join([*pieces, "The end."]), segment_tokens=size)
    leads = walker.ask(tree, "What are the tolls?").ranking
    assert not any(one.overlaps(other) for one, other in combinations(leads, 2))
    for lead in leads:
        assert lead.start <= lead.mark[0] < lead.mark[1] <= lead.end
        assert len(lead.text.split()) <= (250 if "•" in lead.text or "|" in lead.text else 99)
