"""Every word that a naive reader finds in a file reaches the file's text."""

from pathlib import Path

import pytest

from benchmarks.documents import agreement, lost_words
from sbc_lab import Document
from tests.text.files import docx, drawn, epub, pdf, write
from tests.text.test_word import TWICE, box, paragraph, run

TABLE = b"".join(
    drawn(cell, x, y)
    for y, row in ((600, ("Boat", "Use")), (584, ("Tern", "Pilots and\nmail")))
    for x, cell in zip((72, 200), row, strict=True)
)
FILES = {
    "a.pdf": pdf(drawn("The tide came in over the har-\nbour bar.") + TABLE),
    "a.docx": docx(
        paragraph(f"<w:fldSimple>{run('Ebb')}</w:fldSimple><w:bdo>{run(' and flow')}</w:bdo>")
        + paragraph(f"<w:r>{TWICE.format(box(paragraph('Boxed words')))}</w:r>")
        + f"<w:sdt><w:sdtContent>{paragraph('Entered words')}</w:sdtContent></w:sdt>"
        + f"<w:tbl><w:tr><w:tc>{paragraph('A cell')}</w:tc></w:tr></w:tbl>"
    ),
    "a.epub": epub("<h1>Ebb</h1><aside>A note</aside>", "<svg><text>Drawn words</text></svg>"),
}


@pytest.mark.parametrize("name", FILES)
def test_no_word_is_lost(tmp_path, name):
    assert not lost_words(write(tmp_path / name, FILES[name]))


def test_the_bundled_survey_loses_no_word():
    assert not lost_words(Path(__file__).parents[2] / "data" / "harbour" / "survey.pdf")


def test_the_count_sees_a_word_that_is_left_out(tmp_path):
    hidden = docx(paragraph(run("Ebb ") + run("tide", "<w:vanish/>")))
    assert lost_words(write(tmp_path / "a.docx", hidden)) == {"tide": 1}


def test_the_measure_of_an_outline():
    true = Document("a", "# Ebb\n\nx\n\n## Neaps\n\nx\n\n# Flow\n\nx\n\n# Fog\n\nx").sections
    found = Document("a", "# Ebb\n\nx\n\n# Neaps\n\nx\n\n# Flow\n\nx\n\n# Ice\n\nx").sections
    assert agreement(true, found) == (0.75, 0.5, 0.25)
