"""Many evaluations as one table, all over the same words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from functools import cached_property
from itertools import permutations
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
import pandas as pd

from sbc_lab.common.completion import internal
from sbc_lab.common.display import block, counted, table
from sbc_lab.common.errors import InputError, brief
from sbc_lab.common.frames import as_text, text_frame
from sbc_lab.common.jobs import in_order, run_jobs
from sbc_lab.sbc.corpus.corpus import Corpus
from sbc_lab.sbc.corpus.cut_text import CutText
from sbc_lab.sbc.corpus.vocabulary import END
from sbc_lab.sbc.evaluation.evaluate import answer_table, grouped
from sbc_lab.sbc.evaluation.held_out import Answerer, read_held_out
from sbc_lab.sbc.evaluation.measures import accuracy_difference, measure, perplexity_difference
from sbc_lab.sbc.rules import RuleChoice
from sbc_lab.sbc.rules.base import Window

if TYPE_CHECKING:
    from sbc_lab.text.sources import Texts


@runtime_checkable
class Predictor(Protocol):
    """An `SBC`, a `NeuralPredictor` or a mix of them."""

    def answerer(self) -> Answerer: ...


@runtime_checkable
class AdjustablePredictor(Protocol):
    """An `SBC`, which alone is tried with several windows and rules."""

    @property
    def k(self) -> Window: ...

    def settings(self, k: Window | None, rule: RuleChoice | None) -> object: ...


class Entry(NamedTuple):
    """One predictor with one rule and K, and a row for each word that it was asked for."""

    predictor: str
    rule: str
    k: Window | None
    answers: pd.DataFrame

    def labelled(self, figures: pd.DataFrame) -> pd.DataFrame:
        labels: dict[str, Any] = {"predictor": self.predictor, "rule": self.rule, "k": self.k}
        return figures.assign(**labels)[[*labels, *figures.columns]]


@internal("pooled")
class PredictorComparison:
    """`summary` has a row for each predictor, rule and K; `frame` splits those by match length.

    Their perplexities are over the same `scored` words: those that every predictor with
    probabilities knows. `differences` tells whether one row really beats another.
    """

    def __init__(self, entries: list[Entry]) -> None:
        self._entries = entries
        self.summary = _joined(e.labelled(pd.DataFrame([measure(e.answers)])) for e in entries)

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The figures for each length of match.

        A neural model has no match, so it takes the lengths of the row whose matches are longest.
        """
        return self._split_by(e.answers.get("k", self._longest) for e in self._entries)

    def pooled(self, most: int) -> pd.DataFrame:
        """`frame` for a plot, with one row for all matches of `most` words or more.

        A row whose K cut the longest matches short takes their full lengths too. Otherwise its
        last point would cover more and easier positions than the points beside it.
        """
        longest, keys = self._longest, []
        for entry in self._entries:
            own = entry.answers.get("k", longest)
            cut_short = (own == longest.clip(upper=own.max())).all()
            keys.append((longest if cut_short else own).clip(upper=most))
        return self._split_by(keys)

    @cached_property
    def _longest(self) -> pd.Series[int]:
        lengths = [entry.answers["k"] for entry in self._entries if "k" in entry.answers]
        return max(lengths, key=pd.Series.sum, default=pd.Series(0, self._entries[0].answers.index))

    def _split_by(self, keys: Iterable[pd.Series[int]]) -> pd.DataFrame:
        return _joined(
            entry.labelled(grouped(entry.answers, key.rename("match_length")))
            for entry, key in zip(self._entries, keys, strict=True)
        )

    @cached_property
    def differences(self) -> pd.DataFrame:
        """For each pair of rows, `predictor` less `versus`, paired by position.

        `difference` is in accuracy, with its 95% interval from `low` to `high`. The three columns
        that start with `perplexity_` are the same for perplexity. An interval without 0 in it
        shows a real difference, even where the two rows' own intervals overlap.

        A pair's perplexities are over the `scored` words that both know, so a third predictor with
        a smaller vocabulary cannot change which of them wins.
        """
        right = [entry.answers["correct"].to_numpy() for entry in self._entries]
        chances = [entry.answers["own_probability"].to_numpy() for entry in self._entries]
        rows = []
        for one, other in permutations(range(len(right)), 2):
            both = ~np.isnan(chances[one] + chances[other])
            accuracy = accuracy_difference(right[one], right[other])
            perplexity = perplexity_difference(chances[one][both], chances[other][both])
            pair = self._labels[one], self._labels[other]
            rows.append((*pair, len(both), *accuracy, *perplexity, int(both.sum())))
        ends = ["difference", "low", "high"]
        columns = ["predictor", "versus", "positions", *ends, *(f"perplexity_{e}" for e in ends)]
        return text_frame(rows, columns=[*columns, "scored"])

    @cached_property
    def _labels(self) -> list[str]:
        """Each row's predictor, and its rule and K where that predictor has several."""
        labels = []
        for name, rule, k, _ in self._entries:
            own = [entry for entry in self._entries if entry.predictor == name]
            parts = [rule] * any(e.rule != rule for e in own)
            parts += [f"K = {k}"] * any(e.k != k for e in own)
            named = not parts or len(own) < len(self._entries)
            labels.append(", ".join([str(name)] * named + parts))
        return labels

    def _shown(self) -> pd.DataFrame:
        columns = ["predictor", "rule", "k", "accuracy", "accuracy_low", "accuracy_high", "top5"]
        shown = self.summary[[*columns, "coverage"]].assign(k=[e.k or "" for e in self._entries])
        perplexity = [f"{value:,.1f}" if value > 0 else "" for value in self.summary["perplexity"]]
        return shown.assign(perplexity=perplexity) if any(perplexity) else shown

    def _note(self) -> str:
        positions, scored = self.summary["positions"].max(), self.summary["scored"].max()
        if scored in (0, positions):
            return ""
        return (
            f"Every perplexity is taken over the same {counted(scored, 'word')}, "
            f"without {counted(positions - scored, 'unknown word')}."
        )

    def __repr__(self) -> str:
        rows = self._shown().to_string(index=False, float_format="{:.3f}".format)
        return f"{rows}\n{self._note()}".rstrip()

    def _repr_html_(self) -> str:
        note = f"<p><small>{self._note()}</small></p>" if self._note() else ""
        return block(table(self._shown(), rows=60, digits=3) + note)


def compare_predictors(
    predictors: Mapping[str, Predictor],
    held_out: Texts | Corpus,
    *,
    k: Window | Iterable[Window] | None = None,
    rule: RuleChoice | Iterable[RuleChoice] | None = None,
    executor: Executor | None = None,
) -> PredictorComparison:
    """Evaluate named predictors on the same words: `SBC`s, `NeuralPredictor`s and mixes.

    Each `SBC` is tried with each `k` and `rule`; None means its own. To compare dictionaries,
    give a predictor for each. All must cut the text alike, so beside a neural model a corpus
    needs `tokenizer=neural.tokenizer`. With an `executor`, the evaluations run on its workers.
    """
    if not isinstance(predictors, Mapping) or not predictors:
        raise InputError(f'predictors must be like {{"name": sbc}}, not {brief(predictors)}')
    grid = [(window, choice) for choice in _listed(rule, "rule") for window in _listed(k, "k")]
    if isinstance(held_out, Iterable) and iter(held_out) is held_out:
        held_out = list(held_out)  # each corpus reads it anew
    by_corpus: dict[int, CutText] = {}
    texts, jobs = {}, list[tuple[Any, ...]]()
    for name, predictor in predictors.items():
        if not isinstance(predictor, Predictor):
            raise InputError(
                f"the predictor {brief(name)} is not an SBC, a NeuralPredictor or a mix, "
                f"but {brief(predictor)}"
            )
        answerer = predictor.answerer()
        if (key := id(predictor if answerer.corpus is None else answerer.corpus)) not in by_corpus:
            by_corpus[key] = read_held_out(held_out, answerer)
        texts[name] = text = by_corpus[key]
        if isinstance(predictor, AdjustablePredictor):
            for window, choice in grid:
                predictor.settings(window, choice)  # refuse a bad one before the work starts
                jobs.append(
                    (name, predictor, text, predictor.k if window is None else window, choice)
                )
        else:
            jobs.append((name, predictor, text))
    _check_same_words(texts)
    entries = list(in_order(run_jobs(_evaluate, jobs, executor, "Comparing", len(jobs))))
    return PredictorComparison(_over_same_words(_told_apart(entries), texts))


def _listed(given: Any, name: str) -> list[Any]:
    listed = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not listed:
        raise InputError(f"{name} is an empty list, which leaves nothing to compare")
    return listed


def _evaluate(name: str, predictor: Any, text: CutText, *settings: Any) -> Entry:
    answerer = predictor.answerer(*settings)
    k = settings[0] if settings else getattr(predictor, "k", None)
    answers, _ = answer_table(text, answerer)
    return Entry(name, answerer.name, k, answers)


def _told_apart(entries: list[Entry]) -> list[Entry]:
    """Number the rules that share a name, as lambdas and partial functions do."""
    total, seen = Counter(entry[:3] for entry in entries), Counter[object]()
    numbered = []
    for entry in entries:
        seen[key := entry[:3]] += 1
        rule = f"{entry.rule} {seen[key]}" if total[key] > 1 else entry.rule
        numbered.append(entry._replace(rule=rule))
    return numbered


def _check_same_words(texts: dict[str, CutText]) -> None:
    (first, ours), *others = ((name, text.without_markers().words) for name, text in texts.items())
    for name, theirs in others:
        if theirs != ours:
            pairs = enumerate(zip([*ours, None], [*theirs, None], strict=False))
            at = next(at for at, (one, other) in pairs if one != other)
            raise InputError(
                f"{brief(first)} and {brief(name)} cut the text into different words, "
                f"{brief(ours[at : at + 3])} and {brief(theirs[at : at + 3])}, so their figures "
                "cannot be compared. Give them one tokenizer, as in "
                "Corpus(documents, tokenizer=neural.tokenizer), or evaluate each by itself"
            )


def _over_same_words(entries: list[Entry], texts: dict[str, CutText]) -> list[Entry]:
    """Keep the positions that all were asked for, and the probabilities that all could give.

    `own_probability` keeps all that a predictor gave.
    """
    tables = [entry.answers for entry in entries]
    by_sentence = [texts[e.predictor].documents.sentence_counts is not None for e in entries]
    if not all(by_sentence):  # the others are not asked for first words or for sentences' ends
        tables = [
            t[(t["position"] > 0) & (t["actual"] != END)].reset_index(drop=True) if cut else t
            for t, cut in zip(tables, by_sentence, strict=True)
        ]
    given = [t["probability"].notna().to_numpy() for t in tables]
    shared = np.logical_and.reduce([known for known in given if known.any()] or given)
    tables = [t.assign(own_probability=t["probability"]) for t in tables]
    return [
        entry._replace(answers=t.assign(probability=t["probability"].where(shared)))
        for entry, t in zip(entries, tables, strict=True)
    ]


def _joined(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    return as_text(pd.concat(tables, ignore_index=True))
