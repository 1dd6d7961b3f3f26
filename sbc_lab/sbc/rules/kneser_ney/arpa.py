"""A Kneser-Ney model as an ARPA file: each n-gram's probability and back-off weight, as log10.

A text's first words are predicted by the models of their own lengths, which use raw counts. In
the file, those are the n-grams that begin with <s>. So unless the corpus marks its sentences
itself, every n-gram below the highest order stands twice: as it is, and after <s>.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from sbc_lab.common.arrays import Floats, Ints, slices
from sbc_lab.common.errors import InputError, brief
from sbc_lab.common.progress import progress
from sbc_lab.files.saving import FileKind, saving
from sbc_lab.sbc.corpus.vocabulary import END, START
from sbc_lab.sbc.rules.kneser_ney.chain import Chain
from sbc_lab.sbc.rules.kneser_ney.ngrams import CONTINUATION, NgramTables
from sbc_lab.text.tokenizer import visible

UNKNOWN = "<unk>"
NEVER = 1e-99
LINES_AT_ONCE = 1 << 18
_KIND = FileKind("an ARPA file", (".arpa",), rb"\s*\\data\\")


def write_arpa(ngrams: NgramTables, dictionary_words: list[str], k: int, path: Path) -> None:
    """Write the (k + 1)-gram model over these words."""
    with saving(path, _KIND) as file:
        ngrams.count_up_to(k)
        writer = _Writer(ngrams, dictionary_words, k)
        for text in progress(writer.pieces(), "Writing ARPA", unit="piece"):
            file.write(text.encode(errors="replace"))


class _Writer:
    """An n-gram is a row of ids. Dictionary words that the corpus lacks get further ids."""

    def __init__(self, ngrams: NgramTables, dictionary_words: list[str], k: int) -> None:
        self._ngrams, self._k, knowledge = ngrams, k, ngrams.knowledge
        self._marked = knowledge.sentences
        self._start = knowledge.ids[START] if self._marked else 0
        unused = np.setdiff1d(np.arange(ngrams.size), ngrams.entries)
        words = [*knowledge.words, *(dictionary_words[entry] for entry in unused.tolist())]
        self._spellings = np.array([START, *_checked(words, self._marked)], dtype=object)
        self._entries = np.concatenate([ngrams.entries[:-1], unused])
        self._ids = np.zeros(ngrams.size + 1, dtype=np.int64)
        self._ids[self._entries] = np.arange(len(self._entries))

    def pieces(self) -> Iterator[str]:
        orders = [self._ngrams_of(order) for order in range(1, self._k + 2)]
        if not self._marked:
            shorter = [np.zeros((1, 0), dtype=np.int32), *orders[:-1]]
            started = [np.pad(rows, ((0, 0), (1, 0))) for rows in shorter]
            orders = [np.vstack(pair) for pair in zip(orders, started, strict=True)]
        floor = self._ngrams.unigrams[CONTINUATION, -1]
        special = {UNKNOWN: floor, END: NEVER}
        special = {word: p for word, p in special.items() if word not in self._spellings}
        yield "\\data\\\n"
        for order, rows in enumerate(orders, start=1):
            yield f"ngram {order}={len(rows) + (order == 1) * len(special)}\n"
        for order, rows in enumerate(orders, start=1):
            yield f"\n\\{order}-grams:\n"
            if order == 1:
                yield "".join(f"{np.log10(p):.7g}\t{word}\t0\n" for word, p in special.items())
            for some in slices(len(rows), LINES_AT_ONCE):
                yield self._lines(rows[some])
        yield "\n\\end\\\n"

    def _ngrams_of(self, order: int) -> Ints:
        """Those that are counted, and the contexts that end in a word outside the dictionary."""
        if order == 1:
            return np.arange(1, len(self._entries), dtype=np.int32)[:, None]
        ngrams = self._ngrams
        context, entry = np.divmod(ngrams.tables[order - 2].grams, ngrams.size)
        rows = np.column_stack([self._context_words(order - 1, context), self._ids[entry]])
        if order <= self._k and (self._entries[1:] < 0).any():
            every = np.arange(len(ngrams.tables[order - 1].contexts))
            contexts = self._context_words(order, every)
            rows = np.vstack([rows, contexts[self._entries[contexts[:, -1]] < 0]])
        return np.asarray(rows[rows[:, 0] > 0], dtype=np.int32)

    def _context_words(self, length: int, numbers: Ints) -> Ints:
        words = np.empty((len(numbers), length), dtype=np.int32)
        for place, table in enumerate(reversed(self._ngrams.tables[:length])):
            numbers, words[:, place] = np.divmod(table.contexts[numbers], self._ngrams.radix)
        return words

    def _chain(self, contexts: Ints, raw: np.ndarray) -> Chain:
        """The model that ends in each context. Only the `raw` ones are a model's longest."""
        size, length = contexts.shape
        lengths = length - (contexts[:, :1] == 0).sum(axis=1)
        ids = np.minimum(contexts.ravel(), self._ngrams.knowledge.unknown)
        return self._ngrams.chain_of(ids, np.arange(1, size + 1) * length, lengths, raw)

    def _lines(self, rows: Ints) -> str:
        size, order = rows.shape
        first = rows[:, 0] == self._start
        chain = self._chain(rows[:, :-1], first & (order > 1) | (order > self._k))
        probabilities = chain.probability(np.arange(size), self._entries[rows[:, -1]])
        probabilities[rows[:, -1] == self._start] = NEVER
        columns = [_logs(probabilities), map(" ".join, self._spellings[rows].tolist())]
        if order <= self._k:
            columns.append(_logs(self._backoffs(rows, first)))
        return "\n".join(map("\t".join, zip(*columns, strict=True))) + "\n"

    def _backoffs(self, rows: Ints, first: np.ndarray) -> Floats:
        """By how much each context shrinks a word that never followed it.

        That is the unknown word's probability there, over the one without its first word.
        """
        queries, unknown = np.arange(len(rows)), np.full(len(rows), -1)
        own = self._chain(rows, first | (rows.shape[1] == self._k))
        shorter = self._chain(rows[:, 1:], np.zeros(len(rows), dtype=bool))
        return own.probability(queries, unknown) / shorter.probability(queries, unknown)


def _logs(values: Floats) -> list[str]:
    different, which = np.unique(values, return_inverse=True)
    texts = np.array([f"{log:.7g}" for log in np.log10(different).tolist()], dtype=object)
    return list(texts[which])


def _checked(words: list[str], marked: bool) -> list[str]:
    """The words as the file spells them: a space or a line end in a word is shown by a sign.

    KenLM reads both <unk> and <UNK> as its unknown word, so a corpus can have only one of them.
    """
    if UNKNOWN in words and UNKNOWN.upper() in words:
        raise InputError(
            f"an ARPA file cannot hold the words {UNKNOWN} and {UNKNOWN.upper()} together, as both "
            "mean the unknown word there: spell them one way in the corpus"
        )
    spelled = [
        UNKNOWN if word == UNKNOWN.upper() else visible(word).replace(" ", "␣") for word in words
    ]
    times = Counter(spelled if marked else [START, *spelled])
    for word, spelling in zip(words, spelled, strict=True):
        if times[spelling] > 1 or not re.fullmatch(r"[^ \t\n\r\f\v\0]+", spelling):
            raise InputError(
                f"an ARPA file cannot hold the word {brief(word)}: its words must differ from "
                f"each other and from {START}, and can't be empty or hold white space"
            )
    return spelled
