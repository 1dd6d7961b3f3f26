"""`plot.walk`: a walk's scene in Matplotlib."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.bezier import BezierSegment
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch, Patch, Polygon, Rectangle
from matplotlib.ticker import PercentFormatter

from sbc_lab.common.arrays import Floats
from sbc_lab.common.errors import InputError, brief
from sbc_lab.memwalker.tree.memory_tree import MemoryTree
from sbc_lab.memwalker.walk.result import Walk
from sbc_lab.memwalker.walk.wording import answer_in_words, doubt_in_words
from sbc_lab.plot.labels import Label, LabelRequest, Labels
from sbc_lab.plot.lettering import fitted, literal, plain, text_width
from sbc_lab.plot.style import heading, key_below, palette, quiet, scaled, settle, size, target
from sbc_lab.plot.walks.scene import (
    ARROW_NAMES,
    Arrow,
    StretchMark,
    WalkScene,
    at_the_end,
    walk_scene,
)
from sbc_lab.plot.walks.strip import Strip

# Heights, where the leaves are at 0 and the root at 1
_STRIP_TOP, _STRIP_BOTTOM, _BANDS_BOTTOM, _NAMES_BOTTOM = -0.32, -0.4, -0.58, -0.79
_MOST_LINES = 100  # across the strip

Key = dict[str, Artist]


def walk(walk: Walk, ax: Axes | None = None, *, key: bool = True) -> Axes:
    """The tree with the walk's numbered steps, its jumps and the leaf that gave the answer.

    The strip below is the whole text, with its sections named and what was read marked. In a large
    tree the branches that the walk entered are spread out; the strip keeps true proportions.
    """
    if not isinstance(walk, Walk):
        raise InputError(f"this plot takes the result of walker.ask(...), not {brief(walk)}")
    strip = Strip(walk.tree)
    scene = walk_scene(walk.tree, strip, walk.trail, walk)
    ax = target(ax, 8.4, 5.9 if strip.bands else 5.3)
    quiet(ax)
    bottom = _NAMES_BOTTOM if strip.bands else _STRIP_BOTTOM
    ax.set(xlim=(-0.015, 1.015), ylim=(bottom, 1.1 if walk.tree.depth else 0.5), yticks=[])
    ax.set_xticks([] if strip.bands else np.linspace(0, 1, 5))
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set_xlabel(f"{scene.captions[-1]}, in a {walk.strategy} walk")
    settle(ax)
    places, entries = np.column_stack([scene.x, scene.y]), Key()
    _draw_tree(ax, walk.tree, scene, places)
    labels = _draw_arrows(ax, scene, places, entries)
    _draw_marks(ax, scene, places, entries)
    _draw_strip(ax, strip, scene, entries)
    notes = [
        Label(
            plain(note.label),
            scene.x[note.node],
            scene.y[note.node],
            palette(ax).ink,
            scaled(9),
            bold=True,
            gap=max(scaled(10), 10),
        )
        for note in reversed(at_the_end(scene.notes))
    ]
    marked = places[[mark.node for mark in scene.marks]]
    background = places[:: -(-len(places) // 300)]

    def request() -> LabelRequest:
        placed, segments = _on_arrows(ax, scene, places, labels)
        return LabelRequest([*notes[:1], *placed, *notes[1:]], marked, segments, background)

    Labels(ax, request, min(len(request().labels), 80)).preview()
    detail = " ".join(
        filter(None, [doubt_in_words(walk), answer_in_words(walk).removeprefix("Weak answer: ")])
    )
    heading(ax, " ".join(walk.question.split()), detail)
    if key:
        key_below(
            ax, [(handle, name) for name, handle in entries.items()], 24 if strip.bands else 38
        )
    return ax


def _add(ax: Axes, artist: Artist) -> None:
    ax.add_artist(artist).set_in_layout(False)


def _draw_tree(ax: Axes, tree: MemoryTree, scene: WalkScene, places: Floats) -> None:
    c, room = palette(ax), np.array(scene.room) * size(ax)[0]
    pairs = np.array([(node.id, node.parent) for node in tree.nodes[:-1]], dtype=int).reshape(-1, 2)
    widths = list(np.clip(room[:-1] / 4, 0.3, 0.9))
    edges = LineCollection(list(places[pairs]), colors=c.faint, lw=widths, zorder=1, gid="edges")
    ax.add_collection(edges, autolim=False)
    sizes, grey = np.clip(0.6 * room, 0.8, 5.5) ** 2, to_rgba(c.muted, 0.55)
    dots = ax.scatter(scene.x, scene.y, sizes, color=grey, lw=0, zorder=2, gid="nodes")
    for artist in (edges, dots):
        artist.set_rasterized(len(places) > 3000)


def _draw_arrows(ax: Axes, scene: WalkScene, places: Floats, entries: Key) -> list[Label]:
    """Returns a label for each arrow, not yet in its place."""
    c = palette(ax)
    points, thick = map(scaled, (8, 0.6) if scene.crowded else (9.5, 1))
    looks: dict[str, dict[str, Any]] = {
        "descent": {"color": c.blue, "lw": 2 * thick},
        "retreat": {"color": c.orange, "lw": 1.4 * thick, "ls": (0, (3, 1.6))},
        "jump": {"color": c.muted, "lw": 0.9 * thick},
        "link": {"color": c.pink, "lw": 2 * thick},
    }
    labels = []
    for arrow in _links_first(scene):
        a, b, look = places[arrow.start], places[arrow.end], looks[arrow.kind]
        patch = FancyArrowPatch(
            tuple(a),
            tuple(b),
            arrowstyle="-|>",
            mutation_scale=(8 if arrow.kind == "jump" else 11) * thick,
            connectionstyle=f"arc3,rad={arrow.bend}",
            shrinkA=scaled(5),
            shrinkB=scaled(6),
            zorder=3,
            gid=arrow.kind,
            **look,
        )
        _add(ax, patch)
        colour = c.orange_text if arrow.kind == "retreat" else look["color"]
        bold = arrow.kind != "jump"
        large = points if bold else 0.85 * points
        labels.append(Label(plain(arrow.label, 36), 0, 0, colour, large, bold=bold, gap=4.5))
    for kind in (kind for kind in looks if any(arrow.kind == kind for arrow in scene.arrows)):
        entries[ARROW_NAMES[kind]] = Line2D([], [], **looks[kind])
    return labels


def _links_first(scene: WalkScene) -> list[Arrow]:
    return sorted(at_the_end(scene.arrows), key=lambda arrow: arrow.kind != "link")


def _on_arrows(
    ax: Axes, scene: WalkScene, places: Floats, labels: list[Label]
) -> tuple[list[Label], Floats]:
    """The labels on their arrows, and the arrows as segments. A curve depends on the Axes' shape,
    which is only settled when it is drawn."""
    stretch = np.array(ax.bbox.size) / [np.ptp(ax.get_xlim()), np.ptp(ax.get_ylim())]
    placed, segments = [], []
    for arrow, label in zip(_links_first(scene), labels, strict=True):
        a, b = places[arrow.start], places[arrow.end]
        control = (a + b) / 2 + arrow.bend * ((b - a) * stretch)[::-1] * [1, -1] / stretch
        curve = BezierSegment(np.array([a, control, b]))
        segments.append(np.repeat(curve(np.linspace(0, 1, 13)), 2, axis=0)[1:-1])
        if arrow.label:
            x, y = curve([arrow.along])[0]
            placed.append(label._replace(x=x, y=y))
    return placed, np.reshape(segments, (-1, 2))


def _draw_marks(ax: Axes, scene: WalkScene, places: Floats, entries: Key) -> None:
    c = palette(ax)
    looks = {  # marker, size, face and edge
        "visited": ("o", 8, c.blue, c.paper),
        "leaf left": ("X", 10, c.orange, c.paper),
        "gathered": ("s", 7.5, c.blue, c.paper),
        "answer held": ("D", 7, c.paper, c.orange_text),
        "answer": ("*", 18, c.gold, "#1b1f24"),
        "weak answer": ("o", 11, c.paper, c.ink),
    }
    for kind, (marker, points, face, edge) in looks.items():
        if nodes := [mark.node for mark in at_the_end(scene.marks) if mark.kind == kind]:
            look: dict[str, Any] = {"ls": "", "marker": marker, "mfc": face, "mec": edge, "mew": 1}
            x, y = places[nodes].T
            _add(ax, Line2D(x, y, ms=scaled(points), zorder=5, clip_on=False, gid=kind, **look))
            if kind != "visited":
                entries[kind] = Line2D([], [], ms=scaled(min(points, 12)), **look)


def _draw_strip(ax: Axes, strip: Strip, scene: WalkScene, entries: Key) -> None:
    c, height = palette(ax), _STRIP_TOP - _STRIP_BOTTOM
    _add(ax, Rectangle((0, _STRIP_BOTTOM), 1, height, color=c.faint, lw=0))
    if len(strip.cuts) <= _MOST_LINES:
        ax.vlines(strip.cuts, _STRIP_BOTTOM, _STRIP_TOP, colors=c.paper, lw=0.8, zorder=1.5)
    stretches = at_the_end(scene.stretches)
    for read in stretches:
        colour = c.blue if read.cited else c.orange
        funnel = [(scene.x[read.leaf], 0), (read.start, _STRIP_TOP), (read.end, _STRIP_TOP)]
        _add(ax, Polygon(funnel, color=to_rgba(colour, 0.3), lw=0.8, zorder=1.2))
        box = (read.start, _STRIP_BOTTOM), read.end - read.start, height
        _add(ax, Rectangle(*box, color=colour, lw=1.2, zorder=2 + read.cited, gid="read"))
        entries["answer's text" if read.cited else "text read"] = Patch(color=colour)
    if strip.bands:
        _draw_bands(ax, strip)
        _name_stretches(ax, sorted(stretches, key=lambda read: not read.cited))


def _draw_bands(ax: Axes, strip: Strip) -> None:
    """The sections in two shades by turns, each with as much of its name as fits."""
    c, points, across = palette(ax), scaled(7.5), size(ax)[0] / 1.03
    middle, height = (_BANDS_BOTTOM + _STRIP_BOTTOM) / 2, _STRIP_BOTTOM - _BANDS_BOTTOM
    spans = [(band.start, band.end - band.start) for band in strip.bands]
    shades = [to_rgba(c.faint, 0.55), to_rgba(c.faint, 0.2)]
    ax.broken_barh(spans, (_BANDS_BOTTOM, height), facecolors=shades, lw=0, gid="sections")
    for band in strip.bands:
        if name := fitted(band.name, (band.end - band.start) * across - 3, points, lines=2):
            look = {"ha": "center", "va": "center", "size": points, "color": c.muted, **literal()}
            ax.text((band.start + band.end) / 2, middle, name, gid="section", **look)


def _name_stretches(ax: Axes, stretches: list[StretchMark]) -> None:
    """Under the strip, in up to two rows, the sections in which text was read."""
    c, points, across = palette(ax), scaled(8.5), size(ax)[0] / 1.03
    rows: list[list[tuple[float, float]]] = [[], []]
    step, named = (_NAMES_BOTTOM - _BANDS_BOTTOM) / len(rows), {""}
    for read in stretches:
        if read.name in named:
            continue
        named.add(read.name)
        name, x = fitted(read.name, 0.6 * across, points), (read.start + read.end) / 2
        half = (text_width(name, points) / 2 + points) / across
        centre = min(max(x, half - 0.01), 1.01 - half)
        for at, row in enumerate(rows):
            if all(abs(centre - other) >= half + reach for other, reach in row):
                colour, top = c.blue if read.cited else c.orange_text, _BANDS_BOTTOM + at * step
                look = {"ha": "center", "va": "center", "size": points, **literal()}
                ax.text(centre, top + step * 0.62, name, color=colour, gid="section", **look)
                ax.vlines(x, top + step * 0.2, top, colors=colour, lw=1)
                row.append((centre, half))
                break
