"""Raised characters, written so that they never join the number or the word before them.

A raised number is taken for a power after "10", a unit or a single letter, and for a note's mark
anywhere else. So a raised 8 after 2 reads "2[8]".
"""

import re

_ENDING = re.compile(r"st|nd|rd|th|d|e|er|re|ère|ème|nde?|es|[oaºª]s?|lle|me|gr|r|[®™©℠°+−-]+")
_POWER = re.compile(r"[-−–+]?(?:\d+(?:\.\d+)?|[a-z])")
_HAS_POWER = re.compile(
    r"(?:(?<![\w.,])(?:10|[b-zB-HJ-Z])|(?<![^\W\d])(?:[kcdmµμn]?m|ft|yd|mi|s|mc))\Z"
)
_ONE_TERM = re.compile(r"[^\W_]+|\d+\.\d+|\([^()]*\)|.?")
_SIGNED = ("-", "−", "–", "+")


def raised(before: str, mark: str) -> str:
    """What to write for `mark`, raised after the text `before`: "4th", "m^2" or a note's "[2]"."""
    if mark.startswith("[") or not any(character.isalnum() for character in mark):
        return mark
    if _POWER.fullmatch(mark) and mark != "e" and before[-1:].isalnum():
        if _HAS_POWER.search(before[-4:]) and not (mark.isalpha() and before[-1] == "0"):
            return f"^{mark}"
        if mark.startswith(_SIGNED) or (mark in "nkx" and before[-1].isdigit()):
            return f"^{mark}"
    if _ENDING.fullmatch(mark) and (before[-1:].isdigit() or before[-1:].isupper()):
        ambiguous = len(mark) == 1 and re.search(r"[\d,.]{3}\Z", before[-3:])  # note "a" on 1887
        if not ambiguous:
            return mark
    return f"[{mark.strip('()')}]" if len(mark) <= 20 else f" {mark}"


def grouped(term: str) -> str:
    """A part of a formula, in brackets unless it reads as one thing without them."""
    return term if _ONE_TERM.fullmatch(term) else f"({term})"
