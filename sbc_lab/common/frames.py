"""DataFrames in which a person's words stay text.

pandas escapes HTML, but JupyterLab still typesets whatever stands between two dollar signs.
"""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from sbc_lab.common.display import block, without_math


class TextFrame(pd.DataFrame):
    """A DataFrame that is never typeset as mathematics, nor are the frames made from it."""

    @property
    def _constructor(self) -> type["TextFrame"]:
        return TextFrame

    def _repr_html_(self) -> str | None:
        page = pd.DataFrame._repr_html_(self)  # type: ignore[attr-defined]
        return block(without_math(page)) if page else None


def text_frame(data: Any, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """A table of rows, or of named columns, that holds any string and shows it as text."""
    names = None if columns is None else list(columns)
    try:
        return as_text(pd.DataFrame(data, columns=names))
    except UnicodeEncodeError:  # Arrow holds no lone surrogate, as JSON and file names can
        with pd.option_context("mode.string_storage", "python"):
            return as_text(pd.DataFrame(data, columns=names))


def as_text(frame: pd.DataFrame) -> pd.DataFrame:
    """`frame` itself, unless some of its text could be taken for a formula."""
    columns = (column.tolist() for _, column in frame.items() if column.dtype.kind == "O")
    return TextFrame(frame) if any(map(_has_delimiters, columns)) else frame


def _has_delimiters(values: Any) -> bool:
    try:
        text = "".join(filter(None, values))
    except (TypeError, ValueError):  # missing values, arrays, or lists of answers
        text = "".join(map(_text_of, values))
    return "$" in text or "\\" in text


def _text_of(value: object) -> str:
    if isinstance(value, tuple | list) and value and isinstance(value[0], str):
        return "".join(map(str, value))
    return value if isinstance(value, str) else ""
