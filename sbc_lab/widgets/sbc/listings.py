"""The rows of the explorer's tabs, a page at a time, as plain data for view/tables.js."""

import numpy as np

from sbc_lab.plot.bars import part_colours
from sbc_lab.sbc.corpus.corpus import Corpus
from sbc_lab.sbc.prediction.result import Prediction
from sbc_lab.widgets.sbc.answer import Data, finite
from sbc_lab.widgets.sbc.state import between, spelled

ROWS = 10


def candidates(p: Prediction, corpus: Corpus, first: int) -> tuple[list[Data], Data]:
    words, entries, counts = p.followers
    flat = p.dictionary.has_vectors and p.dictionary.space.dims <= 2
    rows: list[Data] = []
    for at in range(first, min(first + ROWS, len(words))):
        known = bool(entries[at] >= 0)
        vector = (
            p.dictionary.vectors[entries[at]].astype(float).tolist() if flat and known else None
        )
        adds = finite(p.contributions[at]) if known and p.word is not None else None
        rows.append(
            {
                "word": words[at],
                "count": int(counts[at]),
                "known": known,
                "vector": vector,
                "adds": adds,
            }
        )
    return rows, {"total": len(words), "most": int(counts.max(initial=0))}


def scores(p: Prediction, corpus: Corpus, first: int) -> tuple[list[Data], Data]:
    values, parts = p.word_scores.values, p.word_scores.parts or {}
    rows: list[Data] = [
        {
            "word": p.spellings[entry],
            "rank": rank,
            "score": finite(values[entry]),
            "tied": len(p.tied) > 1 and entry in p.tied,
            "followed": entry in p.followers.entries,
            "parts": [finite(part[entry]) for part in parts.values()],
        }
        for rank, entry in enumerate(p.best(first + ROWS)[first:].tolist(), start=first + 1)
    ]
    return rows, {
        "total": int(np.count_nonzero(values > -np.inf)),
        "best": finite(values[p.entry]) if p.entry >= 0 else None,
        "parts": list(part_colours(parts).items()),
    }


def backoff(p: Prediction, corpus: Corpus, first: int) -> tuple[list[Data], Data]:
    rows: list[Data] = [
        {"k": k, "context": spelled(corpus, context, 8), "matches": matches, "best": k == p.k}
        for k, context, matches in p.ladder(ROWS)
    ]
    return rows, {"total": len(rows)}


def matches(p: Prediction, corpus: Corpus, first: int) -> tuple[list[Data], Data]:
    shown = p.first_occurrences(first + ROWS).iloc[first:]
    context = spelled(corpus, p.query[len(p.query) - p.k :])
    rows: list[Data] = [
        {"before": before, "context": context, "word": word, "after": after}
        | {"document": document, "best": False}
        for before, word, after, document in shown[["before", "word", "after", "document"]].values
    ]
    return rows, {"total": p.matches, "between": between(corpus)}


# Each gives the page of rows that starts at `first`, and what the tab needs to know of all of them.
TABS = {"Candidates": candidates, "Scores": scores, "Back-off": backoff, "Matches": matches}
