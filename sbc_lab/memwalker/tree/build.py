"""Building a tree: cut the leaves, group them, and summarise each node from the bottom up."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from sbc_lab.common.errors import InputError, LabError, warn, whole_number
from sbc_lab.common.jobs import run_jobs
from sbc_lab.common.progress import progress
from sbc_lab.llm.model import Filtered
from sbc_lab.memwalker.readers import summaries as lexical
from sbc_lab.memwalker.readers.base import Cost, Reader
from sbc_lab.memwalker.tree.layout import cut_leaves, group_leaves
from sbc_lab.memwalker.tree.memory_tree import MemoryTree
from sbc_lab.text.document import Document, page_at
from sbc_lab.text.segments import Count, clip

WITHHELD = "(No summary.)"
_NAMED = 5  # filtered nodes that a warning names


def tree_shape(
    reader: Reader, segment_tokens: int | None, max_children: int | None
) -> tuple[int, int]:
    """The segment size and the most children, checked, with the reader's defaults for None."""
    sizes = reader.sizes()
    segment = sizes.segment if segment_tokens is None else segment_tokens
    children = sizes.children if max_children is None else max_children
    if whole_number(segment, "segment_tokens") > sizes.longest_segment:
        raise InputError(
            f"segment_tokens={segment} is too many for the {reader.window:,}-token window of "
            f"{reader.name}, which has room for {sizes.longest_segment:,}"
        )
    return int(segment), whole_number(children, "max_children", least=2)


def build_tree(
    documents: Sequence[Document], reader: Reader, summarizer: Reader, shape: tuple[int, int]
) -> tuple[MemoryTree, Cost]:
    """Sizes are in the tokens of `reader`, which will walk the tree."""
    if not any(document.text.strip() for document in documents):
        raise InputError("there is no text to build a tree of")
    (segment, children), count, sizes = shape, reader.count_tokens, reader.sizes()
    budget = max(1, min(sizes.summary, sizes.summary * sizes.children // children, segment // 2))
    leaves = [
        leaf
        for number, document in enumerate(progress(documents, "Cutting", unit="document"))
        for leaf in cut_leaves(document, number, segment, reader)
    ]
    groups = group_leaves(documents, leaves, children)
    bare = MemoryTree(documents, leaves, groups, [""] * (len(leaves) + len(groups)), "")
    index = bare.index  # made now, so that the first question is as quick as the rest
    if summarizer.extractive:
        tokens = [leaf.tokens for leaf in leaves]
        summaries, cost = lexical.summarize_tree(index, tokens, groups, budget, count)
    else:
        summaries, cost = _ModelSummaries(bare, summarizer, budget, count).write()
    tree = MemoryTree(documents, leaves, groups, summaries, summarizer.name)
    tree.index = index
    return tree, cost


class _ModelSummaries:
    """Has a model write the summaries, of as many nodes at once as it allows."""

    def __init__(self, tree: MemoryTree, summarizer: Reader, budget: int, count: Count) -> None:
        self.tree, self.summarizer, self.budget, self.count = tree, summarizer, budget, count
        self.summaries = [""] * len(tree.nodes)
        self.filtered: dict[int, Filtered] = {}

    def write(self) -> tuple[list[str], Cost]:
        threads, cost = self.summarizer.parallel, Cost()
        pool = ThreadPoolExecutor(threads, "summaries") if threads > 1 else None
        try:
            for height, level in enumerate(lexical.levels([n.children for n in self.tree.nodes])):
                label = "Summarising parents" if height else "Summarising leaves"
                jobs = [(node,) for node in level]
                done = dict(run_jobs(self._summarize, jobs, pool, label, len(jobs)))
                for number, (summary, spent) in done.items():
                    self.summaries[level[number]] = summary
                    cost += spent
                if len(self.filtered) > 1 and not cost.calls:
                    raise LabError(f"every leaf was filtered: {self.filtered[min(self.filtered)]}")
        finally:
            if pool:  # after a failure or an interrupt, nothing new starts and nothing is awaited
                pool.shutdown(wait=False, cancel_futures=True)
        if self.filtered:
            self._warn_of_filtered()
        return self.summaries, cost

    def _summarize(self, node: int) -> tuple[str, Cost]:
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
