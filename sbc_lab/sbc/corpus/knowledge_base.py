"""The knowledge base: a vocabulary and documents over one index, or over several shards."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise, repeat
from typing import NamedTuple

import numpy as np

from sbc_lab.common.arrays import Ints, slices
from sbc_lab.common.errors import InputError
from sbc_lab.sbc.corpus.cut_text import Documents
from sbc_lab.sbc.corpus.metadata import Metadata
from sbc_lab.sbc.corpus.suffix_array import Endings, SuffixArray, id_width
from sbc_lab.sbc.corpus.suffix_sort import MAX_LENGTH
from sbc_lab.sbc.corpus.vocabulary import END, START

OVERLAP = 256  # words that a shard repeats from the one before, as context for its first rows
MAX_SHARDS = 400  # each keeps two files open


class Shard(NamedTuple):
    """The rows for stream positions `start` to `stop`. Its text also holds a lead-in."""

    rows: SuffixArray
    start: int
    stop: int

    @classmethod
    def sort(cls, ids: Ints, start: int, stop: int, words: int, threaded: bool = True) -> Shard:
        """`ids` are a boundary, the lead-in, and the shard's own part of the stream."""
        lead_in = len(ids) - (stop - start)
        return cls(SuffixArray.sort(ids, id_width(words), lead_in, threaded), start, stop)


class Contents(NamedTuple):
    """All of a corpus but its stream: the vocabulary, the documents and their segments."""

    words: list[str]
    counts: Ints
    names: list[str]
    lengths: Ints
    sentence_counts: Ints | None
    metadata: Metadata


def shard_spans(contents: Contents, shard_tokens: int) -> list[tuple[int, int]]:
    """The stream cut into equal shards."""
    words = int(contents.counts.sum())
    if (shards := -(-words // shard_tokens)) > MAX_SHARDS:
        raise InputError(
            f"{words:,} words would make {shards:,} shards, and the limit is {MAX_SHARDS}: "
            f"raise shard_tokens to {-(-words // MAX_SHARDS):,} or more"
        )
    end = words + len(contents.lengths)
    return list(pairwise(end * cut // shards for cut in range(shards + 1)))


class KnowledgeBase:
    """Word number i of `words` has id i + 1; `unknown` is the id of every other string.

    `lengths`, `starts`, `ends`, `names` and `document_at` are of the stream's segments, and count
    sentence markers as words, as `size` does. `documents` and `locate` are in the user's terms.
    `words` and `names` come as functions, so that opening a saved corpus need not parse them.
    """

    def __init__(
        self,
        words: Callable[[], list[str]],
        counts: Ints,
        names: Callable[[], list[str]],
        lengths: Ints,
        shards: Sequence[Shard],
        sentence_counts: Ints | None = None,
        metadata: Metadata | None = None,
    ) -> None:
        self._words = words
        self.documents = Documents(names, lengths, sentence_counts, metadata)
        self.sentences = sentence_counts is not None
        # Words as running text, and as a query in a table. A corpus sets its tokenizer's.
        self.join: Callable[[Sequence[str]], str] = " ".join
        self.label: Callable[[Sequence[str]], str] = " ".join
        self.counts, self.lengths, self.shards = counts, lengths, tuple(shards)
        self.indexes = [shard.rows for shard in shards]
        self.unknown = len(counts) + 1
        self.size = int(lengths.sum())
        self.ends = np.cumsum(lengths + 1)
        self.starts = self.ends - lengths
        cuts = np.array([shard.start for shard in shards[1:]], dtype=np.int64)
        cut = self.document_at(cuts)
        long_and_split = (cuts > self.starts[cut]) & (lengths[cut] > OVERLAP)
        self.max_context = OVERLAP if long_and_split.any() else None

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "phrase_shards"}

    @classmethod
    def sort(
        cls,
        words: list[str],
        counts: Ints,
        stream: Ints,
        lengths: Ints,
        names: list[str],
        sentence_counts: Ints | None = None,
        metadata: Metadata | None = None,
    ) -> KnowledgeBase:
        """Index a whole stream in memory."""
        if len(stream) > MAX_LENGTH:
            raise InputError(f"{len(stream):,} words are too many for one index: use Corpus.build")
        shard = Shard(SuffixArray.sort(stream, id_width(len(words))), 0, len(stream))
        return cls(words.copy, counts, names.copy, lengths, [shard], sentence_counts, metadata)

    @cached_property
    def words(self) -> list[str]:
        return self._words()

    @cached_property
    def names(self) -> list[str]:
        return self.documents.segment_names()

    @property
    def contents(self) -> Contents:
        documents = self.documents
        return Contents(
            self.words,
            self.counts,
            documents.names,
            self.lengths,
            documents.sentence_counts,
            documents.metadata,
        )

    @cached_property
    def ids(self) -> dict[str, int]:
        return dict(zip(self.words, range(1, self.unknown), strict=True))

    @cached_property
    def phrase_ids(self) -> dict[str, int]:
        """The ids of the words that a phrase can hold: all but the sentence markers."""
        if not self.sentences:
            return self.ids
        return {word: number for word, number in self.ids.items() if word not in (START, END)}

    @cached_property
    def phrase_shards(self) -> list[tuple[Shard, SuffixArray]]:
        """Where a phrase can end: each shard's rows, and the ends of the documents in it."""
        found: list[tuple[Shard, SuffixArray]] = []
        for shard in self.shards:
            found.append((shard, shard.rows))
            first, last = np.searchsorted(self.ends, [shard.start, shard.stop], side="right")
            if first < last and not self.sentences:  # a sentence's last word has `END` after it
                places = shard.stop - 1 - self.ends[first:last]
                found.append((shard, Endings(shard.rows, places, self.lengths[first:last])))
        return found

    @cached_property
    def spellings(self) -> np.ndarray:
        """The words as an array to be indexed by id; a boundary is the empty string."""
        return np.array(["", *self.words], dtype=object)

    def encode(self, words: Sequence[str]) -> Ints:
        return np.fromiter(map(self.ids.get, words, repeat(self.unknown)), np.int64, len(words))

    def encode_phrase(self, words: Sequence[str]) -> Ints:
        ids = map(self.phrase_ids.get, words, repeat(self.unknown))
        return np.fromiter(ids, np.int64, len(words))

    def locate(self, positions: Ints) -> tuple[Ints, Ints]:
        """For stream positions, each one's document and its number among that one's words."""
        segments = self.document_at(positions)
        return self.documents.locate(segments, positions - self.starts[segments])

    def document_at(self, positions: Ints) -> Ints:
        return np.searchsorted(self.ends, positions, side="right")

    def read(self, positions: Ints) -> Ints:
        """The ids at these stream positions, in an array of any shape; 0 outside the stream."""
        ids = np.zeros(positions.shape, dtype=np.int64)
        for index, start, stop in self.shards:
            here = (positions >= start) & (positions < stop)
            ids[here] = index.read(stop - 1 - positions[here])
        return ids

    def stream(self, start: int = 0, stop: int | None = None) -> Ints:
        """The ids from one stream position to another."""
        stop = self.shards[-1].stop if stop is None else stop
        pieces = [
            index.read(slice(max(end - stop, 0), end - max(start, begin)))[::-1]
            for index, begin, end in self.shards
            if begin < stop and start < end
        ]
        return np.concatenate([np.zeros(0, dtype=np.int32), *pieces], dtype=np.int32)

    def pieces(self, size: int, lead_in: int) -> Iterator[Ints]:
        """The stream in pieces, each after the `lead_in` ids before it (zeros at the start)."""
        for piece in slices(self.shards[-1].stop, size):
            ids = self.stream(max(piece.start - lead_in, 0), piece.stop)
            yield np.pad(ids, (max(lead_in - piece.start, 0), 0))

    def reach(self, k: int | None) -> int | None:
        """The most words of context to use for a window of `k` (None: as many as match)."""
        if self.max_context is not None and k is not None and k > self.max_context:
            raise InputError(
                f"a context of {k} words is too long: this corpus has a document split over "
                f"shards, which overlap by {self.max_context} words"
            )
        return self.max_context if k is None else k
