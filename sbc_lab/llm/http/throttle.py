"""How many requests go at once."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sbc_lab.common.stopping import check_stop

TICK = 0.05  # seconds between two looks at whether to stop


@dataclass(eq=False)
class Turn:
    alone: bool
    crowd: int = 1  # the most requests that were running at once during this one


class Throttle:
    """Lets any number of requests through, until a server shows that it takes fewer."""

    def __init__(self) -> None:
        self._limit = math.inf
        self._running: list[Turn] = []
        self._waiting_alone = 0
        self._successes, self._patience = 0, 16
        self._changed = threading.Condition()

    @contextmanager
    def turn(self, alone: bool) -> Iterator[Turn]:
        turn = Turn(alone)
        try:
            self._enter(turn)
            yield turn
        finally:
            with self._changed:
                self._running = [other for other in self._running if other is not turn]
                self._changed.notify_all()

    def narrow(self, crowd: int) -> None:
        """`crowd` requests at once were too many."""
        with self._changed:
            if (fewer := max(1, crowd // 2)) < self._limit:
                self._limit, self._successes, self._patience = fewer, 0, 2 * self._patience

    def succeeded(self) -> None:
        """The trouble may have passed, so a long run of successes lets one more through."""
        with self._changed:
            self._successes += 1
            if self._successes >= self._patience:
                self._limit, self._successes = self._limit + 1, 0

    def _enter(self, turn: Turn) -> None:
        with self._changed:
            self._waiting_alone += turn.alone
            try:
                while not self._has_room(turn):
                    self._changed.wait(TICK)
                    check_stop()
            finally:
                self._waiting_alone -= turn.alone
            self._running.append(turn)
            for other in self._running:
                other.crowd = max(other.crowd, len(self._running))

    def _has_room(self, turn: Turn) -> bool:
        if turn.alone:
            return not self._running
        reserved = self._waiting_alone or any(other.alone for other in self._running)
        return not reserved and len(self._running) < self._limit
