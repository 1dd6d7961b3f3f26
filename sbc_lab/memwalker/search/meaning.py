"""A text's vectors, by which a passage is found although the question uses other words.

Encoding every passage of a long report takes most of a minute. So each distinct word gets one
vector, whatever its context, and those choose the few passages that are worth encoding in full.
"""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from sbc_lab.llm.onnx_encoder import Encoded, Vectors, unit_length
from sbc_lab.memwalker.search.layout import Layout
from sbc_lab.memwalker.search.terms import plainly
from sbc_lab.memwalker.search.words import Floats, Ints, WordIndex

_KEPT = 1000  # encoded passages, of about 160 kB each
_TITLES = 3  # the nearest, which are encoded with a passage
_TITLE_SHARE = 0.4  # the weight of a passage's titles beside its own words


class TextEncoder(Protocol):
    name: str

    def encode(self, texts: Sequence[str], *, query: bool = False) -> list[Encoded]: ...

    def words(self, words: Sequence[str]) -> Vectors: ...

    def reads(self, text: str) -> bool: ...


class Similarity(NamedTuple):
    """Cosines with the question. Each has a column for each unit of the text."""

    in_unit: Vectors  # a row for each of the question's tokens: with the unit's nearest token
    in_titles: Vectors  # the same, with the nearest token in the titles over the unit
    unit: Vectors  # of the mean of the question's tokens with the mean of the unit's


class _PassageVectors(NamedTuple):
    tokens: Vectors
    edges: Ints  # the first token of each unit; those before are the titles'
    units: Vectors


class Meaning:
    def __init__(
        self, encoder: TextEncoder, layout: Layout, words: WordIndex, titles: WordIndex
    ) -> None:
        self.encoder, self._layout, self._words, self._titles = encoder, layout, words, titles
        self._kept: OrderedDict[int, _PassageVectors] = OrderedDict()
        self._lock = threading.Lock()

    def compare(self, question: Encoded, passages: Sequence[int]) -> list[Similarity]:
        whole, found = unit_length(question.tokens.sum(axis=0)), []
        for own in self._vectors(passages):
            cosines = question.tokens @ own.tokens.T
            titles, *units = (part.max(1, initial=0) for part in np.split(cosines, own.edges, 1))
            in_titles = np.repeat(titles[:, None], len(units), axis=1)
            found.append(Similarity(np.column_stack(units), in_titles, own.units @ whole))
        return found

    def _vectors(self, passages: Sequence[int]) -> list[_PassageVectors]:
        with self._lock:
            new = [passage for passage in passages if passage not in self._kept]
            pieces = list(map(self._pieces, new))
            encoded = self.encoder.encode(["".join(own) for own in pieces])
            for passage, own, (_, tokens, starts) in zip(new, pieces, encoded, strict=True):
                edges = np.searchsorted(starts, np.cumsum(list(map(len, own[:-1]))))
                means = np.array([part.sum(axis=0) for part in np.split(tokens, edges)[1:]])
                self._kept[passage] = _PassageVectors(tokens, edges, unit_length(means))
            for passage in passages:
                self._kept.move_to_end(passage)
            while len(self._kept) > max(_KEPT, len(passages)):
                self._kept.popitem(last=False)
            return [self._kept[passage] for passage in passages]

    def _pieces(self, passage: int) -> list[str]:
        """What is encoded: its nearest titles, then each of its units."""
        titles, units = self._layout.titles_of(passage)[-_TITLES:], self._layout.passages[passage]
        title = "".join(f"{line[:200]}. " for line in titles)
        return list(map(plainly, [title, *self._layout.texts[units.start : units.stop]]))

    def rough_similarity(self, question: Encoded) -> Floats:
        """For every passage, its cosine with a question by the vectors of its words alone."""
        return np.asarray(self._rough_vectors @ question.vector, float)

    @cached_property
    def _rough_vectors(self) -> Vectors:
        """Less their mean, which is what the whole text is about and tells no passage apart."""
        units = [(passage.start, passage.stop) for passage in self._layout.passages]
        vectors = self._summed(self._words, units)
        vectors += _TITLE_SHARE * self._summed(self._titles, list(pairwise(range(len(units) + 1))))
        vectors = unit_length(vectors)
        return unit_length(vectors - vectors.mean(axis=0))

    def unit_vectors(self, units: Ints) -> Vectors:
        """For some units, a vector each from those of its words."""
        return self._summed(self._words, [(unit, unit + 1) for unit in units.tolist()])

    def _summed(self, index: WordIndex, runs: Sequence[tuple[int, int]]) -> Vectors:
        """For each run of an index's texts, the sum of its words' vectors, weighted by rarity.

        Numbers, codes and function words mean nothing alone, and are left out.
        """
        is_code = np.array([any(map(str.isdigit, stem)) for stem in index.stems], bool)
        kept = np.flatnonzero(index.is_content & ~is_code)
        weighted = self.encoder.words([index.spelling[index.stems[term]] for term in kept])
        weighted *= np.log1p(len(index.terms) / index.counts[kept])[:, None]
        places = np.flatnonzero(np.isin(index.terms, kept))
        rows = np.searchsorted(kept, index.terms[places])
        spans = np.searchsorted(places, index.first_word[np.array(runs)]).tolist()
        return unit_length(np.array([weighted[rows[a:b]].sum(axis=0) for a, b in spans]))
