"""`Corpus`: documents, tokenised and indexed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from sbc_lab.common.arrays import Ints
from sbc_lab.common.display import counted
from sbc_lab.common.errors import InputError, brief, warn, whole_number
from sbc_lab.sbc.corpus import indexing
from sbc_lab.sbc.corpus.cut_text import CutText
from sbc_lab.sbc.corpus.knowledge_base import KnowledgeBase
from sbc_lab.sbc.corpus.phrases.occurrences import count_phrase, count_phrases
from sbc_lab.sbc.corpus.search import Queries
from sbc_lab.sbc.corpus.tokenizing import Cutter, Query, Tokenize, checked_tokenizer, kind_of

if TYPE_CHECKING:
    from concurrent.futures import Executor

    import pandas as pd

    from sbc_lab.common.storage import StrPath
    from sbc_lab.sbc.corpus.phrases.similar import WordVectors
    from sbc_lab.sbc.corpus.phrases.trace import Trace
    from sbc_lab.text.document import Document
    from sbc_lab.text.sources import Texts

__all__ = ["Corpus", "Query"]


class Corpus:
    """The text that SBC searches. No context reaches from one document into the next.

    `documents` is one or many of: a `Document`, a string of text, a `Path`; or a pandas Series.
    `tokenizer` is a `Tokenizer` (the default) or any function from a string to its words.
    Queries go through the same one. With `sentences=True` no context or phrase crosses a
    sentence's end, and that end can be predicted, as the word "</s>".
    """

    knowledge: KnowledgeBase
    tokenizer: Tokenize
    sentences: bool
    cut: Callable[[str], list[str]]
    join: Callable[[Sequence[str]], str]
    prompt_words: Callable[[Query], list[str]]
    query_words: Callable[[Query], list[str]]

    def __init__(
        self, documents: Texts, *, tokenizer: Tokenize | None = None, sentences: bool = False
    ) -> None:
        from sbc_lab.text.sources import as_documents

        cutter, texts = Cutter(checked_tokenizer(tokenizer), sentences), as_documents(documents)
        names = [text.name for text in texts]
        self._set(indexing.index(_segmented(texts, cutter), names, sentences), cutter.tokenizer)

    def _set(self, knowledge: KnowledgeBase, tokenizer: Tokenize) -> None:
        self.knowledge, self.tokenizer, self.sentences = knowledge, tokenizer, knowledge.sentences
        self._cutter = cutter = Cutter(tokenizer, knowledge.sentences)
        self.cut, self.prompt_words = cutter.cut, cutter.prompt_words
        self.query_words = cutter.query_words if self.sentences else cutter.words
        self.join = knowledge.join = cutter.join
        knowledge.label = cutter.label

    @classmethod
    def _of(cls, knowledge: KnowledgeBase, tokenizer: Tokenize) -> Corpus:
        corpus = cls.__new__(cls)
        Corpus._set(corpus, knowledge, tokenizer)
        return corpus

    @classmethod
    def from_tokens(cls, documents: Iterable[Sequence[str]]) -> Corpus:
        """Index words as they are, a list for each document. String queries split on spaces."""
        if not isinstance(documents, Iterable):
            raise InputError(f"from_tokens takes a list of lists of words, not {brief(documents)}")
        lists = []
        for words in documents:
            if isinstance(words, str | bytes) or not isinstance(words, Iterable):
                raise InputError(
                    f'from_tokens takes a list for each document, as in [["a", "b"]], '
                    f"but found {brief(words)}"
                )
            lists.append([words if isinstance(words, list) else list(words)])
        names = [f"document {number}" for number in range(1, len(lists) + 1)]
        return cls._of(indexing.index(lists, names, sentences=False), str.split)

    @classmethod
    def build(
        cls,
        paths: StrPath | Iterable[StrPath],
        folder: StrPath,
        *,
        tokenizer: Tokenize | None = None,
        shard_tokens: int = 10_000_000,
        executor: Executor | None = None,
        encoding: str | None = None,
        boilerplate: bool = False,
        column: str | None = None,
        sentences: bool = False,
        overwrite: bool = False,
    ) -> Corpus:
        """Index files, folders or globs of any size into shards in `folder`, and open them.

        Memory is bounded by `shard_tokens`. After an interruption, the same call goes on from
        the work that is done. An `executor`'s workers must see `folder` at the same path.
        `encoding`, `boilerplate` and `column` are those of `read_documents`, and `overwrite`
        is that of `save`.
        """
        from sbc_lab.common.storage import as_folder
        from sbc_lab.sbc.corpus.disk import build, store
        from sbc_lab.sbc.corpus.disk.folder import writing

        cutter, place = Cutter(checked_tokenizer(tokenizer), sentences), as_folder(folder)
        if whole_number(shard_tokens, "shard_tokens") > build.MAX_SHARD_TOKENS:
            raise InputError(f"shard_tokens can be at most {build.MAX_SHARD_TOKENS:,}")
        documents = build.streamed(paths, column, encoding, boilerplate)
        with writing(place):
            build.build(documents, place, cutter, shard_tokens, executor, overwrite)
            return cls._of(*store.load(place, cutter.tokenizer))

    @classmethod
    def load(cls, folder: StrPath, *, tokenizer: Tokenize | None = None) -> Corpus:
        """Check and memory-map a saved corpus. One made with a function needs it again."""
        from sbc_lab.common.storage import as_folder
        from sbc_lab.sbc.corpus.disk.store import load

        return cls._of(*load(as_folder(folder), tokenizer))

    def save(self, folder: StrPath, *, overwrite: bool = False) -> None:
        """Write the index to `folder`. An index already there stays whole until this one is.

        If that one has a document that this one lacks, it is replaced only with `overwrite`.
        """
        from sbc_lab.common.storage import as_folder
        from sbc_lab.sbc.corpus.disk.store import save

        save(as_folder(folder), self.knowledge, self.tokenizer, overwrite)

    def add(self, documents: Texts) -> Corpus:
        """A new corpus, in memory, of these documents after the ones that this one has."""
        from sbc_lab.text.sources import as_documents

        texts = as_documents(documents, first=len(self.knowledge.documents.words) + 1)
        names = [text.name for text in texts]
        knowledge = indexing.extend(self.knowledge, _segmented(texts, self._cutter), names)
        return self._of(knowledge, self.tokenizer)

    def count(self, phrase: Query) -> int:
        """How often a phrase occurs, overlaps included. As in `find`, `*` is any one word."""
        if isinstance(phrase, str):
            if "*" in phrase:
                return len(self.word_numbers(phrase))
            return count_phrase(self.knowledge, self.cut(phrase))
        if isinstance(phrase, list | tuple) and phrase and isinstance(phrase[0], list | tuple):
            raise InputError("count takes one phrase; for a list of them, use count_many")
        words = self._cutter.words(phrase)
        if not (count := count_phrase(self.knowledge, words)):
            self._refuse_phrases(words, "to count each of several phrases, use count_many")
        return count

    def count_many(self, phrases: Iterable[Query]) -> pd.Series[int]:
        """Each phrase's count, far quicker than one at a time.

        The index is the phrases or, if they come as a Series, that one's index.
        """
        import pandas as pd

        if isinstance(phrases, str | bytes | pd.DataFrame) or not isinstance(phrases, Iterable):
            raise InputError(f"count_many takes a list of phrases, not {brief(phrases)}")
        given = phrases.tolist() if isinstance(phrases, pd.Series) else list(phrases)
        labels, words, starts, stops = self._cutter.cut_phrases(given)
        cut = Queries(words, self.knowledge.encode_phrase(words), starts, stops)
        counts = count_phrases(self.knowledge, cut)
        if "*" in "".join(labels):
            for at, phrase in enumerate(given):
                if isinstance(phrase, str) and "*" in phrase:
                    counts[at] = self.count(phrase)
        if isinstance(phrases, pd.Series):
            return pd.Series(counts, phrases.index, name="count")
        return pd.Series(counts, pd.Index(labels, dtype=object, name="phrase"), name="count")

    def _refuse_phrases(self, words: list[str], advice: str) -> None:
        """Refuse a phrase where a word is due, unless this corpus has words with spaces in them."""
        several = [word for word in words if len(word.split()) > 1]
        if several and not any(len(word.split()) > 1 for word in self.knowledge.words):
            raise InputError(
                f"a list is the words of one phrase, and {brief(several[0])} is no word: {advice}"
            )

    @property
    def documents(self) -> pd.DataFrame:
        """A row a document: `document` (its name), `words`."""
        from sbc_lab.sbc.corpus.phrases import tables

        return tables.documents(self.knowledge)

    def find(
        self, pattern: Query, *, similar: WordVectors | None = None, limit: int | None = None
    ) -> pd.DataFrame:
        """Every occurrence in order: `document`, `position`, `before`, `match`, `after`.

        In a string, `*` stands for any one word; a list of words is taken as it is. With a
        `Dictionary` as `similar`, each word may also be one of its near neighbours, and the rows
        are ranked by a further column, `similarity`. `limit` keeps the first rows.
        """
        from sbc_lab.sbc.corpus.phrases import tables

        limit = None if limit is None else whole_number(limit, "limit", least=0)
        found = tables.concordance(self.knowledge, self._pattern(pattern), similar, limit)
        if found.empty and limit != 0 and kind_of(self.tokenizer) == "subwords":
            spaced = f" {pattern}"
            if isinstance(pattern, str) and len(self.word_numbers(spaced)):
                warn(
                    f"{brief(pattern)} is not found, but {brief(spaced)} is: "
                    "the space before a word is part of its first subword"
                )
        return found

    def search(
        self,
        *,
        all_of: Iterable[Query] = (),
        any_of: Iterable[Query] = (),
        none_of: Iterable[Query] = (),
    ) -> pd.DataFrame:
        """The documents with all, any and none of some patterns: `document`, `matches`.

        `matches` counts the patterns' occurrences, and the document with the most comes first.
        """
        from sbc_lab.sbc.corpus.phrases import tables

        groups = []
        for name, group in (("all_of", all_of), ("any_of", any_of), ("none_of", none_of)):
            if not isinstance(group, Iterable):
                raise InputError(f"{name} takes a list of phrases, not {brief(group)}")
            groups.append(list(map(self._pattern, [group] if isinstance(group, str) else group)))
        if not any(groups):
            raise InputError("search needs a phrase in all_of, any_of or none_of")
        return tables.search(self.knowledge, *groups)

    def ngrams(self, n: int, *, top: int | None = 20) -> pd.DataFrame:
        """The `top` commonest phrases of `n` words, or all for None: `ngram`, `count`."""
        from sbc_lab.sbc.corpus.phrases import tables

        top = None if top is None else whole_number(top, "top")
        return tables.ngrams(self.knowledge, whole_number(n, "n"), top)

    def trace(self, text: Texts | Corpus | CutText, *, min_words: int = 5) -> Trace:
        """Find each stretch of `min_words` or more of a text that stands in the corpus."""
        from sbc_lab.sbc.corpus.phrases.trace import Trace

        min_words = whole_number(min_words, "min_words")
        cut = self.cut_documents(text).without_markers()
        if not cut.words:
            raise InputError("nothing to trace: the text holds no words")
        if isinstance(text, list | tuple) and cut.lengths.max() == 1 < min(len(text), min_words):
            raise InputError(
                "trace takes a list as documents, and these have a word each: join them"
            )
        return Trace(self.knowledge, cut, min_words)

    def word_numbers(self, pattern: Query) -> Ints:
        """Where a pattern's occurrences start, counting all documents' words from 0."""
        from sbc_lab.sbc.corpus.phrases.patterns import PhrasePattern

        starts = PhrasePattern.exact(self.knowledge, self._pattern(pattern)).starts()
        documents, positions = self.knowledge.locate(starts)
        return self.knowledge.documents.bounds.take(documents) + positions

    def _pattern(self, pattern: Query) -> list[str | None]:
        """A pattern's words, with None for each `*`."""
        from sbc_lab.sbc.corpus.phrases import patterns

        if isinstance(pattern, str):
            return patterns.checked(patterns.parse(pattern, self.cut), pattern)
        words = self._cutter.words(pattern)
        checked = patterns.checked([*words], pattern)
        self._refuse_phrases(words, "give each phrase as a string of its own")
        return checked

    def encode_queries(self, queries: list[Query]) -> tuple[list[str], Queries]:
        """Each query as tokenised and joined, and all of them encoded for a search."""
        if self.sentences:
            queries = [self.query_words(query) for query in queries]
        texts, words, stops = self._cutter.cut_many(queries)
        return texts, Queries.of(self.knowledge, words, stops)

    def cut_documents(self, source: Texts | Corpus | CutText) -> CutText:
        """Other text, cut as this corpus was. A `Corpus` keeps its own words."""
        from sbc_lab.text.sources import as_documents
        from sbc_lab.text.tokenizer import Tokenizer

        if isinstance(source, CutText):
            return source
        if not isinstance(source, Corpus):
            texts = as_documents(source)
            return self._cutter.cut_texts((t.text for t in texts), [t.name for t in texts])
        ours, theirs, knowledge = self.tokenizer, source.tokenizer, source.knowledge
        if isinstance(ours, Tokenizer) and isinstance(theirs, Tokenizer) and ours != theirs:
            raise InputError(
                f"the held-out corpus was cut by {theirs}, but the knowledge base by {ours}: "
                "make it with the same tokenizer, or pass its documents"
            )
        stream = knowledge.stream()
        words = knowledge.spellings[stream[stream > 0]].tolist()
        text = CutText(words, knowledge.lengths, knowledge.documents)
        if self.sentences and not source.sentences:
            raise InputError(
                "the knowledge base is cut into sentences and the other corpus is not: "
                "make it with sentences=True, or pass its documents"
            )
        return text if self.sentences else text.without_markers()

    def __len__(self) -> int:
        """The number of words in all documents."""
        return int(self.knowledge.documents.bounds[-1])

    def __repr__(self) -> str:
        knowledge = self.knowledge
        parts = [counted(len(knowledge.documents.words), "document")]
        if self.sentences:
            parts.append(counted(len(knowledge.lengths), "sentence"))
        parts.append(counted(len(self), "word"))
        parts.append(f"{len(knowledge.counts) - 2 * self.sentences:,} different")
        if len(knowledge.shards) > 1:
            parts.append(f"{len(knowledge.shards):,} shards")
        if knowledge.max_context:
            parts.append(f"contexts of up to {knowledge.max_context} words")
        return f"Corpus({', '.join(parts)})"


def _segmented(documents: list[Document], cutter: Cutter) -> indexing.Segmented:
    from sbc_lab.common.progress import progress

    return (cutter.segments(d.text) for d in progress(documents, "Reading", unit="document"))
