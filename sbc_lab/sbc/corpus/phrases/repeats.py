"""The passages that stand more than once in a corpus.

A *repeat* is a run of words that occurs twice or more, and that somewhere is not a part of a
longer run which does. So a passage is listed once, at its full length, and a part of it is listed
too only if that part also stands by itself.

A *window* is `min_words` consecutive words. Most occur once, and are dropped. Of the others,
those that always follow one another are joined into a *chain*, so that a document which stands
twice is two symbols, however long it is. Only the short text of chains is then suffix sorted.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sbc_lab.common.arrays import Ints, expand, owners, run_starts
from sbc_lab.common.errors import InputError
from sbc_lab.sbc.corpus.knowledge_base import KnowledgeBase
from sbc_lab.sbc.corpus.suffix_sort import sort_suffixes

WINDOWS_AT_ONCE = 1 << 16  # which fit the processor's cache
# Rows of zeros in many lengths hold each other, and their places outnumber the words many times.
MAX_PLACES, MAX_PLACES_A_WORD = 1_000_000, 10


class Repetitions(NamedTuple):
    """Each repeat's words and count. `starts` has its stream positions, repeat after repeat."""

    words: Ints
    counts: Ints
    starts: Ints


def find_repeats(knowledge: KnowledgeBase, min_words: int) -> Repetitions:
    places, kinds = _repeated_windows(knowledge, min_words)
    if not len(places):
        return Repetitions(places, places, places)
    text, starts, stops = _chains(places, kinds)
    order = sort_suffixes(text)
    most = max(MAX_PLACES, MAX_PLACES_A_WORD * knowledge.size)
    chains, lo, hi = _longest_repeats(order, _shared_with_row_above(text, order), most)
    words = stops[order[lo] + chains - 1] - starts[order[lo]] + min_words - 1
    found = starts[order[expand(lo, hi)]]
    return Repetitions(words, hi - lo, found[np.lexsort((found, owners(hi - lo)))])


def _repeated_windows(knowledge: KnowledgeBase, size: int) -> tuple[Ints, Ints]:
    """Where the windows start that occur twice or more, and a number that equal ones share."""
    marker = int(knowledge.sentences)
    size = min(size, int(knowledge.lengths.max()) + 1)
    first = knowledge.starts + marker
    places = expand(first, np.maximum(knowledge.ends - marker - size + 1, first))
    pieces = knowledge.pieces(max(WINDOWS_AT_ONCE, size), size - 1)
    hashes = np.concatenate([_window_hashes(ids, size) for ids in pieces])[size - 1 :][places]
    order = _nearly_sorting(hashes)
    hashes = hashes[order]
    exactly = np.argsort(hashes, kind="stable")  # quick, on what is nearly sorted
    order, new = order[exactly], run_starts(hashes[exactly])
    repeated = ~(new & np.append(new[1:], True))
    # Numbered by their first places, a copy's windows are later looked up in the order of memory.
    kinds = np.zeros(len(places), dtype=np.int32)
    kinds[order[repeated]] = (order[new] + 1)[np.cumsum(new)[repeated] - 1]
    return places[kinds > 0], kinds[kinds > 0]


def _window_hashes(ids: Ints, size: int) -> Ints:
    """64 bits for each window. Among ten million, two get the same once in 300,000 corpora."""
    hashes, done = _scrambled(ids.astype(np.uint64)), 1
    while done < size:
        step = min(done, size - done)
        hashes = _scrambled(hashes[:-step] * np.uint64(0x9E3779B97F4A7C15) + hashes[step:])
        done += step
    return hashes


def _scrambled(values: Ints) -> Ints:
    """SplitMix64's last step, in place: each bit of a value changes half of the result's."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        values ^= values >> np.uint64(shift)
        values *= np.uint64(factor)
    return values


def _nearly_sorting(hashes: Ints) -> Ints:
    """The order by all but the lowest bits, of the hashes that share those with another."""
    low = np.uint64((1 << len(hashes).bit_length()) - 1)
    keys = hashes & ~low | np.arange(len(hashes), dtype=np.uint64)
    keys.sort()  # several times as quick as an argsort
    new = run_starts(keys & ~low)
    order: Ints = (keys[~(new & np.append(new[1:], True))] & low).astype(np.int64)
    return order


def _chains(places: Ints, kinds: Ints) -> tuple[Ints, Ints, Ints]:
    """The text of chains, with a 0 after each stretch, and where each one's windows lie."""
    adjacent = np.append(np.diff(places) == 1, False)
    following = np.where(adjacent, np.roll(kinds, -1), 0)
    counts = np.bincount(kinds)
    usual = np.zeros(len(counts), dtype=kinds.dtype)
    usual[kinds] = following
    usual[kinds[usual[kinds] != following]] = 0
    usual[counts[usual] != counts] = 0  # the next window also follows some other
    last = np.flatnonzero(usual[kinds] == 0)
    first = np.append(0, last[:-1] + 1)
    gaps = np.flatnonzero(~adjacent[last]) + 1
    text, starts, stops = (
        np.insert(values, gaps, 0) for values in (kinds[last], places[first], places[last] + 1)
    )
    return text, starts, stops


def _shared_with_row_above(text: Ints, order: Ints) -> Ints:
    """The LCP array by Kasai's method, counted up to the next 0, and with a 0 at its end."""
    above = np.empty_like(order)
    above[order] = np.roll(order, 1)
    symbols, lengths, length = text.tolist(), [], 0
    for own, other in enumerate(above.tolist()):
        while symbols[own + length] == symbols[other + length] != 0:
            length += 1
        lengths.append(length)
        length = length and length - 1
    return np.append(np.array(lengths)[order], 0)


def _longest_repeats(order: Ints, shared: Ints, most_places: int) -> tuple[Ints, Ints, Ints]:
    """Each repeat's length in symbols, and its range of rows."""
    longest = np.empty(len(order), dtype=np.int64)  # of the repeated runs that start at a place
    longest[order] = np.maximum(shared[:-1], shared[1:])
    own = (longest > 0) & (longest >= np.append(0, longest[:-1]))  # not the end of the one before
    rows = np.flatnonzero(own[order])
    common, stop_of, found, places = shared.tolist(), dict[int, int](), [], 0
    for row, length in zip(rows.tolist(), longest[order[rows]].tolist(), strict=True):
        if row < stop_of.get(length, 0):  # another occurrence of a repeat that is listed
            continue
        lo, hi = row, row + 1
        while common[lo] >= length:
            lo -= 1
        while common[hi] >= length:
            hi += 1
        found.append((length, lo, hi))
        stop_of[length], places = hi, places + hi - lo
        if places > most_places:
            raise InputError(
                f"the repeats have more than the limit of {most_places:,} places, as when one "
                "word or line is repeated in runs of many lengths: raise min_words, or leave "
                "those documents out with where"
            )
    lengths, firsts, stops = np.array(found).T
    return lengths, firsts, stops
