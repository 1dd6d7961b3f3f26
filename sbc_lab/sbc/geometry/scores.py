"""Every dictionary word's score for one query, and what follows from it: winner, ties and order."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from sbc_lab.common.arrays import Floats, Ints, Numbers
from sbc_lab.sbc.geometry.ranking import near_best, ranking, winner
from sbc_lab.sbc.geometry.space import EPSILON, Space, units


class Scores:
    """A score for each word, the gap that still counts as a tie, and any named parts of them.

    The dictionary's words come first, and then any `new_words`, which a rule copied from the query.
    """

    tolerance = 0.0
    parts: dict[str, Floats] | None = None
    new_words: Sequence[str] = ()

    def __init__(
        self,
        values: Numbers,
        tolerance: float = 0.0,
        parts: dict[str, Floats] | None = None,
        new_words: Sequence[str] = (),
    ) -> None:
        self._values, self.tolerance, self.parts = values, tolerance, parts
        self.new_words = new_words

    @property
    def values(self) -> Numbers:
        return self._values

    def winner(self) -> int:
        """The first word with the best score, or -1 if every word is ruled out."""
        return winner(self.values, self.tolerance)

    def tied(self) -> Ints:
        """The winner, and every word that it beat only by coming first."""
        words = self._contenders(1)
        return words[near_best(self._keys(words), self.tolerance)] if len(words) else words

    def best(self, count: int) -> Ints:
        """The first words of the ranking, without sorting it all, and none that is ruled out."""
        words = self._contenders(count)
        return words[ranking(self._keys(words), self.tolerance)[0][:count]]

    def ranking(self) -> tuple[Ints, np.ndarray]:
        """All words from best to worst, and whether each ties with another."""
        return ranking(self._keys(np.arange(len(self.values))), self.tolerance)

    def _keys(self, words: Ints) -> Numbers:
        """What is compared in place of these words' scores."""
        return self.values[words]

    def _margin(self) -> float:
        """How far below a word another can score, and still rank above it."""
        return self.tolerance

    def _contenders(self, count: int) -> Ints:
        values, margin = self.values, self._margin()
        possible = values > -np.inf
        if count < len(values):
            floor = values.max() if count == 1 else np.partition(values, -count)[-count]
            possible &= values >= (floor - margin if margin else floor)
        return np.flatnonzero(possible)


class NoScores(Scores):
    """There was nothing to score from."""

    def __init__(self) -> None:
        super().__init__(np.zeros(0))

    def winner(self) -> int:
        return -1


class InnerProducts(Scores):
    """Scores against a direction. In a plane the hull finds the winner without them."""

    def __init__(self, space: Space, direction: Numbers) -> None:
        self._space, self._direction = space, direction
        if not space.exact:
            self.tolerance = float(space.tolerance(direction))

    @cached_property
    def values(self) -> Numbers:
        return self._space.scores(self._direction)

    def winner(self) -> int:
        if self._space.dims == 2:
            return self._space.winner_in_plane(self._direction)
        return super().winner()


class ExactCosines(Scores):
    """The cosines of integer vectors, shown as floats and compared without rounding."""

    def __init__(self, space: Space, direction: Numbers) -> None:
        super().__init__(space.unit_space.scores(units(direction)))
        self._space, self._direction = space, direction

    @staticmethod
    def rounding(space: Space) -> float:
        """More than the error of any cosine that is worked out in floats."""
        return 8 * EPSILON * (space.dims + 4)

    def winner(self) -> int:
        return int(self.tied()[0])

    def _margin(self) -> float:
        return self.rounding(self._space)

    def _keys(self, words: Ints) -> Numbers:
        # A cosine rises with the fraction p|p| / n, for inner product p and squared length n. Two
        # such fractions that differ do so by 1 / n² or more, so this scale keeps them apart.
        products = self._space.scores(self._direction, words)
        keys = np.zeros(len(words), dtype=object)
        if (slanted := np.flatnonzero(products)).size:
            signed = products[slanted].astype(object)
            squares = (self._space.vectors[words[slanted]].astype(object) ** 2).sum(axis=1)
            keys[slanted] = signed * abs(signed) * squares.max() ** 2 // squares
        return keys
