"""The shape of a tree, before any summary: where its leaves are cut, and how they are grouped.

Every heading starts a leaf, so a leaf lies within one section. A section of several leaves is a
node, whose children are its own leaves and its subsections; so is a document. Where those are too
many for one node, they are grouped under nodes that have no title.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from sbc_lab.memwalker.readers.base import Reader
from sbc_lab.text.document import Document
from sbc_lab.text.segments import cut

_DEEPEST_SECTION = 12  # a level below this starts a leaf, but is no node of its own


class Shape(NamedTuple):
    """The most tokens in a leaf, and the most children of a node."""

    segment: int
    children: int


@dataclass(frozen=True)
class Leaf:
    """`document` is a position in the tree's documents."""

    document: int
    start: int
    end: int
    tokens: int


def cut_leaves(document: Document, number: int, budget: int, reader: Reader) -> Iterator[Leaf]:
    """The leaves of the document at position `number`."""
    text, sections = document.text, document.sections
    count = reader.counter(text, budget)
    bodies = {section.start: section.body for section in sections}
    edges = sorted({0, len(text), *bodies, *(section.end for section in sections)})
    for span in pairwise(edges):
        for start, end, tokens in cut(text, span, budget, count, body=bodies.get(span[0], 0)):
            if count != reader.count_tokens:  # it may have been an estimate
                tokens = reader.count_tokens(text[start:end])
            yield Leaf(number, start, end, tokens)


def leaves_between(leaves: Sequence[Leaf], document: int, start: int, end: int) -> range:
    """The leaves that start within a span of a document."""
    first, stop = (
        bisect_left(leaves, (document, edge), key=lambda leaf: (leaf.document, leaf.start))
        for edge in (start, end)
    )
    return range(first, stop)


def group_leaves(
    documents: Sequence[Document], leaves: Sequence[Leaf], most: int
) -> list[list[int]]:
    """The children of each parent. Parents are numbered on from the leaves, the root last."""
    parts = [range(len(leaves))]  # the leaves of all, each document and each section, outer first
    for number, document in enumerate(documents):
        spans = [(s.start, s.end) for s in document.sections if s.level <= _DEEPEST_SECTION]
        parts += [
            leaves_between(leaves, number, *span) for span in [(0, len(document.text)), *spans]
        ]
    groups: list[list[int]] = []
    # For each leaf, the largest node so far that starts with it, and the leaf after that node.
    largest = [(leaf, leaf + 1) for leaf in range(len(leaves))]
    for part in reversed(parts):
        level, leaf = [], part.start
        while leaf < part.stop:
            node, leaf = largest[leaf]
            level.append(node)
        while len(level) > 1:
            new, left_over = _balanced(level, most)
            first = len(leaves) + len(groups)
            level = [*range(first, first + len(new)), *left_over]
            groups += new
        if level:
            largest[part.start] = (level[0], part.stop)
    return groups


def _balanced(nodes: list[int], most: int) -> tuple[list[list[int]], list[int]]:
    """The fewest groups, differing by at most one, and any odd node that pairs leave over.

    The larger groups come first, so appending to a long text regroups only its last nodes.
    """
    number = -(-len(nodes) // most)
    size, larger = divmod(len(nodes), number)
    cuts = accumulate((size + (at < larger) for at in range(number)), initial=0)
    groups = [nodes[start:end] for start, end in pairwise(cuts)]
    return (groups[:-1], groups[-1]) if len(groups[-1]) == 1 else (groups, [])
