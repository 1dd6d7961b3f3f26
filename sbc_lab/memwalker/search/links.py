"""Links, by which one passage leads to the second half of an answer in another.

"Who founded the yard that built the Petrel?" finds the passage on the Petrel. That names the yard,
and so points to a passage that has hardly a word of the question.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbc_lab.memwalker.search.candidates import Asked, CandidateUnits
from sbc_lab.memwalker.search.terms import cased_words, is_content, term
from sbc_lab.memwalker.search.words import Floats, idf

LinkKind = Literal["title", "name"]

_RARE = 12  # the most passages that a link may lead to
_LONGEST_TITLE = 8  # terms
_LONG_QUESTION = 8  # keywords


class Link(NamedTuple):
    """`rarity` is near 1 if it leads to one passage, and falls as it leads to more."""

    kind: LinkKind
    via: str
    source: int
    targets: list[int]
    rarity: float

    @property
    def strength(self) -> tuple[bool, float]:
        return self.kind == "title", self.rarity


def links_from(asked: Asked, passage: int) -> list[Link]:
    """The titles that a passage mentions, and the names that it shares with a few others.

    Words of the question make no link by name, since they count for every passage already.
    """
    index, layout = asked.index, asked.index.layout
    found: list[tuple[LinkKind, str, list[int]]] = []
    for unit in layout.passages[passage]:
        words = cased_words(layout.texts[unit]) if not layout.in_table[unit] else []
        for title in titles_in(asked, words):
            found.append(("title", layout.subject_of(title[0]), title))
        for name in _names(words):
            if not asked.query.weights.keys() >= set(stems := list(map(term, name))):
                holders = np.unique(layout.passage_of[index.words.texts_with(*stems)])
                found.append(("name", " ".join(name).removesuffix("'s"), holders.tolist()))
    return [
        Link(kind, via, passage, others, idf(len(others), index.size) / idf(1, index.size))
        for kind, via, targets in found
        if 0 < len(others := [t for t in targets if t not in (passage, -1)]) <= _RARE
        and (kind == "name" or passage not in targets)
    ]


def strongest_link(links: Sequence[Link], target: int) -> Link | None:
    reaching = (link for link in links if target in link.targets)
    return max(reaching, key=lambda link: link.strength, default=None)


def titles_in(asked: Asked, words: list[str]) -> Iterator[list[int]]:
    """The passages under each title that some words spell out as a name, the longest first."""
    content = [word for word in words if is_content(term(word))]
    stems, first = tuple(map(term, content)), 0
    while first < len(stems):
        stops = range(min(first + _LONGEST_TITLE, len(stems)), first, -1)
        stop = next((at for at in stops if stems[first:at] in asked.index.subjects), None)
        if stop and not content[first].islower():
            yield asked.index.subjects[stems[first:stop]]
            first = stop
        else:
            first += 1


def _names(words: list[str]) -> Iterator[list[str]]:
    """Runs of capitalised words, unless a run is only the sentence's first word."""
    runs = groupby(enumerate(words), lambda at: at[1][0].isupper() and is_content(term(at[1])))
    for capitalised, group in runs:
        if capitalised and (run := list(group))[-1][0]:
            yield [word for _, word in run]


def link_features(
    c: CandidateUnits, chosen: Sequence[int], links: Sequence[Link], chances: Floats
) -> dict[str, Floats]:
    """For each candidate passage, what speaks for reading it after the chosen ones.

    `links` are those from the chosen passages, and `chances` the candidates' own. A question of
    several hops is a long one, so the features that serve it count by the question's length.
    """
    long = min(len(c.query.keywords) / _LONG_QUESTION, 1)
    rarity = {"title": np.zeros(len(c.passages)), "name": np.zeros(len(c.passages))}
    for link in links:
        reached = link.rarity * np.isin(c.passages, link.targets)
        rarity[link.kind] = np.maximum(rarity[link.kind], reached)
    named = titles_in(c.asked, cased_words(c.query.text))
    unread = [title[0] for title in named if set(title).isdisjoint(chosen)]
    subject = c.layout.subject_of
    opens = np.array([at == 0 or subject(at - 1) != subject(at) for at in c.passages], float)
    own_chance = np.log(chances / chances.sum() + 1e-3)  # a second hop's may be next to nothing
    words = _added(c, chosen, c.asked.shares, c.in_passage)
    meaning = _added(c, chosen, c.asked.token_shares, c.match) if c.asked.meaning else words
    return {
        "own_chance": own_chance,
        "own_chance_if_long": long * own_chance,
        "title_link": long * rarity["title"] * opens,
        "name_link": rarity["name"],
        "title_in_question": np.isin(c.passages, unread).astype(float),
        "opens_title": opens,
        "words_added": long * words,
        "meaning_added": long * meaning,
    }


def _added(c: CandidateUnits, chosen: Sequence[int], shares: Floats, match: NDArray[Any]) -> Floats:
    """How much better each passage matches the parts of the question than the chosen ones do."""
    by_passage = match[:, c.firsts].astype(float)
    had = by_passage[:, np.isin(c.passages, chosen)].max(axis=1, keepdims=True)
    return np.asarray(shares @ np.maximum(by_passage - had, 0))
