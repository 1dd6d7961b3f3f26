from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sbc_lab import Document
from sbc_lab.text.sentences import cells, sentences, units

TABLE = "| Boat | Berth |\n| Tern | |\n| Skua | 7 |"


def kinds(text, **options):
    return [(text[unit.start : unit.end].strip(), unit.kind) for unit in units(text, **options)]


@pytest.mark.parametrize(
    "expected",
    [
        ["It weighs approx. 3 tons.", "It sails on Feb. 2 at noon."],
        ["Oars & Co. Ltd. sells rope, tar, etc. at cost.", "Nobody minds."],
        ["It was made in the U.K.", "The mast came from Oslo."],
        ["Dr. Who met Mrs. J. K. Moor in St. Ives.", "See Fig. 3 and No. 5."],
        ["Die Fähre fährt am 1. Mai wieder.", "Im 19. Jahrhundert war das z.B. nicht so."],
        ["A Sra. Rosa não veio com o barco.", "É tarde."],
        ["A D. Rosa não mora em S. Bento com os netos.", "Falta vitamina D.", "Em maio vem."],
        ["Il est dans la rue avec J. Morel et les chiens.", "Rien ne vient."],
        ["It opened in May.", "She told me.", "I said no.", "See art. IV and no. 5."],
        ["It was raised in May.[1]", "It burns oil.[2][3]", "It is tall.²", "So be it."],
        ['"Cast off.', 'Row hard!" she said.', "“Is it far?”", "(Not very.)", "We went."],
        ['He is 5" tall.', 'She is 6" tall.'],
        ["the ferry left.", "the gulls stayed."],
        ["It cost 3.50 at example.org today.", "20 came."],
        ["A line that is\nwrapped ends here.", "Another\ndoes too."],
    ],
)
def test_sentence_ends(expected):
    assert [text for text, _ in kinds(" ".join(expected))] == expected


def test_sentences_with_no_spaces():
    assert [text for text, _ in kinds("船来了。“走吧！”他说。")] == [
        "船来了。",
        "“走吧！”",
        "他说。",
    ]


def test_items_keep_their_numbers_and_their_wrapped_lines():
    assert kinds("To moor:\n1. Slow down\n2. Throw the\n   line. Make fast\n- Rest") == [
        ("To moor:", "sentence"),
        ("1. Slow down", "item"),
        ("2. Throw the\n   line.", "item"),
        ("Make fast", "item"),
        ("- Rest", "item"),
    ]


def test_a_long_list_goes_on_past_999():
    assert len(units("\n".join(f"{n}. Row on" for n in range(990, 1010)))) == 20


def test_a_number_that_wrapping_puts_first_starts_no_item():
    assert kinds("We left on May\n12. It rained.")[0] == ("We left on May\n12.", "sentence")


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        "| Boat | Berth |\n|---|--:|\n| Tern | |\n| Skua | 7 |",
        "Boat | Berth\n--- | ---\nTern | -\nSkua | 7",
        "Boat\tBerth\nTern\t-\nSkua\t7",
    ],
)
def test_rows_know_their_header(table):
    text = f"Berths are let.\n{table}\n\nThat is all."
    found = units(text)
    assert [unit.kind for unit in found] == ["sentence", "header", "row", "row", "sentence"]
    assert cells(text[slice(*found[3].header)]) == ["Boat", "Berth"]
    assert cells(text[found[3].start : found[3].end]) == ["Skua", "7"]


@pytest.mark.parametrize("table", [TABLE, TABLE.replace("\n", "\n|---|---|\n", 1)])
def test_a_header_is_found_before_the_span(table):
    text = f"Berths.\n\n{table}"
    [row] = units(text, text.index("| Skua"))
    assert text[slice(*row.header)] == "| Boat | Berth |"


def test_empty_cells_are_cells():
    assert cells("| | Tern | |\n") == ["", "Tern", ""]


def test_headings_and_captions():
    text = "CHAPTER I. Ebb.\n\nTable 2. Tides. In feet.\n\n[The quay.]\n\nSlack water\n\nIt is low."
    found = kinds(text, sections=Document("a", text).sections)
    assert [kind for _, kind in found] == ["heading", "caption", "caption", "heading", "sentence"]


PIECES = [TABLE, "1. Go", "• a", "Mr. ", "Ebb. ", "CHAPTER I", "\n", "\n\n", " ", '"', "。", "\f"]


@given(st.lists(st.sampled_from([*PIECES, "\ud800"]) | st.text(max_size=9)), st.data())
def test_units_tile_any_span(parts, data):
    text = "".join(parts)
    start = data.draw(st.integers(0, len(text)))
    end = data.draw(st.integers(start, len(text)))
    cut = units(text, start, end, sections=Document("a", text).sections)
    for spans in (sentences(text, start, end), [(unit.start, unit.end) for unit in cut]):
        assert spans == list(pairwise([start, *(b for _, b in spans)]))
        assert all(a < b for a, b in spans)
        assert (spans[-1][1] if spans else start) == end


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("The temp. fell on Mon. and rose again. It froze.", 2),
        ("the tide fell. it rose again.", 2),
        ("The tide fell. iPads got wet.", 2),
        ("Le bac est dans le port et M. Marin est le patron.", 1),
        ("Step 1: Untie\nStep 2: Row", 2),
    ],
)
def test_abbreviations_that_no_list_has(text, count):
    assert len(units(text)) == count


@pytest.mark.parametrize(
    "text",
    [
        "Boat     Berth   Fee\n----     -----   ---\nTern     4       10\nGull     5       20",
        "| Boat | Berth | Fee |\n+===+\n| Tern | 4 | 10 |\n+---+\n| Gull | 5 | 20 |",
    ],
)
def test_tables_drawn_in_plain_text(text):
    last = units(text)[-1]
    assert cells(text[last.start : last.end]) == ["Gull", "5", "20"]
    assert cells(text[slice(*last.header)]) == ["Boat", "Berth", "Fee"]
