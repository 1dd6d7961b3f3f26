"""HTTP to an OpenAI-compatible server: its address, its key, and requests that can be stopped.

Requests run on an event loop in a thread of their own. One can then be cancelled at any moment,
which closes its socket, and so tells the server to stop writing.
"""

import asyncio
import json
import os
import threading
import weakref
from concurrent.futures import wait
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any
from urllib.parse import urlsplit

from sbc_lab.common.errors import InputError, LabError, brief, import_extra
from sbc_lab.common.stopping import check_stop
from sbc_lab.llm.http.failures import DROPPED, UNREACHABLE, Failure, explain
from sbc_lab.llm.http.throttle import TICK, Throttle
from sbc_lab.llm.http.transport import http_client, is_local, retries_taken

_OPENAI = "api.openai.com"
_PROBE_SECONDS = 10.0


class Connection:
    """Whatever the server says is cleared of the key before it goes any further."""

    def __init__(self, base_url: str, api_key: str | None, timeout: float, retries: int) -> None:
        self.base_url = _checked_address(base_url)
        self.root = self.base_url.removesuffix("/v1")
        self.local = is_local(urlsplit(self.base_url).hostname or "")
        self._is_openai = self.base_url.startswith(f"https://{_OPENAI}/")
        if api_key is None and self._is_openai:
            api_key = os.environ.get("OPENAI_API_KEY")
        if api_key is not None:
            api_key = api_key.strip() if isinstance(api_key, str) else "\0"
            if not (api_key.isascii() and api_key.isprintable()):
                raise InputError("api_key must be a string of printable ASCII characters")
        self._key, self._timeout, self._retries = api_key, timeout, retries
        self._clients: dict[int, Any] = {}  # by process, since a fork loses the loop's thread
        self._throttle = Throttle()
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Connection, (self.base_url, self._key, self._timeout, self._retries)

    def post(self, url: str, body: dict[str, Any]) -> dict[str, Any]:
        """A request that must succeed. `openai` tries time-outs, 429 and 5xx again, after a wait.

        One that still fails among others is repeated alone. If it then passes, the crowd was the
        cause, as when llama.cpp's slots share one window, and fewer are sent at once from then on.
        """
        body = json.loads(json.dumps(body, ensure_ascii=False).encode(errors="replace"))
        with self._throttle.turn(alone=False) as turn:
            result = self._exchange(url, body, self._timeout, self._retries)
        if isinstance(result, Failure) and turn.crowd > 1 and not result.lasting:
            with self._throttle.turn(alone=True):
                result = self._exchange(url, body, self._timeout, self._retries)
                if isinstance(result, dict):
                    self._throttle.narrow(turn.crowd)
        if isinstance(result, Failure):
            said = " ".join(self._clean(result.text).split())[:300]
            raise explain(result, said, self.base_url, body["model"], bool(self._key))
        self._throttle.succeeded()
        return result

    def probe(self, url: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
        """What an endpoint that only some servers have says, or {}."""
        with suppress(_NotJSON):
            result = self._exchange(url, body, min(self._timeout, _PROBE_SECONDS), retries=0)
            if isinstance(result, dict):
                return result
            if result.text == UNREACHABLE:
                raise LabError(f"{self.base_url}: {UNREACHABLE}")
        return {}

    def _exchange(
        self, url: str, body: dict[str, Any] | None, seconds: float, retries: int
    ) -> dict[str, Any] | Failure:
        """The client's errors hold the request's headers, so none of them gets out."""
        openai, client = import_extra("openai", "llm"), self._connect()
        check_stop()
        options = {"timeout": openai.Timeout(seconds, connect=30.0), "max_retries": retries}
        send = client.get if body is None else partial(client.post, body=body)
        request = send(url, cast_to=str, options=options)
        future = asyncio.run_coroutine_threadsafe(request, _loop(os.getpid()))
        try:
            while not wait([future], TICK).done:
                check_stop()
            return self._json(future.result())
        except openai.APIStatusError as error:
            failure: Failure = error.response.extensions["failure"]
            return replace(failure, tries=1 + retries_taken(error.request))
        except openai.APIConnectionError as error:
            cause = DROPPED
            if type(error.__cause__).__name__.startswith(("Connect", "Proxy")):
                cause = UNREACHABLE
            elif isinstance(error, openai.APITimeoutError):
                cause = f"no reply within timeout={seconds:g} s"
            return Failure(None, cause, tries=1 + retries)
        except ValueError:
            message = f"{self.base_url}: the reply is not JSON; is this the API's address?"
            raise _NotJSON(message) from None
        finally:
            future.cancel()

    def _connect(self) -> Any:
        with self._lock:
            if (process := os.getpid()) not in self._clients:
                openai = import_extra("openai", "llm")
                self._clients[process] = client = openai.AsyncOpenAI(
                    base_url=self.base_url,
                    api_key=self._key or "none",  # given always, or the client reads the user's own
                    default_headers=self._headers(openai.Omit()),
                    http_client=http_client(self.local, self._key or "none"),
                )
                weakref.finalize(self, _close, client, _loop(process)).atexit = False
            return self._clients[process]

    def _headers(self, omit: object) -> dict[str, object]:
        """What the environment holds for an OpenAI account goes to no other address."""
        ambient = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
        names = ["OpenAI-Organization", "OpenAI-Project"]
        names += [line.partition(":")[0].strip() for line in ambient if ":" in line]
        withheld = [name for name in names if name.lower() != "authorization"]
        return dict.fromkeys([] if self._is_openai else withheld, omit)

    def _clean(self, text: str) -> str:
        """`text`, which may be JSON, without the key in any of its spellings."""
        with suppress(ValueError):
            text = json.dumps(json.loads(text), ensure_ascii=False)
        for form in (self._key, json.dumps(self._key)[1:-1]) if self._key else ():
            text = text.replace(form, "[key]")
        return text

    def _json(self, reply: object) -> dict[str, Any]:
        text = reply if isinstance(reply, str) else json.dumps(reply)
        # A local server's stand-in key, such as "ollama", may be a word that a reply needs.
        stand_in = not self._key or len(self._key) < (16 if self._key.isalpha() else 8)
        value = json.loads(text if stand_in else self._clean(text))
        if not isinstance(value, dict):
            raise ValueError("not an object")
        return value


class _NotJSON(LabError):
    pass


@cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="sbc-lab requests", daemon=True).start()
    return loop


def _close(client: Any, loop: asyncio.AbstractEventLoop) -> None:
    asyncio.run_coroutine_threadsafe(client.close(), loop)


def _checked_address(base_url: str) -> str:
    try:
        parts = urlsplit(base_url.strip())
        usable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
        usable = usable and base_url.strip().isprintable()
    except (ValueError, AttributeError):
        usable = False
    if isinstance(base_url, str) and any(sign in base_url for sign in "@?#"):
        raise InputError("base_url must hold no user, password or query; pass a key as api_key=")
    if not usable:
        raise InputError(
            f"base_url must be an address like 'http://localhost:11434/v1', not {brief(base_url)}"
        )
    return base_url.strip().rstrip("/").removesuffix("/chat/completions")
