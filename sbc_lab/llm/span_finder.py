"""A question-answering encoder, which points at the span of a text that answers a question."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sbc_lab.common.errors import import_extra
from sbc_lab.llm import hub

_LONGEST_ANSWER = 30  # tokens
_WINDOW, _OVERLAP = 384, 96  # tokens, as such models are trained
_RUNNING = threading.Lock()


class FoundSpan(NamedTuple):
    """`margin` is its score less that of giving no answer, so under 0 the model would refuse."""

    margin: float
    start: int
    end: int


class SpanFinder:
    def __init__(self, name: str) -> None:
        wanted = "a question-answering model, as deepset/tinyroberta-squad2 is"
        hub.check_task(name, "ForQuestionAnswering", wanted)
        self._tokenizer = hub.load("AutoTokenizer", name)
        network = hub.load("AutoModelForQuestionAnswering", name, dtype="float32")
        self._network = network.to(hub.best_device()).eval()

    def fits(self, question: str) -> bool:
        """Whether a question leaves room for a text."""
        with _RUNNING:
            return len(self._tokenizer.tokenize(hub.encodable(question))) <= _WINDOW // 2

    def find(self, question: str, texts: Sequence[str], skip: Sequence[int]) -> list[FoundSpan]:
        """The best span of each text, counted from after its first `skip` characters."""
        torch, found = import_extra("torch", "llm"), []
        for text, first in zip(texts, skip, strict=True):
            with _RUNNING, hub.quiet(), torch.no_grad():
                parts = self._tokenizer(
                    hub.encodable(question),
                    hub.encodable(text),
                    truncation="only_second",
                    max_length=_WINDOW,
                    stride=_OVERLAP,
                    padding=True,
                    return_overflowing_tokens=True,
                    return_offsets_mapping=True,
                    return_tensors="pt",
                )
                inputs = {name: parts[name] for name in self._tokenizer.model_input_names}
                output = self._network(**{n: v.to(self._network.device) for n, v in inputs.items()})
            spans = []
            for part, offsets in enumerate(parts["offset_mapping"].numpy()):
                starts, ends = (
                    x[part].cpu().numpy() for x in (output.start_logits, output.end_logits)
                )
                inside = (np.array(parts.sequence_ids(part)) == 1) & (offsets[:, 0] >= first)
                allowed = np.tril(np.triu(np.outer(inside, inside)), _LONGEST_ANSWER)
                margins = np.where(allowed, np.add.outer(starts - starts[0], ends - ends[0]), -99)
                a, b = np.unravel_index(margins.argmax(), margins.shape)
                start, end = (max(0, int(edge) - first) for edge in (offsets[a, 0], offsets[b, 1]))
                spans.append(FoundSpan(float(margins[a, b]), start, end))
            found.append(max(spans))
        return found


@lru_cache(maxsize=1)
def load_span_finder(name: str, revision: object) -> SpanFinder:
    """`revision` is part of the key, so that a folder that was saved over is loaded again."""
    return SpanFinder(name)
