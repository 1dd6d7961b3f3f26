"""Weighted logistic and softmax regression, for `fit_weights.py`."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize

_PENALTY = 3.0  # on the squares of the weights of standardised features
_RAW_PENALTY = 0.1  # and as they are, lest a feature that hardly varies get a huge weight


class Choice(NamedTuple):
    """Some alternatives: each feature's values, and which of them are right."""

    features: Mapping[str, ArrayLike]
    right: ArrayLike
    weight: float


def fit_choices(choices: Sequence[Choice], names: Sequence[str]) -> dict[str, float]:
    """The weights under whose softmax a right alternative is likeliest."""
    choices = [choice for choice in choices if np.any(choice.right)]
    values = np.concatenate([np.column_stack([c.features[n] for n in names]) for c in choices])
    right = np.concatenate([choice.right for choice in choices])
    owner = np.repeat(np.arange(len(choices)), [len(choice.right) for choice in choices])
    importance, scale = np.array([choice.weight for choice in choices]), values.std(axis=0) + 1e-9
    values = (values - values.mean(axis=0)) / scale

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(np.clip(values @ weights, -200, 200))
        every, good = np.bincount(owner, odds), np.bincount(owner, odds * right)
        slope = odds * importance[owner] * (1 / every[owner] - right / good[owner])
        total = importance @ np.log(every / good) + _PENALTY * weights @ weights / 2
        return total, slope @ values + _PENALTY * weights

    found = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x / scale
    return dict(zip(names, found.tolist(), strict=True))


def fit_chance(
    cases: Sequence[tuple[Mapping[str, float], bool, float]], names: Sequence[str]
) -> dict[str, float]:
    """The weights and bias that give the log-odds. A case is features, outcome and importance."""
    values = np.array([[features[name] for name in names] for features, _, _ in cases])
    right, importance = np.array([case[1:] for case in cases], float).T
    mean, scale = values.mean(axis=0), values.std(axis=0) + 1e-9
    values = np.column_stack([np.ones(len(values)), (values - mean) / scale])
    penalty = np.append(0, _PENALTY + _RAW_PENALTY / scale**2)

    def loss(weights: np.ndarray) -> float:
        odds = values @ weights
        return importance @ (np.logaddexp(0, odds) - right * odds) + penalty @ weights**2 / 2

    bias, *found = minimize(loss, np.zeros(values.shape[1])).x
    weights = np.array(found) / scale
    return {"bias": float(bias - weights @ mean)} | dict(zip(names, weights.tolist(), strict=True))
