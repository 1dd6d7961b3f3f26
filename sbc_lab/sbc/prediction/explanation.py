"""A prediction in words."""

from collections.abc import Callable, Sequence

from sbc_lab.sbc.rules.base import Rule, Scores
from sbc_lab.sbc.rules.engine import Candidates


def shortened(
    words: Sequence[str], limit: int = 12, join: Callable[[Sequence[str]], str] = " ".join
) -> str:
    """The last words of a query."""
    return ("… " if len(words) > limit else "") + join(words[-limit:])


def why(candidates: Candidates, scores: Scores, winner: int, rule: Rule) -> str:
    """One plain-text sentence that says why the word won, or why none did."""
    from sbc_lab.text.tokenizer import visible

    found = candidates.found
    spellings = candidates.dictionary.spellings_with(scores.new_words)
    word = visible(spellings[winner]) if winner >= 0 else None
    if winner >= len(candidates.dictionary):
        return f"“{word}” is not in the text, but it followed the same words earlier in the query."
    if not found.k:
        cause = "the query has no words"
        if found.query:
            cause = f"no word ever follows “{visible(found.query[-1])}” in the text"
        if word is None:
            return f"No prediction: {cause}."
        return f"“{word}” is the likeliest word without a match: {cause}."
    times = "once" if found.count == 1 else f"{found.count:,} times"
    kinds = len(found.candidates[0])
    words = "one word" if kinds == 1 else f"{kinds:,} different words"
    context = shortened(found.query[-found.k :], 8, found.knowledge.label)
    seen = f"“{context}” is followed {times}, by {words}"
    entries = candidates.known[0]
    outside = "no candidate is in the dictionary"
    if word is None:
        return f"{seen}, but {'the rule ruled out every word' if len(entries) else outside}."
    if rule.sums_candidates and not scores.values.any():
        cause = "their vectors add up to zero" if len(entries) else outside
        if len(entries) and candidates.direction.any():
            cause = "no word has any length along their sum"
        return f"{seen}, but {cause}: every score is 0, and “{word}” wins as the first word."
    reason = rule.reason
    if parts := scores.parts:
        reason += f", mostly by its part {max(parts, key=lambda name: parts[name][winner])}"
    if rivals := len(scores.tied()) - 1:
        others = "one other word" if rivals == 1 else f"{rivals:,} other words"
        reason += f", tied with {others} but first in the dictionary"
    if winner not in entries:
        reason += ", though it never followed"
    return f"{seen}; “{word}” {reason}."
