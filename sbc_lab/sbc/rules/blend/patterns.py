"""Tables of what follows a context when some of its words are blurred to a class, or skipped."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sbc_lab.common.arrays import Ints, run_starts, tally
from sbc_lab.sbc.rules.blend.classes import GRAINS, with_rare_words_placed
from sbc_lab.sbc.rules.blend.hashes import first_occurrences, ngram_hashes
from sbc_lab.sbc.rules.engine import Engine
from sbc_lab.sbc.rules.kneser_ney.table import (
    Lists,
    Table,
    counts_of_counts,
    estimate_discounts,
    find,
)


class Pattern(NamedTuple):
    """How each word of the context is seen, in reading order, and how the next one is.

    A word is seen as itself ("word"), as its class of some grain, or not at all ("any").
    """

    context: tuple[str, ...]
    outcome: str


PATTERNS = [
    Pattern(tuple(context.split()), outcome)
    for context, outcome in [
        ("coarse", "word"),
        ("word coarse", "word"),
        ("coarse word", "word"),
        ("medium medium medium", "word"),
        ("word any word", "word"),
        ("word word any", "word"),
        ("fine fine", "fine"),
        ("coarse medium", "fine"),
        ("word any coarse", "fine"),
        ("word", "medium"),
        ("medium medium", "medium"),
        ("word word", "medium"),
        ("word", "coarse"),
        ("fine fine", "coarse"),
    ]
]
CONTEXT_WORDS = 1 << 18  # rarer words count as one in a context, so that a key fits 64 bits


class PatternTables:
    """A table for each of `PATTERNS`.

    Each counts the different word n-grams that fit it, not their occurrences. So a set phrase
    does not speak for its whole class, and a document that stands twice counts once.
    """

    def __init__(self, engine: Engine, classes: Ints, tables: list[Table]) -> None:
        self.classes, self.tables, self._engine = classes, tables, engine

    @classmethod
    def count(cls, engine: Engine, classes: Ints, stream: Ints) -> PatternTables:
        entries, hashes = engine.entries[stream], ngram_hashes(stream)
        made = cls(engine, with_rare_words_placed(classes, entries), [])
        next(hashes)
        within, different = (stream > 0) & (entries >= 0), {}
        for length in range(1, max(len(pattern.context) for pattern in PATTERNS) + 1):
            within &= np.roll(stream, length) > 0
            at = first_occurrences(next(hashes))
            different[length] = at[within[at]]
        seen = {grain: symbols[entries] for grain, (symbols, _) in made._symbols.items()}
        for pattern in PATTERNS:
            at, size = different[len(pattern.context)], made._outcomes(pattern)
            outcomes = (entries if pattern.outcome == "word" else seen[pattern.outcome]).take(at)
            keys, counts = tally(made._keys(pattern, seen, at) * size + outcomes)
            contexts = keys // size
            starts = run_starts(contexts)
            grams = keys + (np.cumsum(starts) - 1 - contexts) * size
            discounts = estimate_discounts(counts_of_counts(counts))[None]
            counts = counts[None].astype(np.int32)
            made.tables.append(Table(contexts[starts], grams, counts, discounts, size))
        return made

    def lists(self, entries: Ints, start: Ints, stop: Ints) -> Iterator[Lists]:
        """For each pattern, the lists of the queries that are these spans of `entries`."""
        seen = {grain: symbols[entries] for grain, (symbols, _) in self._symbols.items()}
        for pattern, table in zip(PATTERNS, self.tables, strict=True):
            fits, numbers = stop - start >= len(pattern.context), np.full(len(stop), -1)
            numbers[fits] = find(table.contexts, self._keys(pattern, seen, stop[fits]))
            yield table.lists(numbers)

    @cached_property
    def _symbols(self) -> dict[str, tuple[Ints, int]]:
        """For each way to see a word: the symbols of all entries and of -1, and their number."""
        entries = self._engine.entries[:CONTEXT_WORDS]
        words = np.zeros(len(self._engine.dictionary) + 1, dtype=np.int32)
        words[entries] = np.arange(len(entries))
        words[-1] = 0
        return {"word": (words, CONTEXT_WORDS)} | {
            grain: (np.append(row, size).astype(np.int16), size + 1)
            for (grain, size), row in zip(GRAINS.items(), self.classes, strict=True)
        }

    def _outcomes(self, pattern: Pattern) -> int:
        return GRAINS.get(pattern.outcome, len(self._engine.dictionary))

    def _keys(self, pattern: Pattern, seen: dict[str, Ints], stop: Ints) -> Ints:
        keys = np.zeros(len(stop), dtype=np.int64)
        for back, grain in enumerate(reversed(pattern.context), start=1):
            if grain != "any":
                keys *= self._symbols[grain][1]
                keys += seen[grain].take(stop - back)
        return keys
