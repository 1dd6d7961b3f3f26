"""The three charts of a comparison: dots in rows, lines, and labelled points.

Each takes a table with the columns `name`, `value`, `low` and `high`; lines and points also need
`x`. Where the table has a column `rule`, the rule gives the colour.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from sbc_lab.common.errors import InputError, brief
from sbc_lab.plot.labels import Label, LabelRequest, Labels
from sbc_lab.plot.lettering import literal, number, plain
from sbc_lab.plot.style import (
    MARKERS,
    SERIES,
    key_below,
    palette,
    quiet,
    rule_colour,
    scaled,
    target,
)

_DASHES = ("-", "--", ":", "-.")


class Measure(NamedTuple):
    """A column of a summary, and what an axis calls it."""

    column: str
    label: str

    @classmethod
    def chosen(cls, column: object, labels: Mapping[str, str]) -> "Measure":
        name = one_of(column, list(labels), "measure")
        return cls(name, labels[name])

    def text(self, value: float) -> str:
        if self.column == "perplexity":
            return number(value)
        return f"{100 * value:.2g}%" if 0 < value < 0.001 else f"{value:.1%}"


def one_of(value: object, allowed: Sequence[str], name: str) -> str:
    if not isinstance(value, str) or value not in allowed:
        raise InputError(f"{name} must be one of {', '.join(allowed)}, not {brief(value)}")
    return value


def measured(frame: pd.DataFrame, measure: Measure, prefix: str) -> pd.DataFrame:
    """The rows that have the measure, as `value`. `prefix` names its interval's columns."""
    if measure.column not in frame or frame[measure.column].isna().all():
        raise InputError(f"this result has no {measure.label.partition(' (')[0]} to show")
    value = frame[measure.column].astype(float)
    ends = {end: frame.get(prefix + end, value).astype(float) for end in ("low", "high")}
    return frame.assign(value=value, **ends)[np.isfinite(value)]


def intervals_in_words(rows: pd.DataFrame) -> str:
    return ", with 95% intervals" if (rows["high"] > rows["low"]).any() else ""


def dots(ax: Axes | None, rows: pd.DataFrame, measure: Measure) -> Axes:
    ax = target(ax, 7.2, 1.4 + 0.32 * len(rows))
    c, y = palette(ax), np.arange(len(rows))
    colours = [rule_colour(rule) for rule in rows["rule"]] if "rule" in rows else [c.blue]
    ax.hlines(y, rows["low"], rows["high"], colors=colours, lw=2, alpha=0.5, gid="intervals")
    ax.plot(rows["value"], y, "o", color=c.paper, ms=scaled(8), gid="values")
    ax.scatter(rows["value"], y, scaled(6.5) ** 2, colours, zorder=3, gid="dots")
    beside: dict[str, Any] = {"textcoords": "offset points", "va": "center", "color": c.ink}
    for row, value, high in zip(y, rows["value"], rows["high"], strict=True):
        ax.annotate(measure.text(value), (high, row), (scaled(8), 0), size=scaled(9), **beside)
    _scale(ax, ax.xaxis, rows, measure, 1.16)
    ax.tick_params(axis="y", labelcolor=c.ink)
    ax.set_yticks(y, [plain(name, 48) for name in rows["name"]], **literal())
    ax.set_ylim(len(rows) - 0.3, -0.6)
    return ax


def lines(ax: Axes | None, rows: pd.DataFrame, measure: Measure, ticks: Sequence[object]) -> Axes:
    """A line a name. Lines of one colour differ in their dashes."""
    ax = target(ax, 7.2, 4.6)
    groups, used = list(rows.groupby("name", sort=False)), Counter[str]()
    entries: list[tuple[Artist, str]] = []
    for at, (name, own) in enumerate(groups):
        own, style = own.sort_values("x"), _style(at)
        if "rule" in own:
            style["color"] = rule_colour(own["rule"].iloc[0])
        style["ls"] = _DASHES[used[style["color"]] % len(_DASHES)]
        used[style["color"]] += 1
        x = own["x"] + (at - (len(groups) - 1) / 2) * min(0.04, 0.3 / len(groups))
        ax.vlines(x, own["low"], own["high"], color=style["color"], lw=1.3, alpha=0.45)
        ax.plot(x, own["value"], label=name, **style)
        entries.append((Line2D([], [], **style), str(name)))
    _scale(ax, ax.yaxis, rows, measure, 1.08)
    every = -(-len(ticks) // 16)
    ax.set_xticks(range(0, len(ticks), every), [str(tick) for tick in ticks[::every]])
    ax.set_xlim(-0.4, len(ticks) - 0.6)
    key_below(ax, entries, 50 if any("\n" in str(tick) for tick in ticks) else 38)
    return ax


def points(ax: Axes | None, rows: pd.DataFrame, measure: Measure) -> Axes:
    ax = target(ax, 7.2, 4.4)
    labels, segments = [], []
    table = rows[["name", "x", "value", "low", "high"]].itertuples(index=False)
    for at, (name, x, value, low, high) in enumerate(table):
        ax.vlines(x, low, high, color=_style(at)["color"], lw=1.3, alpha=0.45)
        ax.plot([x], [value], ls="", label=name, **_style(at))
        labels.append(Label(plain(name, 30), x, value, palette(ax).ink, scaled(9), gap=7))
        segments += [(x, low), (x, high)]
    least, most = max(rows["x"].min(), 1), max(rows["x"].max(), 1)
    if most > 20 * least:
        ax.set_xscale("symlog", linthresh=1)
        ax.set_xlim(least / 2 if rows["x"].min() >= 1 else -0.3, most * 2)
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        ax.xaxis.set_minor_formatter(NullFormatter())
    else:
        ax.set_xlim(-0.03 * most, 1.15 * most)
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))
    _scale(ax, ax.yaxis, rows, measure, 1.1)
    request = LabelRequest(labels, segments=np.array(segments, dtype=float))
    Labels(ax, lambda: request, len(labels)).preview()
    return ax


def _style(at: int) -> dict[str, Any]:
    marker = MARKERS[at % len(MARKERS)]
    return {"color": SERIES[at % len(SERIES)], "marker": marker, "ms": scaled(6.5)}


def _scale(ax: Axes, axis: Axis, rows: pd.DataFrame, measure: Measure, headroom: float) -> None:
    """The axis of the measure, from zero."""
    quiet(ax, "bottom")
    top = (rows["high"].max() or 1.0) * headroom
    (ax.set_xlim if axis is ax.xaxis else ax.set_ylim)(-0.025 * top, top)
    last = top if measure.column in ("perplexity", "share_read") else min(top, 1.001)
    axis.set_ticks([tick for tick in axis.get_ticklocs() if 0 <= tick <= last])
    if measure.column != "perplexity":
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{100 * value:g}%"))
    axis.set_label_text(measure.label)
    axis.grid(True, color=palette(ax).faint, linewidth=0.6)
    ax.tick_params(axis="y", length=0)
    ax.set_axisbelow(True)
