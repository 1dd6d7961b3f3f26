"""A causal model in a predictor's terms: tokens spelled as words, and texts of any length.

A text longer than the window is read in *strides* of half a window, each with as much text before
it as fits. So every token has at least half a window of context, and the same context whether it
is predicted alone, scored with the rest, or written.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from sbc_lab.common.arrays import Floats, Ints, run_starts
from sbc_lab.common.errors import InputError, brief
from sbc_lab.common.progress import progress
from sbc_lab.llm.causal import CausalModel
from sbc_lab.sbc.corpus.corpus import Corpus
from sbc_lab.sbc.corpus.cut_text import CutText
from sbc_lab.sbc.corpus.tokenizing import Cutter, Tokenize
from sbc_lab.sbc.dictionary.dictionary import Dictionary
from sbc_lab.sbc.evaluation.held_out import Answered, as_words
from sbc_lab.sbc.geometry.ranking import best_of_rows
from sbc_lab.sbc.prediction.generation import Sampler, endings_of
from sbc_lab.text.sources import as_documents
from sbc_lab.text.tokenizer import Subwords, SubwordTokenizer

if TYPE_CHECKING:
    from sbc_lab.sbc.prediction.generation import Sampler, endings_of
from sbc_lab.text.sources import Texts

LONGEST_STRIDE = 512  # a stride holds every token's probability at each of its places


class Network:
    """A token's entry in `dictionary` is its id in the model. This is an `Answerer`."""

    name = "neural"
    corpus = None

    def __init__(self, model: CausalModel) -> None:
        subwords = Subwords.of(model.tokenizer)
        assert subwords is not None
        self.model, self.tokenizer = model, SubwordTokenizer(subwords)
        self.cutter = Cutter(self.tokenizer, sentences=False)
        spellings = {number: spelling for spelling, number in subwords.ids.items()}
        tokens = [spellings.get(n, f"<unused {n}>") for n in range(model.vocabulary_size)]
        self.dictionary = Dictionary.without_vectors(tokens)
        self._room = model.window - len(model.prefix)
        if self._room < 2:
            raise InputError(f"window={model.window} leaves no room for a token and its context")
        self._stride = min(self._room // 2, LONGEST_STRIDE)

    def encode(self, words: Sequence[str]) -> Ints:
        ids = self.dictionary.encode(words)
        if (ids < 0).any():
            raise InputError(
                f"{brief(words[int(ids.argmin())])} is not a token of {self.model.name}: "
                "give the text as a string, or cut it with neural.tokenizer"
            )
        return ids

    def context(self, words: Sequence[str]) -> list[int]:
        """The ids of the words that the model reads to predict the next."""
        ids: list[int] = self.encode(words[self._first_read(len(words)) :]).tolist()
        return ids

    def log_probabilities(self, words: Sequence[str]) -> np.ndarray:
        """Every token's log-probability after some words."""
        return np.asarray(self.model.log_probabilities(self.context(words), 1)[0])

    def sampler(
        self, length: int, temperature: float, seed: int, stop: str | Iterable[str] | None
    ) -> Sampler:
        """One that also stops where the model ends a text."""
        endings = endings_of(stop, self.tokenizer, self.dictionary)
        return Sampler(self.dictionary, length, temperature, seed, endings, self.model.ends)

    def probabilities(self, words: Sequence[str]) -> Floats:
        return np.asarray(np.exp(self.log_probabilities(words), dtype=float))

    def strides(self, ids: Ints, starts: Ints, stops: Ints) -> Iterator[tuple[slice, np.ndarray]]:
        """Every token's log-probability after each `ids[start:stop]`, a slice of them at a time.

        The queries must come as they do in a text: by document, and each a token longer.
        """
        lengths = stops - starts
        stride = np.where(lengths > 0, lengths // self._stride, -1)  # an empty query stands alone
        bounds = np.flatnonzero(run_starts(starts) | run_starts(stride)).tolist()
        for first, stop in progress(
            list(pairwise([*bounds, len(stops)])), self.model.name, unit="window"
        ):
            start = starts[first] + self._first_read(int(lengths[first]))
            read = ids[start : stops[stop - 1]].tolist()
            yield slice(first, stop), self.model.log_probabilities(read, stop - first)

    def _first_read(self, length: int) -> int:
        """Of a query of this length, the first token that is within the window."""
        return max((length // self._stride + 1) * self._stride - self._room, 0)

    def check_tokenizer(self, tokenizer: Tokenize) -> None:
        """Refuse a corpus's tokenizer, unless it has the model's tokens."""
        ours = self.tokenizer.subwords.ids
        if not isinstance(tokenizer, SubwordTokenizer) or tokenizer.subwords.ids != ours:
            raise InputError(
                f"the corpus was cut by {brief(tokenizer, 80)}, whose words are not the tokens of "
                f"{self.model.name}: make it with Corpus(documents, tokenizer=neural.tokenizer)"
            )

    def cut(self, source: Texts | Corpus) -> CutText:
        if isinstance(source, Corpus):
            self.check_tokenizer(source.tokenizer)
            return source.cut_documents(source).without_markers()
        texts = as_documents(source)
        return self.cutter.cut_texts((t.text for t in texts), [t.name for t in texts])

    def as_words(self, source: object) -> CutText | None:
        return as_words(source, self.dictionary, self.cutter.cut, sentences=False)

    def answer(self, text: CutText, starts: Ints, stops: Ints, top: int) -> Iterator[Answered]:
        ids = self.encode(text.words)
        truth = ids[stops]
        logarithms, best = np.empty(len(stops)), np.empty((len(stops), top), dtype=np.int64)
        for part, rows in self.strides(ids, starts, stops):
            logarithms[part] = rows[np.arange(len(rows)), truth[part]]
            if top:
                best[part] = best_of_rows(rows, np.zeros(len(rows)), top)
        yield Answered(
            places=stops,
            known=np.ones(len(stops), dtype=bool),
            probability=np.exp(logarithms),
            right=best == truth[:, None],
            word=self.dictionary.spellings[best[:, :1].ravel()],
        )
