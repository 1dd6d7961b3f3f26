"""The ways to read a long text without a tree. Each ends in one reading, which gives the answer."""

from base64 import b64decode, b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sbc_lab.llm.encoder import load_encoder, load_reranker
from sbc_lab.memwalker.readers.base import Decision, Mode, Reader
from sbc_lab.memwalker.search.index import Index
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.search.query import Query
from sbc_lab.memwalker.search.terms import is_content
from sbc_lab.memwalker.search.words import Floats, WordIndex
from sbc_lab.memwalker.walk.trail import TRIES
from sbc_lab.text.document import Document, titles_at
from sbc_lab.text.segments import clip, segments
from sbc_lab.text.sentences import Span

RETRIEVERS = ("bm25", "bm25_reranked", "dense")
BASELINES = ("keep_left", "keep_right", "recurrence", *RETRIEVERS, "no_context")
_RERANKED = 30  # passages
_LONGEST_PASSAGE = 200  # tokens


def passage_tokens(reader: Reader) -> int:
    """Retrieval's default passage: short enough that at least three share the window."""
    return max(1, min(_LONGEST_PASSAGE, reader.sizes().longest_segment * 3 // 10))


class PassageIndex(NamedTuple):
    units: Index  # which weighs a question's terms as a walk does
    words: WordIndex  # of the passages


@dataclass(frozen=True, eq=False)
class Passages:
    """A document cut into passages, with their sizes, and their vectors if there is an encoder."""

    document: Document
    spans: list[Span]
    sizes: list[int]
    encoder: str | None
    vectors: NDArray[np.float32] | None

    @classmethod
    def build(cls, document: Document, reader: Reader, size: int, encoder: str | None) -> Self:
        spans = segments(document.text, size, reader.counter(document.text, size))
        texts = [document.text[start:end] for start, end in spans]
        vectors = None if encoder is None else load_encoder(encoder).passages(texts)
        return cls(document, spans, list(map(reader.count_tokens, texts)), encoder, vectors)

    @property
    def text(self) -> str:
        return self.document.text

    def titled(self, passage: int) -> str:
        """A passage under the titles of the sections that it starts inside."""
        start, end = self.spans[passage]
        text = self.text[start:end].strip()
        titles = [title for title in titles_at(self.document, start) if not text.startswith(title)]
        return "\n".join([*titles, text])

    def record(self) -> dict[str, Any]:
        """All but the document, as JSON."""
        data = b"" if self.vectors is None else self.vectors.astype("<f4").tobytes()
        cuts = {"spans": list(map(list, self.spans)), "sizes": self.sizes}
        return cuts | {"encoder": self.encoder, "vectors": b64encode(data).decode()}

    @classmethod
    def restore(cls, document: Document, record: dict[str, Any]) -> Self:
        spans = [(start, end) for start, end in record["spans"]]
        data = b64decode(record["vectors"])
        vectors = np.frombuffer(data, "<f4").reshape(len(spans), -1) if data else None
        return cls(document, spans, record["sizes"], record["encoder"], vectors)

    @cached_property
    def index(self) -> PassageIndex:
        spans = [(0, start, end) for start, end in self.spans]
        texts = [self.text[start:end] for start, end in self.spans]
        return PassageIndex(Index([self.document], spans), WordIndex(texts))

    def bm25(self, query: Query) -> Floats:
        """With the walk's own terms, of which an option's count half."""
        shares = {s: w / query.idf[s] for s, w in query.weights.items() if is_content(s)}
        parts = (share * self.index.words.bm25(stem) for stem, share in shares.items())
        return sum(parts, np.zeros(len(self.spans)))


@dataclass(frozen=True)
class Reading:
    """The spans before the reader when it answered, and each of its replies, the answer last."""

    spans: list[Span]
    decisions: list[Decision]


def read(
    kind: str,
    passages: Passages,
    reader: Reader,
    query: Query,
    *,
    guess: bool,
    reranker: str | None,
) -> Reading:
    """Without `guess`, the reader may say that the text before it holds no answer."""
    text, room = passages.text, reader.room(query)
    decisions: list[Decision] = []
    notes = ""
    spans: list[Span] = []
    if kind == "keep_left":
        spans = [(0, len(clip(text, room, reader.count_tokens)))]
    elif kind == "keep_right":
        spans = [(len(text) - len(clip(text, room, reader.count_tokens, keep_end=True)), len(text))]
    elif kind == "recurrence":
        decisions, spans = _recur(text, reader, query, room)
        notes = f"{decisions[-1].answer}\n\n" if decisions else ""
    elif kind in RETRIEVERS:
        spans = _fill(passages, _ranked(passages, query, reranker), reader, room)
    context = notes + _joined(text, spans)
    mode: Mode = "force" if guess else "check"
    for attempt in range(TRIES):
        decisions.append(reader.read(query, [Passage.of_text(context)], (), mode, attempt))
        if decisions[-1].action != "unreadable":
            break
    return Reading(spans, decisions)


def _recur(text: str, reader: Reader, query: Query, room: int) -> tuple[list[Decision], list[Span]]:
    """Notes on the question are carried through the text, up to its last segment."""
    budget = max(1, min(reader.window // 8, room // 6))  # the paper's 500 tokens of 4,096
    size = min(reader.window * 5 // 8, room - 3 * budget)  # and its 2,500
    *earlier, last = segments(text, size, reader.counter(text, size))
    decisions, notes = [], ""
    for start, end in earlier:
        decisions.append(reader.note(query, notes, text[start:end], budget))
        notes = decisions[-1].answer or ""
    return decisions, [last]


def _ranked(passages: Passages, query: Query, reranker: str | None) -> list[int]:
    """Every passage, the best first."""
    question, options = query.text, query.options
    if passages.vectors is None or passages.encoder is None:
        scores = passages.bm25(query)
    else:
        vector = load_encoder(passages.encoder).query(" ".join([question, *options]))
        scores = (passages.vectors @ vector).astype(float)
    ranked = np.argsort(-scores, kind="stable")
    if reranker is not None:
        best = ranked[:_RERANKED]
        scores = load_reranker(reranker).score(question, list(map(passages.titled, best)))
        ranked[:_RERANKED] = best[np.argsort(-scores, kind="stable")]
    return list(ranked.tolist())


def _fill(passages: Passages, ranked: list[int], reader: Reader, room: int) -> list[Span]:
    """The best passages until the window is full, in reading order."""
    chosen, left = [], room
    for passage in ranked:
        if passages.sizes[passage] <= left:
            chosen.append(passages.spans[passage])
            left -= passages.sizes[passage]
        elif not chosen:  # the question leaves room for only a part of the best one
            start, end = passages.spans[passage]
            return [(start, start + len(clip(passages.text[start:end], room, reader.count_tokens)))]
    while len(chosen) > 1 and reader.count_tokens(_joined(passages.text, _merged(chosen))) > room:
        chosen.pop()
    return _merged(chosen)


def _merged(spans: Sequence[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and merged[-1][1] == start:
            start = merged.pop()[0]
        merged.append((start, end))
    return merged


def _joined(text: str, spans: Sequence[Span]) -> str:
    return "\n\n".join(text[start:end].strip() for start, end in spans)
