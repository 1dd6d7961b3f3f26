"""A name of its own for each document of a tree, so that a citation says which is meant."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sbc_lab.files.paths import document_names
from sbc_lab.text.document import Document


def named_apart(documents: Sequence[Document]) -> list[Document]:
    """Files of one name get their folders, as "2023/report.pdf". Other twins get "(2)"."""
    names = [document.name for document in documents]
    same_file_name: defaultdict[str, dict[int, Path]] = defaultdict(dict)
    for at, document in enumerate(documents):
        if document.source and (path := Path(document.source.path)).as_posix().endswith(names[at]):
            same_file_name[path.name][at] = path
    for paths in same_file_name.values():
        for at, name in zip(paths, document_names(list(paths.values())), strict=True):
            names[at] = max(names[at], name, key=len)
    taken, seen = set(names), Counter[str]()
    for at, name in enumerate(names):
        seen[name] += 1
        while seen[name] > 1 and (numbered := f"{name} ({seen[name]})") in taken:
            seen[name] += 1
        names[at] = numbered if seen[name] > 1 else name
    pairs = zip(documents, names, strict=True)
    return [own if own.name == name else replace(own, name=name) for own, name in pairs]
