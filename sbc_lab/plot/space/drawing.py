"""A scene in Matplotlib. widgets/sbc/picture/drawing.js draws the same one in the browser."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LogNorm, Normalize, to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.ticker import MaxNLocator

from sbc_lab.common.arrays import Floats
from sbc_lab.plot.labels import Label, LabelRequest
from sbc_lab.plot.lettering import coordinate, number, plain
from sbc_lab.plot.space.marks import Arrows, Cloud
from sbc_lab.plot.space.scene import FEW, LINKS, Scene
from sbc_lab.plot.style import palette, quiet, size, text_scale
from sbc_lab.text.tokenizer import visible

ARROWS = 16  # candidates that get an arrow of their own
ORIGIN = np.zeros((1, 2))
NOWHERE = np.zeros((0, 2))


def diameter(words: int) -> float:
    return float(np.clip(26 / words**0.25, 2.4, 9.5) * text_scale() ** 0.5)


def frame(ax: Axes, points: Floats, margin: float = 0.12) -> None:
    """Limits that hold the points, and fill the Axes' room at equal aspect."""
    low, high = (np.array([end(column) for column in points.T]) for end in (np.min, np.max))
    room = np.array(size(ax))
    half = room * (((high - low) / room).max() or 2 / room.min()) * (0.5 + margin)
    (left, bottom), (right, top) = (low + high) / 2 - half, (low + high) / 2 + half
    ax.set_xlim(left, right)
    ax.set_ylim(bottom, top)


def prepare(ax: Axes) -> None:
    """Equal aspect, few ticks, and faint axes through the origin."""
    quiet(ax, "left", "right", "top", "bottom")
    ax.set_aspect("equal", adjustable="box")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    for line in (ax.axhline, ax.axvline):
        line(0, color=palette(ax).faint, linewidth=0.7, zorder=0.8)


def in_view(ax: Axes, points: Floats) -> Any:
    (left, right), (bottom, top), (x, y) = sorted(ax.get_xlim()), sorted(ax.get_ylim()), points.T
    return np.flatnonzero((x >= left) & (x <= right) & (y >= bottom) & (y <= top))


def enlarged(labels: Sequence[Label], text: float) -> list[Label]:
    """Labels made for the default fonts, for fonts that are `text` times as large."""
    return [one._replace(size=one.size * text, gap=one.gap * text**0.5) for one in labels]


class Drawing:
    """Draws all but the labels, which `Labels` gets from `request` each time that it is drawn."""

    def __init__(
        self, ax: Axes, scene: Scene, words: Sequence[str], *, sectors: bool, head_to_tail: bool
    ) -> None:
        self.ax, self.scene, self.words, self.colours = ax, scene, words, palette(ax)
        self.radius = float(np.abs(scene.points).max()) or 1.0
        self._text, self._few = text_scale(), len(words) <= FEW
        self._bold = self._text**0.5  # lines and markers grow with the fonts, but less
        self._dot = diameter(len(words))
        self._notes: list[Label] = []
        self._sector_names: list[tuple[bool, float, float, int]] = []
        length = float(np.hypot(*scene.total))
        self._way = scene.total / length if length else np.zeros(2)
        prepare(ax)
        self._draw_words()
        self._draw_candidates(faint=head_to_tail)
        self._draw_sum(scene.links if head_to_tail else NOWHERE)
        self._draw_level()
        if sectors:
            self._draw_sectors()
        # Frame everything, with room beyond the sum's tip for labels.
        tips = self.sum.segments[:, 1]
        room = tips + np.sign(tips) * [
            (0.12 if scene.planar else 0.3) * self.radius * self._text,
            0,
        ]
        frame(ax, np.concatenate([ORIGIN, scene.points, room, *self.chain.segments]))

    def _line(self, gid: str, points: Floats, **style: Any) -> Line2D:
        line = Line2D(points[:, 0], points[:, 1], zorder=5, gid=gid, in_layout=False, **style)
        self.ax.add_artist(line)
        return line

    def _mark(self, gid: str, points: Floats, marker: str, size: float, **style: Any) -> None:
        self._line(gid, points, linestyle="", marker=marker, ms=size * self._bold, **style)

    def _name(self, word: int) -> str:
        return plain(visible(self.words[word]))

    def _draw_words(self) -> None:
        scene, points, c = self.scene, self.scene.points, self.colours
        if scene.planar:
            fill, edge = to_rgba(c.blue, 0.045), to_rgba(c.muted, 0.7)
            hull = Polygon(points[scene.corners], fc=fill, ec=edge, lw=0.9, gid="hull")
            self.ax.add_artist(hull).set_in_layout(False)
        values = scene.values if scene.discerns else np.full(len(points), np.nan)
        known = values[~np.isnan(values)]
        low, high = (known.min(), known.max()) if len(known) else (0.0, 1.0)
        norm = Normalize(low if low < high else high - (abs(high) or 1), high)
        if scene.weights and 0 < low < high:
            norm = LogNorm(max(low, high * 1e-5), high, clip=True)
        self.cloud = Cloud(self.ax, c.scores.with_extremes(bad=c.faint), points, values, self._dot)
        self.cloud.set(norm=norm, edgecolor=c.muted, linewidth=0.6 * self._few)
        rivals = scene.tied[(scene.tied != scene.winner) & scene.discerns]
        self._mark("ties", points[rivals], "o", 15, mfc="none", mec=c.ink, mew=1.2)
        winner = points[[scene.winner]] if scene.winner >= 0 else NOWHERE
        self._mark("star", winner, "*", 19, mfc=c.gold, mec="#1b1f24", mew=1.0)

    def _draw_candidates(self, faint: bool) -> None:
        scene, c = self.scene, self.colours
        counts, ends = scene.counts[:ARROWS], scene.points[scene.entries[:ARROWS]]
        widths = np.maximum(counts * min(2.1, 5.0 / counts.max(initial=1)), 0.8) * self._bold
        self.arrows = Arrows(self.ax, ORIGIN, ends[::-1], widths[::-1], short=self._dot / 2 + 1)
        self.arrows.set(gid="arrows", fc=c.orange, ec=c.paper, lw=0.2, zorder=3)
        self.arrows.set_alpha(0.3 if faint else None)
        zero = ORIGIN if scene.matched and not self._way.any() else NOWHERE
        self._mark("zero", zero, "o", 16 if scene.unknown else 9, mfc=c.paper, mec=c.ink, mew=2.0)
        unknown = ORIGIN if scene.unknown else NOWHERE
        self._mark("unknown", unknown, "X", 10, mfc=c.orange, mec=c.paper, mew=0.7)

    def _draw_sum(self, links: Floats) -> None:
        """The sum is drawn to just past the furthest word, and the chain to the same scale."""
        scene, c, length = self.scene, self.colours, float(np.hypot(*self.scene.total))
        reach = max(1.24 * float((scene.points @ self._way).max()), 0.5 * self.radius)
        scale = reach / length if length else np.inf
        joints = np.concatenate([ORIGIN, links]).cumsum(axis=0)
        if joints.any():
            scale = min(scale, 1.25 * self.radius / np.abs(joints).max())
            joints *= scale
        self.chain = Arrows(self.ax, joints[:-1], joints[1:], np.full(len(links), 1.9 * self._bold))
        self.chain.set(gid="chain", fc=c.orange_text, ec=c.paper, lw=0.4, zorder=4.5)
        tips = scene.total[None] * scale if length else NOWHERE
        self.sum = Arrows(self.ax, ORIGIN, tips, np.full(len(tips), 2.0 * self._bold))
        self.sum.set(gid="sum", fc=c.ink, ec=c.paper, lw=0.4, zorder=2.5)
        if scene.matched:
            across, up = map(coordinate, scene.total)
            text = f"s = ({across}, {up})" if len(across + up) < 10 else f"s = ({across},\n{up})"
            text = text if scene.planar else f"|s| = {number(length / scene.scale)}"
            x, y = tips[0] if length else ORIGIN[0]
            self._notes.append(Label(text, x, y, c.ink, 9.5, gap=5 if length else 11))
        for at, (x, y) in enumerate((joints[:-1] + joints[1:]) / 2):
            rest = len(scene.entries) - at
            text = f"{scene.counts[at]:,} × {self._name(scene.entries[at])}"
            text = f"{rest:,} more" if at == LINKS and rest > 1 else text
            self._notes.append(Label(text, x, y, c.orange_text, 8, gap=3, minor=len(links) > LINKS))

    def _draw_level(self) -> None:
        """Where else a word would get the winner's score, for rules in which place decides that."""
        scene, way, far, c = self.scene, self._way, 6 * self.radius, self.colours
        line = NOWHERE
        if scene.level and scene.winner >= 0 and way.any():
            point, across = scene.points[scene.winner], np.array([-way[1], way[0]])
            foot, aside = (point @ way) * way, (point @ across) * across
            if scene.level == "rays":
                rays = np.array([foot + aside, [0, 0], foot - aside])
                line = rays * far / np.hypot(*point) if point.any() else NOWHERE
            else:
                line = np.array([foot - far * across, foot + far * across])
                away = -across if point @ across > 0 else across
                steps = np.array([-way, away - way, away]) * 0.05 * self.radius
                self._line("square", foot + steps, color=c.ink, linewidth=0.8)
                x, y = foot + away * 0.4 * self.radius
                if self._few or not scene.planar:  # in a crowd it would seem to name a word
                    text = f"score {number(scene.values[scene.winner])}"
                    self._notes.append(Label(text, x, y, c.muted, 8.5, gap=3, minor=True))
        self.level = line
        self._line("level", line, color=c.ink, linewidth=1.1 * self._bold, linestyle=(0, (5, 3)))

    def _draw_sectors(self) -> None:
        """A corner wins the directions between the outward normals of its two edges."""
        scene, c, turn = self.scene, self.colours, 2 * np.pi
        corners = scene.points[scene.corners]
        x, y = (corners - np.roll(corners, 1, axis=0)).T
        starts = np.arctan2(-x, y)
        angles = (np.roll(starts, -1) - starts) % turn if len(corners) > 1 else np.array([turn])
        heading = np.arctan2(self._way[1], self._way[0])
        hits = (heading - starts + 1e-12) % turn <= angles + 2e-12
        hits &= scene.inner and self._way.any()
        turns = starts[:, None] + angles[:, None] * np.linspace(0, 1, 9)
        rims = np.stack([np.cos(turns), np.sin(turns)], axis=2) * 8 * self.radius
        faces = [
            to_rgba(c.gold, 0.24) if hit else to_rgba(c.muted, 0.08 * (at % 2))
            for at, hit in enumerate(hits)
        ]
        wedges = PolyCollection(list(np.insert(rims, 0, 0, axis=1)), facecolors=faces, zorder=0.5)
        wedges.set(edgecolor=to_rgba(c.muted, 0.3), linewidth=0.7, gid="sectors", in_layout=False)
        self.ax.add_collection(wedges, autolim=False)
        names = zip(hits, angles, starts + angles / 2, scene.corners, strict=True)
        self._sector_names = sorted(names, reverse=True)[:12]

    def _sector_labels(self) -> list[Label]:
        """The sum's sector and the widest, each named where its middle leaves the view."""
        labels, limits = [], np.array([self.ax.get_xlim(), self.ax.get_ylim()])
        for _, _, turn, word in self._sector_names:
            way = np.array([np.cos(turn), np.sin(turn)]) + 1e-12
            reach = (limits / way[:, None]).max(axis=1).min()
            if reach > 0:
                text = f"{self._name(word)} wins" + ("" if self.scene.inner else "\nunder inner")
                x, y = 0.93 * reach * way
                labels.append(Label(text, x, y, self.colours.muted, 8, gap=-3, minor=True))
        return labels

    def _word_labels(self) -> list[Label]:
        """The words worth a label, most relevant first."""
        scene, c, few = self.scene, self.colours, self._few
        tied = scene.tied.tolist() if scene.discerns else []
        words = [scene.winner, *tied[:4], *scene.entries[: FEW if few else 5], *scene.leaders]
        urgent = {*tied[:4], *scene.entries[:5], *scene.leaders[:3]}
        if scene.planar and not self._sector_names:
            words += scene.corners[:: -(-len(scene.corners) // 8)]
        words += [*in_view(self.ax, scene.points)[: FEW if few else 30]]
        counts = dict(zip(scene.entries[:FEW].tolist(), scene.counts.tolist(), strict=False))
        labels = []
        for word in (word for word in dict.fromkeys(words) if word >= 0):
            text = self._name(word) + (f" ×{counts[word]:,}" if word in counts else "")
            colour = c.orange_text if word in counts else c.ink if few else c.muted
            x, y = scene.points[word]
            label = Label(text, x, y, colour, 9.5 if few else 9, gap=self._dot / 2 + 2, dot=not few)
            if word == scene.winner:
                label = Label(text, x, y, c.ink, 12, bold=True, gap=10)
            elif word in tied:
                label = label._replace(text=f"{text} (tied)", gap=9)
            labels.append(label._replace(minor=not (few or word == scene.winner or word in urgent)))
        return labels

    def request(self) -> LabelRequest:
        scene, named, notes = self.scene, self._word_labels(), self._notes
        first = [label for label in named if label.bold]
        if scene.unknown:
            text = f"{plain(scene.unknown, 60)}\n(unknown)"
            first.append(Label(text, 0, 0, self.colours.orange_text, 8.5, gap=9))
        major = [label for label in named if not label.bold and not label.minor]
        labels = [*first, *notes[:1], *major[:20], *notes[1:], *self._sector_labels(), *major[20:]]
        labels = enlarged([*labels, *(label for label in named if label.minor)], self._text)
        lines = [self.arrows.segments[-8:], self.chain.segments, self.sum.segments]
        lines.append(np.stack([self.level[:-1], self.level[1:]], axis=1))
        if self._few:
            outline = scene.points[scene.corners]
            lines.append(np.stack([outline, np.roll(outline, 1, axis=0)], axis=1))
            return LabelRequest(labels, scene.points, np.concatenate(lines))
        background = scene.points[:: -(-len(scene.points) // 1500)]
        return LabelRequest(labels, NOWHERE, np.concatenate(lines), background)
