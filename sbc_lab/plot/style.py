"""What all plots share: colours, font sizes, the drawing target, headings and keys."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

from matplotlib import rcParams, rcParamsDefault
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, LinearSegmentedColormap, to_hex, to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.transforms import ScaledTranslation

from sbc_lab.common.errors import InputError, brief
from sbc_lab.plot.lettering import fitted, literal, plain, text_width


class Palette(NamedTuple):
    """Hues from Okabe and Ito's colour-blind-safe set. Shape repeats whatever a hue says."""

    paper: str
    ink: str
    muted: str
    faint: str
    blue: str
    orange: str
    orange_text: str
    gold: str
    pink: str
    scores: Colormap


def _ramp(*colours: str) -> Colormap:
    return LinearSegmentedColormap.from_list("score", colours)


LIGHT = Palette(
    paper="#ffffff",
    ink="#1b1f24",
    muted="#5f6b76",
    faint="#d5dae0",
    blue="#0072b2",
    orange="#e07b00",
    orange_text="#a84a00",
    gold="#f7d327",
    pink="#b0307c",
    scores=_ramp("#dfe3e8", "#c6dbeb", "#9cc7e4", "#58a1d2", "#0b4a8a"),
)
DARK = Palette(
    paper="#000000",
    ink="#f0f2f4",
    muted="#a4aeb8",
    faint="#3d444c",
    blue="#56b4e9",
    orange="#e69f00",
    orange_text="#ffbe55",
    gold="#f0e442",
    pink="#f29ad0",
    scores=_ramp("#343a41", "#2c4a63", "#2b6494", "#4ba0d8", "#cdebff"),
)
SERIES = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8a8f96", "#b8a900")
MARKERS = "osD^vPX*<>"
RULE_COLOURS = {
    "inner": "#0072b2",
    "cosine": "#56b4e9",
    "candidates": "#cc79a7",
    "vote": "#e69f00",
    "kneser_ney": "#009e73",
    "blend": "#d55e00",
    "neural": "#5b4bc4",
    "mix": "#b0307c",
}
_OWN_RULE_COLOURS = ("#8a8f96", "#b8a900", "#8660c9", "#a0694b", "#d6336c", "#1aa3a3", "#6b8e23")
_LETTER = 0.53  # the mean width of a character, as a share of the font size


def rule_colour(name: str) -> str:
    """A rule's colour in every plot. For a rule of one's own it depends on the name alone."""
    own = _OWN_RULE_COLOURS[zlib.crc32(name.encode(errors="replace")) % len(_OWN_RULE_COLOURS)]
    return RULE_COLOURS.get(name, own)


def font_size(setting: str) -> float:
    """One of Matplotlib's font sizes, such as "axes.titlesize", in points."""
    return FontProperties(size=rcParams[setting]).get_size_in_points()  # type: ignore[index]


def text_scale() -> float:
    """How much larger than by default Matplotlib's style wants text to be.

    Styles for talks and posters leave `font.size` alone, and enlarge the ticks' labels.
    """
    default = float(rcParamsDefault["font.size"])
    changed = font_size("font.size") != default
    return font_size("font.size" if changed else "xtick.labelsize") / default


def scaled(points: float) -> float:
    """A size that suits the default fonts, for the fonts of the current style."""
    return points * text_scale()


def palette(ax: Axes) -> Palette:
    """The colours that suit the Axes' background."""
    red, green, blue, alpha = to_rgba(ax.get_facecolor())
    if not alpha:
        return LIGHT
    chosen = DARK if 0.3 * red + 0.6 * green + 0.1 * blue < 0.45 else LIGHT
    return chosen._replace(paper=to_hex((red, green, blue)))


def target(ax: Axes | None, width: float, height: float) -> Axes:
    """The Axes given, or one on a new opaque figure, which reads the same on any page.

    With larger fonts a new figure grows too, but less, so that the text is larger on a slide.
    """
    if ax is None:
        from matplotlib import pyplot

        growth = max(text_scale(), 1) ** 0.6
        figure, ax = pyplot.subplots(
            figsize=(width * growth, height * growth), layout="constrained"
        )
        figure.set_facecolor(palette(ax).paper)
    if not isinstance(ax, Axes):
        raise InputError(f"ax must be one Matplotlib Axes, not {brief(ax)}")
    return ax


def settle(ax: Axes) -> None:
    """Lay out a figure that has only this Axes, so that `size` is the width that it will have."""
    figure = ax.figure
    if (
        isinstance(figure, Figure)
        and figure.axes == [ax]
        and (layout := figure.get_layout_engine())
    ):
        layout.execute(figure)


def size(ax: Axes) -> tuple[float, float]:
    """The width and height in points of the room that the Axes has."""
    box = ax.get_position(original=True).transformed(ax.figure.transSubfigure)
    return box.width * 72 / ax.figure.dpi, box.height * 72 / ax.figure.dpi


def quiet(ax: Axes, *spines: str) -> None:
    """Keep only these spines, and let them and the ticks recede."""
    colours = palette(ax)
    for name, spine in ax.spines.items():
        spine.set(visible=name in spines, color=colours.faint)
    ax.tick_params(color=colours.faint, labelcolor=colours.muted, length=3)
    for axis, setting in ((ax.xaxis, "xtick.labelsize"), (ax.yaxis, "ytick.labelsize")):
        axis.set_tick_params(labelsize=font_size(setting))
        axis.label.set(color=colours.muted, fontsize=font_size("axes.labelsize"))
        axis.get_offset_text().set(color=colours.muted, fontsize=font_size(setting))
    ax.grid(False)


def letters_across(ax: Axes, points: float | None = None) -> int:
    """About how many characters fit the Axes' width: of the title's size, unless one is given."""
    return max(int(size(ax)[0] / (_LETTER * (points or font_size("axes.titlesize")))), 8)


def heading(ax: Axes, title: str, detail: str) -> None:
    """A title with quieter text below it. Each takes up to two lines of the Axes' width."""
    colours, points = palette(ax), scaled(9)
    width = 0.96 * size(ax)[0]  # small letters come out wider at a low resolution
    title = fitted(title, width, font_size("axes.titlesize"), lines=2)
    detail = fitted(detail, width, points, lines=2)
    ax.set_title(
        title,
        fontsize=font_size("axes.titlesize"),
        color=colours.ink,
        pad=points * (2.2 + 1.2 * detail.count("\n")),
        x=0,
        ha="left",
        **literal(),
    )
    above = ax.transAxes + ScaledTranslation(0, points / 108, ax.figure.dpi_scale_trans)
    line = ax.text(0, 1, detail, transform=above, fontsize=points, color=colours.muted, **literal())
    line.set_in_layout(False)


def key_below(ax: Axes, entries: Sequence[tuple[Artist, str]], drop: float) -> None:
    """A legend whose top is `drop` points below the Axes, or more under larger fonts."""
    if not entries:
        return
    points, labels = font_size("legend.fontsize"), [plain(label, 48) for _, label in entries]
    drop *= (font_size("xtick.labelsize") + font_size("axes.labelsize")) / 19
    for rows in range(1, len(labels) + 1):
        columns = [labels[at : at + rows] for at in range(0, len(labels), rows)]
        widest = (max(text_width(label, points) for label in column) for column in columns)
        if sum(width + 3.7 * points for width in widest) - 1.4 * points <= size(ax)[0]:
            break
    legend = ax.legend(
        [handle for handle, _ in entries],
        ["-"] * len(labels),  # a label that starts with an underscore would be dropped
        loc="upper left",
        bbox_to_anchor=(0, 0),
        bbox_transform=ax.transAxes + ScaledTranslation(0, -drop / 72, ax.figure.dpi_scale_trans),
        ncols=len(columns),
        frameon=False,
        fontsize=points,
        borderaxespad=0,
        borderpad=0,
        columnspacing=1.4,
        handlelength=1.7,
        handletextpad=0.6,
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=label, color=palette(ax).muted, **literal())
