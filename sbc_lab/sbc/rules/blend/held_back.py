"""Text to tune on: a tenth of the corpus is held back, and predicted from the rest.

A corpus may hold a passage twice. Were the copy left in the rest, tuning would learn that every
text is recited. So most of the held-back text has its copies taken out of the rest as well. The
remainder keeps them, since a corpus that repeats itself will also be asked about its repeats.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from sbc_lab.common.arrays import Ints, run_starts, tally
from sbc_lab.sbc.corpus.knowledge_base import KnowledgeBase
from sbc_lab.sbc.rules.blend.hashes import first_occurrences, ngram_hashes
from sbc_lab.sbc.rules.kneser_ney.table import find

TOO_SHORT = 200  # words; with fewer, nothing is tuned
PIECES = 40  # a document longer than one in this many of the words is held back in pieces
FOLDS = 10
FOLDED_WORDS = 400_000  # a small corpus is tuned on several tenths, up to this much work in all
STRETCHES = 60  # a large corpus is sampled in this many places
SHINGLE = 4  # words in a row that are compared
AROUND = 32  # a word is in a copy if, this near it, a share of `COPIED` of the shingles are
COPIED = 0.25
# One held-back piece in this many keeps its copies. Fewer do among short documents, which end
# before they can show whether they are copying.
KEEPS_COPIES, KEEPS_COPIES_IF_SHORT = 4, 12


class Fold(NamedTuple):
    """Two streams, each with a 0 before every document."""

    rest: Ints
    held_back: Ints


def sample(knowledge: KnowledgeBase, most: int) -> Ints:
    """The stream, or evenly spaced stretches of it that come to `most` ids."""
    length = knowledge.shards[-1].stop
    if length <= most:
        return knowledge.stream()
    starts = (np.arange(STRETCHES) * length // STRETCHES).tolist()
    pieces = [np.pad(knowledge.stream(at, at + most // STRETCHES), (1, 0)) for at in starts]
    stream = np.concatenate(pieces)
    return _kept(stream, stream > 0)


def indexed(stream: Ints, words: list[str]) -> KnowledgeBase:
    """A stream of the ids of these words as a knowledge base of its own."""
    lengths = np.diff(np.flatnonzero(stream == 0), append=len(stream)) - 1
    counts = np.bincount(stream, minlength=len(words) + 1)[1:]
    return KnowledgeBase.sort(words, counts, stream, lengths, [""] * len(lengths))


def folds(stream: Ints) -> Iterator[Fold]:
    """Different tenths of the stream, each with the text from which it is to be predicted."""
    if np.count_nonzero(stream) < TOO_SHORT:
        return
    positions = np.arange(len(stream), dtype=np.int32)
    start = np.maximum.accumulate(np.where(stream == 0, positions, 0))
    piece = np.cumsum((positions - start) % max(len(stream) // PIECES, 25) == 0, dtype=np.int32)
    # Pieces are dealt out in rounds, each in a new order: a corpus may have a period of its own.
    rounds = np.tile(np.arange(FOLDS), (piece[-1] // FOLDS + 1, 1))
    dealt = np.random.default_rng(0).permuted(rounds, axis=1).ravel()
    shingles, compared = _shingles(stream, positions - start)
    different = first_occurrences(shingles)
    are_short = len(stream) < AROUND * np.count_nonzero(stream == 0)
    period = KEEPS_COPIES_IF_SHORT if are_short else KEEPS_COPIES
    for fold in range(min(FOLDS, max(FOLDED_WORDS // len(stream), 1))):
        held = (dealt == fold)[piece] & (stream > 0)
        fresh = held & ((np.arange(len(dealt)) // FOLDS + fold) % period < period - 1)[piece]
        copies = _near(compared & _among(shingles, shingles[fresh & compared]), compared, start)
        # Where nearly all is alike, as in a log, no text is fresh.
        copies &= copies[different].mean() < 0.5
        rest = (stream > 0) & ~held & ~copies
        if held.any() and rest.any():
            yield Fold(_kept(stream, rest), _kept(stream, held))


def _shingles(stream: Ints, place: Ints) -> tuple[np.ndarray, np.ndarray]:
    """A hash of the shingle that ends at each word, and whether it may show a copy.

    `place` is each word's place in its document. A document too short for a shingle is hashed as a
    whole, at its last word. Documents of one or two words are often alike by chance, so they are
    taken for copies only if most short documents stand more than once.
    """
    *shorter, shingles = islice(ngram_hashes(stream), SHINGLE)
    short = (stream > 0) & (place < SHINGLE) & (np.append(stream[1:], 0) == 0)
    for length, hashes in enumerate(shorter, start=1):
        np.copyto(shingles, hashes, where=short & (place == length))
    times = tally(shingles[short])[1]
    if 2 * np.count_nonzero(times > 1) <= len(times):
        short &= place > 2
    return shingles, (place >= SHINGLE) | short


def _among(hashes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """`np.isin`, but most hashes are ruled out by their first bits."""
    possible = np.zeros(1 << len(hashes).bit_length() + 1, dtype=bool)
    shift = 63 - len(hashes).bit_length()
    possible[others >> shift] = True
    found: np.ndarray = possible[hashes >> shift]
    found[found] = find(np.sort(others), hashes[found]) >= 0
    return found


def _near(shared: np.ndarray, compared: np.ndarray, start: Ints) -> np.ndarray:
    """Which words are among many shared shingles of their own document."""
    positions, firsts = np.arange(len(start), dtype=np.int32), np.flatnonzero(run_starts(start))
    sizes = np.diff(firsts, append=len(start))
    lo = np.maximum(positions - AROUND, start)
    hi = np.minimum(positions + AROUND, np.repeat((firsts + sizes).astype(np.int32), sizes))
    hits, tries = (
        np.cumsum(np.append(False, marks), dtype=np.int32) for marks in (shared, compared)
    )
    return np.asarray(hits[hi] - hits[lo] > COPIED * (tries[hi] - tries[lo]))


def _kept(stream: Ints, keep: np.ndarray) -> Ints:
    """The kept words, each unbroken run of them as a document."""
    return np.compress(keep | np.append(keep[1:], False), stream * keep)
