"""`Corpus`: documents, tokenised and indexed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, overload

from sbc_lab.common.arrays import Ints
from sbc_lab.common.completion import internal
from sbc_lab.common.display import counted
from sbc_lab.common.errors import InputError, brief, warn, whole_number
from sbc_lab.sbc.corpus import indexing
from sbc_lab.sbc.corpus.cut_text import CutText
from sbc_lab.sbc.corpus.knowledge_base import KnowledgeBase
from sbc_lab.sbc.corpus.metadata import Metadata
from sbc_lab.sbc.corpus.phrases import counts
from sbc_lab.sbc.corpus.phrases.patterns import locate_pattern
from sbc_lab.sbc.corpus.phrases.reading import read_pattern
from sbc_lab.sbc.corpus.search import Queries
from sbc_lab.sbc.corpus.tokenizing import (
    Cutter,
    Query,
    Sentences,
    Tokenize,
    checked_tokenizer,
    kind_of,
    marked_sentences,
)

if TYPE_CHECKING:
    from concurrent.futures import Executor

    import pandas as pd

    from sbc_lab.common.storage import StrPath
    from sbc_lab.sbc.corpus.phrases.similar import WordVectors
    from sbc_lab.sbc.corpus.phrases.syntax import Pattern
    from sbc_lab.sbc.corpus.phrases.trace import Trace
    from sbc_lab.text.sources import Texts

__all__ = ["Corpus", "Query"]


@internal("knowledge", "cut", "join", "prompt_words", "query_words")
@internal("word_numbers", "encode_queries", "cut_documents")
class Corpus:
    """The text that SBC searches. No context reaches from one document into the next.

    `documents` is one or many of: a `Document`, a string of text, a `Path`; or a pandas Series;
    or records, as a DataFrame, a Hugging Face data set or any iterable of dicts. `column` names
    the records' text, if that is not evident, and their other fields stay with each document.

    `tokenizer` is a `Tokenizer` (the default) or any function from a string to its words.
    Queries go through the same one. With `sentences=True` no context or phrase crosses a
    sentence's end, and that end can be predicted, as the word "</s>". With `sentences="lines"`
    each line is one sentence, as in the Penn Treebank.
    """

    knowledge: KnowledgeBase
    tokenizer: Tokenize
    sentences: bool
    cut: Callable[[str], list[str]]
    join: Callable[[Sequence[str]], str]
    prompt_words: Callable[[Query], list[str]]
    query_words: Callable[[Query], list[str]]

    def __init__(
        self,
        documents: Texts,
        *,
        column: str | None = None,
        tokenizer: Tokenize | None = None,
        sentences: Sentences = False,
    ) -> None:
        cutter = Cutter(checked_tokenizer(tokenizer), sentences)
        segmented, names, metadata = _read(documents, column, cutter, first=1)
        self._set(indexing.index(segmented, names, cutter.sentences, metadata), cutter)

    def _set(self, knowledge: KnowledgeBase, cutter: Cutter) -> None:
        self.knowledge, self._cutter = knowledge, cutter
        self.tokenizer, self.sentences = cutter.tokenizer, cutter.sentences
        self.cut, self.prompt_words = cutter.cut, cutter.prompt_words
        self.query_words = cutter.query_words if self.sentences else cutter.words
        self.join = knowledge.join = cutter.join
        knowledge.label = cutter.label

    @classmethod
    def _of(cls, knowledge: KnowledgeBase, cutter: Cutter) -> Corpus:
        corpus = cls.__new__(cls)
        Corpus._set(corpus, knowledge, cutter)
        return corpus

    @classmethod
    def from_tokens(
        cls,
        documents: Iterable[Sequence[str] | Sequence[Sequence[str]]],
        *,
        sentences: bool = False,
    ) -> Corpus:
        """Index words as they are, a list for each document. String queries split on spaces.

        With `sentences=True`, a document is a list of sentences, each a list of words. A plain
        list of words is one sentence, or several if "<s>" or "</s>" stands between them. In
        queries and other strings, a sentence is then a line.
        """
        if not isinstance(documents, Iterable):
            raise InputError(f"from_tokens takes a list of lists of words, not {brief(documents)}")
        cutter, lists = Cutter(str.split, "lines" if sentences is True else sentences), []
        for words in documents:
            if isinstance(words, str | bytes) or not isinstance(words, Iterable):
                raise InputError(
                    f'from_tokens takes a list for each document, as in [["a", "b"]], '
                    f"but found {brief(words)}"
                )
            own: list[Any] = words if isinstance(words, list) else list(words)
            if not sentences and own and isinstance(own[0], list | tuple):
                raise InputError("for documents that are lists of sentences, pass sentences=True")
            lists.append(marked_sentences(own) if sentences else [own])
        names = [f"document {number}" for number in range(1, len(lists) + 1)]
        return cls._of(indexing.index(lists, names, cutter.sentences), cutter)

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
        sentences: Sentences = False,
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

        save(as_folder(folder), self.knowledge, self._cutter, overwrite)

    def add(self, documents: Texts, *, column: str | None = None) -> Corpus:
        """A new corpus, in memory, of these documents after the ones that this one has."""
        more = _read(documents, column, self._cutter, len(self.knowledge.documents.words) + 1)
        return self._of(indexing.extend(self.knowledge, *more), self._cutter)

    @property
    def documents(self) -> pd.DataFrame:
        """A row a document: `document` (its name), `words`, and a column for each of its fields."""
        from sbc_lab.sbc.corpus import catalogue

        return catalogue.table(self.knowledge.documents)

    def where(self, /, **conditions: object) -> Corpus:
        """A new corpus, in memory, of the documents that meet all the conditions.

        Each is on a column of `documents`, and is a value, a collection of values or a function:
        `where(author="Mew", year=range(1900, 1950), words=lambda n: n > 100)`. For a nested field,
        write `where(**{"review.stars": 5})`. None chooses the documents that lack the field.
        """
        from sbc_lab.sbc.corpus import catalogue

        chosen = catalogue.chosen(self.knowledge.documents, conditions)
        return self._of(indexing.subset(self.knowledge, chosen), self._cutter)

    def count(self, phrase: Query) -> int:
        """How often a phrase occurs, overlaps included. It may hold `*` and `|`, as in `find`."""
        return counts.count(self.knowledge, self._cutter, phrase)

    @overload
    def count_many(self, phrases: Iterable[Query], *, by: None = None) -> pd.Series[int]: ...

    @overload
    def count_many(self, phrases: Iterable[Query], *, by: str | Sequence[str]) -> pd.DataFrame: ...

    def count_many(
        self, phrases: Iterable[Query], *, by: str | Sequence[str] | None = None
    ) -> pd.Series[int] | pd.DataFrame:
        """Each phrase's count, far quicker than one at a time.

        The index is the phrases or, if they come as a Series, that one's index. With `by`, one or
        several columns of `documents`, the result is a table: a row a value, a column a phrase.
        """
        import pandas as pd

        from sbc_lab.common.frames import TextFrame
        from sbc_lab.sbc.corpus import catalogue

        if isinstance(phrases, str | bytes | pd.DataFrame) or not isinstance(phrases, Iterable):
            raise InputError(f"count_many takes a list of phrases, not {brief(phrases)}")
        given = phrases.tolist() if isinstance(phrases, pd.Series) else list(phrases)
        labels, totals = counts.count_each(self.knowledge, self._cutter, given)
        index = pd.Index(labels, dtype=object, name="phrase")
        index = phrases.index if isinstance(phrases, pd.Series) else index
        if by is None:
            return pd.Series(totals, index, name="count")
        members, groups, values = catalogue.grouped(self.knowledge.documents, by)
        table = counts.count_in_groups(self.knowledge, self._cutter, given, members, groups)
        return TextFrame(table, values, index)

    def find(
        self,
        pattern: Query,
        *,
        similar: WordVectors | None = None,
        limit: int | None = None,
        width: int = 6,
    ) -> pd.DataFrame:
        """Every occurrence in order: `document`, `position`, `before`, `match`, `after`.

        In a string, `*` stands for any one word and `|` parts alternatives: "at war|peace",
        "the (civil war|peace)" or "civil war | world peace". A list of words is taken as it is.
        `width` is the words shown on each side, and `limit` keeps the first rows. The table's
        `attrs["searched"]` has the words that were searched, as the tokenizer cut them.

        With a `Dictionary` as `similar`, each word may also be one of its near neighbours, and
        the rows are ranked by a further column, `similarity`.
        """
        from sbc_lab.sbc.corpus.phrases import tables

        limit = None if limit is None else whole_number(limit, "limit", least=0)
        width = whole_number(width, "width", least=0)
        found = tables.concordance(self.knowledge, self._pattern(pattern), similar, limit, width)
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

    def repeats(self, *, min_words: int = 30) -> pd.DataFrame:
        """The passages of `min_words` or more that stand twice or more, the longest first.

        A row has a passage at its full length: `text`, `words`, `count`, in how many `documents`,
        the `document` and `position` of its first place, and all its `places` as such pairs. A
        part of a passage has a row of its own only if it also stands somewhere without the rest.
        """
        from sbc_lab.sbc.corpus.phrases import tables

        return tables.repeats(self.knowledge, whole_number(min_words, "min_words"))

    def trace(self, text: Texts | Corpus | CutText, *, min_words: int = 5) -> Trace:
        """Find each stretch of `min_words` or more of a text that stands in the corpus."""
        from sbc_lab.sbc.corpus.phrases.trace import Trace

        min_words = whole_number(min_words, "min_words")
        cut = self.cut_documents(text)
        if not cut.words:
            raise InputError("nothing to trace: the text holds no words")
        longest = cut.documents.words.max()
        if isinstance(text, list | tuple) and longest == 1 < min(len(text), min_words):
            raise InputError(
                "trace takes a list as documents, and these have a word each: join them"
            )
        return Trace(self.knowledge, cut, min_words)

    def word_numbers(self, pattern: Query) -> Ints:
        """Where a pattern's occurrences start, counting all documents' words from 0."""
        starts = locate_pattern(self.knowledge, self._pattern(pattern)).starts
        documents, positions = self.knowledge.locate(starts)
        return self.knowledge.documents.bounds.take(documents) + positions

    def _pattern(self, pattern: Query) -> Pattern:
        return read_pattern(self.knowledge, self._cutter, pattern)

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


def _read(
    documents: Texts, column: str | None, cutter: Cutter, first: int
) -> tuple[indexing.Segmented, list[str], Metadata]:
    from sbc_lab.common.progress import progress
    from sbc_lab.text.sources import as_table

    names, texts, fields = as_table(documents, column=column, first=first)
    segmented = map(cutter.segments, progress(texts, "Reading", unit="document"))
    return segmented, names, Metadata(fields, len(names))
