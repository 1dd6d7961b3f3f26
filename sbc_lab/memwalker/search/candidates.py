"""The few passages that are scored in full, and where the question's words and meaning are in them.

Every array here has a column for each *unit* of those passages, in reading order.
"""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbc_lab.llm.onnx_encoder import Encoded
from sbc_lab.memwalker.search.english import ASKED_IN_ENGLISH, LOOKS_LIKE
from sbc_lab.memwalker.search.index import Index
from sbc_lab.memwalker.search.meaning import Similarity, TextEncoder
from sbc_lab.memwalker.search.query import Query
from sbc_lab.memwalker.search.terms import NOT, content_terms, plainly, term_spans
from sbc_lab.memwalker.search.words import Floats, Ints, Mask, standard
from sbc_lab.text.sentences import cells

_ASIDE = re.compile(r"\(.*?\)")  # as in "Net income (loss)"
_SAMPLE = 12  # passages that tell the language
SHORTLIST = 60  # passages; encoding them takes about half a second


class Asked:
    """A question, and what can be said quickly of every passage.

    `meaning` is None if there is no encoder, or if the question and the passages that have its
    words are in a language that the encoder does not know, since it would then only mislead.
    `in_view` marks the passages of the documents that are asked, which are "the text" here.
    """

    def __init__(
        self, index: Index, query: Query, encoder: TextEncoder | None, in_view: Mask
    ) -> None:
        self.index, self.query, self.in_view = index, query, in_view
        self.stems = list(query.weights)
        self.weight = sum(query.weights.values())
        self.shares: Floats = np.array(list(query.weights.values())) / (self.weight or 1)
        self.bm25 = index.bm25(query.weights)
        suits = encoder and (ASKED_IN_ENGLISH.search(query.text) or encoder.reads(self._sample()))
        self.meaning = index.meaning(encoder) if encoder and suits else None
        self._compared: dict[int, Similarity] = {}

    def _sample(self) -> str:
        layout, best = self.index.layout, np.argsort(-(self.bm25 + 1) * self.in_view, kind="stable")
        return " ".join(layout.texts[unit] for p in best[:_SAMPLE] for unit in layout.passages[p])

    @cached_property
    def nowhere(self) -> Mask:
        """For each term, whether neither the text nor a title has it."""
        counts = (self.index.count(stem)[self.in_view] for stem in self.stems)
        return np.array([not own.any() for own in counts], bool)

    @cached_property
    def encoded(self) -> Encoded:
        assert self.meaning
        return self.meaning.encoder.encode([plainly(self.query.text)], query=True)[0]

    @cached_property
    def tokens_of(self) -> Mask:
        """For each term, which of the encoder's tokens are in its word."""
        starts = self.encoded.starts
        found = np.zeros((len(self.stems), len(starts)), bool)
        for own, start, end in term_spans(plainly(self.query.text)):
            rows = [stem in own and stem in self.query.keywords for stem in self.stems]
            found[rows] |= (start <= starts) & (starts < end)
        return found

    @cached_property
    def token_shares(self) -> Floats:
        """For each token, its share of the keywords' weight. With no keyword, all are alike."""
        shares = (self.shares / np.maximum(self.tokens_of.sum(axis=1), 1)) @ self.tokens_of
        shares += not shares.any()
        return np.asarray(shares / max(shares.sum(), 1e-9))

    def similarities(self, passages: list[int]) -> list[Similarity]:
        assert self.meaning
        new = [passage for passage in passages if passage not in self._compared]
        self._compared.update(zip(new, self.meaning.compare(self.encoded, new), strict=True))
        return [self._compared[passage] for passage in passages]

    @cached_property
    def rough_similarity(self) -> Floats:
        assert self.meaning
        return self.meaning.rough_similarity(self.encoded)

    @cached_property
    def spelt_alike(self) -> Floats:
        """For each passage, the share of the question that it has only in another spelling."""
        found = np.zeros(self.index.size)
        for stem, share in zip(self.stems, self.shares, strict=True):
            likeness = np.zeros(self.index.size)
            for other, alike in self.index.words.spelt_like(stem).items():
                likeness = np.maximum(likeness, alike * (self.index.count(other) > 0))
            found += share * likeness * (self.index.count(stem) == 0)
        return found

    def shortlist(self, allowed: Mask, *, fill: bool = False) -> list[int]:
        """The likeliest of the allowed passages. A text that is repeated is taken once.

        By words alone, one with no word of the question is taken only to `fill` a spare place.
        """
        if self.meaning is None:
            scores = self.bm25 + self.weight * self.spelt_alike / 2
            allowed = allowed & (fill | (scores > 0))
        elif allowed.sum() > SHORTLIST:
            scores = standard(self.bm25) / 2 + standard(self.rough_similarity)
        else:
            scores = self.bm25
        layout, distinct = self.index.layout, dict[str, int]()
        for passage in np.flatnonzero(allowed)[np.argsort(-scores[allowed], kind="stable")]:
            units = layout.passages[passage]
            text = " ".join([*layout.titles_of(passage), *layout.texts[units.start : units.stop]])
            distinct.setdefault(" ".join(text.split()), int(passage))
            if len(distinct) == SHORTLIST:
                break
        return list(distinct.values())


class CandidateUnits:
    def __init__(self, asked: Asked, passages: Iterable[int]) -> None:
        self.asked, self.query, self.index = asked, asked.query, asked.index
        self.layout, self.words = asked.index.layout, asked.index.words
        self.passages: Ints = np.array(sorted(set(passages)), np.intp)
        runs = [self.layout.passages[passage] for passage in self.passages]
        self.units: Ints = np.concatenate([np.arange(run.start, run.stop) for run in runs])
        self.owner: Ints = np.repeat(np.arange(len(runs)), list(map(len, runs)))  # by position
        self.firsts: Ints = np.searchsorted(self.owner, np.arange(len(runs)))
        self.texts = [self.layout.texts[unit] for unit in self.units]
        self._above = np.array([self.layout.above[unit] for unit in self.units])
        self._hits = [self.words.texts_with(stem) for stem in asked.stems]

    def spread(self, by_passage: NDArray[Any]) -> NDArray[Any]:
        """Values for all the text's passages, as values for the units here."""
        return by_passage[self.passages][self.owner]

    def best_of_passage(self, values: NDArray[Any]) -> NDArray[Any]:
        """For each unit, the greatest value in its passage."""
        return np.asarray(np.maximum.reduceat(values, self.firsts, axis=-1))[..., self.owner]

    def pooled(self, points: Floats) -> Floats:
        """For each passage, the points whose odds are those of its units together."""
        return np.logaddexp.reduceat(points, self.firsts)

    def has(self, hits: Ints) -> Mask:
        """Whether each unit is among some hits. A row counts with its header and its label."""
        return np.asarray(_among(np.array([self.units, *self._above[:, 2:].T]), hits).any(axis=0))

    # Where the question's terms are: a row for each term.

    @cached_property
    def in_unit(self) -> Mask:
        return self._by_term(map(self.has, self._hits))

    @cached_property
    def in_titles(self) -> Mask:
        return self._by_term(self.spread(self.index.titles.count(s)) > 0 for s in self.asked.stems)

    @cached_property
    def in_context(self) -> Mask:
        """In the unit, its titles, or the two sentences before it, to which it may refer back."""
        found, sections = self.in_unit | self.in_titles, self.layout.section_of
        for before in (np.maximum(self.units - 1, 0), np.maximum(self.units - 2, 0)):
            near = self._by_term(_among(before, hits) for hits in self._hits)
            is_prose = (sections[before] == sections[self.units]) & ~self.layout.in_table[before]
            found |= near & is_prose & self._carries_over
        return np.asarray(found)

    @cached_property
    def in_passage(self) -> Mask:
        return np.asarray(self.best_of_passage(self.in_unit) | self.in_titles)

    @cached_property
    def in_leaf(self) -> Mask:
        leaves = self.layout.leaf_of
        found = self._by_term(_among(leaves[self.units], leaves[hits]) for hits in self._hits)
        return np.asarray(found | self.in_passage)

    @cached_property
    def label_shares(self) -> Floats:
        shares = np.zeros(len(self.units))
        for at in np.flatnonzero(self.layout.kinds[self.units] == "row"):
            label = _ASIDE.sub("", next(filter(None, cells(self.texts[at])), ""))
            stems = [stem for stem in content_terms(label) if not stem.isdigit()]
            if stems and LOOKS_LIKE["figure"].search(self.texts[at]):
                shares[at] = sum(stem in self.query.keywords for stem in stems) / len(stems)
        return shares

    @property
    def echoes(self) -> Mask:
        """The titles that only repeat the question, and so cannot answer it.

        Those are a heading with no other word, and a header whose rows have more of the question.
        """
        asked = self.in_unit.sum(axis=0)
        label = 2 * (self.layout.kinds[self.units] == "caption")  # words, as in "Table 1"
        own = self.words.content_lengths[self.units] - label
        heading = self.layout.is_heading[self.units] & (asked >= own)
        header = (self.layout.kinds[self.units] == "header") & (asked < self.best_of_passage(asked))
        return np.asarray(heading | header)

    @property
    def _carries_over(self) -> Mask:
        """A negation turns its own sentence, and says nothing of the next."""
        return np.array([stem != NOT for stem in self.asked.stems], bool)[:, None]

    def _by_term(self, rows: Iterable[Mask]) -> Mask:
        return np.array(list(rows), bool).reshape(len(self.asked.stems), len(self.units))

    @cached_property
    def similarity(self) -> Similarity:
        """A heading or header counts as a title even where it is part of the unit's own passage."""
        by_passage = self.asked.similarities(self.passages.tolist())
        found = Similarity(*(np.concatenate(parts, -1) for parts in zip(*by_passage, strict=True)))
        for above in self._above.T:
            at = np.searchsorted(self.units, above)
            inside = (self.units[at] == above) & (self.owner[at] == self.owner)
            np.maximum(found.in_titles, found.in_unit[:, at] * inside, out=found.in_titles)
        return found

    @cached_property
    def match(self) -> Floats:
        """For each of the question's tokens, its best cosine in the unit's passage or titles."""
        own = self.best_of_passage(self.similarity.in_unit)
        return np.asarray(np.maximum(own, self.similarity.in_titles))


def _among(values: Ints, ascending: Ints) -> Mask:
    return np.searchsorted(ascending, values, "right") > np.searchsorted(ascending, values)
