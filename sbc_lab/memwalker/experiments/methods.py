"""A method of reading with its settings, and the two jobs that it does: prepare, then answer.

The jobs are plain functions of picklable arguments, so that any executor can run them.
"""

import copy
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from string import ascii_uppercase
from typing import Any

from sbc_lab.common.errors import InputError, brief, whole_number
from sbc_lab.llm.encoder import DEFAULT_ENCODER
from sbc_lab.llm.hub import model_name
from sbc_lab.memwalker import asking, checks
from sbc_lab.memwalker.experiments import baselines
from sbc_lab.memwalker.experiments.baselines import BASELINES, Passages
from sbc_lab.memwalker.readers.base import Cost, Reader
from sbc_lab.memwalker.readers.llm import LLMReader
from sbc_lab.memwalker.search.query import Query
from sbc_lab.memwalker.tree.build import build_tree, tree_shape
from sbc_lab.memwalker.tree.layout import Shape
from sbc_lab.memwalker.tree.memory_tree import MemoryTree
from sbc_lab.memwalker.walk.record import walk_record
from sbc_lab.memwalker.walker import STRATEGIES, MemWalker
from sbc_lab.text.document import Document

Methods = str | Iterable[str] | Mapping[str, str | Mapping[str, Any]]
Record = dict[str, Any]  # plain JSON

KINDS = ("paper", "guided", *BASELINES)
_OF_WALKS = ("summarizer", "segment_tokens", "max_children", "working_memory", "max_steps", "guess")
_SETTINGS = {
    "paper": _OF_WALKS,
    "guided": (*_OF_WALKS, "steer", "encoder", "reranker"),
    "bm25": ("guess", "passage_tokens"),
    "bm25_reranked": ("guess", "passage_tokens", "reranker"),
    "dense": ("guess", "passage_tokens", "encoder"),
}
_USUAL_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
_MOST_OPTIONS = len(ascii_uppercase)  # a prompt gives each one a letter
TOO_LONG = "are too long for the window"


@dataclass(frozen=True)
class Method:
    label: str
    kind: str
    reader: Reader
    size: int  # of a segment, or of a passage
    children: int = 0
    walker: MemWalker | None = None
    guess: bool = False
    encoder: str | None = None
    reranker: str | None = None


def choose_methods(methods: Methods | None, reader: Reader, shared: Record) -> list[Method]:
    """`shared` holds the settings that stand wherever a method gives none of its own."""
    if methods is None:
        downloads = ["dense"] if shared["reranker"] else ["dense", "bm25_reranked"]
        methods = [kind for kind in KINDS if kind not in downloads]
    if not isinstance(methods, Iterable):
        raise InputError(f"methods must be a list of names or a dict, not {brief(methods)}")
    if not isinstance(methods, Mapping):
        names = [methods] if isinstance(methods, str) else list(methods)
        if not all(isinstance(name, str) for name in names):
            raise InputError("methods with settings need labels: pass {label: settings, ...}")
        methods = {name: name for name in names}
    if not methods:
        raise InputError("there are no methods to compare")
    return [_method(str(label), given, reader, shared) for label, given in methods.items()]


def _method(label: str, given: str | Mapping[str, Any], reader: Reader, shared: Record) -> Method:
    own: Record = dict(given) if isinstance(given, Mapping) else {"method": given}
    kind = own.pop("method", label)
    if kind not in KINDS:
        raise InputError(f"{brief(kind)} is not a method; the methods are {', '.join(KINDS)}")
    allowed = ("reasoning", *_SETTINGS.get(kind, ("guess",)))
    if unknown := [name for name in own if name not in allowed]:
        raise InputError(f"{kind} has no setting {brief(unknown[0])}; it has {', '.join(allowed)}")
    for switch in sorted({"reasoning", "steer"} & own.keys()):
        if not isinstance(reader, LLMReader):
            raise InputError(f"{switch} is a setting of an LLMReader, not of the {reader.name}")
        reader = copy.copy(reader)
        setattr(reader, switch, checks.switch(own[switch], switch))
    settings = shared | own
    reranker = settings["reranker"] if "reranker" in allowed else None
    if reranker is not None or kind == "bm25_reranked":
        reranker = model_name(_USUAL_RERANKER if reranker is None else reranker)
    if kind not in STRATEGIES:
        size = whole_number(
            own.get("passage_tokens", baselines.passage_tokens(reader)), "passage_tokens"
        )
        encoder = model_name(settings["encoder"]) if kind == "dense" else None
        guess = checks.switch(own.get("guess", True), "guess")
        return Method(label, kind, reader, size, guess=guess, encoder=encoder, reranker=reranker)
    walker = MemWalker(
        reader,
        strategy=kind,
        summarizer=settings["summarizer"],
        working_memory=settings.get("working_memory", True),
        max_steps=settings.get("max_steps"),
        encoder=own.get("encoder", DEFAULT_ENCODER),
        reranker=reranker,
    )
    shape = tree_shape(reader, settings["segment_tokens"], settings["max_children"])
    guess = checks.switch(settings["guess"], "guess")
    return Method(label, kind, reader, *shape, walker=walker, guess=guess, reranker=reranker)


def prepare(method: Method, document: Document) -> tuple[MemoryTree | Passages, Record]:
    """The tree or passages for a document, and what it cost."""
    start, cost = time.perf_counter(), Cost()
    made: MemoryTree | Passages
    if method.walker is None:
        made = Passages.build(document, method.reader, method.size, method.encoder)
        _ = made.index
    else:
        summarizer = method.walker.summarizer or method.reader
        made, cost = build_tree(
            [document], method.reader, summarizer, Shape(method.size, method.children)
        )
    return made, asdict(cost) | {"seconds": time.perf_counter() - start}


def answer(
    method: Method, made: MemoryTree | Passages, asked: Sequence[tuple[str, tuple[str, ...]]]
) -> list[Record]:
    """A record for each question and its options."""
    _ = made.index  # a worker makes it again, and that is no part of a question's time
    records = []
    for question, options in asked:
        start, query = time.perf_counter(), Query(question.strip(), options)
        record: Record = {"outcome": "refused", "answer": None, "choice": None}
        record |= {"spans": [], "cited": []}
        record |= {"steps": None, "actions": 0, "valid_actions": 0} | asdict(Cost())
        record |= _attempt(method, made, query)
        records.append(record | {"seconds": time.perf_counter() - start})
    return records


def _attempt(method: Method, made: MemoryTree | Passages, query: Query) -> Record:
    """The answer, or the `cause` for which this one question cannot be asked."""
    if len(query.options) > _MOST_OPTIONS:
        return {"cause": f"have more than {_MOST_OPTIONS} options"}
    try:
        method.reader.room(query)
    except InputError:
        return {"cause": TOO_LONG}
    if isinstance(made, Passages):
        return _read(method, made, query)
    return _walk(method, made, query)


def _walk(method: Method, tree: MemoryTree, query: Query) -> Record:
    walker = method.walker or MemWalker(method.reader)
    walk = asking.walk(walker, tree, asking.Asking(query.text, None, query.options, method.guess))
    own = [step for step in walk.trail if step.by == "reader"]
    return (
        walk_record(walk)
        | {
            "filtered": walk.filtered,
            "actions": len(own),
            "valid_actions": sum(step.action != "unreadable" for step in own),
        }
        | asdict(sum((Cost(s.calls, s.prompt_tokens, s.reply_tokens) for s in own), Cost()))
    )


def _read(method: Method, passages: Passages, query: Query) -> Record:
    query = passages.index.units.query(query.text, query.options)
    reading = baselines.read(
        method.kind, passages, method.reader, query, guess=method.guess, reranker=method.reranker
    )
    last = reading.decisions[-1]
    declined = last.action == "back" and not method.guess
    spans = [] if declined else list(map(list, reading.spans))
    return {
        "outcome": {"answer": "answered", "back": "not_found"}.get(last.action, "unreadable"),
        "answer": None if declined else last.answer,
        "choice": None if declined else last.choice,
        "spans": spans,
        "cited": spans,
        "filtered": any(decision.filtered for decision in reading.decisions),
        "actions": len(reading.decisions),
        "valid_actions": sum(decision.action != "unreadable" for decision in reading.decisions),
    } | asdict(sum((decision.cost for decision in reading.decisions), Cost()))
