"""Rules that count tables or tune weights first do so on a thread, and say how far they are."""

import threading
from collections.abc import Callable
from contextlib import suppress

from sbc_lab.common.progress import reported_to
from sbc_lab.sbc.prediction.result import Prediction
from sbc_lab.sbc.predictor import SBC
from sbc_lab.widgets.sbc.state import State


class Preparing:
    """`changed` is called, on the thread that does the work, whenever `doing` has news."""

    def __init__(self, sbc: SBC, changed: Callable[[], None]) -> None:
        self._sbc, self._changed = sbc, changed
        self._doing: dict[str, str] = {}  # by rule

    def is_ready(self, state: State) -> bool:
        """Whether the state's rule can answer at once. A bad K or rule is refused here."""
        window, rule = self._sbc.settings(state.k, state.rule)
        return rule.is_ready(window)

    def doing(self, state: State) -> str:
        """The steps that the state's rule is at, on one line."""
        return self._doing.get(str(state.rule), "").replace("\n", "; ")

    def predict(self, state: State) -> Prediction:
        """The prediction, after whatever it has to wait for."""
        if self.is_ready(state):
            return state.predict(self._sbc)

        def note(text: str) -> None:
            self._doing[str(state.rule)] = text
            self._changed()

        try:
            with reported_to(note):
                return state.predict(self._sbc)
        finally:
            self._doing.pop(str(state.rule), None)

    def start(self, state: State, done: Callable[[], None]) -> None:
        """Prepare the state's rule. The work runs to its end, so that it is there next time."""

        def work() -> None:
            with suppress(Exception):  # `done` asks again, and can show what went wrong
                self.predict(state)
            done()

        threading.Thread(target=work, daemon=True).start()
