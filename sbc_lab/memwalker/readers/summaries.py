"""Summaries with no model: the sentences that best cover the terms of a text.

Within a node, a term is worth the logarithm of the number of sentences that hold it, times its IDF
in the whole text. Sentences are chosen one at a time by the worth of their terms for their length,
and a term that has been covered is then worth less. A parent chooses among its children's
sentences. Only prose is chosen where there is any: no heading, item, row, address or citation.

The terms come from the index, and all the nodes of one height are worked on at once.
"""

import re
from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from sbc_lab.memwalker.readers.base import Cost
from sbc_lab.memwalker.search.index import Index
from sbc_lab.memwalker.search.words import Floats, Ints
from sbc_lab.text.segments import Count, clip

COVERED = 1 / 4  # what is left of a term's worth once a chosen sentence has it
_OPENING = 1.5  # for the first sentence of a section, which often says what it is about
_SHORTEST_PROSE = 8  # words
_MOST_SIGNS = 0.12  # capitals and digits, as a share of the characters of prose

_BLANK, _FRAGMENT, _SENTENCE, _PROSE = range(4)
_STOPS = tuple(".!?…。！？।؟")
_CLOSERS = "\"'”’»)」』）*_"
NOTE_MARKS = re.compile(r"(?:\[[^\[\]]{1,20}\])+$")
_CAPITALS_AND_DIGITS = bytes([*range(48, 58), *range(65, 91)])
_NOT_PROSE = re.compile(
    r"[\[|•◦▪*-]|\d{1,3}(?:[.)] | [A-Z])|No\. |(?:See|Notes?|Sources?|Retrieved|Archived|Ibid|Id)\b"
    r"|(?:Table|Figure|Fig\.|Chart|Box|Exhibit) [A-Z]?\.?\d"
)
_ADDRESSES = ("://", "www.", ".pdf", ".htm", "....", ". . . .")


def summarize(text: str, budget: int, count: Count) -> tuple[str, Cost]:
    """The summary of a text on its own, within `budget` as `count` measures it."""
    if not text.strip():
        return "", Cost()
    index = Index.of_text(text)
    [summary], cost = summarize_tree(index, [count(text)], [], budget, count)
    return summary, cost


def levels(children: Sequence[Sequence[int]]) -> list[list[int]]:
    """Nodes by height, the leaves first. A parent's number must be above its children's."""
    heights: list[int] = []
    found: list[list[int]] = []
    for node, below in enumerate(children):
        heights.append(max((heights[child] + 1 for child in below), default=0))
        if heights[-1] == len(found):
            found.append([])
        found[heights[-1]].append(node)
    return found


def summarize_tree(
    index: Index,
    tokens: Sequence[int],
    groups: Sequence[Sequence[int]],
    budget: int,
    count: Count,
) -> tuple[list[str], Cost]:
    """A summary for each of the index's leaves, of `tokens` each, then for each of `groups`.

    A group holds a parent's children, and parents are numbered on from the leaves.
    """
    sentences = _Sentences(index, tokens)
    children: list[Sequence[int]] = [*[()] * len(tokens), *groups]
    first = sentences.first.tolist()
    below = list(map(range, first, first[1:]))  # for each node, the sentences under it
    for group in groups:
        below.append(range(below[group[0]].start, below[group[-1]].stop))
    chosen: list[list[int]] = [[] for _ in children]
    summaries, read, written = [""] * len(children), 0.0, 0
    for level in levels(children):
        level.sort(key=lambda node: below[node].start)
        offered = [
            chain(*(chosen[child] for child in children[node])) if children[node] else below[node]
            for node in level
        ]
        candidates = np.sort(np.fromiter(chain.from_iterable(offered), np.intp))
        read += sentences.tokens[candidates].sum()
        picks = sentences.choose([below[node] for node in level], candidates, budget)
        for node, best_first in zip(level, picks, strict=True):
            # The sentences' sizes were estimates, so the summary itself is counted.
            while (size := count(summary := sentences.joined(best_first))) > budget:
                if len(best_first) == 1:
                    summary, size = clip(summary, budget, count), budget
                    break
                best_first.pop()
            chosen[node], summaries[node] = best_first, summary
            written += size
    return summaries, Cost(sum(map(bool, summaries)), round(read), written)


class _Sentences:
    """What the choice needs to know of each sentence of an index."""

    def __init__(self, index: Index, leaf_tokens: Sequence[int]) -> None:
        layout = index.layout
        total, leaves = len(layout.units), layout.leaf_of
        self.first = np.searchsorted(leaves, np.arange(len(leaf_tokens) + 1))  # by leaf
        self.texts = list(map(str.strip, layout.texts))
        self.words = index.words.lengths
        self.grades = prose_grades(index, np.arange(total))
        starts = {(n, s.start) for n, d in enumerate(layout.documents) for s in d.sections}
        self.opens = np.zeros(total + 1, bool)
        self.opens[self.first[:-1]] = [place[:2] in starts for place in layout.leaves]

        # A model may count over a network, so a leaf's tokens are shared out by its words.
        shares = np.maximum(self.words, 1)
        per_word = np.asarray(leaf_tokens) / np.maximum(np.bincount(leaves, shares), 1)
        self.tokens: Floats = shares * per_word[leaves]

        # Each distinct pair of a term and a sentence that holds it, by term and then by sentence.
        terms = index.words.terms.astype(np.int64)
        content = index.words.is_content[terms]
        keys = np.sort(terms[content] * total + index.words.text_of[content])
        self.pair_term, self.pair_sentence = np.divmod(keys[_starts_run(keys)], total)
        holding = np.bincount(self.pair_term)
        self.idf: Floats = np.log1p((total - holding + 0.5) / (holding + 0.5))

    def joined(self, sentences: list[int]) -> str:
        return " ".join(" ".join(self.texts[at] for at in sorted(sentences)).split())

    def choose(self, below: list[range], candidates: Ints, budget: int) -> list[list[int]]:
        """For each node, given as the sentences below it, the chosen candidates, the best first.

        Both lists are in reading order.
        """
        node_of = np.full(len(self.texts), -1)
        for node, sentences in enumerate(below):
            node_of[sentences.start : sentences.stop] = node
        grades, nodes = self.grades[candidates], node_of[candidates]
        left = candidates[(grades == _largest(grades, nodes)) & (grades != _BLANK)]
        scale = np.zeros(len(self.texts))
        scale[left] = (self.words[left] + 5) ** -0.75
        firsts = left[_starts_run(node_of[left])]
        scale[firsts[self.opens[[below[node].start for node in node_of[firsts]]]]] *= _OPENING

        # A run of pairs is one term within one node.
        starts = _starts_run(self.pair_term) | _starts_run(node_of[self.pair_sentence])
        at = np.flatnonzero(starts)
        worth = np.log1p(np.diff(at, append=len(starts))) * self.idf[self.pair_term[at]]
        run, sentence = np.cumsum(starts) - 1, self.pair_sentence

        # Where every candidate is too long, the best is taken all the same, to be clipped.
        fits = self.tokens[left] <= budget
        left = left[fits == _largest(fits, node_of[left])]
        room = np.full(len(below), float(budget))
        picks: list[list[int]] = [[] for _ in below]
        while len(left):
            in_play = self._mask(left)[sentence]
            run, sentence, nodes = run[in_play], sentence[in_play], node_of[left]
            scores = np.bincount(sentence, worth[run], len(scale))[left] * scale[left]
            best = left[scores == _largest(scores, nodes)]
            best = best[_starts_run(node_of[best])]
            for node, pick in zip(node_of[best].tolist(), best.tolist(), strict=True):
                picks[node].append(pick)
            taken = self._mask(best)
            worth[run[taken[sentence]]] *= COVERED
            room[node_of[best]] -= self.tokens[best]
            left = left[~taken[left] & (self.tokens[left] <= room[nodes])]
        return picks

    def _mask(self, sentences: Ints) -> NDArray[np.bool_]:
        mask = np.zeros(len(self.texts), bool)
        mask[sentences] = True
        return mask


def prose_grades(index: Index, units: Ints) -> Ints:
    """How much each unit is like prose, from 0 for a blank to 3."""
    texts = (index.layout.texts[unit].strip() for unit in units.tolist())
    grades = np.fromiter(map(_grade, texts, index.words.lengths[units].tolist()), np.intp)
    return np.where(index.layout.is_heading[units], np.minimum(grades, _FRAGMENT), grades)


def _grade(text: str, words: int) -> int:
    if not text.endswith(_STOPS):
        ending = NOTE_MARKS.sub("", text[-60:]).rstrip(_CLOSERS)
        if not ending.endswith(_STOPS):
            return _FRAGMENT if text else _BLANK
    if any(map(text.__contains__, _ADDRESSES)):
        return _FRAGMENT
    if words < _SHORTEST_PROSE or text[0].islower() or _NOT_PROSE.match(text):
        return _SENTENCE
    data = text.encode(errors="replace")
    signs = len(data) - len(data.translate(None, _CAPITALS_AND_DIGITS))
    return _PROSE if signs <= 1 + _MOST_SIGNS * len(text) else _SENTENCE


def _starts_run(values: Ints) -> NDArray[np.bool_]:
    """Whether each value differs from the one before it."""
    starts = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def _largest(values: NDArray[np.generic], nodes: Ints) -> NDArray[np.generic]:
    """For each value, the largest among those of its node. A node's values are adjacent."""
    at = np.flatnonzero(_starts_run(nodes))
    return np.repeat(np.maximum.reduceat(values, at), np.diff(at, append=len(nodes)))
