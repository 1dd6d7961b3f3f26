"""The classic smoothed n-gram model as a rule."""

import numpy as np

from sbc_lab.common.errors import InputError
from sbc_lab.sbc.corpus.search import Queries
from sbc_lab.sbc.rules.base import Answers, Batch, Rule, Scores, State
from sbc_lab.sbc.rules.engine import Candidates
from sbc_lab.sbc.rules.kneser_ney.chain import ROUNDING

MAX_K = 8  # each further word costs a table as large as the text, and gains next to nothing


class KneserNey(Rule):
    """Scores are probabilities. A window of K words makes a (K + 1)-gram model."""

    name = "kneser_ney"
    reason = "is the likeliest once shorter contexts are mixed in"
    needs_match = False
    scores_are_weights = True

    def window(self, k: int | None) -> int:
        if k is not None and k > MAX_K:
            raise InputError(f"the rule {self.name} takes k up to {MAX_K}, not {k}")
        return k or MAX_K

    def scores(self, candidates: Candidates) -> Scores:
        k = self.window(candidates.found.window)
        words = candidates.found.query[-k:]
        chain = self.engine.ngrams.chain(Queries.of(self.engine.knowledge, words, [len(words)]), k)
        return Scores(chain.distribution(0), ROUNDING)

    def answer(self, batch: Batch) -> Answers:
        chain = self.engine.ngrams.chain(batch.queries, self.window(batch.window))
        queries = np.arange(len(chain.way))
        best = chain.best(batch.top) if batch.top else np.empty((len(queries), 0), dtype=np.int64)
        if batch.truth is None:
            return Answers(best)
        askers = np.broadcast_to(queries, batch.truth.T.shape).T.ravel()
        probability = chain.probability(askers, batch.truth.ravel())
        return Answers(best, probability.reshape(batch.truth.shape))

    def is_ready(self, window: int | None) -> bool:
        return len(self.engine.ngrams.tables) >= self.window(window)

    def state(self) -> State:
        return self.engine.ngrams.state()

    def restore(self, state: State) -> None:
        self.engine.ngrams.restore(state)
