import dataclasses
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sbc_lab import Document, InputError
from sbc_lab.text.document import document_from_record, document_record, titles_at
from sbc_lab.text.sections import Section, check_sections

PROSE = "The tide came in over the flats that evening, and the boats swung round on their moorings."


def outline(*paragraphs):
    text = "\n\n".join(PROSE if paragraph is ... else paragraph for paragraph in paragraphs)
    return [(section.level, section.title) for section in Document("a", text).sections]


OUTLINES = {
    "stories in numbered parts, after a table of contents": (
        [
            "Contents",
            "I. Ebb\nII. Flow\nIII. Fog",
            "I. EBB",
            "I.",
            ...,
            "II.",
            ...,
            "II. FLOW",
            ...,
        ],
        [(1, "I. EBB"), (2, "I."), (2, "II."), (1, "II. FLOW")],
    ),
    "a Roman one typed as a digit": (
        ["1. EBB", ..., "II. FLOW", ..., "1. SPRINGS", ..., "III. FOG", ...],
        [(1, "1. EBB"), (1, "II. FLOW"), (2, "1. SPRINGS"), (1, "III. FOG")],
    ),
    "titles in lower case": (
        ["Book the First--the Ebb", "Chapter 1: out", ..., "chapter 2", ...],
        [(1, "Book the First--the Ebb"), (2, "Chapter 1: out"), (2, "chapter 2")],
    ),
    "scenes": (
        ["ACT I", "SCENE I. A quay.", ..., "SCENE II. The same.", ...],
        [(1, "ACT I"), (2, "SCENE I. A quay."), (2, "SCENE II. The same.")],
    ),
    "sections within articles": (
        ["ARTICLE I", "Sec. 1. Dues.", ..., "Section 2 Late Fees.", ..., "ARTICLE II", ...],
        [(1, "ARTICLE I"), (2, "Sec. 1. Dues."), (2, "Section 2 Late Fees."), (1, "ARTICLE II")],
    ),
    "section signs": (["§ 1 Dues", ..., "§ 2 Fines", ...], [(1, "§ 1 Dues"), (1, "§ 2 Fines")]),
    "spelt numbers": (
        ["Prologue", ..., "ONE", ..., "TWO", ...],
        [(1, "Prologue"), (1, "ONE"), (1, "TWO")],
    ),
    "a paper": (
        ["Abstract", ..., "1 Tides", ..., "2 Winds", ..., "References", ...],
        [(1, "Abstract"), (1, "1 Tides"), (1, "2 Winds"), (1, "References")],
    ),
    "emphasis": (["_CHAPTER I_", ..., "**Chapter 2**", ...], [(1, "CHAPTER I"), (1, "Chapter 2")]),
    "overlined": (["=====\nTides\n=====", ..., "Neaps\n=====", ...], [(1, "Tides"), (2, "Neaps")]),
    "chapters": (
        ["CHAPTER I. Ebb", ..., "CHAPTER II. Who Rang the Bell?", ...],
        [(1, "CHAPTER I. Ebb"), (1, "CHAPTER II. Who Rang the Bell?")],
    ),
    "a title under its label": (
        ["Chapter 1\nEbb", ..., "Chapter Two", "Flow", ...],
        [(1, "Chapter 1 Ebb"), (1, "Chapter Two Flow")],
    ),
    "parts": (
        ["PART ONE", "CHAPTER I", ..., "PART TWO", "CHAPTER I", ..., "EPILOGUE", ...],
        [(1, "PART ONE"), (2, "CHAPTER I"), (1, "PART TWO"), (2, "CHAPTER I"), (2, "EPILOGUE")],
    ),
    "letters and numbers": (
        ["H. BERTHS", "1. FEES", ..., "2. LINES", ..., "I. FUEL", ...],
        [(1, "H. BERTHS"), (2, "1. FEES"), (2, "2. LINES"), (1, "I. FUEL")],
    ),
    "one lettered heading": (["C. MOORING RULES", ...], [(1, "C. MOORING RULES")]),
    "decimals": (
        ["1. Scope", ..., "1.1 Boats", ..., "2. Fees", ...],
        [(1, "1. Scope"), (2, "1.1 Boats"), (1, "2. Fees")],
    ),
    "numerals with sentences for titles": (
        ["I", "The ebb.", ..., "II", "The flow.", "--Go.", ..., "III", "At last!", ...],
        [(1, "I The ebb."), (1, "II The flow."), (1, "III At last!")],
    ),
    "a short first sentence": (
        ["CHAPTER I", "It rained.", ..., "CHAPTER II", ...],
        [(1, "CHAPTER I"), (1, "CHAPTER II")],
    ),
    "short chapters": (
        ["CHAPTER I", "It rained.", "CHAPTER II", "It snowed.", "CHAPTER III", "It froze."],
        [(1, "CHAPTER I"), (1, "CHAPTER II"), (1, "CHAPTER III")],
    ),
    "no blank lines": (
        [f"CHAPTER 1\n{PROSE}\nCHAPTER 2\n{PROSE}"],
        [(1, "CHAPTER 1"), (1, "CHAPTER 2")],
    ),
    "underlined": (["Tides\n=====", ..., "Neaps\n-----", ...], [(1, "Tides"), (2, "Neaps")]),
    "hashes": (["# Tides", ..., "## Neaps", ...], [(1, "Tides"), (2, "Neaps")]),
    "capitals": (["TIDES", ..., "WINDS", ..., "THE END"], [(1, "TIDES"), (1, "WINDS")]),
    "Chinese": (
        ["第一章 潮", "潮水来了。", "第二章 风", "风停了。"],
        [(1, "第一章 潮"), (1, "第二章 风")],
    ),
    "titles that wrap": (
        [
            *("I. FROM THE EBB TO THE TURN", "OF THE TIDE", ...),
            *("II. THE WINDS OF SPRING AND", "AUTUMN", ...),
            *("III. THE DUES THAT EVERY BOAT\nMUST PAY", "FEES", ..., "FINES", ...),
        ],
        [
            (1, "I. FROM THE EBB TO THE TURN OF THE TIDE"),
            (1, "II. THE WINDS OF SPRING AND AUTUMN"),
            (1, "III. THE DUES THAT EVERY BOAT MUST PAY"),
            *((2, "FEES"), (2, "FINES")),
        ],
    ),
    "a digit typed as a Roman one": (
        ["I. SEA", ..., "II. LAND", "NORTH", "I. ROADS", ..., "2. RAILS", ..., "SOUTH", ...],
        [
            (1, "I. SEA"),
            (1, "II. LAND"),
            (2, "NORTH"),
            (3, "I. ROADS"),
            (3, "2. RAILS"),
            (2, "SOUTH"),
        ],
    ),
    "a series that changes its style": (
        [
            "TALE I. EBB",
            "I.",
            ...,
            "II.",
            ...,
            "TALE II. FLOW",
            ...,
            "III. FOG",
            ...,
            "IV. ICE",
            ...,
        ],
        [
            *((1, "TALE I. EBB"), (2, "I."), (2, "II.")),
            *((1, "TALE II. FLOW"), (1, "III. FOG"), (1, "IV. ICE")),
        ],
    ),
    "chapters that lose their label": (
        ["Chapter 1. Ebb", ..., "2. Flow", ..., "3. Fog", ...],
        [(1, "Chapter 1. Ebb"), (1, "2. Flow"), (1, "3. Fog")],
    ),
    "a list within the last chapter": (
        ["Chapter 1. Ebb", "1. Neaps", ..., "2. Springs", ...],
        [(1, "Chapter 1. Ebb"), (2, "1. Neaps"), (2, "2. Springs")],
    ),
    "a title page and an untitled table of contents": (
        [
            *("TALES OF THE QUAY", "by", "ANN PILOT", "  I. Ebb\n II. Flow\nIII. Fog"),
            *("TALE I. EBB", ..., "TALE II. FLOW", ..., "III. FOG", ...),
        ],
        [(1, "TALE I. EBB"), (1, "TALE II. FLOW"), (1, "III. FOG")],
    ),
    "titles that only the table of contents tells": (
        [
            *("Contents", "Out we go! . . . 1\n  At the bar . . . 2\nHome, at last . . . 9"),
            *("Out we go!", ..., "At the bar", ..., "Home, at last", ...),
        ],
        [(1, "Out we go!"), (2, "At the bar"), (1, "Home, at last")],
    ),
    "parts of a chapter": (
        ["CHAPTER I", ..., "Part I", ..., "Part II", ..., "CHAPTER II", ...],
        [(1, "CHAPTER I"), (2, "Part I"), (2, "Part II"), (1, "CHAPTER II")],
    ),
    "citations among numbered headings": (
        ["1. DUES", ..., "11 U.S.C. 345 Money", "2. FINES", ...],
        [(1, "1. DUES"), (1, "2. FINES")],
    ),
    "reStructuredText": (
        ["**** \nSea \n**** ", ..., "Ebb\n+++", ..., 'Neaps\n"""""', ..., "Flow\n++++", ...],
        [(1, "Sea"), (2, "Ebb"), (3, "Neaps"), (2, "Flow")],
    ),
    "a running head": (
        ["CHAPTER I. Ebb", ..., "THE TIDES", ..., "CHAPTER I. Ebb", ..., "THE TIDES", ...],
        [(1, "CHAPTER I. Ebb")],
    ),
}
CONTENTS = [
    ["Contents", "CHAPTER I. Ebb\nCHAPTER II. Flow"],
    ["CHAPTER I. Ebb", "CHAPTER II. Flow", ...],
    ["CONTENTS", " CHAPTER I.   Ebb\n CHAPTER II.  Flow", ...],
    ["CHAPTER I. Ebb . . . . 1", "CHAPTER II. Flow . . . . 9", ...],
    ["CONTENTS", "CHAPTER I.", "The water goes out.", "CHAPTER II.", "It comes back."],
    ["Contents", "Chapter 1: Ebb 3", "Chapter 2: Flow 9", ...],
]
NO_SECTIONS = {
    "prose": [..., ...],
    "a list": ["To cast off:", "1. Untie the line", "2. Start the engine", "3. Go", ...],
    "a tight list": ["1. UNTIE\n2. START\n3. GO", ...],
    "verse": ["The gulls go by\nAbove the bay", "And Evening Falls", "I\nwait", "So Still", "Alas"],
    "verse in capitals": [..., "ROW ON\nROW ON\nMY BOYS", ...],
    "a mention": ["Chapter 3 tells of the tides.", ..., "Part I was late, and so\nwe left.", ...],
    "a wrapped mention": ["The rules are in\nChapter 13 Of The Code\nand elsewhere."],
    "a notice": ["The sign on the door said:", "KEEP OUT", ..., "Yours,", "A. PILOT"],
    "speakers": ["PILOT", ..., "MATE", ..., "PILOT", ..., "MATE", ..., "PILOT", ..., "MATE", ...],
    "page numbers": ["The tide came", "1", "in over the flats.", "2", ..., "3", ...],
    "fenced code": ["Run\n```\nls\n```", ...],
    "a script": ["# fetch the tables\nget tides", "# print them\nprint tides"],
}


@pytest.mark.parametrize("name", OUTLINES)
def test_headings(name):
    paragraphs, expected = OUTLINES[name]
    assert outline(*paragraphs) == expected


@pytest.mark.parametrize("contents", CONTENTS)
def test_a_table_of_contents_is_no_section(contents):
    paragraphs, expected = "CHAPTER I. Ebb", "CHAPTER II. Flow"
    assert outline(*contents, paragraphs, ..., expected, ...) == [(1, paragraphs), (1, expected)]


@pytest.mark.parametrize("name", NO_SECTIONS)
def test_a_text_with_none_has_none(name):
    assert outline(*NO_SECTIONS[name]) == []


def test_spans_and_the_titles_above_a_place():
    document = Document("a", f"Ahoy.\n\nPART I\n\n  CHAPTER I. Ebb\n\n{PROSE}")
    part, chapter = document.sections
    assert document.text[chapter.start : chapter.body] == "CHAPTER I. Ebb"
    assert part.end == chapter.end == len(document.text)
    assert titles_at(document, 0) == ()
    assert titles_at(document, chapter.body + 5) == ("PART I", "CHAPTER I. Ebb")


LINES = [line for paragraphs, _ in OUTLINES.values() for line in paragraphs if line is not ...]


@given(st.lists(st.sampled_from([*LINES, PROSE, "\n", "\n\n", "\n\n", " ", "\r\n"]) | st.text()))
def test_sections_nest_and_survive_a_record(parts):
    document = Document("a", "".join(parts))
    check_sections(document.sections, len(document.text))
    again = document_from_record(json.loads(json.dumps(document_record(document))))
    assert (again, again.sections) == (document, document.sections)


def test_sections_may_be_given_and_are_no_part_of_equality():
    text = f"CHAPTER I. Ebb\n\n{PROSE}"
    bare = Document("a", text, sections=())
    assert bare.sections == ()
    assert {bare} == {Document("a", text)}
    assert dataclasses.replace(Document("a", text), text="Ebb.").sections == ()


@pytest.mark.parametrize(
    "sections",
    [[Section("a", 1, 0, 99)], [Section("a", 1, 0, 3), Section("b", 2, 2, 5)], ["a"], 7],
)
def test_sections_that_do_not_fit_are_refused(sections):
    with pytest.raises(InputError, match="sections"):
        Document("a", "ebb and flow", sections=sections)


def test_a_copy_keeps_its_sections_unless_its_text_changes():
    document = Document("a", "Out and in.", sections=[Section("Tides", 1, 0, 11)])
    assert dataclasses.replace(document, name="b").sections == document.sections
    assert dataclasses.replace(document, sections=[]).sections == ()
    assert dataclasses.replace(document, text="CHAPTER I\n\nOut.").sections[0].title == "CHAPTER I"
    assert dataclasses.asdict(document).items() >= {"name": "a", "text": "Out and in."}.items()
