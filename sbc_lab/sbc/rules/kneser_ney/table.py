"""A table of which outcomes followed which contexts, with the discounts of modified Kneser-Ney."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from sbc_lab.common.arrays import Floats, Ints, distinct, expand, owners

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)


def counts_of_counts(counts: Ints) -> Ints:
    """How many of the counts are 0, 1, 2, 3 and 4."""
    return np.array([np.count_nonzero(counts == count) for count in range(5)])


def estimate_discounts(n: Ints) -> Floats:
    """What is taken from a count of 0, 1, 2 and 3 or more, given the `counts_of_counts`."""
    if n[1:4].all():
        y = n[1] / (n[1] + 2 * n[2])
        estimates = [c - (c + 1) * y * n[c + 1] / n[c] for c in (1, 2, 3)]
        if min(estimates) > 0:
            return np.array([0.0, *estimates])
    return np.array([0.0, *FALLBACK_DISCOUNTS])  # too little text to estimate them


def find(keys: Ints, wanted: Ints) -> Ints:
    """Where each wanted key stands among sorted keys, or -1."""
    if not len(keys):
        return np.full(len(wanted), -1)
    one, which = distinct(wanted)  # searching in order keeps the reads close together
    at = np.minimum(np.searchsorted(keys, wanted[one]), len(keys) - 1)
    return np.where(keys[at] == wanted[one], at, -1)[which]


class Lists:
    """What followed the contexts of many queries. Queries with the same context share a list.

    `which` is each query's list. List i holds `outcomes[bounds[i]:bounds[i + 1]]`, ascending,
    each with its discounted count as a share of the list's total. A query's `backoff` is the
    share that the discounts set free: 1 for a context that was never seen.
    """

    def __init__(
        self, which: Ints, sizes: Ints, outcomes: Ints, counts: Ints | Floats, taken: Floats
    ) -> None:
        self.which, self.outcomes = which, outcomes
        self.bounds = np.append(0, np.cumsum(sizes))
        totals, freed, filled = np.zeros(len(sizes)), np.ones(len(sizes)), sizes > 0
        totals[filled] = np.add.reduceat(counts, self.bounds[:-1][filled])
        freed[filled] = np.add.reduceat(taken, self.bounds[:-1][filled]) / totals[filled]
        self.shares: Floats = counts - taken
        self.shares /= np.repeat(totals, sizes)
        self.total: Floats = totals[which]
        self.backoff: Floats = freed[which]
        self.different: Ints = sizes[which]

    @cached_property
    def _keys(self) -> Ints:
        return owners(np.diff(self.bounds)) << 32 | self.outcomes

    def share(self, queries: Ints | slice, outcomes: Ints) -> Floats:
        """The share of one outcome after each of these queries."""
        at = find(self._keys, self.which[queries] << 32 | outcomes)
        return np.where(at >= 0, self.shares[at], 0.0) if len(self.shares) else np.zeros(len(at))


class Table(NamedTuple):
    """A context's number is its place among the sorted keys in `contexts`.

    A *gram* is a context's number times `size`, plus an outcome; `grams` are sorted too. There
    may be several ways to count them, each with a row in `counts` and one in `discounts`.
    """

    contexts: Ints
    grams: Ints
    counts: Ints
    discounts: Floats
    size: int

    def lists(self, contexts: Ints, way: Ints | int = 0) -> Lists:
        """The lists of these context numbers (-1: unseen), each counted in the way given."""
        keys = np.where(contexts >= 0, contexts * len(self.counts) + way, -1)
        one, which = distinct(keys)
        contexts, ways = np.divmod(keys[one], len(self.counts))
        lo, hi = np.searchsorted(self.grams, [contexts * self.size, (contexts + 1) * self.size])
        at, sizes = expand(lo, hi), hi - lo
        outcomes = self.grams.take(at)
        outcomes -= np.repeat(contexts * self.size, sizes)
        if len(self.counts) == 1:
            counts = self.counts[0].take(at)
            taken = self.discounts[0].take(counts, mode="clip")
        else:
            ways = np.repeat(ways, sizes)
            counts = self.counts[ways, at]
            taken = self.discounts[ways, np.minimum(counts, 3)]
        return Lists(which, sizes, outcomes, counts, taken)

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        """The table as named arrays, from which `restored` makes it again."""
        return {f"{name}.{field}": np.asarray(part) for field, part in self._asdict().items()}

    @classmethod
    def restored(cls, arrays: dict[str, np.ndarray], name: str) -> Table:
        contexts, grams, counts, discounts, size = (arrays[f"{name}.{f}"] for f in cls._fields)
        return cls(contexts, grams, counts, discounts, int(size.item()))
