"""One column of a CSV, JSON Lines or Parquet file, read a row at a time."""

import csv
import difflib
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from sbc_lab.common.errors import InputError, brief
from sbc_lab.files import limits
from sbc_lab.files.encoding import decode_chunks, split_lines, unix_lines
from sbc_lab.files.parquet import is_parquet, parquet_records
from sbc_lab.files.paths import JSON, suffix
from sbc_lab.files.records import read_records
from sbc_lab.files.unpack import peek, read_chunks, refuse_other_kinds

_DELIMITERS = ",;\t|"
_TITLE_LINES = 30  # that may stand above a header


def read_column(path: Path, column: str, encoding: str | None) -> Iterator[object]:
    """The column's value in each row, or None where it has none."""
    if is_parquet(path):

        def choose(names: list[str]) -> list[str]:
            if (at := _find(column, names, path)) is None:
                raise _no_column(path, column, names)
            return [names[at]]

        return (value for record in parquet_records(path, choose) for value in record.values())
    head, chunks = peek(read_chunks(path), b"")
    refuse_other_kinds(head, path, "CSV, JSON Lines or Parquet")
    start, pieces = peek(unix_lines(decode_chunks(chunks, str(path), encoding)), "")
    if suffix(path) in JSON or re.match(r'\s*\[?\s*\{\s*"', start):
        return _json(path, column, encoding)
    return _csv(path, column, split_lines(pieces, path, limits.JSON_RECORD))


def _find(column: str, names: Sequence[str], path: Path) -> int | None:
    """Where a column is. Its name may differ in case and outer spaces, if no other is as near."""
    exact = [n for n, name in enumerate(names) if name == column]
    near = [n for n, name in enumerate(names) if name.strip().lower() == column.strip().lower()]
    if len(exact or near) > 1:
        raise InputError(f"{path}: has {len(exact or near)} columns named {brief(column)}")
    return next(iter(exact or near), None)


def _no_column(path: Path, column: str, names: Sequence[str]) -> InputError:
    near = difflib.get_close_matches(column, names[:1000], 1)
    hint = f"; did you mean {brief(near[0])}?" if near else ""
    return InputError(
        f"{path}: has no column {brief(column)}; its columns are {brief(list(names), 200)}{hint}"
    )


def _json(path: Path, column: str, encoding: str | None) -> Iterator[object]:
    names: dict[str, None] = {}
    found = False
    for place, record in read_records(path, encoding):
        if not isinstance(record, dict):
            raise InputError(f"{path}, {place}: {brief(record)} is not an object with columns")
        keys = list(record)
        at = keys.index(column) if column in record else _find(column, keys, path)
        found = found or at is not None
        if len(names) < 100:
            names |= dict.fromkeys(keys)
        yield None if at is None else record[keys[at]]
    if not found:
        raise _no_column(path, column, list(names))


def _csv(path: Path, column: str, lines: Iterator[str]) -> Iterator[object]:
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
    line = skipped + 2
    try:
        for row in reader:
            if any(cell.strip() for cell in row[len(names) :]):
                raise InputError(
                    f"{path}, line {line}: has {len(row)} cells under {len(names)} column names; "
                    f"a text that holds {delimiter!r} needs double quotes around it"
                )
            if any(row):
                yield row[at] if at < len(row) else None
            line = skipped + 2 + reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: is not CSV ({error}); the file is cut short, or a double quote "
            "inside a quoted text is not written twice"
        ) from None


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
            if (at := _find(column, names, path)) is not None:
                # With one column there is no delimiter, and a comma is a part of the text.
                return skipped, delimiter if len(names) > 1 else "\x1f", names, at
    if not widest:
        raise InputError(f"{path}: holds no rows")
    raise _no_column(path, column, widest)


def _well_quoted(lines: list[str]) -> bool:
    cells = (cell for line in lines for cell in line.rstrip("\n").split("\t"))
    return all(re.fullmatch(r'"(?:[^"]|"")*+"', cell) for cell in cells if cell.startswith('"'))
