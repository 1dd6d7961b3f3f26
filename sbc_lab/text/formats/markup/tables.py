"""An HTML table as a grid, with its header in one row.

A header of several rows becomes one, with the names above each column joined. A first row that
nothing marks as a header is taken for one unless it holds amounts.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from sbc_lab.text.formats.grid import could_be_header, table_text
from sbc_lab.text.formats.markup.page import HEADINGS, Element
from sbc_lab.text.formats.titles import is_bare_label

_LONGEST_CELL = 2000  # characters; a longer one is a part of the page, not a value
_MOST_SPANNED = 60  # columns
_SIGN_APART = re.compile(r"[$£€¥]\|[-–—(\d][^|]*|[^|]*\d\|[)%]+")
_BULLET = re.compile(r"[•·▪●◦–-]|\(?\w{1,2}[.)]")


class _Cell(NamedTuple):
    text: str
    columns: int
    rows: int
    heads: bool


def table_paragraphs(table: Element, text_of: Callable[[Element], str]) -> list[str] | None:
    """A table's caption and rows; None for one that only lays a page out."""
    if table.attributes.get("role") == "presentation" or _holds_page(table):
        return None
    paragraphs: list[str] = []
    rows = [
        [_cell(cell, text_of(cell), in_head) for cell in row]
        for row, in_head in _rows(table, paragraphs, text_of, in_head=False)
    ]
    widest = max(map(len, rows), default=0)
    if not widest or (widest == 1 and not rows[0][0].heads):
        return None
    if any(len(cell.text) > _LONGEST_CELL for row in rows for cell in row):
        return None
    while widest > 1 and len(rows[0]) == 1 and rows[0][0].rows == 1:  # a title across the top
        paragraphs.append(caption(rows.pop(0)[0].text))
    heads = next((n for n, row in enumerate(rows) if not _is_header(row)), 1)
    if not heads and _has_two_row_header(rows):
        heads = 2
    grid = _grid(rows, heads)
    if heads > 1:
        names = (dict.fromkeys(filter(None, column)) for column in zip(*grid[:heads], strict=False))
        grid[:heads] = [[" ".join(parts) for parts in names]]
    grid = [row for row in grid if any(row)]
    used = {n for row in grid for n, cell in enumerate(row) if cell}
    grid = _with_signs_joined([[cell for n, cell in enumerate(row) if n in used] for row in grid])
    label = grid[0][0] if len(grid) == 1 and len(grid[0]) == 2 else ""
    if _BULLET.fullmatch(label) or is_bare_label(label):  # of an item or a heading
        return [*paragraphs, " ".join(grid[0])]
    if grid:
        header = heads > 0 or (not rows[0][0].heads and could_be_header(grid[0]))
        paragraphs.append(table_text(grid, header=header))
    return paragraphs


def caption(text: str) -> str:
    """A caption as the units of a text know it: by its label, or else in square brackets."""
    labelled = re.match(r"(?i:table|figure|fig\.) \d[\d.]*[.:]? ", text)
    return text if labelled or not text or len(text) > 300 else f"[{text}]"


def _with_signs_joined(grid: list[list[str]]) -> list[list[str]]:
    """Accounts set "$", ")" and "%" in columns of their own, which join those of their numbers."""
    if len(set(map(len, grid))) != 1:
        return grid
    columns: list[Sequence[str]] = []
    for column in zip(*grid, strict=True):
        pairs = list(zip(columns[-1], column, strict=True)) if len(columns) > 1 else []
        signed = [bool(_SIGN_APART.fullmatch(f"{left}|{right}")) for left, right in pairs]
        free = [not (left and right) or left == right for left, right in pairs]
        if any(signed) and all(map(max, signed, free)):
            columns[-1] = [left if left == right else left + right for left, right in pairs]
        else:
            columns.append(column)
    return list(map(list, zip(*columns, strict=True)))


def _holds_page(table: Element) -> bool:
    for element in table.elements():
        if element.tag == "table" and element is not table:
            return not any(inner.tag == "th" for row in _own_rows(table) for inner in row)
        if element.tag == "td" and any(inner.tag in HEADINGS for inner in element.elements()):
            blocks = [c for c in element.children if isinstance(c, Element) or c.strip()]
            if len(blocks) > 1:
                return True
    return False


def _own_rows(table: Element) -> Iterator[list[Element]]:
    return (row for row, _ in _rows(table, [], lambda _: "", in_head=False))


def _rows(
    parent: Element, other: list[str], text_of: Callable[[Element], str], *, in_head: bool
) -> Iterator[tuple[list[Element], bool]]:
    """The cells of each row. Any text outside the cells is added to `other`."""
    cells = []
    for child in parent.children:
        if isinstance(child, str):
            other += [" ".join(child.split())] if child.strip() else []
        elif child.tag in ("td", "th"):
            cells.append(child)
        elif child.tag == "caption":
            other.append(caption(text_of(child)))
        else:
            yield from _rows(child, other, text_of, in_head=in_head or child.tag == "thead")
    if cells:
        yield cells, in_head


def _cell(element: Element, text: str, in_head: bool) -> _Cell:
    spans = (element.attributes.get(key, "").strip() for key in ("colspan", "rowspan"))
    columns, rows = (max(1, int(n)) if re.fullmatch("[0-9]{1,5}", n) else 1 for n in spans)
    return _Cell(text, min(columns, _MOST_SPANNED), rows, in_head or element.tag == "th")


def _is_header(row: list[_Cell]) -> bool:
    filled = [cell for cell in row if cell.text]
    return bool(filled) and all(cell.heads for cell in filled) and row[-1].heads


def _has_two_row_header(rows: list[list[_Cell]]) -> bool:
    """Whether an unmarked first row names groups of columns, which the second names one by one."""
    if len(rows) < 3 or not any(cell.columns > 1 and cell.text for cell in rows[0][1:]):
        return False
    first, second = ([cell.text for cell in row] for row in rows[:2])
    corner = rows[0][0].rows > 1 or not second[0]
    return corner and sum(map(bool, second)) > 1 and could_be_header([*first, *second])


def _grid(rows: list[list[_Cell]], heads: int) -> list[list[str]]:
    """A cell stands in each row that it spans, and a header's in each column too."""
    grid = []
    above: dict[int, tuple[str, int]] = {}  # by column, a cell's text and its last row
    spare = 20 * sum(map(len, rows)) + 1000  # cells that may be added, so that size stays linear
    for number, row in enumerate(rows):
        above = {column: held for column, held in above.items() if held[1] >= number and spare > 0}
        line: list[str] = []
        for cell in row:
            while len(line) in above:
                line.append(above[len(line)][0])
            for part in range(cell.columns if spare > 0 else 1):
                text = cell.text if number < heads or not part else ""
                if cell.rows > 1:
                    above[len(line)] = (text if len(text) < 200 else "", number + cell.rows - 1)
                line.append(text)
        line += [above.get(n, ("", 0))[0] for n in range(len(line), max(above, default=-1) + 1)]
        spare -= len(line) - len(row)
        grid.append(line)
    width = max(map(len, grid))
    if width * len(grid) - sum(map(len, grid)) < spare:
        grid = [line + [""] * (width - len(line)) for line in grid]
    return grid
