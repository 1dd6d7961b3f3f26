"""Tables among a page's lines: rows of cells with wide gaps between them, under a header."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from math import inf
from operator import attrgetter, sub
from statistics import median
from typing import NamedTuple

from sbc_lab.text.formats.grid import could_be_header, table_text
from sbc_lab.text.formats.pdf.lines import Line

_AMOUNT = re.compile(
    r"[$£€¥]?\(?[$£€¥]?[-−–+]?(?:\d[\d,.]*|\.\d+)\)?[%x]?\)?(?:\[[\w,]+\])?|[$£€¥]?[-–—…]%?"
    r"|(?i:n/a|n\.[am]\.)"
)
_YEAR = re.compile(r"(?:19|20)\d\d[.,]?(?:\[[\w,]+\])?")
_SIGNS = {"$", "£", "€", "¥", "($", "("}
_MARKER = re.compile(r"[•*–-]|\(?\w{1,3}[.)]|\[\w+\]|\d+(?:\.\d+)+\.?|[☐☒]")
_DOTS = re.compile(r"(?: ?\.){2,}$| \.$")
_MOST_COLUMNS = 60
_HEADER_LINES = 30  # a header may be drawn cell by cell


@dataclass(slots=True)
class Cell:
    text: str
    left: float
    right: float


class PageTable(NamedTuple):
    start: int  # its first line
    end: int
    text: str


def find_tables(lines: list[Line]) -> Iterator[PageTable]:
    rows = {n: cells for n, line in enumerate(lines) if len(cells := _row(line)) > 1}
    done = 0
    for first in rows:
        if first < done:
            continue
        end = _end(lines, rows, first)
        numbers = [n for n in range(first, end) if n in rows]
        figures = [n for n in numbers if _has_amounts(rows[n])]
        if len(numbers) < 2 and not (figures and len(rows[first]) > 2):
            continue
        body = figures[0] if figures and figures[0] - first < _HEADER_LINES else first
        body = body if len(figures) * 3 >= len(numbers) else first
        under = [rows[n] for n in numbers if n >= body]
        under += [  # a cell that is drawn after the wrapped one beside it
            cut_cells(lines[n], 0.9)
            for n in range(body + 1, end)
            if n not in rows and lines[n].left > lines[n - 1].right
        ]
        columns = (body == first and not figures and _columns_of_words(under)) or _columns(under)
        if not 1 < len(columns) <= _MOST_COLUMNS:
            continue
        start, body = _header_lines(lines, rows, done, first, body, columns)
        grid = list(_body(lines, rows, range(body, end), columns))
        names = _names(lines[start:body], columns)
        header = any(names) or (len(grid) > 1 and could_be_header(grid[0]))
        yield PageTable(
            start, end, table_text([names, *grid] if any(names) else grid, header=header)
        )
        done = end


def is_centred(line: Line, page: list[Line]) -> bool:
    before: float = line.left - min(map(attrgetter("left"), page))
    after: float = max(map(attrgetter("right"), page)) - line.right
    return before > line.size and abs(before - after) < 0.1 * (before + after) + line.size


def _row(line: Line) -> list[Cell]:
    """A line's cells, if it could be a row. Justified prose has wide gaps too, but all alike."""
    if line.in_cells:
        return list(map(Cell, line.words, line.lefts, line.rights))
    if line.widest_gap < 0.5 * line.size or line.is_title or line.filled or line.is_code:
        return []
    if line.widest_gap < 0.9 * line.size:  # a crowded row, if most of it is amounts
        crowded = len(line.words) > 4 and not line.text[-1].isalpha() and _ends_in_amounts(line)
        return cut_cells(line, 0.5) if crowded else []
    gaps = list(map(sub, line.lefts[1:], line.rights))
    if _MARKER.fullmatch(line.words[0]) and gaps and gaps[0] < 4 * line.size:
        gaps = gaps[1:]
    if not gaps or (widest := max(gaps)) < 0.9 * line.size:
        return []
    amounts = sum(bool(_AMOUNT.fullmatch(word)) for word in line.words[-2:])
    if not amounts and _is_justified(line.words[-len(gaps) - 1 :], gaps):
        return []
    if widest >= 2.5 * line.size:
        return cut_cells(line, 0.9)
    if widest < 1.5 * min(gaps) and amounts < 2:
        return []
    if not amounts and widest < 1.3 * line.size:
        return []
    return cut_cells(line, 0.9)


def _is_justified(words: list[str], gaps: list[float]) -> bool:
    """Whether a line's spaces are all stretched alike. TeX stretches more after punctuation."""
    plain = [gap for word, gap in zip(words, gaps, strict=False) if word[-1].isalnum()]
    alike = len(plain) > 1 and max(plain) < 1.1 * min(plain) and max(gaps) < 3.5 * min(plain)
    return alike and any(word.islower() for word in words)


def _ends_in_amounts(line: Line) -> bool:
    last = line.words[-4:]
    return sum(bool(_AMOUNT.fullmatch(word)) and word[-1] not in ",." for word in last) > 2


def cut_cells(line: Line, least: float) -> list[Cell]:
    """Cut at gaps of `least` times the type's size, and between amounts at narrower ones."""
    words, lefts, rights = line.words, line.lefts, line.rights
    cuts = [0]
    for n in range(1, len(words)):
        gap = (lefts[n] - rights[n - 1]) / line.size
        if gap < 0.2 or (gap < least and len(cuts) == 1):
            continue
        if words[n - 1] in _SIGNS or words[n] in ("%", ")", ")%", "."):
            continue
        if n == 1 and gap < 4 and len(words) > 2 and words[0][0] in "•(" and len(words[0]) < 4:
            continue
        if gap >= least or (
            (words[n] in _SIGNS or (gap > 0.35 and _AMOUNT.fullmatch(words[n])))
            and _AMOUNT.fullmatch(words[n - 1])
        ):
            cuts.append(n)
    cells = []
    for a, b in pairwise([*cuts, len(words)]):
        text = " ".join(words[a:b])
        if words[a] in _SIGNS and not text[-1].isalpha():
            text = text.replace(" ", "", 1)
        if text.endswith((".", "%", ")")):
            text = _DOTS.sub("", text).replace(" %", "%").replace(" )", ")")
        if text.strip("."):
            cells.append(Cell(text, lefts[a], rights[b - 1]))
    return cells or [Cell(line.text, line.left, line.right)]


def _has_amounts(cells: list[Cell]) -> bool:
    return any(_is_amount(cell.text) for cell in cells[1:])


@lru_cache(1024)
def _is_amount(text: str) -> bool:
    return bool(_AMOUNT.fullmatch(text)) and not _YEAR.fullmatch(text)


def _end(lines: list[Line], rows: dict[int, list[Cell]], first: int) -> int:
    """Where a table ends. Between its rows may stand labels, but no prose and no wide space."""
    last, figures = first, _has_amounts(rows[first])
    end = first + 1  # after the last row's wrapped lines
    for number in range(first + 1, len(lines)):
        line, above = lines[number], lines[number - 1]
        drop = above.bottom - line.top + line.size
        hangs = number == end and line.left >= rows[last][0].right
        if hangs and _is_wrapped(line, above, lines[last], rows[last]):
            end += 1
            continue
        widest = 12 if above.in_cells and line.in_cells and len(line.words) > 3 else 3.6  # padding
        if line.opens or number - end >= 5 or abs(drop) > widest * line.size:
            break
        if number in rows:
            has = _has_amounts(rows[number])
            if figures and not has and drop > 1.9 * line.size and _YEAR.search(line.text):
                break  # the header of the next table
            if not (figures or has) and line.bold and not above.bold:
                break
            last, end, figures = number, number + 1, figures or has
        elif line.size > 1.15 * lines[last].size or _is_prose(line, rows[last]):
            break
    return end


def _is_wrapped(line: Line, above: Line, first: Line, row: list[Cell]) -> bool:
    """Whether a line holds only more words for the later cells of the row that `first` starts."""
    if line.opens or line.bold != first.bold:
        return False
    if abs(line.size - first.size) > 0.1 * line.size:
        return False
    next_cell = abs(line.top - first.top) < line.size / 2 and line.left > row[-1].right
    under = 0 < above.bottom - line.bottom < 1.45 * line.size
    edges = [above.left, *(cell.left for cell in row[1:] if not _AMOUNT.fullmatch(cell.text))]
    aligned = any(-1 < line.left - edge < 1.5 * line.size for edge in edges)
    return next_cell or (under and aligned and not _has_amounts(cut_cells(line, 0.9)))


def _is_prose(line: Line, row: list[Cell]) -> bool:
    """Whether a line runs from a table's first column well into the others."""
    share = 0.2 if line.text.endswith((".", ":")) else 0.85
    reach = row[1].left + share * (row[-1].right - row[1].left)
    sentence = line.text.endswith(".") and line.left > row[0].left and not _has_amounts(row)
    return line.left < row[0].right and (line.right > reach or sentence) and len(line.words) > 5


def _columns(rows: list[list[Cell]]) -> list[tuple[float, float]]:
    """Where each column starts and ends. Full rows decide, as other cells may span two."""
    columns: list[tuple[float, float]] = []
    counts = Counter(map(len, rows))
    for row in sorted(rows, key=lambda row: (counts[len(row)] > 1, len(row)), reverse=True):
        if len(row) == len(columns) and all(
            a <= cell.left and cell.right <= b for cell, (a, b) in zip(row, columns, strict=True)
        ):
            continue
        overlapping = [
            [n for n, (a, b) in enumerate(columns) if c.left < b and a < c.right] for c in row
        ]
        for cell, found in zip(row, overlapping, strict=True):
            if not found and len(columns) <= _MOST_COLUMNS:
                columns.append((cell.left, cell.right))
            elif len(found) == 1 and overlapping.count(found) == 1:
                a, b = columns[found[0]]
                columns[found[0]] = (min(a, cell.left), max(b, cell.right))
    return sorted(columns)


def _columns_of_words(rows: list[list[Cell]]) -> list[tuple[float, float]]:
    """The columns of the full rows, if they lie apart. A centred name may be over no word."""
    most = max(map(len, rows))
    by_place = zip(*(row for row in rows if len(row) == most), strict=True)
    columns = [(min(c.left for c in cells), max(c.right for c in cells)) for cells in by_place]
    return columns if all(a[1] < b[0] for a, b in pairwise(columns)) else []


def _header_lines(
    lines: list[Line],
    rows: dict[int, list[Cell]],
    floor: int,
    first: int,
    body: int,
    columns: list[tuple[float, float]],
) -> tuple[int, int]:
    """Where the lines above the columns start, and where the table's body does."""
    margin = (columns[0][0] + columns[1][0]) / 2

    def is_above_columns(number: int) -> bool:
        line = lines[number]
        inside = margin < line.left < columns[-1][1] and not line.text.endswith(":")
        free = not line.opens and not (number and _ends_paragraph(line, lines[number - 1]))
        title = (line.bold or line.text.isupper()) and len(line.words) > 2
        title = title and line.left < columns[1][0] - 2 * line.size and is_centred(line, lines)
        return number in rows or (inside and not title and free and len(line.words) < 12)

    row = rows[body]
    labels = body  # such as "Assets:", between the header and the first row
    while labels > max(floor, body - 4) and not is_above_columns(labels - 1):
        if _is_prose(lines[labels - 1], row) or lines[labels - 1].opens:
            break
        labels -= 1
    if labels > floor and is_above_columns(labels - 1):
        body = labels
    start = min(first, body)
    while start > max(floor, body - _HEADER_LINES) and is_above_columns(start - 1):
        above, line = lines[start - 1], lines[start]
        if abs(above.bottom - line.bottom) > 6 * line.size or above.size > 1.2 * lines[body].size:
            break
        start -= 1
    return start, body


def _ends_paragraph(line: Line, above: Line) -> bool:
    wrapped = len(above.words) > 11 and above.widest_gap < 4 * line.size and not line.bold
    near = (
        0 < above.bottom - line.bottom < 1.3 * line.size and line.left < above.left + 6 * line.size
    )
    return wrapped and near and above.size == line.size and above.text[-1] not in ".:"


def _names(lines: list[Line], columns: list[tuple[float, float]]) -> list[str]:
    """Each column's name: the words above it, also those that it shares with its neighbours."""
    names: list[list[str]] = [[] for _ in columns]
    for line in sorted(lines, key=lambda line: -round(line.bottom)):
        cells = cut_cells(line, 0.55)
        if 1 < len(cells) <= len(columns) // 2 and all(_YEAR.search(c.text) for c in cells):
            for parts, (a, b) in zip(names[1:], columns[1:], strict=True):  # each is over several
                parts.append(min(cells, key=lambda c: abs(c.left + c.right - a - b)).text)
            continue
        for cell in cells:
            under = [n for n, (a, b) in enumerate(columns) if cell.left < b and a < cell.right]
            under = [n for n in under if n] or under
            if len(under) > 2 and len(cells) == 1:
                under = under[:1]  # a title for all the columns is written once
            for number in under or [_nearest(cell, columns)]:
                names[number].append(cell.text)
    return [" ".join(parts) for parts in names]


def _body(
    lines: list[Line],
    rows: dict[int, list[Cell]],
    numbers: range,
    columns: list[tuple[float, float]],
) -> Iterator[list[str]]:
    """The rows. A label or a cell that is wrapped over several lines is put into one cell."""
    held: list[str] | None = None
    spaces = {n: (lines[n - 1].bottom - lines[n].top) / lines[n].size for n in numbers[1:]}
    full = [space for n, space in spaces.items() if len(rows.get(n, ())) == len(columns)]
    between_rows = median(full) if full else -inf
    for number in numbers:
        line = lines[number]
        row = [""] * len(columns)
        for cell in rows.get(number) or [
            Cell(_DOTS.sub("", line.text), line.left, line.lefts[0] + 1)
        ]:
            at = _nearest(cell, columns)
            row[at] = f"{row[at]} {cell.text}".lstrip()
        if held:
            label_only = not any(held[1:]) and not held[0].endswith(":")
            goes_on = line.text[0].islower() or (label_only and line.text[0] in "($")
            goes_on = goes_on or (label_only and held[0].endswith((",", " and", " of", " to")))
            rest = number not in rows and (not row[0] or goes_on)
            if number in rows and not line.in_cells and not label_only:
                rest = _wraps_cells(held, row, tight=spaces[number] < between_rows - 0.15)
            if (label_only and (goes_on or not row[0])) or rest:
                held = [f"{a} {b}".strip() for a, b in zip(held, row, strict=True)]
                continue
            yield held
        held = row
    if held:
        yield held


def _wraps_cells(above: list[str], row: list[str], *, tight: bool) -> bool:
    """Whether a line of several cells only goes on with those above it.

    `tight` says that it is nearer to them than the table's rows are to one another.
    """
    if (row[0] and not tight) or any(_is_amount(cell) for cell in row):
        return False
    pairs = list(zip(above, row, strict=True))
    if not row[0]:
        return tight or all(" " in old for old, new in pairs if new)
    return not above[0].endswith(":") and any(old and not new for old, new in pairs)


def _nearest(cell: Cell, columns: list[tuple[float, float]]) -> int:
    if cell.left <= columns[0][0] + 1:
        return 0
    for number, (left, right) in enumerate(columns):
        if left <= cell.left and cell.right <= right:
            return number
    overlaps = [min(cell.right, right) - max(cell.left, left) for left, right in columns]
    return overlaps.index(max(overlaps))
