"""A reader that checks the best leads with a question-answering encoder."""

from collections.abc import Sequence
from dataclasses import replace

from sbc_lab.common.errors import InputError
from sbc_lab.common.storage import StrPath
from sbc_lab.llm import hub
from sbc_lab.llm.fetch import revision
from sbc_lab.llm.span_finder import FoundSpan, load_span_finder
from sbc_lab.memwalker.readers.base import Decision, Mode, Sizes, answer_features
from sbc_lab.memwalker.readers.lexical import LexicalReader, best_part, quoting
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.search.query import Query
from sbc_lab.memwalker.search.weights import chance, points, probability


class ExtractiveReader(LexicalReader):
    """Answers with a passage, and marks the very words that a question-answering model points at.

    `name` is the model's Hugging Face name or folder; it needs the `llm` extra. A bare span is
    often wrong although its score is high, so it is always shown inside its passage. Summaries and
    options are as the lexical reader's.
    """

    most_leads = 8

    def __init__(self, name: StrPath = "deepset/tinyroberta-squad2") -> None:
        super().__init__(window=900)
        self.name = hub.model_name(name)
        self._revision = revision(self.name)
        load_span_finder(self.name, self._revision)

    def __repr__(self) -> str:
        return f"ExtractiveReader({self.name!r})"

    def settings(self) -> dict[str, object]:
        return {"extractive": self.name, "revision": self._revision}

    def sizes(self) -> Sizes:
        return LexicalReader().sizes()

    def room(self, query: Query) -> int:
        if not load_span_finder(self.name, self._revision).fits(query.text):
            raise InputError(f"the question is too long for the window of {self.name}")
        return super().room(query)

    def spans(self, query: Query, passages: Sequence[Passage]) -> list[FoundSpan]:
        """Each passage is read under its titles, which are no part of an answer."""
        heads = ["".join(f"{title[:200]}\n" for title in passage.titles) for passage in passages]
        texts = [head + passage.text for head, passage in zip(heads, passages, strict=True)]
        finder = load_span_finder(self.name, self._revision)
        return finder.find(query.text, texts, list(map(len, heads)))

    def quote(
        self, query: Query, passages: Sequence[Passage], recalled: str, mode: Mode
    ) -> Decision:
        """The search and the model choose among leads together. Any other text it judges alone."""
        leads = [passage for passage in passages if passage.mark] or passages
        read = zip(leads, self.spans(query, leads), strict=True)
        best, span = max(read, key=lambda pair: points("choose_span", span_features(*pair)))
        if span.margin > 0:
            marked = best.with_mark(span.start, span.end)
            cited = marked if best.mark else marked.around_mark()
            decision = quoting([cited], f"The model points at: {marked.marked}")
        elif own := best if best.mark else mode == "force" and best_part(query, best):
            decision = quoting(
                [own], "The model points at no answer in this, the likeliest passage."
            )
        else:
            decision = Decision("back", reasoning="The model points at no answer here.")
        return replace(decision, doubt=probability(-span.margin))

    def confidence(self, decision: Decision, cited: float, best: float) -> float:
        if decision.doubt is None:  # an option, which was chosen by its words
            return cited
        return chance("sure_of_span", answer_features(decision, cited, best))


def span_features(passage: Passage, span: FoundSpan) -> dict[str, float]:
    return {"search": passage.score, "margin": max(span.margin, -15)}
