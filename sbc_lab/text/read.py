"""Documents from files, folders and globs: one a file, or one a row of a table."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TypeVar

from sbc_lab.common.errors import InputError, brief, warn
from sbc_lab.common.progress import progress
from sbc_lab.common.storage import StrPath, as_path
from sbc_lab.files.encoding import check_encoding, unix_lines
from sbc_lab.files.fields import Fields
from sbc_lab.files.parquet import is_parquet, parquet_records
from sbc_lab.files.paths import TABLES, TEXTS, document_names, expand, suffix
from sbc_lab.files.records import read_records
from sbc_lab.files.rows import read_rows
from sbc_lab.files.unpack import check_size, whole
from sbc_lab.text.document import Document, SourceFile
from sbc_lab.text.formats.choice import open_text, probe
from sbc_lab.text.formats.extracted import Extracted
from sbc_lab.text.records import SAMPLE, TextCheck, TextTable, columns_of, evident_column, shared
from sbc_lab.text.sections import sections_under

__all__ = ["document_names", "find_files", "read_documents", "stream_rows", "stream_text"]

T = TypeVar("T")

_ROWS_AT_ONCE, _CHARACTERS_AT_ONCE = 4096, 1 << 20


def read_documents(
    path: StrPath | Iterable[StrPath],
    *,
    column: str | None = None,
    encoding: str | None = None,
    boilerplate: bool = False,
) -> list[Document]:
    """Read a file, a folder with its subfolders, or a glob: a document for each file.

    A file is plain text, Markdown, HTML, PDF, Word or EPUB. With `column`, it is CSV, JSON Lines
    or Parquet, and that column gives a document for each row, with the other fields as its `meta`.
    A dotted path, such as "review.text", reaches a nested field. JSON Lines and Parquet
    files that are named as such need no `column` if it is evident, as one called "text" is.

    The encoding is detected, unless `encoding` names it. A file that is named twice is read once.
    Project Gutenberg's header and licence, and a web page's menus, footer and cookie notice, are
    dropped unless `boilerplate` is true. Scanned pages are read if the `ocr` extra is installed. In
    a folder or glob, hidden files are passed over, and one warning lists the others not read.
    """
    check_encoding(encoding)
    column = implied_column(path, encoding) if column is None else column
    if column is not None:
        return TextTable.joined(stream_rows(path, column, encoding=encoding)).documents()

    def read(file: Path) -> tuple[str, Extracted | None]:
        check_size(os.path.getsize(file), file)
        pieces, found = open_text(file, encoding, boilerplate)
        return whole(pieces, file, ""), found

    done = list(_each_file(path, read, read))
    names = document_names([file for file, _ in done])
    return [_document(name, file, *read) for name, (file, read) in zip(names, done, strict=True)]


def _document(name: str, file: Path, text: str, found: Extracted | None) -> Document:
    if found is None:
        return Document(name, text, source=SourceFile(os.path.abspath(file)))
    return Document(
        name,
        text,
        pages=found.pages,
        sections=sections_under(found.headings, len(text)),
        page_labels=found.page_labels,
        source=SourceFile(os.path.abspath(file), found.digest),
    )


def implied_column(paths: object, encoding: str | None) -> str | None:
    """The evident text column, if all the paths name JSON Lines or Parquet files."""
    listed = paths if isinstance(paths, list | tuple) else [paths]
    named = {suffix(Path(p)) if isinstance(p, str | os.PathLike) else "" for p in listed}
    if not named or not named <= {".jsonl", ".ndjson", ".parquet"}:
        return None
    file, _ = next(_each_file(listed[0], lambda _: None, lambda _: None, TABLES))
    if is_parquet(file):
        return evident_column(columns_of(list(islice(parquet_records(file), SAMPLE)), file), file)
    records = [record for _, record in islice(read_records(file, encoding), SAMPLE)]
    with suppress(InputError):  # records with no one text, as in a log, are read as plain text
        if all(isinstance(record, dict) for record in records):
            return evident_column(columns_of(records, file), file)
    return None


def stream_rows(
    paths: StrPath | Iterable[StrPath], column: str, *, encoding: str | None = None
) -> Iterator[TextTable]:
    """The rows of some tables, a few thousand at a time. No table is held whole.

    Rows are numbered from 1. Those with no text are left out, with a warning.
    """
    check_encoding(encoding)
    if not isinstance(column, str):
        raise InputError(f"column must be a column's name, not {brief(column)}")

    def first_rows(file: Path) -> object:
        return next(_tables(file, "", column, encoding))

    files = [file for file, _ in _each_file(paths, lambda _: None, first_rows, TABLES)]
    for file, name in zip(files, document_names(files), strict=True):
        yield from _tables(file, name, column, encoding)


def _tables(file: Path, name: str, column: str, encoding: str | None) -> Iterator[TextTable]:
    rows, check = read_rows(file, column, encoding), TextCheck(f"{file}: column {brief(column)}")
    seen = defaultdict[str, dict[object, object]](dict)
    while True:
        names, texts, records, size = [], [], list[Fields](), 0
        for value, fields in rows:
            if text := check.text_of(value):
                names.append(f"{name}, row {check.rows}")
                texts.append("".join(unix_lines([text])))
                records.append(fields)
                size += len(text)
                if len(texts) == _ROWS_AT_ONCE or size >= _CHARACTERS_AT_ONCE:
                    break
        if not texts:
            return check.finish()
        columns = columns_of(records, file).items()
        yield TextTable(names, texts, {field: shared(own, seen[field]) for field, own in columns})


def find_files(paths: StrPath | Iterable[StrPath], *, encoding: str | None = None) -> list[Path]:
    """The files that `read_documents` would read, in its order and with its warning.

    Only the start of a file is looked at, so a fault further in is raised by `stream_text`.
    `document_names` gives the files' names.
    """
    check_encoding(encoding)
    return [file for file, _ in _each_file(paths, lambda _: None, lambda f: probe(f, encoding))]


def stream_text(
    path: StrPath, *, encoding: str | None = None, boilerplate: bool = False
) -> Iterator[str]:
    """One file's text as `read_documents` gives it, in pieces that end in white space.

    A piece is about a million characters. Plain text is never held whole.
    """
    yield from open_text(as_path(path), encoding, boilerplate)[0]


def _each_file(
    paths: object,
    on_named: Callable[[Path], T],
    on_found: Callable[[Path], T],
    suffixes: Sequence[str] = TEXTS,
) -> Iterator[tuple[Path, T]]:
    """A fault in a file that was named is raised; in a folder or glob, it is reported."""
    seen: set[str] = set()
    for source, files, unread, named in expand(paths, suffixes):
        real = {os.path.realpath(file): file for file in files}
        files = [file for path, file in real.items() if path not in seen]
        seen.update(real)
        if real and not files:
            continue
        if named:
            yield source, on_named(source)
            continue
        good = 0
        faults = []
        for file in progress(files, "Reading", unit="file"):
            try:
                result = on_found(file)
            except InputError as error:
                faults.append(str(error))
            else:
                good += 1
                yield file, result
        faults += unread
        listed = faults[:20] + ([f"and {len(faults) - 20:,} more"] if len(faults) > 20 else [])
        if not good and len(files) == len(real):
            causes = f" ({'; '.join(listed)})" if listed else ""
            raise InputError(f"{source}: holds no text file that can be read{causes}")
        if faults:
            count = f"{len(faults):,} of {len(faults) + good:,} files"
            warn("\n  ".join([f"{source}: left out {count}:", *listed]))
