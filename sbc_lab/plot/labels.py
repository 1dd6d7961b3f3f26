"""Labels that never overlap: placed at each draw, so at any size, zoom or resolution.

This is our own code because textalloc, the library for it, measured too slow to run at each draw
beside a cloud of words. Here a summed-area table gives what a label would cover in constant time.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, IdentityTransform

from sbc_lab.common.arrays import Floats
from sbc_lab.plot.lettering import literal
from sbc_lab.plot.style import palette

_TURNS = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_RINGS = np.array([0.0, 9.0, 20.0, 36.0, 56.0])  # points beyond a label's own gap
_WAYS = np.tile(np.column_stack([np.cos(_TURNS), np.sin(_TURNS)]), (len(_RINGS), 1))
_SIDES = np.clip(_WAYS * 1.5, -1, 1)  # the edge or corner of the box that faces its point
_REACH = np.repeat(_RINGS, len(_TURNS))
_COST = _REACH / 11 + 0.15 * (np.abs(_WAYS).max(axis=1) < 0.99)
_NONE = np.zeros((0, 2))


class Label(NamedTuple):
    """`gap` keeps it off its marker, and from 10 points keeps other labels off too.

    A `minor` label is dropped rather than put on a leader line or over other things.
    """

    text: str
    x: float
    y: float
    colour: str
    size: float = 9.0
    bold: bool = False
    gap: float = 5.0
    minor: bool = False
    dot: bool = False  # mark the point too, where it is one of a crowd


class LabelRequest(NamedTuple):
    """Labels, most relevant first, and the points and segments that they should keep clear of.

    `background` is a sample of a crowd of points, which they would rather not cover.
    """

    labels: Sequence[Label]
    points: Floats = _NONE
    segments: Floats = _NONE
    background: Floats = _NONE


class Labels(Artist):
    """Gives each label the best free place near its point, and hides those that find none."""

    def __init__(self, ax: Axes, request: Callable[[], LabelRequest], limit: int) -> None:
        super().__init__()
        self._ax, self._request, self._limit = ax, request, limit
        self._texts: list[Text] = []
        self._extents: dict[tuple[object, ...], Floats] = {}
        self.set(zorder=9, in_layout=False)
        ax.add_artist(self)
        for _ in range(limit):
            text = ax.text(
                0, 0, "", ha="center", va="center", ma="center", zorder=10, visible=False
            )
            text.set_in_layout(False)
            self._texts.append(text)

    def preview(self) -> None:
        """Put the labels on their points, where they can be read before the first draw."""
        for text, label in zip(self._texts, self._request().labels, strict=False):
            self._apply_style(text, label)
            text.set_position((label.x, label.y))

    def draw(self, renderer: RendererBase) -> None:
        if not self.get_visible():
            return
        ax, unit = self._ax, self._ax.figure.dpi / 72
        labels, points, segments, background = self._request()
        low, high = ax.bbox.get_points()
        anchors = ax.transData.transform(np.reshape([label[1:3] for label in labels], (-1, 2)))
        inside = ((anchors >= low) & (anchors <= high)).all(axis=1)
        ends = ax.transData.transform(np.reshape(segments, (-1, 2))).reshape(-1, 2, 2)
        major = anchors[[not label.minor for label in labels]]
        clutter = _Clutter(low, high, 2 * unit)
        clutter.add(np.concatenate([ax.transData.transform(points), major]), 6.0)
        clutter.add_segments(ends, 0.45)
        clutter.add(ax.transData.transform(background), 0.04)
        clutter.total()
        large = [
            (*a, *[0.5 * one.gap * unit] * 2)
            for one, a in zip(labels, anchors, strict=True)
            if one.gap >= 10
        ]
        markers, boxes = np.reshape(large, (-1, 4)), np.zeros((0, 4))
        leaders, dots, washed = [], [], []
        for label, anchor, seen in zip(labels, anchors, inside, strict=True):
            if len(boxes) == self._limit:
                break
            if not seen or (label.dot and label.minor and _covers(boxes, anchor, 3 * unit)):
                continue
            text = self._texts[len(boxes)]
            half = self._extent(text, label, renderer) / 2 + np.array([1.5, 0.5]) * unit
            tries = len(_TURNS) if label.minor else len(_WAYS)
            feet = anchor + _WAYS[:tries] * ((label.gap + _REACH[:tries]) * unit)[:, None]
            centres = feet + _SIDES[:tries] * half
            taken = np.concatenate([markers, boxes])
            apart = np.abs(centres[:, None] - taken[:, :2]) >= half + taken[:, 2:] + unit
            free = apart.any(axis=2).all(axis=1)
            free &= ((centres - half >= low) & (centres + half <= high)).all(axis=1)
            outward = (anchor - (low + high) / 2) / (high - low)
            cost = _COST[:tries] - 0.5 * _WAYS[:tries] @ outward
            ink = clutter.within(centres - half - unit, centres + half + unit)
            cost += ink
            best = int(np.argmin(np.where(free, cost, np.inf)))
            if not free[best] or (label.minor and cost[best] > (1.5 if label.dot else 3)):
                continue
            self._apply_style(text, label)
            text.set_position(tuple(ax.transData.inverted().transform(centres[best])))
            boxes = np.vstack([boxes, [*centres[best], *half]])
            if len(background) or ink[best] > 0.01:
                washed.append(len(boxes) - 1)
            if _REACH[best]:
                leaders.append([anchor + _WAYS[best] * 0.6 * label.gap * unit, feet[best]])
            if label.dot:
                dots.append(anchor)
                clutter.add(anchor[None], 6.0, late=True)
        for text in self._texts[len(boxes) :]:
            text.set(text="", visible=False)
        self._underlay(
            renderer, boxes[washed], np.reshape(leaders, (-1, 2)), np.reshape(dots, (-1, 2))
        )

    def _apply_style(self, text: Text, label: Label) -> None:
        text.set_text(label.text)
        text.set_color(label.colour)
        text.set_fontsize(label.size)
        text.set_fontweight("bold" if label.bold else "normal")
        text.set_fontfamily(literal()["fontfamily"])
        text.set_parse_math(False)
        text.set_usetex(False)
        text.set_visible(True)

    def _extent(self, text: Text, label: Label, renderer: RendererBase) -> Floats:
        key = (label.text, label.size, label.bold, self._ax.figure.dpi, type(renderer).__name__)
        if key not in self._extents:
            if len(self._extents) > 2000:
                self._extents.clear()
            self._apply_style(text, label)
            self._extents[key] = np.array(text.get_window_extent(renderer).size)
        return self._extents[key]

    def _underlay(self, renderer: Any, boxes: Floats, leaders: Floats, dots: Floats) -> None:
        """Leader lines, dots, and a wash of the background under labels that cover something."""
        colours, pixels, gc = palette(self._ax), IdentityTransform(), renderer.new_gc()
        gc.set_snap(False)
        if len(leaders):
            codes = [Path.MOVETO, Path.LINETO] * (len(leaders) // 2)
            for colour, width in ((colours.paper, 1.8), (colours.ink, 0.6)):
                gc.set_foreground(colour)
                gc.set_linewidth(width)
                renderer.draw_path(gc, Path(leaders, codes), pixels)
        gc.set_linewidth(0)
        if len(boxes):
            corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
            washes = Path.make_compound_path_from_polys(
                boxes[:, None, :2] + corners * boxes[:, None, 2:]
            )
            renderer.draw_path(gc, washes, pixels, to_rgba(colours.paper, 0.82))
        if len(dots):
            scale = Affine2D().scale(renderer.points_to_pixels(1.7))
            circle, fill = Path.unit_circle(), to_rgba(colours.ink)
            renderer.draw_markers(gc, circle, scale, Path(dots), pixels, fill)
        gc.restore()


def _covers(boxes: Floats, point: Floats, margin: float) -> bool:
    return bool((np.abs(boxes[:, :2] - point) < boxes[:, 2:] + margin).all(axis=1).any())


class _Clutter:
    """How much ink lies in any rectangle, from a summed-area table."""

    def __init__(self, low: Floats, high: Floats, cell: float) -> None:
        self._low, self._high, self._cell = low, high, cell
        self._shape = np.maximum((high - low) / cell, 0).astype(int) + 2
        self._table = np.zeros(self._shape)

    def _cells(self, points: Floats) -> Any:
        cells = np.maximum(np.minimum((points - self._low) / self._cell, self._shape - 2), 0)
        return cells.astype(int).T

    def add(self, points: Floats, weight: float, *, late: bool = False) -> None:
        x, y = self._cells(points[((points >= self._low) & (points <= self._high)).all(axis=1)])
        if late:
            self._table[x[0] + 1 :, y[0] + 1 :] += weight
        else:
            np.add.at(self._table, (x + 1, y + 1), weight)

    def add_segments(self, ends: Floats, weight: float) -> None:
        lengths = np.abs(ends[:, 1] - ends[:, 0]).max(axis=1, initial=0)
        counts = np.minimum(lengths / self._cell, 2000).astype(int) + 1
        which = np.repeat(np.arange(len(ends)), counts)
        shares = (np.arange(len(which)) - (np.cumsum(counts) - counts)[which]) / counts[which]
        self.add(ends[which, 0] + shares[:, None] * (ends[which, 1] - ends[which, 0]), weight)

    def total(self) -> None:
        self._table = self._table.cumsum(axis=0).cumsum(axis=1)

    def within(self, low: Floats, high: Floats) -> Floats:
        (left, bottom), (right, top), table = self._cells(low), self._cells(high) + 1, self._table
        ink: Floats = table[right, top] - table[left, top] - table[right, bottom]
        ink += table[left, bottom]
        return ink
