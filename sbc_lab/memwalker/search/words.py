"""An inverted index of some texts, and BM25."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import count

import numpy as np
from numpy.typing import NDArray

from sbc_lab.memwalker.search.terms import cased_words, is_content, is_name, term

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]

_K1, _B = 1.2, 0.75  # BM25's usual constants
_ALIKE = 0.5  # the share of letter triples from which two terms count as spelt alike
_BATCH = 2000  # texts that are cut into words at once


def idf(found: int, among: int) -> float:
    """Inverse document frequency, in the form that is never negative."""
    return float(np.log1p((among - found + 0.5) / (found + 0.5)))


def saturated(counts: Floats, lengths: Floats) -> Floats:
    """BM25's worth of a term's count in each text, where one mention in an average text is 1."""
    half = _K1 * (1 - _B + _B * lengths / max(lengths.sum() / max(len(lengths), 1), 1))
    return counts * (_K1 + 1) / (counts + half)


def standard(values: Floats) -> Floats:
    """In standard deviations from their mean, so that unlike measures can be added."""
    return np.asarray((values - values.mean()) / (values.std() + 1e-9))


class WordIndex:
    """Where each term stands. A *position* counts the words of all the texts, in order."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.size = len(texts)
        self._word_ids, self._words, self.lengths = _word_stream(texts)
        stems = list(map(term, self._word_ids))
        self.stems = list(dict.fromkeys(stems))
        self.term_ids = {stem: number for number, stem in enumerate(self.stems)}
        self.spelling = dict(zip(stems[::-1], reversed(self._word_ids), strict=True))  # the first

        self.terms = np.array([self.term_ids[stem] for stem in stems], np.int32)[self._words]
        self.text_of = np.repeat(np.arange(self.size, dtype=np.int32), self.lengths)
        self.first_word = np.concatenate([[0], np.cumsum(self.lengths)])
        narrow = self.terms.astype(np.min_scalar_type(len(self.stems)))  # 16 bits sort by radix
        self._order = np.argsort(narrow, kind="stable")
        self.counts = np.bincount(self.terms, minlength=len(self.stems))
        self._bounds = np.concatenate([[0], np.cumsum(self.counts)])
        self.is_content = np.array(list(map(is_content, self.stems)), bool)
        content = self.text_of[self.is_content[self.terms]]
        self.content_lengths = np.bincount(content, minlength=self.size).astype(float)

    def positions(self, stem: str) -> Ints:
        """The places of a term, in order. A name such as "May" keeps its case."""
        if is_name(stem):
            found: Ints = self.positions(term(stem))
            found = found[self._words[found] == self._word_ids.get(stem, -1)]
            return found if len(stem) > 1 else np.setdiff1d(found, self.first_word)
        if (number := self.term_ids.get(stem)) is None:
            return self._order[:0]
        return self._order[self._bounds[number] : self._bounds[number + 1]]

    def texts_with(self, *phrase: str) -> Ints:
        """For each mention of a term, or of several side by side, the text that has it."""
        found = self.positions(phrase[0])
        for distance, stem in enumerate(phrase[1:], 1):
            following = self.terms.take(found + distance, mode="clip")
            found = found[following == self.term_ids.get(stem, -1)]
        return self.text_of[found].astype(np.intp)

    def count(self, stem: str) -> Floats:
        """How often each text has a term."""
        return np.bincount(self.texts_with(stem), minlength=self.size).astype(float)

    def bm25(self, stem: str) -> Floats:
        """One term's part in each text's score."""
        counts = self.count(stem)
        weight = idf(int(np.count_nonzero(counts)), self.size)
        return weight * saturated(counts, self.content_lengths)

    def spelt_like(self, stem: str) -> dict[str, float]:
        """Other terms that may be the same word, derived or misspelt, and how alike each is."""
        shared = Counter(t for triple in _triples(stem) for t in self._by_triple.get(triple, ()))
        likeness = {t: 2 * n / (len(stem) + len(t)) for t, n in shared.items() if n > 1}
        return {t: alike for t, alike in likeness.items() if alike >= _ALIKE and t != stem}

    @cached_property
    def _by_triple(self) -> dict[str, list[str]]:
        by_triple: dict[str, list[str]] = defaultdict(list)
        for stem in self.stems:
            for triple in _triples(stem):
                by_triple[triple].append(stem)
        return by_triple


def _word_stream(texts: Sequence[str]) -> tuple[dict[str, int], NDArray[np.int32], Ints]:
    """A number for each distinct word, the texts in those numbers, and each text's length.

    Many texts are cut at once, with a word between them that none of them has.
    """
    divider = "0qz0"
    while True:
        ids: dict[str, int] = defaultdict(count().__next__)
        ids[divider] = -1
        batches = [np.zeros(0, np.int32)]
        for first in range(0, len(texts), _BATCH):
            found = cased_words(f" {divider} ".join([*texts[first : first + _BATCH], ""]))
            batches.append(np.fromiter(map(ids.__getitem__, found), np.int32, len(found)))
        stream = np.concatenate(batches)
        if len(ends := np.flatnonzero(stream < 0)) == len(texts):
            del ids[divider]
            return dict(ids), stream[stream >= 0], np.diff(ends, prepend=-1) - 1
        divider *= 2


def _triples(stem: str) -> list[str]:
    padded = f"#{stem}#"
    return sorted({padded[at : at + 3] for at in range(len(stem))}) if stem.isalpha() else []
