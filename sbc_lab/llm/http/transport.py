"""The HTTP client that we give to `openai`: where a request may go, and how one try ends.

`openai` does the retrying. It goes by a response's status and headers, so those are put right
here wherever the body knows better.
"""

import asyncio
import ipaddress
import socket
import ssl
from contextlib import suppress
from typing import Any

from sbc_lab.common.errors import import_extra
from sbc_lab.llm.http.failures import Failure


def is_local(host: str) -> bool:
    """Whether a URL's host is this machine, by any of its usual spellings."""
    with suppress(OSError, UnicodeError):
        found = socket.getaddrinfo(host, None, flags=socket.AI_NUMERICHOST)  # asks no name server
        address = ipaddress.ip_address(found[0][4][0])
        address = getattr(address, "ipv4_mapped", None) or address
        return address.is_loopback or address.is_unspecified
    return f".{host}".rstrip(".").endswith(".localhost")


def http_client(local: bool, key: str) -> Any:
    """A failed response has its `Failure` in `extensions`. A `local` client takes no proxy."""
    base = import_extra("openai", "llm").DefaultAsyncHttpxClient
    httpx = import_extra("httpx2", "llm")  # the library that openai is built on

    class OneTry(base):  # type: ignore[misc, valid-type]
        async def send(self, request: Any, **options: Any) -> Any:
            request.headers["Authorization"] = f"Bearer {key}"  # over any from the environment
            try:  # httpx's own time-out starts again with each byte, so a trickle never ends
                async with asyncio.timeout(request.extensions["timeout"]["read"]):
                    response = await super().send(request, **options | {"stream": False})
            except TimeoutError:
                raise httpx.ReadTimeout("the deadline has passed") from None
            said = response.extensions.get("elsewhere") or response.text
            if failure := Failure.of(response.status_code, said):
                _mark(response, failure)
            return response

    direct = {"trust_env": False, "verify": ssl.create_default_context()} if local else {}
    return OneTry(event_hooks={"response": [_stay_on_the_host]}, **direct)


def retries_taken(request: Any) -> int:
    return int(request.headers.get("x-stainless-retry-count", 0))


def _mark(response: Any, failure: Failure) -> None:
    response.extensions["failure"] = failure
    response.status_code = failure.status or 502
    if failure.lasting:
        response.headers["x-should-retry"] = "false"
    if failure.status == 429:  # the usual few seconds would not outlast a limit by the minute
        seconds = min(60, 5 * 3 ** retries_taken(response.request))
        response.headers.setdefault("retry-after", str(seconds))


async def _stay_on_the_host(response: Any) -> None:
    """Stop a redirect to another host or port, or from HTTPS to HTTP."""
    if response.has_redirect_location:
        here = response.request.url
        there = here.join(response.headers["location"])
        if there.netloc != here.netloc or there.scheme not in (here.scheme, "https"):
            response.extensions["elsewhere"] = response.headers.pop("location")
