"""Lines gathered into paragraphs and tables, with sentences going on from page to page."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import NamedTuple

from sbc_lab.text.formats.grid import could_be_header
from sbc_lab.text.formats.pdf.hyphens import Hyphens
from sbc_lab.text.formats.pdf.lines import Line
from sbc_lab.text.formats.pdf.tables import find_tables, is_centred
from sbc_lab.text.formats.titles import label_rank

_STOP = re.compile(r"""[.!?:;。！？]["”’')\]]*(?:\[[\w,]+\])*$""")
_ITEM = re.compile(r"(?:[-–*]|\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{2,4})[.)]|\[\w{1,3}\]) ")
_AMOUNT = re.compile(r"\| [$(]*\d[\d,.]*[)%]* \|")
_OPEN_END = re.compile(r"(?:[-,&]| (?:the|an?|of|and|or|to|in|on|at|by|for|with|from|is|was))$")


class BodyType(NamedTuple):
    """The type that most of a document is set in."""

    size: float
    leading: float  # from one line to the next, over the size
    bold: bool
    monospaced: bool


@dataclass(slots=True)
class PageBlock:
    """A paragraph or a table. `before` parts it from the block before it."""

    text: str
    lines: list[Line]
    is_table: bool = False
    before: str = "\n\n"
    heads_page: bool = False  # whether it is centred, with nothing else above it on its page


def body_type(pages: list[list[Line]]) -> BodyType:
    pages = [page for page in pages if page]
    pages = pages[:: 1 + len(pages) // 50]
    types: Counter[tuple[float, bool]] = Counter()
    for page in pages:
        for line in page:
            types[round(line.size, 1), line.bold] += len(line.text) * (
                line.widest_gap < 2 * line.size
            )
    size, bold = types.most_common(1)[0][0]
    size = max(size, 0.1)
    steps = Counter(
        round((above.bottom - line.bottom) / size, 1)
        for page in pages
        for above, line in pairwise(page)
        if line.text[0].islower() and abs(line.size - size) < 0.2
    )
    leading = next((step for step, _ in steps.most_common() if 0.8 < step < 3), 1.3)
    code = sum(len(line.text) * (1 if line.is_code else -1) for page in pages for line in page)
    return BodyType(size, leading, bold, code > 0)


def page_blocks(lines: list[Line], body: BodyType, hyphens: Hyphens) -> list[PageBlock]:
    blocks: list[PageBlock] = []
    done = 0
    for table in find_tables(lines):
        blocks += _paragraphs(lines[done : table.start], body, hyphens)
        blocks.append(PageBlock(table.text, lines[table.start : table.end], is_table=True))
        done = table.end
    blocks += _paragraphs(lines[done:], body, hyphens)
    for block in takewhile(lambda block: is_centred(block.lines[0], lines), blocks):
        block.heads_page = not block.is_table
    return blocks


def run_on(pages: list[list[PageBlock]], body: BodyType, hyphens: Hyphens) -> None:
    """Join each paragraph that a page's end has cut. Notes and tables move aside on their page."""
    filled = [page for page in pages if page]
    for page, following in pairwise(filled):
        _finish_row(page[-1], following[0])
        if _table_goes_on(page[-1], following[0]):
            following[0].before, following[0].text = "\n", following[0].text.replace("\n\n", "\n")
            continue
        last = _prose(page[::-1], body) or page[-1]
        first = _prose(following, body) or following[0]
        above, line = last.lines[-1], first.lines[0]
        if last.is_table or first.is_table or _differ(above, line) or _starts_block(above, line):
            continue
        if _STOP.search(above.text[-12:]) or not (" " in last.text or last.text.endswith("-")):
            continue
        margin = max(other.right for other in last.lines)
        full = len(above.words) > 5 and above.right > margin - 6 * above.size
        if not (line.text[0].islower() or _OPEN_END.search(above.text[-6:]) or full):
            continue
        if not line.text[0].islower() and (len(first.text) < 80 and not _STOP.search(first.text)):
            continue  # a heading
        if last.before != "\n\n" and last is not page[-1]:
            continue  # it fills the page's top too, and cannot move
        page.append(page.pop(page.index(last)))
        following.insert(0, following.pop(following.index(first)))
        last.text, first.before = hyphens.join(last.text, first.text)
    if filled:
        filled[0][0].before = ""


def _finish_row(last: PageBlock, first: PageBlock) -> None:
    """Move the end of a row, which a page's top makes look like a header, back into that row."""
    above, _, row = last.text.rpartition("\n")
    top, _, below = first.text.partition("\n")
    if not (last.is_table and first.is_table and above and below) or first.lines[0].bold:
        return
    cells, ends = (line.split("|")[1:-1] for line in (row, top))
    if len(cells) == len(ends) and not ends[0].strip() and top not in above:
        pairs = [(cell, end) for cell, end in zip(cells, ends, strict=True) if end.strip()]
        if all(len(cell.split()) > 2 for cell, _ in pairs):
            joined = (cell + end.lstrip() for cell, end in zip(cells, ends, strict=True))
            last.text, first.text = f"{above}\n|{'|'.join(joined)}|", below.lstrip()


def _table_goes_on(last: PageBlock, first: PageBlock) -> bool:
    """Whether a page opens with more rows, and no header, of the last page's table."""
    if not (last.is_table and first.is_table) or "\n\n" in last.text or first.lines[0].opens:
        return False
    header, row = last.text.partition("\n")[0], first.text.partition("\n")[0]
    if header == row or header.count("|") != row.count("|") or first.lines[0].bold:
        return False
    return not (_AMOUNT.search(first.text) and could_be_header(row[2:-2].split(" | ")))


def _prose(blocks: list[PageBlock], body: BodyType) -> PageBlock | None:
    """The first block in the body's type, unless a heading comes before it."""
    for block in blocks:
        line = block.lines[0]
        if not block.is_table and line.size > 0.95 * body.size:
            return block
        if line.opens:
            break
    return None


def _paragraphs(lines: list[Line], body: BodyType, hyphens: Hyphens) -> list[PageBlock]:
    cuts = [n for n in range(1, len(lines)) if _parts(lines, n, body)]
    blocks = []
    for start, end in pairwise([0, *cuts, len(lines)]) if lines else ():
        if lines[start].is_code and all(line.is_code for line in lines[start:end]):
            blocks.append(PageBlock(_listing(lines[start:end]), lines[start:end]))
            continue
        pieces: list[str] = []
        for line, following in pairwise(lines[start:end]):
            pieces += hyphens.join(line.text, following.text)
        blocks.append(PageBlock("".join(pieces) + lines[end - 1].text, lines[start:end]))
    return blocks


def _listing(lines: list[Line]) -> str:
    """Code keeps its lines and their indentation."""
    margin = min(line.left for line in lines)
    width = max((lines[0].rights[0] - lines[0].lefts[0]) / len(lines[0].words[0]), 1)
    return "\n".join(
        " " * min(round((line.left - margin) / width), 80) + line.text for line in lines
    ).lstrip()


def _parts(lines: list[Line], number: int, body: BodyType) -> bool:
    """Whether a paragraph ends above a line."""
    above, line = lines[number - 1], lines[number]
    step = (above.bottom - line.bottom) / line.size
    if above.is_code and line.is_code and not _starts_block(above, line):
        return not 0 < step < 1.5 * body.leading
    plain = above.size == line.size and not (above.is_title or above.filled or line.opens)
    if plain and line.text[:3].isalpha() and line.text[0].islower() and step < 1.2 * body.leading:
        return bool(_ITEM.match(line.text))  # most lines, and so told first
    if above.is_title and line.is_title and not line.opens:
        return False
    if _starts_block(above, line):
        return True
    if above.text == "•":
        return False
    stopped = _STOP.search(above.text[-12:])
    goes_on = line.text[0].islower() and not stopped and not _ITEM.match(line.text)
    if goes_on and abs(above.size - line.size) < (0.05 if line.bold else 0.12) * line.size:
        return step > 3 * body.leading
    if _differ(above, line) and (stopped or len(above.words) < 14):
        return True
    if step > 1.25 * max(body.leading, 1.15) and (stopped or not _is_leading(lines, number)):
        return True
    if not stopped and _OPEN_END.search(above.text[-6:]) and not line.text[0].islower():
        return bool(_ITEM.match(line.text)) and above.text.endswith((" and", " or", ","))
    if step < 0:  # the top of the next column
        return bool(stopped) or len(above.words) < 5 or len(line.words) < 5
    near = [other for other in lines[max(0, number - 4) : number + 3] if other.left < above.right]
    room = max(other.right for other in near or [above]) - above.right
    unused = room - (line.rights[0] - line.lefts[0])  # had the next word stood on this line
    if _ITEM.match(line.text) and (stopped or unused > 0 or _ITEM.match(above.text)):
        return True
    if label_rank(line.text) is not None and (stopped or unused > 0) and len(line.words) < 12:
        return True
    if stopped:
        indented = line.left > above.left + 0.8 * line.size and not _ITEM.match(above.text)
        return unused > 2 * line.size or (indented and above.words[0] != "•")
    if above.size > 1.15 * body.size or above.bold != body.bold:
        return False  # a heading, wrapped where it looks best
    if label_rank(above.text) is not None or (above.text.isupper() and not line.text.isupper()):
        return unused > 0 or len(above.words) < 8
    return unused > 0.35 * (above.right + room - above.left)


def _is_leading(lines: list[Line], number: int) -> bool:
    """Whether the gap above a line is the one within nearby sentences, on a loosely set page."""
    above, line = lines[number - 1], lines[number]
    gap = above.bottom - line.bottom
    return len(above.words) > 4 and any(
        lower.text[0].islower()
        and not _ITEM.match(lower.text)
        and abs(lower.size - line.size) < 0.2
        and abs(upper.bottom - lower.bottom - gap) < 0.05 * gap
        for upper, lower in pairwise(lines[max(0, number - 4) : number + 3])
    )


def _starts_block(above: Line, line: Line) -> bool:
    apart = bool(line.opens) or line.is_title != above.is_title or above.filled or line.filled
    return apart or line.words[0] == "•"


def _differ(above: Line, line: Line) -> bool:
    sized = abs(above.size - line.size) > 0.07 * line.size
    hanging = line.left > above.left + line.size and above.right > line.right
    return (
        sized
        or above.bold != line.bold
        or (above.italic != line.italic and line.bold and not hanging)
    )
