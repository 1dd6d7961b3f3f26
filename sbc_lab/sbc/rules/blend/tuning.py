"""Fitting the weights of `blend`, once for every K, on a bounded sample of the corpus.

Where there is no text to fit on, each function gives back the guesses.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sbc_lab.common.arrays import Floats, Ints
from sbc_lab.common.progress import progress
from sbc_lab.sbc.rules.blend.classes import RARE
from sbc_lab.sbc.rules.blend.gate import Gate, Situations
from sbc_lab.sbc.rules.blend.model import Model, Proposals
from sbc_lab.sbc.rules.blend.recent import CELLS, MEMORY, Spans, guessed_factors
from sbc_lab.sbc.rules.blend.repeats import earlier_uses, new_repeats

POSITIONS = 64_000  # for the first step and the fourth
RECENT_POSITIONS = 20_000  # for the two between, where a position costs more
RUN = 320  # positions are drawn this many in a row
SHORT = 0.15  # the share of queries that are cut short, as people type them
WINDOWS = (1, 2, 3, 4, 4, 4)  # each position is asked with one of these
PRIOR = 3.0  # imagined positions that hold a rare cell's factor near its guess
ROUNDS = 12  # of iterative scaling


class TuningSet(NamedTuple):
    """Held-back queries and a model that has not seen them."""

    model: Model
    spans: Spans
    k: Ints

    @classmethod
    def of(cls, model: Model, held_back: Ints) -> TuningSet:
        engine, ids = model.engine, held_back.astype(np.int64)
        entries = engine.entries[ids]
        uses = np.append(RARE, engine.knowledge.counts)[ids]
        if len(engine.dictionary) == np.count_nonzero(engine.entries >= 0):
            entries[uses == 0] = -1  # a dictionary of the corpus's words lacks what the corpus does
        new = np.where(uses < RARE, ids, -1)  # new words are few, so rare ones stand in for them
        random, stop = np.random.default_rng(0), np.arange(len(ids))
        start = np.maximum.accumulate(np.where(ids == 0, stop + 1, 0))
        short = random.random(len(ids)) < SHORT
        kept = np.where(short, 128 ** random.random(len(ids)), MEMORY).astype(np.int64)
        usable = np.flatnonzero(((entries >= 0) | (new >= 0)) & (stop > start))
        spans = Spans(ids, entries, ids, new, np.maximum(start, stop - kept), stop).take(usable)
        return cls(model, spans, random.choice(WINDOWS, len(spans.stop)))

    def draw(self, sets: int, for_recent: bool) -> Drawn | None:
        """This set's share of the positions: those that also serve the later steps, or the rest."""
        truth = self.spans.entries[self.spans.stop]
        known = np.flatnonzero(truth >= 0)
        known = known[_in_runs(len(known), POSITIONS // sets)]
        drawn = known[_in_runs(len(known), RECENT_POSITIONS // sets) == for_recent]
        if not len(drawn):
            return None
        proposals, truth = (
            Proposals(self.model, self.spans.take(drawn), self.k[drawn]),
            truth[drawn],
        )
        given = np.zeros(proposals.situations.guesses.shape, order="F")
        for source, share in proposals.shares_of_slots():
            given[:, source.slot] += share * self.model.members.probability(source, truth)
        return Drawn(proposals, truth, given)


class Drawn(NamedTuple):
    """Some queries, their true words, and what each of the first gate's sources gave to those."""

    proposals: Proposals
    truth: Ints
    given: Floats


def _in_runs(size: int, most: int) -> np.ndarray:
    """Marks about `most` of `size` positions, in evenly spaced runs, which share recent words."""
    runs, share = np.arange(size) // RUN, most / max(size, 1)
    return np.asarray(runs * share % 1 < share)


def draw(sets: list[TuningSet], *, for_recent: bool) -> list[Drawn]:
    """The two kinds are drawn apart, so that two threads can do it."""
    drawn = (each.draw(len(sets), for_recent) for each in sets)
    return [each for each in drawn if each is not None]


def fit_sources(drawn: list[Drawn]) -> Gate:
    """The gate of the first step."""
    if not drawn:
        return Gate.none()
    situations = _joined([each.proposals.situations for each in drawn])
    return Gate.fit(situations, np.vstack([each.given for each in drawn]))


def fit_recent(drawn: list[Drawn], sources: Gate) -> tuple[Floats, Gate]:
    """The factors, and the gate for repeats. Each is fitted with the other held still.

    For each position, `mass` has the first step's total probability in each cell, and `cell` is
    the true word's.
    """
    if not drawn:
        return guessed_factors(), Gate.none()
    found, masses, mixed, cells, repeats = [], [], [], [], []
    for proposals, truth, _ in drawn:
        found.append(proposals.repeat_situations())
        repeats.append(proposals.repeats.probabilities(truth))
        for columns in progress(proposals.columns(sources, truth), "Tuning blend", unit="block"):
            rows = np.arange(len(columns.cells))
            true = rows, columns.column_of[truth[columns.queries]]
            mixed.append(columns.probabilities[true])
            cells.append(columns.cells[true])
            places = (columns.cells + rows[:, None] * CELLS).ravel()
            sums = np.bincount(places, columns.probabilities.ravel(), len(rows) * CELLS)
            masses.append(sums.reshape(len(rows), CELLS).astype(np.float32))
    situations, mass, cell = _joined(found), np.vstack(masses), np.concatenate(cells)
    mass[:, 0] = np.maximum(1 - mass[:, 1:].sum(axis=1), 0)
    unscaled = np.concatenate(mixed)
    given = np.column_stack([unscaled, np.vstack(repeats)])
    factors = guesses = guessed_factors()
    weights = situations.guesses
    for _ in range(2):
        for _ in range(ROUNDS):  # iterative scaling, on the positions that the mixture explains
            totals = mass @ factors.astype(np.float32)
            given[:, 0] = unscaled * factors[cell] / totals
            credit = weights[:, 0] * given[:, 0] / np.einsum("ij,ij->i", weights, given)
            expected = (credit / totals).astype(np.float32) @ mass
            factors = (np.bincount(cell, credit, CELLS) + PRIOR) / (expected + PRIOR / guesses)
            factors = factors / factors[0]
        gate = Gate.fit(situations, given)
        weights = gate.weights(situations)
    return factors, gate


def fit_new_words(sets: list[TuningSet]) -> Gate:
    """The gate of the fourth step."""
    situations, probabilities = [], []
    for tuning_set in sets:
        spans = tuning_set.spans.take(
            np.flatnonzero(_in_runs(len(tuning_set.k), POSITIONS // len(sets)))
        )
        repeats = new_repeats(spans, list(earlier_uses(spans)), tuning_set.model.octaves)
        truth = spans.new[spans.stop]
        given = np.column_stack([truth < 0, repeats.probabilities(truth)])
        cases = np.flatnonzero(repeats.guesses[:, 1:].any(axis=1) & given.any(axis=1))
        situations.append(repeats.situations(cases))
        probabilities.append(given[cases])
    if not any(map(len, probabilities)):
        return Gate.none()
    return Gate.fit(_joined(situations), np.vstack(probabilities))


def _joined(situations: list[Situations]) -> Situations:
    if len(situations) == 1:
        return situations[0]
    return Situations(*(np.vstack(parts) for parts in zip(*situations, strict=True)))
