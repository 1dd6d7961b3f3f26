"""Tables of what follows a context when some of its words are blurred to a class, or skipped.

Those that count words make the part `similar_words`. Those that count classes, each of which is
then spread over its words, make `word_classes`.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sbc_lab.common.arrays import Ints, run_starts, slices, tally
from sbc_lab.common.stopping import check_stop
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
KEYS_AT_ONCE = 1 << 15  # so many stay in the processor's cache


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
            check_stop()
            at, size = different[len(pattern.context)], made._outcomes(pattern)
            outcomes = entries if pattern.outcome == "word" else seen[pattern.outcome]
            keys: Ints = np.empty(
                len(at), dtype=np.int32 if made._contexts(pattern) * size < 2**31 else np.int64
            )
            for some in slices(len(at), KEYS_AT_ONCE):
                keys[some] = made._keys(pattern, seen, at[some]) * size + outcomes.take(at[some])
            keys, counts = tally(keys)
            contexts = keys // size
            starts = run_starts(contexts)
            grams = keys + (np.cumsum(starts) - 1 - contexts) * size
            discounts = estimate_discounts(counts_of_counts(counts))[None]
            counts = counts[None].astype(np.int32)
            made.tables.append(
                Table(contexts[starts].astype(np.int64), grams, counts, discounts, size)
            )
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

    def _contexts(self, pattern: Pattern) -> int:
        """How many keys the pattern's contexts can have."""
        return math.prod(self._symbols[grain][1] for grain in pattern.context if grain != "any")

    def _keys(self, pattern: Pattern, seen: dict[str, Ints], stop: Ints) -> Ints:
        keys = np.zeros(len(stop), dtype=np.int64)
        for back, grain in enumerate(reversed(pattern.context), start=1):
            if grain != "any":
                keys *= self._symbols[grain][1]
                keys += seen[grain].take(stop - back)
        return keys
