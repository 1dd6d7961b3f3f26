"""`Prediction`: a word, and the work that led to it."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from sbc_lab.common.arrays import Floats, Ints, Numbers
from sbc_lab.common.completion import internal
from sbc_lab.common.display import block, escape
from sbc_lab.sbc.dictionary.dictionary import Dictionary
from sbc_lab.sbc.prediction.backoff import Rung, ladder, tried
from sbc_lab.sbc.prediction.explanation import shortened, why
from sbc_lab.sbc.rules.base import Rule, Scores
from sbc_lab.sbc.rules.engine import Candidates, Followers

if TYPE_CHECKING:
    import pandas as pd


@internal("best", "contributions", "dictionary", "entry", "finite_scores", "first_occurrences")
@internal("followers", "ladder", "rescored", "scored_by", "spellings", "tied", "word_scores")
class Prediction:
    """The next word for a query, or None if there is no prediction.

    `query` holds the query's words as tokenised, `k` how many of the last ones were found (0 for
    none), `matches` in how many places with a word after them, and `rule` the rule's name.
    """

    def __init__(self, candidates: Candidates, scores: Scores, winner: int, rule: Rule) -> None:
        self._candidates, found = candidates, candidates.found
        self.dictionary, self.word_scores, self.scored_by = candidates.dictionary, scores, rule
        self.entry = winner  # the word's place in `spellings`, or -1
        self.spellings = self.dictionary.spellings_with(scores.new_words)
        self.word: str | None = self.spellings[winner]
        self.query = list(found.query)
        self.k, self.matches, self.rule = found.k, found.count, rule.name

    @property
    def direction(self) -> Numbers:
        """The sum of the candidates' vectors."""
        return self._candidates.direction.copy()

    @cached_property
    def backoff(self) -> pd.DataFrame:
        """Each window tried, longest first: `k`, `context`, `matches`."""
        from sbc_lab.sbc.prediction import tables

        found = self._candidates.found
        return tables.backoff(tried(found), found.knowledge)

    @cached_property
    def candidates(self) -> pd.DataFrame:
        """The words that followed, commonest first.

        Columns: `word`, `count`, `vector`, `in_dictionary`, `contribution` to the winner's score.
        """
        from sbc_lab.sbc.prediction import tables

        return tables.candidates(self.followers, self.dictionary, self.contributions)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Every dictionary word, best first: `word`, `score`, `rank`, `tied`.

        The rule `blend` adds a column for each part's share of the score, and a row for any new
        word that it copies from the query. With no match to score from, the table is empty.
        """
        from sbc_lab.sbc.prediction import tables

        return tables.scores(self.spellings, self.word_scores)

    @cached_property
    def occurrences(self) -> pd.DataFrame:
        """Each match in order: `document`, `position`, `before`, `context`, `word`, `after`."""
        return self.first_occurrences(None)

    # What follows is for plots and panels. They name a word by its entry in the dictionary.

    @property
    def followers(self) -> Followers:
        """The rows of `candidates` as arrays."""
        return self._candidates.followers

    @cached_property
    def contributions(self) -> Numbers:
        """What each of the `followers` adds to the winner's score."""
        entries, known = self.followers.entries, self._candidates.known[0]
        if self.entry < 0:
            return np.zeros(len(entries))
        shares = self.scored_by.contributions(self._candidates, self.entry)
        added: Numbers = np.zeros(len(entries), dtype=shares.dtype)
        added[entries >= 0] = shares[np.searchsorted(known, entries[entries >= 0])]
        return added

    @cached_property
    def tied(self) -> Ints:
        """The winner, and every word that it beat only by coming first."""
        return self.word_scores.tied()

    @cached_property
    def finite_scores(self) -> Floats:
        """Each word's score as a float, and NaN for a word without a finite one."""
        values = self.word_scores.values.astype(float)
        if not len(values):
            return np.full(len(self.dictionary), np.nan)
        return np.where(np.isinf(values), np.nan, values)

    @property
    def explanation(self) -> str:
        """One sentence that says why the word won, or why none did."""
        return why(self._candidates, self.word_scores, self.entry, self.scored_by)

    def best(self, count: int) -> Ints:
        """The first rows of `scores`, but for words that are ruled out."""
        return self.word_scores.best(count)

    def ladder(self, most: int = 10) -> list[Rung]:
        """The matches at each K from the window down to 1, in at most so many rungs."""
        return ladder(self._candidates.found, most)

    def first_occurrences(self, limit: int | None) -> pd.DataFrame:
        from sbc_lab.sbc.prediction import tables

        return tables.occurrences(self._candidates.found, limit)

    def rescored(self, dictionary: Dictionary) -> Prediction:
        """The same match, scored with a copy of the dictionary in which words have moved."""
        moved, scores = self._candidates.seen_through(dictionary), self.word_scores
        if len(scores.values):
            scores = self.scored_by.scores(moved)
        return Prediction(moved, scores, scores.winner(), self.scored_by)

    def _shortened(self, words: list[str]) -> str:
        return shortened(words, join=self._candidates.found.knowledge.label)

    def __repr__(self) -> str:
        return (
            f"Prediction({self._shortened(self.query)!r} -> {self.word!r}, "
            f"k={self.k}, matches={self.matches:,}, rule={self.rule!r})"
        )

    def _repr_html_(self) -> str:
        from sbc_lab.text.tokenizer import visible

        cut = len(self.query) - self.k
        before, context = self._shortened(self.query[:cut]), self._shortened(self.query[cut:])
        word = (
            "<i>no prediction</i>" if self.word is None else f"<b>{escape(visible(self.word))}</b>"
        )
        return block(
            f'<p style="font-size:1.2em">{escape(before)} <u>{escape(context)}</u> → {word}</p>'
            f"<p>K = {self.k}, rule {escape(self.rule)}. {escape(self.explanation)}</p>"
        )
