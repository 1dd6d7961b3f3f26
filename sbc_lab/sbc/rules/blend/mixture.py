"""The sources added up with their weights, for just the words that matter.

A row of probabilities for the whole dictionary is costly. So a few queries at a time get one
for some chosen words, and bounds show which other words could be among their best.
"""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sbc_lab.common.arrays import Floats, Ints, distinct, expand
from sbc_lab.sbc.rules.blend.classes import GRAINS
from sbc_lab.sbc.rules.blend.sources import Source

COMMON = 128  # words that are always among the chosen
DENSE_SHARES = 1 << 22  # at most this many in `DenseLists`
DENSE_FILL = 64  # a list is worth a dense row if it has one word in this many,
DENSE_READS = 4  # and its queries would read this many rows' worth of its shares
PEAKS = 256  # of each dense row
# The classes of all grains are numbered in one series, after the one class of all words.
KINDS = ["all", *GRAINS]
FIRST_CLASS = np.cumsum([0, 1, *GRAINS.values()])


class Members(NamedTuple):
    """Each word's class and its share of that class, in a row for each of `KINDS`.

    The last column, which entry -1 reads, is an unknown word. It belongs only to "all".
    """

    classes: Ints
    shares: Floats
    common: Ints
    largest_share: Floats  # in each class, among the words that are not `common`

    @classmethod
    def of(cls, classes: Ints, unigram: Floats) -> Members:
        classes = np.pad(classes, ((1, 0), (0, 1))) + FIRST_CLASS[:-1, None]
        known = np.append(unigram[:-1], 0.0)
        totals = np.bincount(classes.ravel(), np.tile(known, len(KINDS)))[classes]
        shares = np.divide(known, totals, out=np.zeros(classes.shape), where=totals > 0)
        shares[0] = unigram
        order = np.argsort(-unigram[:-1], kind="stable")
        largest, rest = np.zeros(FIRST_CLASS[-1]), order[COMMON:]
        np.maximum.at(largest, classes[:, rest].ravel(), shares[:, rest].ravel())
        return cls(classes, shares, order[:COMMON], largest)

    @staticmethod
    def numbers(source: Source, outcomes: Ints) -> Ints:
        """A source's outcomes as entries, or as numbers in the series of all classes."""
        first = 0 if source.outcome == "word" else FIRST_CLASS[KINDS.index(source.outcome)]
        return outcomes + first

    def probability(self, source: Source, words: Ints) -> Floats:
        """What a source gives to one word for each query."""
        lists = source.lists
        if source.outcome == "word":
            shares = lists.share(slice(None), words)
        else:
            kind = KINDS.index(source.outcome)
            shares = lists.share(slice(None), self.classes[kind, words] - FIRST_CLASS[kind])
            shares *= self.shares[kind, words]
        return shares / np.maximum(1 - lists.backoff, 1e-300)


class WeightedLists(NamedTuple):
    """Lists as the rows of a matrix, and for each query some of those rows with their weights.

    The first list is empty.
    """

    lists: sparse.csr_array
    which: Ints
    weights: Floats

    @classmethod
    def of(cls, sources: list[tuple[Source, Floats]], size: int, width: int) -> WeightedLists:
        which, weights = np.zeros((size, len(sources)), dtype=int), np.zeros((size, len(sources)))
        shares, outcomes, sizes = [np.zeros(0)], [np.zeros(0, dtype=int)], [np.zeros(2, dtype=int)]
        for column, (source, weight) in enumerate(sources):
            lists = source.lists
            which[:, column] = lists.which + sum(map(len, sizes)) - 1
            weights[:, column] = weight / np.maximum(1 - lists.backoff, 1e-300)
            shares.append(lists.shares)
            outcomes.append(Members.numbers(source, lists.outcomes))
            sizes.append(np.diff(lists.bounds))
        bounds = np.cumsum(np.concatenate(sizes), dtype=np.int32)
        parts = np.concatenate(shares), np.concatenate(outcomes, dtype=np.int32), bounds
        return cls(sparse.csr_array(parts, (len(bounds) - 1, width)), which, weights)

    def take(self, queries: slice) -> WeightedLists:
        return WeightedLists(self.lists, self.which[queries], self.weights[queries])

    def trimmed(self) -> WeightedLists:
        """The same without the lists that no query uses."""
        one, which = distinct(self.which.ravel())
        return WeightedLists(
            self.lists[self.which.flat[one]], which.reshape(self.which.shape), self.weights
        )

    def narrowed(self, columns: Ints) -> WeightedLists:
        """The same with only these columns, which ascend."""
        lists, column_of = self.lists, np.zeros(self.lists.shape[1], dtype=np.int32)
        column_of[columns] = np.arange(len(columns))
        wanted = np.zeros(len(column_of), dtype=bool)
        wanted[columns] = True
        at = np.flatnonzero(wanted.take(lists.indices))
        bounds = np.searchsorted(at, lists.indptr).astype(np.int32)
        parts = lists.data.take(at), column_of.take(lists.indices.take(at)), bounds
        return self._replace(lists=sparse.csr_array(parts, (lists.shape[0], len(columns))))

    def total(self) -> Floats:
        """Each query's weighted sum of its lists."""
        (size, each), width = self.which.shape, self.lists.shape[1]
        if not each:
            return np.zeros((size, width))
        rows = self.lists[self.which.ravel()]
        rows.data *= np.repeat(self.weights.ravel(), np.diff(rows.indptr))
        joined = rows.data, rows.indices, rows.indptr[::each]
        return np.asarray(sparse.csr_array(joined, (size, width)).toarray())


class DenseLists(NamedTuple):
    """The few long lists that many queries use, as dense rows. The first row is zero.

    A row's *peaks* are the words with its largest shares, in descending order. A short list's
    are padded with shares of zero.
    """

    rows: Floats
    peaks: Ints
    peak_shares: Floats
    which: Ints
    weights: Floats

    @classmethod
    def split_from(cls, words: WeightedLists) -> tuple[DenseLists, WeightedLists]:
        """The lists that are better dense, and the others."""
        lists, which, weights = words
        sizes, width = np.diff(lists.indptr), lists.shape[1]
        reads = np.bincount(which.ravel(), minlength=len(sizes)) * sizes
        long = np.flatnonzero((sizes * DENSE_FILL >= width) & (reads >= DENSE_READS * width))
        long = np.append(0, long[np.argsort(-reads[long])[: DENSE_SHARES // width]])
        lists, shape = lists[long], (len(long), PEAKS)
        peaks, peak_shares = np.zeros(shape, dtype=np.intp), np.zeros(shape)
        for row, (lo, hi) in enumerate(pairwise(lists.indptr)):
            at = lo + np.argsort(-lists.data[lo:hi])[:PEAKS]
            peaks[row, : len(at)], peak_shares[row, : len(at)] = lists.indices[at], lists.data[at]
        row_of = np.zeros(len(sizes), dtype=np.intp)
        row_of[long] = np.arange(len(long))
        rows = lists.toarray(order="F")  # `total` reads whole columns
        dense = cls(rows, peaks, peak_shares, row_of[which], weights)
        return dense, words._replace(which=np.where(dense.which > 0, 0, which))

    def take(self, queries: slice) -> DenseLists:
        return self._replace(which=self.which[queries], weights=self.weights[queries])

    def total(self, columns: Ints) -> Floats:
        """Each query's weighted sum of its rows, in these columns."""
        used = self.which > 0
        parts = self.weights[used], self.which[used], np.append(0, np.cumsum(used.sum(axis=1)))
        mixing = sparse.csr_array(parts, (len(used), len(self.rows)))
        return np.asarray(mixing @ self.rows.T[columns].T)

    def largest(self, among: np.ndarray) -> Floats:
        """For each row, a bound on its shares among the marked words."""
        marked = (self.peak_shares * among.take(self.peaks)).max(axis=1)
        return np.asarray(np.maximum(marked, self.peak_shares[:, -1]))

    def reaching(self, cap: Floats) -> Ints:
        """The words whose weighted share in some row reaches some query's `cap`."""
        gain = _gains(self.which, self.weights, cap, len(self.rows))[:, None]
        reach = self.peak_shares * gain >= 1
        beyond = reach[:, -1]  # in these rows, words other than the peaks may reach it too
        further = (self.rows[beyond] * gain[beyond] >= 1).any(axis=0)
        return np.append(self.peaks[reach], np.flatnonzero(further))


def _gains(which: Ints, weights: Floats, cap: Floats, size: int) -> Floats:
    """The most that any query makes of each list, over its cap."""
    gains = np.zeros(size)
    np.maximum.at(gains, which.ravel(), (weights / cap[:, None]).ravel())
    return gains


class Mixture(NamedTuple):
    """The weighted sources of many queries: those that propose words, and those with classes."""

    members: Members
    dense: DenseLists
    words: WeightedLists
    classes: WeightedLists

    @classmethod
    def of(cls, members: Members, weighted: list[tuple[Source, Floats]], size: int) -> Mixture:
        words = [pair for pair in weighted if pair[0].outcome == "word"]
        classes = [pair for pair in weighted if pair[0].outcome != "word"]
        return cls(
            members,
            *DenseLists.split_from(WeightedLists.of(words, size, members.classes.shape[1])),
            WeightedLists.of(classes, size, FIRST_CLASS[-1]),
        )

    def block(self, queries: slice) -> Block:
        by_class = np.ascontiguousarray(self.classes.take(queries).total().T)
        words = self.words.take(queries).trimmed()
        return Block(self.members, self.dense.take(queries), words, by_class)


class Block(NamedTuple):
    """The mixture for a few queries. `by_class` has a row for each class."""

    members: Members
    dense: DenseLists
    words: WeightedLists
    by_class: Floats

    def probabilities(self, words: Ints) -> Floats:
        """A row for each query, and a column for each of these words."""
        classes, shares = self.members.classes.take(words, 1), self.members.shares.take(words, 1)
        parts = shares.T.ravel(), classes.T.ravel(), np.arange(len(words) + 1) * len(KINDS)
        found = self.words.narrowed(words).total()
        found += self.dense.total(words)
        found += (sparse.csr_array(parts, (len(words), FIRST_CLASS[-1])) @ self.by_class).T
        return found

    def contenders(self, chosen: Ints, floor: Floats) -> Ints:
        """The words besides `chosen` that may reach some query's `floor`, ascending.

        Each of a query's terms is at most its largest value outside `chosen`. If all terms were
        also held under a common cap, their sum would stay under the floor. So a contender passes
        that cap in some term.
        """
        members, (lists, which, weights) = self.members, self.words
        outside = np.ones(lists.shape[1], dtype=bool)
        outside[chosen] = False
        shares, sizes = lists.data * outside.take(lists.indices), np.diff(lists.indptr)
        largest = np.zeros(len(sizes))
        largest[sizes > 0] = np.maximum.reduceat(shares, lists.indptr[:-1][sizes > 0])
        by_kind = np.split(self.by_class * members.largest_share[:, None], FIRST_CLASS[1:-1])
        in_classes = [kind.max(axis=0) for kind in by_kind]
        in_lists = (largest[which] + self.dense.largest(outside)[self.dense.which]) * weights
        terms = np.sort(np.column_stack([in_lists, *in_classes]), axis=1)
        room = floor[:, None] - (np.cumsum(terms, axis=1) - terms)
        cap = np.maximum((room / np.arange(terms.shape[1], 0, -1)).max(axis=1), 1e-200)

        gain = _gains(which, weights, cap, len(sizes))
        class_gain = (self.by_class * (1 / cap)).max(axis=1)
        passes = (members.shares * class_gain.take(members.classes) >= 1).any(axis=0)
        passes[self.dense.reaching(cap)] = True
        some = np.flatnonzero(largest * gain >= 1)
        at = expand(lists.indptr[some], lists.indptr[some + 1])
        passes[lists.indices[at[shares[at] * np.repeat(gain[some], sizes[some]) >= 1]]] = True
        return np.flatnonzero(passes & outside)
