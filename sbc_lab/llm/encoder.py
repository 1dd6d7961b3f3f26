"""Sentence encoders and rerankers, by name or folder.

A model that comes in ONNX alone, as the default does, needs nothing more. Any other is run by
sentence-transformers, as its own files say.
"""

import re
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbc_lab.common.errors import InputError, LabError, import_extra
from sbc_lab.common.progress import progress
from sbc_lab.common.storage import StrPath
from sbc_lab.llm import hub
from sbc_lab.llm.fetch import fetch, folder_state
from sbc_lab.llm.onnx_encoder import Encoded, OnnxEncoder, Vectors, unit_length

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"

_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_RETRY = 300  # seconds
_BATCH = 256  # words
_E5_PROMPTS = {"query": "query: ", "document": "passage: "}  # E5's files omit what it was taught
_UNRELATED = (
    *("Who mended the fence?", "Rain is due on Friday.", "Stir the soup gently.", "She sang."),
    *("Profits fell by a tenth.", "How far away is Mars?", "The court adjourned.", "Oak; ash."),
)
_RUNNING = threading.Lock()  # a tokenizer cannot be shared by threads, and a call fills every core


class Encoder:
    """Unit vectors, with the model's own pooling, dense layers, length and prompts."""

    def __init__(self, name: str) -> None:
        import_extra("sentence_transformers", "llm")
        fetch(name, "modules.json")  # without it, the library would pool in a way of its own
        self.name, self._model = name, _load("SentenceTransformer", name)
        self.tokenizer = getattr(self._model, "tokenizer", None)
        own = {kind: prompt for kind, prompt in self._model.prompts.items() if prompt}
        prompts = own or (_E5_PROMPTS if "e5-" in name.lower() else {})
        self._query = prompts.get("query")
        # The library's own empty "document" prompt would hide the model's "passage".
        self._passage = next(
            filter(None, map(prompts.get, ("document", "passage", "corpus"))), None
        )

    def query(self, text: str) -> Vectors:
        return np.asarray(self._vectors(self._model.encode_query, [text], prompt=self._query)[0])

    def passages(self, texts: Sequence[str]) -> Vectors:
        return self._vectors(self._model.encode_document, texts, prompt=self._passage)

    def words(self, words: Sequence[str]) -> Vectors:
        """Each word as a sentence that is neither a query nor a passage."""
        starts = progress(range(0, len(words) or 1, _BATCH), "Embedding words", unit="batch")
        batches = (words[start : start + _BATCH] or [""] for start in starts)
        parts = [self._vectors(self._model.encode, batch, batch_size=_BATCH) for batch in batches]
        return np.concatenate(parts)[: len(words)]

    def reads(self, text: str) -> bool:
        """A model that the user chose is taken to suit the text."""
        return True

    def encode(self, texts: Sequence[str], *, query: bool = False) -> list[Encoded]:
        """Tokens' vectors are less what all texts share, so that any model's cosines are alike."""
        prompt = (self._query if query else self._passage) or ""
        return [
            Encoded(unit_length(vector), unit_length(tokens - self._shared), starts)
            for vector, tokens, starts in self._tokens(texts, prompt)
        ]

    @cached_property
    def _shared(self) -> Vectors:
        return np.asarray(np.mean([e.tokens.mean(axis=0) for e in self._tokens(_UNRELATED, "")], 0))

    def _tokens(self, texts: Sequence[str], prompt: str) -> Iterator[Encoded]:
        texts = list(map(hub.encodable, texts))
        if not callable(self.tokenizer):  # a model of static vectors, whose tokens are words
            for text in texts:
                words = list(re.finditer(r"\w+", text))
                tokens = self.words([word[0] for word in words])
                starts = np.array([word.start() for word in words], np.intp)
                yield Encoded(tokens.sum(axis=0), tokens, starts)
            return
        with _running(self.name):
            options = {"prompt": prompt, "output_value": None, "show_progress_bar": False}
            outputs = self._model.encode(texts, **options) if texts else []
            cuts = [self.tokenizer(prompt + text, return_offsets_mapping=True) for text in texts]
        for output, cut in zip(outputs, cuts, strict=True):
            tokens = output["token_embeddings"][output["attention_mask"].bool()].cpu().numpy()
            starts, ends = np.array(cut["offset_mapping"][: len(tokens)]).T - len(prompt)
            own = (ends > 0) & (ends > starts)  # neither the prompt's tokens nor special ones
            vector = output["sentence_embedding"].cpu().numpy()
            yield Encoded(vector, unit_length(tokens[own]), ends[own] - 1)

    def _vectors(self, encode: Any, texts: Sequence[str], **options: object) -> Vectors:
        with _running(self.name):
            vectors = encode(
                list(map(hub.encodable, texts)),
                normalize_embeddings=True,
                show_progress_bar=False,
                **options,
            )
        return np.asarray(vectors, np.float32)


class Reranker:
    """A cross-encoder, which reads a question and a passage together."""

    def __init__(self, name: str) -> None:
        wanted = "a cross-encoder, as cross-encoder/ms-marco-MiniLM-L6-v2 is"
        hub.check_task(name, "SequenceClassification", wanted)
        self.name, self._model = name, _load("CrossEncoder", name)
        if (labels := self._model.num_labels) != 1:
            raise InputError(f"{name} gives {labels} scores to a passage, and a reranker gives one")

    def score(self, query: str, passages: Sequence[str]) -> NDArray[np.float64]:
        """A logit for each passage: the higher, the better it answers."""
        pairs = [(hub.encodable(query), hub.encodable(passage)) for passage in passages]
        if not pairs:
            return np.zeros(0)
        unchanged = import_extra("torch", "llm").nn.Identity()
        with _running(self.name):
            logits = self._model.predict(
                pairs, batch_size=8, activation_fn=unchanged, show_progress_bar=False
            )
        return np.asarray(logits, np.float64)


def load_encoder(name: StrPath) -> Encoder:
    return _encoder(name := hub.model_name(name), folder_state(name))


def load_search_encoder(name: StrPath) -> Encoder | OnnxEncoder:
    return _search_encoder(name := hub.model_name(name), folder_state(name))


def default_encoder() -> OnnxEncoder | Encoder | None:
    """None if it cannot be fetched. The hub is then left alone for some minutes."""
    return _default_encoder(time.monotonic() // _RETRY)


def load_reranker(name: StrPath) -> Reranker:
    return _reranker(name := hub.model_name(name), folder_state(name))


@lru_cache(maxsize=1)
def _default_encoder(period: float) -> OnnxEncoder | Encoder | None:
    try:
        return load_search_encoder(DEFAULT_ENCODER)
    except LabError:
        return None


@lru_cache(maxsize=2)
def _search_encoder(name: str, state: object) -> Encoder | OnnxEncoder:
    """`state` is part of the key, so that a folder that was saved over is loaded again."""
    if name == DEFAULT_ENCODER or not fetch(name, "modules.json"):
        network = next(filter(None, (fetch(name, file) for file in _NETWORKS)), None)
        if network and (tokenizer := fetch(name, "tokenizer.json")):
            return OnnxEncoder(name, network, tokenizer)
    return _encoder(name, state)


@lru_cache(maxsize=2)
def _encoder(name: str, state: object) -> Encoder:
    return Encoder(name)


@lru_cache(maxsize=2)
def _reranker(name: str, state: object) -> Reranker:
    return Reranker(name)


def _load(kind: str, name: str) -> Any:
    library = import_extra("sentence_transformers", "llm")
    with hub.loading(name):
        model = getattr(library, kind)(name, device=hub.best_device(), trust_remote_code=False)
    return model.float().eval()


@contextmanager
def _running(name: str) -> Iterator[None]:
    try:
        with _RUNNING, hub.quiet():
            yield
    except (RuntimeError, IndexError, TypeError, ValueError) as error:
        raise LabError(f"{name} cannot encode this text: {error}") from error
