import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sbc_lab as lab
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.widgets.tree import prose

PARAGRAPH = "The ferry left at seven, and Ada Brook rowed after it through the Sound. " * 3
ROWS = "\n".join(f"| berth {number} | | {number}.5 |" for number in range(60))


def passage(text, words):
    start = text.index(words)
    return Passage(lab.Document("text", text), start, start + len(words))


def texts(blocks):
    return ["".join(text for text, _ in block["runs"]) for block in blocks]


@pytest.mark.parametrize("column", [55, 72, 100])
def test_hard_wrapped_lines_become_paragraphs(column):
    text = "\n\n".join([textwrap.fill(PARAGRAPH, column)] * 2)
    assert texts(prose.blocks(passage(text, text))) == [PARAGRAPH.strip()] * 2


@pytest.mark.parametrize(
    "text", ["The tide is out,\nThe boat is in.", "1. Untie\n2. Row", f"{PARAGRAPH}\n{PARAGRAPH}"]
)
def test_verse_lists_and_unwrapped_paragraphs_keep_their_lines(text):
    assert texts(prose.blocks(passage(text, text))) == [text]


def test_the_answers_words_are_marked_within_the_passage():
    cited = passage("Fog. It was Ada\nbrook who rowed. Rain.", "It was Ada\nbrook who rowed.")
    (block,) = prose.in_context(cited.with_mark(7, 16))
    assert block["runs"] == [
        ("Fog. ", "plain"),
        ("It was ", "marked"),
        ("Ada brook", "answer"),
        (" who rowed.", "marked"),
        (" Rain.", "plain"),
    ]


def test_a_row_comes_straight_after_its_header():
    text = f"Depths.\n\n| name | use | depth |\n{ROWS}\n\nThe end."
    table = prose.in_context(passage(text, "| berth 40 | | 40.5 |"))[0]
    assert table["header"] == ["name", "use", "depth"]
    assert table["rows"][:2] == [
        (["berth 40", "", "40.5"], True),
        (["berth 41", "", "41.5"], False),
    ]
    whole = prose.blocks(passage(text, text))[1]
    assert whole["header"] == table["header"] and len(whole["rows"]) == 60


@given(
    st.lists(st.sampled_from(["word " * 30, "Word.", "\n", "\n\n", " ", "𝒳"]), min_size=1),
    st.data(),
)
def test_the_mark_is_the_passage(pieces, data):
    text = "Start " + "".join(pieces)
    start = data.draw(st.integers(0, len(text) - 1))
    own = Passage(lab.Document("text", text), start, data.draw(st.integers(start + 1, len(text))))
    runs = (run for block in prose.in_context(own) for run in block["runs"])
    assert " ".join(text for text, kind in runs if kind != "plain").split() == own.text.split()
