"""A neural model's likeliest words for the explorer's query, found on a thread of their own."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

from sbc_lab.plot.style import rule_colour
from sbc_lab.sbc.dictionary.dictionary import Dictionary
from sbc_lab.widgets.sbc.answer import Data
from sbc_lab.widgets.shared.panel import error_text

if TYPE_CHECKING:
    from sbc_lab.sbc.neural.predictor import NeuralPredictor

MARKED = 5


class NeuralWords:
    """`changed` is called when the words for the latest text have come."""

    def __init__(
        self, neural: NeuralPredictor, dictionary: Dictionary, changed: Callable[[], None]
    ) -> None:
        self._neural, self._dictionary, self._changed = neural, dictionary, changed
        self._thread = ThreadPoolExecutor(1)
        self._latest: tuple[str, Future[list[tuple[str, float]]]] | None = None

    def marks(self, text: str) -> Data:
        """What the picture shows: the words as entries, with their probabilities."""
        future = self._asked(text)
        found = future.result() if future.done() and not future.exception() else []
        return {
            "name": self._neural.name.rstrip("/").rpartition("/")[2],
            "entries": self._dictionary.encode([word for word, _ in found]).tolist(),
            "probabilities": [probability for _, probability in found],
        }

    def row(self, text: str) -> Data:
        """The model's row under All rules."""
        future = self._asked(text)
        row: Data = {"rule": "neural", "colour": rule_colour("neural"), "word": None, "best": False}
        if not future.done():
            return row | {"state": "working…", "others": []}
        if isinstance(error := future.exception(), Exception):
            return row | {"state": "refused", "remark": error_text(error)[:200]}
        if not (words := [word for word, _ in future.result()]):
            return row | {"state": "none", "remark": "its best tokens are not in the dictionary"}
        return row | {"word": words[0], "others": words[1:4]}

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _asked(self, text: str) -> Future[list[tuple[str, float]]]:
        text = text.rstrip(" ")  # a model's tokens bring their own space
        if self._latest is None or self._latest[0] != text:
            if self._latest:
                self._latest[1].cancel()
            self._latest = text, self._thread.submit(self._best_words, text)
            self._thread.submit(self._changed)
        return self._latest[1]

    def _best_words(self, text: str) -> list[tuple[str, float]]:
        return self._neural.predict(text).best_words(self._dictionary, MARKED)
