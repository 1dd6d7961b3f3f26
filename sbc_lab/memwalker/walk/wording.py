"""A walk's answer on one line, for the heading of a plot or a panel, or a cell of a table."""

import re
from itertools import takewhile, zip_longest

from sbc_lab.common.display import counted
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.walk.result import Walk
from sbc_lab.text.sentences import cells

_TABLE = 3000  # characters above a row in which its label is sought
_FIGURE = re.compile(r"(?!(?:19|20)\d\d\Z)[\W\d]*\d[\W\d]*")  # but no year


def passage_in_words(passage: Passage) -> str:
    """Its text, with each cell of a table's row after its column's name."""
    header, parts = passage.header, []
    lines = passage.text.strip().split("\n")
    for at, line in enumerate(lines):
        if not line.startswith("|") and not (header and at == 0):
            header = header if line.strip() else ""
            parts.append(line)
        elif not header and lines[at + 1 :] and _column_names(line):
            header = line
        elif re.search(r"\w", line):
            parts.append(_row_in_words(_column_names(header), cells(line)))
            header = header or line
    return " ".join(" ".join(parts).split())


def _row_in_words(names: list[str], row: list[str]) -> str:
    """Over columns of years or dates, the first name is a note on the table, such as its unit."""
    if names[1:] and all(re.search(r"\d|\A\Z", name) for name in names[1:]) and names[0] and row[0]:
        names, row = ["", *names[1:]], [f"{row[0].rstrip(':')} ({names[0].strip('()')})", *row[1:]]
    pairs = zip_longest(names, row, fillvalue="")
    named = (f"{name}: {cell}" if name else cell.rstrip(",:") for name, cell in pairs if cell)
    return "; ".join(named).rstrip(".:;,") + "."


def _column_names(header: str) -> list[str]:
    """A header's cells; none if it has figures, and so is only the first row of its table."""
    names = [name.rstrip(" ,:;") for name in cells(header)]
    filled = list(filter(None, names[1:]))
    return [] if filled and all(map(_FIGURE.fullmatch, filled)) else names


def answer_in_words(walk: Walk) -> str:
    """Of a passage, only the marked sentence or row, unless all of a list is the answer."""
    verdict = "; ".join(walk.verdict().splitlines()) if walk.kind == "outline" else walk.verdict()
    if walk.quotes:
        quoted = " ".join(map(_headline, walk.passages))
        verdict = verdict.removesuffix(walk.answer or "") + quoted
    return " ".join(verdict.split())


def _headline(passage: Passage) -> str:
    if not passage.mark or passage.marked.endswith(":"):
        return passage_in_words(passage)
    marked = passage.around_mark()
    return " ".join([*_group_of(marked), passage_in_words(marked)])


def _group_of(row: Passage) -> list[str]:
    """The label that a row stands under, such as "Per share:", unless a total lies between."""
    above = row.document.text[max(row.start - _TABLE, 0) : row.start].splitlines()
    for line in takewhile(lambda line: line.startswith("|"), reversed(above)):
        first, *rest = cells(line)
        if line.strip() == row.header or first.lower().startswith("total"):
            break
        if first and rest and not any(rest):
            return [f"{first.rstrip(':')}:"]
    return []


def doubt_in_words(walk: Walk) -> str:
    """The walk's caveat as a sentence."""
    return f"{caveat[0].upper()}{caveat[1:]}." if (caveat := walk.caveat()) else ""


def standing(walk: Walk) -> str:
    """ "sure", "weak" or "none"; for a summary or an outline, which are not judged, that word."""
    if walk.answer is None or walk.kind != "answer":
        return "none" if walk.answer is None else walk.kind
    return "weak" if walk.weak else "sure"


def place_in_words(walk: Walk, *, named: bool) -> str:
    """The confidence and a short citation, with the document's name if `named`."""
    if walk.kind != "answer" or not walk.passages:
        return counted(len(walk.passages), "passage") if walk.passages else ""
    first = walk.passages[0]
    place = [first.document.name * named, *first.section[-1:], first.page_in_words()]
    where = ", ".join(filter(None, place)) or f"character {first.start:,}"
    return f"confidence {walk.rounded_confidence():.2f}; {where}"
