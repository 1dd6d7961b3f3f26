"""A tree of summaries whose leaves tile the documents."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from sbc_lab.common import display
from sbc_lab.common.storage import StrPath
from sbc_lab.memwalker.search.index import Index
from sbc_lab.memwalker.tree.file import TreeParts, read_tree, write_tree
from sbc_lab.memwalker.tree.layout import Leaf, Shape
from sbc_lab.memwalker.tree.outline import OutlineEntry, outline_entries
from sbc_lab.text.document import Document

if TYPE_CHECKING:
    import pandas as pd

_SHOWN = 20  # rows of the outline in a notebook


@dataclass(frozen=True)
class Node:
    id: int
    parent: int | None
    children: tuple[int, ...]
    depth: int
    leaves: range  # the ids of the leaves at or below it
    summary: str
    title: str = ""  # of the section, or else the document, that is all of its text

    @property
    def titled_summary(self) -> str:
        return f"{self.title}: {self.summary}" if self.title else self.summary


class MemoryTree:
    """Made by `MemWalker.build`, `MemWalker.add` or `MemoryTree.load`.

    The leaves are nodes 0, 1, ... in reading order, a parent comes after its children, and the
    root is last. `summarizer` names the reader that wrote the summaries.
    """

    def __init__(
        self,
        documents: Sequence[Document],
        leaves: Sequence[Leaf],
        groups: Sequence[Sequence[int]],
        summaries: Sequence[str],
        summarizer: str,
        shape: Shape | None = None,
    ) -> None:
        self.documents, self.summarizer, self._shape = tuple(documents), summarizer, shape
        self.leaves = tuple(leaves)
        children = [*[()] * len(leaves), *map(tuple, groups)]
        below = [range(leaf, leaf + 1) for leaf in range(len(leaves))]
        for group in groups:
            below.append(range(below[group[0]].start, below[group[-1]].stop))
        parents = {child: node for node, group in enumerate(children) for child in group}
        depths = [0] * len(children)
        for node in reversed(range(len(children) - 1)):
            depths[node] = depths[parents[node]] + 1
        self._entries = list(outline_entries(self.documents, self.leaves, below))
        # A node can be all of a document and of nested sections. The outermost section names it.
        outer_last = sorted(self._entries, key=lambda entry: (entry.level > 0, -entry.level))
        titles = {entry.node: entry.title for entry in outer_last}
        self.nodes = tuple(
            Node(n, parents.get(n), children[n], depths[n], below[n], summary, titles.get(n, ""))
            for n, summary in enumerate(summaries)
        )
        self.root, self.depth = self.nodes[-1], max(depths)
        self.tokens = sum(leaf.tokens for leaf in leaves)

    def save(self, path: StrPath) -> None:
        """Write the tree, with its documents, as JSON."""
        write_tree(self.parts(), path)

    @classmethod
    def load(cls, path: StrPath) -> MemoryTree:
        """Open a saved tree. A damaged file, or one of a newer format, is refused."""
        return cls(*read_tree(path))

    def parts(self) -> TreeParts:
        groups = [node.children for node in self.nodes if node.children]
        summaries = [node.summary for node in self.nodes]
        return TreeParts(
            self.documents, self.leaves, groups, summaries, self.summarizer, self._shape
        )

    @cached_property
    def outline(self) -> pd.DataFrame:
        """The table of contents: a row a section, in reading order, with its node's summary.

        In a tree of several documents, each document has a row too, at level 0.
        """
        from sbc_lab.common.frames import text_frame

        rows = [(*entry, self.nodes[entry.node].summary) for entry in self._entries]
        frame = text_frame(rows, columns=[*OutlineEntry._fields, "summary"])
        return frame.astype({"node": "int64", "level": "int64", "page": "Int64"})

    @cached_property
    def frame(self) -> pd.DataFrame:
        """A row a node. One that spans several documents has no document, start or end."""
        from sbc_lab.common.frames import text_frame

        rows = []
        for node in self.nodes:
            below = self.leaves[node.leaves.start : node.leaves.stop]
            place = (self.documents[below[0].document].name, below[0].start, below[-1].end)
            rows.append(
                (
                    *(node.id, node.parent, node.depth, node.children, not node.children),
                    *(place if below[0].document == below[-1].document else [None] * 3),
                    *(sum(leaf.tokens for leaf in below), node.summary, node.title),
                )
            )
        columns = "node parent depth children leaf document start end tokens summary title"
        frame = text_frame(rows, columns=columns.split())
        return frame.astype(dict.fromkeys(["parent", "start", "end"], "Int64"))

    @cached_property
    def index(self) -> Index:
        spans = [(leaf.document, leaf.start, leaf.end) for leaf in self.leaves]
        return Index(self.documents, spans)

    def leaf_text(self, leaf: int) -> str:
        place = self.leaves[leaf]
        return self.documents[place.document].text[place.start : place.end]

    def ancestors(self, node: int) -> list[Node]:
        """From the root down to the node's parent."""
        above = []
        while (parent := self.nodes[node].parent) is not None:
            above.append(self.nodes[node := parent])
        return above[::-1]

    def __getstate__(self) -> dict[str, object]:
        """What is derived is made again in another process, not sent to it."""
        derived = ("index", "frame", "outline")
        return {key: value for key, value in vars(self).items() if key not in derived}

    def __eq__(self, other: object) -> bool:
        parts = ("documents", "leaves", "nodes")
        return isinstance(other, MemoryTree) and all(
            getattr(self, part) == getattr(other, part) for part in parts
        )

    def __hash__(self) -> int:
        return hash(self.root)

    def size_in_words(self) -> str:
        counted = display.counted
        return (
            f"{counted(len(self.leaves), 'leaf', 'leaves')}, depth {self.depth}, "
            f"{counted(self.tokens, 'token')} in {counted(len(self.documents), 'document')}"
        )

    def __repr__(self) -> str:
        return f"<MemoryTree: {self.size_in_words()}>"

    def _repr_html_(self) -> str:
        head = f"<b>Memory tree</b>: {self.size_in_words()}; summaries by "
        head += f"{display.escape(self.summarizer)}."
        if not self._entries:
            top = self.frame.iloc[[self.root.id, *self.root.children]]
            table = display.table(top[["node", "depth", "tokens", "summary"]], rows=9)
            return display.block(f"<p>{head} The root and its children:</p>{table}")
        # The outermost level, and the next ones while they are few or there is only a title above.
        outline = self.outline
        levels = outline["level"].value_counts().sort_index().cumsum()
        deepest = levels.index[(levels <= _SHOWN) | (levels.shift(fill_value=0) <= 1)].max()
        top = outline[outline["level"] <= deepest].dropna(axis="columns")
        table = display.table(top.drop(columns="document"), rows=_SHOWN)
        which = "Its outline" if len(top) == len(outline) else "The top of its outline"
        return display.block(f"<p>{head} {which}:</p>{table}")
