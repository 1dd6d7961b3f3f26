"""The back-off as a ladder: how many matches each length of context has."""

from collections.abc import Sequence
from typing import NamedTuple

from sbc_lab.sbc.corpus.search import LongestMatch


class Rung(NamedTuple):
    k: int
    context: Sequence[str]
    matches: int


def tried(found: LongestMatch) -> list[Rung]:
    """Each K that the search tried, down to the one that matched."""
    return [_rung(found, k) for k in range(_first_tried(found), max(found.k, 1) - 1, -1)]


def ladder(found: LongestMatch, most: int) -> list[Rung]:
    """On down to K = 1. A long ladder keeps its top, the match, the miss above it and its foot."""
    top = _first_tried(found)
    wanted = dict.fromkeys([top, found.k + 1, found.k, *range(1, most + 1)])
    kept = [k for k in wanted if 1 <= k <= top][:most]
    return [_rung(found, k) for k in sorted(kept, reverse=True)]


def _first_tried(found: LongestMatch) -> int:
    """The window, or for the longest match one word more than matched."""
    k = found.k + 1 if found.window is None else found.window
    return min(k, len(found.query), found.knowledge.max_context or k)


def _rung(found: LongestMatch, k: int) -> Rung:
    context = found.query[-k:]
    if k < found.k:
        return Rung(k, context, LongestMatch(found.knowledge, context, k).count)
    return Rung(k, context, found.count if k == found.k else 0)
