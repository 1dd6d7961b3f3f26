"""Steps 1 and 2 of the rule: find a query's last words, and back off until they have candidates."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sbc_lab.common.arrays import Ints, batches, distinct, expand, owners, slices, tally
from sbc_lab.sbc.corpus import long_matches
from sbc_lab.sbc.corpus.knowledge_base import OVERLAP, KnowledgeBase, Shard
from sbc_lab.sbc.corpus.long_matches import RowRanges
from sbc_lab.sbc.corpus.suffix_array import SuffixArray

SIDE_BY_SIDE = 32  # a match longer than this is a copied passage, and is left to `long_matches`
ROWS_AT_ONCE = 1 << 21
ROWS_A_SEARCH = 300  # a pass over this many rows costs about as much as one long match


class LongestMatch:
    """One query's match: `k` words (0 for none) with `count` candidates, in a range per shard."""

    def __init__(self, knowledge: KnowledgeBase, query: Sequence[str], k: int | None) -> None:
        self.knowledge, self.query, self.window = knowledge, query, k
        reach, ids, context = knowledge.reach(k), knowledge.ids, []
        for word in reversed(query if reach is None else query[-reach:]):
            if (number := ids.get(word)) is None:
                break
            context.append(number)
        self._pattern = pattern = knowledge.indexes[0].encode(context)
        self._keep_longest([index.longest(pattern) for index in knowledge.indexes])

    def _keep_longest(self, found: list[tuple[int, int, int]]) -> None:
        self.k = longest = max(found)[0]
        self.ranges = [(lo, hi) if length == longest else (0, 0) for length, lo, hi in found]
        self.count = sum([hi - lo for lo, hi in self.ranges])

    def extended(self) -> LongestMatch:
        """The match once a word has been appended to `query`, without reading all of it again."""
        return _Extended(self, self._pattern)

    @cached_property
    def candidates(self) -> tuple[Ints, Ints]:
        """The distinct candidates' ids, ascending, and their counts."""
        return count_words(self.knowledge, self.ranges)

    def first_position(self) -> int:
        """The stream position of the earliest candidate."""
        pairs = zip(self.knowledge.shards, self.ranges, strict=True)
        return next(s.stop - 1 - int(s.rows.order[lo:hi].max()) for s, (lo, hi) in pairs if lo < hi)

    def positions(self) -> Ints:
        """Each candidate's stream position, ascending."""
        pairs = zip(self.knowledge.shards, self.ranges, strict=True)
        places = [s.stop - 1 - s.rows.order[lo:hi].astype(np.int64) for s, (lo, hi) in pairs]
        return np.sort(np.concatenate(places))


class _Extended(LongestMatch):
    """A match is at most one word longer than that of the query without its last word."""

    def __init__(self, shorter: LongestMatch, context: bytes) -> None:
        self.knowledge, self.query, self.window = shorter.knowledge, shorter.query, shorter.window
        knowledge, index = self.knowledge, self.knowledge.indexes[0]
        kept = min(shorter.k, (knowledge.reach(self.window) or shorter.k + 1) - 1)
        word = knowledge.ids.get(self.query[-1], knowledge.unknown)
        self._pattern = pattern = index.encode([word]) + context[: kept * index.width]
        if len(shorter.ranges) == 1 and shorter.count <= SIDE_BY_SIDE < kept:
            # In a copied passage, the last few words already have only the rows that go on.
            places = index.order[slice(*shorter.ranges[0])]
            places = places[(index.read(places) == word) & (places > 0)]
            lo, hi = index.rows_of(pattern[: SIDE_BY_SIDE * index.width])
            if 0 < hi - lo == np.count_nonzero(index.read(places - 1)):
                self._keep_longest([(kept + 1, lo, hi)])
                return
        self._keep_longest([index.longest(pattern) for index in knowledge.indexes])


def count_words(knowledge: KnowledgeBase, ranges: Sequence[tuple[int, int]]) -> tuple[Ints, Ints]:
    """The distinct words in one range of each shard, and their counts."""
    pieces = (
        index.words(slice(lo + part.start, lo + part.stop))
        for index, (lo, hi) in zip(knowledge.indexes, ranges, strict=True)
        for part in slices(hi - lo, ROWS_AT_ONCE)
    )
    if sum(hi - lo for lo, hi in ranges) < knowledge.unknown:
        return tally(np.concatenate([np.zeros(0, dtype=np.int64), *pieces]))
    counts = np.zeros(knowledge.unknown, dtype=np.int64)
    for piece in pieces:
        counts += np.bincount(piece, minlength=knowledge.unknown)
    return np.flatnonzero(counts), counts[counts > 0]


class Queries(NamedTuple):
    """Many queries as spans of one list of words, so that a document's prefixes share theirs."""

    words: Sequence[str]
    ids: Ints
    start: Ints
    stop: Ints

    @classmethod
    def of(cls, knowledge: KnowledgeBase, words: Sequence[str], stops: Sequence[int]) -> Queries:
        """Queries that lie end to end in `words`."""
        bounds = np.array([0, *stops], dtype=np.int64)
        return cls(words, knowledge.encode(words), bounds[:-1], bounds[1:])

    def take(self, which: Ints | slice) -> Queries:
        return Queries(self.words, self.ids, self.start[which], self.stop[which])

    def lengths(self, k: int | None) -> Ints:
        """How many words of each query a window of `k` holds."""
        whole = self.stop - self.start
        return whole if k is None else np.minimum(whole, min(k, len(self.ids)))


def descend(
    index: SuffixArray, queries: Queries, k: int | None
) -> Iterator[tuple[Ints, Ints, Ints]]:
    """For contexts of 1, 2, ... `k` words: which queries match, and their rows' lo and hi."""
    lengths = queries.lengths(k)
    live: Ints = np.arange(len(lengths))
    lo: Ints = np.zeros(len(live), dtype=np.int64)
    hi: Ints = lo + len(index.order)
    for back in range(1, int(lengths.max(initial=0)) + 1):
        going = lengths[live] >= back
        live = live[going]
        lo, hi = index.narrow(lo[going], hi[going], queries.ids[queries.stop[live] - back], back)
        matched = lo < hi
        live, lo, hi = live[matched], lo[matched], hi[matched]
        if not len(live):
            return
        yield live, lo, hi


def longest_in(shard: Shard, index: SuffixArray, queries: Queries, k: int | None) -> RowRanges:
    """Each query's longest match of up to `k` words, in a shard's rows or its `Endings`."""
    limits = queries.lengths(k)
    found = _side_by_side(index, queries, min(k or SIDE_BY_SIDE, SIDE_BY_SIDE))
    deep = np.flatnonzero((found.length == SIDE_BY_SIDE) & (limits > SIDE_BY_SIDE))
    if not len(deep):
        return found
    if long_matches.are_few(shard.rows, queries.stop[deep], limits[deep]):
        found.put(deep, long_matches.each(index, queries.ids, queries.stop[deep], limits[deep]))
        return found
    # Doubling compares rows, and a shard's lead-in has none. A match this long is clear of it.
    size = OVERLAP if shard.start else SIDE_BY_SIDE
    if size > SIDE_BY_SIDE:
        found.put(deep, _side_by_side(index, queries.take(deep), min(k or size, size)))
        deep = np.flatnonzero((found.length == size) & (limits > size))
    if not len(deep):
        return found
    stops, limits = queries.stop[deep], limits[deep]
    first = int((stops - limits).min())
    windows = RowRanges(*np.zeros((3, stops.max() + 1 - first), dtype=np.int64))
    if index is shard.rows:
        windows.put(stops - first, found.take(deep))
    rest = np.flatnonzero(windows.length == 0)
    prefixes = queries._replace(start=np.full_like(rest, first), stop=rest + first)
    windows.put(rest, _side_by_side(shard.rows, prefixes, size))
    doubling = long_matches.Doubling(shard.rows, windows, size, int(limits.max()))
    found.put(deep, doubling.extend(index, found.take(deep), stops - first, limits))
    return found


def _longest_of_prefixes(shard: Shard, queries: Queries) -> RowRanges:
    """`longest_in` with no limit, which skips most of a copied text. The shard has no lead-in."""
    sample, texts = long_matches.sample_of_prefixes(queries.start, queries.stop, SIDE_BY_SIDE)
    found = RowRanges(*np.full((3, len(queries.stop)), -1))
    found.put(sample, longest_in(shard, shard.rows, queries.take(sample), None))
    found.put(*long_matches.between(shard.rows, sample, texts, found.take(sample)))
    rest = np.flatnonzero(found.length < 0)
    found.put(rest, longest_in(shard, shard.rows, queries.take(rest), None))
    return found


def _side_by_side(index: SuffixArray, queries: Queries, k: int) -> RowRanges:
    found = RowRanges(*np.zeros((3, len(queries.stop)), dtype=np.int64))
    for back, (live, lo, hi) in enumerate(descend(index, queries, k), start=1):
        found.length[live], found.lo[live], found.hi[live] = back, lo, hi
    return found


class Counts(NamedTuple):
    """Candidate counts for a slice of matches, sorted by match (from the slice's start) and id."""

    part: slice
    match: Ints
    ids: Ints
    counts: Ints


class Matches(NamedTuple):
    """Many queries' matches: a length each, and a range of rows for each shard and query."""

    knowledge: KnowledgeBase
    k: Ints
    lo: Ints
    hi: Ints

    @classmethod
    def find(cls, knowledge: KnowledgeBase, queries: Queries, k: int | None) -> Matches:
        k = knowledge.reach(k)
        shape = len(knowledge.indexes), len(queries.stop)
        length, lo, hi = (np.zeros(shape, dtype=np.int64) for _ in range(3))
        for at, shard in enumerate(knowledge.shards):
            if k is None and not shard.start and ROWS_A_SEARCH * shape[1] > shard.stop:
                length[at], lo[at], hi[at] = _longest_of_prefixes(shard, queries)
            else:
                length[at], lo[at], hi[at] = longest_in(shard, shard.rows, queries, k)
        longest = length.max(axis=0)
        return cls(knowledge, longest, lo, np.where(length == longest, hi, lo))

    @property
    def sizes(self) -> Ints:
        sizes: Ints = (self.hi - self.lo).sum(axis=0)
        return sizes

    def take(self, which: Ints | slice) -> Matches:
        return Matches(self.knowledge, self.k[which], self.lo[:, which], self.hi[:, which])

    def ranges(self, row: int) -> list[tuple[int, int]]:
        return list(zip(self.lo[:, row].tolist(), self.hi[:, row].tolist(), strict=True))

    def distinct(self) -> tuple[Matches, Ints]:
        """The different matches, and which of them each query has."""
        shard = np.argmax(self.hi > self.lo, axis=0)
        starts = np.array([s.start for s in self.knowledge.shards])
        first_row = starts[shard] + self.lo[shard, np.arange(len(shard))]
        one, which = distinct(first_row * (self.k.max(initial=0) + 1) + self.k)
        return self.take(one), which

    def candidates(self) -> Iterator[Counts]:
        """Every match's candidates, a bounded number at a time."""
        span = self.knowledge.unknown
        for part in batches(self.sizes + 8, ROWS_AT_ONCE):
            if part.stop - part.start == 1:
                ids, counts = count_words(self.knowledge, self.ranges(part.start))
                yield Counts(part, np.zeros_like(ids), ids, counts)
                continue
            shards = zip(self.knowledge.indexes, self.lo[:, part], self.hi[:, part], strict=True)
            pairs = [
                owners(hi - lo) * span + index.words(expand(lo, hi)) for index, lo, hi in shards
            ]
            keys, counts = tally(np.concatenate(pairs))
            yield Counts(part, keys // span, keys % span, counts)
