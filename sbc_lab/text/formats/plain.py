"""The sections of plain text, told by the shape of its heading lines.

A line is a heading if it is labelled ("CHAPTER V. Advice"), underlined, marked with `#` or listed
in the text's table of contents. One that is only numbered ("C. DUTIES", "IV") or only set apart (in
capitals, or short between paragraphs) needs more: text under it, and others of its style. A style
is as deep as the place where it first appears, except that a part is above a chapter, and that
above a section. Headings whose numbers follow one another are siblings, whatever their styles.

A bare label takes the short line under it as its title. Tables of contents, title pages, running
heads, list items, signatures and lines of verse are not headings.
"""

import re
from collections import Counter, defaultdict
from itertools import pairwise

from sbc_lab.text.formats.contents import ContentsList, find_contents, title_key
from sbc_lab.text.formats.heading_lines import (
    STOPS,
    Candidate,
    candidates,
    paragraph_at,
    text_before,
)
from sbc_lab.text.formats.titles import CHAPTER
from sbc_lab.text.sections import Heading, Section, sections_under

_DIVISIONS = ("1", "I", "numeral", "digits", "listed 0")  # chapters in all but name
_DEEPEST = 20  # levels
_SET_APART = ("capitals", "apart")
_ENDS = (*STOPS, ":")
# What comes before a signature, an author's name, a notice that the text quotes, or a caption.
_BEFORE_NAME = re.compile(r"(?i)(?:[,:;]|\bby|\[(?:image|illustration)\b[^\]:]*\])$")
_NO_SUBTITLE = re.compile(r"^By |,| [a-z]{4}")  # as in a story's letters and broken sentences
_FILLED = re.compile(r"\w")
_PAGE_NUMBER = re.compile(r"^\d+ | \d+$")


def plain_sections(text: str) -> tuple[Section, ...]:
    """The sections that a text's heading lines open."""
    return sections_under(plain_headings(text), len(text))


def plain_headings(text: str) -> list[Heading]:
    padded = f"\n\n{text}\n\n"
    tables = list(find_contents(padded))
    indents = {key: indent for table in tables for key, indent in table.indents.items()}
    found = _by_contents(list(candidates(padded, indents)), tables, indents)
    found = _in_sequence(found)
    _join_series(found)
    found = _credible(_without_empty(found, padded), padded)
    _demote_inner_parts(found)
    headings = []
    above: list[Candidate] = []
    successors = {first.start: second.start for first, second in _successive(found)}
    holding = set(successors)
    for candidate in found:
        floor = 0  # a line that is only set apart does not end a series that goes on after it
        if candidate.style in _SET_APART:
            floor = max((n for n, c in enumerate(above, 1) if c.start in holding), default=0)
            if floor:  # and the last of the series holds such lines, if the one before it does
                holding.add(successors.get(above[floor - 1].start, -1))
        for depth, outer in enumerate(above[floor:], floor):
            if _closes(candidate, outer):
                del above[depth:]
                break
        del above[_DEEPEST - 1 :]
        above.append(candidate)
        start = max(candidate.start - 2, 0)
        headings.append(Heading(candidate.title, len(above), start, candidate.end - 2))
    return headings


def _successive(found: list[Candidate]) -> list[tuple[Candidate, Candidate]]:
    """Each heading with the next of its style, where that has the next number."""
    pairs = pairwise(sorted(found, key=lambda c: c.style))
    return [(a, b) for a, b in pairs if (a.style, (a.number or -1) + 1) == (b.style, b.number)]


def _closes(new: Candidate, outer: Candidate) -> bool:
    if new.style == outer.style:
        return True
    if new.style[0] == outer.style[0] and new.style[0] in "#1":  # "##", "1.1"
        return len(new.style) < len(outer.style)
    if outer.style == "matter":
        return new.rank is not None or (
            new.style in _DIVISIONS and outer.title[:3].lower() != "app"
        )
    if new.style.startswith("listed") and outer.style.startswith(("listed", *_SET_APART)):
        return outer.style in _SET_APART or new.style < outer.style
    if new.rank is None:
        return outer.style == "apart" and new.style != "capitals"
    if outer.rank is None:
        return new.rank <= CHAPTER and outer.style[0] not in "#_"
    # Of articles and sections, whichever comes first holds the other.
    return new.rank < outer.rank or new.rank == outer.rank <= CHAPTER


def _by_contents(
    found: list[Candidate], tables: list[ContentsList], indents: dict[str, int]
) -> list[Candidate]:
    """Without the tables' entries and the title page. A title that is listed is a heading once."""
    front = tables[0].start if tables and tables[0].start < 3000 else 0
    depths = sorted(set(indents.values()))
    waiting = dict(indents)
    coming = tables[::-1]
    kept = []
    for c in found:
        while coming and coming[-1].end <= c.start:
            coming.pop()
        if coming and coming[-1].start <= c.start:
            continue
        key = title_key(c.title) if waiting else ""
        if (
            c.start < front
            and key not in indents
            and c.style[0] not in "#_"
            and c.style != "matter"
        ):
            continue
        if (indent := waiting.pop(key, None)) is not None and c.style in _SET_APART:
            c.style = f"listed {depths.index(indent)}"
        kept.append(c)
    return kept


def _in_sequence(found: list[Candidate]) -> list[Candidate]:
    """Without lines such as "28 U.S.C. 586" and "Henry VIII", whose numbers count nothing."""
    unsure = [
        c
        for c in found
        if c.style.startswith("named") or (c.style == "1" and c.title[len(c.label)].isspace())
    ]
    alone = {c.start for c in unsure} - {c.start for pair in _successive(unsure) for c in pair}
    kept = []
    for c in found:
        if c.start in alone:
            if not c.title.isupper() or c.style == "1":
                continue
            c.style, c.label = "capitals", ""
        kept.append(c)
    return kept


def _join_series(found: list[Candidate]) -> None:
    """Give one style to a series that changes it: "STORY VI", "VII"; or, mistyped, "I.", "2."."""
    series: defaultdict[str, list[Candidate]] = defaultdict(list)
    by_number: defaultdict[int, list[Candidate]] = defaultdict(list)
    for c in found:
        if (number := c.number) is None:
            continue
        own = series[c.style][-1] if series[c.style] else None
        if own is None or own.number != number - 1:
            lasts = by_number[number - 1]
            while lasts and series[lasts[-1].style][-1:] != lasts[-1:]:
                lasts.pop()  # its series has gone on
            last = lasts[-1] if lasts else None
            if last and (own is None or own.start < last.start):
                if number == 2 and {last.style, c.style} == {"1", "I"}:
                    series[last.style].pop().style = c.style
                elif _look(last) == _look(c) and None in (last.rank, c.rank):
                    c.style, c.rank = last.style, last.rank
        series[c.style].append(c)
        by_number[number].append(c)


def _look(c: Candidate) -> tuple[bool, bool]:
    return c.label[-1].isdigit(), c.title.isupper()


def _demote_inner_parts(found: list[Candidate]) -> None:
    """Parts that start within a chapter, and hold no chapter, are parts of that chapter."""
    labelled = [c for c in found if c.rank is not None and c.label]
    for rank in range(CHAPTER):
        at = next((n for n, c in enumerate(labelled) if c.rank == rank), 0)
        inside = any(c.rank == CHAPTER for c in labelled[:at])
        if inside and [c.rank for c in labelled[at : at + 2]] == [rank, rank]:
            for c in labelled:
                c.rank = CHAPTER + 1 if c.rank == rank else c.rank


def _without_empty(found: list[Candidate], text: str) -> list[Candidate]:
    """Without the headings that have nothing under them, as in a list."""
    last = {c.label or c.title.lower(): number for number, c in enumerate(found)}
    kept = []
    run = 0  # of headings with no text between them, none of them inside the one before
    for number, (c, following) in enumerate(pairwise([*found, None])):
        assert c is not None
        again = following and c.rank is not None and c.label == following.label
        if again and following and not _FILLED.search(text, c.end, following.start):
            continue  # a chapter's title page
        empty = not _FILLED.search(text, c.end, following.start if following else len(text))
        if empty and (following is None or _closes(following, c)):
            run = run + 1 if following and following.style == c.style else 0
            continue
        in_list = run and c.label[:1] not in "1ai" and c.rank is None
        if not in_list and not (run and c.label and last[c.label] > number + 1):
            kept.append(c)
        run = 0
    return kept


def _credible(found: list[Candidate], text: str) -> list[Candidate]:
    """Without the lines that only look like headings, such as running heads and page numbers."""
    titles = Counter(_PAGE_NUMBER.sub("", c.title) for c in found)
    chapters = sum((c.rank == CHAPTER and bool(c.label)) or c.style == "numeral" for c in found)
    labelled = {c.start: c for c in found if c.label}
    styles = Counter(c.style for c in found)
    titled = Counter(c.style for c in found if c.perhaps)
    kept: list[Candidate] = []
    open_titles: dict[str, str] = {}
    for c in found:
        if c.perhaps and titled[c.style] > max(2, 0.7 * styles[c.style]):
            c.title, c.end = c.perhaps  # where every chapter opens so, those are titles
        below_at, below = paragraph_at(text, c.end)
        if open_titles.get(c.style) == c.title:
            continue  # a running head
        if c.style in _SET_APART:
            if inner := labelled.get(below_at):  # it heads a series, unless it is the title page
                heads = kept and c.style == "capitals" and inner.style == "1" and inner.number == 1
            else:
                heads = _is_prose(below, 30 if c.style == "capitals" else 80)
            if not heads or titles[_PAGE_NUMBER.sub("", c.title)] > 2:
                continue
            if c.style == "apart" and not below.endswith(_ENDS):
                continue
            if c.style == "apart" and chapters and _NO_SUBTITLE.search(c.title):
                continue
            if _BEFORE_NAME.search(text_before(text, c.start)):
                continue
            open_titles[c.style] = c.title
        elif c.style in ("1", "A", "I") and styles[c.style] < 3 and below.isupper():
            if below_at not in labelled and not kept:
                continue  # a name on a title page
        elif c.style == "1" and below.lstrip('"“')[:1].islower() and not c.title.isupper():
            continue  # an item of a list, broken in two
        elif c.rank is not None and c.label:
            open_titles = {s: t for s, t in open_titles.items() if s < c.style}
            open_titles[c.style] = c.title
        kept.append(c)
    counts = Counter(c.style for c in kept)
    several = chapters // 2 + 1
    least = {"capitals": max(2, several), "apart": max(3, several), "numeral": 2, "digits": 2}
    numbers = [c for c in kept if c.style == "digits"]
    broken = sum(paragraph_at(text, c.end)[1][:1].islower() for c in numbers)
    if numbers and (broken or chapters or numbers[0].label != "1"):
        counts["digits"] = 0  # page numbers
    return [
        c
        for c in kept
        if counts[c.style] >= least.get(c.style, 1)
        and (c.style not in ("1", "A", "I") or counts[c.style] > 1 or c.title.isupper())
    ]


def _is_prose(paragraph: str, shortest: int) -> bool:
    """Whether a paragraph is made of sentences, unlike a table or the credit under a picture."""
    start = paragraph[:200]
    wordy = 2 * sum(map(str.islower, start)) > len(start) - start.count(" ")
    ended = paragraph.endswith(_ENDS) or len(paragraph) > 80
    return len(paragraph) >= shortest and wordy and ended and not paragraph[0].islower()
