"""How much text to show around the best unit, so that it can be read alone."""

from sbc_lab.memwalker.search.english import ASKS_FOR_LIST
from sbc_lab.memwalker.search.layout import WORDS, Layout
from sbc_lab.memwalker.search.query import Query
from sbc_lab.memwalker.search.words import Floats, Mask
from sbc_lab.text.segments import count_words

_LISTED = ("item", "header", "row")
_LONGEST_LIST = 250  # words
_LONGEST_TABLE = 20  # rows
_WORTH_SHOWING = 0.05  # another paragraph's chance of holding the answer, against the best unit's


def extent(layout: Layout, best: int, chances: Floats, free: Mask, query: Query) -> range:
    """The list or table that was asked for, or else as much around `best` as makes a passage.

    `chances` and `free` are for every unit of the text, and only free units are taken.
    """
    return _whole_list(layout, best, free, query) or _grown(layout, best, chances, free)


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


def _whole_list(layout: Layout, best: int, free: Mask, query: Query) -> range | None:
    """The list or table that `best` announces, or that it stands in if all of that is asked for."""
    first = start = best
    if layout.kinds[best] not in _LISTED:
        start += 1
        if not (layout.texts[best].rstrip().endswith(":") or ASKS_FOR_LIST.match(query.text)):
            return None
    elif not ASKS_FOR_LIST.match(query.text) or _singled_out(layout, best, query):
        return None

    def belongs(unit: int) -> bool:
        is_listed = _goes_on(layout, best, unit, free) and layout.kinds[unit] in _LISTED
        return is_listed and bool(layout.in_table[unit] == layout.in_table[start])

    if not belongs(start):
        return None
    while first == start and best - first < _LONGEST_TABLE and belongs(first - 1):
        first = start = first - 1
    first += first < best and layout.kinds[first] == "header"  # it is among the titles
    stop, words, rows = first + 1, layout.sizes[first], int(layout.kinds[first] == "row")
    while belongs(stop) and words + layout.sizes[stop] <= _LONGEST_LIST:
        if (rows := rows + (layout.kinds[stop] == "row")) > _LONGEST_TABLE:
            break
        stop, words = stop + 1, words + layout.sizes[stop]
    return range(first, stop) if best < stop else None


def _singled_out(layout: Layout, unit: int, query: Query) -> bool:
    """Whether an item or a row has words of the question that its list's titles lack."""
    titles = "\n".join(layout.passage(range(unit, unit + 1)).titles)
    return query.weight_in(f"{titles}\n{layout.texts[unit]}") > query.weight_in(titles)


def _goes_on(layout: Layout, best: int, unit: int, free: Mask) -> bool:
    inside = 0 <= unit < len(free) and free[unit]
    return bool(inside and layout.section_of[unit] == layout.section_of[best])
