"""Any language model, built in or a user's own, behind one cached set of calls."""

from collections.abc import Callable, Sequence

from sbc_lab.common.errors import InputError, LabError, brief, whole_number
from sbc_lab.common.stopping import check_stop
from sbc_lab.common.storage import StrPath
from sbc_lab.llm.cache import ReplyCache
from sbc_lab.llm.fingerprint import fingerprint
from sbc_lab.llm.local import LocalModel
from sbc_lab.llm.model import BuiltInModel, Completion, Count, LanguageModel, Schema, split_thinking
from sbc_lab.llm.server import ServerModel

_MEMBERS = ("name", "window", "count_tokens", "complete")


class CachedModel:
    """`small` is the model itself if its replies are to be scored, and otherwise None."""

    def __init__(self, model: LanguageModel, cache: bool | StrPath) -> None:
        if not isinstance(model, BuiltInModel):  # whose window may cost a request
            if missing := [member for member in _MEMBERS if not hasattr(model, member)]:
                raise InputError(
                    f"{brief(model)} is not a language model: it lacks {', '.join(missing)}. "
                    "Pass a LocalModel, a ServerModel or an object like lab.LanguageModel"
                )
            whole_number(model.window, "a model's window")
        self.model, self.name = model, str(model.name)
        self._cache = ReplyCache(cache)
        self._built_in = model if isinstance(model, BuiltInModel) else None
        self.parallel = self._built_in.parallel if self._built_in else 1
        self.small = model if isinstance(model, LocalModel) and model.small else None
        self.chat = not (self.small and self.small.seq2seq)  # or else an encoder-decoder

    @property
    def window(self) -> int:
        return self.model.window

    def settings(self) -> dict[str, object]:
        if self._built_in:
            return self._built_in.settings()
        known = {key: getattr(self.model, key, None) for key in ("temperature", "top_p", "seed")}
        return {"name": str(self.model.name), "code": fingerprint(self.model)} | {
            key: value for key, value in known.items() if isinstance(value, int | float)
        }

    def count(self, text: str) -> int:
        return int(self.model.count_tokens(text))

    def counter(self, text: str, budget: int) -> Count:
        return self._built_in.counter(text, budget) if self._built_in else self.count

    def room(self, reply_tokens: int) -> int:
        """The tokens that a prompt may take, if its reply is to have `reply_tokens`."""
        if model := self._built_in:
            return model.window - model.wrapping - model.reply_room(reply_tokens)
        return self.model.window - reply_tokens

    def complete(self, prompt: str, max_tokens: int, schema: Schema | None = None) -> Completion:
        """Only a server is held to `schema`, and it too may ignore it."""

        def make() -> Completion:
            if self._built_in:
                return self._built_in.reply(prompt, max_tokens, schema)
            reply = self.model.complete(prompt, max_tokens=max_tokens)
            if not isinstance(reply, str):
                raise LabError(f"{self.model.name} replied with {brief(reply)}, not with a string")
            return Completion(*split_thinking(reply))

        held = [schema] if schema and isinstance(self.model, ServerModel) else []
        return self._fetch(["complete", prompt, max_tokens, *held], make)

    def score(self, prompt: str, replies: Sequence[str]) -> Completion:
        model = self._scorer()
        return self._fetch(["score", prompt, replies], lambda: model.score(prompt, replies))

    def attempt(self, prompt: str, refusal: str, max_tokens: int) -> Completion:
        model, request = self._scorer(), (prompt, refusal, max_tokens)
        return self._fetch(["attempt", *request], lambda: model.attempt(*request))

    def _scorer(self) -> LocalModel:
        if self.small is None:
            raise LabError(f"{self.model.name} cannot score replies")
        return self.small

    def _fetch(self, request: list[object], make: Callable[[], Completion]) -> Completion:
        key = [self.settings(), request] if self._cache.folder else None
        if stored := self._cache.get(key):
            return stored
        check_stop()
        if (reply := make()).text:  # an empty reply may be a passing fault, so it is never kept
            self._cache.put(key, reply)
        return reply
