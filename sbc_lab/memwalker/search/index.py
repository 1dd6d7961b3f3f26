"""All that the search keeps of a text between questions."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from sbc_lab.memwalker.search.author import own_name
from sbc_lab.memwalker.search.layout import Layout, Place
from sbc_lab.memwalker.search.meaning import Meaning, TextEncoder
from sbc_lab.memwalker.search.query import Query
from sbc_lab.memwalker.search.terms import NOT, content_terms
from sbc_lab.memwalker.search.words import Floats, WordIndex, idf, saturated
from sbc_lab.text.document import Document


class Index:
    """`words` indexes the layout's units, and `titles` what stands over each of its passages."""

    def __init__(self, documents: Sequence[Document], leaves: Sequence[Place]) -> None:
        self.layout = Layout(documents, leaves)
        self.words = WordIndex(self.layout.texts)
        self.size = len(self.layout.passages)
        firsts = np.array([units.start for units in self.layout.passages], np.intp)
        self.document_of = self.layout.document_of[firsts]  # by passage
        self._meaning: Meaning | None = None

    @classmethod
    def of_text(cls, text: str) -> Self:
        return cls([Document("", text, sections=())], [(0, 0, len(text))])

    @cached_property
    def titles(self) -> WordIndex:
        return WordIndex(list(map("\n".join, map(self.layout.titles_of, range(self.size)))))

    @cached_property
    def subjects(self) -> dict[tuple[str, ...], list[int]]:
        """The passages under each title that a text could mention, by the title's terms."""
        found: dict[tuple[str, ...], list[int]] = {}
        for passage in range(self.size):
            found.setdefault(_terms_of(self.layout.subject_of(passage)), []).append(passage)
        return found

    @cached_property
    def authors(self) -> list[tuple[str, ...]]:
        """For each document, the words of the name of the company whose own report it is."""
        return [own_name(document.text) for document in self.layout.documents]

    def meaning(self, encoder: TextEncoder) -> Meaning:
        """The text's vectors, which are kept for the encoder that was last used."""
        if (meaning := self._meaning) is None or meaning.encoder is not encoder:
            meaning = self._meaning = Meaning(encoder, self.layout, self.words, self.titles)
        return meaning

    def count(self, stem: str) -> Floats:
        """How often each passage has a term, where its titles count as one mention."""
        passages = self.layout.passage_of[self.words.texts_with(stem)]
        counts = np.bincount(passages[passages >= 0], minlength=self.size)
        return np.asarray(counts + np.minimum(self.titles.count(stem), 1), float)

    def query(self, question: str, options: Sequence[str] = ()) -> Query:
        """A question, with the IDF of its terms among the text's units."""
        bare = Query(question, tuple(options))
        found = {stem: np.count_nonzero(self.words.count(stem)) for stem in bare.weights}
        return replace(bare, idf={s: idf(int(n), self.words.size) for s, n in found.items()})

    def bm25(self, weights: dict[str, float]) -> Floats:
        """Each passage's score for some weighted terms."""
        parts = (
            w * saturated(self.count(s), self._lengths) for s, w in weights.items() if s != NOT
        )
        return sum(parts, np.zeros(self.size))

    @cached_property
    def _lengths(self) -> Floats:
        inside = self.layout.passage_of >= 0
        own = self.words.content_lengths[inside]
        return np.bincount(self.layout.passage_of[inside], own, self.size).astype(float)


@lru_cache(maxsize=1 << 10)
def _terms_of(title: str) -> tuple[str, ...]:
    return tuple(content_terms(title))
