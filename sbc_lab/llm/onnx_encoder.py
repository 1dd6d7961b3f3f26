"""The default sentence encoder, run by ONNX Runtime, so that it needs no torch."""

import os
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbc_lab.common.errors import InputError, LabError
from sbc_lab.common.progress import progress
from sbc_lab.common.storage import atomic_write, cache_folder
from sbc_lab.llm import hub

Vectors = NDArray[np.float32]

_LONGEST = 256  # tokens, as the model was trained
_ONE_LANGUAGE = 60_000  # tokens; a larger vocabulary is that of a multilingual model
_BATCH = 256  # tokens of the vocabulary that are encoded at once


class Encoded(NamedTuple):
    """A text's unit vector, one for each of its tokens, and the character where each starts."""

    vector: Vectors
    tokens: Vectors
    starts: NDArray[np.intp]


def unit_length(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)


class OnnxEncoder:
    """A BERT-like model whose sentence vector is the mean of its tokens' vectors."""

    def __init__(self, name: str, network: Path, tokenizer: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self.name, self._network = name, network
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a text to each core is twice as fast
        options.add_session_config_entry("session.x64quantprecision", "1")  # no overflow on AVX2
        try:
            self._session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
        except Exception as error:  # neither library has a class of its own for these
            raise InputError(f"{name}: cannot be loaded as an ONNX encoder: {error}") from error
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_LONGEST)

    def encode(self, texts: Sequence[str], *, query: bool = False) -> list[Encoded]:
        """Each text is run alone, since 8-bit arithmetic lets a batch's texts affect each other."""
        cuts = [self._tokenizer.encode(hub.encodable(text)) for text in texts]
        encoded = []
        for cut, (tokens,) in zip(cuts, self._run([[cut.ids] for cut in cuts]), strict=True):
            starts = np.array([start for start, _ in cut.offsets[1:-1]], np.intp)
            own = unit_length(tokens[1:-1])
            encoded.append(Encoded(unit_length(tokens.mean(axis=0)), own, starts))
        return encoded

    def words(self, words: Sequence[str]) -> Vectors:
        """A unit vector for each word, from those of its tokens."""
        vectors = np.zeros((len(words), self._vocabulary.shape[1]), np.float32)
        for at, word in enumerate(words):
            ids = self._tokenizer.encode(hub.encodable(word), add_special_tokens=False).ids
            vectors[at] = self._vocabulary[ids].sum(axis=0, dtype=np.float32)
        return unit_length(vectors)

    def reads(self, text: str) -> bool:
        """Whether the text is in the model's language, most of whose words are one token each."""
        if self._tokenizer.get_vocab_size() > _ONE_LANGUAGE:
            return True
        words = re.findall(r"[^\W\d_]{3,}", text)
        cuts = (self._tokenizer.encode(word, add_special_tokens=False).tokens for word in words)
        whole = sum(len(tokens) == 1 and tokens[0].isalpha() for tokens in cuts)
        return whole >= len(words) / 2

    @cached_property
    def _vocabulary(self) -> NDArray[np.float16]:
        """Each token's vector as a sentence of its own. This takes seconds, so it is cached."""
        from xxhash import xxh3_64_hexdigest

        path = cache_folder() / "encoders" / f"{xxh3_64_hexdigest(self._network.read_bytes())}.npy"
        with suppress(OSError, ValueError, EOFError):
            return np.asarray(np.load(path), np.float16)
        first, last = self._tokenizer.encode("").ids
        rows = [[first, token, last] for token in range(self._tokenizer.get_vocab_size())]
        batches = [rows[at : at + _BATCH] for at in range(0, len(rows), _BATCH)]
        done = progress(self._run(batches), "Preparing the encoder", total=len(batches))
        table = np.concatenate([unit_length(t.mean(axis=1)).astype(np.float16) for t in done])
        with suppress(LabError), atomic_write(path) as file:
            np.save(file, table)
        return table

    def _run(self, batches: Sequence[Sequence[Sequence[int]]]) -> Iterator[Vectors]:
        def run(batch: Sequence[Sequence[int]]) -> Vectors:
            ids = np.array(batch, np.int64)
            given = {"input_ids": ids, "attention_mask": 0 * ids + 1, "token_type_ids": 0 * ids}
            return np.asarray(self._session.run(None, {n: given[n] for n in self._inputs})[0])

        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8), "encoder") as pool:
            yield from pool.map(run, batches)
