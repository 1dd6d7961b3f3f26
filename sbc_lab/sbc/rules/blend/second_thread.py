"""A second thread for preparing `blend`. NumPy lets two run side by side."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import Self, TypeVar

from sbc_lab.common.stopping import Stop

T = TypeVar("T")


class SecondThread:
    """Does jobs in the order given. Leaving its `with` block, as by Ctrl-C, stops them."""

    def __enter__(self) -> Self:
        self._pool, self._stop = ThreadPoolExecutor(1), Stop()
        return self

    def start(self, work: Callable[[], T]) -> Future[T]:
        context = copy_context()  # so that progress is shown where the caller's is
        return self._pool.submit(lambda: context.run(self._stop.run, work))

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._pool.shutdown(cancel_futures=True)
