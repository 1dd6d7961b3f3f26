"""A tokenizer cuts a text into words, joins words into text, and says which tokenizer it is."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import dataclass

from sbc_lab.common.envelope import Record
from sbc_lab.common.errors import InputError, brief
from sbc_lab.common.storage import StrPath
from sbc_lab.text.tokenizer.joining import join_words
from sbc_lab.text.tokenizer.subwords import Subwords
from sbc_lab.text.tokenizer.words import VERSION, cut_words


@dataclass(frozen=True, kw_only=True)
class Tokenizer:
    """Cuts a text into runs of letters, digits and combining marks, with inner apostrophes.

    The text is normalised to NFC, its apostrophes are straightened, and ligatures and other
    shapes of a letter become plain letters. With `punctuation=True` each punctuation mark, symbol
    or emoji is a token too.

    >>> Tokenizer()("Don’t panic, Zoë!")
    ["don't", 'panic', 'zoë']
    >>> Tokenizer(lowercase=False, punctuation=True)("Don’t panic!")
    ["Don't", 'panic', '!']
    """

    lowercase: bool = True
    punctuation: bool = False
    _version = VERSION  # of the rules for words; a saved corpus keeps those that cut it

    def __post_init__(self) -> None:
        for name, value in (("lowercase", self.lowercase), ("punctuation", self.punctuation)):
            if not isinstance(value, bool):
                raise InputError(f"{name} must be True or False, not {brief(value)}")

    @staticmethod
    def from_pretrained(name: StrPath) -> Tokenizer:
        """A model's subword tokenizer, from a Hugging Face name, a folder or a tokenizer.json.

        Tokens are spelled as the text that they stand for, most with a space in front.
        """
        return SubwordTokenizer(Subwords.read(name))

    def __call__(self, text: str) -> list[str]:
        if not isinstance(text, str):
            raise InputError(f"a tokenizer takes a string, not {brief(text)}")
        return cut_words(text, self.lowercase, self.punctuation, self._version)

    def join(self, words: Sequence[str]) -> str:
        """Tokens as running text.

        >>> Tokenizer(punctuation=True).join(["yes", ",", "for", "$", "5", "!"])
        'yes, for $5!'
        """
        return join_words(words) if self.punctuation else " ".join(words)

    def identity(self) -> Record:
        """What a saved corpus records of this tokenizer. Equal records cut alike."""
        options = {"lowercase": self.lowercase, "punctuation": self.punctuation}
        return {"kind": "default", "options": options, "version": self._version}

    @staticmethod
    def from_identity(record: Record) -> Tokenizer:
        """The word tokenizer that gave this record, with the rules that it had then."""
        return with_rules_of(record, Tokenizer(**record["options"]))


def with_rules_of(record: Record, tokenizer: Tokenizer) -> Tokenizer:
    """The tokenizer, which may be of a user's subclass, with a saved corpus's rules for words."""
    version = record.get("version", 1)
    if Tokenizer.identity(tokenizer)["version"] != version:
        tokenizer = copy.copy(tokenizer)
        object.__setattr__(tokenizer, "_version", version)
    return tokenizer


class SubwordTokenizer(Tokenizer):
    """What `Tokenizer.from_pretrained` gives. Case and punctuation are as the model has them."""

    def __init__(self, subwords: Subwords) -> None:
        super().__init__(lowercase=False, punctuation=True)
        self.subwords = subwords

    def __call__(self, text: str) -> list[str]:
        if not isinstance(text, str):
            raise InputError(f"a tokenizer takes a string, not {brief(text)}")
        return self.subwords.cut(text)

    def join(self, words: Sequence[str]) -> str:
        return self.subwords.join(words)

    def identity(self) -> Record:
        return {"kind": "subwords", "hash": self.subwords.hash}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SubwordTokenizer) and self.identity() == other.identity()

    def __hash__(self) -> int:
        return hash(self.subwords.hash)

    def __repr__(self) -> str:
        return f"Tokenizer.from_pretrained({self.subwords.name!r})"
