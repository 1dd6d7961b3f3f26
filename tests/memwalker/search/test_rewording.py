"""What the search makes of an abbreviation, and of the name of a report's own company."""

import pytest

import sbc_lab as lab
from tests.memwalker.conftest import ask

OFFICERS = (
    "The chief financial officer signs the books.\n\nThe chief financial officer sits upstairs."
    "\n\nResearch and development cost 12 crowns.\n\nResearch and development will grow."
    "\n\nThe ferry can offer tea.\n\nThe ferry can offer soup."
)


def report(company, staff):
    exhibits = "".join(f"Exhibit {n}: employees' plan of {company}, Inc.\n\n" for n in range(6))
    return f"{exhibits}We have {staff} employees.\n\n" + "We mend our nets.\n\n" * 12


@pytest.mark.parametrize(
    ("question", "understood"),
    [
        ("Where is the CFO?", "Where is the chief financial officer?"),
        ("What did R&D cost?", "What did research and development cost?"),
        ("What is the FCO?", "What is the FCO?"),  # "ferry can offer" is no such thing
    ],
)
def test_an_abbreviation_is_spelt_as_the_text_has_it(question, understood):
    walk = ask(OFFICERS, question)
    assert (walk.question, walk.understood) == (question, understood)


def test_an_abbreviation_that_the_text_uses_is_kept():
    assert ask(f"{OFFICERS}\n\nThe CFO rows.", "Who is the CFO?").understood == "Who is the CFO?"


@pytest.mark.parametrize(
    ("question", "staff"),
    [("How many employees does Brack Marine have?", 40), ("How many are Saltby's employees?", 75)],
)
def test_a_companys_name_chooses_its_report(question, staff):
    walker = lab.MemWalker()
    tree = walker.build([report("Brack Marine", 40), report("Saltby", 75)])
    walk = walker.ask(tree, question)
    assert walk.passages[0].marked == f"We have {staff} employees." and walk.understood == question
    assert len(set(walker.ask(tree, "Does Saltby mend more than Brack?").leads["document"])) == 2
