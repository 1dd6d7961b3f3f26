"""Finding where a model's answer stands in the text that it read."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sbc_lab.memwalker.readers.base import Decision, joined
from sbc_lab.memwalker.search.english import VERDICTS
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.search.query import Query
from sbc_lab.memwalker.search.terms import content_terms
from sbc_lab.text.segments import UNSPACED

# What a small vocabulary loses or changes: spacing, and any character beyond ASCII.
_LOST = r"[\s\x80-\U0010ffff]{0,3}?"
LETTER = rf"[^\W{UNSPACED}]"  # of a script whose words have edges
_FOREIGN = 3  # with more characters beyond ASCII, the vocabulary evidently has them
_PLACES = 50  # the most that are compared
_LONGEST = 400  # characters; a longer answer is no quotation


def located(decision: Decision, passages: Sequence[Passage], query: Query) -> Decision:
    """With the answer's place marked, or else with the share of its words that the text has.

    An option or a "yes" need not stand in the text.
    """
    own = set(content_terms(decision.answer or "")) - VERDICTS
    if decision.answer is None or query.options:
        return decision
    if found := locate(decision.answer, passages, query):
        return replace(decision, cited=(found,))
    held = own.intersection(content_terms(joined(passages)))
    return replace(decision, quoted=len(held) / len(own) if own else 1.0)


def locate(answer: str, passages: Sequence[Passage], query: Query) -> Passage | None:
    """Of several places, the one whose sentence best matches the question.

    A text that the search did not cut to size is narrowed to that sentence.
    """
    answer = answer.strip()
    if not answer or len(answer) > _LONGEST:
        return None

    for form in dict.fromkeys([answer, answer.rstrip(".") or answer]):
        before = f"(?<!{LETTER})" if re.match(LETTER, form[0]) else ""
        after = f"(?!{LETTER})" if re.match(LETTER, form[-1]) else ""
        mostly_ascii = sum(not character.isascii() for character in form) <= _FOREIGN
        for pattern in (exact(form), *[_with_losses(form)] * mostly_ascii):
            places = [
                passage.with_mark(*match.span())
                for passage in passages
                for match in re.finditer(before + pattern + after, passage.text, re.IGNORECASE)
            ]
            if places:
                best = max(places[:_PLACES], key=lambda p: query.weight_in(p.around_mark().text))
                was_cut = any(passage.mark for passage in passages if passage == best)
                return best if was_cut else best.around_mark()
    return None


def exact(answer: str) -> str:
    return r"\s+".join(map(re.escape, answer.split()))


def _with_losses(answer: str) -> str:
    letters = r"[^\x00-\x7f\W]{0,2}"
    return letters + _LOST.join(map(re.escape, "".join(answer.split()))) + letters
