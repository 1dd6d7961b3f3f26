"""`Match`: what a rule of one's own is given."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sbc_lab.common.arrays import Ints
from sbc_lab.common.errors import whole_number

if TYPE_CHECKING:
    from sbc_lab.sbc.dictionary.dictionary import Dictionary


class Asked(NamedTuple):
    """A query as a span of `words`, the window, and how many of its last words were found."""

    words: Sequence[str]
    span: slice
    window: int | None
    k: int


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
        asked: Asked,
        ids: Ints,
        counts: Ints,
        dictionary: Dictionary,
        followers: Callable[[tuple[str, ...]], tuple[Ints, Ints]],
    ) -> None:
        self._asked, self._followers = asked, followers
        self.k, self.window = asked.k, asked.window or asked.k
        self.ids, self.counts, self.dictionary = ids.copy(), counts.copy(), dictionary

    @property
    def query(self) -> list[str]:
        """All the words of the query."""
        return list(self._asked.words[self._asked.span])

    def counts_after(self, length: int) -> Ints:
        """How often each dictionary word follows the query's last `length` words in the corpus.

        There is no back-off: a context that was never seen gives zeros. A `length` of 0 gives
        each word's own count, and one beyond the query's stands for the whole query.
        """
        words, span = self._asked.words, self._asked.span
        start = max(span.stop - whole_number(length, "length", least=0), span.start)
        entries, counts = self._followers(tuple(words[start : span.stop]))
        every = np.zeros(len(self.dictionary), dtype=np.int64)
        every[entries] = counts
        return every

    def __repr__(self) -> str:
        return f"Match(k={self.k}, {len(self.ids):,} words seen {self.counts.sum():,} times)"
