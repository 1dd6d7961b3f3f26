"""What the search for a follow-up takes from the question before it: its place, and its words."""

from dataclasses import dataclass

import numpy as np

from sbc_lab.memwalker.search.candidates import Asked, CandidateUnits
from sbc_lab.memwalker.search.index import Index
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.search.query import Query
from sbc_lab.memwalker.search.terms import held_keywords, typed_as_name
from sbc_lab.memwalker.search.words import Floats, Mask

_BESIDE = 2  # passages on either side of the earlier answer, which are always looked at
_ELSEWHERE = 15  # passages of other documents
_NEAR = 8  # units from the earlier answer, at which a place is half as near


@dataclass(frozen=True)
class Earlier:
    """That question as it was understood, and the passage of its answer."""

    question: str
    passage: Passage

    def is_left(self, index: Index, query: Query) -> bool:
        """Whether a follow-up turns to another document, by its file's name or a name in it."""
        own = index.layout.leaves[self.passage.leaf][0]
        names = [held_keywords(d.name.replace("_", " ")) for d in index.layout.documents]
        before = held_keywords(self.question) | names[own]
        for stem in query.keywords.keys() - before:
            having = index.document_of[index.count(stem) > 0]
            is_elsewhere = len(having) and own not in having
            if is_elsewhere and typed_as_name(query.keywords[stem], query.text):
                return True
            if any(stem in name for name in names):
                return True
        return False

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
        words = c.spread(held) / (sum(new.values()) + c.asked.weight or 1)
        return {"same_document": same.astype(float), "near": near, "earlier_words": words}
