import pytest

import sbc_lab as lab
from tests.memwalker.conftest import sectioned

TITLES = [
    "CHAPTER V. Advice from a Caterpillar",
    "CHAPTER XXI",
    "3 Financial Stability",
    "2.1 Rates",
    "ITEM 1A. RISK FACTORS",
    "ITEM 1. BUSINESS",
    "Part II",
    "Appendix B: Minutes",
    "Monetary Policy and Economic Developments",
    "Monetary Aggregates",
]
WALKER = lab.MemWalker(encoder=None)
TREE = WALKER.build(sectioned({title: f"Tea {n}." for n, title in enumerate(TITLES)}))
SAID = [
    [
        "Chapter 5",
        "chapter five",
        "ch. 5",
        "ch 5",
        "the fifth chapter",
        "5th chapter",
        "5",
        "Chapter V",
    ],
    ["chapter twenty-one", "Chapter 21", "chapter twenty one", "the last chapter"],
    ["Financial Stability", "chapter 3", "Section 3", "the Financial Stability chapter"],
    ["section 2.1", "2.1", "the section on rates"],
    ["Item 1a", "risk factors"],
    ["Item 1", "business"],
    ["part 2", "the second part"],
    ["appendix b", "Minutes"],
    ["monetary policy"],
]


@pytest.mark.parametrize(("number", "name"), [(n, s) for n, own in enumerate(SAID) for s in own])
def test_a_title_is_taken_as_people_say_it(number, name):
    assert WALKER.summarize(TREE, within=name).text == f"Tea {number}."


@pytest.mark.parametrize("name", ["Chapter 2", "Part 3", "Monetary", "Chapter 5: Pig and Pepper"])
def test_a_name_that_fits_none_or_two_is_refused(name):
    with pytest.raises(lab.InputError, match="no section or document called"):
        WALKER.ask(TREE, "Tea?", within=name)
