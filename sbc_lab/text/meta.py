"""A document's fields as JSON. A value that JSON lacks is `{"sbc-lab type": ..., "value": ...}`."""

import base64
import json
from collections.abc import Callable, Mapping, Set
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import numpy as np

from sbc_lab.common.errors import InputError, warn

_TYPE = "sbc-lab type"
# For each type's name: the type, how it is written, and how that is read. A datetime is a date.
_TYPES: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "datetime": (datetime, datetime.isoformat, datetime.fromisoformat),
    "date": (date, date.isoformat, date.fromisoformat),
    "time": (time, time.isoformat, time.fromisoformat),
    "seconds": (timedelta, timedelta.total_seconds, lambda value: timedelta(seconds=value)),
    "decimal": (Decimal, str, Decimal),
    "bytes": (bytes, lambda value: base64.b64encode(value).decode(), base64.b64decode),
}


def meta_to_json(fields: object) -> str:
    try:
        return json.dumps(fields, default=_written, separators=(",", ":"))
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"the documents' fields cannot be stored: {error}") from None


def meta_from_json(text: str | bytes) -> Any:
    return json.loads(text, object_hook=_read)


def _written(value: Any) -> Any:
    if type(value).__name__ in ("NAType", "NaTType"):  # pandas' missing values
        return None
    if isinstance(value, np.datetime64 | np.timedelta64):
        return value.astype(f"{value.dtype.char}8[us]").item()
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Set):
        return sorted(value, key=str)
    for name, (kind, write, _) in _TYPES.items():
        if isinstance(value, kind):
            return {_TYPE: name, "value": write(value)}
    warn(f"a document's field holds a {type(value).__name__}, of which only the text is stored")
    return str(value)


def _read(record: dict[str, Any]) -> Any:
    if len(record) == 2 and "value" in record and str(record.get(_TYPE)) in _TYPES:
        return _TYPES[record[_TYPE]][2](record["value"])
    return record
