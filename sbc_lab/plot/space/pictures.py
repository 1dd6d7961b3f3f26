"""The two pictures of the space of words: a prediction in it, and the dictionary alone."""

from collections.abc import Iterable

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Polygon
from matplotlib.ticker import FuncFormatter, NullLocator

from sbc_lab.common.arrays import Ints
from sbc_lab.common.display import counted
from sbc_lab.common.errors import InputError, brief
from sbc_lab.plot.labels import Label, LabelRequest, Labels
from sbc_lab.plot.lettering import number, plain
from sbc_lab.plot.space.drawing import (
    ARROWS,
    NOWHERE,
    ORIGIN,
    Drawing,
    diameter,
    enlarged,
    frame,
    in_view,
    prepare,
)
from sbc_lab.plot.space.marks import CROWD, Cloud
from sbc_lab.plot.space.scene import FEW, Scene, checked, detail, scene_of, title
from sbc_lab.plot.style import (
    heading,
    key_below,
    letters_across,
    palette,
    scaled,
    size,
    target,
    text_scale,
)
from sbc_lab.sbc.corpus.vocabulary import checked_words
from sbc_lab.sbc.dictionary.dictionary import Dictionary
from sbc_lab.sbc.prediction.result import Prediction
from sbc_lab.text.tokenizer import visible

_MOST_CHOSEN = 300  # more labels than any picture has room for


def geometry(
    p: Prediction,
    ax: Axes | None = None,
    *,
    sectors: bool = False,
    head_to_tail: bool = False,
    key: bool = True,
) -> Axes:
    """The words coloured by score, the candidates, their sum, and the winner on its level line.

    `sectors` shows which directions each corner of a plane's hull wins under the exact rule.
    `head_to_tail` adds the candidates up, one after another. `key=False` leaves out the legend
    and the colour bar. Beyond two dimensions the horizontal axis is the summed direction.
    """
    scene, dims, words = scene_of(checked(p)), p.dictionary.space.dims, p.dictionary.words
    if sectors and not scene.planar:
        raise InputError(
            f"sectors need two dimensions and this dictionary has {dims}: use to_plane() first"
        )
    ax = target(ax, 7.2, 6.0)
    width, height = size(ax)
    room = int(np.clip(width * height / 4200 / text_scale() ** 2, 8, 30))
    room += 8 * sectors + 6 * head_to_tail
    drawing = Drawing(ax, scene, words, sectors=sectors, head_to_tail=head_to_tail)
    Labels(ax, drawing.request, FEW + 30 if len(words) <= FEW else room).preview()
    if not scene.planar:
        ax.set_xlabel(scene.axis)
        ax.set_yticks([])
    if dims > 2:
        ax.set_ylabel(f"one of the other {dims - 1:,} dimensions")
    heading(ax, title(p, letters_across(ax)), _remark(p, scene) or detail(p))
    if key:
        key_below(ax, _key(drawing), 22 if scene.planar else 36)
        if scene.discerns:
            _colour_bar(ax, drawing.cloud, "score")
    return ax


def _remark(p: Prediction, scene: Scene) -> str:
    """What is out of the ordinary, in a few words."""
    if p.word is None:
        if p.k:
            return "every word is ruled out"
        return "nothing ever follows the last word" if p.query else "the query is empty"
    if scene.winner < 0:
        return "copied from the query: the winner has no vector"
    if not p.k:
        return "no match: the likeliest word anyway"
    if not scene.discerns and scene.level and not scene.total.any():
        return "zero sum: every score is 0, so the first word wins"
    return f"a tie of {len(p.tied):,}: the first in the dictionary wins" if len(p.tied) > 1 else ""


def _key(drawing: Drawing) -> list[tuple[Artist, str]]:
    scene, c = drawing.scene, drawing.colours
    kinds = len(scene.entries)
    candidates = (
        f"top {ARROWS} of {kinds:,} candidates" if kinds > ARROWS else "candidate, by count"
    )
    level = "the winner's angle" if scene.level == "rays" else "the winner's level"
    star = Line2D([], [], ls="", marker="*", ms=12, mfc=c.gold, mec="#1b1f24", mew=0.8)
    entries = [
        (kinds, Line2D([], [], color=c.orange, lw=3, alpha=drawing.arrows.get_alpha()), candidates),
        (
            len(drawing.chain.widths),
            Line2D([], [], color=c.orange_text, lw=2),
            "added head to tail",
        ),
        (len(drawing.sum.widths), Line2D([], [], color=c.ink, lw=2), "sum s, scaled to fit"),
        (scene.winner >= 0, star, "winner"),
        (len(drawing.level), Line2D([], [], color=c.ink, lw=1, ls="--"), level),
        (scene.planar, Patch(fc=to_rgba(c.blue, 0.045), ec=c.muted, lw=0.8), "hull"),
    ]
    return [(handle, label) for shown, handle, label in entries if shown]


def _tick(value: float) -> str:
    for unit, letter in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if unit <= abs(value) < 1000 * unit:
            return number(value / unit) + letter
    return number(value)


def _colour_bar(ax: Axes, cloud: Cloud, name: str) -> None:
    colours = palette(ax)
    bar = ax.figure.colorbar(cloud, cax=ax.inset_axes((1.02, 0.0, 0.022, 0.45)))
    bar.ax.spines[:].set_visible(False)
    bar.ax.yaxis.set_minor_locator(NullLocator())
    bar.ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: _tick(value)))
    bar.ax.tick_params(length=0, labelsize=scaled(8.5), labelcolor=colours.muted)
    bar.ax.set_title(name, loc="left", fontsize=scaled(9), color=colours.muted)


def dictionary(
    dictionary: Dictionary,
    ax: Axes | None = None,
    *,
    key: bool = True,
    words: Iterable[str] | str | None = None,
) -> Axes:
    """A map of every word, commoner ones darker. A plane shows its hull and the words that can win.

    `words` are marked, and named in place of the plot's own choice. Among more than 60 words, the
    view closes in on them. Beyond two dimensions the map is on the two principal axes.
    """
    if not isinstance(dictionary, Dictionary):
        raise InputError(f"this plot takes a Dictionary, not {brief(dictionary)}")
    space, count, chosen = dictionary.space, len(dictionary), _entries(dictionary, words)
    ax = target(ax, 7.2, 5.8)
    points, few, c, text = space.vectors.astype(float), count <= FEW, palette(ax), text_scale()
    prepare(ax)
    if space.dims == 2:
        winners = space.reachable()
        fill, edge = to_rgba(c.blue, 0.045), to_rgba(c.muted, 0.7)
        hull = Polygon(points[space.hull.corners], fc=fill, ec=edge, lw=0.9, gid="hull")
        ax.add_artist(hull).set_in_layout(False)
        detail = f"{len(winners):,} can win under the exact rule"
    else:
        from sbc_lab.sbc.dictionary.projection import principal_plane

        points, winners = principal_plane(points), np.zeros(0, dtype=int)
        detail = f"{counted(space.dims, 'dimension')}, seen along the two principal axes"
    cloud = Cloud(ax, c.scores, points, 1 / np.arange(1.0, count + 1), diameter(count))
    cloud.set(norm=LogNorm((count + 1) ** -1.25, count**-0.25), ec=c.muted, lw=0.6 * few)
    style = {"ms": (12 if few else 6) * text**0.5, "mfc": "none" if few else c.gold, "mew": 1.0}
    style["mec"] = c.orange_text if len(winners) <= 200 else c.gold  # or outlines would hide all
    (rings,) = ax.plot(*points[winners].T, "o", zorder=3, gid="reachable", **style)
    rings.set(rasterized=len(winners) > CROWD, in_layout=False)
    style = {"ms": 7 * text**0.5, "mfc": c.pink, "mec": c.paper, "mew": 0.8}
    (marked,) = ax.plot(*points[chosen].T, "D", zorder=4, gid="chosen", **style)
    if few or len(np.unique(points[chosen], axis=0)) < 2:
        frame(ax, np.concatenate([ORIGIN, points]))
    else:
        frame(ax, points[chosen], margin=0.2)
        detail += "; around the words asked for"
    outer = set(winners.tolist())

    def label(word: int) -> Label:
        (x, y), name = points[word], plain(visible(dictionary.words[word]))
        if len(chosen):
            return Label(name, x, y, c.ink, 10, bold=True, gap=8 if few else 6)
        colour, dot = c.orange_text if word in outer else c.ink, not few and word not in outer
        return Label(
            name, x, y, colour, 9, gap=8 if few else 4, minor=not few and word > 2, dot=dot
        )

    def request() -> LabelRequest:
        seen = in_view(ax, points)
        spread = seen[np.geomspace(1, len(seen), 120).astype(int) - 1] if len(seen) else []
        own = [*seen[:3], *winners[:40], *seen[: FEW if few else 12], *spread]
        named = chosen[in_view(ax, points[chosen])][:_MOST_CHOSEN] if len(chosen) else own
        labels = enlarged([label(word) for word in dict.fromkeys(named)], text)
        if few:
            return LabelRequest(labels, points)
        return LabelRequest(labels, points[winners[:200]], NOWHERE, points[:: -(-count // 300)])

    Labels(ax, request, min(len(chosen), _MOST_CHOSEN) or FEW).preview()
    heading(ax, counted(count, "word"), detail)
    if key:
        common = Line2D([], [], ls="", marker="o", color=c.scores(1.0))
        rare = Line2D([], [], ls="", marker="o", color=c.scores(0.25))
        entries: list[tuple[Artist, str]] = [(common, "early in the dictionary"), (rare, "late")]
        entries += [(rings, "can win")] if outer else []
        entries += [(marked, "asked for")] if len(chosen) else []
        key_below(ax, entries, 22)
    return ax


def _entries(dictionary: Dictionary, words: Iterable[str] | str | None) -> Ints:
    if not isinstance(words, Iterable | None):
        raise InputError(f"words must be a list of words, not {brief(words)}")
    listed = checked_words([] if words is None else [words] if isinstance(words, str) else words)
    if missing := [word for word in dict.fromkeys(listed) if word not in dictionary]:
        more = f" and {len(missing) - 5:,} more" if len(missing) > 5 else ""
        raise InputError(f"not in the dictionary: {', '.join(map(brief, missing[:5]))}{more}")
    return dictionary.encode(listed)
