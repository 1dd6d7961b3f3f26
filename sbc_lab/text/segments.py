"""Cutting text into segments that fit a budget of tokens. The segments always tile the text."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from sbc_lab.common.errors import InputError, brief
from sbc_lab.text.sentences import Span, sentences

Count = Callable[[str], int]

# Thai, Lao, Myanmar, Khmer, kana and Han: scripts that put no spaces between words.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
    "\U00020000-\U0003ffff"
)

_UNSPACED = re.compile(f"[{UNSPACED}]")
_LONGEST_WORD = 40  # characters
_WORD = re.compile(rf"[^\s{UNSPACED}]{{1,{_LONGEST_WORD}}}|\S")
_PARAGRAPH_END = re.compile(r"\n[^\S\n]*\n\s*|[\f\u2029]\s*")
_LAST_ON_LINE = re.compile(r"[.!?…。！？][\"'”’»)\]]*[^\S\n]*\n\s*")
_HEADING = re.compile(r"\s*(?:\S+[^\S\n]+){0,19}\S*[\w?？][^\S\n]*\n[^\S\n]*\n\s*")
# Where a text may be cut, from the coarsest boundary to the finest. None stands for sentence ends.
_BOUNDARIES = (_PARAGRAPH_END, _LAST_ON_LINE, None, re.compile(r"\n\s*"), re.compile(r"\s+"))


class Segment(NamedTuple):
    start: int
    end: int
    tokens: int


class _Piece(NamedTuple):
    """A span within the budget. It may be the first part of a paragraph that had to be split."""

    start: int
    end: int
    tokens: int
    opens_paragraph: bool = False


def count_words(text: str) -> int:
    """Words, where a character of an unspaced script is one and so are 40 of an unbroken run."""
    if text.isascii() or not _UNSPACED.search(text):
        words = text.split()
        if max(map(len, words), default=0) <= _LONGEST_WORD:
            return len(words)
    return len(_WORD.findall(text))


def trimmed(text: str, start: int, end: int) -> Span:
    """The span without the white space at its ends."""
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return start, start + len(piece.strip())


def around(text: str, span: Span) -> Span:
    """The whole sentences that a span touches."""
    overlapping = [
        (start, end) for start, end in sentences(text) if start < span[1] and span[0] < end
    ]
    return trimmed(text, overlapping[0][0], overlapping[-1][1])


def segments(text: str, budget: int, count: Count) -> list[Span]:
    """Spans of at most `budget` tokens, cut at the coarsest boundaries that allow it.

    They are filled from the left, so appending to a text leaves its earlier segments as they were.
    """
    return [(start, end) for start, end, _ in cut(text, (0, len(text)), budget, count)]


def cut(text: str, span: Span, budget: int, count: Count, *, body: int = 0) -> list[Segment]:
    """The segments of a span. A heading that ends at `body` stays with the words under it."""
    body = trimmed(text, body, span[1])[0] if body > span[0] else 0
    return list(_pack(text, list(_pieces(text, span, budget, count, body)), budget, count))


def clip(text: str, budget: int, count: Count, *, keep_end: bool = False) -> str:
    """As much of the start (or end) of `text` as fits `budget`, in whole words if it has any."""
    size = _longest(text, budget, count, keep_end)
    if size == len(text):
        return text
    # One character more shows whether the last word is whole.
    if keep_end:
        words = text[len(text) - size - 1 :].split(None, 1)
    else:
        words = text[: size + 1].rsplit(None, 1)
    kept = words[-1 if keep_end else 0] if len(words) == 2 else ""
    if kept and count(kept) <= budget:
        return kept
    return text[len(text) - size :] if keep_end else text[:size]


def _between(text: str, start: int, end: int, cuts: list[int]) -> list[Span]:
    cuts = [cut for cut in cuts if cut < end]
    if cuts and text[start : cuts[0]].isspace():
        del cuts[0]
    return list(pairwise([start, *cuts, end])) if start < end else []


def _split(text: str, span: Span, level: int, body: int) -> list[Span]:
    pattern = _BOUNDARIES[level]
    if pattern is None:
        return sentences(text, *span)
    cuts = [match.end() for match in pattern.finditer(text, *span)]
    if pattern is _LAST_ON_LINE and len(cuts) + 1 < text.count("\n", *span) / 2:
        return [span]  # the lines are wrapped, not a paragraph each
    return _between(text, *span, [cut for cut in cuts if cut > body or level > 1])


def _pieces(
    text: str, span: Span, budget: int, count: Count, body: int, level: int = 0
) -> Iterator[_Piece]:
    if level == len(_BOUNDARIES):
        yield from _slices(text, span, budget, count)
        return
    for start, end in _split(text, span, level, body):
        too_long = end - start >= 100 * budget or (level > 0 and (start, end) == span)
        size = budget + 1 if too_long else count(text[start:end])
        if size <= budget:
            yield _Piece(start, end, size)
            continue
        parts = _pieces(text, (start, end), budget, count, body, level + 1)
        first = next(parts)
        yield first._replace(opens_paragraph=level < 2 or first.opens_paragraph)
        yield from parts


def _slices(text: str, span: Span, budget: int, count: Count) -> Iterator[_Piece]:
    start, end = span
    while start < end:
        size = _longest(text[start : min(end, start + 100 * budget)], budget, count, False)
        if not size:
            raise InputError(
                f"a segment of {budget} tokens cannot hold the character {brief(text[start])}"
            )
        yield _Piece(start, start + size, count(text[start : start + size]))
        start += size


def _pack(text: str, pieces: list[_Piece], budget: int, count: Count) -> Iterator[Segment]:
    first = 0
    while first < len(pieces):
        start, last, total = pieces[first].start, first, pieces[first].tokens
        while last + 1 < len(pieces):
            following = pieces[last + 1]
            half_full = 2 * total >= budget
            if total + following.tokens > budget or (following.opens_paragraph and half_full):
                break
            last, total = last + 1, total + following.tokens
        if first < last < len(pieces) - 1 and _HEADING.fullmatch(text, *pieces[last][:2]):
            last -= 1  # it goes with the text under it
        # Joined pieces can take more tokens than they did apart.
        while last > first and (total := count(text[start : pieces[last].end])) > budget:
            last -= 1
        yield Segment(start, pieces[last].end, total if last > first else pieces[first].tokens)
        first = last + 1


def _longest(text: str, budget: int, count: Count, from_end: bool) -> int:
    """The length of a longest prefix or suffix within the budget, never counting far past it."""

    def fits(size: int) -> bool:
        return count(text[len(text) - size :] if from_end else text[:size]) <= budget

    low, high = 0, min(len(text), 8 * max(budget, 1))
    while fits(high):
        if high == len(text):
            return high
        low, high = high, min(len(text), 2 * high)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if fits(middle) else (low, middle)
    return low
