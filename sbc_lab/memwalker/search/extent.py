"""How much text to show around the best unit, so that it can be read alone."""

import numpy as np

from sbc_lab.memwalker.search.english import ASKS_FOR_LIST
from sbc_lab.memwalker.search.layout import WORDS, Layout
from sbc_lab.memwalker.search.words import Floats, Mask
from sbc_lab.text.segments import count_words

_LONGEST_LIST = 250  # words
_LONGEST_TABLE = 20  # rows
_WORTH_SHOWING = 0.05  # another paragraph's chance of holding the answer, against the best unit's


def extent(layout: Layout, best: int, chances: Floats, free: Mask, question: str) -> range:
    """The list or table that was asked for, or else as much around `best` as makes a passage.

    `chances` and `free` are for every unit of the text, and only free units are taken.
    """
    listed = _whole_list(layout, best, free, bool(ASKS_FOR_LIST.match(question)))
    return listed or _grown(layout, best, chances, free)


def _grown(layout: Layout, best: int, chances: Floats, free: Mask) -> range:
    """Add the likelier neighbour while there is room. An unlikely paragraph is not entered."""
    first, last, room = best, best, WORDS - layout.sizes[best]
    if layout.in_table[best]:  # its titles are shown with it
        room -= min(count_words(" ".join(layout.passage(range(best, best + 1)).titles)), WORDS // 2)

    def may_add(unit: int, beside: int) -> bool:
        if not (_goes_on(layout, best, unit, free) and layout.sizes[unit] <= room):
            return False
        if layout.in_table[unit] != layout.in_table[best] or layout.kinds[unit] == "header":
            return False
        is_near = layout.paragraph_of[unit] == layout.paragraph_of[beside]
        is_bare = layout.is_heading[first : last + 1].all()
        return bool(is_near or is_bare or chances[unit] >= _WORTH_SHOWING * chances[best])

    while sides := [u for u, near in ((last + 1, last), (first - 1, first)) if may_add(u, near)]:
        unit = max(sides, key=chances.__getitem__)
        first, last, room = min(first, unit), max(last, unit), room - layout.sizes[unit]
    return range(first, last + 1)


def _whole_list(layout: Layout, best: int, free: Mask, asked: bool) -> range | None:
    """The list or table that `best` announces or, if several things are asked for, stands in."""
    is_listed = np.isin(layout.kinds[best : best + 2], ("item", "header", "row"))
    announces = not is_listed[0] and is_listed[-1] and layout.texts[best].rstrip().endswith(":")
    if not (announces or (asked and is_listed.any())):
        return None

    def belongs(unit: int) -> bool:
        same_kind = layout.in_table[unit : unit + 1] == layout.in_table[best + (not is_listed[0])]
        listed = _goes_on(layout, best, unit, free) and layout.kinds[unit] in (
            "item",
            "header",
            "row",
        )
        return listed and bool(same_kind)

    first = best
    while is_listed[0] and best - first < _LONGEST_TABLE and belongs(first - 1):
        first -= 1
    first -= first > 0 and layout.above[best].lead_in == first - 1 and free[first - 1]
    stop, words, rows = first + 1, layout.sizes[first], 0
    while (stop <= best or belongs(stop)) and words + layout.sizes[stop] <= _LONGEST_LIST:
        if (rows := rows + (layout.kinds[stop] == "row")) > _LONGEST_TABLE:
            break
        stop, words = stop + 1, words + layout.sizes[stop]
    return range(first, stop) if best < stop else None


def _goes_on(layout: Layout, best: int, unit: int, free: Mask) -> bool:
    inside = 0 <= unit < len(free) and free[unit]
    return bool(inside and layout.section_of[unit] == layout.section_of[best])
