"""Finding a section or a document by its title as people say it."""

import difflib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from sbc_lab.common.errors import InputError, brief
from sbc_lab.memwalker.search.english import NUMBER_WORDS
from sbc_lab.memwalker.search.layout import Place
from sbc_lab.memwalker.search.terms import words
from sbc_lab.memwalker.search.words import Mask
from sbc_lab.memwalker.tree.memory_tree import MemoryTree
from sbc_lab.memwalker.tree.names import named_apart
from sbc_lab.text.formats.numbering import number_of
from sbc_lab.text.formats.titles import RANKS, ROMAN

_NEAR = 5  # names that a refusal offers
_KIND = "|".join(map(re.escape, [*RANKS, "note", "ch.", "ch"]))
_SPELT = "|".join(sorted([*NUMBER_WORDS, "last"], key=len, reverse=True)).replace("-", "[- ]")
_NUMBER = rf"\d{{1,3}}(?:\.\d+)*[a-z]?|{ROMAN}"
_LABELS = (
    re.compile(rf"(?P<kind>{_KIND}) +(?P<number>{_SPELT}|{_NUMBER}|[a-z])\b", re.I),
    re.compile(rf"(?P<number>{_SPELT}|\d+(?=st|nd|rd|th))(?:\w\w)? +(?P<kind>{_KIND})\b", re.I),
    re.compile(rf"(?P<kind>)(?P<number>{_NUMBER}|[A-Za-z](?=[.)]))\b"),
)
# What people say around a title: "the chapter on Skating", "the Skating section".
_AROUND = re.compile(
    rf"^(?:the )?(?:(?:{_KIND}) (?:on|about|called|titled) (?:the )?)?| (?:{_KIND}|report)$", re.I
)


class Named(NamedTuple):
    """A section, or a document at level 0."""

    title: str
    level: int
    place: Place


Scope = tuple[Named, ...]


class Title(NamedTuple):
    """ "CHAPTER V. Advice" has the kind "chapter", the number "5" and the name "advice"."""

    kind: str
    number: str
    name: str


def scope_of(tree: MemoryTree, within: str | None) -> Scope:
    """The sections or documents of that name; with None, every document."""
    if within is None:
        return tuple(Named(d.name, 0, (n, 0, len(d.text))) for n, d in enumerate(tree.documents))
    return tuple(find_named(list(named_places(tree)), within))


def by_documents(tree: MemoryTree, scope: Sequence[Named]) -> dict[str, Scope]:
    """Its part in each document, by the document's name."""
    documents = named_apart(tree.documents)  # a tree from an early release may have twins
    parts = groupby(scope, lambda named: named.place[0])
    return {documents[number].name: tuple(own) for number, own in parts}


def parsed(title: str) -> Title:
    title = re.sub(r"(?i)^the ", "", title.strip())
    if label := next(filter(None, (pattern.match(title) for pattern in _LABELS)), None):
        number = label["number"].lower().replace(" ", "-")
        value = NUMBER_WORDS.get(number) or number_of(number) or number
        kind = re.sub(r"^ch(ap)?\.?$", "chapter", label["kind"].lower())
        return Title(kind, str(value), _plain(title[label.end() :]))
    return Title("", "", _plain(title))


def named_places(tree: MemoryTree, documents: Iterable[int] | None = None) -> Iterator[Named]:
    """Every document and section in reading order, or those of some documents."""
    for number in range(len(tree.documents)) if documents is None else documents:
        document = tree.documents[number]
        yield Named(document.name, 0, (number, 0, len(document.text)))
        for section in document.sections:
            yield Named(section.title, section.level, (number, section.start, section.end))


def find_named(named: Sequence[Named], name: object) -> list[Named]:
    """All those that go by a name, in the strictest of the ways that finds any."""
    if not isinstance(name, str) or not name.strip():
        raise InputError(
            f"within must be a section's title or a document's name, not {brief(name)}"
        )
    said, plain = parsed(name), _plain(name)
    bare = _plain(_AROUND.sub("", name.strip()))
    titles = {own.title: parsed(own.title) for own in named}

    def is_numbered(title: Title, kinds: tuple[str, ...]) -> bool:
        same = bool(said.number) and title.number == said.number and title.kind in kinds
        return same and title.name.startswith(said.name)

    def opens_with(title: str) -> bool:
        return bool(bare) and f"{titles[title].name} ".startswith(f"{bare} ")

    ways: tuple[Callable[[str], bool], ...] = (
        lambda title: title == name,
        lambda title: bool(plain) and _plain(title) == plain,
        lambda title: is_numbered(titles[title], (said.kind,)),
        lambda title: not {plain, bare}.isdisjoint(_short_forms(title, titles[title])),
    )
    for matches in ways:
        if found := [own for own in named if matches(own.title)]:
            return found
    # "Chapter 3" for "3 Stability" and "3" for "Chapter III", but not for an item of a list.
    kinds = ("",) if said.kind in ("chapter", "section") else () if said.kind else ("chapter",)
    if found := [own for own in named if is_numbered(titles[own.title], kinds)]:
        top = {own.place[0]: own.level for own in sorted(found, key=lambda own: -own.level)}
        return [own for own in found if own.level == top[own.place[0]]]
    if said.number == "last":
        numbered = [own for own in named if titles[own.title].number]
        labelled = [own for own in numbered if titles[own.title].kind == said.kind]
        outer = min((own.level for own in numbered), default=0)
        if found := labelled or [own for own in numbered if own.level == outer and kinds]:
            return list({own.place[0]: own for own in found}.values())
    opening = [own for own in named if opens_with(own.title)]
    for found in ([own for own in opening if not own.level], opening):
        if len({own.title for own in found}) == 1:
            return found
    raise InputError(_refusal(name, list(titles)))


def leaves_in(tree: MemoryTree, named: Sequence[Named]) -> Mask:
    documents, starts, ends = np.array([(x.document, x.start, x.end) for x in tree.leaves]).T
    inside = np.zeros(len(tree.leaves), bool)
    for _, _, (document, start, end) in named:
        inside |= (documents == document) & (starts < end) & (start < ends)
    return inside


def _plain(name: str) -> str:
    return " ".join(words(name.replace("_", " "))).removeprefix("the ").removeprefix("a ")


def _short_forms(title: str, own: Title) -> set[str]:
    """ "Chapter V. Advice" goes by "Advice", and "2020/a.pdf" by "a.pdf" and "a"."""
    path = PurePath(title)
    forms = [path.name, path.stem] if path.suffix[1:].isalnum() else []
    return {own.name, *map(_plain, forms)} - {""}


def _refusal(name: str, titles: list[str]) -> str:
    plain = {_plain(title): title for title in reversed(titles)}
    holding = [title for title in titles if _plain(name) in _plain(title)]
    alike = difflib.get_close_matches(_plain(name), plain, _NEAR, cutoff=0.4)
    near = list(dict.fromkeys([*holding, *map(plain.__getitem__, alike)]))[:_NEAR]
    offer = "the nearest are" if near else "its names include"
    names = ", ".join(brief(title, 100) for title in near or titles[:_NEAR])
    return f"the tree has no section or document called {brief(name)}; {offer} {names}"
