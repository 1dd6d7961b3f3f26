"""What a corpus needs of its tokenizer, which may be anybody's function: to cut and to join.

The tokenizers are imported late, since words that come ready cut, as in a contest, need none.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from functools import partial
from itertools import chain, groupby, pairwise
from typing import Any, Literal, cast

import numpy as np

from sbc_lab.common.arrays import Ints
from sbc_lab.common.errors import InputError, brief
from sbc_lab.sbc.corpus.cut_text import CutText, Documents
from sbc_lab.sbc.corpus.vocabulary import END, START, checked_words

Tokenize = Callable[[str], Iterable[str]]
Query = str | Sequence[str]
Sentences = bool | Literal["lines"]

BLOCK = 1 << 20  # characters that are cut into sentences at a time
_NEXT_SENTENCE = " Then"  # put after a query, to see whether its last sentence is over
_BETWEEN = "0q0z0"  # a word that parts phrases, unless one of them holds it


def checked_tokenizer(tokenizer: Tokenize | None) -> Tokenize:
    from sbc_lab.text.tokenizer import Subwords, SubwordTokenizer, Tokenizer

    if tokenizer is None:
        return Tokenizer()
    if subwords := Subwords.of(tokenizer):
        return SubwordTokenizer(subwords)
    if not callable(tokenizer) or cast(object, tokenizer) is Tokenizer:
        hint = "; for a model's, use Tokenizer.from_pretrained" * isinstance(tokenizer, str)
        raise InputError(
            f"tokenizer must be a Tokenizer() or a function from text to words, "
            f"not {brief(tokenizer)}{hint}"
        )
    return tokenizer


def kind_of(tokenizer: Tokenize) -> Literal["spaces", "default", "subwords", "function"]:
    """All but a function can be saved. A user's subclass of `Tokenizer` counts as a function."""
    if tokenizer is str.split:
        return "spaces"
    from sbc_lab.text.tokenizer import SubwordTokenizer, Tokenizer

    if type(tokenizer) is SubwordTokenizer:
        return "subwords"
    return "default" if type(tokenizer) is Tokenizer else "function"


class Cutter:
    """A tokenizer, and whether documents are cut into sentences first. `cut` gives plain words."""

    def __init__(self, tokenizer: Tokenize, sentences: Sentences) -> None:
        self.by_line = isinstance(sentences, str) and sentences == "lines"
        if not isinstance(sentences, bool) and not self.by_line:
            raise InputError(f'sentences must be True, False or "lines", not {brief(sentences)}')
        self.tokenizer, self.sentences = tokenizer, bool(sentences)
        self._own = kind_of(tokenizer) == "function"
        self.cut = cast(
            Callable[[str], list[str]], partial(_cut, tokenizer) if self._own else tokenizer
        )
        subwords = kind_of(tokenizer) == "subwords"
        self._join = _joiner(tokenizer)
        # A query as a table shows it: token by token, so that markers and marks can be seen.
        self.label: Callable[[Sequence[str]], str] = " ".join
        if subwords:
            from sbc_lab.text.tokenizer.subwords import concatenated

            self.label = concatenated
        # A sentence's first subword is spelled as it is after the sentence before.
        self._space = " " if sentences and subwords else ""

    def join(self, words: Sequence[str]) -> str:
        if self.sentences:
            words = [word for word in words if word != START and word != END]
        return self._join(words).removeprefix(self._space)

    def segments(self, text: str) -> list[list[str]]:
        """A document's words, or its sentences' between their markers."""
        if not self.sentences:
            return [self.cut(text)]
        blocks = sentence_blocks([text], self.by_line)
        return [words for block in blocks for words in self.sentences_of(block)]

    def sentences_of(self, block: str) -> list[list[str]]:
        """Each sentence that holds a word, between its markers."""
        cut = (self._sentence(block[start:end]) for start, end in _spans(block, self.by_line))
        return [[START, *words, END] for words in cut if words]

    def words(self, query: Query) -> list[str]:
        """A string is tokenised; a list is taken to be words already."""
        if isinstance(query, str):
            return self.cut(query)
        if type(query) is not list and (
            isinstance(query, bytes | Mapping | Set) or not isinstance(query, Iterable)
        ):
            raise InputError(f"a query is a string or a list of words, not {brief(query)}")
        return checked_words(query)

    def prompt_words(self, query: Query) -> list[str]:
        """All of a query's words, with their sentences' markers if the corpus has them."""
        if not self.sentences:
            return self.words(query)
        if isinstance(query, str):
            return self._prompt(query)
        words = self.words(query)
        return [START] * (words[:1] != [START]) + words + [START] * (words[-1:] == [END])

    def query_words(self, query: Query) -> list[str]:
        """With sentences, what a prediction is made from: the last one, from its start."""
        words = self.prompt_words(query)
        start = next(at for at in reversed(range(len(words))) if words[at] in (START, END))
        return [START, *words[start + 1 :]]

    def cut_many(self, queries: list[Query]) -> tuple[list[str], list[str], list[int]]:
        """Each query's label, all their words end to end, and where each one's stop."""
        texts: list[str] = []
        words: list[str] = []
        stops = []
        cut, join = self.cut, self.label
        for query in queries:  # no list outlives its turn, which spares the garbage collector
            own = query if type(query) is list else cut(query) if type(query) is str else None
            own = self.words(query) if own is None else own
            try:
                texts.append(join(own))
            except TypeError:
                checked_words(own)
            words += own
            stops.append(len(words))
        return texts, words, stops

    def cut_phrases(self, phrases: list[Query]) -> tuple[list[str], list[str], Ints, Ints]:
        """Each phrase as text, all their words in one list, and where each one's start and stop."""
        if kind_of(self.tokenizer) == "default" and set(map(type, phrases)) == {str}:
            texts = cast(list[str], phrases)
            words = self.cut(f" {_BETWEEN} ".join(texts))  # twice as quick as a call for each
            cuts = np.flatnonzero(np.fromiter(map(_BETWEEN.__eq__, words), bool, len(words)))
            if len(cuts) == len(texts) - 1:
                return texts, words, np.append(0, cuts + 1), np.append(cuts, len(words))
        labels, words, stops = self.cut_many(phrases)
        texts = [p if isinstance(p, str) else text for p, text in zip(phrases, labels, strict=True)]
        bounds = np.array([0, *stops], dtype=np.int64)
        return texts, words, bounds[:-1], bounds[1:]

    def _prompt(self, text: str) -> list[str]:
        """A query's sentences, of which the last is unfinished, and may have no word yet."""
        starts = [start for start, _ in _spans(text + _NEXT_SENTENCE, self.by_line)]
        done = (self._sentence(text[a:b]) for a, b in pairwise(starts))
        marked = chain.from_iterable([START, *words, END] for words in done if words)
        return [*marked, START, *self._sentence(text[starts[-1] :])]

    def _sentence(self, text: str) -> list[str]:
        if "<" in text:
            from sbc_lab.text.sentence_layouts import MARK

            text = MARK.sub(" ", text)
        words = self.cut(self._space + text) if (text := text.strip()) else []
        # A tokenizer of one's own may add the markers itself.
        return [word for word in words if word not in (START, END)] if self._own else words

    def cut_texts(self, texts: Iterable[str], names: list[str]) -> CutText:
        words: list[str] = []
        lengths, counts = [], []
        for text in texts:
            counts.append(len(segments := self.segments(text)))
            for segment in segments:
                words += segment
                lengths.append(len(segment))
        sizes = np.array(lengths, dtype=np.int64)
        sentence_counts = np.array(counts, dtype=np.int64) if self.sentences else None
        return CutText(words, sizes, Documents(names.copy, sizes, sentence_counts))


def marked_sentences(document: list[Any]) -> list[list[str]]:
    """A document that comes cut: as a list of sentences, or as words with or without markers."""
    if not all(isinstance(item, list | tuple) for item in document):
        document = [document]
    runs = (
        run for own in document for run in groupby(checked_words(own), (START, END).__contains__)
    )
    return [[START, *words, END] for are_markers, words in runs if not are_markers]


def sentence_blocks(pieces: Iterable[str], by_line: bool) -> Iterator[str]:
    """A text in blocks of whole sentences, which are the same in whatever pieces it comes."""
    held, size = "", BLOCK
    for piece in pieces:
        held, start = held + piece, 0
        while len(held) - start > size:
            block = held[start : start + size]
            if (end := block.rfind("\n\n")) < size // 2:
                end = _spans(block, by_line)[-2:][0][0]  # the last one's start may be misjudged
            if end:
                yield block[:end]
            start, size = start + end, BLOCK if end else 2 * size
        held = held[start:]
    yield held


def _spans(text: str, by_line: bool) -> list[tuple[int, int]]:
    from sbc_lab.text.sentence_layouts import corpus_sentences

    return corpus_sentences(text, by_line)


def _joiner(tokenizer: Tokenize) -> Callable[[Sequence[str]], str]:
    if tokenizer is str.split:
        return " ".join
    from sbc_lab.text.tokenizer import Tokenizer, join_words

    if not isinstance(tokenizer, Tokenizer):
        return join_words
    # A user's subclass may have a `join` that means something else.
    return (
        partial(Tokenizer.join, tokenizer) if kind_of(tokenizer) == "function" else tokenizer.join
    )


def _cut(tokenizer: Tokenize, text: str) -> list[str]:
    words = tokenizer(text)
    if isinstance(words, str | bytes | Mapping) or not isinstance(words, Iterable):
        raise InputError(f"the tokenizer must return a list of words, not {brief(words)}")
    return checked_words(words)
