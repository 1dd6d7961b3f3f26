"""How much each word of a scored text surprised the predictor."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import NDArray

from sbc_lab.common.arrays import Floats
from sbc_lab.common.display import counted
from sbc_lab.common.errors import InputError, brief
from sbc_lab.plot.labels import Label, Labels, Wishes
from sbc_lab.plot.lettering import literal, number, plain, text_width
from sbc_lab.plot.style import (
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

_MOST_BARS = 60
_NAMED = 14  # of a longer text's words


def surprisal(scored: ScoredText, ax: Axes | None = None) -> Axes:
    """The surprisal of each word from `sbc.score`, with unknown words marked.

    A short text has a bar a word. A long one has a dot a word, the running mean, and names for the
    most surprising words.
    """
    from sbc_lab.sbc.evaluation.scoring import ScoredText

    if not isinstance(scored, ScoredText):
        raise InputError(f"this plot takes the result of sbc.score(...), not {brief(scored)}")
    bits, known = scored.frame["surprisal"].to_numpy(float), scored.frame["known"].to_numpy(bool)
    words, colour = list(map(visible, scored.frame["word"])), rule_colour(scored.rule)
    width = float(np.clip(1 + 0.2 * len(words), 6.4, 12)) if len(words) <= _MOST_BARS else 9
    ax = target(ax, width, 4.2)
    quiet(ax, "bottom")
    ax.set_ylabel("surprisal (bits)")
    ax.set_ylim(0, 1.15 * bits.max(initial=1))
    ax.yaxis.grid(True, color=palette(ax).faint, linewidth=0.6)
    ax.tick_params(axis="y", length=0)
    ax.set_axisbelow(True)
    settle(ax)
    roomy = len(words) <= min(_MOST_BARS, size(ax)[0] / font_size("xtick.labelsize"))
    entries, drop = (_bars if roomy else _dots)(ax, words, bits, known, colour)
    mean, unknown = bits.mean(), int((~known).sum())
    heading(
        ax,
        f"{number(bits.sum())} bits in {counted(len(words), 'word')}",
        f"{number(mean)} bits a word, perplexity {number(scored.perplexity)}, rule {scored.rule}"
        + f", {unknown:,} unknown" * bool(unknown),
    )
    key_below(ax, entries, drop)
    return ax


def _bars(
    ax: Axes, words: list[str], bits: Floats, known: NDArray[np.bool_], colour: str
) -> tuple[list[tuple[Artist, str]], float]:
    """Returns the key's entries, and how far below the Axes it must stand."""
    c, places, names = palette(ax), np.arange(len(words)), [plain(word, 16) for word in words]
    unknown: dict[str, Any] = {
        "facecolor": c.paper,
        "edgecolor": c.muted,
        "hatch": "////",
        "linewidth": 0.8,
    }
    for bar, is_known in zip(ax.bar(places, bits, 0.72, color=colour), known, strict=True):
        if not is_known:
            bar.set(**unknown)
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
    for place, height in enumerate(bits):
        if slot > scaled(24):
            ax.text(
                place,
                height,
                f"{height:.1f}",
                ha="center",
                va="bottom",
                size=scaled(8.5),
                color=c.muted,
            )
    drop = 28 if level else 16 + 8 * widest / points
    return [] if known.all() else [(Patch(**unknown), "unknown word")], drop


def _dots(
    ax: Axes, words: list[str], bits: Floats, known: NDArray[np.bool_], colour: str
) -> tuple[list[tuple[Artist, str]], float]:
    c, places, many = palette(ax), np.arange(1, len(words) + 1), len(words) > 1500
    look: dict[str, Any] = {
        "ls": "",
        "ms": scaled(1.5 if many else 3.5),
        "alpha": 0.45,
        "rasterized": many,
    }
    ax.plot(places[known], bits[known], marker="o", color=colour, mew=0, gid="words", **look)
    ax.plot(places[~known], bits[~known], marker="x", mew=1, color=c.muted, gid="unknown", **look)
    span = max(len(words) // 25, min(5, len(words)))
    sums = np.concatenate([[0], np.cumsum(bits)])
    means = (sums[span:] - sums[:-span]) / span
    (line,) = ax.plot(places[: len(means)] + (span - 1) / 2, means, color=c.ink, gid="mean")
    ax.set_xlim(0.5 - 0.01 * len(words), 0.5 + 1.01 * len(words))
    ax.set_xlabel("position in the text")
    stretches = np.array_split(np.arange(len(words)), min(_NAMED, len(words)))
    peaks = [stretch[np.argmax(bits[stretch])] for stretch in stretches]
    labels = [Label(plain(words[at]), at + 1, bits[at], c.ink, scaled(9)) for at in peaks]
    Labels(ax, lambda: Wishes(labels), len(labels)).preview()
    entries: list[tuple[Artist, str]] = [(line, f"mean of {span:,} words")]
    if not known.all():
        entries.append((Line2D([], [], ls="", marker="x", mew=1, color=c.muted), "unknown word"))
    return entries, 38
