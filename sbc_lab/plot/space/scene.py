"""A prediction as flat geometry: plain data, which Matplotlib and the browser both draw."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from sbc_lab.common.arrays import Floats, Ints
from sbc_lab.common.display import counted
from sbc_lab.common.errors import InputError, brief
from sbc_lab.plot.lettering import plain
from sbc_lab.plot.space.view import View, facing, places
from sbc_lab.sbc.prediction.result import Prediction
from sbc_lab.sbc.rules.geometric import BestCandidate, Cosine, Inner
from sbc_lab.text.tokenizer import visible

FEW = 60  # a dictionary up to this size has every word named
LINKS = 8  # candidates that get a link of their own, head to tail


class Scene(NamedTuple):
    """A word is its entry in the dictionary, and a place is in the picture's coordinates."""

    # The words
    points: Floats
    corners: list[int]  # of a plane's hull, anticlockwise
    planar: bool
    exact: bool  # the vectors are integers
    axes: Floats  # with `scale`, the `View`
    scale: float
    axis: str  # what x is, beyond the plane

    # The candidates
    matched: bool
    entries: Ints  # those in the dictionary, commonest first
    counts: Ints
    unknown: str  # the others, in a few words
    links: Floats  # the first few times their counts, and then all the rest as one
    total: Floats  # the sum

    # The scores
    values: Floats  # NaN for a word that has none
    weights: bool  # they are counts or probabilities
    inner: bool  # by the exact rule
    level: Literal["line", "rays"] | None  # the shape of the places with the winner's score
    winner: int  # -1 for none, and for a word that was copied from the query
    tied: Ints  # the winner, and up to FEW that it beat only by coming first
    discerns: bool  # some word scores above another
    leaders: Ints  # a few words with the best scores, if any stand out


def scene_of(p: Prediction, held: View | None = None) -> Scene:
    """While a word is dragged, the view is `held` and no longer turns with the sum."""
    space, rule, view = p.dictionary.space, type(p.scored_by), held or facing(p)
    planar, values = space.dims == 2, p.finite_scores[: len(p.dictionary)]
    words, entries, counts = p.followers
    known = entries >= 0
    total = view.project(p.direction.astype(float))
    links = view.project(space.vectors[entries[known][:LINKS]].astype(float))
    links *= counts[known][:LINKS, None]
    if known.sum() > LINKS:
        links = np.vstack([links, total - links.sum(axis=0)])
    discerns = p.entry >= 0 and len(p.tied) < max(len(values), 2)
    leaders = p.best(5) if discerns else p.tied[:0]
    # A word that was copied from the query has no place in the picture.
    leaders, tied = (some[some < len(values)] for some in (leaders, p.tied))
    level: Literal["line", "rays"] | None = "line" if rule in (Inner, BestCandidate) else None
    if rule is Cosine:
        level = "rays" if planar else None if held else "line"
    return Scene(
        points=places(p, view),
        corners=list(space.hull.corners) if planar else [],
        planar=planar,
        exact=space.exact,
        axes=view.axes,
        scale=view.scale,
        axis="" if planar else "view held while dragging" if held else _axis_name(p, view),
        matched=p.k > 0,
        entries=entries[known],
        counts=counts[known],
        unknown=_unknown(words[~known], int(counts[~known].sum())),
        links=links,
        total=total,
        values=values,
        weights=p.scored_by.scores_are_weights,
        inner=rule is Inner,
        level=level,
        winner=p.entry if p.entry < len(values) else -1,
        tied=tied[:FEW],
        discerns=discerns,
        leaders=leaders[values[leaders] > np.fmin.reduce(values)],
    )


def _unknown(words: Sequence[str] | np.ndarray, count: int) -> str:
    if not count:
        return ""
    others = f" and {len(words) - 1:,} more" if len(words) > 1 else ""
    return f"{visible(words[0][:24])}{others} ×{count:,}"


def _axis_name(p: Prediction, view: View) -> str:
    rule = type(p.scored_by)
    if not p.direction.any():
        return "no direction: this is the dictionary's widest axis"
    if rule is Cosine:
        return "score: the cosine with the summed direction s"
    if not np.isclose(view.scale, view.axes[0] @ p.direction.astype(float), atol=0):
        return "length along s, the summed direction"
    if rule in (Inner, BestCandidate):
        return "score = v · s, along the summed direction s"
    return "v · s, not the score under this rule"


def checked(p: object) -> Prediction:
    if not isinstance(p, Prediction):
        raise InputError(f"this plot takes the result of sbc.predict(...), not {brief(p)}")
    return p


def title(p: Prediction, room: int) -> str:
    """The end of the query and the word, in about `room` characters."""
    word = "no prediction" if p.word is None else plain(visible(p.word))
    return f"{ending(p.query, max(room - len(word) - 5, 6))}  →  {word}".strip()


def ending(words: Sequence[str], room: int) -> str:
    """As many of the last words as can be drawn in `room` characters."""
    shown = [plain(visible(word), room - 2) for word in words[-room:]]
    for keep in range(len(shown), 0, -1):
        if len(text := "… " * (keep < len(words)) + " ".join(shown[-keep:])) <= room:
            return text
    return ""


def detail(p: Prediction) -> str:
    return f"K = {p.k}, {counted(p.matches, 'match', 'matches')}, rule {p.rule}"
