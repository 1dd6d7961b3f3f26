"""Records as documents: one field is the text, and the others are kept beside it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, compress
from numbers import Number
from typing import Any, NamedTuple

from sbc_lab.common.errors import InputError, brief, warn
from sbc_lab.files import limits
from sbc_lab.files.fields import first_step, flattened, no_such, take_field
from sbc_lab.text.document import Document

Columns = dict[str, list[Any]]  # a value for each record, and None where one lacks the field

_TEXT_NAMES = ({"text"}, {"content", "contents", "body"})  # the surest first
_MOST_SHARED = 1 << 15  # different values of one field
SAMPLE = 100  # records that are looked at, to tell which column is the text


class TextTable(NamedTuple):
    """Documents by column, which for millions of short ones is far smaller than an object each."""

    names: list[str]
    texts: list[str]
    fields: Columns

    @classmethod
    def of(cls, documents: Sequence[Document]) -> TextTable:
        fields = columns_of([document.meta for document in documents], "the documents")
        return cls([d.name for d in documents], [d.text for d in documents], fields)

    @classmethod
    def joined(cls, tables: Iterable[TextTable]) -> TextTable:
        whole = cls([], [], {})
        for names, texts, fields in tables:
            extend_columns(whole.fields, len(whole.names), fields, len(names))
            whole.names.extend(names)
            whole.texts.extend(texts)
        return whole

    def documents(self) -> list[Document]:
        if not self.fields:
            return list(map(Document, self.names, self.texts))
        return [
            Document(name, text, meta=dict(zip(self.fields, values, strict=True)))
            for name, text, *values in zip(*self[:2], *self.fields.values(), strict=True)
        ]


def columns_of(records: Sequence[Mapping[Any, Any]], owner: object) -> Columns:
    names = dict.fromkeys(chain.from_iterable(records))
    _check_width(len(names), owner)
    return {str(name): [record.get(name) for record in records] for name in names}


def extend_columns(columns: Columns, rows: int, more: Columns, more_rows: int) -> None:
    """Add rows to the columns, in place. Either may have fields that the other lacks."""
    names = dict.fromkeys([*columns, *more])
    _check_width(len(names), "the documents")
    for name in names:
        if name not in columns:
            columns[name] = [None] * rows
        columns[name] += more.get(name) or [None] * more_rows


def shared(values: list[Any], seen: dict[Any, Any]) -> list[Any]:
    """A column in which a year or an author is one object, however many rows have it."""
    if not set(map(type, values)) <= {str, int, type(None)}:  # of others, 1.0 == True
        return values
    first = seen.setdefault if len(seen) < _MOST_SHARED else seen.get
    return list(map(first, values, values))


def _check_width(fields: int, owner: object) -> None:
    if fields > limits.FIELDS:
        raise InputError(
            f"{owner}: there are {fields:,} different fields, and the limit is {limits.FIELDS:,}"
        )


def record_table(
    columns: Columns, column: object, owner: str, labels: Iterable[str], *, by_id: bool = True
) -> TextTable:
    """A document a row, named by its `id` if all have one, or else by `labels`."""
    column = evident_column(columns, owner) if column is None else str(column)
    values, fields = _take_column(columns, column, owner)
    ids = fields.get("id") if by_id else None
    names = list(map(str, ids) if ids and set(map(type, ids)) <= {str, int} else labels)
    if set(map(type, values)) == {str} and all(values) and not any(map(str.isspace, values)):
        return TextTable(names, values, fields)
    check = TextCheck(f"{owner}: column {brief(column)}")
    texts = list(map(check.text_of, values))
    check.finish()
    kept = {name: list(compress(own, texts)) for name, own in fields.items()}
    return TextTable(list(compress(names, texts)), list(filter(None, texts)), kept)


class TextCheck:
    """Takes a column's values one by one, and at the end tells of those that had no text."""

    def __init__(self, title: str) -> None:
        self._title = title
        self.rows = self._kept = self._numbers = 0

    def text_of(self, value: object) -> str:
        """The empty string for a row with no text."""
        self.rows += 1
        if isinstance(value, str):
            text = str(value) if value.strip() else ""
        elif value is None or type(value).__name__ == "NAType":
            text = ""
        elif isinstance(value, Number):  # a spreadsheet makes a number of the text "1984"
            text = str(value) if value == value else ""
            self._numbers += bool(text)
        else:
            inner = [path for path, _ in flattened(value)] if isinstance(value, Mapping) else []
            advice = f"; add a dot and one of {brief(inner, 200)} to column=" if inner else ""
            if isinstance(value, list):
                advice = "; for lists of words there is Corpus.from_tokens"
            raise InputError(f"{self._title}, row {self.rows}: {brief(value)} is not text{advice}")
        self._kept += bool(text)
        return text

    def finish(self) -> None:
        title, kept, rows = self._title, self._kept, self.rows
        if kept == self._numbers:
            raise InputError(f"{title} holds {'numbers, not text' if kept else 'no text'}")
        if kept < rows:
            warn(f"{title}: left out {rows - kept:,} of {rows:,} rows, which have no text")


def names_text(name: object) -> bool:
    """Whether a field's name says that it is the text."""
    return any(str(name).strip().lower() in names for names in _TEXT_NAMES)


def _take_column(columns: Columns, path: str, owner: str) -> tuple[list[Any], Columns]:
    others = dict(columns)
    if step := first_step(path, list(columns), owner):
        name, rest = step
        if not rest:
            return others.pop(name), others
        taken = [take_field(value, rest, owner) for value in columns[name]]
        if any(taken):
            pairs = zip(taken, columns[name], strict=True)
            others[name] = [(found[1] or None) if found else value for found, value in pairs]
            if all(value is None for value in others[name]):
                del others[name]
            return [found and found[0] for found in taken], others
    raise no_such("column", path, sample_by_path(columns), owner)


def evident_column(columns: Columns, owner: object) -> str:
    """The one column that is named like a text, or the only one of strings, if it has sentences."""
    sample = sample_by_path(columns)
    strings = {
        path: texts
        for path, values in sample.items()
        if (texts := [value for value in values if isinstance(value, str)]) and path != "id"
    }
    for names in _TEXT_NAMES:
        if len(named := [path for path in columns if path.strip().lower() in names]) == 1:
            return named[0]
    if len(strings) == 1:
        ((path, texts),) = strings.items()
        if len(sample) == 1 or any(" " in text for text in texts):
            return path
    raise InputError(
        f"{owner}: say which column holds the text, with column=; "
        f"the columns are {brief(list(sample), 200)}"
    )


def sample_by_path(columns: Columns) -> Columns:
    """The first values of each field, the nested ones too."""
    sample: Columns = {}
    for name, values in columns.items():
        present = [value for value in values[:SAMPLE] if value is not None]
        for value in present or [None]:
            for path, inner in flattened({name: value}):
                sample.setdefault(path, []).append(inner)
    return sample
