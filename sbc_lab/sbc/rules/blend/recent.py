"""What a query's own words say about the next one. Older words fade."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sbc_lab.common.arrays import Floats, Ints, distinct, expand, owners, tally
from sbc_lab.sbc.corpus.search import Queries
from sbc_lab.sbc.corpus.vocabulary import Numbering
from sbc_lab.sbc.rules.engine import Engine

MEMORY = 8192  # words of the query that are remembered
# A word's *recent count* gains `FADING[i]` for each time that it is among the last `REACHES[i]`
# words. That comes to about 8192 / (100 + distance) for each use, in whole numbers.
REACHES = np.array([32, 96, 256, 640, 1536, 3584, MEMORY])
FADING = np.array([20, 20, 15, 8, 4, 2, 1])

# A word's probability is scaled by a factor from a small table. Its *cell* is its place there. The
# column is its frequency in the corpus, in *octaves*: each is half as frequent as the one before.
# The row is the log2 of its recent count, but the query's last `PLACES` words have a row each.
# Cell 0 stands apart, for the words that the query lacks.
FREQUENCIES, COUNTS, PLACES = 20, 13, 3
CELLS = 1 + (COUNTS + PLACES) * FREQUENCIES

REPEATED = (1, 2, 3, 5)  # the lengths of context that are sought earlier in the query
REPEATS = 48  # and how many of a context's latest uses count


class Spans(NamedTuple):
    """Queries as spans of one run of words, none longer than `MEMORY`.

    Words have a corpus id, a dictionary entry, and a `spelling` that tells unknown ones apart.
    A word that both corpus and dictionary lack is *new*. It can still be copied, so `outcomes`,
    which otherwise holds the entries, numbers the `new_words` on from the dictionary's last.
    """

    ids: Ints
    entries: Ints
    spellings: Ints
    outcomes: Ints
    start: Ints
    stop: Ints
    new_words: Sequence[str] = ()

    @classmethod
    def of(cls, queries: Queries, engine: Engine) -> Spans:
        start = np.maximum(queries.start, queries.stop - MEMORY)
        first, last = int(start.min()), int(queries.stop.max())
        ids = queries.ids[first:last]
        entries, spellings = engine.entries[ids], ids.astype(np.int64)
        unseen = np.flatnonzero(ids == engine.knowledge.unknown)
        words = [queries.words[first + at] for at in unseen.tolist()]
        numbers, outcomes = Numbering()(words), entries.copy()
        spellings[unseen] += numbers
        entries[unseen] = known = engine.dictionary.encode(words)
        outcomes[unseen] = np.where(known >= 0, known, len(engine.dictionary) + numbers - 1)
        new_words = list(dict.fromkeys(words))
        stop = queries.stop - first
        return cls(ids, entries, spellings, outcomes, start - first, stop, new_words)

    def take(self, which: Ints | slice) -> Spans:
        return self._replace(start=self.start[which], stop=self.stop[which])

    @property
    def queries(self) -> Queries:
        return Queries((), self.ids, self.start, self.stop)


def frequency_octaves(probabilities: Floats) -> Ints:
    """0 for a word with a sixteenth of the corpus or more, and one more for each halving."""
    return np.asarray(np.clip(-np.frexp(probabilities)[1] - 3, 0, FREQUENCIES - 1), dtype=np.intp)


def guessed_factors() -> Floats:
    """The factors before tuning: a word gains by how far its use here exceeds the corpus's."""
    counts = np.append(1.5 * 2.0 ** np.arange(COUNTS), np.zeros(PLACES))[:, None]
    frequencies = 0.1 / 2.0 ** np.arange(FREQUENCIES)
    return np.append(1.0, (1 + counts / (80_000 * frequencies)) ** 0.7)


def cells(spans: Spans, columns: Ints, octaves: Ints) -> Ints:
    """The cell of each word (a column) for each query (a row).

    `columns` maps every entry that the spans hold, and -1, to its column. From one query to the
    next only a few words come into each reach or leave it, so the counts are running sums.
    """
    size, width = len(spans.stop), len(octaves)
    # An edge is where a query ends or one of its reaches begins. The words that an edge has passed
    # since the query before gain or lose its weight.
    edges = np.maximum(spans.stop[:, None] - np.append(0, REACHES), spans.start[:, None])
    before = np.vstack([np.full(edges.shape[1], spans.stop[0]), edges[:-1]])
    changes = (np.sign(edges - before) * np.append(FADING.sum(), -FADING)).ravel()
    lo, hi = np.minimum(edges, before).ravel(), np.maximum(edges, before).ravel()
    edge = owners(hi - lo)
    places = edge // edges.shape[1] * width + columns[spans.entries[expand(lo, hi)]]
    counts = np.zeros((size, width), dtype=np.float32)  # whole numbers, so the sums are exact
    np.add.at(counts.ravel(), places, changes[edge].astype(np.float32))
    for earlier, row in pairwise(counts):  # several times faster than `np.cumsum`
        row += earlier
    found = _floor_log2(np.minimum(counts, 2 ** (COUNTS - 1)))
    found *= FREQUENCIES
    found += (1 + octaves).astype(np.int32)
    found *= counts > 0
    for place in reversed(range(PLACES)):
        rows = np.flatnonzero(spans.stop - place > spans.start)
        said = columns[spans.entries[spans.stop[rows] - 1 - place]]
        found[rows, said] = 1 + (COUNTS + place) * FREQUENCIES + octaves[said]
    found[:, columns[-1]] = 0
    return found


def _floor_log2(values: np.ndarray) -> Ints:
    """`np.frexp(values)[1] - 1` for positive float32 values, but faster. They are overwritten.

    A float32 is stored as its power of two, plus 127, followed by 23 bits of fraction.
    """
    bits = values.view(np.int32)
    bits >>= 23
    bits -= 127
    return bits


class Repeats(NamedTuple):
    """The words that followed each query's last words earlier in that query, with their shares.

    They are sorted by query, and `words` are outcomes, as in `Spans`. `features` describe them for
    a gate, in a column for each query.
    """

    query: Ints
    words: Ints
    shares: Floats
    features: list[np.ndarray]

    @classmethod
    def find(cls, spans: Spans, contexts: Ints, ends: Ints, length: int) -> Repeats:
        """`contexts` numbers the run of `length` words that ends at each of the places `ends`."""
        size, total = len(spans.stop), len(contexts)
        # Sorted by context and then by place, a context's earlier uses stand just before its own.
        ordered, fits = np.sort(contexts[ends] * total + ends), spans.stop - spans.start > length
        own = contexts[spans.stop[fits] - 1] * total + spans.stop[fits] - 1
        hi = np.searchsorted(ordered, own)
        lo = np.searchsorted(ordered, own - (spans.stop - spans.start)[fits] + length)
        lo = np.maximum(lo, hi - REPEATS)
        query = np.repeat(np.flatnonzero(fits), hi - lo)
        after = ordered[expand(lo, hi)] % max(total, 1) + 1
        known = spans.outcomes[after] >= 0
        query, after = query[known], after[known]
        words, weights = spans.outcomes[after], 1 / (100.0 + spans.stop[query] - after)
        count, weight = np.bincount(query, minlength=size), np.bincount(query, weights, size)
        different = np.bincount(tally(query << 32 | words)[0] >> 32, minlength=size)
        features: list[np.ndarray] = [
            count > 0,
            np.log1p(count) / 2,
            np.log1p(different) / 2,
            np.log1p(5000 * weight) / 3,
        ]
        return cls(query, words, weights / weight[query], features)

    def mean(self, values: np.ndarray, size: int) -> Floats:
        """For each of `size` queries, the mean of a value that each of `words` has."""
        return np.bincount(self.query, self.shares * values, size).astype(float)

    def probability(self, truth: Ints) -> Floats:
        return self.mean(self.words == truth[self.query], len(truth))


def find_repeats(spans: Spans) -> Iterator[Repeats]:
    """The repeats for each length in `REPEATED`."""
    contexts, ends = spans.spellings.astype(np.int64), np.arange(len(spans.spellings))
    asked = spans.stop[spans.stop > spans.start] - 1
    for length in range(1, max(REPEATED) + 1):
        if length > 1:
            further = spans.spellings.take(ends - length + 1, mode="wrap")
            contexts[ends] = distinct(contexts[ends] << 32 | further)[1]
        # Only a place that ends as some query does is followed any further.
        ends = ends[np.isin(contexts[ends], contexts[asked], kind="table")]
        if length in REPEATED:
            yield Repeats.find(spans, contexts, ends, length)
