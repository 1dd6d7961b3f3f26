"""`Concordance`: the table that `find` returns, shown with each match in its context."""

from __future__ import annotations

import pandas as pd

from sbc_lab.common.display import block, escape
from sbc_lab.common.frames import TextFrame

ALTERNATIVES_SHOWN = 12
_STYLES = {
    "before": "text-align:right",
    "match": "text-align:center;font-weight:bold",
    "after": "text-align:left",
}


class Concordance(TextFrame):
    """A DataFrame whose context is never cut short. `attrs["searched"]` has the words sought."""

    @property
    def _constructor(self) -> type[Concordance]:
        return Concordance

    def _repr_html_(self) -> str | None:
        if not all(name in self.columns for name in _STYLES):
            return super()._repr_html_()
        most = pd.get_option("display.max_rows") or len(self)
        rows = self if len(self) <= most else self.head(min(most, 20))
        styles = [f' style="{_STYLES[name]}"' if name in _STYLES else "" for name in self.columns]
        head = (f"<th{s}>{escape(name)}</th>" for s, name in zip(styles, self.columns, strict=True))
        lines = []
        for label, *values in rows.itertuples(name=None):
            cells = (f"<td{s}>{_cell(value)}</td>" for s, value in zip(styles, values, strict=True))
            lines.append(f"<tr><th>{escape(label)}</th>{''.join(cells)}</tr>")
        notes = [f"The first {len(rows)} of {len(self):,} rows."] * (len(rows) < len(self))
        if searched := self.attrs.get("searched"):
            more = len(searched) - ALTERNATIVES_SHOWN
            words = " or ".join(f"“{phrase}”" for phrase in searched[:ALTERNATIVES_SHOWN])
            notes.append(f"Searched for {words}{f', and {more:,} more' * (more > 0)}.")
        return block(
            f"<table><thead><tr><th></th>{''.join(head)}</tr></thead>"
            f"<tbody>{''.join(lines)}</tbody></table><p>{escape(' '.join(notes))}</p>"
        )


def _cell(value: object) -> str:
    return escape(round(value, 4) if isinstance(value, float) else value)
