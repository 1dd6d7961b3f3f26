"""A dictionary written in word2vec's text or binary format."""

import re
from pathlib import Path

import numpy as np

from sbc_lab.common.arrays import Numbers
from sbc_lab.common.errors import InputError, brief
from sbc_lab.files.saving import FileKind, format_suffix, saving

_UNWRITABLE = re.compile(r"[ \t\n\r\v\f\0\ud800-\udfff]|\A\Z")
_KIND = FileKind("a word2vec file", (".vec", ".bin"), rb"\d+ \d+ *\r?\n")


def write_word2vec(path: Path, words: list[str], vectors: Numbers) -> None:
    """Text keeps every digit, and integers stay integers. A .bin file holds 32-bit floats."""
    if odd := [word for word in words if _UNWRITABLE.search(word)]:
        raise InputError(
            f"word2vec cannot hold a word that is empty or has a space or line break, and "
            f"{len(odd):,} here do, such as {brief(odd[0])}: keep them with sbc.save(folder)"
        )
    if vectors.dtype == object:
        raise InputError("a vector file holds integers of up to 64 bits: use sbc.save(folder)")
    binary = format_suffix(path) == ".bin"
    if binary and np.abs(vectors).max() > np.finfo(np.float32).max:
        raise InputError(f"{path}: some numbers are too large for its 32-bit floats: use .vec")
    with saving(path, _KIND) as file:
        file.write(f"{len(words)} {vectors.shape[1]}\n".encode())
        for word, row in zip(words, vectors, strict=True):
            numbers = row.astype("<f4").tobytes() if binary else _as_text(row)
            file.write(b"%b %b\n" % (word.encode(), numbers))


def _as_text(row: Numbers) -> bytes:
    return " ".join(map(repr, row.tolist())).encode()
