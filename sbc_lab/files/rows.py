"""The rows of a CSV, JSON Lines or Parquet file, one at a time, with one column set apart."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from sbc_lab.common.errors import InputError, brief
from sbc_lab.files import limits
from sbc_lab.files.encoding import decode_chunks, split_lines, unix_lines
from sbc_lab.files.fields import Fields, find_name, first_step, flattened, no_such, take_field
from sbc_lab.files.parquet import is_parquet, parquet_records
from sbc_lab.files.paths import JSON, suffix
from sbc_lab.files.records import read_records
from sbc_lab.files.unpack import peek, read_chunks, refuse_other_kinds

Row = tuple[object, Fields]  # the column's value, or None, and the other fields

_DELIMITERS = ",;\t|"
_TITLE_LINES = 30  # that may stand above a header
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_DECIMAL = re.compile(r"-?(0|[1-9]\d{0,14}|[1-9]\d?\d?(,\d{3})+(?=\.))(\.\d+)?([eE][-+]\d+)?", re.A)
_DECIMAL_COMMA = re.compile(r"-?\d+,(?!\d{3}$)\d+")


def read_rows(path: Path, column: str, encoding: str | None) -> Iterator[Row]:
    if is_parquet(path):

        def every(names: list[str]) -> list[str]:
            if not first_step(column, names, path):
                raise no_such("column", column, names, path)
            return names

        return _split(path, column, (("", row) for row in parquet_records(path, every)))
    head, chunks = peek(read_chunks(path), b"")
    refuse_other_kinds(head, path, "CSV, JSON Lines or Parquet")
    start, pieces = peek(unix_lines(decode_chunks(chunks, str(path), encoding)), "")
    if suffix(path) in JSON or re.match(r'\s*\[?\s*\{\s*"', start):
        return _split(path, column, read_records(path, encoding))
    return _csv(path, column, split_lines(pieces, path, limits.JSON_RECORD))


def _split(path: Path, column: str, records: Iterable[tuple[str, Any]]) -> Iterator[Row]:
    names: dict[str, object] = {}
    found = False
    for place, record in records:
        if not isinstance(record, dict):
            raise InputError(f"{path}, {place}: {brief(record)} is not an object with columns")
        row = take_field(record, column, path)
        found = found or row is not None
        if not found and len(names) < 100:
            names.update(flattened(record))
        yield row or (None, record)
    if not found:
        raise no_such("column", column, names, path)


def _csv(path: Path, column: str, lines: Iterator[str]) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.JSON_RECORD))
    first = list(islice(lines, _TITLE_LINES))
    skipped, delimiter, names, at = _header(path, column, first)
    # Tab-separated files are as often written with no quoting at all.
    tabbed = [line.count("\t") + 1 == len(names) for line in first[skipped:] if line.strip()]
    unquoted = delimiter == "\t" and all(tabbed) and not _well_quoted(first[skipped:])
    reader = csv.reader(
        chain(first[skipped + 1 :], lines),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL,
        skipinitialspace=delimiter != "\t",
        strict=True,
    )
    line, others = skipped + 2, _other_columns(names, at)
    try:
        for row in reader:
            if any(cell.strip() for cell in row[len(names) :]):
                raise InputError(
                    f"{path}, line {line}: has {len(row)} cells under {len(names)} column names; "
                    f"a text that holds {delimiter!r} needs double quotes around it"
                )
            if any(row):
                row += [""] * (len(names) - len(row))
                yield row[at], {name: _typed(row[n], delimiter) for name, n in others.items()}
            line = skipped + 2 + reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: is not CSV ({error}); the file is cut short, or a double quote "
            "inside a quoted text is not written twice"
        ) from None


@lru_cache(maxsize=1 << 12)  # so that a value which many rows have is held once
def _typed(cell: str, delimiter: str) -> str | float | None:
    """A number if the cell is plainly one, as "007" and "1,500" are not."""
    cell = cell.strip()
    if _INTEGER.fullmatch(cell):
        return int(cell)
    plain = cell.replace(",", ".") if delimiter == ";" and _DECIMAL_COMMA.fullmatch(cell) else cell
    return float(plain.replace(",", "")) if _DECIMAL.fullmatch(plain) else cell or None


def _other_columns(names: list[str], text: int) -> dict[str, int]:
    """Each one's place, by name. One with no name, such as pandas' row numbers, is left out."""
    places: dict[str, int] = {}
    for at, name in enumerate(map(str.strip, names)):
        if name and at != text:
            places[f"{name} (column {at + 1})" if name in places else name] = at
    return places


def _header(path: Path, column: str, first: list[str]) -> tuple[int, str, list[str], int]:
    """The number of lines above the header, the delimiter, the names, and the column's place."""
    widest: list[str] = []
    for skipped, line in enumerate(first):
        splits = [
            (next(csv.reader([line], delimiter=d, skipinitialspace=True), []), d)
            for d in _DELIMITERS
        ]
        splits.sort(key=lambda split: -len(split[0]))
        widest = splits[0][0] if len(splits[0][0]) > len(widest) and skipped < 3 else widest
        for names, delimiter in splits:
            if (at := find_name(column, names, path)) is not None:
                # With one column there is no delimiter, and a comma is a part of the text.
                return skipped, delimiter if len(names) > 1 else "\x1f", names, at
    if not widest:
        raise InputError(f"{path}: holds no rows")
    raise no_such("column", column, widest, path)


def _well_quoted(lines: list[str]) -> bool:
    cells = (cell for line in lines for cell in line.rstrip("\n").split("\t"))
    return all(re.fullmatch(r'"(?:[^"]|"")*+"', cell) for cell in cells if cell.startswith('"'))
