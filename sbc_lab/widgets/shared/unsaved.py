"""A widget whose contents stay out of the notebook's file.

Jupyter stores every synced trait in a notebook's metadata, where no one sees it and clearing the
outputs leaves it. It stores no custom message, so whatever holds a user's text travels that way.
unsaved.js is the browser's half.
"""

import threading
from collections.abc import Callable
from typing import Any

import anywidget


class UnsavedWidget(anywidget.AnyWidget):  # type: ignore[misc]
    """A trait tagged `unsaved=True` goes to a browser that asks, and again whenever it changes.

    `on_request` is given the browser's other messages.
    """

    def __init__(self, on_request: Callable[[dict[str, Any]], object], **traits: object) -> None:
        super().__init__(**traits)
        self._on_request, self._watched = on_request, False
        self._sending = threading.Lock()  # so that an older value never follows a newer
        self.on_msg(self._received)
        self.observe(lambda change: self._send_traits([change["name"]]), self._unsaved())

    def _unsaved(self) -> list[str]:
        return list(self.trait_names(unsaved=True))

    def _received(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        if message.get("type") == "contents":
            self._watched = True
            self._send_traits(self._unsaved(), whole=True)
        else:
            self._on_request(message)

    def _send_traits(self, names: list[str], whole: bool = False) -> None:
        if not self._watched:
            return
        with self._sending:
            values = {name: getattr(self, name) for name in names}
            binary = [name for name in names if isinstance(values[name], bytes)]
            buffers = [values.pop(name) for name in binary]
            self.send({"contents": values, "binary": binary, "whole": whole}, buffers)
