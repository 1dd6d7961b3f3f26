"""Where a prediction looked: at places in the corpus, or at the query's own tokens.

Both pictures have a row for each place, with its *key* (what made it match), its *value* (the word
that it contributes) and its share of the attention.
"""

from __future__ import annotations

from itertools import pairwise, product
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from sbc_lab.common.display import counted
from sbc_lab.common.errors import InputError, brief, whole_number
from sbc_lab.plot.bars import entitle, label_rows, note_beside, say_nothing
from sbc_lab.plot.lettering import plain
from sbc_lab.plot.space import scene
from sbc_lab.plot.style import key_below, palette, target
from sbc_lab.sbc.prediction.result import Prediction
from sbc_lab.text.tokenizer import visible

if TYPE_CHECKING:
    from sbc_lab.sbc.neural.results import NeuralPrediction

_ROOM = 30  # characters of the text before a value
_LEAST = 0.01  # of the longest bar; a shorter one could not be seen


class _Place(NamedTuple):
    before: list[str]
    value: str
    weight: float
    note: str


def attention(
    prediction: Prediction | NeuralPrediction,
    ax: Axes | None = None,
    *,
    layer: int | None = None,
    head: int | None = None,
    top: int = 12,
) -> Axes:
    """The `top` places that a prediction attended to most, each with the words before it.

    An `SBC` attends to the corpus: equally to the word after each match, and to nothing else.
    Places that hold the same word share a row.

    A `NeuralPredictor` attends to its query, in each `head` of each `layer` (both from 0). Unless
    they are given, the head is the one most like SBC: it looks most at what followed the query's
    last token before, or at earlier uses of the predicted token. If the query has neither, it is
    the head with the sharpest focus, other than on the first token, where idle heads rest.
    """
    from sbc_lab.sbc.neural.results import NeuralPrediction

    top = whole_number(top, "top")
    if isinstance(prediction, NeuralPrediction):
        places, detail = _in_query(prediction, layer, head, top)
    elif not isinstance(prediction, Prediction):
        raise InputError(f"this plot takes the result of predict(...), not {brief(prediction)}")
    elif layer is not None or head is not None:
        raise InputError("layer and head are for a NeuralPredictor: an SBC has one head")
    else:
        places, detail = _in_corpus(prediction, top)
    ax = target(ax, 7.6, 1.7 + 0.27 * max(len(places), 2))
    entries = _draw(ax, places, prediction.word)
    key_below(entitle(ax, prediction, detail), entries, 36)
    return ax


def _in_corpus(p: Prediction, top: int) -> tuple[list[_Place], str]:
    if not p.matches:
        return [], "Nothing matched, so there is nowhere to look"
    context, (words, _, counts) = p.query[-p.k :], p.followers
    places = [
        _Place(context, word, count / p.matches, counted(count, "place"))
        for word, count in zip(words[:top], counts[:top].tolist(), strict=True)
    ]
    detail = f"Hard attention over the corpus: {counted(p.matches, 'match', 'matches')}, K = {p.k}"
    return places, detail + _left_out(counts[top:].sum() / p.matches)


def _in_query(
    p: NeuralPrediction, layer: int | None, head: int | None, top: int
) -> tuple[list[_Place], str]:
    if not p.query:
        return [], "The query is empty, so there is nowhere to look"
    layer, head = _chosen_head(p, layer, head)
    weights = p.attention[layer, head]
    order = np.argsort(-weights, kind="stable")[
        : np.count_nonzero(weights >= _LEAST * weights.max())
    ]
    places = [
        _Place(p.query[:at], p.query[at], float(weights[at]), f"token {at:,}")
        for at in sorted(order[:top].tolist())
    ]
    detail = f"Attention over the query: layer {layer}, head {head}"
    return places, detail + _left_out(1 - sum(place.weight for place in places))


def _chosen_head(p: NeuralPrediction, layer: int | None, head: int | None) -> tuple[int, int]:
    weights = p.attention
    pairs = enumerate(pairwise([None, *p.query]))
    if copies := [at for at, (before, own) in pairs if before == p.query[-1] or own == p.word]:
        interest = weights[:, :, copies].sum(axis=2)
    else:
        first = np.argmax(weights.any(axis=(0, 1)))  # of the window
        interest = weights[:, :, first + 1 :].max(axis=2, initial=0)
    layers, heads = _allowed(layer, "layer", len(interest)), _allowed(head, "head", len(interest.T))
    return max(product(layers, heads), key=lambda pair: interest[pair])


def _allowed(given: int | None, name: str, count: int) -> range:
    if given is None:
        return range(count)
    if whole_number(given, name, least=0) >= count:
        raise InputError(f"this model has {name}s 0 to {count - 1}, and no {name} {given}")
    return range(given, given + 1)


def _left_out(share: float) -> str:
    return f"; {share:.0%} goes to places not shown" if share >= 0.005 else ""


def _draw(ax: Axes, places: list[_Place], predicted: str | None) -> list[tuple[Any, str]]:
    """Returns the key's entries."""
    if not places:
        say_nothing(ax, "No attention to show.")
        return []
    c, weights = palette(ax), [place.weight for place in places]
    colours = [c.orange if place.value == predicted else c.blue for place in places]
    ax.barh(range(len(places)), weights, 0.7, color=colours)
    for row, (_, value, weight, note) in enumerate(places):
        share = f"{weight:.0%}" if weight >= 0.005 else "<1%"
        note_beside(ax, f"{share}, {note}", weight, row, bold=value == predicted)
    rows = (f"{scene.ending(p.before, _ROOM)}  [{plain(visible(p.value), 16)}]" for p in places)
    label_rows(ax, list(rows))
    ax.set_xlim(0, 1.4 * max(weights))
    ax.set_xticks([tick for tick in ax.get_xticks() if tick <= min(1.4 * max(weights), 1.001)])
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.set_xlabel("attention to the word in brackets")
    kinds = [(c.orange, "the predicted word"), (c.blue, "another word")]
    return [(Patch(color=colour), name) for colour, name in kinds if colour in colours]
