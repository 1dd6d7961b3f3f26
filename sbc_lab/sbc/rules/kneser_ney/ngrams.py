"""Interpolated modified Kneser-Ney (Chen and Goodman): a table for each length of context.

The outcomes are the dictionary's words: an n-gram that ends in any other word is not counted,
though any word can be context. A model's longest context uses *raw* counts. Shorter ones use
*continuation* counts: how many different words came before, the start of a document being one.
"""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import Executor

import numpy as np

from sbc_lab.common.arrays import Floats, Ints
from sbc_lab.common.jobs import in_order, run_jobs
from sbc_lab.sbc.corpus.knowledge_base import KnowledgeBase
from sbc_lab.sbc.corpus.search import Queries
from sbc_lab.sbc.rules.kneser_ney import counting
from sbc_lab.sbc.rules.kneser_ney.chain import Chain
from sbc_lab.sbc.rules.kneser_ney.table import Table, counts_of_counts, estimate_discounts, find
from sbc_lab.sbc.rules.one_at_a_time import OneAtATime

RAW, CONTINUATION = 0, 1
IDS_AT_ONCE = 1 << 22


class NgramTables:
    """`tables[i]` is for contexts of i + 1 words. They are counted when first needed.

    A context's key is its parent's number times `radix`, plus the id of its furthest word. That
    id is 0 where the parent starts a document; such a context only serves continuation counts.
    """

    def __init__(
        self, knowledge: KnowledgeBase, entries: Ints, size: int, executor: Executor | None = None
    ) -> None:
        self.knowledge, self.entries, self.size, self._executor = knowledge, entries, size, executor
        self.radix = knowledge.unknown + 1
        self.tables: list[Table] = []
        self.unigrams = np.zeros((0, size + 1))  # a row for each way to count; see `Chain`
        self._counting = OneAtATime()

    def count_up_to(self, length: int) -> None:
        """Make the tables for contexts of up to `length` words, if there are fewer."""
        if len(self.tables) >= length:
            return
        with self._counting:
            if len(self.tables) < length:  # another thread may have made them meanwhile
                tables = self._count(length)
                self.unigrams, self.tables = self._unigrams(tables[0]), tables

    def _count(self, length: int) -> list[Table]:
        knowledge, bounds = self.knowledge, counting.part_bounds(self.knowledge)
        jobs = (
            (part, self.entries, self.size) for part in counting.windows(knowledge, bounds, length)
        )
        executor = self._executor if len(knowledge.shards) > 1 else None
        parts = run_jobs(counting.count_part, jobs, executor, "Counting n-grams", len(bounds) - 1)
        return counting.joined(in_order(parts), knowledge, self.size)

    def _unigrams(self, pairs: Table) -> Floats:
        """The empty context, which backs off to an equal share for every dictionary word."""
        counts = np.zeros((2, self.size + 1), dtype=np.int64)
        counts[RAW, self.entries[1:-1]] = self.knowledge.counts
        for ids in self.knowledge.pieces(IDS_AT_ONCE, 1):
            counts[CONTINUATION, self.entries[ids[1:][ids[:-1] == 0]]] = 1
        counts[CONTINUATION] += np.bincount(pairs.grams % self.size, minlength=self.size + 1)
        counts[:, -1] = 0  # it took the words outside the dictionary, whose entry is -1
        rows = []
        for row in counts:
            discounts = estimate_discounts(counts_of_counts(row))
            taken, total = discounts[np.minimum(row, 3)], row.sum()
            freed = taken.sum() / total if total else 1.0
            rows.append((row - taken) / max(total, 1) + freed / self.size)
        return np.array(rows)

    def contexts(self, ids: Ints, stop: Ints, lengths: Ints) -> Iterator[Ints]:
        """The numbers of the contexts of 1, 2, ... words that end at each `stop` (-1: unseen)."""
        longest = int(lengths.max(initial=0))
        self.count_up_to(max(longest, 1))
        numbers = np.zeros(len(stop), dtype=np.int64)
        for back, table in enumerate(self.tables[:longest], start=1):
            live = np.flatnonzero((numbers >= 0) & (lengths >= back))
            keys = numbers[live] * self.radix + ids[stop[live] - back]
            numbers = np.full(len(stop), -1)
            numbers[live] = find(table.contexts, keys)
            yield numbers

    def chain(self, queries: Queries, k: int | Ints) -> Chain:
        """The model of a window of `k` words; for a shorter query, that of its own length."""
        self.count_up_to(int(np.max(k, initial=1)))  # all at once, however short these queries are
        lengths = np.minimum(queries.stop - queries.start, k)
        return self.chain_of(queries.ids, queries.stop, lengths, True)

    def chain_of(self, ids: Ints, stop: Ints, lengths: Ints, raw: np.ndarray | bool) -> Chain:
        """The chain of the words before each `stop`. Where `raw`, they are a whole model's."""
        ways = [
            np.where(raw & (lengths == length), RAW, CONTINUATION)
            for length in range(int(lengths.max(initial=0)) + 1)
        ]
        found = enumerate(self.contexts(ids, stop, lengths))
        levels = [self.tables[at].lists(numbers, ways[at + 1]) for at, numbers in found]
        return Chain(self.unigrams, ways[0], levels)

    def state(self) -> dict[str, np.ndarray]:
        state = {"ngrams.unigrams": self.unigrams} if self.tables else {}
        for length, table in enumerate(self.tables, start=1):
            state |= table.arrays(f"ngrams.{length}")
        return state

    def restore(self, state: dict[str, np.ndarray]) -> None:
        tables: list[Table] = []
        while f"ngrams.{len(tables) + 1}.grams" in state:
            tables.append(Table.restored(state, f"ngrams.{len(tables) + 1}"))
        if len(tables) > len(self.tables):
            self.unigrams, self.tables = state["ngrams.unigrams"], tables
