"""One question, from its checked arguments to its walk."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, Protocol

from sbc_lab.common.errors import InputError
from sbc_lab.llm.encoder import DEFAULT_ENCODER, default_encoder, load_reranker, load_search_encoder
from sbc_lab.memwalker.overview.requests import Request, outline, request_in, subject_of
from sbc_lab.memwalker.overview.summary import WORDS, summarize
from sbc_lab.memwalker.readers.base import Reader
from sbc_lab.memwalker.search.abbreviations import spelt_out
from sbc_lab.memwalker.search.author import without_author
from sbc_lab.memwalker.search.earlier import Earlier
from sbc_lab.memwalker.search.meaning import TextEncoder
from sbc_lab.memwalker.search.query import Query
from sbc_lab.memwalker.search.ranking import Ranking
from sbc_lab.memwalker.tree.memory_tree import MemoryTree
from sbc_lab.memwalker.tree.within import Scope, leaves_in, scope_of
from sbc_lab.memwalker.walk.follow_up import standing_alone
from sbc_lab.memwalker.walk.result import Step, Walk
from sbc_lab.memwalker.walk.run import run_walk
from sbc_lab.memwalker.walk.trail import Rules, Trail
from sbc_lab.memwalker.walk.wording import answer_in_words

OnStep = Callable[[Step], object] | None

_DESCENTS = 8  # the default budget is the steps of this many ways from the root to a leaf


class Settings(Protocol):
    """Those of a `MemWalker`."""

    reader: Reader
    strategy: str
    working_memory: bool
    max_steps: int | None
    encoder: str | None
    reranker: str | None


class Asking(NamedTuple):
    question: str
    scope: Scope | None = None  # None for the whole tree
    options: tuple[str, ...] = ()
    guess: bool = False
    earlier: Earlier | None = None


def following(walker: Settings, asked: Asking, after: Walk) -> Asking:
    """A follow-up made whole: by the reader if it can, and else by the rules of English."""
    walker.reader.room(Query(asked.question))
    if request := request_in(asked.question):
        scope = asked.scope or after.scope
        if request.subject.lower() == "it" and after.passages and not scope:
            scope = scope_of(after.tree, after.passages[0].document.name)
        return asked._replace(scope=scope)
    said = answer_in_words(after) if after.answer else ""
    whole = walker.reader.rewrite(asked.question, after.understood, said)
    whole = whole or standing_alone(asked.question, after, load_encoder(walker.encoder))
    earlier = Earlier(after.understood, after.passages[0]) if after.passages else None
    if earlier and earlier.is_left(after.tree.index, Query(whole)):
        earlier = None
    return asked._replace(question=whole, scope=asked.scope or after.scope, earlier=earlier)


def answer(walker: Settings, tree: MemoryTree, asked: Asking, on_step: OnStep = None) -> Walk:
    request = None if asked.options else request_in(asked.question)
    found = request and _overview(walker, tree, asked, request)
    return replace(found or walk(walker, tree, asked, on_step), scope=asked.scope)


def walk(walker: Settings, tree: MemoryTree, asked: Asking, on_step: OnStep = None) -> Walk:
    """Search, and have the reader check what is found."""
    walker.reader.room(Query(asked.question, asked.options))  # refused at once if too long
    scope, encoder = asked.scope or scope_of(tree, None), load_encoder(walker.encoder)
    texts = {number: tree.documents[number].text for _, _, (number, _, _) in scope}
    understood = spelt_out(asked.question, list(texts.values()), encoder)
    question, meant = without_author(understood, {n: tree.index.authors[n] for n in texts})
    leaves = None
    if asked.scope or len(meant) < len(texts):
        leaves = leaves_in(tree, [named for named in scope if named.place[0] in meant])
    query = tree.index.query(question, asked.options)
    max_steps = walker.max_steps or _DESCENTS * (tree.depth + 1)
    rules = Rules(walker.strategy, walker.working_memory, max_steps, asked.guess, on_step, leaves)
    rerank = load_reranker(walker.reranker).score if walker.reranker else None
    ranking = Ranking(
        tree.index, query, encoder=encoder, rerank=rerank, leaves=leaves, earlier=asked.earlier
    )
    search = "meaning and words" if ranking.method == "meaning" else "words alone"
    if walker.encoder and ranking.method != "meaning":
        cause = "does not know the text's language" if encoder else "could not be fetched"
        search += f", since the encoder {walker.encoder} {cause}"
    found = run_walk(Trail(tree, walker.reader, ranking, rules), search)
    return replace(found, question=asked.question, understood=understood)


def load_encoder(name: str | None) -> TextEncoder | None:
    if name == DEFAULT_ENCODER:
        return default_encoder()
    return None if name is None else load_search_encoder(name)


def _overview(walker: Settings, tree: MemoryTree, asked: Asking, request: Request) -> Walk | None:
    """A summary or the contents, as a walk of no steps. None if the request names no section."""
    blank = Walk(
        *(asked.question, (), walker.strategy, walker.reader.name, "answered", None, None, ()),
        tree=tree,
        trail=(),
        understood=asked.question,
        kind=request.kind,
        confidence=math.nan,
    )
    try:
        scope = subject_of(request, tree, asked.scope or scope_of(tree, None))
        if scope and request.kind == "outline":
            return replace(blank, answer=outline(tree, scope, request.parts))
    except InputError as error:  # in a table, another document may well have that title
        remark = f"{str(error)[0].upper()}{str(error)[1:]}."
        return replace(blank, outcome="not_found", confidence=0.0, remark=remark)
    if not scope:
        return None
    words, encoder = request.words or WORDS, load_encoder(walker.encoder)
    summary = summarize(tree, scope, words, walker.reader, encoder)
    if not summary.text:
        return replace(blank, outcome="not_found", confidence=0.0)
    return replace(blank, answer=summary.text, passages=summary.passages)
