"""What the two readers that prompt a model share: keeping every prompt within its window."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from string import ascii_uppercase as LETTERS

from sbc_lab.common.errors import InputError
from sbc_lab.llm.cached_model import CachedModel
from sbc_lab.llm.model import Completion
from sbc_lab.memwalker.readers.base import Branch, Cost, Reader
from sbc_lab.memwalker.search.query import Query
from sbc_lab.text.segments import Count, clip, segments

REFUSAL = "unanswerable"
SLACK = 4  # text can take a few more tokens inside a prompt than on its own
_LEAST_TEXT = 24  # tokens of text below which reading beside a question is pointless


def paragraphs(*parts: str) -> str:
    """A prompt made of those parts that are not empty."""
    return "\n\n".join(part for part in parts if part)


def titled(title: str, text: str) -> str:
    return f"{title} {text.strip()}" if text.strip() else ""


def with_options(query: Query) -> str:
    options = (f"({a}) {option}" for a, option in zip(LETTERS, query.options, strict=False))
    return "\n".join([f"Question: {query.text}", *options])


class PromptedReader(Reader):
    """A subclass supplies the prompts, and says what a reply means."""

    def __init__(self, model: CachedModel, reasoning: bool, steer: bool) -> None:
        self.model, self.reasoning, self.steer = model, reasoning, steer
        self.name, self.parallel = model.name, model.parallel

    @property
    def window(self) -> int:
        return self.model.window

    def count_tokens(self, text: str) -> int:
        return self.model.count(text)

    def counter(self, text: str, budget: int) -> Count:
        return self.model.counter(text, budget)

    def settings(self) -> dict[str, object]:
        own = {"window": self.window, "reasoning": self.reasoning, "steer": self.steer}
        return self.model.settings() | own

    @abstractmethod
    def _reply_tokens(self, reasoning: bool) -> int:
        """The tokens to keep free for a reply during a walk."""

    @abstractmethod
    def _empty_prompt(self, query: Query) -> str:
        """The longest form of a leaf's prompt, with one letter as its text."""

    @abstractmethod
    def _write_summary(self, text: str, tokens: int, parent: bool) -> tuple[str, Cost]:
        """A summary of a text that fits `_summary_room`. A parent's text is of summaries."""

    @abstractmethod
    def _summary_room(self, tokens: int, parent: bool) -> int:
        """The tokens of text that fit in a prompt for a summary of `tokens`."""

    def summarize(self, text: str, budget: int, count: Count) -> tuple[str, Cost]:
        return self._summarize(text, budget, count, parent=False)

    def summarize_children(
        self, summaries: Sequence[str], budget: int, count: Count
    ) -> tuple[str, Cost]:
        return self._summarize(paragraphs(*summaries), budget, count, parent=True)

    def _summarize(self, text: str, budget: int, count: Count, parent: bool) -> tuple[str, Cost]:
        tokens = max(8, min(budget, self.sizes().summary))
        room, own, cost = self._summary_room(tokens, parent), self.count_tokens, Cost()
        while own(text) > room:  # a segment cut for a reader with a wider window
            parts = [text[start:end] for start, end in segments(text, max(1, room), own)]
            done = [self._summarize(part, room // 3, own, parent) for part in parts if part.strip()]
            text = "\n\n".join(summary for summary, _ in done)
            cost = sum((spent for _, spent in done), cost)
        summary, spent = self._write_summary(text, tokens, parent)
        return clip(summary, budget, count), cost + spent

    def room(self, query: Query) -> int:
        frame = self.count_tokens(self._empty_prompt(query))
        if (room := self._limit() - frame - SLACK) < _LEAST_TEXT:
            raise InputError(
                f"the question is too long for the {self.window:,}-token window of {self.name}: "
                f"with the instructions it takes {frame:,} of the {self._limit():,} for a prompt"
            )
        return room

    def _longest_segment(self, usable: int, instructions: int) -> int:
        """What is left of `usable` tokens beside the instructions and a short question."""
        if usable - instructions < _LEAST_TEXT:
            raise InputError(
                f"the {self.window:,}-token window of {self.name} is too small to read with"
            )
        return usable - instructions

    def _describe(self, branch: Branch, size: int) -> str:
        """A child as triage shows it, in `size` tokens."""
        sentence = clip(branch.sentence, size // 2, self.count_tokens)
        shown = f"\nEvidence (score {branch.score:.1f}): {sentence}" if sentence else ""
        room = max(0, size - self.count_tokens(shown)) if shown else size
        return clip(" ".join(branch.summary.split()), room, self.count_tokens) + shown

    def _limit(self) -> int:
        """The most tokens in a prompt of a walk."""
        return self.model.room(self._reply_tokens(self.reasoning))

    def _fit(self, render: Callable[[int], str], most: int, limit: int) -> str:
        """`render(size)` for a size, from `most` down, at which the prompt is within `limit`."""
        size = most
        while (excess := self.count_tokens(prompt := render(size)) - limit) > 0:
            if size <= 0:
                raise InputError(
                    f"the {self.window:,}-token window of {self.name} is too small for this "
                    "question and tree: shorten the question, or build with fewer max_children"
                )
            size = max(0, size - max(1, min(excess, size // 8)))
        return prompt

    def _cost(self, prompt: str, reply: Completion) -> Cost:
        written = reply.reply_tokens or self.count_tokens(reply.thinking + reply.text)
        return Cost(1, reply.prompt_tokens or self.count_tokens(prompt), written)
