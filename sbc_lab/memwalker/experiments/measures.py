"""Scoring one answer, and the uncertainty of a mean."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sbc_lab.memwalker.questions.question_set import Question
from sbc_lab.memwalker.readers.locate import LETTER, exact
from sbc_lab.memwalker.search.terms import words
from sbc_lab.text.sentences import Span

_RESAMPLES = 4000
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation + "‘’“”")


def normalized(answer: str) -> list[str]:
    """An answer's words as SQuAD compares them: lower case, without punctuation or articles."""
    text = unicodedata.normalize("NFC", answer).lower().translate(_NO_PUNCTUATION)
    return re.sub(r"\b(a|an|the)\b", " ", text).split()


class AnswerScores(NamedTuple):
    exact_match: bool
    f1: float
    contains: bool  # an accepted answer


def score_answer(answer: str | None, accepted: Sequence[str]) -> AnswerScores:
    """Each score against the accepted answer that is best for it."""
    if answer is None:
        return AnswerScores(False, 0.0, False)
    given, wanted = normalized(answer), list(map(normalized, accepted))
    contains = given in wanted or any(
        f" {' '.join(cut(one))} " in f" {' '.join(cut(answer))} "
        for cut in (normalized, _parted)
        for one in accepted
        if cut(one)
    )
    return AnswerScores(given in wanted, max(_f1(given, one) for one in wanted), contains)


def _parted(text: str) -> list[str]:
    """Words parted at any punctuation, which `normalized` would run together."""
    return [word.removesuffix("'s") for word in words(text) if word not in ("a", "an", "the")]


def _f1(given: list[str], wanted: list[str]) -> float:
    if not given or not wanted:
        return float(given == wanted)
    return 2 * (Counter(given) & Counter(wanted)).total() / (len(given) + len(wanted))


def holds_evidence(question: Question, spans: Sequence[Span]) -> bool | None:
    """Whether some span has an answer where it stands in the evidence; None with no evidence.

    Where no answer is quoted there, any part of the evidence will do.
    """
    if not question.evidence:
        return None
    quoted = [
        match.span()
        for answer in filter(str.strip, question.answers)
        for pattern in [re.compile(_whole_words(answer), re.IGNORECASE)]
        for start, end in question.evidence
        for match in pattern.finditer(question.document.text, start, end)
    ]
    return any(_overlaps(wanted, spans) for wanted in quoted or question.evidence)


def holds_all_evidence(question: Question, spans: Sequence[Span]) -> bool | None:
    """As `holds_evidence`, and the spans also reach into every span of the evidence.

    Evidence that is no more than an accepted answer is not needed besides. In SQuAD such spans are
    different people's answers, and any one of them will do.
    """
    if not (found := holds_evidence(question, spans)):
        return found
    text = question.document.text
    needed = [span for span in question.evidence if text[slice(*span)] not in question.answers]
    return all(_overlaps(wanted, spans) for wanted in needed)


def _overlaps(wanted: Span, spans: Sequence[Span]) -> bool:
    return any(wanted[0] < end and start < wanted[1] for start, end in spans)


def _whole_words(answer: str) -> str:
    return f"(?<!{LETTER}){exact(answer)}(?!{LETTER})"


def mean_with_interval(
    values: ArrayLike, seed: int, *, least: float = 0.0
) -> tuple[float, float, float]:
    """The mean of values from `least` to 1, and its 95% bootstrap interval; NaN for no values."""
    sample = np.asarray(values, float)
    if not len(sample):
        return np.nan, np.nan, np.nan
    # Resampling only changes how often each distinct value is drawn.
    distinct, counts = np.unique(sample, return_counts=True)
    if len(distinct) == 1:
        # The bootstrap would claim certainty. Other values may have this share, yet go unseen.
        value, unseen = float(distinct[0]), 1 - 0.025 ** (1 / len(sample))
        return value, value - unseen * (value - least), value + unseen * (1 - value)
    draws = np.random.default_rng(seed).multinomial(len(sample), counts / len(sample), _RESAMPLES)
    low, high = np.quantile(draws @ distinct / len(sample), [0.025, 0.975])
    return float(sample.mean()), float(low), float(high)
