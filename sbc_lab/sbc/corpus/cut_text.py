"""Documents that have been cut into words, and how their segments map back to them."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import numpy as np

from sbc_lab.common.arrays import Ints, owners
from sbc_lab.sbc.corpus.metadata import Metadata
from sbc_lab.sbc.corpus.vocabulary import END, START


class Documents:
    """The user's documents, given their segments' lengths and, if cut, each one's sentences.

    A *word number* counts all documents' words from 0, without markers or boundaries.
    """

    def __init__(
        self,
        names: Callable[[], list[str]],
        lengths: Ints,
        sentence_counts: Ints | None,
        metadata: Metadata | None = None,
    ) -> None:
        self._names, self._lengths, self.sentence_counts = names, lengths, sentence_counts
        self._markers = 0 if sentence_counts is None else 1  # on each side of a segment
        size = len(lengths if sentence_counts is None else sentence_counts)
        self.metadata = metadata or Metadata({}, size)

    @cached_property
    def names(self) -> list[str]:
        return self._names()

    @cached_property
    def bounds(self) -> Ints:
        """The word number at which each document starts, and then the number of all words."""
        if self.sentence_counts is None:
            return self._segment_bounds
        return self._segment_bounds.take(np.append(0, np.cumsum(self.sentence_counts)))

    @cached_property
    def words(self) -> Ints:
        """How many words each document has."""
        return np.diff(self.bounds)

    @property
    def segment_words(self) -> Ints:
        """How many words each segment has, without its markers."""
        return self._lengths - 2 * self._markers

    @cached_property
    def _segment_bounds(self) -> Ints:
        return np.append(0, np.cumsum(self.segment_words))

    @cached_property
    def owners(self) -> Ints:
        """Each segment's document."""
        counts = self.sentence_counts
        return np.arange(len(self._lengths)) if counts is None else owners(counts)

    def named(self, numbers: Ints) -> list[str]:
        return list(map(self.names.__getitem__, numbers.tolist()))

    def segment_names(self) -> list[str]:
        return self.names if self.sentence_counts is None else self.named(self.owners)

    def locate(self, segments: Ints, offsets: Ints) -> tuple[Ints, Ints]:
        """The document of each place in a segment, and how many of its words come before."""
        documents = self.owners[segments]
        numbers = self._segment_bounds[segments] + np.maximum(offsets - self._markers, 0)
        return documents, numbers - self.bounds[documents]

    def stream_positions(self, numbers: Ints) -> Ints:
        """Where the words with these word numbers stand in the stream."""
        segments = np.searchsorted(self._segment_bounds, numbers, side="right") - 1
        return numbers + segments * (1 + 2 * self._markers) + 1 + self._markers


class CutText:
    """Segments end to end in `words`. `lengths`, `starts` and `names` have an item a segment."""

    def __init__(self, words: list[str], lengths: Ints, documents: Documents) -> None:
        self.words, self.lengths, self.documents = words, lengths, documents
        self.starts: Ints = np.cumsum(lengths) - lengths

    @cached_property
    def names(self) -> list[str]:
        return self.documents.segment_names()

    def locate(self, places: Ints) -> tuple[Ints, Ints]:
        """For places in `words`, each one's document and its number among that one's words."""
        segments = np.searchsorted(self.starts, places, side="right") - 1
        return self.documents.locate(segments, places - self.starts[segments])

    def without_markers(self) -> CutText:
        """The same text with a segment a document."""
        if self.documents.sentence_counts is None:
            return self
        words = [word for word in self.words if word != START and word != END]
        lengths = self.documents.words
        return CutText(words, lengths, Documents(self.documents.names.copy, lengths, None))
