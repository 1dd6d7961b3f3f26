"""What a failed request means. Its status decides what is done, and its wording only the advice.

A 200 with an error in its body is a failure too, and any half answer is discarded. A 403 to one
prompt and not to a greeting is moderation.
"""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from sbc_lab.common.display import counted
from sbc_lab.common.errors import InputError, LabError
from sbc_lab.llm.model import Filtered

UNREACHABLE = "cannot connect; check the address and that it is served"
DROPPED = "the server dropped the connection before its reply was whole"
_TOO_LONG = ("n_ctx", "context length", "context size", "context window", "prompt is too long")
_MODERATION_CODES = ("content_filter", "content_policy_violation", "invalid_prompt")


@dataclass(frozen=True)
class Failure:
    """A request that brought no reply. `text` is the server's account of it, or else ours."""

    status: int | None  # None if no whole response came
    text: str
    disguised: bool = False  # it came with status 200
    tries: int = 1

    @classmethod
    def of(cls, status: int, text: str) -> Self | None:
        """A response's failure, if it has one. OpenRouter reports some under status 200."""
        if status >= 300:
            return cls(status, text)
        try:
            body = json.loads(text)
        except ValueError:
            # If a response states no length, only its unfinished JSON shows that it was dropped.
            return cls(None, DROPPED) if text.lstrip()[:1] in ("", "{") else None
        if not isinstance(body, dict):
            return None
        choices, error = body.get("choices"), body.get("error")
        first = choices[0] if isinstance(choices, list) and choices else None
        if isinstance(first, dict) and (
            first.get("finish_reason") == "error" or first.get("error")
        ):
            error = first.get("error") or error or "the reply ended in an error"
        if not error:
            return None
        code = str(error.get("code")) if isinstance(error, dict) else ""
        status = int(code) if code.isdecimal() and 400 <= int(code) < 600 else 502
        return cls(status, json.dumps({"error": error}, ensure_ascii=False), disguised=True)

    @property
    def moderated(self) -> bool:
        with suppress(ValueError, KeyError, TypeError, AttributeError):
            error = json.loads(self.text)["error"]
            details = error.get("metadata") or {}
            flagged = "flagged_input" in details or "reasons" in details
            return flagged or error.get("code") in _MODERATION_CODES
        return False

    @property
    def too_long(self) -> bool:
        return any(sign in self.text.lower() for sign in _TOO_LONG)

    @property
    def lasting(self) -> bool:
        """Whether no wait will help, whatever the status."""
        return self.moderated or "insufficient_quota" in self.text

    @property
    def passing(self) -> bool:
        """Whether the same request may succeed later."""
        again = self.status is None or self.status in (408, 409, 429) or self.status >= 500
        return again and not self.lasting


class RequestFailed(LabError):
    """A request failed for good. `failure` is the last thing that the server did."""

    failure: Failure


class BadSetting(RequestFailed, InputError):
    """The address, the key or the model's name is wrong."""


def explain(failure: Failure, said: str, where: str, name: object, has_key: bool) -> LabError:
    """The error for the user. `said` is the failure's text, fit to be shown."""
    status, kind, after = failure.status, RequestFailed, counted(failure.tries, "try", "tries")
    if failure.moderated:
        return Filtered(f"{where}: the server's content filter refused the prompt: {said}")
    if status is None:
        cause = f"{failure.text}, in {after}"
    elif status < 400:
        kind, cause = BadSetting, f"redirects to {said}; if you trust it, give that as base_url"
    elif failure.lasting:
        cause = f"the account has used up its quota or credit: {said}"
    elif status in (401, 403):  # its text is left out, as it may quote a part of the key
        cause = "refused the key" if has_key else "wants a key: pass api_key="
        kind, cause = BadSetting, f"the server {cause} (status {status})"
    elif status in (404, 405) and "model" in failure.text.lower():
        kind, cause = BadSetting, f"the server has no model {name!r}: {said}"
    elif status in (404, 405):
        hint = "" if where.endswith("/v1") else "; the address usually ends in /v1"
        kind, cause = BadSetting, f"there is no chat API here (status {status}){hint}"
    elif failure.too_long and status != 429:
        shared = ", or stop what else is using the server" if failure.passing else ""
        cause = f"one prompt is too long for the server, so pass a smaller window={shared}: {said}"
    elif failure.disguised:
        cause = f"an error came, not a chat reply, after {after}: {said}"
    elif failure.passing:
        cause = f"status {status}, after {after}: {said}"
    else:
        cause = f"the server refused the request (status {status}): {said}"
    error = kind(f"{where}: {cause}")
    error.failure = failure
    return error
