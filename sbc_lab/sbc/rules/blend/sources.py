"""What the corpus proposes for each query, and the features by which a gate weighs it.

The features are how often each context was seen, the length of the match, the last word's class,
and whether the query has been copying the corpus.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sbc_lab.common.arrays import Floats, Ints, expand
from sbc_lab.sbc.corpus.search import LongestMatch, Matches
from sbc_lab.sbc.rules.blend.classes import GRAINS
from sbc_lab.sbc.rules.blend.gate import Situations
from sbc_lab.sbc.rules.blend.patterns import PATTERNS, PatternTables
from sbc_lab.sbc.rules.blend.recent import Spans
from sbc_lab.sbc.rules.engine import Engine
from sbc_lab.sbc.rules.kneser_ney.ngrams import RAW
from sbc_lab.sbc.rules.kneser_ney.table import Lists

LEVELS = 4  # Kneser-Ney's longer contexts share the weight of this one
LONGEST = 32  # a longer match is no surer
MATCH_BANDS = np.array([1, 2, 3, 4, 5, 6, 8, 12, LONGEST])
LATELY = 32  # the words that show whether the query is copying the corpus
# The gate's weights: single words, each length of context, the longest match, and each pattern.
SLOTS = 1 + LEVELS + 1 + len(PATTERNS)


class Source(NamedTuple):
    """One distribution for each query: its list, scaled to sum to one.

    The outcomes are words, or the classes of a grain, or the one class of "all" words. A class's
    probability is spread over its words as Kneser-Ney's lowest order has them.
    """

    part: str  # the column of `Prediction.scores` that it is shown in
    slot: int  # which of the gate's weights it draws on
    outcome: str
    lists: Lists
    guess: Floats  # its weight before tuning


def find_sources(
    engine: Engine, patterns: PatternTables, spans: Spans, k: int | Ints
) -> tuple[list[Source], Situations]:
    """Nothing here reads a word at or after a query's `stop`."""
    size, lengths = len(spans.stop), np.minimum(spans.stop - spans.start, k)
    levels = engine.ngrams.chain(spans.queries, k).levels
    sources, features = [], [_copying(engine, spans)]

    # Kneser-Ney's own weights are the guesses. `left` is what the longer contexts leave to the
    # shorter ones, and `unsure` ends as what they leave to the last word alone.
    left = unsure = np.ones(size)
    for length, level in reversed(list(enumerate(levels, start=1))):
        guess, unsure, left = left * (1 - level.backoff), left, left * level.backoff
        sources.append(Source("kneser_ney", min(length, LEVELS), "word", level, guess))
    sources.append(Source("kneser_ney", 0, "all", _one_list(np.ones(size, dtype=bool)), left))
    if not lengths.all():
        first_words = _one_list(lengths == 0, engine.ngrams.unigrams[RAW, :-1])
        sources.append(Source("kneser_ney", 0, "word", first_words, 20.0 * (lengths == 0)))
    silent = [_one_list(np.zeros(size, dtype=bool))] * LEVELS
    for length, level in enumerate((levels + silent)[:LEVELS], start=1):
        features += [*_describe(level), level.total == 1, level.different == 1, lengths == length]

    matched, longest = _longest_matches(engine, spans)
    guess = 0.005 * 2.0 ** np.minimum(matched, 12) * (longest.total > 0)
    sources.append(Source("longest_match", LEVELS + 1, "word", longest, guess))
    features += [*(matched >= MATCH_BANDS[:, None]), *_describe(longest)[:2], matched > lengths]
    features += [longest.different == 1, features[0] * np.log1p(matched)]

    last = np.append(spans.entries, -1)[np.where(lengths > 0, spans.stop - 1, -1)]
    coarse = np.where(last >= 0, patterns.classes[0, last], -1)
    features += [*(coarse == np.arange(GRAINS["coarse"])[:, None])]
    found = patterns.lists(spans.entries, spans.start, spans.stop)
    for slot, (pattern, lists) in enumerate(zip(PATTERNS, found, strict=True), start=LEVELS + 2):
        part = "similar_words" if pattern.outcome == "word" else "word_classes"
        guess = 0.05 * unsure * (1 - lists.backoff)
        sources.append(Source(part, slot, pattern.outcome, lists, guess))
        features += _describe(lists)

    guesses = np.zeros((SLOTS, size))
    for source in sources:
        guesses[source.slot] += source.guess
    return sources, Situations(np.array(features, dtype=np.float32).T, guesses.T)


def _describe(lists: Lists) -> list[np.ndarray]:
    """Whether the context was seen, how often, and how much its discounts set free."""
    return [lists.total > 0, np.log1p(lists.total) / 3, np.log(np.maximum(lists.backoff, 1e-4))]


def _one_list(askers: np.ndarray, weights: Floats | None = None) -> Lists:
    """The same list for each of the `askers`, and an empty one for the other queries."""
    weights = np.ones(1) if weights is None else weights
    sizes, outcomes = np.array([0, len(weights)]), np.arange(len(weights))
    return Lists(askers.astype(np.int64), sizes, outcomes, weights, np.zeros(len(weights)))


def _longest_matches(engine: Engine, spans: Spans) -> tuple[Ints, Lists]:
    """The length of each query's longest match, and its candidates."""
    knowledge = engine.knowledge
    if len(spans.stop) == 1:  # the search for many queries is slow for one
        ids = spans.ids[spans.start[0] : spans.stop[0]][-LONGEST:]
        ids = ids[np.flatnonzero(ids == knowledge.unknown).max(initial=-1) + 1 :]
        one = LongestMatch(knowledge, knowledge.spellings[ids].tolist(), LONGEST)
        found = Matches(knowledge, np.array([one.k]), *np.array(one.ranges).T[..., None])
    else:
        found = Matches.find(knowledge, spans.queries, LONGEST)
    matches, which = found.distinct()
    pieces = list(engine.known_candidates(matches))
    keys = np.concatenate([(piece.match + piece.part.start) << 32 | piece.ids for piece in pieces])
    order = np.argsort(keys, kind="stable")
    counts = np.concatenate([piece.counts for piece in pieces])[order]
    sizes = np.bincount(keys >> 32, minlength=len(matches.k))
    return found.k, Lists(which, sizes, keys[order] & 0xFFFFFFFF, counts, np.zeros(len(counts)))


def _copying(engine: Engine, spans: Spans) -> Floats:
    """How many of each query's last few runs of `LEVELS` words stand in the corpus.

    It is their share, times 3 to give it the scale of the other features.
    """
    hi = spans.stop + 1
    lo = np.minimum(np.maximum(spans.start + LEVELS, hi - LATELY), hi)
    wanted = np.zeros(len(spans.ids) + 1, dtype=bool)
    wanted[expand(lo, hi)] = True
    stops = np.flatnonzero(wanted)
    if len(stops):
        *_, numbers = engine.ngrams.contexts(spans.ids, stops, np.full(len(stops), LEVELS))
        wanted[stops] = numbers >= 0
    seen = np.append(0, np.cumsum(wanted))
    share: Floats = (seen[hi] - seen[lo]) / (hi - lo + 2)
    return 3 * share
