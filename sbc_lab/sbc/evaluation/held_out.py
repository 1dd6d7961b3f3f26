"""A text put to a predictor word by word, each with all of its document before it as the query."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from sbc_lab.common.arrays import Floats, Ints, expand, owners, slices
from sbc_lab.common.errors import InputError
from sbc_lab.common.progress import progress
from sbc_lab.sbc.corpus.corpus import Corpus
from sbc_lab.sbc.corpus.cut_text import CutText, Documents
from sbc_lab.sbc.corpus.search import Matches, Queries
from sbc_lab.sbc.corpus.vocabulary import END, START
from sbc_lab.sbc.evaluation.overlap import warn_of_overlap
from sbc_lab.sbc.rules.base import Batch, Rule

if TYPE_CHECKING:
    from collections.abc import Callable, Container

    from sbc_lab.text.sources import Texts

POSITIONS_AT_ONCE = 250_000


class Answered(NamedTuple):
    """What a predictor made of the words at some `places` of a text."""

    places: Ints
    known: np.ndarray  # whether the true word is one that the predictor can choose
    probability: Floats  # of the true word; NaN under a rule without probabilities
    right: np.ndarray  # a column for each of the best words: whether it is the true one
    word: np.ndarray  # the best word, or None; empty if no best words were asked for
    matches: Matches | None = None  # these two only from a predictor that has a corpus
    ids: Ints | None = None


class Answerer(Protocol):
    """A predictor with its settings fixed: all that `evaluate` and `score` need of one."""

    @property
    def name(self) -> str: ...

    @property
    def corpus(self) -> Corpus | None: ...

    def cut(self, source: Texts | Corpus) -> CutText: ...

    def as_words(self, source: object) -> CutText | None:
        """A list of single words as one text, and None for anything else."""

    def answer(self, text: CutText, starts: Ints, stops: Ints, top: int) -> Iterator[Answered]:
        """Predict `text.words[stop]` from `text.words[start:stop]`, for each pair."""


class RuleAnswerer(NamedTuple):
    """A rule on a corpus, with a window."""

    corpus: Corpus
    window: int | None
    rule: Rule

    @property
    def name(self) -> str:
        return self.rule.name

    def cut(self, source: Texts | Corpus) -> CutText:
        return self.corpus.cut_documents(source)

    def as_words(self, source: object) -> CutText | None:
        corpus = self.corpus
        return as_words(source, corpus.knowledge.ids, corpus.cut, corpus.sentences)

    def answer(self, text: CutText, starts: Ints, stops: Ints, top: int) -> Iterator[Answered]:
        knowledge, dictionary = self.rule.engine.knowledge, self.rule.engine.dictionary
        queries = Queries(text.words, knowledge.encode(text.words), starts, stops)
        matches = Matches.find(knowledge, queries, self.window)
        truth, words = dictionary.encode(text.words)[stops], np.array(text.words, dtype=object)
        for part in progress(slices(len(stops), POSITIONS_AT_ONCE), "Predicting", unit="batch"):
            at, found = stops[part], matches.take(part)
            answers = self.rule.answer(
                Batch(queries.take(part), self.window, found, top, truth[part])
            )
            best, probability = answers.words(dictionary), answers.probability
            yield Answered(
                places=at,
                known=truth[part] >= 0,
                probability=np.full(len(at), np.nan) if probability is None else probability,
                right=best == words[at, None],
                word=best[:, :1].ravel(),
                matches=found,
                ids=queries.ids[at],
            )


def questions(text: CutText, *, first_words: bool) -> tuple[Ints, Ints]:
    """Where each query starts and stops in `text.words`.

    A document's first word has an empty query, and is asked for only with `first_words`. The
    marker of a sentence's start is always given.
    """
    skipped = int(text.documents.sentence_counts is not None or not first_words)
    asked = np.maximum(text.lengths - skipped, 0)
    return text.starts[owners(asked)], expand(text.starts + skipped, text.starts + skipped + asked)


def described(text: CutText, places: Ints) -> tuple[list[str], list[str], Ints]:
    """The words at some places, with their documents' names and their positions there."""
    documents, positions = text.locate(places)
    words = list(map(text.words.__getitem__, places.tolist()))
    return words, text.documents.named(documents), positions


def read_held_out(source: Texts | Corpus, answerer: Answerer) -> CutText:
    """The words to evaluate on, with a warning if the predictor's corpus has seen them."""
    text = answerer.cut(source)
    if not (text.lengths > 1).any():
        raise InputError("nothing to evaluate: no held-out document has two words or more")
    if answerer.corpus is not None:
        warn_of_overlap(text, answerer.corpus)
    return text


def as_words(
    source: object, vocabulary: Container[str], cut: Callable[[str], list[str]], sentences: bool
) -> CutText | None:
    """A list of single words is one text, as in a query, and not so many documents."""
    if not isinstance(source, list | tuple) or not _are_words(source, vocabulary, cut):
        return None
    segments = [list(source)]
    if sentences:
        runs = groupby(source, lambda word: word in (START, END))
        segments = [[START, *words, END] for is_marker, words in runs if not is_marker]
    lengths = np.array(list(map(len, segments)), dtype=np.int64)
    counts = np.array([len(segments)]) if sentences else None
    words = list(chain.from_iterable(segments))
    return CutText(words, lengths, Documents(lambda: ["text 1"], lengths, counts))


def _are_words(
    items: Sequence[object], vocabulary: Container[str], cut: Callable[[str], list[str]]
) -> bool:
    """Text without spaces, such as Chinese, shows itself by being cut into several words."""
    strings = [item for item in items if isinstance(item, str)]
    if len(items) < 2 or len(strings) < len(items):
        return False
    new = [item for item in strings if item not in vocabulary]
    if any(len(item.split()) > 1 for item in new):
        return False
    return 2 * sum(len(cut(item)) > 1 for item in new) <= len(items)
