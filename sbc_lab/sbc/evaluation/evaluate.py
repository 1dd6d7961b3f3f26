"""How well a predictor does on held-out text."""

from __future__ import annotations

import math
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from sbc_lab.common.arrays import Ints
from sbc_lab.common.completion import internal
from sbc_lab.common.display import block, counted, escape, table
from sbc_lab.common.errors import InputError
from sbc_lab.common.frames import as_text, text_frame
from sbc_lab.sbc.corpus.cut_text import CutText
from sbc_lab.sbc.corpus.search import Matches
from sbc_lab.sbc.evaluation.held_out import Answerer, described, questions
from sbc_lab.sbc.evaluation.measures import measure
from sbc_lab.sbc.rules.repeats import candidate_counts

TOP = 5
COLUMNS = (
    *("document", "position", "actual", "word", "k", "matches", "correct", "top5"),
    *("in_dictionary", "frequency", "probability"),
)

Matched = list[tuple[Matches, Ints]]  # for each batch of positions: its matches, and the true ids


@internal("pooled")
class Evaluation:
    """How well each word of a text, but a document's first, was predicted.

    `accuracy`, `top5`, `coverage` and `unseen` are shares of all `positions`, from 0 to 1. The
    first two have 95% intervals, as `accuracy_low` and `accuracy_high`.

    `perplexity` is None unless the rule gives probabilities. As everywhere, it leaves out unknown
    words: `unseen` is their share, and `scored` is the number of the others.
    """

    def __init__(self, answers: pd.DataFrame, matched: Matched, rule: str) -> None:
        self._answers, self._matched, self.rule = answers, matched, rule
        self._figures = figures = measure(answers)
        self.positions, self.scored = figures["positions"], figures["scored"]
        self.accuracy, self.top5 = figures["accuracy"], figures["top5"]
        self.accuracy_low, self.accuracy_high = figures["accuracy_low"], figures["accuracy_high"]
        self.top5_low, self.top5_high = figures["top5_low"], figures["top5_high"]
        self.coverage, self.unseen = figures["coverage"], figures["unseen"]
        self.perplexity = None if math.isnan(figures["perplexity"]) else figures["perplexity"]

    @cached_property
    def frame(self) -> pd.DataFrame:
        """A row for each position. `count` and `candidates` are only worked out here."""
        if not self._matched:
            return self._answers
        count, candidates = np.hstack([follower_counts(*batch) for batch in self._matched])
        return self._answers.assign(count=count, candidates=candidates)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """The figures in one row, with 95% intervals."""
        return pd.DataFrame([self._figures])

    @cached_property
    def by_match_length(self) -> pd.DataFrame:
        """The figures for each length of match; 0 is no match."""
        return self.pooled(None)

    def pooled(self, most: int | None) -> pd.DataFrame:
        """`by_match_length`, with one row for all matches of `most` words or more."""
        return grouped(
            self._answers, self._from_corpus("k").clip(upper=most).rename("match_length")
        )

    @cached_property
    def by_frequency(self) -> pd.DataFrame:
        """The figures by how often the true word occurs in the knowledge base."""
        edges = [0, *(10**power for power in range(13))]
        labels = ["0", *(f"{low:,}-{10 * low - 1:,}" for low in edges[1:-1])]
        bands = pd.cut(self._from_corpus("frequency"), edges, right=False, labels=labels)
        return grouped(self._answers, bands)

    def _from_corpus(self, column: str) -> pd.Series[int]:
        if column not in self._answers:
            raise InputError(
                "a neural model has no corpus to match or count in: give it to compare_predictors "
                "beside an SBC, whose match lengths it then shares"
            )
        return self._answers[column]

    def _left_out(self) -> str:
        unseen = int((~self._answers["in_dictionary"]).sum())
        return f"without {counted(unseen, 'unknown word')}" if unseen else "over every word"

    def __reduce__(self) -> tuple[object, ...]:
        return Evaluation, (self.frame, [], self.rule)  # the matches would bring the whole corpus

    def __repr__(self) -> str:
        figures = self._figures
        perplexity = (
            f", perplexity {self.perplexity:,.1f} {self._left_out()}" if self.perplexity else ""
        )
        return (
            f"Evaluation({self.rule}: {self.accuracy:.1%} of {figures['positions']:,} right "
            f"[{figures['accuracy_low']:.1%}, {figures['accuracy_high']:.1%}], "
            f"top five {self.top5:.1%}, coverage {self.coverage:.1%}{perplexity})"
        )

    def _repr_html_(self) -> str:
        summary = table(self.summary.drop(columns="scored").dropna(axis=1), digits=3)
        note = f". The perplexity is taken {self._left_out()}" if self.perplexity else ""
        return block(f"<p>Rule {escape(self.rule)}, with 95% intervals{note}</p>{summary}")


def evaluate(text: CutText, answerer: Answerer) -> Evaluation:
    return Evaluation(*answer_table(text, answerer), answerer.name)


def answer_table(text: CutText, answerer: Answerer) -> tuple[pd.DataFrame, Matched]:
    """A row for each word asked for. Without a corpus, the columns that need one are left out."""
    frames, matched = [], []
    for part in answerer.answer(text, *questions(text, first_words=False), TOP):
        words, documents, positions = described(text, part.places)
        columns: dict[str, Any] = {
            "document": documents,
            "position": positions,
            "actual": words,
            "word": pd.Series(part.word, dtype=object),
            "correct": part.right[:, 0],
            "top5": part.right.any(axis=1),
            "in_dictionary": part.known,
            "probability": np.where(part.known, part.probability, np.nan),
        }
        if part.matches is not None and part.ids is not None:
            frequency = np.concatenate([[0], part.matches.knowledge.counts, [0]])[part.ids]
            columns |= {"k": part.matches.k, "matches": part.matches.sizes, "frequency": frequency}
            matched.append((part.matches, part.ids))
        frames.append(text_frame({name: columns[name] for name in COLUMNS if name in columns}))
    return as_text(pd.concat(frames, ignore_index=True)), matched


def follower_counts(matches: Matches, ids: Ints) -> tuple[Ints, Ints]:
    """How often the word with each id followed its match, and how many different words did.

    `ids` has one id for each match, or a row of them.
    """
    different, which = matches.distinct()
    order = np.argsort(which)
    bounds = np.searchsorted(which[order], np.arange(len(different.k) + 1))
    count, kinds = np.zeros(ids.shape, dtype=np.int64), np.zeros(len(different.k), dtype=np.int64)
    span = matches.knowledge.unknown + 1
    for part, match, words, counts in candidate_counts(different):
        kinds[part] = np.bincount(match, minlength=part.stop - part.start)
        rows = order[bounds[part.start] : bounds[part.stop]]
        keys, wanted = match * span + words, ((which[rows] - part.start) * span + ids[rows].T).T
        at = np.searchsorted(keys, wanted)
        count[rows] = np.append(counts, 0)[at] * (np.append(keys, -1)[at] == wanted)
    return count, kinds[which]


def grouped(frame: pd.DataFrame, keys: pd.Series[Any]) -> pd.DataFrame:
    groups = frame.groupby(keys, observed=True)
    return pd.DataFrame([{keys.name: key, **measure(group)} for key, group in groups])
