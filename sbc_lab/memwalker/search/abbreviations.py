"""Spelling out a question's abbreviations where the text only has them in full."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from sbc_lab.llm.onnx_encoder import unit_length
from sbc_lab.memwalker.search.meaning import TextEncoder

_ABBREVIATION = re.compile(r"\b(?:[A-Z]{3,5}|[A-Z]{1,3}&[A-Z])\b")
_BETWEEN = r"[,\s-]+(?:(?:and|of|the|for|on)\s+)?"
_ALIKE = 0.45  # the cosine from which the encoder is taken to know the two as one


def spelt_out(question: str, texts: Sequence[str], encoder: TextEncoder | None) -> str:
    """With "chief financial officer" for "CFO", if that is the texts' commonest such phrase.

    Initials alone would often match by chance. So the phrase must stand more than once, and either
    have the "and" of an abbreviation such as "R&D", or be close to it in meaning.
    """

    def in_full(short: re.Match[str]) -> str:
        if question.isupper() or any(short[0] in text for text in texts):
            return short[0]
        parts = (_BETWEEN.join(f"{c}[a-z]{{2,}}" for c in part) for part in short[0].split("&"))
        pattern = re.compile(r"\b" + r",?\s+(?:and|&)\s+".join(parts) + r"\b", re.I)
        found = Counter(" ".join(own.lower().split()) for t in texts for own in pattern.findall(t))
        for phrase, count in found.most_common(1):
            if count > 1 and ("&" in short[0] or _are_alike(short[0], phrase, encoder)):
                return phrase
        return short[0]

    return _ABBREVIATION.sub(in_full, question)


def _are_alike(short: str, phrase: str, encoder: TextEncoder | None) -> bool:
    if encoder is None:
        return False
    ours, theirs = encoder.encode([short, phrase])
    means = unit_length(np.array([ours.tokens.sum(axis=0), theirs.tokens.sum(axis=0)]))
    return bool(means[0] @ means[1] >= _ALIKE)
