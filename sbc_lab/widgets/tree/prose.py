"""A stretch of a document as paragraphs and tables, with a passage marked in it."""

import re
from itertools import groupby, pairwise
from typing import Literal, NamedTuple, TypedDict, final

from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.text.sentences import cells

_BEFORE, _AFTER = 240, 480  # characters shown around a passage
_WRAPS = (50, 130)  # the narrowest and the widest column that text is taken to be wrapped at
_ITEM = re.compile(r"\s*([-*•]|\d{1,3}[.)])\s")

Run = tuple[str, Literal["plain", "marked", "answer"]]


@final
class Paragraph(TypedDict):
    runs: list[Run]


@final
class TableRows(TypedDict):
    header: list[str]
    rows: list[tuple[list[str], bool]]  # each row's cells, and whether it is marked


class _Line(NamedTuple):
    start: int
    end: int
    text: str

    @property
    def kind(self) -> Literal["row", "text", "blank"]:
        return "row" if self.text.startswith("|") else "text" if self.text.strip() else "blank"


def in_context(passage: Passage) -> list[Paragraph | TableRows]:
    """The passage marked in the text around it. A row comes straight after its table's header."""
    text = passage.document.text
    start = passage.start if passage.header else max(passage.start - _BEFORE, 0)
    end = min(passage.end + _AFTER, len(text))
    start = _whole_row(text, start)[0]
    end = _whole_row(text, end)[1]
    cut_before = start > 0 and text[start - 1] != "\n" and start < passage.start
    cut_after = end < len(text) and text[end] != "\n"
    if cut_before:
        start = max(text.find(" ", start, passage.start) + 1, start)
    if cut_after:
        end = text.rfind(" ", passage.end, end) + 1 or end
    shown = blocks(Passage(passage.document, start, end), passage)
    first, last = (shown[0], shown[-1]) if shown else (Paragraph(runs=[]),) * 2
    if cut_before and "runs" in first:
        first["runs"].insert(0, ("… ", "plain"))
    if cut_after and "runs" in last:
        last["runs"].append((" …", "plain"))
    if passage.header and "runs" in first:  # rows that are not written between bars
        first["runs"].insert(0, (passage.header + "\n", "plain"))
    return shown


def blocks(stretch: Passage, marked: Passage | None = None) -> list[Paragraph | TableRows]:
    """Line ends that only wrap the text become spaces; those of verse and lists stay."""
    lines, at = [], stretch.start
    for line in stretch.text.split("\n"):
        lines.append(_Line(at, at + len(line), line))
        at += len(line) + 1
    edges = _edges(marked)
    widths = [len(line.text) for line in lines if line.kind == "text"]
    column = max([_WRAPS[0], *(width for width in widths if width <= _WRAPS[1])])
    shown: list[Paragraph | TableRows] = []
    for kind, group in groupby(lines, lambda line: line.kind):
        if kind == "row":
            shown.append(_table(stretch, list(group), edges))
        elif kind == "text":
            shown.append(_paragraph(stretch, list(group), edges, column))
    return shown


def _whole_row(text: str, at: int) -> tuple[int, int]:
    """The table's row that holds a character; for any other line, that place twice."""
    start, end = text.rfind("\n", 0, at) + 1, text.find("\n", at)
    return (start, len(text) if end < 0 else end) if text.startswith("|", start) else (at, at)


def _edges(passage: Passage | None) -> tuple[int, int, int, int]:
    """Where a passage starts, where its mark starts and ends, and where it ends."""
    if passage is None:
        return 0, 0, 0, 0
    return passage.start, *(passage.mark or (passage.start, passage.start)), passage.end


def _paragraph(
    stretch: Passage, lines: list[_Line], edges: tuple[int, ...], column: int
) -> Paragraph:
    whole, start, end = stretch.document.text, lines[0].start, lines[-1].end
    pieces = []
    for line, following in pairwise(lines):
        length = line.end - whole.rfind("\n", 0, line.start) - 1  # the first may be shown in part
        full = length + len(following.text.split()[0]) >= 0.8 * column and length <= _WRAPS[1]
        wraps = full or following.text[0].islower()
        pieces += [line.text, " " if wraps and not _ITEM.match(following.text) else "\n"]
    text = "".join([*pieces, lines[-1].text])
    cuts = [0, *(min(max(edge, start), end) - start for edge in edges), len(text)]
    kinds = ("plain", "marked", "answer", "marked", "plain")
    runs: list[Run] = [
        (text[a:b], kind)  # type: ignore[misc]
        for a, b, kind in zip(cuts, cuts[1:], kinds, strict=False)
        if a < b
    ]
    return Paragraph(runs=runs)


def _table(stretch: Passage, lines: list[_Line], edges: tuple[int, ...]) -> TableRows:
    """The header is shown even where the stretch begins below it."""
    header = Passage(stretch.document, lines[-1].start, lines[-1].end).header
    lines = lines[1:] if lines[0].text.strip() == header.strip() else lines
    start, end = edges[1:3] if edges[1] < edges[2] else edges[::3]  # the mark, if there is one
    rows = [(cells(line.text), line.start < end and start < line.end) for line in lines]
    return TableRows(header=cells(header) if header else [], rows=rows)
