"""`Corpus.build`: documents to shards, in two rounds of independent jobs.

First the text is cut into *parts*, each tokenised with a numbering of its own. Once all words are
known, each shard renumbers the parts that it covers and is sorted. Every job leaves a file named
by the hash of its input, so a second run skips what is done and never reuses what has changed.
"""

from __future__ import annotations

import json
import mmap
import shutil
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, NamedTuple

import numpy as np
import xxhash

from sbc_lab.common.arrays import Ints
from sbc_lab.common.envelope import Record, read_hashed, write_hashed
from sbc_lab.common.errors import InputError, LabError
from sbc_lab.common.jobs import in_order, run_jobs
from sbc_lab.common.storage import StrPath
from sbc_lab.sbc.corpus.disk import folder as files
from sbc_lab.sbc.corpus.disk import store
from sbc_lab.sbc.corpus.disk.identity import identify
from sbc_lab.sbc.corpus.disk.pieces import Piece, pieces_of
from sbc_lab.sbc.corpus.disk.replacing import Stream, check_nothing_lost
from sbc_lab.sbc.corpus.knowledge_base import OVERLAP, Contents, Shard, shard_spans
from sbc_lab.sbc.corpus.metadata import Columns, Metadata, PackedMetadata, Packer
from sbc_lab.sbc.corpus.tokenizing import Cutter
from sbc_lab.sbc.corpus.vocabulary import Numbering, by_frequency, stream_of
from sbc_lab.text import read

PART_CHARACTERS = 1 << 23  # the calling process merges each part's vocabulary, so parts are large
MAX_SHARD_TOKENS = 10**9

Streamed = tuple[str, Iterable[str]]  # a document's name, and its text a string at a time
Batch = tuple[list[Streamed], Columns]  # some documents, and their fields


class Tokenised(NamedTuple):
    """A part's file and words, and the places in it where segments and documents start."""

    path: Path
    words: list[str]
    counts: Ints
    segments: Ints
    documents: Ints


class Part(NamedTuple):
    """Where a tokenised part is kept, where it lies in the stream, and its words' ids."""

    path: Path
    start: int
    stop: int
    ids: Ints


def streamed(
    paths: StrPath | Iterable[StrPath], column: str | None, encoding: str | None, boilerplate: bool
) -> Iterable[Batch]:
    column = read.implied_column(paths, encoding) if column is None else column
    if column is not None:
        return (
            ([(name, [text]) for name, text in zip(names, texts, strict=True)], fields)
            for names, texts, fields in read.stream_rows(paths, column, encoding=encoding)
        )
    found = read.find_files(paths, encoding=encoding)
    texts = (read.stream_text(file, encoding=encoding, boilerplate=boilerplate) for file in found)
    return [(list(zip(read.document_names(found), texts, strict=True)), {})]


def build(
    batches: Iterable[Batch],
    folder: Path,
    cutter: Cutter,
    shard_tokens: int,
    executor: Executor | None,
    overwrite: bool,
) -> None:
    """The caller holds the folder's lock."""
    work = folder / files.WORK_FOLDER
    contents, parts = _read(batches, work, cutter, min(PART_CHARACTERS, 4 * shard_tokens), executor)
    try:
        if not contents.words:
            raise InputError("the corpus is empty: its files hold no words")
        if not overwrite:
            check_nothing_lost(folder, store.saved_in(folder), contents, _reader(parts))
    except InputError:
        shutil.rmtree(work, ignore_errors=True)
        raise
    whole = xxhash.xxh3_128_hexdigest("".join(part.path.name for part in parts).encode())
    sorts = []
    for start, stop in shard_spans(contents, shard_tokens):
        own = [part for part in parts if part.start < stop and part.stop > start - OVERLAP]
        sorts.append((folder, whole, own, start, stop, len(contents.words)))
    shards = list(in_order(run_jobs(_sort, sorts, executor, "Sorting", len(sorts))))
    manifest = store.write_contents(folder, contents, cutter, shards)
    files.write_manifest(folder, manifest)
    shutil.rmtree(work, ignore_errors=True)


def _read(
    batches: Iterable[Batch], work: Path, cutter: Cutter, characters: int, executor: Executor | None
) -> tuple[Contents, list[Part]]:
    """The first round: tokenise the text, in parts of about this many characters."""
    names: list[str] = []

    def pieces(packer: Packer) -> Iterator[Piece]:
        for documents, fields in batches:
            packer.add(fields, len(documents))
            for name, texts in documents:
                names.append(name)
                yield from pieces_of(texts, cutter)

    with TemporaryFile(dir=work.parent) as file:
        packer = Packer(file)
        jobs = ((work, group, cutter) for group in _grouped(pieces(packer), characters))
        tokenised = in_order(run_jobs(_tokenise, jobs, executor, "Reading"))
        contents, parts = _merge(tokenised, names, cutter.sentences)
        packer.finish()
        packed = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    return contents._replace(metadata=PackedMetadata(packed, list(packer.names), len(names))), parts


def _reader(parts: list[Part]) -> Stream:
    """Reads the stream from the parts' files, and holds one of them at a time."""
    starts = [part.start for part in parts]

    @lru_cache(maxsize=1)
    def ids_of(number: int) -> Ints:
        path = parts[number].path
        if not (kept := _recall(path)):
            raise LabError(f"{path}: is missing or altered. Do all workers see this folder?")
        return kept[1]

    def read(start: int, stop: int) -> Ints:
        stream = np.zeros(stop - start, dtype=np.int32)
        for number in range(bisect_right(starts, start) - 1, bisect_left(starts, stop)):
            part = parts[number]
            first, last = max(start, part.start), min(stop, part.stop)
            ids = ids_of(number)[first - part.start : last - part.start]
            stream[first - start : last - start] = part.ids[ids]
        return stream

    return read


def _grouped(pieces: Iterable[Piece], characters: int) -> Iterator[list[Piece]]:
    group, size = [], 0
    for piece in pieces:
        group.append(piece)
        size += len(piece.text)
        if size >= characters:
            yield group
            group, size = [], 0
    if group:
        yield group


def _tokenise(work: Path, pieces: list[Piece], cutter: Cutter) -> Tokenised:
    path, cut_by = None, identify(cutter.tokenizer)
    if cut_by["kind"] != "function":
        shapes = [(piece.starts_document, piece.lead, len(piece.text)) for piece in pieces]
        key = xxhash.xxh3_128(
            json.dumps([cut_by, cutter.sentences, cutter.by_line, shapes]).encode()
        )
        for piece in pieces:
            key.update(piece.text.encode(errors="surrogatepass"))
        path = work / f"{key.hexdigest()}.part"
    if path and (kept := _recall(path)):
        (words, documents), ids = kept
    else:
        number, streams, documents, size = Numbering(), [], [], 0
        for piece in pieces:
            documents += [size] * piece.starts_document
            stream = stream_of(piece.segments(cutter), number)
            goes_on = not (piece.starts_document or cutter.sentences)
            streams.append(stream[1:] if goes_on else stream)
            size += len(streams[-1])
        words, ids = number.words, np.concatenate(streams)
        if path is None:  # a function cannot be hashed, so its part is named by what it made
            made = json.dumps([words, documents]).encode() + ids.tobytes()
            path = work / f"{xxhash.xxh3_128_hexdigest(made)}.part"
        _keep(path, [words, documents], ids)
    counts, segments = np.bincount(ids, minlength=1)[1:], np.flatnonzero(ids == 0)
    return Tokenised(path, words, counts, segments, np.array(documents, dtype=np.int64))


def _merge(
    tokenised: Iterable[Tokenised], names: list[str], sentences: bool
) -> tuple[Contents, list[Part]]:
    """One vocabulary for all parts, and where each part lies in the stream."""
    number, parts, stop = Numbering(), [], 0
    counts = np.zeros(0, dtype=np.int64)
    segments, documents = [], []
    for part in tokenised:
        ids = number(part.words)
        counts = np.pad(counts, (0, max(int(ids.max(initial=0)) - len(counts), 0)))
        counts[ids - 1] += part.counts
        start, stop = stop, stop + int(part.counts.sum()) + len(part.segments)
        segments.append(part.segments + start)
        documents.append(part.documents + start)
        parts.append(Part(part.path, start, stop, ids))
    words, final_counts, new_ids = by_frequency(number.words, counts)
    parts = [part._replace(ids=new_ids[np.append(0, part.ids)]) for part in parts]
    bounds = np.concatenate([*segments, [stop]])
    sentence_counts = np.diff(np.searchsorted(bounds, np.concatenate([*documents, [stop]])))
    lengths = np.diff(bounds) - 1
    return Contents(
        words,
        final_counts,
        names,
        lengths,
        sentence_counts if sentences else None,
        Metadata({}, len(names)),
    ), parts


def _sort(folder: Path, whole: str, parts: list[Part], start: int, stop: int, words: int) -> Record:
    receipt = folder / files.WORK_FOLDER / f"{whole}-{start}-{stop}.shard"
    if (kept := _recall(receipt)) and all(
        files.is_whole(folder / kept[0][kind]) for kind in ("text", "order")
    ):
        return dict(kept[0])
    stream = np.pad(_reader(parts)(max(start - OVERLAP, 0), stop), (1, 0))
    # One thread: how many cores to use is the executor's choice.
    record = store.write_shard(folder, Shard.sort(stream, start, stop, words, threaded=False))
    _keep(receipt, record, stream[:0])
    return record


def _keep(path: Path, header: object, ids: Ints) -> None:
    """A hash, a line of JSON, then int32 ids."""
    data = json.dumps([files.VERSION, header]).encode() + b"\n" + ids.astype("<i4").tobytes()
    write_hashed(path, data, like=path.parents[1] / files.MANIFEST, tidy=False)


def _recall(path: Path) -> tuple[Any, Ints] | None:
    """What `_keep` wrote, or None if it is absent, damaged or of another version."""
    if (data := read_hashed(path)) is None:
        return None
    line, _, ids = data.partition(b"\n")
    version, header = json.loads(line)
    return (header, np.frombuffer(ids, "<i4")) if version == files.VERSION else None
