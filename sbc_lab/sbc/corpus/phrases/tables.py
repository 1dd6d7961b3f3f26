"""The tables that `find`, `search`, `ngrams` and `repeats` return."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
import pandas as pd

from sbc_lab.common.arrays import Ints, expand, owners, run_starts
from sbc_lab.common.frames import TextFrame, text_frame
from sbc_lab.sbc.corpus.knowledge_base import KnowledgeBase
from sbc_lab.sbc.corpus.phrases.concordance import Concordance
from sbc_lab.sbc.corpus.phrases.ngrams import commonest_ngrams
from sbc_lab.sbc.corpus.phrases.patterns import locate_pattern
from sbc_lab.sbc.corpus.phrases.reading import shown
from sbc_lab.sbc.corpus.phrases.repeats import find_repeats
from sbc_lab.sbc.corpus.phrases.similar import WordVectors, locate_similar
from sbc_lab.sbc.corpus.phrases.syntax import Pattern


def concordance(
    knowledge: KnowledgeBase,
    pattern: Pattern,
    similar: WordVectors | None,
    limit: int | None,
    width: int,
) -> pd.DataFrame:
    more = {}
    if similar is None:
        hits = locate_pattern(knowledge, pattern, limit)
    else:
        hits, more["similarity"] = locate_similar(knowledge, pattern, similar, limit)
    document, position = knowledge.locate(hits.starts)
    first, last = (knowledge.documents.bounds[document + side] for side in (0, 1))
    start, stop = first + position, first + position + hits.lengths
    width = min(width, knowledge.size)
    columns: dict[str, list[str] | np.ndarray] = {
        "document": knowledge.documents.named(document),
        "position": position,
        "before": _passages(knowledge, np.maximum(start - width, first), start),
        "match": _passages(knowledge, start, stop),
        "after": _passages(knowledge, stop, np.minimum(stop + width, last)),
    }
    frame = Concordance(_frame(columns | more))
    frame.attrs["searched"] = shown(knowledge, pattern)
    return frame


def search(
    knowledge: KnowledgeBase, all_of: list[Pattern], any_of: list[Pattern], none_of: list[Pattern]
) -> pd.DataFrame:
    size = len(knowledge.documents.words)
    matches = np.zeros(size, dtype=np.int64)
    wanted, has_any = np.ones(size, dtype=bool), np.full(size, not any_of)
    musts, mays, nots = (set(map(tuple, group)) for group in (all_of, any_of, none_of))
    for words in musts | mays | nots:
        holders = knowledge.locate(locate_pattern(knowledge, list(words)).starts)[0]
        counts = np.bincount(holders, minlength=size)
        matches += counts  # a document with a phrase of `none_of` is not listed
        if words in musts:
            wanted &= counts > 0
        if words in mays:
            has_any |= counts > 0
        if words in nots:
            wanted &= counts == 0
    found = np.flatnonzero(wanted & has_any)
    found = found[np.argsort(-matches[found], kind="stable")]
    return _frame({"document": knowledge.documents.named(found), "matches": matches[found]})


def ngrams(knowledge: KnowledgeBase, n: int, top: int | None) -> pd.DataFrame:
    starts, counts = commonest_ngrams(knowledge, n, top)
    documents, positions = knowledge.locate(starts)
    first = knowledge.documents.bounds[documents] + positions
    return _frame(
        {"ngram": _passages(knowledge, first, first + min(n, knowledge.size)), "count": counts}
    )


def repeats(knowledge: KnowledgeBase, min_words: int) -> pd.DataFrame:
    words, counts, starts = find_repeats(knowledge, min_words)
    documents, positions = knowledge.locate(starts)
    first, repeat = np.cumsum(counts) - counts, owners(counts)
    order = np.lexsort((starts[first], -words))
    holders = np.bincount(repeat[run_starts(repeat) | run_starts(documents)])
    places = list(zip(knowledge.documents.named(documents), positions.tolist(), strict=True))
    words, counts, first = words[order], counts[order], first[order]
    start = knowledge.documents.bounds[documents[first]] + positions[first]
    frame = _frame(
        {
            "text": _passages(knowledge, start, start + words),
            "words": words,
            "count": counts,
            "documents": holders[order],
            "document": knowledge.documents.named(documents[first]),
            "position": positions[first],
        }
    )
    spans = zip(first.tolist(), (first + counts).tolist(), strict=True)
    frame["places"] = pd.Series([places[a:b] for a, b in spans], dtype=object)
    return TextFrame(frame)


def _passages(knowledge: KnowledgeBase, start: Ints, stop: Ints) -> list[str]:
    """The text between word numbers."""
    positions = knowledge.documents.stream_positions(expand(start, stop))
    words, join = knowledge.spellings[knowledge.read(positions)].tolist(), knowledge.join
    return [join(words[a:b]) for a, b in pairwise([0, *np.cumsum(stop - start).tolist()])]


def _frame(columns: Mapping[str, list[str] | np.ndarray]) -> pd.DataFrame:
    """A column of text is one even when it is empty."""
    frame = text_frame(dict(columns))
    texts = {name: str for name, values in columns.items() if isinstance(values, list)}
    return frame if len(frame) else frame.astype(texts)
