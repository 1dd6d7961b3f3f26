"""The documents' fields, by column. Those of a saved corpus stay packed until one is asked for."""

from __future__ import annotations

import zlib
from functools import cached_property
from typing import Any

from sbc_lab.common.arrays import slices

Columns = dict[str, list[Any]]
ROWS_A_LINE = 1 << 14


class Metadata:
    """`columns` has a value of each field for each of the `size` documents, or None."""

    def __init__(self, columns: Columns, size: int) -> None:
        self.columns, self.size, self.names = columns, size, list(columns)

    def packed(self) -> bytes:
        packer = Packer()
        for rows in slices(self.size, ROWS_A_LINE):
            packer.add(
                {name: own[rows] for name, own in self.columns.items()}, rows.stop - rows.start
            )
        return packer.finish().packed()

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

    def __init__(self, data: bytes, names: list[str], size: int) -> None:
        self._data, self.names, self.size = data, names, size

    def packed(self) -> bytes:
        return self._data

    @cached_property
    def columns(self) -> Columns:  # type: ignore[override]
        from sbc_lab.text.meta import meta_from_json
        from sbc_lab.text.records import extend_columns

        columns, done = Columns(), 0
        for rows, more in map(meta_from_json, zlib.decompress(self._data).splitlines()):
            extend_columns(columns, done, more, rows)
            done += rows
        return columns


class Packer:
    """Packs rows as they come, so that a build never holds all of their fields."""

    def __init__(self) -> None:
        self._zlib, self._data = zlib.compressobj(1), bytearray()
        self._names: dict[str, None] = {}
        self._size = 0

    def add(self, columns: Columns, rows: int) -> None:
        from sbc_lab.text.meta import meta_to_json

        self._data += self._zlib.compress(meta_to_json([rows, columns]).encode() + b"\n")
        self._names |= dict.fromkeys(columns)
        self._size += rows

    def finish(self) -> Metadata:
        if not self._names:
            return Metadata({}, self._size)
        return PackedMetadata(bytes(self._data + self._zlib.flush()), list(self._names), self._size)
