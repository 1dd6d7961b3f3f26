"""The search, whole.

1. BM25 and rough vectors shortlist a few dozen passages (`candidates.py`).
2. Each of their units gets points, a weighted sum of features (`features.py`, `weights.toml`).
   A softmax makes the points into *chances*: if the answer is here at all, where is it?
3. The passages that the best ones link to join the candidates (`links.py`), and a reranker, if
   there is one, adjusts the points.
4. The likeliest passage is the first lead. The next few are chosen for what they add to those
   before them, and the rest by their chances. Each is cut to a readable size (`extent.py`).
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import accumulate, islice

import numpy as np

from sbc_lab.memwalker.search.candidates import Asked, CandidateUnits
from sbc_lab.memwalker.search.earlier import Earlier
from sbc_lab.memwalker.search.extent import extent
from sbc_lab.memwalker.search.features import measure
from sbc_lab.memwalker.search.index import Index
from sbc_lab.memwalker.search.links import link_features, links_from, strongest_link
from sbc_lab.memwalker.search.meaning import TextEncoder
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.search.query import Query
from sbc_lab.memwalker.search.weights import WEIGHTS, points
from sbc_lab.memwalker.search.words import Floats, Mask

Rerank = Callable[[str, Sequence[str]], Floats]

LEADS = 30
LINKED = 3  # the places after the first in which links count
_LINKED_TO = 16  # the most passages that links add to the candidates
_RULED_OUT = 30.0  # points
_RERANKED = 20  # passages


class Ranking:
    """`leaves` marks those that may be used. `method` is "meaning", or "words" with no encoder."""

    def __init__(
        self,
        index: Index,
        query: Query,
        *,
        encoder: TextEncoder | None = None,
        rerank: Rerank | None = None,
        leaves: Mask | None = None,
        earlier: Earlier | None = None,
    ) -> None:
        self.index, self.query, self._rerank = index, query, rerank
        self.reranks = rerank is not None
        self._encoder, self._leaves, self.earlier = encoder, leaves, earlier
        self._free = index.layout.passage_of >= 0
        if leaves is not None:
            self._free &= leaves[index.layout.leaf_of]
        self._allowed = np.isin(np.arange(index.size), index.layout.passage_of[self._free])
        in_view = np.isin(index.document_of, index.document_of[self._allowed])
        self.asked = Asked(index, query, encoder, in_view)
        self.method = "meaning" if self.asked.meaning else "words"
        if earlier:
            self.shortlist = earlier.shortlist(self.asked, self._allowed)
        else:
            self.shortlist = self.asked.shortlist(self._allowed, fill=self.reranks)
        self.links_from = cache(lambda passage: links_from(self.asked, passage))
        self.sources: dict[Passage, Passage] = {}  # for a lead that a link led to, where from

    def for_words(self, words: str) -> "Ranking":
        """The same search, for some other words."""
        query, encoder = self.index.query(words), self._encoder
        return Ranking(self.index, query, encoder=encoder, rerank=self._rerank, leaves=self._leaves)

    @cached_property
    def candidates(self) -> CandidateUnits:
        first = CandidateUnits(self.asked, self.shortlist)
        best = first.passages[np.argsort(-first.pooled(self.points_of(first)))[:LINKED]]
        links = [link for passage in best.tolist() for link in self.links_from(passage)]
        links.sort(key=lambda link: link.strength, reverse=True)
        targets = dict.fromkeys(t for link in links for t in link.targets[:2] if self._allowed[t])
        new = islice((target for target in targets if target not in self.shortlist), _LINKED_TO)
        return CandidateUnits(self.asked, [*self.shortlist, *new])

    def points_of(self, c: CandidateUnits) -> Floats:
        model = f"rank_by_{self.method}"
        found = points(model, measure(c, WEIGHTS[model])) - _RULED_OUT * c.echoes
        if self.earlier:
            found += points("follow_up", self.earlier.features(c))
        return np.asarray(found)

    @cached_property
    def rerank_features(self) -> dict[str, Floats]:
        """For each candidate passage. One that the reranker did not read gets its lowest score."""
        c, layout = self.candidates, self.index.layout
        own = c.pooled(self.points_of(c))
        best = np.argsort(-own, kind="stable")[:_RERANKED]
        read = [layout.passage(layout.passages[passage]) for passage in c.passages[best]]
        assert self._rerank
        logits = self._rerank(self.query.text, ["\n".join([*p.titles, p.text]) for p in read])
        scores = np.full(len(own), min(logits))
        scores[best] = logits
        return {"search": own, "reranker": scores}

    @cached_property
    def points(self) -> Floats:
        """For each unit of the candidates."""
        found = self.points_of(self.candidates)
        if self._rerank:
            change = points("rerank", self.rerank_features) - self.rerank_features["search"]
            found = found + change[self.candidates.owner]
        return found

    @cached_property
    def chances(self) -> Floats:
        """For each unit of the whole text. They add up to 1, unless nothing matches at all."""
        chances = np.zeros(len(self._free))
        if self.shortlist:
            odds = np.exp(self.points - self.points.max())
            chances[self.candidates.units] = odds / odds.sum()
        return chances

    def chance(self, passage: Passage) -> float:
        units = self.index.layout.units_in(passage)
        return float(self.chances[units.start : units.stop].sum())

    @cached_property
    def leads(self) -> list[Passage]:
        """The best first. One that was moved up gets the score of the best one that it passed."""
        found = [lead for lead, _ in islice(self.choices(), LEADS)]
        scores = list(accumulate((lead.score for lead in reversed(found)), max))[::-1]
        return [replace(lead, score=score) for lead, score in zip(found, scores, strict=True)]

    def choices(self) -> Iterator[tuple[Passage, dict[str, Floats]]]:
        """Each lead in turn, with the link features by which it was chosen, if it was."""
        free, chosen = self._free.copy(), dict[int, Passage]()
        while (self.chances * free).any():
            c = self.candidates
            left = self.chances[c.units] * free[c.units]
            worth = own = np.add.reduceat(left, c.firsts)
            features: dict[str, Floats] = {}
            if 0 < len(chosen) <= LINKED:
                links = [link for source in chosen for link in self.links_from(source)]
                features = link_features(c, list(chosen), links, own)
                worth = np.where(own > 0, points(f"next_by_{self.method}", features), -np.inf)
            at = int(worth.argmax())
            passage = int(c.passages[at])
            lead = self._take(int(c.units[np.where(c.owner == at, left, -1).argmax()]), free)
            # It came by a link if it then adds to the question, or if a title moved it up.
            link = strongest_link(links, passage) if features else None
            if link and (
                features["words_added"][at] or (link.kind == "title" and at != own.argmax())
            ):
                lead = replace(lead, via=link.via)
                self.sources[lead] = chosen[link.source]
            chosen.setdefault(passage, lead)
            yield lead, features

    def _take(self, best: int, free: Mask) -> Passage:
        """The lead around a unit. Its units are then no longer `free`."""
        units = extent(self.index.layout, best, self.chances, free, self.query)
        free[units.start : units.stop] = False
        lead = self.index.layout.passage(units, range(best, best + 1))
        odds = self.chance(lead) / self.chances.max()
        return replace(lead, score=float(self.points.max() + np.log(odds)))
