"""The documents by their fields: as a table, chosen by conditions, and in groups."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from sbc_lab.common.arrays import Ints
from sbc_lab.common.display import counted
from sbc_lab.common.errors import InputError, brief, warn
from sbc_lab.common.frames import TextFrame, as_text
from sbc_lab.files.fields import did_you_mean, flattened, no_such
from sbc_lab.sbc.corpus.cut_text import Documents
from sbc_lab.sbc.corpus.metadata import Columns
from sbc_lab.text.records import sample_by_path

VALUES_SHOWN = 8


def table(documents: Documents) -> pd.DataFrame:
    columns = {name: _typed(own) for name, own in _columns(documents).items()}
    frame = pd.DataFrame(columns)
    return TextFrame(frame) if documents.metadata.names else as_text(frame)


def chosen(documents: Documents, conditions: Mapping[str, object]) -> Ints:
    """The numbers of the documents that meet every condition. If none does, it says why."""
    if not conditions:
        raise InputError("where needs a condition on a field, as in where(year=1900)")
    wanted = np.ones(len(documents.words), dtype=bool)
    for name, condition in conditions.items():
        values = pd.Series(_field(documents, name), dtype=object)
        if callable(condition):
            meets = _tested(values, condition, name)
        else:
            if condition is not None:
                _refuse_records(values, name)
            meets = _among(values, condition)
        if not meets.any():
            raise _no_document(name, condition, values)
        if isinstance(condition, range) and (texts := [v for v in values if isinstance(v, str)]):
            warn(
                f"left out {counted(len(texts), 'document')} whose {name} is text, "
                f"such as {brief(texts[0])}"
            )
        wanted &= meets
    if not wanted.any():
        raise InputError(f"no document meets the conditions on {' and '.join(conditions)} at once")
    return np.flatnonzero(wanted)


def grouped(documents: Documents, by: object) -> tuple[Ints, Ints, pd.Index[Any]]:
    """Pairs of a document and its group, by document, and the groups' values in order.

    A document whose field is a list is in the group of each item. Missing values come last.
    """
    names = [by] if isinstance(by, str) else by
    if not (isinstance(names, list | tuple) and names and all(isinstance(n, str) for n in names)):
        raise InputError(f"by takes a field's name or a list of them, not {brief(by)}")
    frame = pd.DataFrame({name: pd.Series(_field(documents, name), dtype=object) for name in names})
    for name in frame.columns:
        _refuse_records(frame[name], name)
        frame = frame.explode(name)
    try:
        keys = [_typed(own.tolist()).rename(str(name)) for name, own in frame.items()]
        groups = pd.Series(frame.index).groupby(keys, dropna=False)
        numbers, index = groups.ngroup().to_numpy(), groups.size().index
    except TypeError as error:
        raise InputError(f"the values of {brief(by)} cannot be grouped: {error}") from None
    members, numbers = np.divmod(np.unique(frame.index * len(index) + numbers), len(index))
    return members, numbers, index


def _columns(documents: Documents) -> Columns:
    """Names, words and fields. A field that is called as one of the first two starts with meta."""
    columns: Columns = {"document": documents.names, "words": documents.words.tolist()}
    for name, values in documents.metadata.columns.items():
        while name in columns:
            name = f"meta.{name}"
        columns[name] = values
    return columns


def _field(documents: Documents, path: str) -> list[Any]:
    columns = _columns(documents)
    if path in columns:
        return columns[path]
    for name, own in columns.items():
        if path.startswith(f"{name}."):
            values = [_inner(value, path.removeprefix(f"{name}.")) for value in own]
            if any(value is not None for value in values):
                return values
    raise no_such("field", path, sample_by_path(columns), "the corpus")


def _inner(value: object, path: str) -> Any:
    """The field at a path, or None. In a list of records, such as authors, it is each one's."""
    if isinstance(value, list | tuple | np.ndarray):
        found = (_inner(item, path) for item in value)
        return [item for item in found if item is not None] or None
    if not isinstance(value, Mapping):
        return None
    name, _, rest = path.partition(".")
    return value[path] if path in value else _inner(value.get(name), rest)


def _refuse_records(values: Iterable[Any], name: str) -> None:
    """Only the fields inside a nested record can be compared or grouped."""
    for value in values:
        first = value[0] if isinstance(value, list | np.ndarray) and len(value) else value
        if isinstance(first, Mapping) and first:
            paths = " or ".join(brief(path) for path, _ in islice(flattened({name: first}), 3))
            raise InputError(f"{brief(name)} holds further fields; did you mean {paths}?")


def _typed(values: list[Any]) -> pd.Series[Any]:
    """Whole numbers stay whole where some are missing."""
    if set(map(type, values)) == {int, type(None)}:
        whole = all(value is None or abs(value) < 2**63 for value in values)
        return pd.Series(values, dtype="Int64" if whole else object)
    try:
        return pd.Series(values)
    except UnicodeEncodeError:  # Arrow holds no lone surrogate, as JSON and file names can
        return pd.Series(values, dtype=object)


def _tested(values: pd.Series[Any], test: Callable[[Any], object], name: str) -> np.ndarray:
    meets = values.notna().to_numpy(copy=True)
    try:
        meets[meets] = [bool(test(value)) for value in values[meets]]
    except (TypeError, ValueError, AttributeError) as error:
        raise InputError(f"the function for {name} failed: {error}") from error
    return meets


def _among(values: pd.Series[Any], wanted: object) -> np.ndarray:
    """A document whose field is a list is chosen for any of its items."""
    items = values.explode()
    if isinstance(wanted, range):  # which may be too long to list
        whole = (v for v in items.dropna() if isinstance(v, Real) and v % 1 == 0)
        wanted = {value for value in whole if int(value) in wanted}  # type: ignore[call-overload]
    several = isinstance(wanted, Iterable) and not isinstance(wanted, str | bytes)
    listed = pd.Series(list(wanted) if several else [wanted], dtype=object)  # type: ignore[call-overload]
    hit = items.isin(listed.dropna()) | (items.isna() & listed.hasnans)
    return np.bincount(items.index[hit], minlength=len(values)) > 0


def _no_document(name: str, condition: object, values: pd.Series[Any]) -> InputError:
    present = values.explode().dropna()
    different = present[~present.astype(str).duplicated()].tolist()
    shown = ", ".join(map(brief, different[:VALUES_SHOWN]))
    if len(different) > VALUES_SHOWN:
        shown += f", …, {brief(different[-1])}"
    strings = [value for value in different if isinstance(value, str)]
    hint = did_you_mean(condition, strings) if isinstance(condition, str) else ""
    wanted = "that the function accepts" if callable(condition) else f"of {brief(condition)}"
    return InputError(
        f"no document has a {name} {wanted}; the values are {shown or 'all missing'}{hint}"
    )
