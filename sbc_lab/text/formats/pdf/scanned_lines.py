"""The phrases that OCR finds on a page, as lines like those of a PDF that has text."""

from itertools import accumulate, pairwise
from math import sqrt
from statistics import median, median_low
from typing import NamedTuple

from sbc_lab.text.formats.pdf.lines import Line

_TITLE = 1.22  # times the usual size; OCR's boxes vary too much to tell smaller steps


class Phrase(NamedTuple):
    """Words that OCR found side by side. Places are in points, with y upward, on a level page."""

    text: str
    left: float
    right: float
    middle: float
    height: float

    @property
    def pitch(self) -> float:
        return (self.right - self.left) / len(self.text)


def scanned_lines(phrases: list[Phrase]) -> list[Line]:
    """Phrases at one height make a line. Columns of prose are read one after the other."""
    if not phrases:
        return []
    by_word = [phrase for phrase in phrases for _ in phrase.text.split()]
    height, pitch = median(p.height for p in by_word), median(p.pitch for p in by_word)
    return [_line(row, height, pitch) for row in _in_order(phrases, height)]


def _in_order(phrases: list[Phrase], height: float) -> list[list[Phrase]]:
    rows: list[list[Phrase]] = []
    for phrase in sorted(phrases, key=lambda phrase: -phrase.middle):
        if rows and rows[-1][0].middle - phrase.middle < height / 2:
            rows[-1].append(phrase)
        else:
            rows.append([phrase])
    if (gutter := find_gutter(phrases)) is None:
        return rows
    ordered: list[list[Phrase]] = []
    band: list[Phrase] = []  # what stands between two rows that cross the gutter
    for row in [*rows, []]:
        if row and not any(p.left + height < gutter < p.right - height for p in row):
            band += row
            continue
        west = [p for p in band if p.left + p.right < 2 * gutter]
        ordered += _in_order(west, height) + _in_order([p for p in band if p not in west], height)
        ordered, band = [*ordered, row] if row else ordered, []
    return ordered


def find_gutter(phrases: list[Phrase]) -> float | None:
    """Where a second column starts, if many lines of prose have another to their left."""
    prose = sorted((p for p in phrases if p.text.count(" ") > 3), key=lambda p: p.middle)
    edges = []
    for pair in pairwise(prose):
        west, east = sorted(pair, key=lambda phrase: phrase.left)
        if abs(west.middle - east.middle) < west.height and west.right - 3 * west.pitch < east.left:
            edges.append(east.left)
    return median_low(edges) if len(edges) > max(2, len(phrases) / 6) else None


def _line(row: list[Phrase], height: float, pitch: float) -> Line:
    """`height` and `pitch` are the usual ones. A word's place is estimated from its letters."""
    words: list[str] = []
    lefts: list[float] = []
    rights: list[float] = []
    for phrase in sorted(row, key=lambda phrase: phrase.left):
        parts = phrase.text.split()
        starts = accumulate((len(word) + 1 for word in parts), initial=0)
        for word, start in zip(parts, starts, strict=False):
            words.append(word)
            lefts.append(phrase.left + start * phrase.pitch)
            rights.append(lefts[-1] + len(word) * phrase.pitch)
    larger = all(
        len(p.text) > 3 and sqrt(p.height / height * p.pitch / pitch) > _TITLE for p in row
    )
    size = 2.2 * pitch * (1.4 if larger else 1)
    middle = median(phrase.middle for phrase in row)
    gap = max((left - right for right, left in zip(rights, lefts[1:], strict=False)), default=0)
    return Line(words, lefts, rights, middle + size / 2, middle - size / 2, size, widest_gap=gap)
