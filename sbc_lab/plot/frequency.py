"""How common phrases are over time, or over any other field of the documents."""

from collections.abc import Iterable
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from sbc_lab.common.display import counted
from sbc_lab.common.errors import InputError, brief
from sbc_lab.plot.lettering import literal, plain
from sbc_lab.plot.style import MARKERS, SERIES, heading, key_below, palette, quiet, settle, target
from sbc_lab.sbc.corpus import catalogue
from sbc_lab.sbc.corpus.corpus import Corpus, Query

MOST_POINTS = 300  # of a line; more values than this are pooled into equal intervals
INTERVALS = 100
MOST_MARKERS = 40
MOST_ROWS = 60  # values that have no order, such as names


def frequency(
    corpus: Corpus, phrases: str | Iterable[Query], *, by: str = "year", ax: Axes | None = None
) -> Axes:
    """Each phrase's occurrences in a million words, for each value of the documents' field `by`.

    Numbers and dates give a line for each phrase. Other values give a row each, in the order of
    their first documents. Documents that lack the field are left out.
    """
    if not isinstance(corpus, Corpus):
        raise InputError(f"frequency takes a Corpus and then phrases, not {brief(corpus)}")
    if not isinstance(phrases, Iterable) or not isinstance(by, str):
        raise InputError("frequency takes a list of phrases, and as by the name of one field")
    listed = [phrases] if isinstance(phrases, str) else list(phrases)
    if not 0 < len(listed) <= len(SERIES):
        raise InputError(f"frequency takes 1 to {len(SERIES)} phrases, not {len(listed):,}")
    table, documents = corpus.count_many(listed, by=by), corpus.knowledge.documents
    members, groups, values = catalogue.grouped(documents, by)
    words = np.bincount(groups, documents.words[members])
    shown = pd.unique(groups)
    shown = shown[values.notna()[shown] & (words[shown] > 0)]
    if not len(shown):
        raise InputError(f"no document with words has a {by}")
    counts, words, x = table.to_numpy()[shown], words[shown], _as_axis(values[shown])
    detail = f"In {counted(len(np.unique(members[np.isin(groups, shown)])), 'document')}"
    if x is None:
        ax = _rows(ax, values[shown], 1e6 * counts / words[:, None], by)
    else:
        ax = _lines(ax, x, counts, words, by)
        detail += f", pooled into {INTERVALS} equal intervals" * (len(x) > MOST_POINTS)
    settle(ax)
    heading(ax, f"Frequency by {by}", detail)
    labels = (f"{plain(name, 32)} ({n:,})" for name, n in zip(table, counts.sum(0), strict=True))
    key_below(ax, list(zip(ax.lines[-len(listed) :], labels, strict=True)), 38)
    return ax


def _as_axis(values: "pd.Index[Any]") -> np.ndarray | None:
    """The values as numbers or times, if they are. Text counts if it is written as 2024-05-31."""
    if pd.api.types.is_any_real_numeric_dtype(values):
        return values.to_numpy(float)
    if all(text.isdecimal() and text[0] != "0" for text in map(str, values)):
        return np.array([float(value) for value in values])
    if all(isinstance(value, str | date) for value in values):
        times = pd.to_datetime(values, format="ISO8601", utc=True, errors="coerce")
        return None if times.hasnans else times.tz_localize(None).to_numpy("datetime64[ms]")
    return None


def _lines(ax: Axes | None, x: np.ndarray, counts: np.ndarray, words: np.ndarray, by: str) -> Axes:
    if len(x) > MOST_POINTS:
        start, span = x.min(), x.max() - x.min()
        x = start + span * (
            (np.floor((x - start) / span * INTERVALS).clip(max=INTERVALS - 1) + 0.5) / INTERVALS
        )
    totals = pd.DataFrame(np.column_stack([words, counts])).groupby(x).sum()
    ax = target(ax, 9, 4.2)
    for number, (_, own) in enumerate(totals.iloc[:, 1:].items()):
        every = -(-len(totals) // MOST_MARKERS)
        rates = 1e6 * own / totals[0]
        ax.plot(totals.index, rates, linewidth=1.3, markersize=4, markevery=every, **_look(number))
    quiet(ax, "bottom", "left")
    if x.dtype.kind == "M":
        ax.xaxis.set_major_locator(locator := AutoDateLocator())  # type: ignore[no-untyped-call]
        ax.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    else:
        ax.xaxis.set_major_locator(MaxNLocator(steps=[1, 2, 5, 10], integer=not (x % 1).any()))
        ax.ticklabel_format(axis="x", useOffset=False)
    ax.set_xlabel(plain(by, 60), **literal())
    ax.set_ylabel("In a million words")
    ax.yaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
    ax.set_ylim(bottom=0)
    return ax


def _rows(ax: Axes | None, values: "pd.Index[Any]", rates: np.ndarray, by: str) -> Axes:
    if len(values) > MOST_ROWS:
        raise InputError(
            f"{by} has {len(values):,} values that are not all numbers or dates, and the plot has "
            f"room for {MOST_ROWS}: choose some documents with where"
        )
    ax = target(ax, 9, 1.9 + 0.24 * len(values))
    for number, own in enumerate(rates.T):
        ax.plot(own, range(len(own)), linestyle="", markersize=6, **_look(number))
    quiet(ax, "bottom")
    labels = [plain(value, 28) for value in values]
    ax.set_yticks(range(len(values)), labels, color=palette(ax).ink, **literal())
    ax.tick_params(axis="y", length=0, pad=8)
    ax.grid(axis="y", color=palette(ax).faint, linewidth=0.6)
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
    ax.set(xlabel="In a million words", xlim=(0, None), ylim=(len(values) - 0.5, -0.5))
    return ax


def _look(number: int) -> dict[str, Any]:
    return {"color": SERIES[number], "marker": MARKERS[number], "clip_on": False}
