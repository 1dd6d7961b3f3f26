"""A Hugging Face tokenizer whose tokens are spelled as the text that they stand for.

GPT-2 calls a token "Ġthe", T5 "▁the" and BERT "the"; here all three are " the". So a corpus, its
dictionary and every table hold readable words, and nothing else needs to know of subwords.
"""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import xxhash

from sbc_lab.common.errors import InputError, brief
from sbc_lab.common.storage import StrPath, as_path

FILE = "tokenizer.json"

# A byte-level vocabulary writes printable bytes as themselves, and the others from U+0100 on.
_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_OTHERS = [byte for byte in range(256) if byte not in _PRINTABLE]
_BYTES = {chr(byte): byte for byte in _PRINTABLE} | {
    chr(256 + number): byte for number, byte in enumerate(_OTHERS)
}
_SHOWN_BYTE = re.compile(rb"\\x([89a-f][0-9a-f])|<0x([89A-F][0-9A-F])>")


class Subwords:
    """`definition` is the text of a tokenizer.json, and `name` says where it came from."""

    def __init__(self, definition: str, name: str) -> None:
        import tokenizers

        try:
            self._model = model = tokenizers.Tokenizer.from_str(definition)
        except Exception as error:  # the library raises no narrower class
            raise InputError(f"{name}: is not a {FILE} of Hugging Face: {error}") from error
        model.no_truncation()
        model.no_padding()
        model.encode_special_tokens = True  # "</s>" in a document is text like any other
        if getattr(model.model, "dropout", None):
            model.model.dropout = None
        self.definition, self.name = definition, name

    def __reduce__(self) -> tuple[object, ...]:
        return _shared, (self.definition, self.name)

    @classmethod
    def read(cls, source: StrPath) -> Subwords:
        path = as_path(source, f"a Hugging Face name, a folder or a {FILE}")
        name = os.fspath(source)
        is_path = not isinstance(source, str) or name.startswith((".", "~")) or path.is_absolute()
        if os.path.isdir(path):
            path /= FILE
        elif not (is_path or os.path.exists(path) or path.suffix == ".json"):
            path = _download(name)
        try:
            return cls(path.read_bytes().decode("utf-8-sig", errors="replace"), name)
        except OSError as error:
            raise InputError(f"{path}: cannot be read: {error.strerror}") from error

    @classmethod
    def of(cls, tokenizer: object) -> Subwords | None:
        """From an object of `tokenizers` or `transformers`; None for anything else."""
        libraries = {kind.__module__.partition(".")[0] for kind in type(tokenizer).__mro__}
        if not libraries & {"tokenizers", "transformers"}:
            return None
        model: Any = getattr(tokenizer, "backend_tokenizer", tokenizer)
        if not hasattr(model, "to_str"):
            raise InputError(
                f"{brief(tokenizer)} has no {FILE}: use Tokenizer.from_pretrained(name), "
                "or pass a function from text to words"
            )
        return cls(model.to_str(), getattr(tokenizer, "name_or_path", "") or FILE)

    @cached_property
    def hash(self) -> str:
        return xxhash.xxh3_128_hexdigest(self._model.to_str().encode())

    def cut(self, text: str) -> list[str]:
        text = text.encode(errors="replace").decode()  # the library refuses lone surrogates
        ids = self._model.encode(text, add_special_tokens=False).ids
        return list(map(self._spellings.__getitem__, ids))

    def join(self, words: Sequence[str]) -> str:
        try:
            ids = [self.ids[word] for word in words]
        except KeyError:  # a word of the user's own
            return "".join(words)
        text: str = self._model.decode(ids, skip_special_tokens=False)
        if "\ufffd" in text and "\ufffd" not in (spelled := "".join(words)):
            return text.strip("\ufffd") or spelled  # the tokens start or stop inside a character
        return text

    @cached_property
    def ids(self) -> dict[str, int]:
        """Each token's spelling: what decoding it adds to a text. No two are alike."""
        model = self._model
        tokens = sorted((number, token) for token, number in model.get_vocab().items())
        lead = model.encode("a", add_special_tokens=False).ids or [tokens[0][0]]
        skip = len(model.decode(lead, skip_special_tokens=False))
        texts = model.decode_batch([[*lead, n] for n, _ in tokens], skip_special_tokens=False)
        ids: dict[str, int] = {}
        for (number, token), text in zip(tokens, texts, strict=True):
            spelling = _with_bytes_shown(token) if "\ufffd" in text else text[skip:]
            ids[spelling if spelling and spelling not in ids else f"{spelling}<{number}>"] = number
        return ids

    @cached_property
    def _spellings(self) -> dict[int, str]:
        return {number: spelling for spelling, number in self.ids.items()}


@lru_cache(maxsize=1)  # a worker is sent the same tokenizer with every job
def _shared(definition: str, name: str) -> Subwords:
    return Subwords(definition, name)


def _with_bytes_shown(token: str) -> str:
    r"""A token that holds only part of a character, spelled as in " \xe2\x80"."""
    if not all(letter in _BYTES for letter in token):
        return token
    return bytes(_BYTES[letter] for letter in token).decode(errors="backslashreplace")


def concatenated(tokens: Sequence[str]) -> str:
    r"""Tokens end to end. Unlike decoding, this keeps markers, and the bytes of a cut character.

    >>> concatenated(["<s>", r" \xe2\x82", r"\xac", "5", r"\xe2"])
    '<s> €5\\xe2'
    """
    text = "".join(tokens)
    if "\\x" not in text and "<0x" not in text:
        return text
    parts = (token.encode(errors="replace") for token in tokens)
    data = (_SHOWN_BYTE.sub(lambda m: bytes([int(m[1] or m[2], 16)]), part) for part in parts)
    return b"".join(data).decode(errors="backslashreplace")


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, FILE))
    except Exception as error:  # the hub and its HTTP client share no narrower class
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
        raise InputError(
            f"{name}: is no file or folder, and its {FILE} cannot be had from Hugging Face: {cause}"
        ) from error
