"""A long document in pieces that can be tokenised apart, with the same result as the whole.

Pieces are cut at white space, and a tokenizer is given each after the last word of the one before.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sbc_lab.sbc.corpus.tokenizing import Cutter, sentence_blocks

# The last word before a lone space, or failing that before any white space. Subword tokenizers
# join a space to the word after it, so the cut goes before the space.
_LAST_WORD = (
    re.compile(r".*(\s\S+) \S", re.DOTALL),
    re.compile(r".*(\S)\s", re.DOTALL),
)


class Piece(NamedTuple):
    """`lead` is the end of the piece before, for a tokenizer that treats a text's start apart."""

    starts_document: bool
    lead: str
    text: str

    def segments(self, cutter: Cutter) -> list[list[str]]:
        """The piece's sentences or, if the corpus has none, its words as the only item."""
        if cutter.sentences:
            return cutter.sentences_of(self.text)
        if self.lead:
            lead, words = cutter.cut(self.lead), cutter.cut(self.lead + self.text)
            if words[: len(lead)] == lead:
                return [words[len(lead) :]]
        return [cutter.cut(self.text)]


def pieces_of(texts: Iterable[str], cutter: Cutter) -> Iterator[Piece]:
    """One document, which comes as strings that end in white space."""
    if cutter.sentences:
        blocks = sentence_blocks(texts, cutter.by_line)
        yield from (Piece(not at, "", block) for at, block in enumerate(blocks))
        return
    first, lead, held = True, "", ""
    for text in texts:
        if last := _LAST_WORD[0].match(held) or _LAST_WORD[1].match(held):
            yield Piece(first, lead, held[: last.end(1)])
            first, lead, held = False, last[1], held[last.end(1) :]
        held += text
    yield Piece(first, lead, held)
