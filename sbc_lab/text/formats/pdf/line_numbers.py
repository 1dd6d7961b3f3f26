"""The numbers that a manuscript, a bill or a pleading has beside its lines."""

from array import array
from dataclasses import replace
from itertools import pairwise
from operator import sub

from sbc_lab.text.formats.pdf.lines import Line

_FEWEST = 3


def without_line_numbers(lines: list[Line]) -> list[Line]:
    """Line numbers count down a margin in even steps, beside sentences that run on past them."""
    for side in (0, -1):
        for column in _columns(lines, side):
            steps = {int(b.words[side]) - int(a.words[side]) for a, b in pairwise(column)}
            if len(steps) > 1:
                continue
            cut = {line: _without(line, side) for line in column}
            rest = [kept for line in lines if (kept := cut.get(line, line))]
            if _are_line_numbers(column, side, rest):
                lines = rest
    return lines


def _columns(lines: list[Line], side: int) -> list[list[Line]]:
    """The lines that have a number at one end, in groups whose numbers stand above one another."""
    columns: list[list[Line]] = []
    numbered = [line for line in lines if line.words[side].isdecimal()]
    for line in numbered if len(numbered) >= _FEWEST else ():
        if len(line.words[side]) > 5 or line.filled:
            continue
        if len(line.words) > 1:
            gap = line.lefts[side or 1] - line.rights[side - 1 if side else 0]
            if gap < 0.5 * line.size:
                continue
        for column in columns[-4:]:
            last = column[-1]
            under = last.lefts[side] < line.rights[side] and line.lefts[side] < last.rights[side]
            if (
                under
                and last.bottom > line.bottom
                and int(last.words[side]) < int(line.words[side])
            ):
                column.append(line)
                break
        else:
            columns.append([line])
    return [column for column in columns if len(column) >= _FEWEST]


def _without(line: Line, side: int) -> Line | None:
    part = slice(None, -1) if side else slice(1, None)
    if len(line.words) == 1:
        return None
    lefts, rights = array("f", line.lefts)[part], array("f", line.rights)[part]
    gap = max(map(sub, lefts[1:], rights), default=0.0)
    return replace(line, words=line.words[part], lefts=lefts, rights=rights, widest_gap=gap)


def _are_line_numbers(column: list[Line], side: int, rest: list[Line]) -> bool:
    """In a table or a list, each number stands beside the start of something."""
    first, second = (int(line.words[side]) for line in column[:2])
    beside = [line for line in rest if line.bottom < column[0].top and line.top > column[-1].bottom]
    edge = column[0].rights[side] if side == 0 else column[0].lefts[side]
    if any(line.right > edge if side else line.left < edge for line in beside):
        return False  # they are not in the margin
    if first == 1 and len(column) >= 20 and all(len(line.words) == 1 for line in column):
        return second == 2  # ruled paper, whose numbers need not be level with the text
    beside = [line for line in beside if line.widest_gap < 2 * line.size]
    if any(line.widest_gap > 8 * line.size for line in column if side == 0):
        return False  # the first column of a table
    if second - first > 1:
        return second - first in (5, 10) and first % 5 == 0 and len(beside) > 3 * len(column)
    running_on = [
        line
        for above, line in pairwise(beside)
        if len(above.words) > 5 and above.text[-1] not in ".?!" and line.text[0].islower()
    ]
    numbered = sum(
        any(abs(number.bottom - line.bottom) < line.size / 2 for number in column)
        for line in running_on
    )
    return 6 * numbered >= len(column) and 2 * numbered > len(running_on)
