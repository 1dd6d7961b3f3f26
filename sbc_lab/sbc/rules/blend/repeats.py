"""What followed a query's last words earlier in that query: the third and fourth steps."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sbc_lab.common.arrays import Floats, Ints, distinct, expand, tally
from sbc_lab.sbc.rules.blend.gate import Situations
from sbc_lab.sbc.rules.blend.recent import Spans

LENGTHS = (1, 2, 3, 5)  # of the contexts that are sought earlier in the query
LATEST = 48  # how many of a context's uses count
GUESSES = (0.03, 0.08, 0.15, 0.3)  # their weights before tuning, beside 1 for the second step
DISCOUNT = 0.9  # from a new word's count: as large as it is because so few of them come twice


class Scored(NamedTuple):
    """Some words of some queries, each with its query's row and a probability."""

    rows: Ints
    words: Ints
    scores: Floats

    @classmethod
    def joined(cls, parts: list[Scored]) -> Scored:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, which: np.ndarray | slice) -> Scored:
        return Scored(self.rows[which], self.words[which], self.scores[which])

    def of_queries(self, queries: slice) -> Scored:
        """Those of some queries, if the rows ascend. The first of the queries becomes row 0."""
        own = self.take(slice(*np.searchsorted(self.rows, [queries.start, queries.stop])))
        return own._replace(rows=own.rows - queries.start)

    def summed(self) -> Scored:
        """The same with each word of a query listed once, in order."""
        one, which = distinct(self.rows << 32 | self.words)
        totals = np.bincount(which, self.scores).astype(float)
        return Scored(self.rows[one], self.words[one], totals)


class Repeats(NamedTuple):
    """For each of `LENGTHS`: the words to copy, with shares that add up to 1 for each query.

    A gate is told the `features` and `guesses`, which have a row for each query.
    """

    lists: list[Scored]
    features: Floats
    guesses: Floats

    def situations(self, queries: Ints | slice, *other_features: Floats) -> Situations:
        features = np.hstack([each[queries] for each in (*other_features, self.features)])
        return Situations(features, self.guesses[queries])

    def probabilities(self, truth: Ints) -> Floats:
        """What each length gives to each query's true word, in a column."""
        right = [(rows, shares * (words == truth[rows])) for rows, words, shares in self.lists]
        return np.column_stack([np.bincount(*each, len(truth)) for each in right]).astype(float)

    def weighted(self, weights: Floats, queries: slice) -> Scored:
        """These queries' words, given a gate's `weights` for them. Their rows count from 0."""
        found = []
        for column, listed in enumerate(self.lists, start=1):
            rows, words, shares = listed.of_queries(queries)
            found.append(Scored(rows, words, shares * weights[rows, column]))
        return Scored.joined(found)


def known_repeats(spans: Spans, uses: list[Scored]) -> Repeats:
    """The repeats among dictionary words, as entries."""
    size, lists = len(spans.stop), []
    features, guesses = [np.log1p(spans.stop - spans.start) / 3], [np.ones(size)]
    for use, guess in zip(uses, GUESSES, strict=True):
        known = _renamed(use, spans.entries)
        lists.append(_as_shares(known, size))
        features += _describe(known, size)
        guesses.append(np.where(_totals(known, size) > 0, guess, 0.0))
    return Repeats(lists, np.array(features).T, np.array(guesses).T)


def new_repeats(spans: Spans, uses: list[Scored], octaves: Ints) -> Repeats:
    """The repeats among new words, by their `new` numbers.

    Tuning seldom meets a new word that has followed a context twice, so the guess must be good.
    It is the odds of absolute discounting, where a second use counts far more than the first.

    The gate is told how rare the query's last word is in the corpus (`octaves` is by entry).
    What followed "the" seldom follows it again, and without this the many such cases would teach
    the gate to doubt what followed a title or a first name too.
    """
    size, lists = len(spans.stop), []
    features, guesses = [octaves[spans.entries[spans.stop - 1]] / 5], [np.ones(size)]
    for use in uses:
        new = _renamed(use, spans.new)
        lists.append(_as_shares(new, size))
        count, different = _counts(new, size)
        every = _renamed(use.take(count[use.rows] > 0), spans.spellings)
        total, discounted = np.bincount(every.rows, minlength=size), count - DISCOUNT * different
        features += [*_describe(every, size), count / np.maximum(total, 1)]
        guesses.append(discounted / (total + 1 - discounted))
    return Repeats(lists, np.array(features).T, np.array(guesses).T)


def earlier_uses(spans: Spans) -> Iterator[Scored]:
    """For each of `LENGTHS`, the places after each query's context in it. Older ones weigh less."""
    contexts, ends = spans.spellings.astype(np.int64), np.arange(len(spans.spellings))
    asked = spans.stop[spans.stop > spans.start] - 1
    for length in range(1, max(LENGTHS) + 1):
        if length > 1:
            further = spans.spellings.take(ends - length + 1, mode="wrap")
            contexts[ends] = distinct(contexts[ends] << 32 | further)[1]
        # Only a place that ends as some query does is followed any further.
        ends = ends[np.isin(contexts[ends], contexts[asked], kind="table")]
        if length in LENGTHS:
            yield _uses(spans, contexts, ends, length)


def _uses(spans: Spans, contexts: Ints, ends: Ints, length: int) -> Scored:
    """`contexts` numbers the run of `length` words that ends at each of the places `ends`."""
    total = len(contexts)
    # Sorted by context and then by place, a context's earlier uses stand just before its own.
    ordered, fits = np.sort(contexts[ends] * total + ends), spans.stop - spans.start > length
    own = contexts[spans.stop[fits] - 1] * total + spans.stop[fits] - 1
    hi = np.searchsorted(ordered, own)
    lo = np.searchsorted(ordered, own - (spans.stop - spans.start)[fits] + length)
    lo = np.maximum(lo, hi - LATEST)
    rows = np.repeat(np.flatnonzero(fits), hi - lo)
    after = ordered[expand(lo, hi)] % max(total, 1) + 1
    return Scored(rows, after, 1 / (100.0 + spans.stop[rows] - after))


def _renamed(use: Scored, numbers: Ints) -> Scored:
    """Places replaced by the numbers of their words, and left out where that is -1."""
    words = numbers[use.words]
    return use._replace(words=words).take(words >= 0)


def _totals(scored: Scored, size: int) -> Floats:
    return np.bincount(scored.rows, scored.scores, size).astype(float)


def _as_shares(scored: Scored, size: int) -> Scored:
    return scored._replace(scores=scored.scores / _totals(scored, size)[scored.rows])


def _counts(scored: Scored, size: int) -> tuple[Ints, Ints]:
    """How many words each query has, and how many different ones."""
    pairs = tally(scored.rows << 32 | scored.words)[0]
    return np.bincount(scored.rows, minlength=size), np.bincount(pairs >> 32, minlength=size)


def _describe(scored: Scored, size: int) -> list[np.ndarray]:
    """Whether the context was used before, how often, with how many words, and how lately."""
    count, different = _counts(scored, size)
    lately = np.log1p(5000 * _totals(scored, size)) / 3
    return [count > 0, np.log1p(count) / 2, np.log1p(different) / 2, lately]
