"""Where phrases fall across a corpus's documents."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import StrMethodFormatter

from sbc_lab.common.display import counted
from sbc_lab.common.errors import InputError, brief
from sbc_lab.plot.lettering import literal, plain
from sbc_lab.plot.style import heading, letters_across, palette, quiet, scaled, target
from sbc_lab.sbc.corpus.corpus import Corpus, Query

MOST_PHRASES = 50
MOST_MARKS = 20_000  # in a row; of more, those that would be drawn over each other are left out
MOST_BANDS = 30  # with more documents than this, the bands that part them would be stripes
NAME_LETTERS = 20


def dispersion(corpus: Corpus, phrases: str | Iterable[Query], *, ax: Axes | None = None) -> Axes:
    """A row for each phrase, with a mark wherever it occurs. The documents lie end to end.

    A phrase may hold `*` and `|`, as in `Corpus.find`. The x coordinate counts words from 0.
    """
    if not isinstance(corpus, Corpus):
        raise InputError(f"dispersion takes a Corpus and then phrases, not {brief(corpus)}")
    if not isinstance(phrases, Iterable):
        raise InputError(f"dispersion takes a list of phrases, not {brief(phrases)}")
    listed = [phrases] if isinstance(phrases, str) else list(phrases)
    if not 0 < len(listed) <= MOST_PHRASES:
        raise InputError(f"dispersion takes 1 to {MOST_PHRASES} phrases, not {len(listed):,}")
    rows = [corpus.word_numbers(phrase) for phrase in listed]
    ax = target(ax, 9, 1.7 + 0.36 * len(rows))
    colours, size = palette(ax), len(corpus)
    labels = []
    for row, (phrase, marks) in enumerate(zip(listed, rows, strict=True)):
        name = phrase if isinstance(phrase, str) else corpus.join(list(phrase))
        labels.append(f"{plain(name, 28)} ({len(marks):,})")
        if len(marks) > MOST_MARKS:
            marks = marks[np.unique(marks * MOST_MARKS // size, return_index=True)[1]]
        few = len(marks) < 100
        ax.vlines(
            marks,
            row - 0.34,
            row + 0.34,
            color=colours.blue,
            linewidth=1.3 if few else 0.7,
            alpha=float(np.clip(300 / max(len(marks), 1), 0.12, 0.9)),
        )
    quiet(ax, "bottom")
    ax.set_yticks(range(len(rows)), labels, color=colours.ink, **literal())
    ax.tick_params(axis="y", length=0)
    margin = max(0.5, 0.003 * size)
    ax.set(xlim=(-margin, size - 1 + margin), ylim=(len(rows) - 0.5, -0.5))
    _name_documents(ax, corpus)
    documents = counted(len(corpus.knowledge.documents.words), "document")
    heading(
        ax,
        f"Where {'each phrase' if len(rows) > 1 else 'the phrase'} falls",
        f"A mark for each occurrence in {documents}, {counted(size, 'word')}",
    )
    return ax


def _name_documents(ax: Axes, corpus: Corpus) -> None:
    """Shade every other document, and name as many as there is room for."""
    documents, size = corpus.knowledge.documents, len(corpus)
    bounds = documents.bounds - 0.5
    if len(documents.words) == 1:
        ax.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
        ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        ax.set_xlabel(f"Word of {plain(documents.names[0], 60)}", **literal())
        return
    if len(documents.words) <= MOST_BANDS:
        for start, stop in zip(bounds[1::2], bounds[2::2], strict=False):
            ax.axvspan(start, stop, color=palette(ax).faint, alpha=0.35, linewidth=0, zorder=0)
    middles, ticks, names = (bounds[:-1] + bounds[1:]) / 2, [], []
    gap, at = 4.5 * size / letters_across(ax, scaled(9)), 0  # slanted names need a few letters
    while at < len(middles):
        ticks.append(middles[at])
        names.append(plain(documents.names[at], NAME_LETTERS))
        at = int(np.searchsorted(middles, middles[at] + gap))
    ax.set_xticks(
        ticks,
        names,
        fontsize=scaled(8),
        rotation=30,
        ha="right",
        rotation_mode="anchor",
        **literal(),
    )
