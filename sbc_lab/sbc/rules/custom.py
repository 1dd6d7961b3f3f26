"""A researcher's own function as a rule."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np

from sbc_lab.common.arrays import Ints, Numbers
from sbc_lab.common.errors import InputError, brief, warn
from sbc_lab.sbc.corpus.search import LongestMatch
from sbc_lab.sbc.geometry.ranking import best_of_row
from sbc_lab.sbc.geometry.scores import NoScores
from sbc_lab.sbc.rules.base import Answers, Batch, Rule, Scores
from sbc_lab.sbc.rules.engine import Candidates, Engine
from sbc_lab.sbc.rules.match import Match

ROUNDING = 1e-5  # by which probabilities may miss a total of 1; enough for float32
TRIAL_WORDS = 100  # the trial's query is one of this many commonest words
COMMON = 100  # matches; the counts after a context with so many are kept for the next query


class Custom(Rule):
    """Called once for each query. Only equal scores tie.

    One trial call shows whether the function gives probabilities. If it doesn't, it is never
    asked about a query without a match.
    """

    def __init__(self, engine: Engine, function: Callable[[Match], Any]) -> None:
        super().__init__(engine)
        self._function, self._warned = function, False
        self._window: int | None = None
        self._kept: dict[tuple[str, ...], tuple[Ints, Ints]] = {}
        self.name = getattr(function, "__name__", type(function).__name__)
        self.reason = f"has the highest score by the rule {self.name}"

    def window(self, k: int | None) -> int | None:
        """A `Custom` is made for one call, and its trial must have that call's window."""
        self._window = k
        return k

    @cached_property
    def scores_are_weights(self) -> bool:  # type: ignore[override]
        match = self._trial_match()
        try:
            with np.errstate(all="ignore"):
                scores = self._call(match)
        except Exception:  # nobody asked for this query, and the function may not be meant for it
            return False
        return _are_probabilities(scores) and scores.max() < 1  # a lone 1 may well be a count

    @property
    def needs_match(self) -> bool:  # type: ignore[override]
        return not self.scores_are_weights

    def scores(self, candidates: Candidates) -> Scores:
        scores = self._scores(self._match_of(candidates))
        if scores is None:
            return NoScores()
        if not _are_probabilities(scores):
            self.scores_are_weights = False  # which saves the trial call
        return Scores(scores.copy())

    def answer(self, batch: Batch) -> Answers:
        best, probability = (
            np.full((len(batch.matches.k), batch.top), -1),
            np.zeros(() if batch.truth is None else batch.truth.shape),
        )
        truth = batch.truth if batch.truth is not None and self.gives_probabilities else None
        for row, match in self._matches(batch):
            if (not match.k and self.needs_match) or (scores := self._scores(match)) is None:
                continue
            picks = best_of_row(scores, 0.0, batch.top) if batch.top else []
            best[row, : len(picks)] = picks
            if truth is None:
                continue
            if _are_probabilities(scores):  # an unknown word is no likelier than any other
                probability[row] = np.where(truth[row] >= 0, scores[truth[row]], scores.min())
            else:
                truth = None
                warn(
                    f"the rule {self.name} has no perplexity: after {brief(match.query[-5:])} its "
                    f"scores add up to {scores.sum():.6g}, and the least is {scores.min():.3g}"
                )
        return Answers(best, None if truth is None else probability)

    def _scores(self, match: Match) -> Numbers | None:
        """None for no prediction, where nothing matched and the function has no probabilities.

        Plain relative frequencies, for example, divide by zero there.
        """
        if match.k:
            return self._call(match)
        try:
            with np.errstate(all="ignore"):
                scores = self._call(match)
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
        else:
            if _are_probabilities(scores):
                return scores
            cause = f"its scores add up to {scores.sum():.6g}"
        if not self._warned:
            self._warned = True
            warn(
                f"the rule {self.name} gives no probabilities where nothing matched ({cause}), "
                "so there it predicts nothing and every word has probability 0"
            )
        return None

    def _call(self, match: Match) -> Numbers:
        result, size = self._function(match), len(match.dictionary)
        try:
            scores = np.asarray(result)
        except ValueError:
            scores = np.asarray(None)
        whole = scores.dtype == object and all(isinstance(score, int) for score in scores.flat)
        if scores.shape != (size,) or not (whole or scores.dtype.kind in "iufb"):
            got = (
                f"an array of {scores.dtype}, shape {scores.shape}"
                if scores.ndim
                else brief(result)
            )
            raise InputError(
                f"the rule {self.name} must return {size:,} numbers, one for each dictionary "
                f"word, but returned {got}"
            )
        if scores.dtype.kind == "f" and np.isnan(scores.max()):
            word = match.dictionary.words[int(np.argmax(np.isnan(scores)))]
            raise InputError(f"the rule {self.name} gave {brief(word)} a score of NaN")
        return scores.astype(np.int64) if scores.dtype == bool else scores

    def _trial_match(self) -> Match:
        """A common word's match. It takes several candidates to tell shares from counts."""
        engine = self.engine
        for word in engine.knowledge.words[:TRIAL_WORDS]:
            found = LongestMatch(engine.knowledge, [word], self._window)
            match = self._match_of(Candidates(engine, found, engine.dictionary))
            if len(match.ids) > 1:
                break
        return match

    def _match_of(self, candidates: Candidates) -> Match:
        found = candidates.found
        query = found.query, slice(0, len(found.query)), found.k
        return Match(
            *query,
            *candidates.known,
            candidates.dictionary,
            window=found.window,
            followers=self._followers,
        )

    def _matches(self, batch: Batch) -> Iterator[tuple[int, Match]]:
        """Each query's row and match. Queries with the same context share its counting."""
        queries, dictionary = batch.queries, self.engine.dictionary
        made = partial(Match, window=batch.window, followers=self._followers)
        matches, which = batch.matches.distinct()
        by_match = np.argsort(which, kind="stable")
        askers = np.split(by_match, np.cumsum(np.bincount(which))[:-1])
        for part, match, entries, counts in self.engine.known_candidates(matches):
            order = np.lexsort((entries, match))
            stops = np.cumsum(np.bincount(match, minlength=part.stop - part.start))
            for number, own in enumerate(np.split(order, stops[:-1]), start=part.start):
                for row in askers[number].tolist():
                    span = slice(queries.start[row], queries.stop[row])
                    k = int(matches.k[number])
                    yield row, made(queries.words, span, k, entries[own], counts[own], dictionary)

    def _followers(self, context: tuple[str, ...]) -> tuple[Ints, Ints]:
        """The entries that followed exactly this context, and their counts."""
        if context in self._kept:
            return self._kept[context]
        knowledge = self.engine.knowledge
        ids: Ints
        if not context:
            ids, counts = np.arange(1, knowledge.unknown), knowledge.counts
        elif (found := LongestMatch(knowledge, context, len(context))).k == len(context):
            ids, counts = found.candidates
        else:
            ids, counts = np.zeros((2, 0), dtype=np.int64)
        entries = self.engine.entries[ids]
        known = entries[entries >= 0], counts[entries >= 0]
        if counts.sum() >= COMMON:
            self._kept[context] = known
        return known


def _are_probabilities(scores: Numbers) -> bool:
    return scores.dtype.kind == "f" and scores.min() >= 0 and abs(scores.sum() - 1) <= ROUNDING
