"""Word classes at three *grains*, from a few large classes to many small ones, by k-means."""

import numpy as np
from scipy import sparse

from sbc_lab.common.arrays import Ints, Numbers, slices, tally
from sbc_lab.sbc.dictionary.ppmi import rough_vectors
from sbc_lab.sbc.geometry.space import lengths
from sbc_lab.sbc.rules.engine import Engine

GRAINS = {"coarse": 40, "medium": 200, "fine": 1000}  # how many classes, at most
CLUSTERED = 8000  # the commonest words place the centres, and the others join the nearest
ROUNDS = 8  # of k-means
DIMS = 64  # of the vectors that are made for a dictionary without any
RARE = 8  # a word with fewer uses is placed by its neighbours


def word_classes(engine: Engine, stream: Ints) -> Ints:
    """Each entry's class, in a row for each grain; -1 for a word whose vector has no direction."""
    dictionary, entries = engine.dictionary, engine.entries[1:-1]
    counts = np.zeros(len(dictionary) + 1, dtype=np.int64)  # the last takes entry -1
    counts[entries] = engine.knowledge.counts
    vectors = dictionary.space.vectors if dictionary.has_vectors else _own_vectors(engine, stream)
    directed = np.any(vectors != 0, axis=1)
    uses = counts[:-1] * directed
    common = np.argsort(-uses, kind="stable")[: np.clip(np.count_nonzero(uses), 1, CLUSTERED)]
    points, weights = _directions(vectors[common]), np.sqrt(uses[common], dtype=np.float32)
    classes = np.empty((len(GRAINS), len(vectors)), dtype=np.int64)
    for row, most in zip(classes, GRAINS.values(), strict=True):
        # A small vocabulary gets fewer classes. The commonest words are the first centres.
        centres = points[: min(most, len(points) * most // (most + 1000) + 1)]
        for _ in range(ROUNDS):
            members = weights, (np.argmax(points @ centres.T, axis=1), np.arange(len(points)))
            centres = _directions(sparse.csr_array(members, (len(centres), len(points))) @ points)
        for some in slices(len(vectors), CLUSTERED):
            row[some] = np.argmax(_directions(vectors[some]) @ centres.T, axis=1)
    return np.where(directed, classes, -1)


def with_rare_words_placed(classes: Ints, entries: Ints) -> Ints:
    """The classes, with a text's rare and classless words put where their neighbours suggest.

    A vector that was made from the corpus remembers a rare word's every use, the held-back ones
    too, and tuning would trust its class far too much. `entries` has -1 for what is no word.
    """
    counts = np.bincount(entries + 1, minlength=classes.shape[1] + 1)[1:]
    settled = (counts >= RARE) & (classes[0] >= 0)
    common, rare = np.flatnonzero(settled), np.flatnonzero((counts > 0) & ~settled)
    profiles = _neighbours(np.where(settled, classes[1], GRAINS["medium"]), entries)
    overall = (profiles.sum(axis=0) + 1) / (profiles.sum() + profiles.shape[1])
    placed = classes.copy()
    for row, size in zip(placed, GRAINS.values(), strict=True):
        # Naive Bayes. A class is described by its common words, and one imagined average word.
        members = sparse.csr_array((1 / counts[common], (row[common], common)), (size, len(counts)))
        seen = (members @ profiles).toarray() + overall
        likelihoods = np.log(seen / seen.sum(axis=1, keepdims=True)).T.astype(np.float32, order="C")
        prior = np.log(np.bincount(row[common], minlength=size) + 1e-9, dtype=np.float32)
        for some in slices(len(rare), CLUSTERED):
            row[rare[some]] = np.argmax(profiles[rare[some]] @ likelihoods + prior, axis=1)
        row[row < 0] = np.argmax(np.bincount(row[rare], minlength=1))
    return placed


def _neighbours(kinds: Ints, entries: Ints) -> sparse.csr_array:
    """How often each entry has a word of each kind before it, and then after it."""
    size = GRAINS["medium"] + 2
    width = np.int32 if (len(kinds) + 1) * 2 * size < 2**31 else np.int64  # narrow keys sort faster
    kind, rows = np.append(kinds, size - 1).astype(width)[entries], entries.astype(width) + 1
    sides = np.roll(kind, 1), np.roll(kind, -1) + size
    keys, times = tally(np.concatenate([rows * (2 * size) + side for side in sides]))
    counted = times.astype(np.float32), np.divmod(keys, 2 * size)
    return sparse.csr_array(counted, (len(kinds) + 1, 2 * size))[1:]


def _own_vectors(engine: Engine, stream: Ints) -> Numbers:
    """Roughly the vectors of `Dictionary.from_corpus`, for the commonest words only."""
    words = engine.knowledge.words[:CLUSTERED]
    made = rough_vectors(np.minimum(stream, len(words) + 1), len(words) + 1, DIMS)
    vectors = np.zeros((len(engine.dictionary) + 1, DIMS), dtype=np.float32)
    vectors[engine.entries[1 : len(words) + 1]] = made[:-1]
    return vectors[:-1]


def _directions(vectors: Numbers) -> np.ndarray:
    floats = vectors.astype(float)
    return np.asarray(floats / np.maximum(lengths(floats), 1e-300)[:, None], dtype=np.float32)
