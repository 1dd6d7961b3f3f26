"""Kneser-Ney mixed with the longest match, word classes and the query's own words."""

from collections.abc import Sequence

import numpy as np

from sbc_lab.common.arrays import batches
from sbc_lab.common.progress import progress
from sbc_lab.sbc.corpus.search import Queries
from sbc_lab.sbc.rules.base import Answers, Batch, Scores, State
from sbc_lab.sbc.rules.blend.gate import Gate
from sbc_lab.sbc.rules.blend.model import Model, Proposals, Weights
from sbc_lab.sbc.rules.blend.patterns import PATTERNS, PatternTables
from sbc_lab.sbc.rules.blend.preparation import prepare
from sbc_lab.sbc.rules.blend.recent import MEMORY, Spans
from sbc_lab.sbc.rules.engine import Candidates, Engine
from sbc_lab.sbc.rules.kneser_ney.chain import ROUNDING
from sbc_lab.sbc.rules.kneser_ney.rule import KneserNey
from sbc_lab.sbc.rules.kneser_ney.table import Table
from sbc_lab.sbc.rules.one_at_a_time import OneAtATime

QUERIES_AT_ONCE = 1 << 15


class Blend(KneserNey):
    """K is the window of the Kneser-Ney part. The first use tunes the weights, for every K.

    `answer` gives each query what `scores` gives it alone, however many are asked together.
    """

    name = "blend"
    reason = "is the likeliest in the blend"

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._made: tuple[Model, Weights] | None = None
        self._preparing = OneAtATime()
        self._last = Queries.of(engine.knowledge, [], [0])

    def scores(self, candidates: Candidates) -> Scores:
        k = self.window(candidates.found.window)
        model, weights = self._ready(k)
        spans = Spans.of(self._encoded(candidates.found.query[-MEMORY:]), self.engine)
        proposals = Proposals(model, spans, k)
        parts, new_words = proposals.parts(weights)
        return Scores(np.sum(list(parts.values()), axis=0), ROUNDING, parts, new_words)

    def answer(self, batch: Batch) -> Answers:
        k = self.window(batch.window)
        model, weights = self._ready(k)
        order = np.argsort(batch.queries.stop, kind="stable")
        truth = np.full(len(order), -1) if batch.truth is None else batch.truth
        best, probability = np.empty((len(order), batch.top), dtype=np.int64), np.empty(truth.shape)
        costs = 1 + np.diff(batch.queries.stop[order], prepend=0) // 32  # long queries cost more
        size, new_words = len(self.engine.dictionary), list[str]()
        for group in progress(list(batches(costs, QUERIES_AT_ONCE)), "blend", unit="batch"):
            some = order[group]
            proposals = Proposals(model, Spans.of(batch.queries.take(some), self.engine), k)
            words, probability[some] = proposals.answer(weights, batch.top, truth[some])
            best[some] = words + (words >= size) * len(new_words)
            new_words += proposals.spans.new_words
        # After an unknown word most parts propose nothing, which can make the next words likelier.
        # So it gets less than a word that was never seen, as one of a dictionary of such words.
        probability[truth < 0] /= size
        return Answers(best, None if batch.truth is None else probability, new_words)

    def _encoded(self, words: Sequence[str]) -> Queries:
        """One query. If it only adds a word to the last one, as in `generate`, ids are reused."""
        knowledge, last, older = self.engine.knowledge, self._last, len(words) - 1
        if older > 0 and words[:older] == last.words[-older:]:
            ids = np.append(last.ids[-older:], knowledge.encode(words[older:]))
        else:
            ids = knowledge.encode(words)
        self._last = query = Queries(words, ids, np.array([0]), np.array([len(words)]))
        return query

    def is_ready(self, window: int | None) -> bool:
        return self._made is not None and super().is_ready(window)

    def _ready(self, k: int) -> tuple[Model, Weights]:
        with self._preparing:
            if self._made is None:
                self._made = prepare(self.engine, k)
            return self._made

    def state(self) -> State:
        state = super().state()
        if self._made is not None:
            model, weights = self._made
            state |= {"classes": model.patterns.classes, "factors": weights.factors}
            state |= weights.sources.arrays("sources") | weights.repeats.arrays("repeats")
            state |= weights.new_words.arrays("new_words")
            for number, table in enumerate(model.patterns.tables):
                state |= table.arrays(f"patterns.{number}")
        return state

    def restore(self, state: State) -> None:
        super().restore(state)
        if "classes" in state:
            tables = [Table.restored(state, f"patterns.{at}") for at in range(len(PATTERNS))]
            model = Model(self.engine, PatternTables(self.engine, state["classes"], tables))
            sources, repeats = (Gate.restored(state, name) for name in ("sources", "repeats"))
            tuned = "new_words.low" in state  # an earlier release stored no such gate
            new_words = Gate.restored(state, "new_words") if tuned else Gate.none()
            self._made = model, Weights(sources, state["factors"], repeats, new_words)
