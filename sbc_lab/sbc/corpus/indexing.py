"""Indexing documents in memory, from nothing, on top of a corpus, or out of one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from sbc_lab.common.arrays import Ints, batches, expand
from sbc_lab.common.errors import InputError
from sbc_lab.common.progress import progress
from sbc_lab.sbc.corpus.knowledge_base import (
    MAX_SHARDS,
    OVERLAP,
    Contents,
    KnowledgeBase,
    Shard,
    shard_spans,
)
from sbc_lab.sbc.corpus.metadata import Metadata
from sbc_lab.sbc.corpus.vocabulary import Numbering, by_frequency, stream_of

Segmented = Iterable[Sequence[Sequence[str]]]  # documents, each a list of segments
IDS_AT_ONCE = 1 << 22


def index(
    documents: Segmented, names: list[str], sentences: bool, metadata: Metadata | None = None
) -> KnowledgeBase:
    number = Numbering()
    stream, lengths, segment_counts = _encode(documents, number)
    words, counts, new_ids = by_frequency(number.words, np.bincount(stream)[1:])
    if not words:
        cause = "its documents hold no words" if names else "it was given no documents"
        raise InputError(f"the corpus is empty: {cause}")
    sentence_counts = segment_counts if sentences else None
    stream = new_ids[stream]
    return KnowledgeBase.sort(words, counts, stream, lengths, names, sentence_counts, metadata)


def extend(
    old: KnowledgeBase, documents: Segmented, names: list[str], metadata: Metadata
) -> KnowledgeBase:
    """The index of the old text and the new. Ids go by frequency, so all of it is sorted again."""
    number = Numbering()
    by_appearance = _by_first_appearance(old.pieces(IDS_AT_ONCE, 0), old.unknown)
    old_ids: Ints = np.zeros(old.unknown, dtype=np.int32)
    old_ids[by_appearance] = number(old.spellings[by_appearance].tolist())
    added, lengths, segment_counts = _encode(documents, number)
    totals = np.bincount(added, minlength=old.unknown)
    totals[old_ids[1:]] += old.counts
    words, counts, new_ids = by_frequency(number.words, totals[1:])
    old_ids, added, end = new_ids[old_ids], new_ids[added], old.shards[-1].stop

    def stream(start: int, stop: int) -> Ints:
        new = added[max(start - end, 0) : max(stop - end, 0)]
        return np.concatenate([old_ids[old.stream(start, stop)], new])

    before = old.documents.sentence_counts
    sentence_counts = None if before is None else np.append(before, segment_counts)
    names, lengths = old.documents.names + names, np.append(old.lengths, lengths)
    metadata = old.documents.metadata.extended(metadata)
    return _sorted(Contents(words, counts, names, lengths, sentence_counts, metadata), stream, old)


def subset(old: KnowledgeBase, chosen: Ints) -> KnowledgeBase:
    """The index of some documents, as if they alone had been given. Their ids are sorted again."""
    documents = old.documents
    segments = np.flatnonzero(np.isin(documents.owners, chosen))
    lengths = old.lengths[segments]
    if not lengths.any():
        raise InputError("the corpus is empty: the chosen documents hold no words")
    starts, stops = old.starts[segments] - 1, old.ends[segments]
    pieces = [
        old.read(expand(starts[some], stops[some])).astype(np.int32)
        for some in batches(lengths + 1, IDS_AT_ONCE)
    ]
    present = _by_first_appearance(pieces, old.unknown)
    totals = np.sum([np.bincount(ids, minlength=old.unknown) for ids in pieces], axis=0)
    words, counts, by_place = by_frequency(old.spellings[present].tolist(), totals[present])
    new_ids = np.zeros(old.unknown, dtype=np.int32)
    new_ids[present] = by_place[1:]
    stream = np.concatenate([new_ids[ids] for ids in pieces])
    sentence_counts = documents.sentence_counts
    contents = Contents(
        words,
        counts,
        documents.named(chosen),
        lengths,
        None if sentence_counts is None else sentence_counts[chosen],
        documents.metadata.take(chosen.tolist()),
    )
    return _sorted(contents, lambda start, stop: stream[start:stop], old)


def _sorted(
    contents: Contents, stream: Callable[[int, int], Ints], like: KnowledgeBase
) -> KnowledgeBase:
    """One index if `like` has one, or else shards of about the size that it has."""
    words, counts, names, lengths, sentence_counts, metadata = contents
    if len(like.shards) == 1:
        whole = stream(0, int(lengths.sum()) + len(lengths))
        return KnowledgeBase.sort(words, counts, whole, lengths, names, sentence_counts, metadata)
    shard_tokens = max(-(-like.size // len(like.shards)), -(-int(counts.sum()) // MAX_SHARDS))
    shards = [
        Shard.sort(np.pad(stream(max(start - OVERLAP, 0), stop), (1, 0)), start, stop, len(words))
        for start, stop in progress(shard_spans(contents, shard_tokens), "Sorting", unit="shard")
    ]
    return KnowledgeBase(words.copy, counts, names.copy, lengths, shards, sentence_counts, metadata)


def _encode(documents: Segmented, number: Numbering) -> tuple[Ints, Ints, Ints]:
    """The stream, each segment's length, and each document's number of segments."""
    counts: list[int] = []

    def segments() -> Iterable[Sequence[str]]:
        for own in documents:
            counts.append(len(own))
            yield from own

    stream = stream_of(segments(), number)
    lengths = np.diff(np.flatnonzero(stream == 0), append=len(stream)) - 1
    return stream, lengths, np.array(counts, dtype=np.int64)


def _by_first_appearance(pieces: Iterable[Ints], unknown: int) -> Ints:
    """The words' ids in the order in which they first appear, which settles ties in frequency."""
    never, done = np.iinfo(np.int64).max, 0
    first = np.full(unknown, never)
    for ids in pieces:
        np.minimum.at(first, ids, np.arange(done, done + len(ids)))
        done += len(ids)
    first[0] = never
    return np.argsort(first)[: np.count_nonzero(first < never)]
