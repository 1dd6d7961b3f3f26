"""Where a pattern stands: a phrase in which `*` is any word, and a word may stand for several.

Of the stretches between its stars, the rarest is looked up in the index, and the rest of the
pattern is checked in the text around each of that one's occurrences.
"""

from __future__ import annotations

from itertools import groupby
from typing import NamedTuple

import numpy as np

from sbc_lab.common.arrays import Floats, Ints, expand
from sbc_lab.sbc.corpus.knowledge_base import KnowledgeBase
from sbc_lab.sbc.corpus.phrases.occurrences import phrase_rows
from sbc_lab.sbc.corpus.phrases.syntax import Pattern, Words
from sbc_lab.sbc.corpus.suffix_array import SuffixArray
from sbc_lab.sbc.corpus.vocabulary import END, START


class Hits(NamedTuple):
    """The stream position of each occurrence's first word, and its number of words."""

    starts: Ints
    lengths: Ints

    @classmethod
    def of(cls, pattern: Pattern, starts: list[Ints]) -> Hits:
        """From each alternative's starts."""
        lengths = np.repeat([len(words) for words in pattern], [len(own) for own in starts])
        return cls(np.concatenate(starts), lengths)

    def take(self, which: Ints) -> Hits:
        return Hits(self.starts[which], self.lengths[which])

    def first_of_each(self) -> Ints:
        """Which to keep, in reading order, so that what two alternatives match is listed once."""
        keys = self.starts * (self.lengths.max(initial=0) + 1) + self.lengths
        return np.unique(keys, return_index=True)[1]


def locate_pattern(knowledge: KnowledgeBase, pattern: Pattern, limit: int | None = None) -> Hits:
    """All occurrences in reading order, or the first `limit`."""
    exact = (PhrasePattern.exact(knowledge, words) for words in pattern)
    starts = [one.starts() if limit is None else one.first_starts(limit) for one in exact]
    hits = Hits.of(pattern, starts)
    return hits if len(pattern) == 1 else hits.take(hits.first_of_each()[:limit])


class Choices(NamedTuple):
    """The ids that may stand at one place of a pattern, ascending, and how alike each is."""

    ids: Ints
    similarities: Floats


def literal(knowledge: KnowledgeBase, word: str) -> Choices:
    return Choices(np.array([knowledge.phrase_ids.get(word, knowledge.unknown)]), np.ones(1))


class PhrasePattern:
    """`places` has the choices for each word, and None for each star."""

    def __init__(self, knowledge: KnowledgeBase, places: list[Choices | None]) -> None:
        self._knowledge, self._places = knowledge, places
        stretches = [
            list(stretch)[-(knowledge.max_context or len(places)) :]
            for is_star, stretch in groupby(range(len(places)), lambda at: places[at] is None)
            if not is_star
        ]
        self._stretch, self._rows = min(
            ((stretch, self._look_up(stretch)) for stretch in stretches),
            key=lambda found: sum(int((hi - lo).sum()) for lo, hi in found[1]),
        )

    @classmethod
    def exact(cls, knowledge: KnowledgeBase, words: Words) -> PhrasePattern:
        return cls(knowledge, [None if w is None else literal(knowledge, w) for w in words])

    def _look_up(self, stretch: list[int]) -> list[tuple[Ints, Ints]]:
        """The ranges of rows in each of `phrase_shards`."""
        ids = [place.ids for at in stretch if (place := self._places[at])]
        if all(len(choices) == 1 for choices in ids):
            rows = phrase_rows(self._knowledge, [int(choices[0]) for choices in ids])
            return [(np.array([lo]), np.array([hi])) for lo, hi in rows]
        return [_rows_of_any(index, ids) for _, index in self._knowledge.phrase_shards]

    def starts(self) -> Ints:
        """The stream position of each occurrence's first word, ascending."""
        shards = zip(self._knowledge.phrase_shards, self._rows, strict=True)
        places = [(shard.stop, index.order[expand(*rows)]) for (shard, index), rows in shards]
        return self._fitting(self._starts_of(places))

    def first_starts(self, limit: int) -> Ints:
        """The first `limit` of `starts`, for an exact pattern, without looking at the others."""
        tried = max(limit, 1)
        while True:
            places: list[tuple[int, Ints]] = []
            shards = zip(self._knowledge.phrase_shards, self._rows, strict=True)
            for (shard, index), (lo, hi) in shards:
                if sum(len(found) for stop, found in places if stop < shard.stop) >= tried:
                    break
                places.append((shard.stop, index.earliest(int(lo[0]), int(hi[0]), tried)))
            candidates = self._starts_of(places)[:tried]
            starts = self._fitting(candidates)
            if len(starts) >= limit or len(candidates) < tried:
                return starts[:limit]
            tried *= 8

    def _starts_of(self, places: list[tuple[int, Ints]]) -> Ints:
        after: Ints = np.concatenate([stop - 1 - found.astype(np.int64) for stop, found in places])
        return np.sort(after) - self._stretch[-1] - 1

    def _fitting(self, starts: Ints) -> Ints:
        """The starts at which the rest of the pattern stands too."""
        knowledge, known = self._knowledge, range(self._stretch[0], self._stretch[-1] + 1)
        no_words = [0, knowledge.ids[START], knowledge.ids[END]] if knowledge.sentences else [0]
        for at, place in enumerate(self._places):
            if at not in known and len(starts):
                ids = knowledge.read(starts + at)
                starts = starts[np.isin(ids, place.ids) if place else ~np.isin(ids, no_words)]
        return starts

    def similarities(self, starts: Ints) -> Floats:
        """For each occurrence, the mean over the pattern's words of how alike the text's is."""
        places = [(at, place) for at, place in enumerate(self._places) if place]
        total = np.zeros(len(starts))
        for at, place in places:
            total += place.similarities[place.ids.searchsorted(self._knowledge.read(starts + at))]
        return total / len(places)


def _rows_of_any(index: SuffixArray, choices: list[Ints]) -> tuple[Ints, Ints]:
    """From the last word back, try each choice only after the phrases that the text does hold."""
    lo: Ints = np.zeros(1, dtype=np.int64)
    hi: Ints = lo + len(index.order)
    for back, ids in enumerate(reversed(choices), start=1):
        words = np.tile(ids, len(lo))
        lo, hi = index.narrow(lo.repeat(len(ids)), hi.repeat(len(ids)), words, back)
        lo, hi = lo[lo < hi], hi[lo < hi]
        if not len(lo):
            break
    return lo, hi
