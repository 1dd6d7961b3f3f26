"""The tab "All rules": one query under every rule, without making the panel wait for slow ones."""

import threading
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext

from sbc_lab.plot.style import rule_colour
from sbc_lab.sbc.prediction.result import Prediction
from sbc_lab.sbc.rules import RuleChoice
from sbc_lab.widgets.sbc.answer import Data
from sbc_lab.widgets.sbc.preparing import Preparing
from sbc_lab.widgets.sbc.state import State
from sbc_lab.widgets.shared.panel import error_text

QUICK = ("inner", "cosine", "candidates", "vote")  # these have nothing to prepare


class AllRules:
    """Quick rules are run at once, and the others in turn on a thread, which calls `changed`.

    The thread looks before each rule at what is wanted now, so it never starts work on a state
    that has been left behind, and a row is only ever shown for the state that it was made for.
    """

    def __init__(self, preparing: Preparing, changed: Callable[[], None]) -> None:
        self._preparing, self._changed = preparing, changed
        self._own_rule = threading.RLock()  # a person's function may not be made for threads
        self._guard = threading.Lock()  # for the three below
        self._state: State | None = None
        self._rows: dict[str, Data] = {}
        self._waiting: list[tuple[str, State, Data]] = []
        self._worker: threading.Thread | None = None

    def turn(self, state: State) -> AbstractContextManager[object]:
        """Hold this around all that may call the state's rule, as a prediction's views may."""
        return self._own_rule if callable(state.rule) else nullcontext()

    def rows(self, state: State, rules: Mapping[str, RuleChoice]) -> list[Data]:
        """The rows so far. A slow rule's says that it is working."""
        if state is not self._state:
            self.stop()
            rows: dict[str, Data] = {}
            slow = []
            for name, rule in rules.items():
                row = rows[name] = {"rule": name, "colour": rule_colour(name), "word": None}
                row |= {"state": "working…", "others": [], "best": rule == state.rule}
                if rule in QUICK:
                    row |= self._outcome(state._replace(rule=rule))
                else:
                    slow.append((name, state._replace(rule=rule), row))
            with self._guard:
                self._state, self._rows, self._waiting = state, rows, slow
                if self._worker is None:
                    self._worker = threading.Thread(target=self._work, daemon=True)
                    self._worker.start()
        with self._guard:
            return [dict(row) for row in self._rows.values()]

    def stop(self) -> None:
        """Drop the work that has not begun."""
        with self._guard:
            self._state, self._rows, self._waiting = None, {}, []

    def _work(self) -> None:
        while True:
            with self._guard:
                if not self._waiting:
                    self._worker = None
                    return
                name, state, row = self._waiting.pop(0)
            outcome = self._outcome(state)
            with self._guard:
                row |= outcome
                wanted = self._rows.get(name) is row
            if wanted:
                self._changed()

    def _outcome(self, state: State) -> Data:
        try:
            with self.turn(state):
                p = self._preparing.predict(state)
                others = _runners_up(p)
        except Exception as error:  # one rule's failure must not hide the others' answers
            return {"state": "refused", "remark": error_text(error)[:200]}
        return {"word": p.word, "state": "none", "others": others}


def _runners_up(p: Prediction) -> list[str]:
    """The next three words, without any that only has its place in the dictionary to show."""
    values = p.word_scores.values
    if not values.any():
        return []
    others = [entry for entry in p.best(4) if entry != p.entry][:3]
    return [
        p.spellings[entry]
        for entry in others
        if values[entry] or not p.scored_by.scores_are_weights
    ]
