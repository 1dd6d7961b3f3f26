"""A dictionary joined to a knowledge base: what every rule works from."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sbc_lab.common.arrays import Ints, Numbers
from sbc_lab.sbc.corpus.knowledge_base import KnowledgeBase
from sbc_lab.sbc.corpus.search import Counts, LongestMatch, Matches
from sbc_lab.sbc.dictionary.dictionary import Dictionary
from sbc_lab.sbc.geometry.space import Space
from sbc_lab.sbc.rules.repeats import candidate_counts
from sbc_lab.sbc.rules.sums import RunningSums

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from sbc_lab.sbc.rules.kneser_ney.ngrams import NgramTables


class Engine:
    """A corpus *id* and a dictionary *entry* number the same word differently.

    `entries[id]` is the word's entry, or -1 for a word outside the dictionary.
    """

    def __init__(
        self, dictionary: Dictionary, knowledge: KnowledgeBase, executor: Executor | None = None
    ) -> None:
        self.dictionary, self.knowledge, self.executor = dictionary, knowledge, executor
        self.entries: Ints = np.concatenate([[-1], dictionary.encode(knowledge.words), [-1]])

    @cached_property
    def sums(self) -> RunningSums:
        return RunningSums(self.knowledge, self.dictionary.space, self.entries)

    @cached_property
    def ngrams(self) -> NgramTables:
        from sbc_lab.sbc.rules.kneser_ney.ngrams import NgramTables

        return NgramTables(self.knowledge, self.entries, len(self.dictionary), self.executor)

    def known_candidates(self, matches: Matches) -> Iterator[Counts]:
        """`matches.candidates()` for dictionary words only, as entries."""
        for part, match, ids, counts in candidate_counts(matches):
            entries = self.entries[ids]
            known = entries >= 0
            yield Counts(part, match[known], entries[known], counts[known])


class Followers(NamedTuple):
    """The different candidates, commonest first, then in dictionary order, unknown words last."""

    words: np.ndarray
    entries: Ints  # -1 for a word outside the dictionary
    counts: Ints


class Candidates:
    """The words that followed one query's context, as a dictionary sees them."""

    def __init__(self, engine: Engine, found: LongestMatch, dictionary: Dictionary) -> None:
        self.engine, self.found, self.dictionary = engine, found, dictionary
        self._direction: Numbers | None = None

    def seen_through(self, dictionary: Dictionary) -> Candidates:
        """The same words, in a copy of the engine's dictionary in which some have moved."""
        return Candidates(self.engine, self.found, dictionary)

    @property
    def space(self) -> Space:
        return self.dictionary.space

    @cached_property
    def known(self) -> tuple[Ints, Ints]:
        """The entries of the candidates that are in the dictionary, ascending, and their counts."""
        ids, counts = self.found.candidates
        entries = self.engine.entries[ids]
        order = np.argsort(entries)[np.count_nonzero(entries < 0) :]
        return entries[order], counts[order]

    @cached_property
    def followers(self) -> Followers:
        ids, counts = self.found.candidates
        entries = self.engine.entries[ids]
        order = np.lexsort((entries, entries < 0, -counts))
        return Followers(self.engine.knowledge.spellings[ids[order]], entries[order], counts[order])

    @property
    def direction(self) -> Numbers:
        """The sum of their vectors."""
        if self._direction is None:
            if not self.dictionary.has_vectors:
                self._direction = np.zeros(0)
            elif self.dictionary is self.engine.dictionary:
                self._direction = self.engine.sums.one(self.found.ranges)
            else:
                self._direction = self.space.total(*self.known)
        return self._direction
