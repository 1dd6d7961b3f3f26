"""`LLMReader`, the public name of two readers. Which of them reads depends on the model."""

from collections.abc import Sequence

import numpy as np

from sbc_lab.common.errors import InputError, brief
from sbc_lab.common.storage import StrPath
from sbc_lab.llm.cached_model import CachedModel
from sbc_lab.llm.model import LanguageModel
from sbc_lab.memwalker.readers.base import Branch, Cost, Decision, Mode, Reader, Sizes
from sbc_lab.memwalker.readers.parsed import ParsedReader
from sbc_lab.memwalker.readers.prompted import PromptedReader
from sbc_lab.memwalker.readers.scored import ScoredReader
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.search.query import Query
from sbc_lab.text.segments import Count


class LLMReader(Reader):
    """Reads with a `LocalModel`, a `ServerModel` or any `LanguageModel`.

    `reasoning` asks for reasons before each action. `steer` lets the model choose a guided walk's
    branch where two leads are close. Left as None, both are off for a small local model and on
    for any other. `cache` is True, False or a folder.
    """

    def __init__(
        self,
        model: LanguageModel,
        *,
        reasoning: bool | None = None,
        steer: bool | None = None,
        cache: bool | StrPath = True,
    ) -> None:
        for name, value in (("reasoning", reasoning), ("steer", steer)):
            if not isinstance(value, bool | np.bool_ | None):
                raise InputError(f"{name} must be True, False or None, not {brief(value)}")
        self._cached = CachedModel(model, cache)
        self.model, self.name, self.parallel = model, self._cached.name, self._cached.parallel
        self.paraphrases = not self._cached.small
        self.reasoning = not self._cached.small if reasoning is None else bool(reasoning)
        self.steer = not self._cached.small if steer is None else bool(steer)

    def __repr__(self) -> str:
        return f"LLMReader({self.name!r}, reasoning={self.reasoning}, steer={self.steer})"

    @property
    def _reader(self) -> PromptedReader:
        """Made for each call, so that it follows a change to `reasoning` or `steer`."""
        kind = ScoredReader if self._cached.small else ParsedReader
        return kind(self._cached, self.reasoning, self.steer)

    @property
    def window(self) -> int:
        return self._cached.window

    def count_tokens(self, text: str) -> int:
        return self._cached.count(text)

    def counter(self, text: str, budget: int) -> Count:
        return self._cached.counter(text, budget)

    def settings(self) -> dict[str, object]:
        return self._reader.settings()

    def sizes(self) -> Sizes:
        return self._reader.sizes()

    def room(self, query: Query) -> int:
        return self._reader.room(query)

    def summarize(self, text: str, budget: int, count: Count) -> tuple[str, Cost]:
        return self._reader.summarize(text, budget, count)

    def summarize_children(
        self, summaries: Sequence[str], budget: int, count: Count
    ) -> tuple[str, Cost]:
        return self._reader.summarize_children(summaries, budget, count)

    def rewrite(self, question: str, earlier: str, answer: str) -> str | None:
        return self._reader.rewrite(question, earlier, answer)

    def note(self, query: Query, notes: str, text: str, budget: int) -> Decision:
        return self._reader.note(query, notes, text, budget)

    def triage(
        self, query: Query, branches: Sequence[Branch], can_go_back: bool, attempt: int
    ) -> Decision:
        return self._reader.triage(query, branches, can_go_back, attempt)

    def read(
        self,
        query: Query,
        passages: Sequence[Passage],
        memory: Sequence[str],
        mode: Mode,
        attempt: int,
    ) -> Decision:
        return self._reader.read(query, passages, memory, mode, attempt)

    def confidence(self, decision: Decision, cited: float, best: float) -> float:
        return self._reader.confidence(decision, cited, best)
