"""A page of the PDF that a document was read from, as it looks, and where some text is on it.

A document keeps no positions. So the words of its page are lined up again with the words that the
file draws there, which also tells two copies of one phrase apart.
"""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbc_lab.common.errors import InputError
from sbc_lab.common.storage import StrPath, as_path
from sbc_lab.files.unpack import read_chunks, whole
from sbc_lab.text.document import Document
from sbc_lab.text.formats.pdf import file_digest
from sbc_lab.text.formats.pdf.characters import LINE_END_HYPHEN
from sbc_lab.text.formats.pdf.pages import open_form, opened, upright_text
from sbc_lab.text.read import read_documents
from sbc_lab.text.segments import UNSPACED
from sbc_lab.text.sentences import Span

Box = tuple[float, float, float, float]  # left, top, width and height, as shares of the picture's

UNMARKED = "The passage is not marked, since the page draws it as a picture."
_MARKER = (1.0, 0.96, 0.68)  # the share of red, green and blue that it lets through
_WORD = re.compile(rf"[{UNSPACED}]|[^\s|{UNSPACED}]+")


class PageView(NamedTuple):
    """A box for each line of a passage and of its mark. A scan, which has no text, gets none."""

    pixels: NDArray[np.uint8]  # red, green and blue
    passage: list[Box]
    mark: list[Box]

    def tinted(self) -> NDArray[np.uint8]:
        """The page with a yellow marker, once over the passage and again over its mark."""
        height, width = self.pixels.shape[:2]
        tinted = self.pixels.astype(np.float32)
        for boxes in (self.passage, self.mark):
            marked = np.zeros((height, width), bool)
            for box in boxes:
                corners = np.cumsum(np.reshape(box, (2, 2)), axis=0).clip(0, 1) * (width, height)
                (left, top), (right, bottom) = np.rint(corners).astype(int)
                marked[top:bottom, left:right] = True
            tinted[marked] *= _MARKER
        return tinted.astype(np.uint8)


def view_page(
    document: Document,
    number: int,
    span: Span,
    mark: Span | None,
    side: int,
    file: StrPath | None = None,
) -> PageView:
    """Page `number`, from 1, with `side` pixels along its longer side. `file` is its new place."""
    data = _same_file(document, file)
    edges = (*document.pages, len(document.text))[number - 1 : number + 1]
    ours = list(_WORD.finditer(document.text, *edges))
    with opened(data, document.name) as pdf:
        open_form(pdf, document.name)
        with closing(pdf[number - 1]) as page, upright_text(page) as (text, characters):
            drawn = list(_WORD.finditer(characters.text))
            scale = side / max(*page.get_size(), 1)
            with closing(page.render(scale, rev_byteorder=True)) as bitmap:
                runs = [_lined_up(ours, drawn, own) for own in (span, mark or span)]
                boxes = [list(_boxes(page, text, bitmap, own)) for own in runs]
                return PageView(bitmap.to_numpy()[..., :3].copy(), *boxes)


def _same_file(document: Document, file: StrPath | None) -> bytes:
    source, advice = document.source, "give its place as file="
    if not document.pages:
        raise InputError(f"{document.name} has no pages to show: only a PDF has")
    if file is None and not source:
        raise InputError(
            f"the tree does not know which file {document.name} was read from: {advice}"
        )
    path = Path(source.path) if file is None and source else as_path(file)
    if file is None and not path.exists():
        raise InputError(f"{path} has been moved or deleted since it was read: {advice}")
    data = whole(read_chunks(path, packages=True), path, b"")
    if not source and read_documents(path)[0].pages != document.pages:
        raise InputError(f"{path}: is not {document.name} as the tree has it; build the tree again")
    if source and source.digest != file_digest(data):
        raise InputError(
            f"{path} has changed since {document.name} was read, so its pages may not be the ones "
            "that are cited: build the tree again"
        )
    return data


def _lined_up(ours: list[re.Match[str]], drawn: list[re.Match[str]], span: Span) -> list[Span]:
    """The runs of the page's characters that draw our words within a span.

    Words that the whole page's order leaves unmatched, as in a side box, are sought on their own.
    """
    inside = [at for at, word in enumerate(ours) if word.start() < span[1] and span[0] < word.end()]
    keys, theirs = list(map(_key, ours)), list(map(_key, drawn))
    found = _pairs(keys, theirs)
    places = {found[at] for at in inside if at in found}
    if 2 * len(places) < len(inside):
        alone = set(_pairs([keys[at] for at in inside], theirs).values())
        places = max(places, alone, key=len)
    runs: list[list[int]] = []
    for place in sorted(places):
        if runs and place - runs[-1][1] <= 3:  # over a word or two that were read in another way
            runs[-1][1] = place
        else:
            runs.append([place, place])
    return [(drawn[first].start(), drawn[last].end()) for first, last in runs]


def _pairs(ours: list[str], theirs: list[str]) -> dict[int, int]:
    blocks = SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()
    return {a + step: b + step for a, b, size in blocks for step in range(size)}


def _key(word: re.Match[str]) -> str:
    plain = unicodedata.normalize("NFKC", word[0].replace(LINE_END_HYPHEN, ""))
    return re.sub(r"\W", "", plain).casefold() or plain


def _boxes(page: Any, text: Any, bitmap: Any, runs: list[Span]) -> Iterator[Box]:
    """One for each line of each run."""
    place = bitmap.get_posconv(page).to_bitmap
    size = np.array([bitmap.width, bitmap.height])
    for start, end in runs:
        lines: list[list[float]] = []
        for at in range(start, end):
            left, bottom, right, top = text.get_charbox(at, loose=True)
            if not (right > left and top > bottom):
                continue
            last = lines[-1] if lines else [0.0] * 4
            if last[1] < (bottom + top) / 2 < last[3]:
                last[:] = min(last[0], left), last[1], max(last[2], right), last[3]
            else:
                lines.append([left, bottom, right, top])
        for left, bottom, right, top in lines:
            corners = np.array([place(left, top), place(right, bottom)]) / size
            yield (*corners.min(axis=0).tolist(), *np.ptp(corners, axis=0).tolist())
