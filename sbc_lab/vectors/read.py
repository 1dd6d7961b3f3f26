"""Vector files: GloVe, word2vec, fastText's .vec, CSV and TSV, told apart by content."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbc_lab.common.errors import InputError, brief, warn, whole_number
from sbc_lab.common.progress import progress
from sbc_lab.common.storage import StrPath, as_path
from sbc_lab.files import limits
from sbc_lab.files.encoding import check_encoding, decode_chunks, split_lines, unix_lines
from sbc_lab.files.unpack import peek, read_chunks, refuse_other_kinds
from sbc_lab.vectors.binary import is_binary, read_binary
from sbc_lab.vectors.collector import RowCollector, Vectors
from sbc_lab.vectors.spreadsheet.layout import SheetLayout, find_layout
from sbc_lab.vectors.spreadsheet.numerals import NumberReader, Row
from sbc_lab.vectors.spreadsheet.rows import NumberedLine, Spaced

_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
_PICKLES = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")
_BATCH = 1 << 17  # numbers parsed at once


def read_vectors(
    source: StrPath, *, limit: int | None = None, encoding: str | None = None
) -> Vectors:
    """The first `limit` words of a file, or all of them, and their vectors.

    Numbers that are all written as integers give int64, other text float64, and binary float32.
    """
    path = as_path(source)
    name = str(path)
    limit = None if limit is None else whole_number(limit, "limit")
    check_encoding(encoding)
    with closing(read_chunks(path)) as file:
        head, chunks = peek(progress(file, "Reading vectors", unit="MiB"), b"")
        if head.startswith(_FASTTEXT_MAGIC):
            raise InputError(
                f"{name}: is a native fastText model, not a file of word vectors; "
                "use the .vec file that goes with it"
            )
        if head.startswith(_PICKLES):
            raise InputError(
                f"{name}: is a pickle, such as gensim's save() writes, and opening one can run any "
                "code; if you trust it, load it with gensim and pass the result to Dictionary"
            )
        refuse_other_kinds(head, name, "a file of word vectors")
        if is_binary(head):
            words, vectors = read_binary(chunks, name, limit, encoding or "utf-8")
            return _respelled(words, typed=False), vectors
        # The formats are UTF-8, and scattered words are too little to tell another encoding by.
        codec = encoding or (None if head.count(0) > 1 else "utf-8")  # UTF-16 is full of zeros
        text = decode_chunks(chunks, name, codec, errors="surrogateescape")
        return _read_text(_Lines(unix_lines(text), name), name, limit, encoding or "utf-8")


class _Lines:
    """A text's numbered lines, of which the first can be looked at before any is read."""

    def __init__(self, pieces: Iterable[str], name: str) -> None:
        self.unfinished = 0  # the number of the last line, if no line end follows it
        self._rest = self._split(pieces, name)
        self._fault: InputError | None = None
        self.sample: list[NumberedLine] = []
        size = 0
        try:
            for line in self._rest:
                if line.text.strip(' \t\xa0,;"'):
                    self.sample.append(line)
                    size += len(line.text)
                if len(self.sample) >= 40 or (size > 1 << 14 and len(self.sample) >= 6):
                    break
        except InputError as fault:  # it may lie beyond the rows that are wanted
            if len(self.sample) < 2:
                raise
            self._fault = fault

    def starting_at(self, number: int) -> Iterator[NumberedLine]:
        return chain((line for line in self.sample if line.number >= number), self._remainder())

    def _remainder(self) -> Iterator[NumberedLine]:
        if self._fault:
            raise self._fault
        yield from self._rest

    def _split(self, pieces: Iterable[str], name: str) -> Iterator[NumberedLine]:
        for number, text in enumerate(split_lines(pieces, name, limits.VECTOR_LINE), 1):
            if not text.endswith("\n"):
                self.unfinished = number
            yield NumberedLine(number, text.removesuffix("\n"))


def _read_text(lines: _Lines, name: str, limit: int | None, encoding: str) -> Vectors:
    layout = find_layout(lines.sample, name)
    splitter = layout.rows
    numbers = NumberReader(name, splitter.separator, "," if splitter.delimiter == ";" else ".")
    collector = RowCollector(name, "line", limit, encoding)
    rows = _rows(lines, layout, name)
    size = 1  # the first rows are read with care, until they show which decimal mark is in use
    while batch := list(islice(rows, collector.wanted(size))):
        collector.add(
            [row.line for row in batch], [row.word for row in batch], numbers.parse(batch)
        )
        size = min(4 * size, 1 + _BATCH // splitter.dimension)
    numbers.finish()
    if isinstance(splitter, Spaced) and splitter.doubtful:
        warn(
            f"{name}: {brief(splitter.doubtful[:5], 100)} taken as words that hold spaces, "
            "but their rows may instead have a number too many"
        )
    cut = f"; it may be cut in line {lines.unfinished}" if lines.unfinished else ""
    words, vectors = collector.result(layout.promised, cut)
    table = not isinstance(splitter, Spaced)
    if table and all(re.search(r"\t[-+]?[0-9.]+$", word) for word in words[:20]):
        raise InputError(f"{name}: {brief(words[0])} is not a word; the rows mix two delimiters")
    if table and _ends_in_total(words, vectors):
        warn(f"{name}: the last row, {brief(words[-1])}, adds up the others and is left out")
        words, vectors = words[:-1], vectors[:-1]
    return _respelled(words, typed=table), vectors


def _rows(lines: _Lines, layout: SheetLayout, name: str) -> Iterator[Row]:
    count = 0
    for number, text in lines.starting_at(layout.start):
        try:
            parts = layout.rows.split(text)
        except InputError as error:
            if number == lines.unfinished and 0 < count < (layout.promised or 0) - 1:
                return  # a download that stopped in the middle of a line, as the header shows
            raise InputError(f"{name}, line {number}: {error}") from None
        if parts:
            count += 1
            yield Row(number, *parts)


def _ends_in_total(words: list[str], vectors: NDArray[Any]) -> bool:
    if len(words) < 3 or not re.fullmatch(r"(?i)(grand )?(totals?|sum):?", words[-1]):
        return False
    return bool(vectors[-1].any() and np.allclose(vectors[:-1].sum(axis=0), vectors[-1], 1e-3))


def _respelled(words: list[str], *, typed: bool) -> list[str]:
    """The words as the tokenizer spells them, except where that spelling has a vector of its own.

    Accents are composed, and if the words were `typed`, a spreadsheet's curly apostrophes undone.
    """
    taken = set(words)
    for index, word in enumerate(words):
        if not word.isascii():
            plain = unicodedata.normalize("NFC", re.sub(r"\b’\b", "'", word) if typed else word)
            if plain not in taken:
                words[index] = plain
                taken.add(plain)
    return words
