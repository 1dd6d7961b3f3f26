"""Keeping a walk to one section or document."""

import difflib
from collections.abc import Callable, Iterator
from pathlib import PurePath

import numpy as np

from sbc_lab.common.errors import InputError, brief
from sbc_lab.memwalker.search.english import LABEL
from sbc_lab.memwalker.search.layout import Place
from sbc_lab.memwalker.search.terms import words
from sbc_lab.memwalker.search.words import Mask
from sbc_lab.memwalker.tree.memory_tree import MemoryTree

_NEAR = 5  # names that a refusal offers


def leaves_within(tree: MemoryTree, name: str) -> Mask:
    """The leaves of every section or document of that name."""
    if not isinstance(name, str) or not name.strip():
        raise InputError(
            f"within must be a section's title or a document's name, not {brief(name)}"
        )
    named = list(_named_places(tree))
    wanted = _plain(name)
    ways: tuple[Callable[[str], bool], ...] = (
        lambda title: title == name,
        lambda title: bool(wanted) and _plain(title) == wanted,
        lambda title: bool(wanted) and wanted in map(_plain, _short_forms(title)),
    )
    for matches in ways:
        if places := [place for title, place in named if matches(title)]:
            break
    else:
        raise InputError(_refusal(name, list(dict.fromkeys(title for title, _ in named))))
    documents, starts, ends = np.array([(x.document, x.start, x.end) for x in tree.leaves]).T
    inside = np.zeros(len(tree.leaves), bool)
    for document, start, end in places:
        inside |= (documents == document) & (starts < end) & (start < ends)
    return inside


def _named_places(tree: MemoryTree) -> Iterator[tuple[str, Place]]:
    for number, document in enumerate(tree.documents):
        yield document.name, (number, 0, len(document.text))
        for section in document.sections:
            yield section.title, (number, section.start, section.end)


def _plain(name: str) -> str:
    return " ".join(words(name))


def _short_forms(title: str) -> list[str]:
    """ "Chapter V. Advice" goes by "Chapter V" and "Advice"; "2020/a.pdf" by "a.pdf" and "a"."""
    if label := LABEL.match(title):
        return [label[0], title[label.end() :]]
    path = PurePath(title)
    return [path.name, path.stem] if path.suffix[1:].isalnum() else []


def _refusal(name: str, titles: list[str]) -> str:
    plain = {_plain(title): title for title in reversed(titles)}
    holding = [title for title in titles if _plain(name) in _plain(title)]
    alike = difflib.get_close_matches(_plain(name), plain, _NEAR, cutoff=0.4)
    near = list(dict.fromkeys([*holding, *map(plain.__getitem__, alike)]))[:_NEAR]
    offer = "the nearest are" if near else "its names include"
    names = ", ".join(brief(title, 100) for title in near or titles[:_NEAR])
    return f"the tree has no section or document called {brief(name)}; {offer} {names}"
