"""The four steps of `blend`, for one query's every word or for many queries' best."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sbc_lab.common.arrays import Floats, Ints, run_starts
from sbc_lab.sbc.geometry.ranking import best_of_entries
from sbc_lab.sbc.rules.blend import recent
from sbc_lab.sbc.rules.blend.gate import Gate, Situations
from sbc_lab.sbc.rules.blend.mixture import Block, Members, Mixture
from sbc_lab.sbc.rules.blend.patterns import PatternTables
from sbc_lab.sbc.rules.blend.recent import Spans
from sbc_lab.sbc.rules.blend.repeats import (
    Repeats,
    Scored,
    earlier_uses,
    known_repeats,
    new_repeats,
)
from sbc_lab.sbc.rules.blend.sources import LEVELS, Source, find_sources
from sbc_lab.sbc.rules.engine import Engine
from sbc_lab.sbc.rules.kneser_ney.chain import ROUNDING
from sbc_lab.sbc.rules.kneser_ney.ngrams import CONTINUATION, RAW

PARTS = ["kneser_ney", "longest_match", "recent_words", "similar_words", "word_classes"]
GROUPS = 128  # of words, from whose maxima a query's best are bounded
QUERIES_A_BLOCK = 520
WORDS_A_BLOCK = 4096  # a block's queries end this near each other, so they share recent words


class Weights(NamedTuple):
    """All that is tuned: one thing for each step."""

    sources: Gate
    factors: Floats
    repeats: Gate
    new_words: Gate


class Model:
    """The counts that `blend` works from."""

    def __init__(self, engine: Engine, patterns: PatternTables) -> None:
        self.engine, self.patterns = engine, patterns
        engine.ngrams.count_up_to(LEVELS)
        self.members = Members.of(patterns.classes, engine.ngrams.unigrams[CONTINUATION])
        self.octaves = recent.frequency_octaves(engine.ngrams.unigrams[RAW])


class Columns(NamedTuple):
    """Some queries' probabilities after the first step: a row a query, a column a chosen word.

    The chosen words include all that the queries hold, so the later steps only rescale the others.
    """

    queries: slice
    block: Block
    words: Ints  # ascending, and ending in the unknown word
    column_of: Ints  # by dictionary entry
    probabilities: Floats
    cells: Ints  # which factor scales each probability; see `recent.py`


class Proposals:
    """What the corpus and the queries themselves propose, for queries that end in order."""

    def __init__(self, model: Model, spans: Spans, k: int | Ints) -> None:
        self.model, self.spans, self.size = model, spans, len(spans.stop)
        self.sources, self.situations = find_sources(model.engine, model.patterns, spans, k)

    @cached_property
    def _uses(self) -> list[Scored]:
        return list(earlier_uses(self.spans))

    @cached_property
    def repeats(self) -> Repeats:
        return known_repeats(self.spans, self._uses)

    def repeat_situations(self, queries: slice = slice(None)) -> Situations:
        """What the gate of the third step sees."""
        return self.repeats.situations(queries, self.situations.features)

    def new_words(self, gate: Gate) -> tuple[Floats, Scored]:
        """The fourth step: what each query leaves to the dictionary, and its new words' shares.

        A new word's entry comes after the dictionary's.
        """
        if not self.spans.new_words:
            return np.ones(self.size), Scored(np.zeros(0, int), np.zeros(0, int), np.zeros(0))
        repeats = new_repeats(self.spans, self._uses, self.model.octaves)
        every = slice(0, self.size)
        weights = gate.weights(repeats.situations(every))
        copies = repeats.weighted(weights, every).summed()
        return weights[:, 0], copies._replace(
            words=copies.words + len(self.model.engine.dictionary)
        )

    def shares_of_slots(self) -> Iterator[tuple[Source, Floats]]:
        """Sources that draw on one weight divide it as their guesses do."""
        for source in self.sources:
            whole = self.situations.guesses[:, source.slot]
            yield source, source.guess / np.maximum(whole, 1e-300)

    def weighted(self, gate: Gate) -> list[tuple[Source, Floats]]:
        weights = gate.weights(self.situations)
        return [(s, share * weights[:, s.slot]) for s, share in self.shares_of_slots()]

    def columns(self, gate: Gate, wanted: Ints) -> Iterator[Columns]:
        """The queries a block at a time. The columns include each query's `wanted` word."""
        members, spans = self.model.members, self.spans
        mixture = Mixture.of(members, self.weighted(gate), self.size)
        starts = run_starts(spans.stop // WORDS_A_BLOCK)
        starts[::QUERIES_A_BLOCK] = True
        bounds = [*np.flatnonzero(starts).tolist(), self.size]
        column_of = np.zeros(len(self.model.octaves), dtype=np.intp)
        for queries in map(slice, bounds, bounds[1:]):
            some, block = spans.take(queries), mixture.block(queries)
            held = spans.entries[some.start.min() : some.stop.max()]
            chosen = np.zeros(len(column_of), dtype=bool)
            chosen[np.concatenate([held, members.common, wanted[queries].ravel(), [-1]])] = True
            words = np.flatnonzero(chosen)
            column_of[words] = np.arange(len(words))
            cells = recent.cells(some, column_of, self.model.octaves[words])
            yield Columns(queries, block, words, column_of, block.probabilities(words), cells)

    def answer(self, weights: Weights, top: int, truth: Ints) -> tuple[Ints, Floats]:
        """Each query's `top` likeliest words, and its true word's probability in the dictionary."""
        best, probability = np.empty((self.size, top), dtype=np.int64), np.empty(truth.shape)
        left, new = self.new_words(weights.new_words)
        for columns in self.columns(weights.sources, truth):
            queries, final = columns.queries, columns.probabilities
            last_step = weights.repeats.weights(self.repeat_situations(queries))
            elsewhere = 1 - final.sum(axis=1)  # the other words' probability, which has factor 1
            final *= weights.factors.take(columns.cells)
            scale = last_step[:, 0] / (elsewhere + final.sum(axis=1))
            final *= scale[:, None]
            rows, words, shares = self.repeats.weighted(last_step, queries)
            np.add.at(final.ravel(), rows * final.shape[1] + columns.column_of[words], shares)
            probability[queries] = final[
                np.arange(len(final)), columns.column_of[truth[queries].T]
            ].T
            if top:  # new words are scaled up in place of scaling all the others down
                rows, words, shares = new.of_queries(queries)
                rivals = Scored(rows, words, shares / left[queries][rows])
                best[queries] = _best(columns, scale, rivals, top)
        return best, probability

    def parts(self, weights: Weights) -> tuple[dict[str, Floats], list[str]]:
        """Each part's share of every word's probability, for a single query, and the new words.

        What a word gains by the scaling is credited to `recent_words`.
        """
        members, weighted = self.model.members, self.weighted(weights.sources)
        parts = {part: np.zeros(len(self.model.octaves)) for part in PARTS}
        by_class = {part: np.zeros(len(members.largest_share)) for part in PARTS}
        for source, weight in weighted:
            lists = source.lists
            own = slice(*lists.bounds[lists.which[0] :][:2])
            shares = lists.shares[own] * (weight[0] / max(1 - lists.backoff[0], 1e-300))
            if source.outcome == "word":
                parts[source.part][lists.outcomes[own]] += shares
            else:
                by_class[source.part][members.numbers(source, lists.outcomes[own])] += shares
        for part, shares in by_class.items():
            if shares.any():
                parts[part] += np.einsum("ij,ij->j", shares.take(members.classes), members.shares)
        every = np.arange(len(self.model.octaves))
        factors = weights.factors[recent.cells(self.spans, every, self.model.octaves)[0]]
        mixed = np.sum(list(parts.values()), axis=0)
        last_step = weights.repeats.weights(self.repeat_situations())
        scale = last_step[0, 0] / (mixed * factors)[:-1].sum()
        kept = scale * np.minimum(factors, 1)
        parts = {part: values * kept for part, values in parts.items()}
        parts["recent_words"] = mixed * (scale * factors - kept)
        _, words, shares = self.repeats.weighted(last_step, slice(0, 1))
        np.add.at(parts["recent_words"], words, shares)
        (left,), new = self.new_words(weights.new_words)
        for part, values in parts.items():
            parts[part] = np.append(values[:-1] * left, new.scores * (part == "recent_words"))
        numbers = new.words - len(self.model.engine.dictionary)
        return parts, [self.spans.new_words[number] for number in numbers.tolist()]


def _best(columns: Columns, scale: Floats, new_words: Scored, top: int) -> Ints:
    """Each query's likeliest words, once the columns hold their final probabilities.

    Any other dictionary word's final probability is its mixture times the query's `scale`.
    """
    final, tolerance = columns.probabilities, np.full(len(scale), ROUNDING)
    size, width = final.shape
    final[:, -1] = -1.0  # the unknown word is never predicted
    # Split the columns into groups. At least `top` words reach the top-th largest of the groups'
    # maxima, so no word under that floor is among the best.
    groups = min(max(GROUPS, top), width - 1)
    maxima = final[:, : width - width % groups].reshape(size, -1, groups).max(axis=1)
    floor = np.sort(maxima, axis=1)[:, -min(top, groups)] - 2 * ROUNDING
    others = columns.block.contenders(columns.words, floor / scale)
    scaled = columns.block.probabilities(others) * scale[:, None]
    found = [new_words]
    for words, scores in ((columns.words, final), (others, scaled)):
        rows, at = np.divmod(np.flatnonzero(scores >= floor[:, None]), max(len(words), 1))
        found.append(Scored(rows, words[at], scores[rows, at]))
    rows, words, scores = Scored.joined(found)
    order = np.argsort(rows, kind="stable")
    return best_of_entries(rows[order], words[order], scores[order], tolerance, top)
