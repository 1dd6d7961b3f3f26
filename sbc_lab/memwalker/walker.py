"""MemWalker: build a tree once, then walk it for each question."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np

from sbc_lab.common.errors import InputError, brief, whole_number
from sbc_lab.common.storage import StrPath
from sbc_lab.llm.encoder import DEFAULT_ENCODER, default_encoder, load_reranker, load_search_encoder
from sbc_lab.llm.hub import model_name
from sbc_lab.memwalker.readers.base import Reader
from sbc_lab.memwalker.readers.lexical import LexicalReader
from sbc_lab.memwalker.search.meaning import TextEncoder
from sbc_lab.memwalker.search.ranking import Ranking
from sbc_lab.memwalker.tree.build import build_tree, tree_shape
from sbc_lab.memwalker.tree.memory_tree import MemoryTree
from sbc_lab.memwalker.tree.within import find_named, leaves_in, named_places
from sbc_lab.memwalker.walk.result import Step, Walk
from sbc_lab.memwalker.walk.run import run_walk
from sbc_lab.memwalker.walk.trail import Rules, Trail
from sbc_lab.text.sources import as_documents

STRATEGIES = ("guided", "paper")
_DESCENTS = 8  # the default budget is the steps of this many ways from the root to a leaf


def check_reader(reader: object, name: str) -> Reader:
    if not isinstance(reader, Reader):
        advice = "; wrap a model as lab.LLMReader(model)" if hasattr(reader, "complete") else ""
        raise InputError(
            f"{name} must be a LexicalReader, an ExtractiveReader or an LLMReader, "
            f"not {brief(reader)}{advice}"
        )
    return reader


def check_switch(value: object, name: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {brief(value)}")
    return bool(value)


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
        self.reader = LexicalReader() if reader is None else check_reader(reader, "reader")
        self.summarizer = None if summarizer is None else check_reader(summarizer, "summarizer")
        self.strategy = strategy
        self.working_memory = check_switch(working_memory, "working_memory")
        self.max_steps = None if max_steps is None else whole_number(max_steps, "max_steps")
        self.encoder = None if encoder is None else model_name(encoder)
        self.reranker = None if reranker is None else model_name(reranker)

    def __repr__(self) -> str:
        return f"<MemWalker: {self.strategy} walks by {self.reader.name}>"

    def build(
        self, docs: object, *, segment_tokens: int | None = None, max_children: int | None = None
    ) -> MemoryTree:
        """A tree over Documents, strings, Paths or a Series. Sizes default by the window."""
        shape = tree_shape(self.reader, segment_tokens, max_children)
        return build_tree(as_documents(docs), self.reader, self.summarizer or self.reader, shape)[0]

    def ask(
        self,
        tree: MemoryTree,
        question: str,
        *,
        options: Iterable[str] | None = None,
        guess: bool = False,
        within: str | None = None,
    ) -> Walk:
        """Walk the tree for an answer. With `guess`, a walk that finds none gives its best try.

        `within` keeps the walk to one section or document, by its title or name.
        """
        return self.ask_stepwise(tree, question, options=options, guess=guess, within=within)

    def ask_stepwise(
        self,
        tree: MemoryTree,
        question: str,
        *,
        options: Iterable[str] | None = None,
        guess: bool = False,
        within: str | None = None,
        on_step: Callable[[Step], object] | None = None,
    ) -> Walk:
        """`ask`, calling `on_step` with each step as it is taken."""
        if not isinstance(tree, MemoryTree):
            raise InputError(f"ask takes a tree from walker.build(...) first, not {brief(tree)}")
        if not isinstance(question, str) or not question.strip():
            raise InputError(f"the question must be some text, not {brief(question)}")
        leaves = (
            None
            if within is None
            else leaves_in(tree, find_named(list(named_places(tree)), within))
        )
        query = tree.index.query(question.strip(), _check_options(options))
        self.reader.room(query)  # too long a question is refused before any search
        max_steps = self.max_steps or _DESCENTS * (tree.depth + 1)
        guess = check_switch(guess, "guess")
        rules = Rules(self.strategy, self.working_memory, max_steps, guess, on_step, leaves)
        encoder, rerank = self._load_encoder(), None
        if self.reranker:
            rerank = load_reranker(self.reranker).score
        ranking = Ranking(tree.index, query, encoder=encoder, rerank=rerank, leaves=leaves)
        return run_walk(Trail(tree, self.reader, ranking, rules), self._search(encoder, ranking))

    def _load_encoder(self) -> TextEncoder | None:
        if self.encoder == DEFAULT_ENCODER:
            return default_encoder()
        return None if self.encoder is None else load_search_encoder(self.encoder)

    def _search(self, encoder: TextEncoder | None, ranking: Ranking) -> str:
        if self.encoder is None or ranking.method == "meaning":
            return "meaning and words" if self.encoder else "words alone"
        cause = "does not know the text's language" if encoder else "could not be fetched"
        return f"words alone, since the encoder {self.encoder} {cause}"


def _check_options(options: Iterable[str] | None) -> tuple[str, ...]:
    if options is None:
        return ()
    if isinstance(options, str | Mapping | set) or not isinstance(options, Iterable):
        raise InputError(f"options must be a list of strings, not {brief(options)}")
    options = tuple(options)
    for option in options:
        if not isinstance(option, str) or not option.strip():
            raise InputError(f"each option must be some text, not {brief(option)}")
    if len(options) == 1 or len(options) > 26:
        raise InputError(f"a choice needs from 2 to 26 options, not {len(options)}")
    return options
