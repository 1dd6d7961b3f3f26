"""A tree as versioned JSON. Opening checks a checksum, then every rule that a tree keeps.

Version 2 adds each document's sections. A document of version 1 has none, whatever its text looks
like, since its leaves were cut without regard to them. Version 3 adds the sizes that the tree was
built with, and each document's fields, printed page numbers and file. That file's path is written
from the tree's own folder, so a folder that holds both can be moved or handed on.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any, NamedTuple

from sbc_lab.common.envelope import Envelope, digest
from sbc_lab.common.storage import StrPath, as_path
from sbc_lab.files.saving import FileKind, save_json_lines
from sbc_lab.files.unpack import read_chunks
from sbc_lab.memwalker.tree.layout import Leaf, Shape
from sbc_lab.text.document import Document, SourceFile, document_from_record, document_record
from sbc_lab.text.meta import meta_from_json, meta_to_json

_ENVELOPE = Envelope("tree", 3, lambda whole, _: digest(whole["tree"]), "sbc-lab memory tree")
_KIND = FileKind(
    "a saved tree", (".json", ".jsonl"), rb'\s*\{[^{]*"format": ?"sbc-lab memory tree"'
)
_MAX_DEPTH = 256


class TreeParts(NamedTuple):
    """What a `MemoryTree` is made from."""

    documents: Sequence[Document]
    leaves: Sequence[Leaf]
    groups: Sequence[Sequence[int]]
    summaries: Sequence[str]
    summarizer: str
    shape: Shape | None


def tree_record(parts: TreeParts, folder: Path = Path()) -> dict[str, Any]:
    return {
        "summarizer": parts.summarizer,
        "documents": [_document_record(document, folder) for document in parts.documents],
        "leaves": [list(astuple(leaf)) for leaf in parts.leaves],
        "groups": list(map(list, parts.groups)),
        "summaries": list(parts.summaries),
        "shape": parts.shape,
    }


def _document_record(document: Document, folder: Path) -> dict[str, Any]:
    record = document_record(document) | {"page_labels": document.page_labels}
    if source := document.source:
        with suppress(ValueError):  # it is on another drive
            source = source._replace(path=Path(os.path.relpath(source.path, folder)).as_posix())
    return record | {"source": source, "meta": meta_to_json(document.meta)}


def _document(record: dict[str, Any], folder: Path) -> Document:
    document = document_from_record({"sections": []} | record)
    labels, source = tuple(record.get("page_labels", ())), record.get("source")
    _require(all(isinstance(text, str) for text in [*labels, *(source or ())]), "a text is wrong")
    source = source and SourceFile(os.path.abspath(folder / source[0]), source[1])
    meta = meta_from_json(record.get("meta", "{}"))
    return replace(document, page_labels=labels, source=source, meta=meta)


def write_tree(parts: TreeParts, path: StrPath) -> None:
    file = as_path(path)
    save_json_lines(file, _KIND, [_ENVELOPE.seal({"tree": tree_record(parts, file.parent)}, file)])


def read_tree(path: StrPath) -> TreeParts:
    file = as_path(path)
    whole = _ENVELOPE.open(b"".join(read_chunks(file)), file)
    try:
        return tree_parts(whole["tree"], file.parent)
    except KeyError as error:
        raise _ENVELOPE.damaged(file, f"it lacks {error}") from error
    except (ValueError, TypeError, IndexError) as error:
        raise _ENVELOPE.damaged(file, error) from error


def tree_parts(record: dict[str, Any], folder: Path = Path()) -> TreeParts:
    """The reverse of `tree_record`, for a record of any version."""
    documents = [_document(own, folder) for own in record["documents"]]
    shape = Shape(*record["shape"]) if record.get("shape") else None
    groups, summaries = record["groups"], record["summaries"]
    rows = [*record["leaves"], *groups, shape or (), *(document.pages for document in documents)]
    _require(all(type(n) is int and n >= 0 for row in rows for n in row), "a number is wrong")
    _require(all(isinstance(s, str) for s in [record["summarizer"], *summaries]), "a text is wrong")
    leaves = [Leaf(*row) for row in record["leaves"]]
    _require(bool(leaves) and len(summaries) == len(leaves) + len(groups), "a node has no summary")
    _check_leaves(documents, leaves)
    _check_groups(len(leaves), groups)
    return TreeParts(documents, leaves, groups, summaries, record["summarizer"], shape)


def _check_leaves(documents: list[Document], leaves: list[Leaf]) -> None:
    reached, last = [0] * len(documents), 0
    for leaf in leaves:
        tiles = last <= leaf.document and reached[leaf.document] == leaf.start < leaf.end
        _require(tiles, "its leaves do not tile the text")
        reached[leaf.document], last = leaf.end, leaf.document
    _require(reached == [len(d.text) for d in documents], "its leaves do not tile the text")
    starts = {(leaf.document, leaf.start) for leaf in leaves}
    headings = {(n, section.start) for n, d in enumerate(documents) for section in d.sections}
    _require(headings <= starts, "a leaf crosses a heading")


def _check_groups(leaves: int, groups: list[list[int]]) -> None:
    children = sorted(child for group in groups for child in group)
    ordered = all(len(g) > 1 and max(g) < node for node, g in enumerate(groups, leaves))
    one_root = children == list(range(leaves + len(groups) - 1))
    _require(ordered and one_root, "its nodes do not form a tree")
    below, heights = [range(leaf, leaf + 1) for leaf in range(leaves)], [0] * leaves
    for group in groups:
        in_order = [below[c].stop for c in group[:-1]] == [below[c].start for c in group[1:]]
        _require(in_order, "its nodes are out of order")
        below.append(range(below[group[0]].start, below[group[-1]].stop))
        heights.append(1 + max(heights[child] for child in group))
    _require(heights[-1] <= _MAX_DEPTH, f"it is deeper than the limit of {_MAX_DEPTH} levels")


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)
