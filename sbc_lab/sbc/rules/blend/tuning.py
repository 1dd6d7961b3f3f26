"""Fitting the weights of `blend`, once for every K, on a bounded sample of the corpus."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sbc_lab.common.arrays import Floats, Ints
from sbc_lab.common.progress import progress
from sbc_lab.sbc.rules.blend import held_back
from sbc_lab.sbc.rules.blend.gate import Gate, Situations
from sbc_lab.sbc.rules.blend.model import Model, Proposals, Weights
from sbc_lab.sbc.rules.blend.patterns import PatternTables
from sbc_lab.sbc.rules.blend.recent import CELLS, MEMORY, Spans, guessed_factors
from sbc_lab.sbc.rules.engine import Engine

POSITIONS = 64_000  # for the first step
RECENT_POSITIONS = 20_000  # for the other two, where a position costs more
RUN = 320  # positions are drawn this many in a row
SHORT = 0.15  # the share of queries that are cut short, as people type them
WINDOWS = (1, 2, 3, 4, 4, 4)  # each position is asked with one of these
PRIOR = 3.0  # imagined positions that hold a rare cell's factor near its guess
ROUNDS = 12  # of iterative scaling


class TuningSet(NamedTuple):
    """Held-back queries with their true outcomes, and a model that has not seen them."""

    model: Model
    spans: Spans
    k: Ints
    truth: Ints

    @classmethod
    def of(cls, fold: held_back.Fold, engine: Engine, classes: Ints) -> TuningSet:
        rest = Engine(engine.dictionary, held_back.indexed(fold.rest, engine.knowledge.words))
        ids = fold.held_back.astype(np.int64)
        entries = engine.entries[ids]
        unseen = (np.append(0, rest.knowledge.counts)[ids] == 0) & (ids > 0)
        if len(engine.dictionary) == np.count_nonzero(engine.entries >= 0):
            entries[
                unseen
            ] = -1  # a dictionary of the corpus's own words lacks what the corpus does
        outcomes = np.where(unseen & (entries < 0), len(engine.dictionary) + ids, entries)
        random, stop = np.random.default_rng(0), np.arange(len(ids))
        start = np.maximum.accumulate(np.where(ids == 0, stop + 1, 0))
        short = random.random(len(ids)) < SHORT
        kept = np.where(short, 128 ** random.random(len(ids)), MEMORY).astype(np.int64)
        usable = np.flatnonzero((outcomes >= 0) & (stop > start))
        spans = Spans(ids, entries, ids, outcomes, np.maximum(start, stop - kept), stop).take(
            usable
        )
        model = Model(rest, PatternTables.count(rest, classes, fold.rest))
        return cls(model, spans, random.choice(WINDOWS, len(spans.stop)), outcomes[usable])

    def entries(self, outcomes: Ints) -> Ints:
        """The outcomes with -1 for a new word."""
        return np.where(outcomes < len(self.model.engine.dictionary), outcomes, -1)

    def draw(self, most: int) -> tuple[Proposals, Ints]:
        """Evenly spaced runs of the queries; those of a run share their recent words."""
        runs, share = np.arange(len(self.truth)) // RUN, most / max(len(self.truth), 1)
        drawn = np.flatnonzero(runs * share % 1 < share)
        return Proposals(self.model, self.spans.take(drawn), self.k[drawn]), self.truth[drawn]


def tune(engine: Engine, classes: Ints, stream: Ints) -> Weights | None:
    """The weights that best predict held-back parts of a stream; None if it is too short."""
    folds = progress(held_back.folds(stream), "Tuning blend", unit="fold")
    sets = [TuningSet.of(fold, engine, classes) for fold in folds]
    sets = [tuning_set for tuning_set in sets if (tuning_set.entries(tuning_set.truth) >= 0).any()]
    if not sets:
        return None
    sources = _fit_sources(sets)
    return Weights(sources, *_fit_recent(sets, sources))


def _fit_sources(sets: list[TuningSet]) -> Gate:
    """The gate of the first step, from what each source gave to the true words."""
    situations, probabilities = [], []
    for tuning_set in sets:
        proposals, truth = tuning_set.draw(POSITIONS // len(sets))
        truth = tuning_set.entries(truth)
        given = np.zeros(proposals.situations.guesses.shape, order="F")
        for source, share in proposals.shares_of_slots():
            given[:, source.slot] += share * tuning_set.model.members.probability(source, truth)
        situations.append(proposals.situations.take(truth >= 0))
        probabilities.append(given[truth >= 0])
    return Gate.fit(_joined(situations), np.vstack(probabilities))


def _fit_recent(sets: list[TuningSet], sources: Gate) -> tuple[Floats, Gate]:
    """The factors, and the gate for repeats. Each is fitted with the other held still.

    For each position, `mass` has the first step's total probability in each cell, and `cell` is
    the true word's.
    """
    found, masses, mixed, cells, repeats = [], [], [], [], []
    for tuning_set in sets:
        proposals, truth = tuning_set.draw(RECENT_POSITIONS // len(sets))
        found.append(proposals.repeat_situations())
        repeats.append(np.column_stack([each.probability(truth) for each in proposals.repeats]))
        truth = tuning_set.entries(truth)
        for columns in progress(proposals.columns(sources, truth), "Tuning blend", unit="block"):
            rows = np.arange(len(columns.cells))
            true = rows, columns.column_of[truth[columns.queries]]
            mixed.append(columns.probabilities[true] * (truth[columns.queries] >= 0))
            cells.append(columns.cells[true])
            places = (columns.cells + rows[:, None] * CELLS).ravel()
            sums = np.bincount(places, columns.probabilities.ravel(), len(rows) * CELLS)
            masses.append(sums.reshape(len(rows), CELLS))
    situations, mass, cell = _joined(found), np.vstack(masses), np.concatenate(cells)
    mass[:, 0] = np.maximum(1 - mass[:, 1:].sum(axis=1), 0)
    given = np.column_stack([np.concatenate(mixed), np.vstack(repeats)])
    possible = given.sum(axis=1) > 0  # a new word is not, unless it can be copied
    situations, mass, cell, given = (
        situations.take(possible),
        mass[possible],
        cell[possible],
        given[possible],
    )
    unscaled = given[:, 0].copy()
    factors = guesses = guessed_factors()
    weights = situations.guesses
    for _ in range(2):
        for _ in range(ROUNDS):  # iterative scaling, on the positions that the mixture explains
            totals = mass @ factors
            given[:, 0] = unscaled * factors[cell] / totals
            credit = weights[:, 0] * given[:, 0] / np.einsum("ij,ij->i", weights, given)
            expected = (credit / totals) @ mass
            factors = (np.bincount(cell, credit, CELLS) + PRIOR) / (expected + PRIOR / guesses)
            factors = factors / factors[0]
        gate = Gate.fit(situations, given)
        weights = gate.weights(situations)
    return factors, gate


def _joined(situations: list[Situations]) -> Situations:
    if len(situations) == 1:
        return situations[0]
    return Situations(*(np.vstack(parts) for parts in zip(*situations, strict=True)))
