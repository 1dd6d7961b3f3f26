"""Whatever a person may pass as text, made into documents."""

import os
import re
from collections.abc import Iterable, Mapping
from itertools import groupby
from numbers import Number
from typing import TYPE_CHECKING, Any, TypeAlias

from sbc_lab.common.errors import InputError, brief, warn
from sbc_lab.files.paths import PACKED, TABLES, TEXTS
from sbc_lab.text.document import Document

if TYPE_CHECKING:
    import pandas as pd

Text: TypeAlias = "Document | str | os.PathLike[str] | pd.Series[Any] | Mapping[str, str]"
Texts: TypeAlias = "Text | Iterable[Text]"

_SUFFIX = "|".join(map(re.escape, filter(None, (*TEXTS, *TABLES, *PACKED))))
_PATH_SHAPES = re.compile(
    rf"""(\S+|[^\s/\\]*[/\\].+)({_SUFFIX})  # report.pdf, *.txt, books/My report.pdf
    | \S*\w[/\\]\**  # books/, books/*
    | (~|\.\.?|[a-z]:)[/\\]\S+ | /\S+/\S+  # ~/books, ./books, C:\\books, /data/books""",
    re.IGNORECASE | re.VERBOSE,
)
_LOOKED_AT = 1000  # of many strings, to tell whether they are paths
_WANTED = "a Document, a string, a Path or a pandas Series"


def as_documents(source: object, *, first: int = 1) -> list[Document]:
    """One or several of: a Document, a string (the text itself), a Path, a pandas Series.

    A Path is a file, folder or glob. A mapping gives each text its key as a name. Strings are
    named by their place, counted from `first`. One that looks like a path is refused.
    """
    single = isinstance(source, Document | str | bytes | bytearray | os.PathLike | Mapping)
    if single or _is(source, "Series") or _is(source, "DataFrame") or hasattr(source, "read"):
        items = [source]
    elif isinstance(source, Iterable) and getattr(source, "ndim", 1) > 0:
        items = sorted(source, key=str) if isinstance(source, set | frozenset) else list(source)
    else:
        raise InputError(f"text must be {_WANTED}, or a list of them, not {brief(source)}")

    _refuse_paths([item for item in items if isinstance(item, str)])
    documents: list[Document] = []
    for are_paths, group in groupby(items, lambda item: isinstance(item, os.PathLike)):
        if are_paths:  # read together, so that files of one name in two folders are told apart
            documents += _read(list(group))
            continue
        for item in group:
            documents += _documents(item, f"text {len(documents) + first}")
    return documents


def _documents(item: Any, name: str) -> list[Document]:
    if isinstance(item, Document):
        return [item]
    if isinstance(item, str):
        return [Document(name, str(item))]
    if _is(item, "Series"):
        return _column(item)
    if isinstance(item, Mapping):
        return [Document(str(key), text) for key, text in item.items()]
    advice = ""
    if _is(item, "DataFrame"):
        raise InputError(
            "a DataFrame is not text: pass the column that holds it, as frame[name]; "
            f"the columns are {brief(list(item.columns), 200)}"
        )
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
        name = " ".join(map(str, label)) if isinstance(label, tuple) else str(label)
        if isinstance(value, os.PathLike):
            documents += _read([value])
        elif isinstance(value, Document):
            documents.append(value)
        elif isinstance(value, str | Number):  # a spreadsheet makes a number of the text "1984"
            documents.append(Document(f"row {name}" if type(label) is int else name, str(value)))
        else:
            raise InputError(f"{title}, row {name}: {brief(value)} is not text")
    if missing := len(series) - len(present):
        warn(f"{title}: left out {missing:,} of {len(series):,} rows, whose value is missing")
    _refuse_paths([value for value in present.iloc[:_LOOKED_AT] if isinstance(value, str)])
    return documents


def _read(paths: list[Any]) -> list[Document]:
    from sbc_lab.text.read import read_documents

    return read_documents(paths)


def _refuse_paths(texts: list[str]) -> None:
    """Refuse strings that all look like paths, or one that does and names something that exists.

    So a word such as "data", or a mere mention of a file, may stand among other texts.
    """
    texts = texts[:_LOOKED_AT]
    short = [text for text in texts if 0 < len(text.strip("./~")) < 1000 and text.isprintable()]
    there = [text for text in short if os.path.exists(os.path.expanduser(text))]
    shaped = list(filter(_PATH_SHAPES.fullmatch, short))
    paths = texts if {*there, *shaped} == set(texts) else [t for t in there if set(t) & set("./\\")]
    if paths:
        path = brief(paths[0], 200)
        raise InputError(
            f"{path} looks like a path, but a string is taken as the text itself: to read what it "
            f"names, pass Path({path}); to use these very words, pass Document(name, {path})"
        )


def _is(value: object, pandas_class: str) -> bool:
    return any(
        kind.__name__ == pandas_class and kind.__module__.startswith("pandas")
        for kind in type(value).__mro__
    )
