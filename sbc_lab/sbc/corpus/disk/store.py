"""Saving and opening a corpus. docs/reference/corpus.md has the format."""

from __future__ import annotations

import json
import mmap
import os
import zlib
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from sbc_lab.common.arrays import Ints
from sbc_lab.common.envelope import DamagedFile, Record
from sbc_lab.common.errors import InputError
from sbc_lab.sbc.corpus.disk import identity
from sbc_lab.sbc.corpus.disk.folder import (
    MANIFEST,
    checked_file,
    manifest_stamp,
    read_manifest,
    remove_unlisted,
    write_file,
    write_manifest,
    writing,
)
from sbc_lab.sbc.corpus.disk.replacing import check_nothing_lost
from sbc_lab.sbc.corpus.knowledge_base import Contents, KnowledgeBase, Shard
from sbc_lab.sbc.corpus.metadata import PackedMetadata
from sbc_lab.sbc.corpus.suffix_array import SuffixArray, id_width
from sbc_lab.sbc.corpus.tokenizing import Cutter, Tokenize
from sbc_lab.text.tokenizer import Subwords, SubwordTokenizer, Tokenizer


def save(folder: Path, knowledge: KnowledgeBase, cutter: Cutter, overwrite: bool) -> None:
    with writing(folder):
        if not overwrite:
            check_nothing_lost(folder, saved_in(folder), knowledge.contents, knowledge.stream)
        before = set(os.listdir(folder))
        try:
            shards = [write_shard(folder, shard) for shard in knowledge.shards]
            write_manifest(folder, write_contents(folder, knowledge.contents, cutter, shards))
        except BaseException:
            with suppress(OSError):
                remove_unlisted(folder, keep=before)
            raise


def write_shard(folder: Path, shard: Shard) -> Record:
    order = np.ascontiguousarray(shard.rows.order, "<i4")
    return {
        "start": shard.start,
        "stop": shard.stop,
        "text": write_file(folder, "text", memoryview(shard.rows.text)),
        "order": write_file(folder, "order", order.data),
    }


def write_contents(
    folder: Path, contents: Contents, cutter: Cutter, shards: list[Record]
) -> Record:
    """Write all that is no shard, and return the manifest."""

    def packed(kind: str, data: bytes) -> str:
        return write_file(folder, kind, zlib.compress(data, 1))

    tokenizer = cutter.tokenizer
    cut_by = identity.identify(tokenizer)
    if cut_by["kind"] == "function":
        cut_by["fingerprint"] = identity.fingerprint(tokenizer, contents.words)
    elif isinstance(tokenizer, SubwordTokenizer):
        subwords = tokenizer.subwords
        cut_by |= {"name": subwords.name, "file": packed("tokenizer", subwords.definition.encode())}
    manifest: Record = {"tokenizer": cut_by}
    for kind, strings in (("words", contents.words), ("names", contents.names)):
        manifest[kind] = packed(kind, json.dumps(strings, separators=(",", ":")).encode())
    numbers = contents.counts, contents.lengths, contents.sentence_counts
    for kind, values in zip(("counts", "lengths", "sentences"), numbers, strict=True):
        if values is not None:
            manifest[kind] = packed(kind, values.astype("<i8").tobytes())
    if cutter.by_line:
        manifest["sentence_a_line"] = True
    if contents.metadata.names:
        manifest["field_names"] = contents.metadata.names
        manifest["fields"] = write_file(folder, "fields", memoryview(contents.metadata.packed()))
    return manifest | {"shards": shards}


def load(folder: Path, given: Tokenize | None) -> tuple[KnowledgeBase, Cutter]:
    """Takes no lock, so the folder may be read-only. If a save overtakes it, it starts again."""
    while True:
        stamp = manifest_stamp(folder)
        try:
            manifest = read_manifest(folder)
            saved = manifest["tokenizer"]
            knowledge, stored = _open(folder, manifest), _stored_tokenizer(folder, saved)
        except (InputError, OSError) as error:
            if manifest_stamp(folder) != stamp:
                continue
            if isinstance(error, OSError):
                raise InputError(f"{folder}: cannot be opened: {error.strerror}") from error
            raise
        tokenizer = identity.chosen_tokenizer(folder, saved, stored, given, knowledge)
        by_line = manifest.get("sentence_a_line")
        return knowledge, Cutter(tokenizer, "lines" if by_line else knowledge.sentences)


def _open(folder: Path, manifest: Record) -> KnowledgeBase:
    def packed(kind: str) -> bytes:
        return checked_file(folder, manifest[kind]).read_bytes()

    def numbers(kind: str) -> Ints:
        return np.frombuffer(zlib.decompress(packed(kind)), "<i8")

    counts, shards = numbers("counts"), []
    for shard in manifest["shards"]:
        text, order = (checked_file(folder, shard[kind]) for kind in ("text", "order"))
        rows = MappedSuffixArray(text, order, id_width(len(counts)))
        shards.append(Shard(rows, shard["start"], shard["stop"]))
    lengths, metadata = numbers("lengths"), None
    sentence_counts = numbers("sentences") if "sentences" in manifest else None
    if "fields" in manifest:
        size = len(lengths if sentence_counts is None else sentence_counts)
        fields = _mapped(checked_file(folder, manifest["fields"]))
        metadata = PackedMetadata(fields, manifest["field_names"], size)
    return KnowledgeBase(
        words=partial(_strings, packed("words")),
        counts=counts,
        names=partial(_strings, packed("names")),
        lengths=lengths,
        shards=shards,
        sentence_counts=sentence_counts,
        metadata=metadata,
    )


def saved_in(folder: Path) -> KnowledgeBase | None:
    """What a save into this folder would replace. A damaged corpus is nothing to keep."""
    try:
        return _open(folder, read_manifest(folder)) if (folder / MANIFEST).exists() else None
    except DamagedFile:
        return None


def _stored_tokenizer(folder: Path, saved: Record) -> Tokenizer | None:
    if saved["kind"] == "subwords":
        definition = zlib.decompress(checked_file(folder, saved["file"]).read_bytes())
        return SubwordTokenizer(Subwords(definition.decode(), saved["name"]))
    return Tokenizer.from_identity(saved) if saved["kind"] == "default" else None


class MappedSuffixArray(SuffixArray):
    """An index that stays on disk, and travels to a worker as its files' names.

    Once a save has removed those files, it is still mapped here, and travels whole.
    """

    def __init__(self, text: Path, order: Path, width: int) -> None:
        self._files = text, order
        super().__init__(_mapped(text), np.frombuffer(_mapped(order), "<i4"), width)

    def __reduce__(self) -> tuple[object, ...]:
        if all(path.exists() for path in self._files):
            return MappedSuffixArray, (*self._files, self.width)
        return super().__reduce__()


def _mapped(path: Path) -> bytes | mmap.mmap:
    try:
        with open(path, "rb") as file:
            empty = not os.fstat(file.fileno()).st_size
            return b"" if empty else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except FileNotFoundError as error:
        raise InputError(
            f"{path}: is gone. The folder was saved over after this corpus was opened, or this "
            "worker doesn't see it: load the corpus again, from a folder that all workers see"
        ) from error
    except OSError as error:
        raise InputError(f"{path}: cannot be opened: {error.strerror}") from error


def _strings(compressed: bytes) -> list[str]:
    strings: list[str] = json.loads(zlib.decompress(compressed))
    return strings
