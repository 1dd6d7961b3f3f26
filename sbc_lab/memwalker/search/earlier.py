"""What the search for a follow-up takes from the question before it: its place, and its words."""

from dataclasses import dataclass

import numpy as np

from sbc_lab.memwalker.search.candidates import Asked, CandidateUnits
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.search.words import Floats, Mask

_BESIDE = 2  # passages on either side of the earlier answer, which are always looked at
_ELSEWHERE = 15  # passages of other documents
_NEAR = 8  # units from the earlier answer, at which a place is half as near


@dataclass(frozen=True)
class Earlier:
    """`leans` says that the follow-up could not stand alone, so that it must be on that matter."""

    question: str
    passage: Passage
    leans: bool

    def shortlist(self, asked: Asked, allowed: Mask) -> list[int]:
        """The likeliest passages of its document, those beside it, and a few from the others."""
        layout = asked.index.layout
        own = layout.units_in(self.passage)
        same = allowed & (asked.index.document_of == layout.document_of[own.start])
        at = int(layout.passage_of[own.start : own.stop].max())
        beside = [
            p for p in range(at - _BESIDE, at + _BESIDE + 1) if 0 <= p < len(same) and same[p]
        ]
        elsewhere = asked.shortlist(allowed & ~same)[:_ELSEWHERE]
        return list(dict.fromkeys([*asked.shortlist(same), *beside, *elsewhere]))

    def features(self, c: CandidateUnits) -> dict[str, Floats]:
        layout = c.layout
        mark = layout.units_in(self.passage.part(*(self.passage.mark or self.passage.span))).start
        same = layout.document_of[c.units] == layout.document_of[mark]
        near = same / (1 + np.abs(c.units - mark) / _NEAR)
        query = c.index.query(self.question)
        new = {
            stem: weight for stem, weight in query.weights.items() if stem not in c.query.weights
        }
        held = sum((w * (c.index.count(s) > 0) for s, w in new.items()), np.zeros(c.index.size))
        words = c.spread(held) / (sum(query.weights.values()) or 1)
        found = {"same_document": same, "near": near, "earlier_words": words}
        found |= {f"{name}_if_leans": values * self.leans for name, values in found.items()}
        return {name: np.asarray(values, float) for name, values in found.items()}
