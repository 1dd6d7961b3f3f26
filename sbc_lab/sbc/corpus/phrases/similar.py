"""The words of a corpus that may stand for a pattern's word, by their vectors."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol, runtime_checkable

import numpy as np

from sbc_lab.common.arrays import Floats, Numbers
from sbc_lab.common.errors import InputError, brief, warn
from sbc_lab.sbc.corpus.knowledge_base import KnowledgeBase
from sbc_lab.sbc.corpus.phrases.patterns import Choices, Hits, PhrasePattern, literal
from sbc_lab.sbc.corpus.phrases.syntax import Pattern

if TYPE_CHECKING:
    import pandas as pd

NEIGHBOURS = 50
LEAST_COSINE = 0.3


@runtime_checkable
class WordVectors(Protocol):
    """What a search needs of a `Dictionary`."""

    def __contains__(self, word: object, /) -> bool: ...

    def __getitem__(self, word: str, /) -> Numbers: ...

    def nearest(self, word: str, /, *, top: int) -> pd.DataFrame: ...


def locate_similar(
    knowledge: KnowledgeBase, pattern: Pattern, dictionary: WordVectors, limit: int | None
) -> tuple[Hits, Floats]:
    """The occurrences and their similarities, the most similar first."""
    if not isinstance(dictionary, WordVectors):
        raise InputError(f"similar must be a Dictionary, not {brief(dictionary)}")
    choices, lacking = {}, []
    for word in dict.fromkeys(word for words in pattern for word in words if word is not None):
        if word in dictionary and dictionary[word].any():
            choices[word] = _neighbours(knowledge, word, dictionary)
        else:
            choices[word] = literal(knowledge, word)
            lacking.append(word)
    if lacking:
        warn(f"the dictionary has no vector for {brief(lacking, 80)}: found only as written")
    starts, found = [], []
    for words in pattern:
        one = PhrasePattern(knowledge, [None if word is None else choices[word] for word in words])
        starts.append(one.starts())
        found.append(one.similarities(starts[-1]))
    hits, similarities = Hits.of(pattern, starts), np.concatenate(found)
    best = np.lexsort((hits.starts, -similarities.round(12)))
    best = best[np.sort(hits.take(best).first_of_each())][:limit]
    return hits.take(best), similarities[best]


def _neighbours(knowledge: KnowledgeBase, word: str, dictionary: WordVectors) -> Choices:
    """The word and its nearest among the corpus's, which may be few of a large dictionary's."""
    ids, top = knowledge.phrase_ids, 2 * NEIGHBOURS
    while True:
        nearest = dictionary.nearest(word, top=top)
        pairs = zip(nearest["word"].tolist(), nearest["similarity"].tolist(), strict=True)
        near = [(other, cosine) for other, cosine in pairs if cosine >= LEAST_COSINE]
        held = [(ids[other], cosine) for other, cosine in near if other in ids][:NEIGHBOURS]
        if len(held) == NEIGHBOURS or len(near) < top:
            break
        top *= 16
    numbers, cosines = zip(*sorted([(ids.get(word, knowledge.unknown), 1.0), *held]), strict=True)
    return Choices(np.array(numbers), np.array(cosines))
