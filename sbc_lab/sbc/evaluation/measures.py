"""Accuracy and perplexity, with 95% intervals for them and for their paired differences.

Neighbouring positions are not independent, since some documents are easier throughout. So every
interval is widened by as much as consecutive stretches of the text differ from each other.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import pandas as pd

from sbc_lab.common.arrays import Floats

STRETCHES = 30
Z = 1.959964  # 95%
T = 2.045230  # the same for a mean of `STRETCHES` values


def measure(frame: pd.DataFrame) -> dict[str, Any]:
    """The figures for some rows of an evaluation's frame."""
    figures: dict[str, Any] = {"positions": len(frame)}
    for name, column in (("accuracy", "correct"), ("top5", "top5")):
        right = frame[column].to_numpy()
        figures[name] = float(right.mean())
        figures[f"{name}_low"], figures[f"{name}_high"] = interval(right)
    figures["coverage"] = float(frame["word"].notna().mean())
    figures["unseen"] = float((~frame["in_dictionary"]).mean())
    probabilities = frame["probability"].dropna().to_numpy()
    return figures | {"perplexity": perplexity(probabilities), "scored": len(probabilities)}


def logarithms(probabilities: Floats) -> Floats:
    with np.errstate(divide="ignore"):  # a rule of one's own may give a word no chance
        return np.log(probabilities)


def perplexity(probabilities: Floats) -> float:
    """One over their geometric mean, or NaN if there are none."""
    return float(np.exp(-logarithms(probabilities).mean())) if len(probabilities) else math.nan


def interval(right: np.ndarray) -> tuple[float, float]:
    """Wilson's interval for the share that is true."""
    size, share = float(len(right)), float(right.mean())
    if variance := _variance_of_stretches(right):
        size = min(size, share * (1 - share) / variance)
    middle, scale = share + Z**2 / (2 * size), 1 + Z**2 / size
    half = Z * math.sqrt(share * (1 - share) / size + Z**2 / (4 * size**2))
    low, high = (middle - half) / scale, (middle + half) / scale
    return min(max(low, 0.0), share), max(min(high, 1.0), share)


def accuracy_difference(one: np.ndarray, other: np.ndarray) -> tuple[float, float, float]:
    """The difference between two shares of the same positions, and its interval's ends."""
    gains = one.astype(float) - other
    mean = float(gains.mean())
    # A win and a loss are added, or a few positions that all agree would seem to settle it.
    half = _margin(gains, extra=[1.0, -1.0])
    return mean, max(mean - half, -1.0), min(mean + half, 1.0)


def perplexity_difference(one: Floats, other: Floats) -> tuple[float, float, float]:
    """The same for two perplexities, from the probabilities given to the same words.

    This is the delta method: a word moves a perplexity in proportion to that perplexity.
    """
    first, second = perplexity(one), perplexity(other)
    difference = first - second
    if not math.isfinite(difference) or len(one) < 2:
        return difference, math.nan, math.nan
    half = _margin(first * np.log(one) - second * np.log(other), extra=[])
    return difference, difference - half, difference + half


def _margin(values: Floats, extra: list[float]) -> float:
    """Half the width of the interval for a mean. `extra` values count towards the spread."""
    from scipy.special import stdtrit

    spread = np.append(values, extra)
    independent = stdtrit(len(spread) - 1, 0.975) * spread.std(ddof=1) / math.sqrt(len(values))
    return max(float(independent), Z * math.sqrt(_variance_of_stretches(values)))


def _variance_of_stretches(values: np.ndarray) -> float:
    """The mean's variance as the stretches' means suggest it, or 0 if the text is too short."""
    if len(values) < 2 * STRETCHES:
        return 0.0
    means = [stretch.mean() for stretch in np.array_split(values, STRETCHES)]
    return float(np.var(means, ddof=1)) / STRETCHES * (T / Z) ** 2
