"""Running heads, running feet and page numbers: what nearby pages repeat at the same height.

A single page has none to compare with, so only a bare page number can be told there.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator

from sbc_lab.text.formats.pdf.lines import Line
from sbc_lab.text.formats.titles import label_rank

_DEPTH = 4  # lines from the top or the bottom
_NUMBER = re.compile(r"(?<![\d,.$])\d{1,4}(?![,.]?\d)")
_PAGE_NUMBER = re.compile(
    r"(?i)[-–—(\[ ]*(?:(?:page|p\.|seite|página|pagina) ?)?(?:[a-z]{1,2}[-–]|\d{1,2}-)?"
    r"(\d{1,4}|[ivx]{1,6})(?: ?(?:of|/|de|von|sur) ?\d{1,4})?[-–—)\] ]*"
)
_SENTENCE_END = re.compile(r"[a-z]{2}[.!?:,;][\"”’)]?$")
_MID_SENTENCE = re.compile(r"[a-z]+ [a-z]+ ")
_WORDY = re.compile(r"(?: [a-z]+,?){4}")
_NOT_IN_TITLE = re.compile(r"(?i)\d|continued|confidential|draft|\b(?:inc|ltd|corp|llc|plc)\b")
_NOTICE = re.compile(r"(?i)©|copyright|reserved|confidential|\b(?:inc|ltd|corp|co)\.$")


def without_margins(pages: list[list[Line]], body_size: float) -> list[list[Line]]:
    edges = [_edges(page) for page in pages]
    inner = {line for sides in edges for side in sides for line, apart in side if not apart}
    keys = {
        line: list(_keys(line, number, line not in inner, body_size))
        for number, sides in enumerate(edges)
        for side in sides
        for line, _ in side
    }
    seen: defaultdict[Hashable, set[int]] = defaultdict(set)
    for number, sides in enumerate(edges):
        for line, _ in (*sides[0], *sides[1]):
            for key in keys[line]:
                for slack in (-1, 0, 1):
                    seen[key, round(line.bottom / 3) + slack].add(number)
    least = max(2, min(3, sum(map(bool, pages)) - 1))

    def is_running(line: Line, number: int, apart: bool) -> bool:
        alone = _PAGE_NUMBER.fullmatch(line.text) if len(line.text) < 25 else None
        if alone and line.size < 1.3 * body_size:
            in_margin = apart and not re.fullmatch(r"\d{4}|[IVX]+", alone[1])
            if in_margin or alone[1] == str(number + 1):
                return True
        for key in keys[line]:
            others = seen[key, round(line.bottom / 3)]
            if len(others) >= least and any(number + step in others for step in (-2, -1, 1, 2)):
                return True
        return False

    kept = []
    titles: set[str] = set()  # a bold running head is a title, if it first stands above a new start
    for number, (page, sides) in enumerate(zip(pages, edges, strict=True)):
        dropped: set[Line] = set()
        for side in sides:
            running: list[tuple[Line, bool]] = []
            stopped: Line | None = None
            for line, apart in side:
                if stopped and abs(line.bottom - stopped.bottom) > line.size / 2:
                    break
                if is_running(line, number, apart):
                    running.append((line, apart))
                else:
                    stopped = stopped or line
            while running and _is_inner(*running[-1], side[0][0]):
                running.pop()
            dropped.update(line for line, _ in running)
        first = next((line for line, _ in sides[0] if line not in dropped), None)
        opens = first and (first.bold or first.widest_gap > 2 * first.size or number == 0)
        for line, _ in sides[0]:
            if line in dropped and line.text not in titles and _is_title(line, body_size):
                titles.add(line.text)
                if opens:
                    dropped.remove(line)
        kept.append([line for line in page if line not in dropped])
    return kept if any(kept) else pages


def _is_inner(line: Line, apart: bool, outermost: Line) -> bool:
    """Whether a small line lies against the text, as the header of a long table does."""
    return not (apart or line.bold) and abs(line.bottom - outermost.bottom) > 2 * line.size


def _is_title(line: Line, body_size: float) -> bool:
    plain = not _NOT_IN_TITLE.search(line.text) and line.widest_gap < line.size
    return plain and line.bold and line.size > 0.95 * body_size and label_rank(line.text) is None


def _edges(page: list[Line]) -> list[list[tuple[Line, bool]]]:
    """The top and the bottom lines, outermost first, and whether each is apart from the rest."""
    ordered = sorted(page, key=lambda line: -line.bottom)
    sides = []
    for lines in (ordered[: _DEPTH + 2], ordered[: -_DEPTH - 3 : -1]):
        side = []
        for number, line in enumerate(lines[:_DEPTH]):
            steps = (abs(line.bottom - inner.bottom) for inner in lines[number + 1 :])
            step = next((step for step in steps if step > line.size / 2), None)
            side.append((line, len(page) > 1 if step is None else step > 1.9 * line.size))
        sides.append(side)
    return sides


def _keys(line: Line, page: int, apart: bool, body_size: float) -> Iterator[Hashable]:
    """What a line has in common with its fellows on other pages, if it is a running one."""
    text = line.text
    if len(text) > 200 or line.filled:
        return
    small = line.size < 0.95 * body_size
    sentence = _SENTENCE_END.search(text[-4:]) or _MID_SENTENCE.match(text)
    if sentence and not (apart and small) and not _NOTICE.search(text):
        return
    if not (apart or small) and _WORDY.search(text) and not _NOTICE.search(text):
        return  # a paragraph's first line, on pages that open alike
    if apart or line.widest_gap < 2 * line.size:  # or else it is the header of a long table
        yield text, round(line.size)
    if line.size > 1.3 * body_size:
        return
    numbers = list(_NUMBER.finditer(text))
    for match in numbers if len(numbers) < 8 else ():
        lead = int(match[0]) - page  # the same on every page, for a page number
        rest = text[: match.start()], text[match.end() :]
        if rest[0].count(" ") == 1 and label_rank(text[: match.end()]) is not None:
            continue  # "Chapter 2", on the page after chapter 1
        outer = not rest[0] or not rest[1]
        if outer or apart or rest[0].lower().endswith("page "):
            yield rest, lead
        if outer and apart and (small or line.widest_gap > line.size or "|" in text):
            yield lead, round(line.size)
