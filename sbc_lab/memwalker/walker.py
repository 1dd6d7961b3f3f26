"""MemWalker: build a tree once, then walk it for each question."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from sbc_lab.common.errors import InputError, brief, whole_number
from sbc_lab.common.storage import StrPath
from sbc_lab.llm.encoder import DEFAULT_ENCODER
from sbc_lab.llm.hub import model_name
from sbc_lab.memwalker import checks
from sbc_lab.memwalker.answers.table import AnswerTable, ask_all
from sbc_lab.memwalker.asking import Asking, answer, following, load_encoder
from sbc_lab.memwalker.overview.summary import WORDS, Summary, summarize
from sbc_lab.memwalker.readers.base import Reader
from sbc_lab.memwalker.readers.lexical import LexicalReader
from sbc_lab.memwalker.search.query import Query
from sbc_lab.memwalker.tree.build import add_to_tree, build_tree, tree_shape
from sbc_lab.memwalker.tree.memory_tree import MemoryTree
from sbc_lab.memwalker.tree.within import Scope, by_documents, scope_of
from sbc_lab.memwalker.walk.result import Step, Walk
from sbc_lab.text.sources import as_documents

STRATEGIES = ("guided", "paper")


class MemWalker:
    """Answers questions on texts far longer than the reader's window.

    `strategy="paper"` lets the reader choose each branch from summaries alone. `"guided"` searches
    the text, and has the reader check the best passages. `summarizer` writes the summaries in the
    reader's place.

    `encoder` is the name or folder of the model by which the search compares meanings, or None for
    words alone. The default is fetched on first use (23 MB); if that fails, the walk goes by words
    and says so. `reranker` is the name or folder of a cross-encoder, which rescores the best leads.
    """

    def __init__(
        self,
        reader: Reader | None = None,
        *,
        strategy: str = "guided",
        summarizer: Reader | None = None,
        working_memory: bool = True,
        max_steps: int | None = None,
        encoder: StrPath | None = DEFAULT_ENCODER,
        reranker: StrPath | None = None,
    ) -> None:
        if strategy not in STRATEGIES:
            raise InputError(f"strategy must be 'guided' or 'paper', not {brief(strategy)}")
        self.reader = LexicalReader() if reader is None else checks.reader(reader, "reader")
        self.summarizer = None if summarizer is None else checks.reader(summarizer, "summarizer")
        self.strategy = strategy
        self.working_memory = checks.switch(working_memory, "working_memory")
        self.max_steps = None if max_steps is None else whole_number(max_steps, "max_steps")
        self.encoder = None if encoder is None else model_name(encoder)
        self.reranker = None if reranker is None else model_name(reranker)

    def __repr__(self) -> str:
        return f"<MemWalker: {self.strategy} walks by {self.reader.name}>"

    def build(
        self,
        docs: object,
        *,
        segment_tokens: int | None = None,
        max_children: int | None = None,
        column: str | None = None,
    ) -> MemoryTree:
        """A tree over Documents, strings, Paths, a Series, or a `column` of records or a table.

        `segment_tokens` is a leaf's size and `max_children` a node's; both default by the window.
        """
        shape = tree_shape(self.reader, segment_tokens, max_children)
        documents = as_documents(docs, column=column)
        return build_tree(documents, self.reader, self.summarizer or self.reader, shape)[0]

    def add(self, tree: MemoryTree, docs: object, *, column: str | None = None) -> MemoryTree:
        """A new tree with more documents. Only they and the nodes over them are summarised.

        A file that the tree has already, with the same name and text, is passed over.
        """
        first = len(checks.tree(tree, "add").documents) + 1
        documents = as_documents(docs, first=first, column=column)
        return add_to_tree(tree, documents, self.reader, self.summarizer or self.reader)

    def ask(
        self,
        tree: MemoryTree,
        question: str,
        *,
        options: Iterable[str] | None = None,
        guess: bool = False,
        within: str | None = None,
        after: Walk | None = None,
    ) -> Walk:
        """Walk the tree for an answer. With `guess`, a walk that finds none gives its best try.

        `within` keeps to one section or document, by its title as people say it: "Chapter 5".
        `after` is the walk that this question follows up, as in "And the year before?"; its
        `within` still holds, and `walk.understood` is the question made whole. "Summarize chapter
        3", "What is this about?" and "List the chapters" get a summary or the contents.
        """
        return self.ask_stepwise(
            tree, question, options=options, guess=guess, within=within, after=after
        )

    def ask_many(
        self,
        tree: MemoryTree,
        questions: Iterable[str],
        *,
        by_document: bool = False,
        within: str | None = None,
    ) -> AnswerTable:
        """A table of answers. With `by_document`, each question is put to each document apart.

        `within` is as for `ask`; only the documents that have such a section then get a row. A
        server's requests run side by side. After an interrupt or a failure, you get the answers so
        far, with a warning.
        """
        scope, asked = scope_of(checks.tree(tree, "ask_many"), within), checks.questions(questions)
        for question in asked:  # too long a question is refused before any is asked
            self.reader.room(Query(question))
        rows = by_documents(tree, scope) if checks.switch(by_document, "by_document") else {}
        scopes: list[Scope | None] = [*rows.values()] or [None if within is None else scope]

        def ask(row: int, column: int) -> Walk:
            return answer(self, tree, Asking(asked[column], scopes[row]))

        return ask_all(ask, asked, list(rows), self.reader.parallel)

    def summarize(
        self, tree: MemoryTree, *, within: str | None = None, words: int = WORDS
    ) -> Summary:
        """A summary in at most `words` of the tree, or of one section or document.

        The default reader chooses the text's own sentences by their meaning. A language model
        writes it from the tree. Either way it reads in order, and cites its `passages`.
        """
        scope, words = (
            scope_of(checks.tree(tree, "summarize"), within),
            whole_number(words, "words"),
        )
        summary = summarize(tree, scope, words, self.reader, load_encoder(self.encoder))
        if not summary.text:
            raise InputError(f"there is no text to summarise under {brief(scope[0].title, 100)}")
        return summary

    def ask_stepwise(
        self,
        tree: MemoryTree,
        question: str,
        *,
        options: Iterable[str] | None = None,
        guess: bool = False,
        within: str | None = None,
        after: Walk | None = None,
        on_step: Callable[[Step], object] | None = None,
    ) -> Walk:
        """`ask`, calling `on_step` with each step as it is taken."""
        tree, typed = checks.tree(tree, "ask"), checks.question(question)
        scope = None if within is None else scope_of(tree, within)
        asked = Asking(typed, scope, checks.options(options), checks.switch(guess, "guess"))
        if after is not None:
            asked = following(self, asked, checks.earlier_walk(after, tree))
        return replace(answer(self, tree, asked, on_step), question=typed)
