"""Word vectors from a Hugging Face model."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbc_lab.common.errors import InputError, LabError, brief, warn
from sbc_lab.common.storage import StrPath
from sbc_lab.llm import hub
from sbc_lab.llm.encoder import load_encoder
from sbc_lab.llm.fetch import fetch

_PIECES = 64  # of one word: more than any real word has


def embed_words(name: StrPath, words: Sequence[str]) -> NDArray[np.float32]:
    """A unit vector for each word.

    A sentence-transformers model embeds the word as a sentence. Any other model gives the mean of
    the input embeddings of the word's pieces, since its outputs are not trained to be compared.
    """
    name = hub.model_name(name)
    if isinstance(words, str) or not len(words) or not all(isinstance(w, str) for w in words):
        raise InputError(f"words must be a list of strings, not {brief(words)}")
    if fetch(name, "modules.json") is None:
        return _input_embeddings(name, words)
    encoder = load_encoder(name)
    if callable(encoder.tokenizer):  # a model of static vectors has another kind, or none
        _spell(name, encoder.tokenizer, words)
    return encoder.words(words)


def _input_embeddings(name: str, words: Sequence[str]) -> NDArray[np.float32]:
    tokenizer = hub.load("AutoTokenizer", name)
    network = hub.load("AutoModel", name, dtype="float32")
    try:
        table = network.get_input_embeddings().weight.detach().numpy()
    except (AttributeError, NotImplementedError) as error:
        raise LabError(f"{name} cannot embed words: {error}") from error
    # A byte-level tokenizer spells a word differently after a space, which is where words stand.
    plain, spaced = tokenizer(["a", " a"], add_special_tokens=False)["input_ids"]
    lead = " " if len(spaced) == 1 and spaced != plain else ""
    pieces = _spell(name, tokenizer, words, lead)
    vectors = np.array([table[ids].sum(axis=0) for ids in pieces], np.float32)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
    return vectors


def _spell(name: str, tokenizer: Any, words: Sequence[str], lead: str = "") -> list[list[int]]:
    """The ids of each word's pieces, with a warning for the words that the model cannot spell."""
    texts = [lead + hub.encodable(word) for word in words]
    spelt = tokenizer(texts, add_special_tokens=False, truncation=True, max_length=_PIECES)
    pieces: list[list[int]] = spelt["input_ids"]
    blank = tokenizer.unk_token_id
    if unknown := [
        word for word, ids in zip(words, pieces, strict=True) if not ids or blank in ids
    ]:
        warn(
            f"{name} cannot spell {len(unknown):,} of the {len(words):,} words, so their vectors "
            f"say little: {brief(unknown[:5], 100)}"
        )
    return pieces
