"""A prediction as the plain data that view/explorer.js shows: the headline, a word, the scene."""

import math
import re
from itertools import islice
from typing import SupportsFloat

import numpy as np

from sbc_lab.plot.space.scene import Scene
from sbc_lab.sbc.corpus.corpus import Corpus
from sbc_lab.sbc.prediction.result import Prediction
from sbc_lab.sbc.rules.base import Window
from sbc_lab.widgets.sbc.state import between, spelled

Data = dict[str, object]
NEAREST = 5


def finite(value: SupportsFloat) -> float | None:
    """A number that JSON can hold, or None."""
    return float(value) if math.isfinite(value) else None


def headline(p: Prediction, corpus: Corpus, window: Window) -> Data:
    cut, reason = len(p.query) - p.k, p.explanation
    title = {
        "before": spelled(corpus, p.query[:cut]) + between(corpus) if cut else "",
        "context": spelled(corpus, p.query[cut:]),
        "word": p.word,
    }
    reason = reason if len(reason) < 600 else f"{reason[:300]}…{reason[-200:]}"
    respelled = None if p.k == window else _respelled(p, corpus)
    return {"title": title, "reason": reason, "respelled": respelled}


def _respelled(p: Prediction, corpus: Corpus) -> tuple[str, str] | None:
    """The word that ended the match, if the text has it only in another case or without marks."""
    known = corpus.knowledge.ids
    if p.k == len(p.query) or (word := p.query[-p.k - 1]) in known:
        return None
    bare = re.sub(r"^\W+|\W+$", "", word[:100])
    spellings = word.lower(), bare, bare.lower(), bare.capitalize(), bare.upper()
    return next(((word[:100], other) for other in spellings if other in known), None)


def scene_data(scene: Scene) -> Data:
    """All but `points` and `values`, which are long and travel as bytes."""
    return {
        name: value.tolist() if isinstance(value, np.ndarray | np.generic) else value
        for name, value in scene._asdict().items()
        if name not in ("points", "values")
    }


def found(p: Prediction, corpus: Corpus, typed: str) -> Data | None:
    """What is known of a word that was typed: as it is, or else as the text would spell it."""
    if not (bare := typed.strip()) and typed not in p.dictionary:
        return None
    dictionary, cut = p.dictionary, corpus.cut(bare)
    spellings = [typed, bare, *(cut if len(cut) == 1 else []), bare.lower(), f" {bare}"]
    word = next((spelling for spelling in spellings if spelling in dictionary), None)
    counts = dict(zip(p.followers.words, p.followers.counts.tolist(), strict=True))
    if word is None:
        start = bare.lower()
        alike = (
            at for at, one in enumerate(dictionary.words) if one.lstrip().lower().startswith(start)
        )
        count = max(counts.get(spelling, 0) for spelling in spellings)
        return {"entry": -1, "count": count, "suggestions": list(islice(alike, NEAREST))}
    entry, scores = int(dictionary.encode([word])[0]), p.word_scores
    scored = len(scores.values) and scores.values[entry] > -np.inf
    pointed = dictionary.has_vectors and dictionary.vectors[entry].any()
    nearest = list(dictionary.nearest(word, top=NEAREST)["word"]) if pointed else []
    return {
        "entry": entry,
        "count": counts.get(word, 0),
        "score": finite(scores.values[entry]) if scored else None,
        "rank": int(np.argmax(scores.ranking()[0] == entry)) + 1 if scored else None,
        "nearest": dictionary.encode(nearest).tolist(),
    }
