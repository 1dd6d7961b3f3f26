"""Counting n-grams, a part of the corpus at a time.

A *part* is all the places that follow some range of words. Contexts of every length that end in
those words lie wholly in it, so a part is counted by itself, and the tables of the corpus are
those of its parts end to end. Nothing as large as the corpus is ever sorted or copied. A part takes
in all shards, and discounts come from the totals, so shards give the single corpus's probabilities.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sbc_lab.common.arrays import Ints, batches, run_starts, slices, tally
from sbc_lab.common.stopping import check_stop
from sbc_lab.sbc.corpus.knowledge_base import KnowledgeBase
from sbc_lab.sbc.rules.kneser_ney.table import Table, counts_of_counts, estimate_discounts

PLACES_A_PART = 1 << 17  # few enough for the processor's cache; a commoner word is a part alone


class Counted(NamedTuple):
    """One part of a `Table`, with its contexts and their parents numbered from 0.

    `counts` and `counts_of_counts` have a row for each way to count.
    """

    contexts: Ints
    grams: Ints
    counts: Ints
    counts_of_counts: Ints


def part_bounds(knowledge: KnowledgeBase) -> list[int]:
    """The first id of each part, and the id after the last part."""
    return [1, *(words.stop + 1 for words in batches(knowledge.counts, PLACES_A_PART))]


def windows(knowledge: KnowledgeBase, bounds: list[int], length: int) -> Iterator[Ints]:
    """For each part, an array with a column for each place and `length + 1` rows.

    Row 0 has the word at the place, row 1 the word before it, and so on, with zeros from the
    start of its document. Each index has a part's places together, in the order of their contexts.
    """
    indexes = knowledge.indexes
    cuts = ([index.rows_of(index.encode([word]))[0] for index in indexes] for word in bounds)
    for starts, stops in pairwise(cuts):
        check_stop()
        found = np.empty((length + 1, sum(stops) - sum(starts)), dtype=np.int32)
        filled = 0
        for index, start, stop in zip(indexes, starts, stops, strict=True):
            for some in slices(stop - start, PLACES_A_PART // 16):
                places = index.order[start:stop][some].astype(np.intp)
                for row in found[:, filled : filled + len(places)]:
                    row[:] = index.read(places)
                    places += row > 0
                filled += len(places)
        yield found


def count_part(windows: Ints, entries: Ints, size: int) -> list[Counted]:
    """Count what follows each length of context. Only the `size` dictionary words are outcomes."""
    radix = len(entries)
    words, *before = _in_context_order(windows, radix)
    outcomes, parents = entries.take(words), np.zeros(len(words), dtype=np.int64)
    new_context, within = np.zeros(len(words), dtype=bool), np.ones(len(words), dtype=bool)
    raw = []
    for furthest in before:
        new_context |= run_starts(furthest)
        first = np.flatnonzero(new_context & within)
        contexts = parents.take(first) * radix + furthest.take(first)
        parents = np.cumsum(new_context & within) - 1
        raw.append((contexts, *tally((parents * size + outcomes)[within & (outcomes >= 0)])))
        within = furthest > 0

    counted = []
    for length, (contexts, grams, counts) in enumerate(raw, start=1):
        whole = (contexts > contexts // radix * radix).take(
            grams // size
        )  # it lies within a document
        ways = np.zeros((1 + (length < len(raw)), len(grams)), dtype=np.int64)
        ways[0] = counts
        if length < len(raw):  # a gram's continuation count is how many longer grams end in it
            longer_contexts, longer, _ = raw[length]
            context = longer // size
            shortened = longer + ((longer_contexts // radix).take(context) - context) * size
            ways[1, whole] = tally(shortened)[1]
        frequencies = np.array([counts_of_counts(way * whole) for way in ways])
        counted.append(Counted(contexts, grams, ways, frequencies))
    return counted


def _in_context_order(windows: Ints, radix: int) -> Ints:
    """The places of several shards merged, by sorting on as many words as fit into one key."""
    keys, kinds = np.zeros(windows.shape[1], dtype=np.int64), 1
    for back in range(1, len(windows)):
        keys, kinds = keys * radix + windows[back], kinds * radix
        if kinds * radix >= 2**63 or back == len(windows) - 1:
            if (keys[1:] < keys[:-1]).any():
                order = np.argsort(keys, kind="stable")  # it merges runs that are in order
                windows, keys = windows.take(order, axis=1), keys.take(order)
            keys, kinds = np.cumsum(run_starts(keys)), len(keys) + 1
    return windows


def joined(parts: Iterator[list[Counted]], knowledge: KnowledgeBase, size: int) -> list[Table]:
    """The tables of the whole corpus, from its parts in order."""
    count_type = np.int32 if knowledge.size < 2**31 else np.int64
    tables: list[_GrowingTable] = []
    for part in parts:
        tables = tables or [_GrowingTable(size, count_type) for _ in part]
        parents = [0, *(table.context_count for table in tables)]
        for table, counted, earlier in zip(tables, part, parents, strict=False):
            table.add(counted, earlier * (knowledge.unknown + 1))
    return [table.finished() for table in tables]


class _GrowingTable:
    """A bytearray grows in place, where joining arrays would hold everything twice."""

    def __init__(self, size: int, count_type: type[np.integer]) -> None:
        self._size, self._count_type, self.context_count = size, count_type, 0
        self._contexts, self._grams, self._counts = bytearray(), bytearray(), bytearray()
        self._counts_of_counts: list[Ints] = []

    def add(self, part: Counted, first_key: int) -> None:
        self._contexts += (part.contexts + first_key).data
        self._grams += (part.grams + self.context_count * self._size).data
        self._counts += part.counts.T.astype(self._count_type, order="C").data
        self._counts_of_counts.append(part.counts_of_counts)
        self.context_count += len(part.contexts)

    def finished(self) -> Table:
        discounts = np.array(list(map(estimate_discounts, np.sum(self._counts_of_counts, axis=0))))
        contexts, grams = (np.frombuffer(keys, np.int64) for keys in (self._contexts, self._grams))
        counts = np.frombuffer(self._counts, self._count_type).reshape(-1, len(discounts)).T
        return Table(contexts, grams, counts, discounts, self._size)
