"""Building a tree: cut the leaves, group them, and summarise each node from the bottom up."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from sbc_lab.common.errors import InputError, LabError, warn, whole_number
from sbc_lab.common.jobs import run_jobs, threads
from sbc_lab.common.progress import progress
from sbc_lab.llm.model import Filtered
from sbc_lab.memwalker.readers import summaries as lexical
from sbc_lab.memwalker.readers.base import Cost, Reader
from sbc_lab.memwalker.tree.layout import Leaf, Shape, cut_leaves, group_leaves
from sbc_lab.memwalker.tree.memory_tree import MemoryTree
from sbc_lab.memwalker.tree.names import named_apart
from sbc_lab.text.document import Document, page_at
from sbc_lab.text.segments import Count, clip

WITHHELD = "(No summary.)"
_NAMED = 5  # filtered nodes that a warning names


def tree_shape(reader: Reader, segment_tokens: int | None, max_children: int | None) -> Shape:
    """The segment size and the most children, checked, with the reader's defaults for None."""
    sizes = reader.sizes()
    segment = sizes.segment if segment_tokens is None else segment_tokens
    children = sizes.children if max_children is None else max_children
    if whole_number(segment, "segment_tokens") > sizes.longest_segment:
        raise InputError(
            f"segment_tokens={segment} is too many for the {reader.window:,}-token window of "
            f"{reader.name}, which has room for {sizes.longest_segment:,}"
        )
    return Shape(int(segment), whole_number(children, "max_children", least=2))


def build_tree(
    documents: Sequence[Document], reader: Reader, summarizer: Reader, shape: Shape
) -> tuple[MemoryTree, Cost]:
    """Sizes are in the tokens of `reader`, which will walk the tree."""
    if not any(document.text.strip() for document in documents):
        raise InputError("there is no text to build a tree of")
    bare = _bare_tree(documents, list(_cut(documents, 0, reader, shape)), shape)
    budget, count = _summary_budget(reader, shape), reader.count_tokens
    if summarizer.extractive:
        tokens, groups = [leaf.tokens for leaf in bare.leaves], bare.parts().groups
        summaries, cost = lexical.summarize_tree(bare.index, tokens, groups, budget, count)
    else:
        summaries, cost = _Summaries(bare, summarizer, budget, count, {}).write()
    return _with_summaries(bare, summaries, summarizer.name), cost


def add_to_tree(
    tree: MemoryTree, documents: Sequence[Document], reader: Reader, summarizer: Reader
) -> MemoryTree:
    """A tree with those documents that `tree` lacks. Each node that stays keeps its summary."""
    again = {(_file_name(document), document.text): document for document in documents}
    old = [_found_again(own, again.get((_file_name(own), own.text))) for own in tree.documents]
    held = {(_file_name(document), document.text) for document in tree.documents}
    if not (new := [d for d in documents if (_file_name(d), d.text) not in held]):
        return MemoryTree(*tree.parts()._replace(documents=old))
    places = {own.source.path if own.source else own.name for own in old}
    for document in new:
        if document.source and places & {document.source.path, document.name}:
            warn(f"{document.name} has changed: the tree now holds both versions")
    if not any(document.text.strip() for document in new):
        raise InputError("there is no text to add to the tree")
    shape = tree.parts().shape or tree_shape(reader, None, None)
    shape = shape._replace(segment=min(shape.segment, reader.sizes().longest_segment))
    known, first = {node.leaves: node.summary for node in tree.nodes}, len(tree.leaves)
    if summarizer.extractive:  # it is far quicker over a whole tree than node by node
        for node in build_tree(new, reader, summarizer, shape)[0].nodes:
            known[range(first + node.leaves.start, first + node.leaves.stop)] = node.summary
    leaves = [*tree.leaves, *_cut(new, len(tree.documents), reader, shape)]
    bare = _bare_tree([*old, *new], leaves, shape)
    budget = _summary_budget(reader, shape)
    summaries, _ = _Summaries(bare, summarizer, budget, reader.count_tokens, known).write()
    names = dict.fromkeys([*tree.summarizer.split(" and "), summarizer.name])
    return _with_summaries(bare, summaries, " and ".join(names))


def _file_name(document: Document) -> str:
    return Path(document.source.path if document.source else document.name).name


def _found_again(held: Document, given: Document | None) -> Document:
    """A file that was moved, or that an early release read, is now known by its present place."""
    if given is None or given.source is None:
        return held
    return replace(held, source=given.source, page_labels=given.page_labels)


def _cut(documents: Sequence[Document], first: int, reader: Reader, shape: Shape) -> Iterator[Leaf]:
    for number, document in enumerate(progress(documents, "Cutting", unit="document"), first):
        yield from cut_leaves(document, number, shape.segment, reader)


def _bare_tree(documents: Sequence[Document], leaves: Sequence[Leaf], shape: Shape) -> MemoryTree:
    groups = group_leaves(documents, leaves, shape.children)
    summaries = [""] * (len(leaves) + len(groups))
    return MemoryTree(named_apart(documents), leaves, groups, summaries, "", shape)


def _with_summaries(bare: MemoryTree, summaries: list[str], summarizer: str) -> MemoryTree:
    tree = MemoryTree(*bare.parts()._replace(summaries=summaries, summarizer=summarizer))
    tree.index = bare.index  # made now, so that the first question is as quick as the rest
    return tree


def _summary_budget(reader: Reader, shape: Shape) -> int:
    sizes = reader.sizes()
    shared = sizes.summary * sizes.children // shape.children
    return max(1, min(sizes.summary, shared, shape.segment // 2))


class _Summaries:
    """Has a reader summarise node by node, and as many at once as it allows.

    `known` has the summaries that need no writing, by the leaves under their nodes.
    """

    def __init__(
        self,
        tree: MemoryTree,
        summarizer: Reader,
        budget: int,
        count: Count,
        known: Mapping[range, str],
    ) -> None:
        self.tree, self.summarizer, self.budget, self.count = tree, summarizer, budget, count
        self.known = known
        self.summaries = [""] * len(tree.nodes)
        self.filtered: dict[int, Filtered] = {}

    def write(self) -> tuple[list[str], Cost]:
        cost = Cost()
        with threads(self.summarizer.parallel, "summaries") as pool:
            for height, level in enumerate(lexical.levels([n.children for n in self.tree.nodes])):
                label = "Summarising parents" if height else "Summarising leaves"
                jobs = [(node,) for node in level]
                done = dict(run_jobs(self._summarize, jobs, pool, label, len(jobs)))
                for number, (summary, spent) in done.items():
                    self.summaries[level[number]] = summary
                    cost += spent
                if len(self.filtered) > 1 and not cost.calls:
                    raise LabError(f"every leaf was filtered: {self.filtered[min(self.filtered)]}")
        if self.filtered:
            self._warn_of_filtered()
        return self.summaries, cost

    def _summarize(self, node: int) -> tuple[str, Cost]:
        if (known := self.known.get(self.tree.nodes[node].leaves)) is not None:
            return known, Cost()
        children = self.tree.nodes[node].children
        parts = [self.summaries[child] for child in children if self.summaries[child]]
        text = "\n\n".join(parts) if children else self.tree.leaf_text(node)
        if not text.strip():
            return "", Cost()
        # Text that fits is its own summary: short summaries joined, a heading, a short section.
        if children or self.tree.documents[self.tree.leaves[node].document].sections:
            whole = text if children else " ".join(text.split())
            if self.count(whole) <= self.budget:
                return whole, Cost()
        try:
            if children:
                return self.summarizer.summarize_children(parts, self.budget, self.count)
            return self.summarizer.summarize(text, self.budget, self.count)
        except Filtered as error:
            self.filtered[node] = error
            # Its own words would have every node above it filtered too.
            return clip(WITHHELD, self.budget, self.count), Cost()

    def _warn_of_filtered(self) -> None:
        places = []
        for node in sorted(self.filtered)[:_NAMED]:
            first = self.tree.leaves[self.tree.nodes[node].leaves.start]
            document = self.tree.documents[first.document]
            page = page_at(document, first.start)
            where = f"page {page}" if page else f"character {first.start:,}"
            kind = "node" if self.tree.nodes[node].children else "leaf"
            places.append(f"{kind} {node} ({document.name}, from {where})")
        more = len(self.filtered) - len(places)
        warn(
            f"{', '.join(places)}{f' and {more:,} more' if more else ''} got no summary: "
            f"{self.filtered[min(self.filtered)]}"
        )
