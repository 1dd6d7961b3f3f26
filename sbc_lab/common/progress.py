"""Progress bars that appear only for slow work, and never with `SBC_LAB_PROGRESS=0`.

In a notebook a bar is a line of text that is taken away at the end. It is no widget, since a
widget would reopen as an error in the saved notebook.
"""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

DELAY = 1.0  # seconds of work before a bar appears
_INTERVAL = 0.2  # seconds between updates


class _Bars:
    """The bars now running, a line each, given to `show` as one text whenever it changes."""

    def __init__(self, show: Callable[[str], object]) -> None:
        self._show = show
        self._lines: dict[object, str] = {}
        self._lock = threading.RLock()

    def follow(self, items: Iterable[T], label: str, total: int | None, unit: str) -> Iterator[T]:
        from tqdm import tqdm

        total = len(items) if total is None and isinstance(items, Sized) else total
        bar, start = object(), time.monotonic()
        due = start + DELAY
        try:
            for done, item in enumerate(items):
                if (now := time.monotonic()) >= due:
                    line = tqdm.format_meter(done, total, now - start, prefix=label, unit=unit)
                    with self._lock:
                        self._lines[bar] = line
                        self._show("\n".join(self._lines.values()))
                    due = now + _INTERVAL
                yield item
        finally:
            with self._lock:
                if self._lines.pop(bar, None):
                    self._show("\n".join(self._lines.values()))

    def announce(self, text: str) -> None:
        with self._lock:
            self._lines[self] = text
            self._show("\n".join(self._lines.values()))


class _CellOutput:
    """One output of the running cell, written over by each text. Empty text leaves no data."""

    def __init__(self) -> None:
        self._cell: object = None
        self._name = ""

    def __call__(self, text: str) -> None:
        ipython = sys.modules["IPython"]
        shell = ipython.get_ipython()
        cell = getattr(shell, "parent_header", {}).get("msg_id", shell.execution_count)
        first = bool(text) and cell != self._cell
        if first:
            self._cell, self._name = cell, os.urandom(16).hex()
        data = {"text/plain": text} if text else {}
        ipython.display.display(data, raw=True, display_id=self._name, update=not first)


_in_notebook = _Bars(_CellOutput())
_in_panel: ContextVar[_Bars | None] = ContextVar("bars", default=None)


def progress(
    items: Iterable[T], label: str, *, total: int | None = None, unit: str = "it"
) -> Iterator[T]:
    """Yield `items`, with a bar in a panel, notebook or terminal once a second has passed."""
    if os.environ.get("SBC_LAB_PROGRESS") == "0":
        yield from items
    elif bars := _in_panel.get() or (_in_notebook if _is_kernel() else None):
        yield from bars.follow(items, label, total, unit)
    else:
        from tqdm import tqdm

        yield from tqdm(items, label, total, leave=False, unit=unit, delay=DELAY, disable=None)


def announce(text: str) -> None:
    """Tell a panel at once which step of slow work has begun. Elsewhere only bars are shown."""
    if bars := _in_panel.get():
        bars.announce(text)


@contextmanager
def reported_to(show: Callable[[str], object]) -> Iterator[None]:
    """Within the block, give this thread's bars to `show` as text, and "" when none is left."""
    token = _in_panel.set(_Bars(show))
    try:
        yield
    finally:
        _in_panel.reset(token)


def _is_kernel() -> bool:
    """Whether this process is a notebook's kernel, and not a worker that was forked from one."""
    ipython = sys.modules.get("IPython")
    if ipython is None or not hasattr(ipython.get_ipython(), "kernel"):
        return False
    from multiprocessing import parent_process

    return parent_process() is None
