"""Corrections to the levels that a PDF's headings have by their type alone."""

import re

from sbc_lab.text.formats.pdf.blocks import PageBlock
from sbc_lab.text.formats.titles import CONTENTS, is_label
from sbc_lab.text.sections import Heading

_SERIES = re.compile(r"(\d{1,3}|[A-Za-z])[.)] ")
_FRONT = 1500  # characters, in which a title page and the page after it fit


def corrected(headings: list[Heading], blocks: dict[int, PageBlock], labels: int) -> list[Heading]:
    """`blocks` are by their starts. The first `labels` levels are those of "Item 7" and such."""
    front = max(
        (s for s, b in blocks.items() if s < _FRONT and CONTENTS.fullmatch(b.text)), default=0
    )
    title = min((h for h in headings if h.start < front), key=lambda h: h.level, default=None)
    headings = [h for h in headings if h.start >= front or h is title or h.level < labels]
    levels = [2 * heading.level for heading in headings]  # with room between them
    sizes = [_size(heading, blocks) for heading in headings]
    _end_last_labels(levels, sizes, 2 * labels)
    _keep_series(levels, sizes, [heading.title for heading in headings])
    return [h._replace(level=level) for h, level in zip(headings, levels, strict=True)]


def _end_last_labels(levels: list[int], sizes: list[float], plain: int) -> None:
    """Nothing ends the last note or item, but for a title above any that its fellows hold.

    Levels from `plain` on are those of headings that have no label.
    """
    labelled = [at for at, level in enumerate(levels) if level < plain]
    highest: dict[int, int] = {}  # for each label's level, the highest level that it has held
    for at, end in zip(labelled, [*labelled[1:], len(levels)], strict=False):
        level, held = levels[at], range(at + 1, end)
        if level in highest and (end == len(levels) or levels[end] < level):
            for n in held:
                if levels[n] < highest[level] and sizes[n] >= sizes[at]:
                    levels[n] = level
        elif held:
            highest[level] = min(highest.get(level, levels[at + 1]), *(levels[n] for n in held))


def _keep_series(levels: list[int], sizes: list[float], titles: list[str]) -> None:
    """What stands between "i." and "j.", with no number and in no larger type, is part of "i."."""
    last: dict[tuple[int, str], int] = {}  # the latest heading of each level and number
    for at, title in enumerate(titles):
        if number := _SERIES.match(title):
            mark, level = number[1], levels[at]
            before = str(int(mark) - 1) if mark.isdecimal() else chr(ord(mark) - 1)
            strays = [n for n in range(last.get((level, before), at) + 1, at) if levels[n] <= level]
            if all(sizes[n] <= sizes[at] and _is_plain(titles[n]) for n in strays):
                for n in strays:
                    levels[n] = level + 1
            last[level, mark] = at


def _size(heading: Heading, blocks: dict[int, PageBlock]) -> float:
    """The size of a heading's type, or that of its title where that stands under a label."""
    block = blocks[heading.start]
    if (below := heading.start + len(block.text) + len("\n\n")) < heading.end:
        block = blocks.get(below, block)
    return round(block.lines[0].size, 1)


def _is_plain(title: str) -> bool:
    return not (_SERIES.match(title) or is_label(title))
