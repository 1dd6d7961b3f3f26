"""How much each word of a scored text surprised the predictor."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import NDArray

from sbc_lab.common.arrays import Floats
from sbc_lab.common.display import counted
from sbc_lab.common.errors import InputError, brief
from sbc_lab.plot.labels import Label, LabelRequest, Labels
from sbc_lab.plot.lettering import literal, number, plain, text_width
from sbc_lab.plot.style import (
    SERIES,
    font_size,
    heading,
    key_below,
    palette,
    quiet,
    rule_colour,
    scaled,
    settle,
    size,
    target,
)
from sbc_lab.text.tokenizer import visible

if TYPE_CHECKING:
    from sbc_lab.sbc.evaluation.scoring import ScoredText

Key = list[tuple[Artist, str]]

_MOST_BARS = 60
_NAMED = 14  # of a longer text's words


def surprisal(scored: ScoredText | Mapping[str, ScoredText], ax: Axes | None = None) -> Axes:
    """The surprisal of each word from `score`, with unknown words marked.

    A short text has a bar a word. A long one has a dot a word, the running mean, and names for the
    most surprising words. To set several predictors side by side, give what each made of the same
    text, as in `{"blend": sbc.score(text), "distilgpt2": neural.score(text)}`.
    """
    texts = _checked(scored)
    rules = [text.rule for text in texts.values()]
    alike = len(set(map(rule_colour, rules))) < len(rules)
    series = [
        _Series.of(str(name), text, SERIES[at % len(SERIES)] if alike else rule_colour(text.rule))
        for at, (name, text) in enumerate(texts.items())
    ]
    words = [visible(word) for word in next(iter(texts.values())).frame["word"]]
    width = (
        float(np.clip(1 + 0.1 * (1 + len(series)) * len(words), 6.4, 12))
        if len(words) <= _MOST_BARS
        else 9
    )
    ax = target(ax, width, 4.2)
    quiet(ax, "bottom")
    ax.set_ylabel("surprisal (bits)")
    ax.set_ylim(0, 1.15 * max(each.bits.max(initial=1) for each in series))
    ax.yaxis.grid(True, color=palette(ax).faint, linewidth=0.6)
    ax.tick_params(axis="y", length=0)
    ax.set_axisbelow(True)
    settle(ax)
    roomy = len(words) <= min(_MOST_BARS, size(ax)[0] / font_size("xtick.labelsize"))
    entries, drop = (_bars if roomy else _dots)(ax, words, series)
    heading(ax, *_headings(texts))
    key_below(ax, entries, drop)
    return ax


class _Series(NamedTuple):
    """One predictor's surprisals. A word of probability 0 is drawn as high as the highest other."""

    name: str
    bits: Floats
    known: NDArray[np.bool_]
    colour: str

    @classmethod
    def of(cls, name: str, text: ScoredText, colour: str) -> _Series:
        bits = text.frame["surprisal"].to_numpy(float)
        drawn = np.minimum(bits, bits.max(where=np.isfinite(bits), initial=1))
        return cls(name, drawn, text.frame["known"].to_numpy(bool), colour)


def _checked(scored: object) -> dict[str, ScoredText]:
    from sbc_lab.sbc.evaluation.scoring import ScoredText

    texts: dict[str, Any] = dict(scored) if isinstance(scored, Mapping) else {"": scored}
    if not texts or not all(isinstance(text, ScoredText) for text in texts.values()):
        raise InputError(
            f"this plot takes the result of sbc.score(...), or a dict of them, not {brief(scored)}"
        )
    if len({tuple(text.frame["word"]) for text in texts.values()}) > 1:
        raise InputError(
            "these predictors scored different words: give them the same text and one tokenizer, "
            "as in Corpus(documents, tokenizer=neural.tokenizer)"
        )
    return texts


def _headings(texts: dict[str, ScoredText]) -> tuple[str, str]:
    """Several perplexities are taken over the words that all the predictors know."""
    from sbc_lab.sbc.evaluation.measures import perplexity

    first, frames = next(iter(texts.values())), [text.frame for text in texts.values()]
    words, known = counted(len(first.frame), "word"), np.all([f["known"] for f in frames], axis=0)
    notes = f", {(~known).sum():,} unknown" * (not known.all())
    if impossible := np.any([f["probability"] == 0 for f in frames], axis=0).sum():
        notes += f", {impossible:,} with probability 0 (cut off)"
    if len(texts) == 1:
        bits = first.frame["surprisal"]
        figures = f"{_figure(bits.mean())} bits a word, perplexity {_figure(first.perplexity)}"
        return f"{_figure(bits.sum())} bits in {words}", f"{figures}, rule {first.rule}{notes}"
    shared = known & first.has_context
    each = (
        f"{name} {_figure(perplexity(frame['probability'].to_numpy()[shared]))}"
        for name, frame in zip(texts, frames, strict=True)
    )
    return f"Surprisal in {words}{notes}", f"Perplexity over the same words: {', '.join(each)}"


def _figure(value: float) -> str:
    return number(value) if np.isfinite(value) else "∞" if value > 0 else "undefined"


def _bars(ax: Axes, words: list[str], series: list[_Series]) -> tuple[Key, float]:
    """Returns the key's entries, and how far below the Axes it must stand."""
    c, places, names = palette(ax), np.arange(len(words)), [plain(word, 16) for word in words]
    unknown: dict[str, Any] = {"facecolor": c.paper, "hatch": "////", "linewidth": 0.8}
    width, several = 0.72 / len(series), len(series) > 1
    for at, (_, bits, known, colour) in enumerate(series):
        bars = ax.bar(places + width * (at - (len(series) - 1) / 2), bits, width, color=colour)
        for place in np.flatnonzero(~known).tolist():
            bars[place].set(**unknown, edgecolor=colour if several else c.muted)
    slot, points = size(ax)[0] / (len(words) + 0.4), font_size("xtick.labelsize")
    widest = max(text_width(name, points) for name in names)
    slant: dict[str, Any] = {
        "rotation": 55,
        "ha": "right",
        "va": "center",
        "rotation_mode": "anchor",
    }
    level = widest < slot - 2
    ax.set_xticks(places, names, **literal(), **({} if level else slant))
    ax.tick_params(axis="x", length=0, pad=0.7 * points, labelcolor=c.ink)
    ax.set_xlim(-0.7, len(words) - 0.3)
    if not several and slot > scaled(24):
        above: dict[str, Any] = {"ha": "center", "va": "bottom", "color": c.muted}
        for place, height in enumerate(series[0].bits):
            ax.text(place, height, f"{height:.1f}", size=scaled(8.5), **above)
    drop = 28 if level else 16 + 8 * widest / points
    entries: Key = [(Patch(color=each.colour), each.name) for each in series if several]
    if not all(each.known.all() for each in series):
        entries.append((Patch(**unknown, edgecolor=c.muted), "unknown word"))
    return entries, drop


def _dots(ax: Axes, words: list[str], series: list[_Series]) -> tuple[Key, float]:
    c, places, many = palette(ax), np.arange(1, len(words) + 1), len(words) > 1500
    look: dict[str, Any] = {
        "ms": scaled(1.5 if many else 3.5),
        "alpha": 0.45,
        "rasterized": many,
    }
    span, several = max(len(words) // 25, min(5, len(words))), len(series) > 1
    look["alpha"] /= len(series)
    entries: Key = []
    for name, bits, known, colour in series:
        ax.plot(places[known], bits[known], "o", color=colour, mew=0, gid="words", **look)
        ax.plot(places[~known], bits[~known], "x", mew=1, color=c.muted, gid="unknown", **look)
        sums = np.concatenate([[0], np.cumsum(bits)])
        means, ink = (sums[span:] - sums[:-span]) / span, colour if several else c.ink
        (line,) = ax.plot(places[: len(means)] + (span - 1) / 2, means, c=ink, zorder=3, gid="mean")
        entries.append((line, f"{name}, " * several + f"mean of {span:,} words"))
    bits = np.max([each.bits for each in series], axis=0)
    ax.set_xlim(0.5 - 0.01 * len(words), 0.5 + 1.01 * len(words))
    ax.set_xlabel("position in the text")
    stretches = np.array_split(np.arange(len(words)), min(_NAMED, len(words)))
    peaks = [stretch[np.argmax(bits[stretch])] for stretch in stretches]
    labels = [Label(plain(words[at]), at + 1, bits[at], c.ink, scaled(9)) for at in peaks]
    Labels(ax, lambda: LabelRequest(labels), len(labels)).preview()
    if not all(each.known.all() for each in series):
        entries.append((Line2D([], [], ls="", marker="x", mew=1, color=c.muted), "unknown word"))
    return entries, 38
