"""Hashes of a stream's n-grams, to tell a repeated one from a new one."""

from collections.abc import Iterator

import numpy as np

from sbc_lab.common.arrays import Ints, run_starts

HASH = np.uint64(0x9E3779B97F4A7C15)


def ngram_hashes(stream: Ints) -> Iterator[np.ndarray]:
    """For n = 1, 2, ..., a hash of the n ids that end at each position."""
    hashes, ids = np.zeros(len(stream), dtype=np.uint64), stream.astype(np.uint64)
    while True:
        hashes = np.roll(hashes ^ hashes >> 29, 1)
        hashes += ids
        hashes *= HASH
        yield hashes


def first_occurrences(hashes: np.ndarray) -> Ints:
    """The positions whose hash stands nowhere earlier, ascending."""
    bits = len(hashes).bit_length()
    keys = hashes >> bits << bits
    keys |= np.arange(len(hashes), dtype=np.uint64)
    keys.sort()
    first = np.zeros(len(hashes), dtype=bool)
    first[keys.view(np.int64)[run_starts(keys >> bits)] & (1 << bits) - 1] = True
    return np.flatnonzero(first)
