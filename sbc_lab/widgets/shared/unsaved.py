"""A widget whose contents stay out of the notebook's file.

Jupyter stores every synced trait in a notebook's metadata, where no one sees it and clearing the
outputs leaves it. It stores no custom message, so whatever holds a user's text travels that way.
unsaved.js is the browser's half.
"""

import threading
from collections.abc import Callable
from typing import Any

import anywidget

_OFFERS = (0.5, 1, 2, 4, 8)  # seconds before each sending of the contents that nobody has asked for


class UnsavedWidget(anywidget.AnyWidget):  # type: ignore[misc]
    """A trait tagged `unsaved=True` goes to a browser that asks, and again whenever it changes.

    `on_request` is given the browser's other messages.
    """

    def __init__(self, on_request: Callable[[dict[str, Any]], object], **traits: object) -> None:
        super().__init__(**traits)
        self._on_request, self._asked = on_request, threading.Event()
        self._sending = threading.Lock()  # so that an older value never follows a newer
        self.on_msg(self._received)
        self.observe(lambda change: self._send_traits([change["name"]]), self._unsaved())
        threading.Thread(target=self._offer, daemon=True).start()

    def _offer(self) -> None:
        """A busy kernel cannot hear the browser ask, nor tell when it has begun to listen."""
        for seconds in _OFFERS:
            if self._asked.wait(seconds):
                return
            self._send_traits(self._unsaved(), whole=True)

    def _unsaved(self) -> list[str]:
        return list(self.trait_names(unsaved=True))

    def _received(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        if message.get("type") == "contents":
            self._asked.set()
            self._send_traits(self._unsaved(), whole=True)
        else:
            self._on_request(message)

    def _send_traits(self, names: list[str], whole: bool = False) -> None:
        with self._sending:
            values = {name: getattr(self, name) for name in names}
            binary = [name for name in names if isinstance(values[name], bytes)]
            buffers = [values.pop(name) for name in binary]
            self.send({"contents": values, "binary": binary, "whole": whole}, buffers)
