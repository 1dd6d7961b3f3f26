"""A plain text's own table of contents: where it is, and which titles it lists."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from sbc_lab.text.formats.titles import CONTENTS, ROMAN, is_bare_label, is_label

_TITLE = re.compile(rf"\n[ \t#*_]*+(?:{CONTENTS.pattern.removeprefix('(?i)')})[ *_]*+(?=\n)", re.I)
_NUMBER = rf"(?:[^\W\d_]+\.? +)?(?:\d[\d.]*+|{ROMAN}\b|[A-Z](?=[.)]))"
_LABEL = re.compile(rf"[-•*|\s]*+{_NUMBER}")
_DECIMAL = re.compile(r"[-•*|\s]*+(\d+(?:\. ?\d+)*+)")
_UNTITLED = re.compile(rf"\n(?=(?:[ \t\n]*+{_NUMBER}[^\n]{{2,120}}+\n){{3}})")
_PAGE = re.compile(r"(?:\.\.|\t|  |\|)[ .]*+[ivx]+[ |]*$")
_PICTURES = re.compile(r"(?i)(?:list of )?(?:illustrations|figures|plates|tables)[.:]?")
_LINE = re.compile(r"\S[^\n]*")
_OPENING_LINE = re.compile(r"\n[^\S\n]*+\n[^\S\n]*+([^\n]{1,120}+)(?=\n(.{0,120}))")
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_FRONT = 5000  # characters, in which a table that has no title must start
_LONGEST_GAP = 400  # characters between two entries


class ContentsList(NamedTuple):
    """A table's span, and each entry's indent or the depth of its number, by its `title_key`."""

    start: int
    end: int
    indents: dict[str, int]


def title_key(line: str) -> str:
    """What an entry and its heading have in common: the letters, less a label and a page number."""
    label = _LABEL.match(line)
    title = _NOT_LETTERS.sub("", _PAGE.sub("", line[label.end() if label else 0 :]))
    return (title or line.strip(" .|")).casefold()


def _label(line: str) -> str:
    """The key of an entry that gives only this heading's label."""
    return title_key(" ".join(line.split()[:2]).rstrip(":"))


def _decimal(line: str) -> str:
    return number[1] if (number := _DECIMAL.match(line)) else ""


def find_contents(text: str) -> Iterator[ContentsList]:
    """Each run of lines that come again as headings, under "Contents" or numbered at the front."""
    titles = list(_TITLE.finditer(text))
    openings = titles or list(islice(_UNTITLED.finditer(text, 0, _FRONT), 1))
    last: dict[str, int] = {}  # where each title last opens a paragraph, or follows its label
    for line in _OPENING_LINE.finditer(text) if openings else ():
        last[title_key(line[1])] = line.start(1)
        if is_bare_label(line[1].rstrip()):
            last[title_key(line[2])] = line.start(2)
        elif is_label(line[1]):
            last[_label(line[1])] = line.start(1)
    done = 0
    for opening in openings:
        if opening.end() >= done:
            table = _table(text, opening, last)
            if titles or len(table.indents) > 2:
                done = table.end
                yield table


def _table(text: str, opening: re.Match[str], last: dict[str, int]) -> ContentsList:
    """A table ends before its first entry comes again, or where no more entries follow."""
    indents: dict[str, int] = {}
    end = reached = opening.end()
    first, of_pictures = "", False
    for line in _LINE.finditer(text, end):
        if line.end() - reached > _LONGEST_GAP:
            break
        words = line[0].rstrip()
        key, bare = title_key(words), is_bare_label(words)
        if first and title_key(first) in (key, is_label(words) and _label(words)):
            numbers = _decimal(first), _decimal(words)
            if not all(numbers) or numbers[0] == numbers[1]:
                break
        of_pictures = of_pictures or bool(_PICTURES.fullmatch(words))
        if last.get(key, 0) > line.start():
            first = first or words
            if not of_pictures:
                indent = line.start() - text.rfind("\n", 0, line.start()) - 1
                indents.setdefault(
                    key, number.count(".") if (number := _decimal(words)) else indent
                )
        elif bare or not words.rstrip(" |")[-1:].isdigit():
            continue
        # A bare label may be the first chapter's own, above the title that will end the table.
        end = end if bare and not is_bare_label(first) else line.end()
        reached = line.end()
    return ContentsList(opening.start(), end, indents)
