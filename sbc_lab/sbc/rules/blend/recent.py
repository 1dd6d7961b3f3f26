"""The second step: a word that the query has used is likelier. Older words fade."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sbc_lab.common.arrays import Floats, Ints, expand, owners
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


class Spans(NamedTuple):
    """Queries as spans of one run of words, none longer than `MEMORY`.

    Words have a corpus id, a dictionary entry, and a `spelling` that tells unknown ones apart.
    A word that both corpus and dictionary lack is *new*. It can still be copied: `new` has
    its place in `new_words`, and -1 for every other word.
    """

    ids: Ints
    entries: Ints
    spellings: Ints
    new: Ints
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
        numbers, new = Numbering()(words), np.full(len(ids), -1)
        spellings[unseen] += numbers
        entries[unseen] = engine.dictionary.encode(words)
        new[unseen] = np.where(entries[unseen] < 0, numbers - 1, -1)
        new_words = list(dict.fromkeys(words))
        stop = queries.stop - first
        return cls(ids, entries, spellings, new, start - first, stop, new_words)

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
    # since the query before gain or lose its weight. In the order of their starts they move least.
    order = np.argsort(spans.start, kind="stable")
    edges = np.maximum(spans.stop[order, None] - np.append(0, REACHES), spans.start[order, None])
    before = np.vstack([np.full(edges.shape[1], edges[0, 0]), edges[:-1]])
    changes = (np.sign(edges - before) * np.append(FADING.sum(), -FADING)).ravel()
    lo, hi = np.minimum(edges, before).ravel(), np.maximum(edges, before).ravel()
    edge = owners(hi - lo)
    places = order[edge // edges.shape[1]] * width + columns[spans.entries[expand(lo, hi)]]
    counts = np.zeros((size, width), dtype=np.float32)  # whole numbers, so the sums are exact
    np.add.at(counts.ravel(), places, changes[edge].astype(np.float32))
    for earlier, row in pairwise(order.tolist()):  # several times faster than `np.cumsum`
        counts[row] += counts[earlier]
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
