"""What a rule provides: every word's score for one query, and the best words for many."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from sbc_lab.common.arrays import Floats, Ints, Numbers
from sbc_lab.sbc.corpus.search import Matches, Queries
from sbc_lab.sbc.dictionary.dictionary import Dictionary
from sbc_lab.sbc.geometry.scores import Scores
from sbc_lab.sbc.rules.engine import Candidates, Engine

__all__ = ["Answers", "Batch", "ContextRule", "Rule", "Scores", "State", "Window"]

Window = int | Literal["longest"]
State = dict[str, np.ndarray]


class Batch(NamedTuple):
    """Many queries. `truth`, if known, is the entry of each one's next word, or -1.

    It may also have a row of several words for each query, to get the probability of each.
    `top` is how many of the best words are wanted; with 0, only the true word's probability is.
    """

    queries: Queries
    window: int | None
    matches: Matches
    top: int
    truth: Ints | None = None


class Answers(NamedTuple):
    """The `top` entries for each query (-1: none), and any probability of the true word.

    Entries past the dictionary's stand for `new_words`, which the rule copied from the queries.
    A probability is one among the dictionary's words, so that all rules share out the same total.
    """

    best: Ints
    probability: Floats | None = None
    new_words: Sequence[str] = ()

    def words(self, dictionary: Dictionary) -> np.ndarray:
        """`best` as words, with None for -1."""
        words: np.ndarray = dictionary.spellings_with(self.new_words)[self.best]
        return words


class Rule(ABC):
    name: str
    reason = "has the highest score"  # why the winner won, as the end of a sentence about it
    needs_match = True  # with no candidates there is no prediction
    needs_vectors = False
    sums_candidates = False  # every score is 0 when the candidates add up to nothing
    scores_are_weights = False  # counts or probabilities, which can be sampled as they are

    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    @property
    def gives_probabilities(self) -> bool:
        """Whether every word gets a probability, whatever the query."""
        return self.scores_are_weights and not self.needs_match

    def window(self, k: int | None) -> int | None:
        """The window that the rule searches with when asked for `k` (None: the longest)."""
        return k

    @abstractmethod
    def scores(self, candidates: Candidates) -> Scores: ...

    def contributions(self, candidates: Candidates, word: int) -> Numbers:
        """What each known candidate adds to a word's score; NaN where scores aren't such sums."""
        return np.full(len(candidates.known[0]), np.nan)

    @abstractmethod
    def answer(self, batch: Batch) -> Answers: ...

    def is_ready(self, window: int | None) -> bool:
        """False while a prediction would first have to count tables or tune weights."""
        return True

    def state(self) -> State:
        """What the rule has worked out so far and would be costly to work out again."""
        return {}

    def restore(self, state: State) -> None:  # noqa: B027
        """Take back what `state` gave, for the same corpus and dictionary."""


class ContextRule(Rule):
    """A rule that sees only the match, so that queries with the same one share an answer."""

    @abstractmethod
    def best(self, matches: Matches, top: int) -> Ints: ...

    def answer(self, batch: Batch) -> Answers:
        matches, which = batch.matches.distinct()
        best = self.best(matches, batch.top)
        best[matches.k == 0] = -1
        return Answers(best[which])
