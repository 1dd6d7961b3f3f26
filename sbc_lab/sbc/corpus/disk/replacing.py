"""Whether a new corpus can take a saved one's place with no text or field lost."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Iterator
from itertools import zip_longest
from pathlib import Path

import numpy as np
import xxhash

from sbc_lab.common.arrays import Ints, slices
from sbc_lab.common.errors import InputError, brief
from sbc_lab.sbc.corpus.knowledge_base import Contents, KnowledgeBase
from sbc_lab.sbc.corpus.metadata import Metadata, packed_lines

Stream = Callable[[int, int], Ints]  # a corpus's ids from one stream position to another
_IDS_AT_ONCE = 1 << 22


def check_nothing_lost(
    folder: Path, old: KnowledgeBase | None, contents: Contents, ids: Stream
) -> None:
    """Refuse a new corpus, given by its `contents` and `ids`, that lacks a document of `old`.

    A document is kept if a new one has the same words, wherever it stands and whatever its name,
    or if the new one of its name starts with them, as a log does that has grown. Each value
    of a field must be kept too.
    """
    if old is None:
        return
    _check_documents(folder, old, contents, ids)
    if fields := _lost_fields(old.documents.metadata, contents.metadata):
        raise InputError(
            f"{folder}: holds a corpus whose fields {brief(fields, 80)} have values that this one "
            "lacks. To replace it, pass overwrite=True"
        )


def _lost_fields(old: Metadata, new: Metadata) -> list[str]:
    """The old fields with a value that fewer documents have now. Only hashes are held."""
    if not old.names:
        return []
    missing = {name: Counter[int]() for name in old.names}
    for before, after in zip_longest(packed_lines(old.packed()), packed_lines(new.packed())):
        if before != after:  # after `add`, most lines are as they were
            for name, hashes in _value_hashes(before, missing):
                missing[name].update(hashes)
            for name, hashes in _value_hashes(after, missing):
                missing[name].subtract(hashes)
    return [name for name, counts in missing.items() if max(counts.values(), default=0) > 0]


def _value_hashes(line: bytes | None, names: Container[str]) -> Iterator[tuple[str, list[int]]]:
    """For each of these fields in a packed line, a hash of each value that is not missing."""
    from sbc_lab.text.meta import meta_from_json

    for name, values in meta_from_json(line)[1].items() if line else ():
        if name in names:
            present = (v for v in values if v is not None and v == v)
            yield name, [hash(repr(v) if isinstance(v, list | dict) else v) for v in present]


def _check_documents(folder: Path, old: KnowledgeBase, contents: Contents, ids: Stream) -> None:
    number = {word: n for n, word in enumerate(contents.words, 1)}
    new_ids = np.array([0, *(number.get(word, -1) for word in old.words)])

    def old_ids(start: int, stop: int) -> Ints:
        return new_ids.take(old.stream(start, stop))

    spans, end = _spans(contents), old.shards[-1].stop
    if spans[-1][1] >= end and _hash(ids, 0, end) == _hash(old_ids, 0, end):
        return  # the usual case, told at once: the new corpus starts with the whole of the old
    unclaimed = Counter(_hash(ids, *span) for span in spans)
    named = dict(zip(contents.names, spans, strict=True))
    lost = []
    for name, (start, stop) in zip(old.documents.names, _spans(old.contents), strict=True):
        words = _hash(old_ids, start, stop)
        unclaimed[words] -= 1
        if unclaimed[words] < 0:
            first, last = named.get(name, (0, 0))
            if last - first <= stop - start or _hash(ids, first, first + stop - start) != words:
                lost.append(name)
    if lost:
        raise InputError(
            f"{folder}: holds another corpus: this one lacks {len(lost):,} of its documents, such "
            f"as {brief(lost[0], 80)}, or has other words in them. If the folder has changed since "
            "you loaded it, load it again and add to that; to replace it, pass overwrite=True"
        )


def _spans(contents: Contents) -> list[tuple[int, int]]:
    """Where each document starts and stops in the stream."""
    bounds = np.append(0, np.cumsum(contents.lengths + 1))
    if contents.sentence_counts is not None:
        bounds = bounds[np.append(0, np.cumsum(contents.sentence_counts))]
    return list(zip(bounds[:-1].tolist(), bounds[1:].tolist(), strict=True))


def _hash(ids: Stream, start: int, stop: int) -> int:
    digest = xxhash.xxh3_128()
    for piece in slices(stop - start, _IDS_AT_ONCE):
        digest.update(ids(start + piece.start, start + piece.stop).astype(np.int32).tobytes())
    return digest.intdigest()
