"""The text, pages and headings of a PDF.

A PDF holds only characters and where they are drawn. `pages` gets those from PDFium, `lines` makes
lines of them and `fields` adds what was filled in; `ocr` gets the lines of a scan. `margins` and
`line_numbers` drop what is not the text, `initials` and `order` put the rest in order, `tables`
and `blocks` find the tables and paragraphs, `hyphens` mends broken words, and `headings` reads the
bookmarks or the type. `page_labels` reads the printed page numbers from the margins.
"""

import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate, chain

import xxhash

from sbc_lab.common.errors import InputError, warn
from sbc_lab.text.formats.extracted import Extracted
from sbc_lab.text.formats.pdf.blocks import PageBlock, body_type, page_blocks, run_on
from sbc_lab.text.formats.pdf.headings import find_headings, mark_bookmarks
from sbc_lab.text.formats.pdf.hyphens import Hyphens
from sbc_lab.text.formats.pdf.initials import with_initials_joined
from sbc_lab.text.formats.pdf.lines import Line
from sbc_lab.text.formats.pdf.margins import without_margins
from sbc_lab.text.formats.pdf.order import headings_in_place, rows_as_lines
from sbc_lab.text.formats.pdf.page_labels import page_labels
from sbc_lab.text.formats.pdf.pages import declared_labels, has_text, read_pages

_UNREADABLE = re.compile(r"[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Lines hold no cycles, and the garbage collector would search them again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def read_pdf(data: bytes, name: str) -> Extracted:
    with _collector_paused():
        return _read(data, name)


def _read(data: bytes, name: str) -> Extracted:
    pages, bookmarks, scanned = read_pages(data, name)
    drawn = _text_of(pages)
    unreadable = len(_UNREADABLE.findall(drawn)) > len(drawn) / 5
    if unreadable or not drawn:
        pages, scanned = [[] for _ in pages], list(range(len(pages)))
    if scanned:
        _fill_scans(pages, scanned, data, name, unreadable=unreadable)
        drawn = _text_of(pages)

    body = body_type(pages)
    for line in chain.from_iterable(pages) if body.monospaced else ():
        line.is_code = False
    pages = [with_initials_joined(page, drawn) for page in pages]
    bodies = without_margins(pages, body.size)
    margins = [_text_of([_without(*pair)]) for pair in zip(pages, bodies, strict=True)]
    labels = page_labels(margins, declared_labels(data, name))
    pages = [headings_in_place(page) for page in bodies]
    mark_bookmarks(pages, bookmarks)
    hyphens = Hyphens(drawn)
    paged = [page_blocks(rows_as_lines(page, hyphens), body, hyphens) for page in pages]
    run_on(paged, body, hyphens)

    blocks: list[PageBlock] = [block for page in paged for block in page]
    ends = list(accumulate((len(block.before) + len(block.text) for block in blocks), initial=0))
    starts = [end + len(block.before) for end, block in zip(ends, blocks, strict=False)]
    text = "".join(block.before + block.text for block in blocks)
    firsts = accumulate(map(len, paged[:-1]), initial=0)
    page_starts = tuple(starts[first] if first < len(blocks) else len(text) for first in firsts)
    headings = find_headings(text, blocks, starts, body)
    return Extracted(text, headings, page_starts, labels, file_digest(data))


def file_digest(data: bytes) -> str:
    return xxhash.xxh3_128_hexdigest(data)


def check_pdf(data: bytes, name: str) -> None:
    """Refuse a PDF that has no text, reading no further than its first page that has some."""
    if not has_text(data, name):
        read_pdf(data, name)


def _text_of(pages: list[list[Line]]) -> str:
    return "\n".join([line.text for page in pages for line in page])


def _without(lines: list[Line], others: list[Line]) -> list[Line]:
    dropped = set(lines).difference(others)
    return [line for line in lines if line in dropped]


def _fill_scans(
    pages: list[list[Line]], scanned: list[int], data: bytes, name: str, *, unreadable: bool
) -> None:
    """Read the scanned pages by OCR. Warn of those that stay unread, or refuse if all do."""
    from sbc_lab.text.formats.pdf.ocr import NoOcr, read_scans

    unread, remedy = scanned, "OCR found no words"
    try:
        found = dict(zip(scanned, read_scans(data, name, scanned), strict=True))
    except NoOcr as error:
        remedy = str(error)
    else:
        pages[:] = [found.get(number) or page for number, page in enumerate(pages)]
        unread = [number for number in scanned if not found[number]]
    if len(unread) == len(pages) or not any(pages):
        cause = "the PDF has no text, as with a scan"
        cause = "its fonts do not say which letters they draw" if unreadable else cause
        raise InputError(f"{name}: {cause}; {remedy}")
    if unread:
        listed = ", ".join(str(n + 1) for n in unread[:10]) + (", …" if len(unread) > 10 else "")
        warn(f"{name}: a picture or a scan with no text ({remedy}) was left out on page {listed}")
