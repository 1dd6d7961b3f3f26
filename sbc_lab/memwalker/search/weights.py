"""The table of weights, which `tools/fit_weights.py` fits. Each section is one linear model."""

import math
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

TABLE = Path(__file__).with_suffix(".toml")
WEIGHTS: dict[str, dict[str, float]] = tomllib.loads(TABLE.read_text("utf-8"))


def points(model: str, features: Mapping[str, Any]) -> Any:
    """The weighted sum of some features, which may be numbers or arrays."""
    return sum(w * (1 if name == "bias" else features[name]) for name, w in WEIGHTS[model].items())


def chance(model: str, features: Mapping[str, float]) -> float:
    """The probability for which the points are the log-odds."""
    return probability(points(model, features))


def probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


def log_odds(probability: float) -> float:
    return math.log((probability + 1e-4) / (1 - probability + 1e-4))
