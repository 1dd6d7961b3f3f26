"""`SBC`: the next-word predictor."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from sbc_lab.common.completion import internal
from sbc_lab.common.errors import InputError, brief
from sbc_lab.common.storage import StrPath, as_folder, as_path
from sbc_lab.sbc.corpus.corpus import Corpus, Query
from sbc_lab.sbc.corpus.search import LongestMatch, Matches
from sbc_lab.sbc.dictionary.dictionary import Dictionary, checked_corpus, outcomes
from sbc_lab.sbc.geometry.scores import NoScores
from sbc_lab.sbc.prediction.result import Prediction
from sbc_lab.sbc.rules import RuleChoice, make_rule
from sbc_lab.sbc.rules.base import Batch, Rule, Window
from sbc_lab.sbc.rules.engine import Candidates, Engine

if TYPE_CHECKING:
    from concurrent.futures import Executor

    import pandas as pd

    from sbc_lab.sbc.corpus.tokenizing import Tokenize
    from sbc_lab.sbc.evaluation.evaluate import Evaluation
    from sbc_lab.sbc.evaluation.held_out import RuleAnswerer
    from sbc_lab.sbc.evaluation.scoring import ScoredText
    from sbc_lab.sbc.prediction.generation import Generation
    from sbc_lab.text.sources import Texts


@internal("answerer", "quietly", "settings")
class SBC:
    """Predicts the next word from the words that followed the query's last `k` in a corpus.

    `k` is any number of words, or "longest" for as many as match. `rule` is "inner" (the exact
    rule), "cosine", "candidates", "vote", "kneser_ney", "blend", or a function from a `Match` to
    a score for each dictionary word. Each method's own `k` and `rule` default to these.

    With None for `dictionary`, the rules that need no vectors choose among the corpus's words,
    and the exact rule becomes "vote", which is what it does when each word has an axis to itself.
    `executor` counts the n-grams of a corpus of several shards side by side.
    """

    def __init__(
        self,
        dictionary: Dictionary | None,
        corpus: Corpus,
        *,
        k: Window = 3,
        rule: RuleChoice = "inner",
        executor: Executor | None = None,
    ) -> None:
        from sbc_lab.sbc.rules.coverage import warn_if_poorly_covered

        if dictionary is not None and not isinstance(dictionary, Dictionary):
            raise InputError(f"SBC takes a Dictionary and then a Corpus, not {brief(dictionary)}")
        knowledge = checked_corpus(corpus).knowledge
        if dictionary is None:
            dictionary = Dictionary.without_vectors(outcomes(corpus))
            rule = "vote" if rule == "inner" else rule
        if executor is not None:
            from sbc_lab.common.jobs import check_executor

            check_executor(executor)
        self._join(Engine(dictionary, knowledge, executor), corpus, k, rule)
        warn_if_poorly_covered(self._engine)

    def predict(
        self, query: Query, *, k: Window | None = None, rule: RuleChoice | None = None
    ) -> Prediction:
        """Predict the word after a string, or after a list of words taken as they are."""
        engine, (window, scorer) = self._engine, self.settings(k, rule)

        # Find the query's last K words, or as many of them as some word ever followed.
        found = LongestMatch(engine.knowledge, self._corpus.query_words(query), window)
        candidates = Candidates(engine, found, engine.dictionary)

        # Score every dictionary word. The exact rule sums the candidates' vectors for this.
        scores = scorer.scores(candidates) if found.k or not scorer.needs_match else NoScores()

        # Choose the highest score, and of equal ones the word that is first.
        winner = scores.winner()

        return Prediction(candidates, scores, winner, scorer)

    def predict_many(
        self, queries: Iterable[Query], *, k: Window | None = None, rule: RuleChoice | None = None
    ) -> pd.DataFrame:
        """Predict for many queries at once: `query` (as tokenised), `word`, `k`, `matches`."""
        import pandas as pd

        from sbc_lab.common.frames import text_frame

        window, scorer = self.settings(k, rule)
        texts, packed = self._corpus.encode_queries(checked_queries(queries))
        matches = Matches.find(self._engine.knowledge, packed, window)
        answers = scorer.answer(Batch(packed, window, matches, top=1))
        words = pd.Series(answers.words(self.dictionary)[:, 0], dtype=object)
        frame = text_frame(
            {"query": texts, "word": words, "k": matches.k, "matches": matches.sizes}
        )
        if isinstance(queries, pd.Series):
            frame.index = queries.index
        return frame

    def generate(
        self,
        query: Query,
        *,
        length: int = 30,
        temperature: float = 0.0,
        seed: int = 0,
        stop: str | Iterable[str] | None = None,
        k: Window | None = None,
        rule: RuleChoice | None = None,
    ) -> Generation:
        """Extend a query by up to `length` words: the winners, or samples above temperature 0.

        `stop` is a word or phrase, or a list of them, with which the text ends early.
        """
        from sbc_lab.sbc.prediction.generation import Sampler, endings_of, generate

        window, scorer = self.settings(k, rule)
        endings = endings_of(stop, self._corpus.tokenizer, self.dictionary)
        sampler = Sampler(self.dictionary, length, temperature, seed, endings)
        return generate(self._corpus, query, window, scorer, sampler)

    def evaluate(
        self, held_out: Texts | Corpus, *, k: Window | None = None, rule: RuleChoice | None = None
    ) -> Evaluation:
        """Predict each word of a `Corpus` or documents from all of its document before it."""
        from sbc_lab.sbc.evaluation.evaluate import evaluate
        from sbc_lab.sbc.evaluation.held_out import read_held_out

        answerer = self.answerer(k, rule)
        return evaluate(read_held_out(held_out, answerer), answerer)

    def score(
        self, text: Texts | Corpus, *, k: Window | None = None, rule: RuleChoice | None = None
    ) -> ScoredText:
        """Each word's probability and surprisal, under a rule that gives probabilities.

        `text` is what `evaluate` takes, or a list of single words, which are taken as they are.
        """
        from sbc_lab.sbc.evaluation.scoring import score

        answerer = self.answerer(k, rule)
        if not answerer.rule.gives_probabilities:
            raise InputError(
                f'the rule {answerer.name} gives no probabilities: score with rule="kneser_ney" '
                'or "blend", or with a function of your own whose scores add up to 1'
            )
        return score(text, answerer)

    def save(self, folder: StrPath, *, overwrite: bool = False) -> None:
        """Write the predictor with its corpus, its dictionary, and its rules' tables and tuning.

        It replaces the folder's predictor; one with documents that this one lacks, only with
        `overwrite`.
        """
        from sbc_lab.sbc.saving import Saved, save

        place = as_folder(folder)
        window, scorer = self.settings(None, None)
        if not scorer.is_ready(window):  # prepare it now, and not after each load
            self.predict(self.dictionary.words[:1] * (window or 1))
        states = {name: state for name, made in self._rules.items() if (state := made.state())}
        save(place, Saved(self.dictionary, self._corpus, self._k, self._rule, states), overwrite)

    @classmethod
    def load(
        cls, folder: StrPath, *, rule: RuleChoice | None = None, tokenizer: Tokenize | None = None
    ) -> SBC:
        """Check and open a saved predictor. A function as rule or tokenizer is given again."""
        from sbc_lab.sbc.saving import load

        saved = load(as_folder(folder), rule, tokenizer)
        sbc = cls.quietly(saved.dictionary, saved.corpus, saved.k, saved.rule)
        for name, state in saved.states.items():
            sbc.settings(1, name)[1].restore(state)
        return sbc

    def to_arpa(self, path: StrPath, *, k: Window | None = None) -> None:
        """Write the "kneser_ney" model of the corpus as an ARPA file, for KenLM and its like."""
        from sbc_lab.sbc.rules.kneser_ney.arpa import write_arpa

        window, scorer = self.settings(k, None)
        if self._rule != "kneser_ney" or window is None:
            raise InputError(
                f"an ARPA file holds an n-gram model, which the rule {scorer.name} is not: "
                'make the SBC with rule="kneser_ney"'
            )
        write_arpa(self._engine.ngrams, self.dictionary.words, window, as_path(path))

    @property
    def dictionary(self) -> Dictionary:
        return self._engine.dictionary

    @property
    def corpus(self) -> Corpus:
        return self._corpus

    @property
    def k(self) -> Window:
        return self._k

    @property
    def rule(self) -> RuleChoice:
        return self._rule

    def settings(self, k: Window | None, rule: RuleChoice | None) -> tuple[int | None, Rule]:
        """The window to search with (None: the longest) and the rule, checked, for one call."""
        choice = self._rule if rule is None else rule
        if not isinstance(choice, str):
            made = make_rule(choice, self._engine)
        elif choice in self._rules:
            made = self._rules[choice]
        else:  # of two threads that come here at once, the first one's rule is kept
            made = self._rules.setdefault(choice, make_rule(choice, self._engine))
        window = made.window(_checked_window(self._k if k is None else k))
        self._engine.knowledge.reach(window)
        return window, made

    def answerer(self, k: Window | None = None, rule: RuleChoice | None = None) -> RuleAnswerer:
        from sbc_lab.sbc.evaluation.held_out import RuleAnswerer

        return RuleAnswerer(self._corpus, *self.settings(k, rule))

    def _join(self, engine: Engine, corpus: Corpus, k: Window, rule: RuleChoice) -> None:
        self._engine, self._corpus, self._k, self._rule = engine, corpus, k, rule
        self._rules: dict[str, Rule] = {}
        self.settings(None, None)

    @classmethod
    def quietly(cls, dictionary: Dictionary, corpus: Corpus, k: Window, rule: RuleChoice) -> SBC:
        """A predictor that does not warn when its dictionary has few of the corpus's words."""
        sbc: SBC = cls.__new__(cls)
        sbc._join(Engine(dictionary, corpus.knowledge), corpus, k, rule)
        return sbc

    def __reduce__(self) -> tuple[object, ...]:
        return SBC.quietly, (self.dictionary, self._corpus, self._k, self._rule)

    def __repr__(self) -> str:
        rule = self.settings(None, None)[1].name
        return f"SBC({self.dictionary!r}, {self._corpus!r}, k={self._k!r}, rule={rule!r})"


def checked_queries(queries: Iterable[Query]) -> list[Query]:
    if isinstance(queries, str) or hasattr(queries, "columns") or not isinstance(queries, Iterable):
        raise InputError(f"expected a list of queries, not {brief(queries)}")
    return list(queries)


def _checked_window(k: object) -> int | None:
    if type(k) is int and k > 0:  # the usual case first, since every query comes through here
        return k
    if isinstance(k, str) and k == "longest":
        return None
    if isinstance(k, bool) or not isinstance(k, int | np.integer) or k < 1:
        raise InputError(f'k must be a whole number of at least 1, or "longest", not {brief(k)}')
    return int(k)
