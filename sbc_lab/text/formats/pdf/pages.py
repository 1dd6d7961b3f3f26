"""A PDF opened with PDFium: the lines of its pages, its bookmarks, and pictures of its scans."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray
from pypdfium2 import raw

from sbc_lab.common.errors import InputError, warn
from sbc_lab.files.unpack import check_size
from sbc_lab.text.formats.pdf.characters import Characters, pdfium_text
from sbc_lab.text.formats.pdf.fields import fill_in, filled_in
from sbc_lab.text.formats.pdf.line_numbers import without_line_numbers
from sbc_lab.text.formats.pdf.lines import Line, page_lines

_LOCK = threading.Lock()  # PDFium may be used by one thread at a time
_MARGIN = 0.12  # of a page's height, at its top and at its bottom
_MOST_STAMPS = 6  # lines
_LARGEST_STAMP = 13  # points; larger words over a picture are a cover's or a slide's


class Bookmark(NamedTuple):
    title: str
    level: int
    page: int  # from 0
    top: float | None  # the height on the page that it points to


def read_pages(data: bytes, name: str) -> tuple[list[list[Line]], list[Bookmark], list[int]]:
    """Each page's lines, the bookmarks, and the pages, from 0, that are only a picture."""
    pages, scanned, size = [], [], 0
    with opened(data, name) as pdf:
        open_form(pdf, name)
        for number in range(len(pdf)):
            with closing(pdf[number]) as page, upright_text(page) as (text, characters):
                check_size(size := size + text.count_chars(), name)
                lines = page_lines(characters)
                if _is_scan(page, lines):
                    scanned.append(number)
                lines = without_line_numbers(lines)
                for value, box in filled_in(page, pdf.formenv):
                    fill_in(lines, value, box)
                pages.append(lines)
        return pages, list(_bookmarks(pdf)), scanned


def declared_labels(data: bytes, name: str) -> list[str]:
    """What the file itself calls each page, which is mostly nothing."""
    with opened(data, name) as pdf:
        return [pdfium_text(raw.FPDF_GetPageLabel, pdf, number) for number in range(len(pdf))]


def page_picture(data: bytes, name: str, number: int, side: int) -> tuple[NDArray[np.uint8], float]:
    """A page as it looks, `side` pixels along its longer side, and the pixels to a point."""
    with opened(data, name) as pdf, closing(pdf[number]) as page:
        scale = side / max(*page.get_size(), 1)
        with closing(page.render(scale, grayscale=True)) as bitmap:
            return bitmap.to_numpy().copy(), scale


def has_text(data: bytes, name: str) -> bool:
    with opened(data, name) as pdf:
        for number in range(len(pdf)):
            with closing(pdf[number]) as page, closing(page.get_textpage()) as text:
                if text.get_text_range().strip():
                    return True
    return False


@contextmanager
def opened(data: bytes, name: str) -> Iterator[pdfium.PdfDocument]:
    try:
        with _LOCK, closing(pdfium.PdfDocument(data)) as pdf:
            yield pdf
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError(
                f"{name}: the PDF is locked with a password; save a copy without one"
            ) from None
        raise InputError(f"{name}: the PDF is damaged or cannot be read: {error}") from error


def open_form(pdf: pdfium.PdfDocument, name: str) -> None:
    """A static XFA form has ordinary fields too. `init_forms` would log a complaint about it."""
    if (kind := pdf.get_formtype()) == raw.FORMTYPE_XFA_FULL:
        warn(f"{name}: is a dynamic XFA form, whose content is not read; print it to a new PDF")
    if kind != raw.FORMTYPE_NONE:
        settings = raw.FPDF_FORMFILLINFO(version=2)
        form = raw.FPDFDOC_InitFormFillEnvironment(pdf, settings)
        pdf.formenv = pdfium.PdfFormEnv(form, settings) if form else None


@contextmanager
def upright_text(page: pdfium.PdfPage) -> Iterator[tuple[pdfium.PdfTextPage, Characters]]:
    """Turn a page so that its text is upright, since PDFium orders only such text rightly."""
    with closing(page.get_textpage()) as text:
        characters = Characters(text.raw, page.get_bbox())
        if 90 * characters.turns == page.get_rotation():
            yield text, characters
            return
    page.set_rotation(90 * characters.turns)
    with closing(page.get_textpage()) as text:
        yield text, Characters(text.raw, page.get_bbox())


def _is_scan(page: pdfium.PdfPage, lines: list[Line]) -> bool:
    """A scan has no text, or only stamps such as a page number at the edge of a large picture."""
    if len(lines) > _MOST_STAMPS or any(line.size > _LARGEST_STAMP for line in lines):
        return False
    left, bottom, right, top = page.get_bbox()
    margin = _MARGIN * (top - bottom)
    if any(bottom + margin < line.bottom and line.top < top - margin for line in lines):
        return False
    boxes = [picture.get_bounds() for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    covered = sum((box[2] - box[0]) * (box[3] - box[1]) for box in boxes)
    return bool(boxes) and (not lines or 2 * covered > (right - left) * (top - bottom))


def _bookmarks(pdf: pdfium.PdfDocument) -> Iterator[Bookmark]:
    waiting: list[tuple[str, int]] = []  # those that only group others, and point nowhere
    for bookmark in pdf.get_toc():
        target = bookmark.get_dest()
        page = target.get_index() if target else None
        waiting = [held for held in waiting if held[1] < bookmark.level]
        waiting.append((pdfium_text(raw.FPDFBookmark_GetTitle, bookmark), bookmark.level))
        if page is not None and page < len(pdf):
            mode, view = target.get_view()
            at = {raw.PDFDEST_VIEW_XYZ: 1, raw.PDFDEST_VIEW_FITH: 0}.get(mode, len(view))
            top = view[at] if at < len(view) and view[at] else None
            yield from (Bookmark(words, level, page, top) for words, level in waiting if words)
            waiting = []
