"""Whatever a person may pass as text, made into documents."""

import os
import re
from collections.abc import Iterable, Mapping
from itertools import chain, groupby
from numbers import Number
from typing import TYPE_CHECKING, Any, TypeAlias

from sbc_lab.common.errors import InputError, brief, warn
from sbc_lab.files.paths import PACKED, TABLES, TEXTS
from sbc_lab.text.document import Document
from sbc_lab.text.records import Columns, TextTable, columns_of, names_text, record_table, shared

if TYPE_CHECKING:
    import pandas as pd

Text: TypeAlias = (
    "Document | str | os.PathLike[str] | pd.Series[Any] | pd.DataFrame | Mapping[str, Any]"
)
Texts: TypeAlias = "Text | Iterable[Text]"

_SUFFIX = "|".join(map(re.escape, filter(None, (*TEXTS, *TABLES, *PACKED))))
_PATH_SHAPES = re.compile(
    rf"""(\S+|[^\s/\\]*[/\\].+)({_SUFFIX})  # report.pdf, *.txt, books/My report.pdf
    | (\S+\ ){{1,7}}\S+\.(pdf|docx|epub)  # My Report.pdf
    | \S*\w[/\\]\**  # books/, books/*
    | (~|\.\.?|[a-z]:)[/\\]\S+ | /\S+/\S+  # ~/books, ./books, C:\\books, /data/books""",
    re.IGNORECASE | re.VERBOSE,
)
_LOOKED_AT = 1000  # of many strings, to tell whether they are paths
_WANTED = "a Document, a string, a Path, a record, or a pandas Series or DataFrame"


def as_documents(source: object, *, column: str | None = None, first: int = 1) -> list[Document]:
    """One or several of: a Document, a string (the text itself), a Path, a Series, a table.

    A Path is a file, folder or glob. A mapping gives each text its key as a name. Strings are
    named by their place, counted from `first`. One that looks like a path is refused.

    A table is a DataFrame, a dict of columns or any iterable of records. Its text is in `column`,
    or in the column that is evidently the text, and the other fields become each one's `meta`.
    """
    parts = _parts(source, column, first)
    return [d for part in parts for d in (part if isinstance(part, list) else part.documents())]


def as_table(source: object, *, column: str | None = None, first: int = 1) -> TextTable:
    """The same as `as_documents`, by column."""
    parts = _parts(source, column, first)
    tables = [TextTable.of(part) if isinstance(part, list) else part for part in parts]
    return tables[0] if len(tables) == 1 else TextTable.joined(tables)


def _parts(source: object, column: str | None, first: int) -> list[list[Document] | TextTable]:
    if isinstance(source, Mapping) and source and all(map(_is_column, source.values())):
        return [_table(source, column)]
    single = isinstance(source, Document | str | bytes | bytearray | os.PathLike | Mapping)
    if single or _is(source, "Series") or _is_table(source) or hasattr(source, "read"):
        items = [source]
    elif isinstance(source, Iterable) and getattr(source, "ndim", 1) > 0:
        items = sorted(source, key=str) if isinstance(source, set | frozenset) else list(source)
    elif _has_text(source):
        items = [source]
    else:
        raise InputError(f"text must be {_WANTED}, or a list of them, not {brief(source)}")

    _refuse_paths([item for item in items if isinstance(item, str)])
    parts: list[list[Document] | TextTable] = []
    for kind, run in groupby(items, _kind):
        group: list[Any] = list(run)
        labels = (f"text {number}" for number in range(first, first + len(group)))
        if kind == "path":  # read together, so that files of one name in two folders are told apart
            parts.append(_read(group, column))
        elif kind == "table":
            parts.append(TextTable.joined(_table(item, column) for item in group))
        elif kind == "mapping" and (column is not None or _are_records(group, single)):
            parts.append(_checked(columns_of(group, "the data"), column, labels))
        elif column is not None:
            raise InputError(f"column= is for records and tables, and {brief(group[0])} is neither")
        elif kind == "string":
            parts.append(TextTable(list(labels), list(map(str, group)), {}))
        else:
            documents: list[Document] = []
            for item in group:
                documents += _documents(item, f"text {len(documents) + first}")
            parts.append(documents)
        first += len(parts[-1] if isinstance(parts[-1], list) else parts[-1].names)
    return parts


def _kind(item: object) -> str:
    if isinstance(item, str):
        return "string"
    if isinstance(item, Document):
        return "other"
    if isinstance(item, dict | Mapping):
        return "mapping"
    return "path" if isinstance(item, os.PathLike) else "table" if _is_table(item) else "other"


def _has_text(item: object) -> bool:
    """Whether it holds its text in `text`, as a generation does."""
    return isinstance(getattr(item, "text", None), str)


def _is_column(value: object) -> bool:
    return isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) > 0


def _is_table(item: object) -> bool:
    """A DataFrame, or a table of another library that Arrow can read, such as Polars'."""
    return _is(item, "DataFrame") or (
        hasattr(item, "__arrow_c_stream__") and hasattr(item, "columns")
    )


def _are_records(mappings: list[Mapping[Any, Any]], alone: bool) -> bool:
    """Not texts by name, which are all strings and have each name once.

    A dict by itself is a record only if it has a `text` and an `id`.
    """
    if alone:
        return {"id", "text"} <= mappings[0].keys()
    some = mappings[:_LOOKED_AT]
    names = list(chain.from_iterable(some))
    texts = all(isinstance(value, str) for mapping in some for value in mapping.values())
    return not texts or len(set(names)) < len(names) or any(map(names_text, names)) or "id" in names


def _table(table: Any, column: str | None) -> TextTable:
    if _is(table, "DataFrame"):
        return _frame(table, column)
    if isinstance(table, Mapping):
        columns = {str(name): list(values) for name, values in table.items()}
    else:
        import pyarrow

        columns = pyarrow.table(table).to_pydict()
    if len(sizes := set(map(len, columns.values()))) > 1:
        raise InputError(f"a dict of lists is a table, but its columns have {sorted(sizes)} rows")
    return _checked(columns, column, (f"row {n}" for n in range(max(sizes, default=0))))


def _frame(frame: Any, column: str | None) -> TextTable:
    """Rows are named by the index, as in a Series, unless that only numbers them."""
    if frame.columns.has_duplicates:
        raise InputError(f"the DataFrame has two columns of one name: {brief(list(frame), 200)}")
    index = frame.index
    levels = [(name, index.get_level_values(name)) for name in index.names if name is not None]
    columns = {str(name): _values(own) for name, own in (*levels, *frame.items())}
    numbered = not levels and index.dtype.kind in "iu"
    return _checked(columns, column, map(_row_name, index), by_id=numbered)


def _values(column: Any) -> list[Any]:
    """With None for each one that is missing."""
    return shared(column.astype(object).where(column.notna(), None).tolist(), {})


def _checked(
    columns: Columns, column: str | None, labels: Iterable[str], by_id: bool = True
) -> TextTable:
    table = record_table(columns, column, "the data", labels, by_id=by_id)
    _refuse_paths(table.texts, in_column=True)
    return table


def _row_name(label: object) -> str:
    if isinstance(label, tuple):
        return " ".join(map(str, label))
    return f"row {label}" if type(label) is int else str(label)


def _documents(item: Any, name: str) -> list[Document]:
    if isinstance(item, Document):
        return [item]
    if _is(item, "Series"):
        return _column(item)
    if isinstance(item, Mapping):
        for key, text in item.items():
            if not isinstance(text, str):
                raise InputError(
                    f"a dict is texts by name, and {brief(key)} must be a string, not "
                    f"{brief(text)}; put a record in a list, and of a data set pass one split"
                )
        return [Document(str(key), text) for key, text in item.items()]
    if _has_text(item):
        return [Document(name, item.text)]
    advice = ""
    if isinstance(item, bytes | bytearray):
        advice = "; decode the bytes first"
    elif hasattr(item, "read"):
        advice = "; pass the file's Path, or what its read() returns"
    elif isinstance(item, list | tuple):
        advice = "; for lists of words there is Corpus.from_tokens"
    raise InputError(f"{name} must be {_WANTED}, not {brief(item)}{advice}")


def _column(series: Any) -> list[Document]:
    """A document a row, named by its label. Rows with no value are left out, with a warning."""
    title = "the Series" if series.name is None else f"column {brief(series.name)}"
    present = series.dropna()
    if len(series) and not len(present):
        raise InputError(f"{title} holds no text: every value is missing")
    if len(present) and all(isinstance(value, Number) for value in present):
        raise InputError(f"{title} holds numbers, not text")
    documents = []
    for label, value in present.items():
        if isinstance(value, os.PathLike):
            documents += as_documents(value)
        elif isinstance(value, Document):
            documents.append(value)
        elif isinstance(value, str | Number):  # a spreadsheet makes a number of the text "1984"
            documents.append(Document(_row_name(label), str(value)))
        else:
            raise InputError(f"{title}, row {label}: {brief(value)} is not text")
    if missing := len(series) - len(present):
        warn(f"{title}: left out {missing:,} of {len(series):,} rows, whose value is missing")
    _refuse_paths([v for v in present.iloc[:_LOOKED_AT] if isinstance(v, str)], in_column=True)
    return documents


def _read(paths: list[Any], column: str | None) -> list[Document] | TextTable:
    from sbc_lab.text.read import implied_column, read_documents, stream_rows

    column = implied_column(paths, None) if column is None else column
    return read_documents(paths) if column is None else TextTable.joined(stream_rows(paths, column))


def _refuse_paths(texts: list[str], *, in_column: bool = False) -> None:
    """Refuse strings that all look like paths, or one that does and names something that exists.

    So a word such as "data", or a mere mention of a file, may stand among other texts. In a
    column of data, so may a file's very name.
    """
    texts = texts[:_LOOKED_AT]
    short = [text for text in texts if 0 < len(text.strip("./~")) < 1000 and text.isprintable()]
    there = [text for text in short if os.path.exists(os.path.expanduser(text))]
    shaped = [text for text in short if _PATH_SHAPES.fullmatch(text) or _in_a_folder(text)]
    named = [] if in_column else [text for text in there if set(text) & set("./\\")]
    paths = texts if {*there, *shaped} == set(texts) else named
    if paths:
        path = brief(paths[0], 200)
        raise InputError(
            f"{path} looks like a path, but a string is taken as the text itself: to read what it "
            f"names, pass Path({path}); to use these very words, pass Document(name, {path})"
        )


def _in_a_folder(text: str) -> bool:
    """As "data/books" is where there is a folder "data", and "and/or" is not."""
    return bool(os.path.dirname(text).strip("./")) and os.path.isdir(os.path.dirname(text))


def _is(value: object, pandas_class: str) -> bool:
    return any(
        kind.__name__ == pandas_class and kind.__module__.startswith("pandas")
        for kind in type(value).__mro__
    )
