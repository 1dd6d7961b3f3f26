"""Cutting a text into passages, and finding the titles that stand over each.

A *unit* is a sentence, heading, list item or table row. A *passage* is a run of units of about 90
words at most, within one leaf. A heading starts a passage, and a table has passages of its own.
Sections' own headings, and their entries in a table of contents, belong to no passage.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from sbc_lab.memwalker.search.english import ANNOUNCES, AUXILIARIES, LABEL
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.search.words import Ints, Mask
from sbc_lab.text.document import Document, titles_at
from sbc_lab.text.segments import count_words, segments, trimmed
from sbc_lab.text.sentences import Unit, cells, units

Place = tuple[int, int, int]  # a document's position, and a span of its characters

WORDS = 90  # in a passage
_UNDER_HEADING = 12  # the most sentences that a heading names, unless it opens a section
_TITLE_LINE = re.compile(r"[^\W_a-z][^\n|]{0,100}(?<![.,;:!…。！\"”'’])\s*\n\s*")
_FIRST_LINES = re.compile(r"\n\n([^\n|]{1,100}\n)(?=([^\na-z|][^\n]{0,200}))")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n\s*\Z")
_QUALIFIER = re.compile(r" \([^()]*\)\Z")
_UNNAMED = re.compile(r"text \d+")
_EXTENSION = re.compile(r"(\.[a-z][a-z0-9]{1,4}){1,2}\Z")


class Above(NamedTuple):
    """The units that say what another is about, each -1 if there is none."""

    heading: int = -1  # or caption, where it opens no section
    lead_in: int = -1  # the sentence that announces a list or table
    header: int = -1  # a table's first row
    label: int = -1  # a row such as "| Europe: | | |", for the rows under it


class Layout:
    """The leaves tile the documents, in reading order. Lists and arrays have an entry a unit."""

    def __init__(self, documents: Sequence[Document], leaves: Sequence[Place]) -> None:
        self.documents, self.leaves = documents, leaves
        self.units: list[Unit] = []
        self.texts: list[str] = []
        self.sizes: list[int] = []  # in words
        self._opens: list[bool] = []  # whether it is the first of a section or document
        self._left_out: list[bool] = []
        self._titles: dict[int, tuple[str, ...]] = {}  # by section, as they are asked for
        leaf_starts: list[int] = []
        for number, places in groupby(leaves, key=lambda place: place[0]):
            leaf_starts += self._add(documents[number], [start for _, start, _ in places])
        count = len(self.units)
        self.leaf_of: Ints = np.cumsum(np.bincount(leaf_starts, minlength=count + 1)[:count]) - 1
        self.document_of: Ints = np.array([place[0] for place in leaves])[self.leaf_of]
        self.section_of: Ints = np.cumsum(self._opens, dtype=np.intp)
        self.kinds = np.array([unit.kind for unit in self.units])
        self.is_heading: Mask = np.isin(self.kinds, ("heading", "caption"))
        self.in_table: Mask = np.isin(self.kinds, ("header", "row"))
        ends = [bool(_BLANK_LINE.search(text[-40:])) for text in self.texts]
        self.paragraph_of: Ints = np.cumsum(
            np.array([True, *ends][:-1], bool) | np.array(self._opens, bool)
        )
        self.above = list(self._above())
        self.passages = list(self._passages())
        self.passage_of = np.full(count, -1)
        for number, passage in enumerate(self.passages):
            self.passage_of[passage.start : passage.stop] = number

    def sections_over(self, unit: int) -> tuple[str, ...]:
        """Its document's name, if there are several, then its sections' titles."""
        if (section := self.section_of[unit]) not in self._titles:
            document = self.documents[self.document_of[unit]]
            name = _EXTENSION.sub("", document.name.rpartition("/")[2])
            named = len(self.documents) > 1 and name and not _UNNAMED.fullmatch(name)
            own = titles_at(document, self.units[unit].start)
            self._titles[section] = (name, *own) if named else own
        return self._titles[section]

    def lines_over(self, unit: int) -> list[str]:
        """The texts of the units above it, in reading order. A header is without its rule."""
        texts = (
            (self.texts[at].strip(), self.in_table[at])
            for at in sorted(self.above[unit])
            if at >= 0
        )
        return [text.split("\n")[0] if is_row else " ".join(text.split()) for text, is_row in texts]

    def titles_of(self, passage: int) -> list[str]:
        """All that stands over a passage, the outermost first."""
        first = self.passages[passage].start
        return [*self.sections_over(first), *self.lines_over(first)]

    def subject_of(self, passage: int) -> str:
        """Its nearest title as a text would mention it: without "Chapter 5." or "(film)"."""
        units = self.passages[passage]
        heading = units.start if self.is_heading[units.start] else self.above[units.start].heading
        titles = (self.texts[heading],) if heading >= 0 else self.sections_over(units.start)
        return _QUALIFIER.sub("", LABEL.sub("", "".join(titles[-1:]).strip()))

    def passage(self, units: range, mark: range | None = None) -> Passage:
        """Some units, under the two nearest sections' titles and the lines over the first."""
        document = self.documents[self.document_of[units.start]]
        whole, marked = (
            trimmed(document.text, self.units[run[0]].start, self.units[run[-1]].end)
            for run in (units, mark or units)
        )
        titles = [" > ".join(self.sections_over(units.start)[-2:]), *self.lines_over(units.start)]
        return Passage(
            document,
            *whole,
            mark=marked if mark else None,
            titles=tuple(filter(None, titles)),
            leaf=int(self.leaf_of[(mark or units).start]),
        )

    def units_in(self, passage: Passage) -> range:
        """The units that a passage touches."""
        document, (start, end) = self.leaves[passage.leaf][0], passage.span
        low, high = np.searchsorted(self.document_of, [document, document + 1]).tolist()
        first, stop = (
            bisect_left(self.units, edge, low, high, key=lambda unit: unit.start)
            for edge in (start + 1, end)
        )
        return range(first - 1, max(first, stop))

    @cached_property
    def only_heading(self) -> Mask:
        """For each leaf, whether it is just the heading of a section that goes on after it."""
        sections = {
            (number, section.start): section
            for number, document in enumerate(self.documents)
            for section in document.sections
        }
        found = np.zeros(len(self.leaves), bool)
        for at, (number, start, end) in enumerate(self.leaves):
            if (section := sections.get((number, start))) and section.body <= end < section.end:
                found[at] = not self.documents[number].text[section.body : end].strip()
        return found

    def _add(self, document: Document, leaf_starts: list[int]) -> list[int]:
        """Take in a document's units. Returns the first unit of each of its leaves."""
        text, offset, sections = document.text, len(self.units), document.sections
        # A paragraph's first line may be its title, if it is too short to have been wrapped.
        lines = _FIRST_LINES.finditer(f"\n\n{text}")
        title_ends = [two.end() - 2 for two in lines if 1.5 * len(two[1]) + 10 < len(two[2])]
        edges = {0, *(edge for section in sections for edge in (section.start, section.end))}
        headings = {section.start for section in sections if section.body > section.start}
        titles = {_as_titles(section.title)[0] for section in sections} - {""}
        for unit in _cut(text, units(text, sections=sections), [*leaf_starts, *title_ends]):
            own = text[unit.start : unit.end]
            if unit.kind in ("sentence", "heading") and unit.start not in headings:
                unit = unit._replace(kind="heading" if _is_title(text, unit) else "sentence")
            in_contents = unit.kind == "heading" and not titles.isdisjoint(_as_titles(own))
            self.units.append(unit)
            self.texts.append(own)
            self.sizes.append(count_words(own))
            self._opens.append(unit.start in edges)
            self._left_out.append(unit.start in headings or in_contents or not own.strip())
        starts = [unit.start for unit in self.units[offset:]]
        return list((offset + np.searchsorted(starts, leaf_starts)).tolist())

    def _above(self) -> Iterator[Above]:
        above, sentences, paragraphs = Above(), 0, self.paragraph_of.tolist()
        for at, (unit, text) in enumerate(zip(self.units, self.texts, strict=True)):
            if self._opens[at]:
                above = Above()
            if unit.kind in ("heading", "caption"):
                yield Above()
                above, sentences = Above(-1 if self._left_out[at] else at), 0
            elif unit.kind == "sentence":
                sentences += 1
                heading = above.heading if sentences <= _UNDER_HEADING else -1
                yield Above(heading)
                earlier = above.lead_in if paragraphs[above.lead_in] == paragraphs[at] else -1
                above = Above(heading, at if ANNOUNCES.search(text) else earlier)
            elif unit.kind == "header" or (unit.kind == "row" and not any(cells(text)[1:])):
                above = above._replace(label=-1)
                yield (above := above._replace(header=-1) if unit.kind == "header" else above)
                above = above._replace(**{"header" if unit.kind == "header" else "label": at})
            else:
                yield above if unit.kind == "row" else Above(above.heading, above.lead_in)

    def _passages(self) -> Iterator[range]:
        left_out = np.array(self._left_out, bool)
        starts: Mask = np.diff(self.leaf_of + self.section_of, prepend=-1) > 0
        starts[1:] |= (left_out[1:] != left_out[:-1]) | (self.is_heading[1:] > self.is_heading[:-1])
        starts[1:] |= (self.in_table[1:] != self.in_table[:-1]) & ~self.is_heading[:-1]
        opens_paragraph = np.diff(self.paragraph_of, prepend=0).astype(bool).tolist()
        for first, stop in pairwise([*np.flatnonzero(starts).tolist(), len(starts)]):
            if not left_out[first]:
                cuts = _best_cuts(self.sizes[first:stop], opens_paragraph[first:stop])
                yield from (range(first + a, first + b) for a, b in pairwise(cuts))


def _best_cuts(sizes: list[int], opens_paragraph: list[bool]) -> list[int]:
    """Where to cut some units into few and even passages, between paragraphs where that can be."""
    if sum(sizes) <= WORDS:
        return [0, len(sizes)]
    best = [(0.0, 0)]  # for the units before each cut: the least cost, and the cut before it
    for stop in range(1, len(sizes) + 1):
        size, options = 0, list[tuple[float, int]]()
        for start in range(stop - 1, -1, -1):
            if (size := size + max(sizes[start], 1)) > WORDS and options:
                break
            cost = 1 + (1 - size / WORDS) ** 2 + (not opens_paragraph[start])
            options.append((best[start][0] + cost, start))
        best.append(min(options))
    cuts = [len(sizes)]
    while cuts[-1]:
        cuts.append(best[cuts[-1]][1])
    return cuts[::-1]


def _is_title(text: str, unit: Unit) -> bool:
    """Whether a unit is a short line of its own that states nothing, or that asks a question."""
    own = text[unit.start : unit.end]
    if text[unit.start - 1 : unit.start] not in ("", "\n") or not _TITLE_LINE.fullmatch(own):
        return False
    found = own.split()
    return "?" in own or (len(found) <= 12 and AUXILIARIES.isdisjoint(found))


def _as_titles(line: str) -> tuple[str, str]:
    """A line's words, and the same without a page number, as a table of contents would add."""
    words = re.findall(r"\w+", line.lower())
    return " ".join(words), " ".join(words[: -1 if words and words[-1].isdigit() else None])


def _cut(text: str, found: list[Unit], cuts: Sequence[int]) -> Iterator[Unit]:
    """The units, cut at some places, and wherever one is too long for a passage."""
    inside = sorted(set(cuts) - {unit.start for unit in found}, reverse=True)
    for unit in found:
        edges = [unit.start]
        while inside and inside[-1] < unit.end:
            edges.append(inside.pop())
        for start, end in pairwise([*edges, unit.end]):
            if end - start > WORDS and (size := count_words(text[start:end])) > WORDS * 1.1:
                even = size // -(-size // WORDS) + 1
                for a, b in segments(text[start:end], even, count_words):
                    yield unit._replace(start=start + a, end=start + b)
            else:
                yield unit if end - start == unit.end - unit.start else Unit(start, end, *unit[2:])
