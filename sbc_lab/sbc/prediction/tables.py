"""The pandas views of a prediction."""

from typing import Any

import numpy as np
import pandas as pd

from sbc_lab.common.arrays import Ints, Numbers
from sbc_lab.common.frames import text_frame
from sbc_lab.sbc.corpus.knowledge_base import KnowledgeBase
from sbc_lab.sbc.corpus.search import LongestMatch
from sbc_lab.sbc.dictionary.dictionary import Dictionary
from sbc_lab.sbc.prediction.backoff import Rung
from sbc_lab.sbc.rules.base import Scores
from sbc_lab.sbc.rules.engine import Followers

AROUND = 6  # words shown on each side of a match


def backoff(rungs: list[Rung], knowledge: KnowledgeBase) -> pd.DataFrame:
    return text_frame(
        {
            "k": np.array([rung.k for rung in rungs], dtype=np.int64),
            "context": [knowledge.label(rung.context) for rung in rungs],
            "matches": np.array([rung.matches for rung in rungs], dtype=np.int64),
        }
    )


def candidates(
    followers: Followers, dictionary: Dictionary, contributions: Numbers
) -> pd.DataFrame:
    words, entries, counts = followers
    vectors = dictionary.vectors[entries] if dictionary.has_vectors else np.zeros((len(words), 0))
    vectors[entries < 0] = 0
    return text_frame(
        {
            "word": words,
            "count": counts,
            "vector": pd.Series(list(map(tuple, vectors.tolist())), dtype=object),
            "in_dictionary": entries >= 0,
            "contribution": contributions,
        }
    )


def scores(spellings: np.ndarray, scored: Scores) -> pd.DataFrame:
    order, tied = scored.ranking()
    columns: dict[str, Any] = {
        "word": spellings[order],
        "score": scored.values[order],
        "rank": np.arange(1, len(order) + 1),
        "tied": tied,
    }
    return text_frame(columns | {name: part[order] for name, part in (scored.parts or {}).items()})


def occurrences(found: LongestMatch, limit: int | None = None) -> pd.DataFrame:
    """`position` counts words in the document from 0, up to the one that followed the context."""
    knowledge, at = found.knowledge, found.positions()[:limit]
    document = knowledge.document_at(at)
    source, position = knowledge.locate(at)
    start, end = knowledge.starts[document], knowledge.ends[document]
    return text_frame(
        {
            "document": knowledge.documents.named(source),
            "position": position,
            "before": _passages(knowledge, np.maximum(at - found.k - AROUND, start), at - found.k),
            "context": [knowledge.label(found.query[len(found.query) - found.k :])] * len(at),
            "word": knowledge.spellings[knowledge.read(at)],
            "after": _passages(knowledge, at + 1, np.minimum(at + 1 + AROUND, end)),
        }
    )


def _passages(knowledge: KnowledgeBase, start: Ints, stop: Ints) -> list[str]:
    words = knowledge.spellings[knowledge.read(start[:, None] + np.arange(AROUND))].tolist()
    return [
        knowledge.label(row[:size])
        for row, size in zip(words, (stop - start).tolist(), strict=True)
    ]
