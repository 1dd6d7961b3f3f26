"""Lines that are not drawn in the order of reading: headings drawn last, and wrapped cells."""

from sbc_lab.text.formats.pdf.hyphens import Hyphens
from sbc_lab.text.formats.pdf.lines import Line
from sbc_lab.text.formats.pdf.tables import Cell, cut_cells

_TALLEST_CELL = 14  # lines
_LONGEST_ROW = 80


def headings_in_place(lines: list[Line]) -> list[Line]:
    """Browsers draw a page's headings last. Each goes back above the line that is under it."""
    late = len(lines)
    while late and len(lines) - late < 20 and lines[late - 1].bold:
        late -= 1
    placed = lines[:late]
    for line in lines[late:]:
        reach = 3 * line.size
        under = [
            (line.bottom - other.bottom, number)
            for number, other in enumerate(placed)
            if -2 < line.bottom - other.top < reach and abs(other.left - line.left) < reach
        ]
        placed.insert(min(under)[1] if under else len(placed), line)
    return placed


def rows_as_lines(lines: list[Line], hyphens: Hyphens) -> list[Line]:
    """A row that is drawn a wrapped cell at a time becomes one line, with a cell for a word."""
    joined: list[Line] = []
    done = 0
    for number in range(1, len(lines)):
        before, line = lines[number - 1], lines[number]
        if number <= done or line.left <= before.right:
            continue
        if not 0.3 < (line.bottom - before.bottom) / line.size < 1.2 * _TALLEST_CELL:
            continue
        start, end = number - 1, number + 1
        while start > max(done, number - _TALLEST_CELL) and _in_row(
            lines[start - 1], lines[start], line
        ):
            start -= 1
        edge = min(cut_cells(other, 0.9)[0].right for other in lines[start:number])
        while end < min(len(lines), start + _LONGEST_ROW) and lines[end].left > edge:
            above, below = lines[end - 1 : end + 1]
            far = abs(below.bottom - above.bottom) > 1.2 * _TALLEST_CELL * line.size
            if far or cut_cells(below, 0.9)[0].right < cut_cells(above, 0.9)[-1].left:
                break
            end += 1
        row = lines[start:end]
        alike = all(abs(other.size - line.size) < 0.25 * line.size for other in row)
        narrow = sum(len(other.words) for other in row) < 7 * len(row)  # or else columns of prose
        if alike and narrow and not any(one.opens or one.filled or one.is_code for one in row):
            joined += [*lines[done:start], _as_line(row, hyphens)]
            done = end
    return joined + lines[done:]


def _in_row(line: Line, following: Line, next_cell: Line) -> bool:
    step = line.bottom - following.bottom
    return (
        line.right < next_cell.left
        and step < 1.6 * line.size
        and line.bottom < next_cell.top + 3 * line.size
    )


def _as_line(row: list[Line], hyphens: Hyphens) -> Line:
    cells: list[Cell] = []
    for line in row:
        for part in cut_cells(line, 0.9):
            if cells and part.left < cells[-1].right and cells[-1].left < part.right:
                above = cells.pop()
                text = "".join(hyphens.join(above.text, part.text)) + part.text
                part = Cell(text, min(above.left, part.left), max(above.right, part.right))
            cells.append(part)
    words = [cell.text for cell in cells]
    lefts, rights = [cell.left for cell in cells], [cell.right for cell in cells]
    top, bottom = max(line.top for line in row), min(line.bottom for line in row)
    gap = max((left - right for right, left in zip(rights, lefts[1:], strict=False)), default=0)
    return Line(words, lefts, rights, top, bottom, row[0].size, widest_gap=gap, in_cells=True)
