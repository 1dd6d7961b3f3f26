"""The documents' fields, by column. Those of a saved corpus stay packed until one is asked for."""

from __future__ import annotations

import io
import zlib
from collections.abc import Iterator
from functools import cached_property
from typing import IO, TYPE_CHECKING, Any

from sbc_lab.common.arrays import slices

if TYPE_CHECKING:
    from mmap import mmap

Columns = dict[str, list[Any]]
ROWS_A_LINE = 1 << 14
BYTES_AT_ONCE = 1 << 20


class Metadata:
    """`columns` has a value of each field for each of the `size` documents, or None."""

    def __init__(self, columns: Columns, size: int) -> None:
        self.columns, self.size, self.names = columns, size, list(columns)

    def packed(self) -> bytes | mmap:
        packer = Packer(file := io.BytesIO())
        for rows in slices(self.size, ROWS_A_LINE):
            packer.add(
                {name: own[rows] for name, own in self.columns.items()}, rows.stop - rows.start
            )
        packer.finish()
        return file.getvalue()

    def take(self, documents: list[int]) -> Metadata:
        taken = {name: [own[at] for at in documents] for name, own in self.columns.items()}
        return Metadata(taken, len(documents))

    def extended(self, more: Metadata) -> Metadata:
        from sbc_lab.text.records import extend_columns

        columns = {name: own.copy() for name, own in self.columns.items()}
        extend_columns(columns, self.size, more.columns, more.size)
        return Metadata(columns, self.size + more.size)


class PackedMetadata(Metadata):
    """`data` is zlib's packing of JSON lines, each `[rows, {field: [a value a row]}]`."""

    def __init__(self, data: bytes | mmap, names: list[str], size: int) -> None:
        self._data, self.names, self.size = data, names, size

    def __reduce__(self) -> tuple[object, ...]:
        return PackedMetadata, (self._data[:], self.names, self.size)

    def packed(self) -> bytes | mmap:
        return self._data

    @cached_property
    def columns(self) -> Columns:  # type: ignore[override]
        from sbc_lab.text.meta import meta_from_json
        from sbc_lab.text.records import extend_columns

        columns, done = Columns(), 0
        for rows, more in map(meta_from_json, packed_lines(self._data)):
            extend_columns(columns, done, more, rows)
            done += rows
        return columns


def packed_lines(data: bytes | mmap) -> Iterator[bytes]:
    """The JSON lines, unpacked a few at a time."""
    stream, rest = zlib.decompressobj(), b""
    for piece in slices(len(data), BYTES_AT_ONCE):
        *lines, rest = (rest + stream.decompress(data[piece])).split(b"\n")
        yield from lines


class Packer:
    """Packs rows into a file as they come, so that a build never holds all of their fields."""

    def __init__(self, file: IO[bytes]) -> None:
        self._zlib, self._file = zlib.compressobj(1), file
        self.names: dict[str, None] = {}

    def add(self, columns: Columns, rows: int) -> None:
        from sbc_lab.text.meta import meta_to_json

        self._file.write(self._zlib.compress(meta_to_json([rows, columns]).encode() + b"\n"))
        self.names |= dict.fromkeys(columns)

    def finish(self) -> None:
        self._file.write(self._zlib.flush())
        self._file.flush()
