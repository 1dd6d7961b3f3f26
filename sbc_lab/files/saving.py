"""Writing a file that a user names: in the format that its name says, and over no other kind."""

import bz2
import gzip
import json
import lzma
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from sbc_lab.common.errors import InputError
from sbc_lab.common.storage import atomic_write
from sbc_lab.files.paths import HTML, JSON
from sbc_lab.files.unpack import read_chunks

_PACKERS: dict[str, Any] = {
    ".gz": lambda file: gzip.GzipFile("", "wb", 3, file, mtime=0),
    ".bz2": lambda file: bz2.open(file, "wb"),  # noqa: SIM115
    ".xz": lambda file: lzma.open(file, "wb"),  # noqa: SIM115
}
# Suffixes by which other programs expect a format. Any other, such as .txt, promises none.
_FORMATS = {
    *(".zip", ".zst", ".7z", ".rar", ".tar", ".tgz", ".lz4", ".lzma", *_PACKERS),
    *(".bin", ".binary", ".klm", ".arpa", ".vec", ".npy", ".npz", ".pkl", ".pickle", ".pt"),
    *(".safetensors", ".h5", ".csv", ".tsv", ".xlsx", ".xls", ".parquet", ".xml", ".yaml", *JSON),
    *(".pdf", ".docx", ".epub", ".ipynb", ".png", ".jpg", ".svg", *HTML),
}


class FileKind(NamedTuple):
    """A kind of file that we write."""

    name: str  # for messages, such as "an ARPA file"
    suffixes: tuple[str, ...]  # that suit it, the usual one first
    opening: bytes  # a regular expression for how every such file starts


def format_suffix(path: Path) -> str:
    """The suffix of what is inside: ".bin" for both "words.BIN" and "words.bin.gz"."""
    return (Path(path.stem) if path.suffix.lower() in _PACKERS else path).suffix.lower()


@contextmanager
def saving(path: Path, kind: FileKind) -> Iterator[BinaryIO]:
    """`atomic_write` with both checks, packed if the name ends in .gz, .bz2 or .xz."""
    if (suffix := format_suffix(path)) in _FORMATS and suffix not in kind.suffixes:
        raise InputError(
            f"{path}: {kind.name} cannot be written as {suffix}; end the name in "
            f"{' or '.join(kind.suffixes)}, and add .gz, .bz2 or .xz to compress it"
        )
    if os.path.isfile(path) and os.path.getsize(path) and not re.match(kind.opening, _head(path)):
        raise InputError(
            f"{path}: is not {kind.name}, and saving here would replace it; "
            "choose another name, or remove that file first"
        )
    with atomic_write(path) as raw, _PACKERS.get(path.suffix.lower(), nullcontext)(raw) as file:
        yield file


def save_json_lines(path: Path, kind: FileKind, records: Iterable[object]) -> None:
    text = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    with saving(path, kind) as file:
        file.write(text.encode(errors="backslashreplace"))  # a lone surrogate, as JSON escapes it


def _head(path: Path) -> bytes:
    with suppress(InputError), closing(read_chunks(path)) as chunks:
        return next(chunks, b"")
    return b""
