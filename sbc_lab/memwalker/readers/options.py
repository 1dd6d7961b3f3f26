"""Choosing among options with no model, by where each one's own words stand in the text.

An option's *own* words are those that neither the question nor every other option has. A sentence
supports the option by the share of them that it holds, times how much of the question stands near
them: in the sentence, in its title, or in the sentences beside it.
"""

import math
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise, takewhile

from sbc_lab.memwalker.readers.base import Decision
from sbc_lab.memwalker.search.english import VERDICTS
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.search.query import Query
from sbc_lab.memwalker.search.terms import NOT, cased_words, is_name, keywords, term, terms
from sbc_lab.text.segments import trimmed
from sbc_lab.text.sentences import units

_HALVING = 30  # words over which a keyword's nearness halves; also what a sentence's end adds
_NEAR = 0.1  # the nearness from which a keyword counts as near
_IN_GAP = 1 / 2  # for standing beside the question's last words, as in "turned into a pig"
_ASKED = 1 / 2  # what is left of the support from a sentence that is itself a question
_DENIED = 1 / 4  # what is left of the support for "a cat" in "not a cat"


@dataclass(frozen=True)
class _Mention:
    """An option's own words in one sentence."""

    option: int
    support: float
    place: Passage
    words: tuple[str, ...]
    near: tuple[str, ...]


def choose_option(
    query: Query, passages: Sequence[Passage], found: Decision, *, force: bool
) -> Decision:
    """`found` is what the reader made of the question alone."""
    own = _own_words(query)
    asked = {s: w for s, w in keywords(query.text).items() if not any(s in words for words in own)}
    scans = [_Scan(query, asked, passage) for passage in passages]
    mentions = [
        mention
        for scan in scans
        for option, words in enumerate(own)
        for mention in scan.mentions(option, words)
        if mention.near or force
    ]
    if mentions:
        best = max(mentions, key=lambda mention: mention.support)
        answer = query.options[best.option]
        near = f", near {', '.join(best.near)}" if best.near else ""
        why = f"“{answer}” is best supported: the text has {', '.join(best.words)}{near}."
        return Decision("answer", best.option, answer, (best.place,), reasoning=why)
    if force:
        why = "The text supports none of the options, so the first is taken."
        return replace(
            found,
            action="answer",
            choice=0,
            answer=query.options[0],
            reasoning=why,
            cited=found.cited[:1],
        )
    if not any(own):
        why = (
            f"The lexical reader cannot judge between {' and '.join(query.options[:3])}: it only "
            "matches words. The first lead is the passage to read."
        )
        return Decision("back", reasoning=why, gives_up=found.action == "answer")
    return Decision("back", reasoning="No option's own words stand near the question's.")


def _own_words(query: Query) -> list[dict[str, str]]:
    """For each option, its own keywords as they were typed."""
    asked = keywords(query.text)
    found = [
        keywords(f"it is {option}" if " " not in option else option) for option in query.options
    ]
    shared = set.intersection(*map(set, found)) | VERDICTS | {NOT}
    own = [{s: word for s, word in words.items() if s not in shared} for words in found]
    beyond = [{s: word for s, word in words.items() if s not in asked} for words in own]
    return beyond if any(beyond) else own  # "Tea or coffee?" names its options itself


class _Scan:
    """The words of one passage, and where the question's keywords stand among them."""

    def __init__(self, query: Query, asked: dict[str, str], passage: Passage) -> None:
        self.query, self.asked, self.passage = query, asked, passage
        self.units = units(passage.text)
        self.titled = asked.keys() & terms("\n".join(passage.titles))
        self.sentences = [cased_words(passage.text[unit.start : unit.end]) for unit in self.units]
        self.offsets = [0, *accumulate(len(words) + _HALVING for words in self.sentences)]
        self.places: dict[str, list[int]] = {stem: [] for stem in asked}
        for words, offset in zip(self.sentences, self.offsets, strict=False):
            for at, stem in _places(words, asked).items():
                self.places[stem].append(offset + at)

    def mentions(self, option: int, own: dict[str, str]) -> Iterator[_Mention]:
        for unit, words, offset in zip(self.units, self.sentences, self.offsets, strict=False):
            if not (hits := _places(words, own)) or unit.kind == "heading":
                continue
            share = self._weight(set(hits.values())) / self._weight(own)
            support, at = max((self._support(words, at, offset, option), at) for at in hits)
            if "?" in self.passage.text[unit.start : unit.end]:
                support *= _ASKED
            near = self._nearness(offset + at)
            yield _Mention(
                option,
                share * support,
                self.passage.with_mark(*trimmed(self.passage.text, unit.start, unit.end)),
                tuple(dict.fromkeys(own[stem] for stem in hits.values())),
                tuple(word for stem, word in self.asked.items() if near[stem] >= _NEAR),
            )

    def _support(self, words: list[str], at: int, offset: int, option: int) -> float:
        near = self._nearness(offset + at)
        whole = self._weight(self.asked) or 1.0
        support = _NEAR + sum(self._weight([stem]) * near[stem] for stem in near) / whole
        before = [term(word) for word in words[max(0, at - 4) : at]]
        beside = [*pairwise(before), *pairwise(map(term, words[at + 1 : at + 5]))]
        if terms(self.query.text)[-2:] in map(list, beside):
            support += _IN_GAP
        denies = NOT in terms(f"{self.query.text} {self.query.options[option]}")
        denied = NOT in takewhile(lambda stem: stem != " but", reversed(before[-3:]))
        return support * _DENIED if denied and not denies else support

    def _nearness(self, place: int) -> dict[str, float]:
        return {
            stem: max(
                [
                    0.5 * (stem in self.titled),
                    *(0.5 ** (abs(place - at) / _HALVING) for at in places),
                ]
            )
            for stem, places in self.places.items()
        }

    def _weight(self, stems: Iterable[str]) -> float:
        return math.fsum(self.query.weights.get(stem, 1.0) for stem in stems)


def _places(words: Sequence[str], wanted: Container[str]) -> dict[int, str]:
    """Where some keywords stand in a sentence."""
    stems = (word if word in wanted and is_name(word) else term(word) for word in words)
    return {at: stem for at, stem in enumerate(stems) if stem in wanted}
