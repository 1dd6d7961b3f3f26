"""A model behind an OpenAI-compatible server: Ollama, llama.cpp, vLLM or a hosted one.

A model's thinking is taken from `reasoning_content`, `reasoning` or a <think> block. A reply that
thinking cut short is never used or cached: it is asked for again with a larger budget, which later
calls keep. Hidden thinking shows in `usage`, or in a reply far shorter than its budget. To tell a
thought whose tag the template opened from a model that runs on, one trial prompt may be sent.
"""

import math
import re
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from sbc_lab.common.envelope import digest
from sbc_lab.common.errors import InputError, LabError, brief, warn, whole_number
from sbc_lab.llm.http.chat import Chat, checked_extra
from sbc_lab.llm.http.connection import Connection
from sbc_lab.llm.http.discovery import ServerFacts, discover, identify
from sbc_lab.llm.model import BuiltInModel, Completion, Count, Schema, check_sampling

_PIECE = re.compile(r"[A-Za-z]{1,4}|[ \t]{2,8}| (?=\d)|[^ ]")
_SAMPLE = 20_000  # characters of a text, counted exactly, to which its estimates are scaled
_TRIAL_TOKENS = 4096  # for the reply that shows whether a model thinks
_SMALLEST_WINDOW = 256
_WORD = re.compile(r"[^\s\u0e00-\U0003ffff]+|\w")  # from Thai on, scripts may have no spaces
_TRUSTED_SECONDS = 5  # for which a distant server is not asked again which model it has


def estimate_tokens(text: str) -> int:
    """More than most tokenizers make: four letters, or one other character, to a token."""
    wide = len(text.encode(errors="replace")) - len(text)
    return len(_PIECE.findall(text)) + math.ceil(wide / 2)


class ServerModel(BuiltInModel):
    """A chat model at `base_url`. Nothing is sent before the model is first used.

    `window=None` asks the server. `reply_tokens` is the budget of every reply, thinking included;
    None leaves it to the reader. `OPENAI_API_KEY` is used only with OpenAI's own address.
    `timeout` is in seconds, and `parallel` bounds the requests of a build that run side by side.
    `extra` holds more fields for each request, such as `reasoning_effort`.
    """

    wrapping = 48

    def __init__(
        self,
        name: str,
        *,
        base_url: str,
        window: int | None = None,
        api_key: str | None = None,
        reply_tokens: int | None = None,
        temperature: float = 0.0,
        top_p: float = 1.0,
        timeout: float = 300.0,
        retries: int = 3,
        parallel: int = 4,
        extra: Mapping[str, object] | None = None,
    ) -> None:
        if not isinstance(name, str) or not name.strip():
            raise InputError(f"a model's name must be some text, not {brief(name)}")
        if not isinstance(timeout, int | float) or not 0 < timeout < math.inf:
            raise InputError(f"timeout must be a positive number of seconds, not {brief(timeout)}")
        check_sampling(temperature, top_p)
        retries = whole_number(retries, "retries", least=0)
        self._connection = Connection(base_url, api_key, timeout, retries)
        self.name, self.base_url = name, self._connection.base_url
        self.temperature, self.top_p = float(temperature), float(top_p)
        self._given_window = None if window is None else whole_number(window, "window")
        self._budget = None if reply_tokens is None else whole_number(reply_tokens, "reply_tokens")
        self.parallel = whole_number(parallel, "parallel")
        self._facts: ServerFacts | None = None
        self._identity: dict[
            str, dict[str, object]
        ] = {}  # what each address last said of the model
        self._identified = -math.inf  # and when
        self._most_read = _SMALLEST_WINDOW - 1  # tokens of a prompt that was shown to be whole
        self._counts: dict[str, int] = {}
        self._caution = 1.0  # grows when an estimate proves too low
        self._template_measured = False
        self._thinks: bool | None = None  # aloud, where a reply can show it
        self._extra = checked_extra(extra)
        self._chat = Chat(self._connection, name, self._extra)

    def __repr__(self) -> str:
        return f"ServerModel({self.name!r}, base_url={self.base_url!r})"

    @property
    def window(self) -> int:
        stated = self._learn().window
        if (window := self._given_window or stated) is None:
            raise InputError(
                f"{self.base_url} does not state the window of {self.name}: "
                "give it as window= (--window at the command line)"
            )
        if stated is not None and window > stated:
            raise InputError(
                f"window={window} is more than the {stated:,} tokens with which "
                f"{self.base_url} runs {self.name}"
            )
        return window

    def count_tokens(self, text: str) -> int:
        """The server's own count where it offers one, and otherwise a high estimate."""
        if not text or (key := self._learn().tokenize_key) is None:
            return self._estimate(text)
        if (count := self._counts.get(text)) is None:
            body = {"model": self.name, key: text, "add_special_tokens": False}
            tokens = self._connection.post(f"{self._connection.root}/tokenize", body).get("tokens")
            if not isinstance(tokens, list):
                raise LabError(f"{self.base_url}: /tokenize no longer returns tokens")
            if len(self._counts) > 10_000:
                self._counts = {}
            count = self._counts[text] = len(tokens)
        return count

    def counter(self, text: str, budget: int) -> Count:
        """The server is asked only about pieces that may or may not fit."""

        @cache
        def scale() -> float:
            return self.count_tokens(text[:_SAMPLE]) / max(1, estimate_tokens(text[:_SAMPLE]))

        def count(piece: str) -> int:
            high = estimate_tokens(piece)
            likely = math.ceil(scale() * high)
            in_doubt = max(high, likely) > 0.9 * budget and likely < 2 * budget
            return self.count_tokens(piece) if in_doubt else likely

        return count if self._learn().tokenize_key else self.count_tokens

    def settings(self) -> dict[str, object]:
        return {
            "server": self.base_url,
            "name": self.name,
            "model": self._which_model(),
            "sampling": [self.temperature, self.top_p],
            "reply": self._budget,
            "extra": self._extra,
        }

    def reply_room(self, wanted: int) -> int:
        return self._budget or wanted

    def reply(self, prompt: str, max_tokens: int, schema: Schema | None = None) -> Completion:
        wanted = self.reply_room(max_tokens)
        if 2 * self._estimate(prompt) + self.wrapping + wanted > self.window:
            self._check_fit(prompt, wanted)

        def write(budget: int) -> tuple[Completion, bool]:
            reply, hidden = self._send(prompt, budget, schema)
            return reply, reply.cut and (hidden > 0 or self._spent_thinking(reply, budget, schema))

        def largest() -> int:
            free = self.window - self.count_tokens(prompt) - self.wrapping - 1
            return self._budget or max(wanted, free)

        advice = "a larger reply_tokens=, or less thinking: extra={'reasoning_effort': 'low'}"
        return self._with_room_to_think(write, wanted, largest, advice)

    def _estimate(self, text: str) -> int:
        return math.ceil(self._caution * estimate_tokens(text))

    def _send(self, prompt: str, budget: int, schema: Schema | None) -> tuple[Completion, int]:
        # Servers differ in their default temperature, but a top_p of 1 needs no saying.
        sampling = {"temperature": self.temperature} | (
            {"top_p": self.top_p} if self.top_p < 1 else {}
        )
        reply, hidden = self._chat.send(prompt, budget, sampling, schema)
        if self._learn().unloaded:  # this request has loaded the model, so its window is known
            self._facts = replace(self._discover(), unloaded=False)
            _ = self.window  # refuses one that was given too large
        if reply.prompt_tokens:
            self._check_whole(prompt, reply.prompt_tokens, sampling)
            self._check_count(prompt, reply.prompt_tokens, budget)
        if reply.thinking or (self._thinks is None and not reply.cut and not schema):
            self._thinks = bool(reply.thinking)
        return reply, hidden

    def _spent_thinking(self, reply: Completion, budget: int, schema: Schema | None) -> bool:
        """Whether a cut reply went on thinking, as opposed to being too long."""
        if reply.thinking or not reply.text:
            return True
        opening = reply.text.lstrip('{ \n"*#').lower()
        in_form = schema is not None and opening.startswith(tuple(schema["properties"]))
        if estimate_tokens(reply.text) < budget / 2:  # the rest went on something unseen
            return bool(reply.prompt_tokens) or not in_form
        if in_form:
            return False
        # A template may have opened <think>, and then only a reply that ends shows the tag.
        if self._thinks is None:
            self._send("Say OK.", min(_TRIAL_TOKENS, self.window - self.wrapping - 8), None)
        return self._thinks is not False

    def _check_whole(self, prompt: str, counted: int, sampling: Mapping[str, float]) -> None:
        """Ollama cuts a long prompt in silence, and then counts fewer tokens than it has words.

        So may a good tokenizer of Chinese, but only a cut makes a longer prompt count no more.
        """
        if self._most_read < counted < len(_WORD.findall(prompt)):
            longer, _ = self._chat.send(prompt + " ." * 16, 16, sampling)
            if (longer.prompt_tokens or math.inf) <= counted:
                raise LabError(
                    f"{self.base_url} read only {counted:,} tokens of a prompt of {len(prompt):,} "
                    f"characters, so it cut it: pass window={counted} or less"
                )
            self._most_read = counted

    def _check_count(self, prompt: str, counted: int, budget: int) -> None:
        """Hold our count against the server's, and raise ours if it was too low."""
        if self._template_measured:  # with exact counts, only the chat template was in doubt
            return
        self._template_measured = bool(self._learn().tokenize_key)
        ours = self.count_tokens(prompt)
        if counted <= ours + self.wrapping:
            return
        if self._learn().tokenize_key or counted > 4 * estimate_tokens(prompt):
            self.wrapping = counted - ours  # the excess is a long chat template
        else:
            self._caution = max(self._caution, 1.1 * counted / estimate_tokens(prompt))
        found = f"{self.name} counted {counted:,} tokens where {ours:,} were expected"
        if counted + budget > self.window:
            raise LabError(
                f"{found}, which passes its window. The estimate is now higher: run this again"
            )
        warn(f"{found}; the estimate is now higher")

    def _which_model(self) -> str:
        """A hash of what the server tells of its model, which may be changed at any time."""
        if self._connection.local or abs(time.time() - self._identified) > _TRUSTED_SECONDS:
            told = {url: identify(self._connection, self.name, url) for url in self._learn().about}
            # A busy server may not answer, and then its last word stands.
            told = self._identity | {url: said for url, said in told.items() if said}
            if self._identity and told != self._identity:
                self._facts, self._counts, self._most_read = None, {}, _SMALLEST_WINDOW - 1
            self._identity, self._identified = told, time.time()
        return digest([said for _, said in sorted(self._identity.items())])

    def _learn(self) -> ServerFacts:
        if (facts := self._facts) is None:
            facts = self._discover()
            if facts.window is None and self._given_window is None:
                self._chat.greet()
                facts = self._discover()
            self._facts = facts
        return facts

    def _discover(self) -> ServerFacts:
        return discover(self._connection, self.name, wants_window=self._given_window is None)
