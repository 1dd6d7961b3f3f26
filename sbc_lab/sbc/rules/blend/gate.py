"""How far to trust each of several sources, given a few numbers that describe the situation.

A source's weight is a fixed guess, times the exponential of a linear function of those
numbers; the weights are then scaled to sum to one. There is no hidden layer.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sbc_lab.common.arrays import Floats, slices

KEPT = 0.01  # this share of the guesses always stays, for text unlike any that was tuned on
PENALTY = 8.0  # on the squared coefficients: with few positions, the guesses stand
EPOCHS = 6
STEPS = (150, 700)  # the fewest and the most
POSITIONS_A_STEP = 1024
LEARNING_RATE = 0.04


class Situations(NamedTuple):
    """A row for each query: its features, and a guess at each source's weight (0: it is silent)."""

    features: np.ndarray
    guesses: Floats


class Gate(NamedTuple):
    """A softmax over sources. Features are clipped to the range that was seen in tuning."""

    low: Floats
    high: Floats
    coefficients: Floats  # a row for each feature, a column for each source
    intercepts: Floats

    def weights(self, situations: Situations) -> Floats:
        features, guesses = situations
        if not len(self.intercepts):
            return _normalised(guesses)
        logits = np.empty(guesses.shape)
        for some in slices(len(features), POSITIONS_A_STEP):  # a piece stays in the cache
            logits[some] = features[some].clip(self.low, self.high) @ self.coefficients
        logits += self.intercepts
        return (1 - KEPT) * _normalised(guesses * np.exp(logits)) + KEPT * _normalised(guesses)

    @classmethod
    def none(cls) -> Gate:
        """The gate that was not tuned, and keeps the guesses."""
        return cls(*np.zeros((4, 0)))

    @classmethod
    def fit(cls, situations: Situations, probabilities: Floats) -> Gate:
        """Maximise the likelihood of the true words, given each source's probability for them."""
        features, guesses = situations
        size, width = features.shape
        mean = features.mean(axis=0, dtype=float)
        order = np.random.default_rng(0).permutation(size)
        centred = np.ones((size, width + 1), dtype=np.float32)
        np.subtract(features, mean, out=centred[:, :-1])
        parts = centred, guesses, probabilities
        fitted = _adam(*(part.astype(np.float32, copy=False)[order] for part in parts))
        low, high = features.min(axis=0), features.max(axis=0)
        return cls(low, high, fitted[:-1], fitted[-1] - mean @ fitted[:-1])

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        """The gate as named arrays, from which `restored` makes it again."""
        return {f"{name}.{field}": part for field, part in self._asdict().items()}

    @classmethod
    def restored(cls, arrays: dict[str, np.ndarray], name: str) -> Gate:
        return cls(*(arrays[f"{name}.{field}"] for field in cls._fields))


def _normalised(weights: Floats) -> Floats:
    shares: Floats = weights / np.einsum("ij->i", weights)[:, None]
    return shares


def _adam(features: np.ndarray, guesses: np.ndarray, probabilities: np.ndarray) -> Floats:
    """Gradient ascent with Adam. A logit's gradient is its source's posterior less its prior."""
    size = len(features)
    steps = int(np.clip(EPOCHS * size // POSITIONS_A_STEP, *STEPS))
    fitted, momentum, variance = np.zeros(
        (3, features.shape[1], guesses.shape[1]), dtype=np.float32
    )
    for step in range(steps):
        start = step * POSITIONS_A_STEP % max(size - POSITIONS_A_STEP, 1)
        some = slice(start, start + POSITIONS_A_STEP)
        prior = _normalised(guesses[some] * np.exp((features[some] @ fitted).clip(-20, 20)))
        posterior = _normalised(prior * (probabilities[some] + 1e-15))
        gradient = features[some].T @ (posterior - prior) / len(prior) - PENALTY / size * fitted
        momentum += 0.1 * (gradient - momentum)
        variance += max(0.01, 1 / (step + 1)) * (gradient**2 - variance)
        fitted += LEARNING_RATE * (1 - step / steps) * momentum / (np.sqrt(variance) + 1e-4)
    return np.asarray(fitted, dtype=float)
