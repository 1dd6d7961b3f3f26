"""A prediction as bars: the best scores, and the back-off ladder."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, NullLocator

from sbc_lab.common.errors import whole_number
from sbc_lab.plot.lettering import literal, number, plain
from sbc_lab.plot.space import scene
from sbc_lab.plot.style import (
    RULE_COLOURS,
    heading,
    key_below,
    letters_across,
    palette,
    quiet,
    scaled,
    settle,
    target,
)
from sbc_lab.sbc.prediction.result import Prediction
from sbc_lab.text.tokenizer import visible

if TYPE_CHECKING:
    from sbc_lab.sbc.neural.results import NeuralPrediction

# For the parts of `blend` that are no rule, and so must not have a rule's colour
_PARTS = ("#6b8e23", "#8660c9", "#b8a900", "#8a8f96", "#a0694b", "#d6336c")


def part_colours(names: Iterable[str]) -> dict[str, str]:
    """The colours of the parts of `blend`. A part that is also a rule has that rule's."""
    return {name: RULE_COLOURS.get(name, _PARTS[at % len(_PARTS)]) for at, name in enumerate(names)}


def scores(p: Prediction | NeuralPrediction, ax: Axes | None = None, *, top: int = 10) -> Axes:
    """The `top` best words as bars. Under `blend` or a mix, each bar is split into its parts."""
    from sbc_lab.sbc.neural.results import NeuralPrediction

    if isinstance(p, NeuralPrediction):
        return _probabilities(p, ax, whole_number(top, "top"))
    words = scene.checked(p).best(whole_number(top, "top"))
    ax = target(ax, 6.4, 1.5 + 0.27 * max(len(words), 2))
    c = palette(ax)
    if not len(words):
        return _headed(say_nothing(ax, "No word has a score."), p)
    rows, values, parts = np.arange(len(words)), p.word_scores.values[words], p.word_scores.parts
    widths, tied = np.nan_to_num(p.finite_scores[words]), p.tied
    counts = dict(zip(p.followers.entries.tolist(), p.followers.counts.tolist(), strict=True))
    if parts:
        left, entries = np.zeros(len(words)), []
        for (name, colour), part in zip(part_colours(parts).items(), parts.values(), strict=True):
            ax.barh(rows, part[words], 0.7, left=left, color=colour, ec=c.paper, lw=0.5)
            left = left + part[words]
            entries.append((Patch(color=colour), name.replace("_", " ")))
    else:
        followed = [word in counts for word in words]
        ax.barh(rows, widths, 0.7, color=[c.orange if seen else c.blue for seen in followed])
        kinds = [(True, c.orange, "followed the context (×times)"), (False, c.blue, "never did")]
        entries = [(Patch(color=colour), name) for seen, colour, name in kinds if seen in followed]
    for row, word, value, width in zip(range(len(words)), words, values, widths, strict=True):
        note = "  wins" if word == p.entry else "  tied" if word in tied else ""
        note_beside(ax, number(value) + note, max(width, 0), row, bold=word == p.entry)
    names = [
        plain(visible(p.spellings[w])) + (f" ×{counts[w]:,}" if w in counts else "") for w in words
    ]
    label_rows(ax, names)
    low, high = min(widths.min(), 0), max(widths.max(), 0)
    ax.set_xlim(low, high + 0.3 * ((high - low) or 1))
    ax.set_xlabel("score")
    key_below(_headed(ax, p), entries, 36)
    return ax


def _probabilities(p: NeuralPrediction, ax: Axes | None, top: int) -> Axes:
    best = p.word_scores.best(top)
    ax, values = target(ax, 6.4, 1.3 + 0.27 * max(len(best), 2)), p.word_scores.values[best]
    ax.barh(range(len(best)), values, 0.7, color=RULE_COLOURS[p.rule])
    for row, value in enumerate(values):
        note_beside(ax, number(value) + "  wins" * (row == 0), value, row, bold=row == 0)
    label_rows(ax, [plain(visible(word)) for word in p.dictionary.spellings[best]])
    ax.set(xlim=(0, 1.3 * values[0]), xlabel="probability")
    return entitle(ax, p, "The neural model's likeliest tokens")


def backoff(p: Prediction, ax: Axes | None = None) -> Axes:
    """The matches at each K, from the window down to 1, with the K that was used marked."""
    rungs = scene.checked(p).ladder()
    ax = target(ax, 7.2, 1.3 + 0.34 * max(len(rungs), 2))
    c = palette(ax)
    if not rungs:
        return _headed(say_nothing(ax, "The query is empty."), p)
    matches = [rung.matches for rung in rungs]
    colours = [c.orange if rung.k == p.k else c.faint for rung in rungs]
    ax.barh(range(len(rungs)), matches, 0.66, color=colours)
    for row, (k, _, count) in enumerate(rungs):
        note = (
            f"{count:,}" + "  used" * (k == p.k) if count else "none: back off" if k > 1 else "none"
        )
        note_beside(ax, note, count, row, bold=k == p.k)
    label_rows(ax, [f"{scene.ending(rung.context, 32)}   K = {rung.k}" for rung in rungs])
    if max(matches) > 50:
        ax.set_xscale("symlog", linthresh=1, linscale=0.4)
        ax.set_xlim(0, max(matches) ** 1.3)
        ax.xaxis.set_minor_locator(NullLocator())
        ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))
    else:
        ax.set_xlim(0, 1.3 * max(*matches, 1))
        ax.locator_params(axis="x", integer=True)
    ax.set_xlabel("matches" + " (logarithmic scale)" * (max(matches) > 50))
    return _headed(ax, p)


def _headed(ax: Axes, p: Prediction) -> Axes:
    return entitle(ax, p, scene.detail(p))


def entitle(ax: Axes, p: Prediction | NeuralPrediction, detail: str) -> Axes:
    """Head a plot with the end of the query and the word, which both kinds of prediction have."""
    settle(ax)
    heading(ax, scene.title(cast(Prediction, p), letters_across(ax) - 4), detail)
    return ax


def label_rows(ax: Axes, names: list[str]) -> None:
    quiet(ax, "bottom", "left")
    ax.tick_params(axis="y", length=0, labelcolor=palette(ax).ink)
    ax.set_yticks(range(len(names)), names, **literal())
    ax.set_ylim(len(names) - 0.4, -0.6)


def note_beside(ax: Axes, text: str, x: float, row: int, *, bold: bool) -> None:
    colours = palette(ax)
    ax.annotate(
        text,
        (x, row),
        (4, 0),
        textcoords="offset points",
        va="center",
        fontsize=scaled(9),
        color=colours.ink if bold else colours.muted,
        fontweight="bold" if bold else "normal",
    )


def say_nothing(ax: Axes, text: str) -> Axes:
    quiet(ax)
    ax.set(xticks=[], yticks=[])
    ax.text(
        0.5,
        0.5,
        text,
        transform=ax.transAxes,
        ha="center",
        size=scaled(10),
        color=palette(ax).muted,
    )
    return ax
