"""The panel of `explore(sbc)`. The browser sends requests, and each gets one whole answer.

A request that a later one has superseded is never started, but work that has begun runs to its
end. So a rule that must prepare first does that on a thread, while the last rule goes on answering.
"""

import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import traitlets

from sbc_lab.common.errors import InputError, brief
from sbc_lab.common.progress import reported_to
from sbc_lab.common.storage import StrPath
from sbc_lab.plot.space.scene import scene_of
from sbc_lab.plot.space.view import View, slid
from sbc_lab.sbc.corpus.corpus import Query
from sbc_lab.sbc.dictionary.dictionary import Dictionary
from sbc_lab.sbc.neural.predictor import NeuralPredictor
from sbc_lab.sbc.prediction.result import Prediction
from sbc_lab.sbc.predictor import SBC
from sbc_lab.sbc.rules import RULES, RuleChoice
from sbc_lab.sbc.rules.base import Window
from sbc_lab.widgets.sbc import answer, page
from sbc_lab.widgets.sbc.all_rules import AllRules
from sbc_lab.widgets.sbc.answer import Data
from sbc_lab.widgets.sbc.examples import example_queries
from sbc_lab.widgets.sbc.listings import ROWS, TABS
from sbc_lab.widgets.sbc.neural_words import NeuralWords
from sbc_lab.widgets.sbc.preparing import Preparing
from sbc_lab.widgets.sbc.state import State, Typed
from sbc_lab.widgets.shared.modules import module, stylesheet
from sbc_lab.widgets.shared.panel import Panel, error_text
from sbc_lab.widgets.shared.unsaved import UnsavedWidget


class SpaceWidget(UnsavedWidget):
    """`points` and `values` belong to the answer's scene. Apart, they travel only when new."""

    _esm = module("sbc/widget.js")
    _css = stylesheet("sbc/space.css")
    words = traitlets.Any().tag(unsaved=True)
    examples = traitlets.Any().tag(unsaved=True)
    answer = traitlets.Any().tag(unsaved=True)
    preparing = traitlets.Unicode().tag(unsaved=True)
    points = traitlets.Bytes().tag(unsaved=True)
    values = traitlets.Bytes().tag(unsaved=True)


class SBCExplorer(Panel):
    """`query`, `k`, `rule` and `find` can be set. `prediction` follows them, and any dragged word.

    `dictionary` is the copy with the dragged words. The SBC itself is never changed.
    """

    def __init__(
        self,
        sbc: SBC,
        query: Query | None,
        examples: Iterable[str] | None,
        neural: NeuralPredictor | None = None,
    ) -> None:
        if isinstance(examples, str) or not isinstance(examples, Iterable | None):
            raise InputError(f"examples must be a list of queries, not {brief(examples)}")
        if not isinstance(neural, NeuralPredictor | None):
            raise InputError(f"neural must be a lab.NeuralPredictor, not {brief(neural)}")
        self._sbc, corpus = sbc, sbc.corpus
        listed: list[Query] = [*(example_queries(sbc) if examples is None else examples)]
        menu = [Typed.read(corpus, example) for example in listed]
        typed = Typed.read(corpus, next(iter(listed), "") if query is None else query)
        self._lock = threading.RLock()  # cells, requests and slow rules each have a thread
        self._saying = threading.Lock()  # so that an older notice never follows a newer
        self._preparing = Preparing(sbc, self._say_what_is_awaited)
        self._all_rules = AllRules(self._preparing, self._publish)
        self._neural = neural and NeuralWords(neural, sbc.dictionary, self._publish)
        self._awaited: dict[str, Any] = {}  # a K and a rule that were chosen, and are not ready
        self._rules: dict[str, RuleChoice] = {
            name: name
            for name in RULES
            if sbc.dictionary.has_vectors or name not in ("inner", "cosine", "candidates")
        }
        self._find, self._tab, self._first, self._serial = "", "Candidates", 0, 0
        self._request_id, self._error = "", ""
        first = State(typed, sbc.k, sbc.rule, sbc.dictionary)
        is_ready = self._preparing.is_ready(first)
        self._become(first if is_ready else first._replace(rule="vote"))
        super().__init__()
        self._examples: list[Data] = [{"label": one.text[:60], **one._asdict()} for one in menu]
        self._widget = SpaceWidget(
            self._answer, words=list(sbc.dictionary.words), examples=self._examples
        )
        with self._lock:
            if not is_ready:
                self._choose(rule=sbc.rule)
            self._publish()
        self._lay_out(self._widget)

    @property
    def query(self) -> str:
        return self._state.query.text

    @query.setter
    def query(self, query: Query) -> None:
        self._set(query=Typed.read(self._sbc.corpus, query))

    @property
    def k(self) -> Window:
        return self._chosen.k

    @k.setter
    def k(self, k: Window | None) -> None:
        self._set(k=self._sbc.k if k is None else k)

    @property
    def rule(self) -> RuleChoice:
        return self._chosen.rule

    @rule.setter
    def rule(self, rule: RuleChoice | None) -> None:
        self._set(rule=self._sbc.rule if rule is None else rule)

    @property
    def find(self) -> str:
        """The word that is marked and described, as it was typed; "" for none."""
        return self._find

    @find.setter
    def find(self, word: str | None) -> None:
        if not isinstance(word, str | None):
            raise InputError(f"find takes a word, or None, not {brief(word)}")
        with self._lock:
            self._seek(word or "")
            self._publish()

    @property
    def prediction(self) -> Prediction:
        """Under the panel's settings. It waits for a rule that is still being prepared."""
        if self._awaited:
            self._set()
        return self._prediction

    @property
    def dictionary(self) -> Dictionary:
        return self._state.dictionary

    def to_html(self, path: StrPath) -> Path:
        """Write the panel as it stands to one file, which works with no kernel and no network."""
        return page.write(path, self._sbc, self._chosen, self._find, self._examples)

    def close(self) -> None:
        if hasattr(self, "_all_rules"):
            self._all_rules.stop()
            self._awaited = {}
            if self._neural:
                self._neural.close()
        super().close()

    def __repr__(self) -> str:
        return "<SBC explorer: run this cell in JupyterLab to use it>"

    @property
    def _chosen(self) -> State:
        """The state that will be shown once its rule is ready."""
        return self._state._replace(**self._awaited)

    def _set(self, **changes: Any) -> None:
        """From Python, a change waits for its rule."""
        with self._lock:
            try:
                self._change(**self._awaited | changes)
                self._awaited = {}
            finally:
                self._publish()

    def _choose(self, **changes: Any) -> None:
        """From the browser, a new K or rule does not."""
        settings = self._awaited | changes
        state = self._state._replace(**settings)
        if self._preparing.is_ready(state):
            self._change(**settings)
            self._awaited = {}
            return
        if "k" in changes and self._preparing.is_ready(self._state._replace(**changes)):
            self._change(**changes)
        self._awaited = settings

        self._preparing.start(state, lambda: self._prepared(settings))

    def _prepared(self, settings: dict[str, Any]) -> None:
        with self._lock:
            if self._awaited is settings:  # and no other rule has been chosen since
                self._awaited = {}
                try:
                    self._change(**settings)
                except Exception as error:
                    self._error = error_text(error)
                self._publish()

    def _say_what_is_awaited(self) -> None:
        """It must not take `_lock`, whose holder may be waiting for the work that calls this."""
        with self._saying:
            chosen, shown = self._chosen, self._prediction.rule
            step = self._preparing.doing(chosen) or "counting n-grams"
            text = f"Preparing {chosen.rule}, once: {step}… Until then the answers are {shown}’s."
            self._widget.preparing = text if self._awaited else ""

    def _answer(self, request: dict[str, Any]) -> None:
        """Every request from the browser gets an answer, if only the last one with an error."""
        with self._lock, reported_to(lambda text: self._widget.send({"progress": text})):
            self._request_id, self._error = request["id"], ""
            try:
                self._carry_out(request)
            except Exception as error:
                self._error = error_text(error)
            except KeyboardInterrupt:
                self._error = "Interrupted."
            self._publish()

    def _carry_out(self, request: dict[str, Any]) -> None:
        corpus, state = self._sbc.corpus, self._state
        match request["type"]:
            case "query":
                self._change(query=Typed.read(corpus, request["text"]))
            case "example" | "undo":
                self._change(query=Typed(request["text"], request["words"]))
            case "take":
                if (word := request.get("word", self._prediction.word)) is not None:
                    self._change(query=state.query.extended(corpus, word))
            case "k":
                self._choose(k=request["k"])
            case "rule":
                self._choose(rule=self._rules[request["rule"]])
            case "find":
                self._seek(request["text"])
            case "list":
                self._turn_to(request["tab"], request["row"])
            case "move":
                view = View(np.array(request["axes"], dtype=float), request["scale"])
                self._move(request["word"], request["point"], view, request["held"])
            case "reset":
                self._change(dictionary=self._sbc.dictionary, moved=())

    def _change(self, **changes: Any) -> None:
        self._all_rules.stop()
        self._become(self._state._replace(**changes))
        self._first = 0

    def _move(self, word: int, point: list[float], view: View, held: bool) -> None:
        state, p = self._state, self._prediction
        vector = slid(p, view, word, np.array(point, dtype=float))
        dictionary = state.dictionary.moved(state.dictionary.words[word], vector)
        moved = (*(other for other in state.moved if other != word), word)
        state = state._replace(dictionary=dictionary, moved=moved)
        with self._all_rules.turn(state):
            self._become(state, p.rescored(dictionary), view if held else None)

    def _become(
        self, state: State, dragged: Prediction | None = None, held: View | None = None
    ) -> None:
        """Nothing changes unless the new state has a prediction and a picture."""
        with self._all_rules.turn(state):
            p = dragged or self._preparing.predict(state)
            scene = scene_of(p, held) if state.dictionary.has_vectors else None
        self._found = answer.found(p, self._sbc.corpus, self._find)
        self._state = state if isinstance(state.k, str) else state._replace(k=int(state.k))
        self._prediction, self._scene, self._dragged = p, scene, dragged is not None
        self._serial, self._error = self._serial + 1, ""

    def _seek(self, typed: str) -> None:
        self._found, self._find = answer.found(self._prediction, self._sbc.corpus, typed), typed
        if self._tab == "Scores" and isinstance(rank := (self._found or {}).get("rank"), int):
            self._turn_to("Scores", rank - 1)

    def _turn_to(self, tab: str, row: int) -> None:
        self._all_rules.stop()
        self._tab, self._first = tab, row - row % ROWS

    def _rule_name(self) -> str:
        """The current rule's name in the menu, which a function joins when it is first set."""
        rule, own = self._chosen.rule, self._prediction.rule
        name = next((name for name, known in self._rules.items() if known == rule), None)
        if name is None:
            name = f"{own} (yours)" if own in RULES else own
            self._rules[name] = rule
        return name

    def _listing(self) -> Data:
        """Only the tab in view is worked out."""
        p, first = self._prediction, self._first
        if self._tab in TABS:
            try:
                rows, whole = TABS[self._tab](p, self._sbc.corpus, first)
            except Exception as error:  # the browser waits for an answer, so there must be one
                rows, whole, self._error = [], {"total": 0}, error_text(error)
        else:
            rows = self._all_rules.rows(self._state, self._rules)
            rows += [self._neural.row(self.query)] if self._neural else []
            rows, whole = rows[first : first + ROWS], {"total": len(rows)}
        entry = (self._found or {}).get("entry", -1)
        sought = p.dictionary.words[entry] if isinstance(entry, int) and entry >= 0 else None
        for row in rows:
            row.setdefault("best", row.get("word") == p.word)
            row["found"] = sought is not None and row.get("word") == sought
        return {"tab": self._tab, "first": first, "size": ROWS, "rows": rows, **whole}

    def _publish(self) -> None:
        with self._lock:
            scene, rule, listing = self._scene, self._rule_name(), self._listing()
            if scene is not None:
                self._widget.points = scene.points.astype("<f8", copy=False).tobytes()
                self._widget.values = scene.values.astype("<f8", copy=False).tobytes()
            self._widget.answer = {
                **self._state.query._asdict(),
                **answer.headline(self._prediction, self._sbc.corpus, self._state.k),
                "ack": self._request_id,
                "error": self._error,
                "k": self.k,
                "rule": rule,
                "rules": list(self._rules),
                "find": self._find,
                "found": self._found,
                "moved": self._state.moved,
                "serial": self._serial,
                "dragged": self._dragged,
                "scene": None if scene is None else answer.scene_data(scene),
                "neural": self._neural and self._neural.marks(self.query),
                "listing": listing,
            }
            self._say_what_is_awaited()
