"""Scanned pages, rendered here from our own text and read by OCR."""

import io
import stat
import sys
from difflib import SequenceMatcher
from hashlib import sha256

import pypdfium2 as pdfium
import pytest
from pypdf import PdfWriter

from sbc_lab import InputError, LabWarning
from sbc_lab.common.storage import cache_folder
from sbc_lab.text.document import page_at
from tests.text.files import drawn, pdf

LEFT = """The tide came in over the flats that
evening, and the boats swung round on
their moorings. The pilot walked along
the quay to light the lamp at the end of
the harbour wall, as he had done every
night for 27 years. Nobody paid him for"""
RIGHT = """it, and nobody had asked him to stop. In
winter he took a flask of tea with him
and stayed until the ferry was safely
past the bar. The mate always waved to
him from the bow, though it was often
much too dark for either of them to see."""
STAMPED = b"q 600 0 0 800 0 0 cm /I Do Q " + drawn("HB-0002", y=30)


@pytest.fixture
def without_ocr():
    pass


def scanned(page, slant=0.0):
    """A PDF of a typed page, and then a picture of `page` at 150 dots to the inch."""
    with pdfium.PdfDocument(pdf(page)) as source:
        picture = source[0].render(150 / 72).to_pil().rotate(slant, 3, fillcolor="white")
    picture.save(scan := io.BytesIO(), "PDF", resolution=150)
    writer = PdfWriter(clone_from=io.BytesIO(pdf(drawn("A typed cover letter.", size=11))))
    writer.append(scan)
    writer.write(both := io.BytesIO())
    return both.getvalue()


def test_a_slanted_scan_in_two_columns_is_read_once(read, monkeypatch):
    data = scanned(drawn(LEFT, size=11) + drawn(RIGHT, 320, size=11), slant=1.5)
    document = read("a.pdf", data)
    words = f"A typed cover letter. {LEFT} {RIGHT}".split()
    assert SequenceMatcher(None, words, document.text.split()).ratio() >= 0.98
    assert page_at(document, document.text.index("ferry")) == 2

    [entry] = (cache_folder() / "ocr").glob(f"{sha256(data).hexdigest()}*")
    if sys.platform != "win32":
        assert [stat.S_IMODE(path.stat().st_mode) for path in (entry.parent, entry)] == [
            0o700,
            0o600,
        ]
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    assert read("b.pdf", data).text == document.text
    entry.write_text('[["cut short"')
    with pytest.warns(LabWarning, match="page 2$"):
        assert read("c.pdf", data).text == "A typed cover letter."


def test_without_the_extra_the_message_gives_the_command(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    with pytest.raises(InputError, match=r'a\.pdf: .* scan.*pip install ".\[ocr\]"'):
        read("a.pdf", pdf(STAMPED))
    with pytest.warns(LabWarning, match=r'pip install ".\[ocr\]".* page 2$'):
        read("b.pdf", pdf("A letter.", STAMPED))


def test_a_blank_scan_is_refused(read):
    with pytest.raises(InputError, match="OCR found no words"):
        read("a.pdf", pdf(b"q 600 0 0 800 0 0 cm /I Do Q"))


def test_a_cover_is_no_scan(read):
    cover = b"q 600 0 0 800 0 0 cm /I Do Q " + drawn("Harbour Notes", y=740, size=24)
    assert read("a.pdf", pdf(cover)).text == "Harbour Notes"
