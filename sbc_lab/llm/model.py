"""What the package asks of a language model, and what its own models offer beyond that."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

from sbc_lab.common.errors import InputError, LabError, brief, whole_number

Schema = dict[str, Any]  # a JSON schema of an object
Count = Callable[[str], int]
_THINKING_ROOM = (4096, 16384)  # tokens added to a reply's budget, each if the last was too few


@runtime_checkable
class LanguageModel(Protocol):
    """Anything with these four members can read for MemWalker."""

    @property
    def name(self) -> str:
        """Names the model in results and, with its code and settings, in the reply cache."""

    @property
    def window(self) -> int:
        """The most tokens that a prompt and its reply may take together."""

    def count_tokens(self, text: str) -> int:
        """The length of `text` in the model's tokens. An estimate should err high."""

    def complete(self, prompt: str, *, max_tokens: int) -> str:
        """The reply to one prompt, of at most `max_tokens` tokens. A failure raises."""


@dataclass(frozen=True)
class Completion:
    """A reply, with whatever else the model can tell about it."""

    text: str
    thinking: str = ""
    cut: bool = False  # it ran out of tokens before it ended
    prompt_tokens: int | None = None  # as a server counted them
    reply_tokens: int | None = None
    scores: list[float] = field(default_factory=list)  # log-probabilities of given replies


class Filtered(LabError):
    """A provider's moderation refused a prompt or withheld its reply. Other prompts may pass."""


class BuiltInModel(ABC):
    """The common ground of `LocalModel` and `ServerModel`."""

    name: str
    wrapping = 0  # tokens that a chat template or special tokens add to every prompt
    parallel = 1  # calls that may run side by side
    _thinking_room = 0  # tokens that the model has been found to need for its thinking

    @property
    @abstractmethod
    def window(self) -> int:
        """The most tokens that a prompt and its reply may take together."""

    @abstractmethod
    def count_tokens(self, text: str) -> int:
        """The length of `text` in the model's tokens."""

    def complete(self, prompt: str, *, max_tokens: int = 256) -> str:
        """The reply to one prompt, without any thinking that came before it."""
        if not isinstance(prompt, str):
            raise InputError(f"a prompt must be a string, not {brief(prompt)}")
        return self.reply(prompt, whole_number(max_tokens, "max_tokens")).text

    @abstractmethod
    def reply(self, prompt: str, max_tokens: int, schema: Schema | None = None) -> Completion:
        """A reply that keeps to `schema`, if the model can be held to one."""

    @abstractmethod
    def settings(self) -> dict[str, object]:
        """All that decides a reply, apart from the request. Never a secret."""

    def reply_room(self, wanted: int) -> int:
        """The tokens to keep free for a reply whose visible part should take `wanted`."""
        return wanted

    def counter(self, text: str, budget: int) -> Count:
        """A count for cutting `text` into pieces of `budget`. Far from that it may estimate."""
        return self.count_tokens

    def _with_room_to_think(
        self,
        write: Callable[[int], tuple[Completion, bool]],
        wanted: int,
        largest: Callable[[], int],
        advice: str,
    ) -> Completion:
        """Call `write` with a budget that grows, up to `largest()`, and stays grown.

        `write` returns a reply, and whether thinking cut it short.
        """
        budget = min(wanted + self._thinking_room, largest()) if self._thinking_room else wanted
        reply, starved = write(budget)
        for room in _THINKING_ROOM:
            if starved and (larger := min(wanted + room, largest())) > budget:
                self._thinking_room, budget = max(self._thinking_room, room), larger
                reply, starved = write(budget)
        if starved:
            raise LabError(
                f"{self.name} used all {budget:,} tokens of its reply before it had answered; "
                f"a thinking model needs {advice}"
            )
        return reply

    def _check_fit(self, prompt: str, reply_tokens: int) -> None:
        size = self.count_tokens(prompt) + self.wrapping
        if size + reply_tokens > self.window:
            raise InputError(
                f"a prompt of {size:,} tokens and a reply of {reply_tokens:,} "
                f"do not fit the {self.window:,}-token window of {self.name}"
            )


def split_thinking(reply: str) -> tuple[str, str]:
    """The visible text of a reply, and the contents of its `<think>` blocks.

    A chat template may supply the opening tag, and a cut reply lacks the closing one.
    """
    if "</think>" in reply.split("<think>")[0]:
        reply = "<think>" + reply
    parts = re.split(r"<think>(.*?)(?:</think>|\Z)", reply, flags=re.DOTALL)
    return "".join(parts[::2]).strip(), "\n".join(part.strip() for part in parts[1::2])


def check_sampling(temperature: float, top_p: float) -> None:
    """Refuse settings that no model can sample with."""
    if not isinstance(temperature, int | float) or not 0 <= temperature < float("inf"):
        raise InputError(f"temperature must be a number from 0 up, not {brief(temperature)}")
    if not isinstance(top_p, int | float) or not 0 < top_p <= 1:
        raise InputError(f"top_p must be above 0 and at most 1, not {brief(top_p)}")
