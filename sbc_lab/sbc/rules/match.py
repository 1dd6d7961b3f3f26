"""`Match`: what a rule of one's own is given."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from sbc_lab.common.arrays import Ints
from sbc_lab.common.errors import InputError, whole_number

if TYPE_CHECKING:
    from sbc_lab.sbc.dictionary.dictionary import Dictionary


CountsOf = Callable[[tuple[str, ...]], tuple[Ints, Ints]]


class Match:
    """A query whose last `k` words were found. A rule returns one score for each dictionary word.

    `ids` holds the distinct candidates, as ascending positions in `dictionary.words`, and
    `counts` says how often each followed. Candidates outside the dictionary are not listed.
    `window` is the K that was asked for, or `k` under "longest".

    Scores that are floats, never negative and add up to 1 are probabilities, so the rule gets a
    perplexity. Only such a rule is also asked where nothing matched, with `k` 0:

        def add_one(match):
            counts = match.counts_after(match.window) + 1
            return counts / counts.sum()
    """

    def __init__(
        self,
        words: Sequence[str],
        span: slice,
        k: int,
        ids: Ints,
        counts: Ints,
        dictionary: Dictionary,
        *,
        window: int | None = None,
        followers: CountsOf | None = None,
    ) -> None:
        self._words, self._span, self._followers = words, span, followers
        self.k, self.window = k, window or k
        self.ids, self.counts, self.dictionary = ids.copy(), counts.copy(), dictionary

    @property
    def query(self) -> list[str]:
        """All the words of the query."""
        return list(self._words[self._span])

    def counts_after(self, length: int) -> Ints:
        """How often each dictionary word follows the query's last `length` words in the corpus.

        There is no back-off: a context that was never seen gives zeros. A `length` of 0 gives
        each word's own count, and one beyond the query's stands for the whole query.
        """
        if self._followers is None:
            raise InputError("this Match has no corpus to count in: only a predictor's have one")
        words, span = self._words, self._span
        start = max(span.stop - whole_number(length, "length", least=0), span.start)
        entries, counts = self._followers(tuple(words[start : span.stop]))
        every = np.zeros(len(self.dictionary), dtype=np.int64)
        every[entries] = counts
        return every

    def __repr__(self) -> str:
        return f"Match(k={self.k}, {len(self.ids):,} words seen {self.counts.sum():,} times)"
