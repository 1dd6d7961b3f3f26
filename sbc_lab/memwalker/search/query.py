"""A question, taken apart for the search and for a reader that goes by words."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from sbc_lab.memwalker.search.english import ASKS_FOR, FRAMING
from sbc_lab.memwalker.search.terms import content_terms, held_keywords, keywords

_LESSER = 1 / 2  # the weight of an option's term, or of one that only frames the question


@dataclass(frozen=True)
class Query:
    """`idf` says how rare its terms are in the text. A prompt needs only `text` and `options`."""

    text: str
    options: tuple[str, ...] = ()
    idf: Mapping[str, float] = field(default_factory=dict, compare=False)

    @cached_property
    def keywords(self) -> dict[str, str]:
        """The terms that the answer's passage should have, each with its word as it was typed."""
        found = keywords(self.text)
        framing = content_terms(" ".join(FRAMING.findall(self.text)))
        return {stem: word for stem, word in found.items() if stem not in framing} or found

    @cached_property
    def weights(self) -> dict[str, float]:
        """The weight of every term that is searched for."""
        terms = [*keywords(self.text), *content_terms("\n".join(self.options))]
        return {s: self.idf.get(s, 1.0) * (1 if s in self.keywords else _LESSER) for s in terms}

    @cached_property
    def kind(self) -> str | None:
        """The kind of answer that it asks for, if its look tells: a figure, a date and so on."""
        return next((kind for kind, asks in ASKS_FOR.items() if asks.search(self.text)), None)

    def share(self, stems: Iterable[str]) -> float:
        """The share of its keywords' weight that some terms carry."""
        own = (self.weights[stem] for stem in self.keywords.keys() & set(stems))
        return math.fsum(own) / (math.fsum(map(self.weights.__getitem__, self.keywords)) or 1)

    def held_in(self, text: str) -> list[str]:
        """Those of its keywords that a text has."""
        held = held_keywords(text)
        return [stem for stem in self.keywords if stem in held]

    def weight_in(self, text: str) -> float:
        """The weight of those of its terms that a text has."""
        held = held_keywords(text)
        return math.fsum(weight for stem, weight in self.weights.items() if stem in held)
