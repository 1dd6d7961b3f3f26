"""`mix`: one predictor made of an `SBC` and a `NeuralPredictor`."""

from __future__ import annotations

import numbers
from collections.abc import Iterable
from typing import TYPE_CHECKING

from sbc_lab.common.completion import internal
from sbc_lab.common.errors import InputError, brief
from sbc_lab.sbc.corpus.corpus import Corpus, Query
from sbc_lab.sbc.corpus.search import LongestMatch, Matches, Queries
from sbc_lab.sbc.evaluation.evaluate import Evaluation, evaluate
from sbc_lab.sbc.evaluation.held_out import RuleAnswerer, questions, read_held_out
from sbc_lab.sbc.evaluation.scoring import ScoredText, score
from sbc_lab.sbc.neural.interpolation import Interpolation
from sbc_lab.sbc.neural.predictor import NeuralPredictor
from sbc_lab.sbc.prediction.generation import Generation, generate
from sbc_lab.sbc.prediction.result import Prediction
from sbc_lab.sbc.predictor import SBC
from sbc_lab.sbc.rules.base import Batch, Window
from sbc_lab.sbc.rules.blend.gate import Gate
from sbc_lab.sbc.rules.engine import Candidates

if TYPE_CHECKING:
    from sbc_lab.text.sources import Texts


def mix(
    sbc: SBC,
    neural: NeuralPredictor,
    *,
    tune_on: Texts | Corpus | None = None,
    weight: float | None = None,
) -> Mix:
    """A predictor that gives weight × `sbc`'s probability + (1 − weight) × `neural`'s.

    Give a constant `weight`, or `tune_on`: some thousands of words that the corpus does not hold.
    A tuned weight differs for each prediction, with the length and count of the match and with
    how far the two predictors agree.

    `sbc` needs a corpus made with `tokenizer=neural.tokenizer`, and the rule "vote" or one that
    gives probabilities. A token that the corpus lacks has only the neural model's part.
    """
    if not isinstance(sbc, SBC) or not isinstance(neural, NeuralPredictor):
        raise InputError(
            f"mix takes an SBC and then a NeuralPredictor, not {brief(sbc)} and {brief(neural)}"
        )
    if (tune_on is None) == (weight is None):
        raise InputError("mix needs either tune_on=, a text that the corpus lacks, or weight=")
    if weight is not None and not (isinstance(weight, numbers.Real) and 0 <= weight <= 1):
        raise InputError(f"weight is the SBC's share, from 0 to 1, not {brief(weight)}")
    neural.answerer().check_tokenizer(sbc.corpus.tokenizer)
    if sbc.corpus.sentences:
        raise InputError(
            "a neural model reads across sentences: make the corpus without sentences=True"
        )
    rule = sbc.answerer().rule
    if not rule.scores_are_weights:
        raise InputError(
            f"the rule {rule.name} gives no probabilities to mix: "
            'make the SBC with rule="vote", "kneser_ney" or "blend"'
        )
    mixed = Mix(sbc, neural, Gate.none() if weight is None else weight)
    if tune_on is not None:
        mixed.tune(tune_on)
    return mixed


@internal("answerer", "tune")
class Mix:
    """What `mix` gives. It predicts, generates, evaluates and scores as an `SBC` does.

    A prediction's `scores` has the two parts of each probability, as `sbc` and `neural`.
    """

    def __init__(self, sbc: SBC, neural: NeuralPredictor, weight: float | Gate) -> None:
        self.sbc, self.neural, self._network = sbc, neural, neural.answerer()
        self._window, counting = sbc.settings(None, None)
        self._rule = Interpolation(counting, self._network, weight)

    def predict(self, query: Query) -> Prediction:
        """Predict the token after a string, or after a list of tokens taken as they are."""
        engine = self._rule.engine
        found = LongestMatch(engine.knowledge, self.sbc.corpus.query_words(query), self._window)
        candidates = Candidates(engine, found, engine.dictionary)
        scores = self._rule.scores(candidates)
        return Prediction(candidates, scores, scores.winner(), self._rule)

    def generate(
        self,
        query: Query,
        *,
        length: int = 30,
        temperature: float = 0.0,
        seed: int = 0,
        stop: str | Iterable[str] | None = None,
    ) -> Generation:
        """Extend a query as `NeuralPredictor.generate` does, and show what the corpus holds."""
        sampler = self._network.sampler(length, temperature, seed, stop)
        return generate(self.sbc.corpus, query, self._window, self._rule, sampler)

    def evaluate(self, held_out: Texts | Corpus) -> Evaluation:
        """Predict each token of a `Corpus` or documents from the text before it."""
        return evaluate(read_held_out(held_out, self.answerer()), self.answerer())

    def score(self, text: Texts | Corpus) -> ScoredText:
        """Each token's probability and surprisal, for what `evaluate` takes or a list of tokens."""
        return score(text, self.answerer())

    @property
    def k(self) -> Window:
        return self.sbc.k

    def tune(self, source: Texts | Corpus) -> None:
        text, knowledge = read_held_out(source, self.answerer()), self._rule.engine.knowledge
        starts, stops = questions(text, first_words=False)
        queries = Queries(text.words, knowledge.encode(text.words), starts, stops)
        matches = Matches.find(knowledge, queries, self._window)
        truth = self._network.encode(text.words)[stops]
        self._rule.fit(Batch(queries, self._window, matches, 0, truth))

    def answerer(self) -> RuleAnswerer:
        return RuleAnswerer(self.sbc.corpus, self._window, self._rule)

    def __reduce__(self) -> tuple[object, ...]:
        return Mix, (self.sbc, self.neural, self._rule.weight)

    def __repr__(self) -> str:
        weight = self._rule.weight
        how = "a tuned weight" if isinstance(weight, Gate) else f"weight {weight:g}"
        return f"Mix({self._rule.counting.name} at k={self.k!r} and {self.neural.name}, {how})"
