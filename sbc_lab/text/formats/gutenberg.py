"""Drops Project Gutenberg's header and licence from a book, or from books joined in one file."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

from sbc_lab.text.formats.extracted import Extracted

_WINDOW = 1 << 15  # longer than any header, and than the licence
_HELD = 400  # longer than the start of any marker
_START = re.compile(
    r"(?im)^[ \t]*(?:\*{3} ?START OF (?:THE|THIS) (?:COPYRIGHTED )?PROJECT GUTENBERG"
    r"(?:[^*]{0,300}\*{3}|.*)|\*END\* ?THE SMALL PRINT.*)"
)
_CREDIT = re.compile(
    r"\s*(?:(?:Produced|E-?text prepared|This e-?(?:book|text) was (?:produced|prepared)) by"
    r"(?:.+\n){1,8}(?=[ \t]*\n))?(?:[ \t]*\n)*"
)
_END = re.compile(
    r"(?im)^[ \t]*(?:\*{3} ?END OF (?:THE|THIS) (?:COPYRIGHTED )?|End of (?:the |this )?)"
    r"PROJECT GUTENBERG"
)
_LICENCE_END = re.compile(r"hear about new eBooks\.|\*{3} END: FULL LICENSE \*{3}|GUTINDEX\.ALL")


def without_boilerplate(pieces: Iterable[str]) -> Iterator[str]:
    """The text between each book's markers. Any other text passes through untouched."""
    rest = iter(pieces)
    text = _filled("", rest)
    while start := _START.search(text, 0, _WINDOW):
        text = _filled(text[start.end() :], rest)
        credit = _CREDIT.match(text)
        text = text[credit.end() if credit else 0 :]
        at = 0  # 1 once `text` may start in the middle of a line, where no marker does
        while not (end := _END.search(text, at)):
            piece = next(rest, None)
            if piece is None:
                yield text
                return
            if len(text) > _HELD:
                yield text[:-_HELD]
                text, at = text[-_HELD:], 1
            text += piece
        yield text[: end.start()]
        text = _filled(_after_licence(_filled(text[end.start() :], rest)), rest)
    yield text
    yield from rest


def book_proper(found: Extracted) -> Extracted:
    """A text without its boilerplate, and with its headings and pages moved to match."""
    pieces = list(filter(None, without_boilerplate([found.text])))
    offsets = list(accumulate(map(len, pieces), initial=0))
    if offsets[-1] == len(found.text):
        return found
    starts: list[int] = []
    end = 0
    for piece in pieces:
        starts.append(found.text.find(piece, end))
        end = starts[-1] + len(piece)

    def moved(offset: int) -> int:
        at = bisect_right(starts, offset) - 1
        return min(offsets[at] + offset - starts[at], offsets[at + 1]) if at >= 0 else 0

    headings = [
        heading._replace(start=moved(heading.start), end=moved(heading.end))
        for heading in found.headings
        if moved(heading.start) < moved(max(heading.end, heading.start + 1))
    ]
    pages = tuple(map(moved, found.pages))
    return found._replace(text="".join(pieces), headings=headings, pages=pages)


def _after_licence(text: str) -> str:
    following = _START.search(text, 0, _WINDOW)
    ends = list(_LICENCE_END.finditer(text, 0, following.start() if following else _WINDOW))
    if ends:
        return text[ends[-1].end() :].lstrip()
    if following:
        return text[following.start() :]
    return "" if len(text) < _WINDOW else text.partition("\n")[2]


def _filled(text: str, rest: Iterator[str]) -> str:
    while len(text) < _WINDOW and (piece := next(rest, None)) is not None:
        text += piece
    return text
