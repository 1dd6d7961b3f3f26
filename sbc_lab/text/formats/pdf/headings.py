"""A PDF's headings: its bookmarks, or else the lines that their type or their shape sets apart."""

import re
from collections import Counter

from sbc_lab.text.formats.pdf.blocks import BodyType, PageBlock
from sbc_lab.text.formats.pdf.levels import corrected
from sbc_lab.text.formats.pdf.lines import Line
from sbc_lab.text.formats.pdf.pages import Bookmark
from sbc_lab.text.formats.plain import plain_headings
from sbc_lab.text.formats.titles import CHAPTER, is_bare_label, label_rank, outline
from sbc_lab.text.sections import Heading

_NOT_SPELT = re.compile(r"\[\w+\]|[\W_]+")
_NUMBERED = re.compile(r"(?:[^\W\d]+ )?(?:[\d.]+|[A-Z]|[IVX]+)[.:)]? ")
_PAGE_NAME = re.compile(r"(?i)(?:page|slide|seite|p\.?)? ?\d+|.*\.(?:pdf|docx?)")
_DECIMAL = re.compile(r"\d+((?:\.\d+)*)\.? ")
_CAPTION = re.compile(
    r"(?i:table|figure|fig\.|chart|box|source|note)s?(?: [A-Z]?[\d.]+(?:[:.]? |—)|:)"
)
_NOTE_LABEL = re.compile(r"(?i)note \d+\.?(?: |$)")
_PROSE = re.compile(r"[^\W\d_]{2} [^\W\d_].*[.!?:。]|[.。]$")
_UNITS = re.compile(r"(?i)(?:\S+ ){0,3}in (?:thousand|million|billion)s(?: of \w+|, except .*)?")
_BLANK_FIELD = re.compile(r"(?i)(?:none|not applicable)\.?")
_PAGED = re.compile(r" \d{1,3}$")
_RUN_IN = re.compile(
    r"(?:(?:[A-Z(][\w’()-]*,?|and|of|for|to|the|in|on) ){0,7}[A-Z(][\w’()-]{3,}\.(?= [A-Z])"
)
_NO_RANK = 9
_Style = tuple[int, float, int, bool, bool, bool]


def mark_bookmarks(pages: list[list[Line]], bookmarks: list[Bookmark]) -> None:
    """Tell each line which bookmarks lead to it, and whether it is one's title."""
    named = [bookmark for bookmark in bookmarks if not _PAGE_NAME.fullmatch(bookmark.title)]
    if 2 * len(named) <= len(bookmarks):
        return  # a scanner's or a merger's, which say nothing of the text
    spellings: dict[int, list[str]] = {}
    for bookmark in bookmarks:
        number = next((n for n in range(bookmark.page, len(pages)) if pages[n]), None)
        if number is None:
            continue
        lines = pages[number]
        if number not in spellings:
            spellings[number] = [_spelling(line.text) for line in lines]
        top = bookmark.top if number == bookmark.page else None
        under = [line for line in lines if top is None or line.bottom < top] or lines[-1:]
        runs = [lines[a:b] for a, b in _runs(bookmark.title, lines, spellings[number])]
        run = max(
            runs,
            key=lambda run: (not run[0].opens, run[0] in under, run[-1].size, run[-1].bold),
            default=[],
        )
        for line in run:
            line.is_title = True
        first = (
            run[0] if run else under[0] if top is None else max(under, key=lambda line: line.top)
        )
        first.opens += ((bookmark.title, bookmark.level),)


def _spelling(text: str) -> str:
    return _NOT_SPELT.sub("", text).casefold()


def _runs(title: str, lines: list[Line], spellings: list[str]) -> list[tuple[int, int]]:
    """The runs of lines that spell a title. Only one of the two may have its number."""

    def unnumbered(text: str) -> str:
        return _spelling(text[match.end() :] if (match := _NUMBERED.match(text)) else text)

    for wanted, loose in ((_spelling(title), False), (unnumbered(title), True)):
        found = []
        for start, line in enumerate(lines):
            spelt = unnumbered(line.text) if loose and len(line.text) < 200 else spellings[start]
            spelt = spelt if wanted.startswith(spelt) else spellings[start]
            end = start + 1
            while spelt and spelt != wanted and wanted.startswith(spelt) and end < len(lines):
                spelt, end = spelt + spellings[end], end + 1
            if spelt and spelt == wanted:
                found.append((start, end))
        if found:
            return found
    return []


def find_headings(
    text: str, blocks: list[PageBlock], starts: list[int], body: BodyType
) -> list[Heading]:
    """`starts` has the offset of each block in `text`."""
    marked = [
        Heading(title, level, start, start + len(block.text) * line.is_title)
        for block, start in zip(blocks, starts, strict=True)
        for line in block.lines
        for title, level in line.opens
    ]
    if len(marked) > 1:
        return marked
    return _by_type(text, blocks, starts, body) or marked or plain_headings(text)


def _by_type(
    text: str, blocks: list[PageBlock], starts: list[int], body: BodyType
) -> list[Heading]:
    styles = {n: style for n, block in enumerate(blocks) if (style := _style(block, body))}
    styles = {n: s for n, s in styles.items() if s[0] != _NO_RANK or not _is_debris(blocks, n)}
    large = {blocks[n].lines[0].size for n, style in styles.items() if style[0] == _NO_RANK}
    for number, style in styles.items():  # "Appendix A" is set as "4 Tides" and "Index" are
        size = blocks[number].lines[0].size
        if style[0] == CHAPTER and size in large and size > 1.25 * body.size:
            styles[number] = _by_look(blocks[number])
    ranks = Counter(style[0] for style in styles.values())
    if not any(style[0] == _NO_RANK for style in styles.values()):
        return []  # only labels, which are read better as those of plain text
    if len(styles) - ranks[_NO_RANK] < 2:
        styles = {n: (_NO_RANK, *style[1:]) for n, style in styles.items()}
    levels = {style: level for level, style in enumerate(sorted(set(styles.values())))}
    labels = sum(style[0] != _NO_RANK for style in levels)  # how many levels they have
    headings: list[Heading] = []
    below: int | None = None  # the level of the heading under this block; -1 for prose or a table
    for number in reversed(range(len(blocks))):
        block, start = blocks[number], starts[number]
        if number not in styles:
            prose = block.is_table or len(block.text) > 300 or _PROSE.search(block.text)
            short = len(block.text) < 60 or blocks[min(number + 1, len(blocks) - 1)].is_table
            below = -1 if prose else below if short else None
            continue
        level = levels[styles[number]]
        labelled = styles[number][0] != _NO_RANK
        bare = is_bare_label(block.text) or (labelled and len(block.text.split()) <= 2)
        sure = block.lines[0].size > 1.12 * body.size and _DECIMAL.match(block.text)
        follows = headings and number + 1 in styles and headings[-1].start == starts[number + 1]
        if bare and follows and styles[number + 1][0] == _NO_RANK:  # "Chapter 2" above its title
            title = headings.pop()
            headings.append(Heading(f"{block.text} {title.title}", level, start, title.end))
        elif sure if below is None else below < 0 or below > level:
            title_text = re.sub(r"\[\w{1,3}\]", "", block.text)
            end = start + len(block.text)
            if rest := _rest_of_title(blocks, number, body):
                title_text, end = f"{title_text} {rest}", starts[number + 1] + len(rest)
            headings.append(Heading(title_text, level, start, end))
        else:
            continue
        below = level
    openers = dict(zip(starts, blocks, strict=True))
    return outline(corrected(headings[::-1], openers, labels), text)


def _is_debris(blocks: list[PageBlock], number: int) -> bool:
    """Whether a line that is set as a heading is part of a chart, a form or a table of contents."""
    text = blocks[number].text
    above, below = blocks[max(number - 1, 0)], blocks[min(number + 1, len(blocks) - 1)]
    if _UNITS.fullmatch(text) or (above.text.endswith(":") and _BLANK_FIELD.fullmatch(text)):
        return True
    listed = text.lower() == "index" or (above.is_table and _PAGED.search(text))
    return below.is_table and bool(listed)


def _rest_of_title(blocks: list[PageBlock], number: int, body: BodyType) -> str:
    """The end of a title that fills its line and runs into the paragraph under it."""
    line, below = blocks[number].lines[-1], blocks[min(number + 1, len(blocks) - 1)]
    full = len(below.lines) > 1 and line.right > below.lines[0].right - line.size
    runs_in = full and line.size < 1.12 * body.size and not line.text.endswith(".")
    return rest[0] if runs_in and not below.is_table and (rest := _RUN_IN.match(below.text)) else ""


def _style(block: PageBlock, body: BodyType) -> _Style | None:
    """How a heading is set, such that higher ones sort first; None for any other block."""
    text, line = block.text, block.lines[0]
    if (
        block.is_table
        or len(block.lines) > 5
        or len(text) > 200
        or block.before not in ("\n\n", "")
    ):
        return None
    larger = line.size > 1.12 * body.size
    bold = all(other.bold for other in block.lines) and not body.bold
    rank = label_rank(" ".join(text.split()[:3]).rstrip(",;:-–— ") if bold or larger else text)
    rank = 5 if _NOTE_LABEL.match(text) and (bold or larger) else rank
    if rank is None and not (larger or bold or text.isupper()):
        return None
    if sum(map(str.isalpha, text)) < max(3, len(text) / 2.5) or not text[0].isalnum():
        return None
    if text.lower().endswith((",", ";", ":", "(continued)")) or (
        rank is None and _CAPTION.match(text)
    ):
        return None
    if rank is not None and (larger or bold or len(text.split()) < 12):
        return rank, 0, 0, False, False, False
    sentence = text.endswith((".", "!")) and len(text.split()) > 5 and not text.isupper()
    sentence = sentence and not text.endswith((" Inc.", " Ltd.", " Corp.", " Co."))
    numbered = _NUMBERED.match(text) and "." in text[:6]
    if (
        sentence
        or len(block.lines) > 3
        or (text[0].islower() and not re.match(r"[a-z]\. |\w+[A-Z]", text))
    ):
        return None
    if block.heads_page and not larger and (bold or text.isupper()):
        return _NO_RANK, -round(body.size * 2.24) / 2, 0, True, True, True  # above the body's size
    if not (larger or (line.size > 0.88 * body.size and (bold or (numbered and text.isupper())))):
        return None
    return _by_look(block)


def _by_look(block: PageBlock) -> _Style:
    text, line = block.text, block.lines[0]
    depth = decimal[1].count(".") if (decimal := _DECIMAL.match(text)) else 0
    return (
        _NO_RANK,
        -round(line.size * 2) / 2,
        depth,
        not text.isupper(),
        not line.bold,
        line.italic,
    )
