"""How a pattern is written: `*` is any one word, and `|` parts alternatives.

A bar joins the words that touch it ("the war|peace"), the phrases in its brackets ("the (civil
war|peace)") or, with a space beside it, whole phrases ("civil war | world peace").
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import islice

from sbc_lab.common.errors import InputError, brief

MAX_WORDS = 1000
MAX_CHARACTERS = 100_000
MAX_ALTERNATIVES = 1000

Words = tuple[str | None, ...]  # None is a star
Pattern = list[Words]  # its alternatives

# What other tools' patterns have: wom?n, gr[ae]y, [a-z], \bwar, war.*, a{2}, ^war.
FOREIGN_MARK = re.compile(
    r"(?<=\w)\?+(?=\w)|(?<!\S)\?(?=\w)|(?<=\w)\[[^\W\d]+\]|\[[^\W\d]+\](?=\w)|\[\^?\w-\w\]"
    r"|\\[bdswBDSW]|\.[*+]|\{\d+(?:,\d*)?\}(?<=\S{4})|^\^(?=\w)"
)
_BRACKETS = re.compile(r"\(([^()|]*\|[^()]*)\)")
_SPACED_BAR = re.compile(r"(?<=\s)\||\|(?=\s)")
_JOINED_WORDS = re.compile(r"(?<!\S)([^\s|]*+\|\S*)")


def is_pattern(text: str) -> bool:
    return "*" in text or "|" in text


def parse(pattern: str, cut: Callable[[str], list[str]]) -> Pattern:
    """Each different sequence of words that a pattern stands for."""
    if len(pattern) > MAX_CHARACTERS:
        raise _too_long(f"{len(pattern):,} characters")
    if "|" not in pattern:
        return [checked(_words(pattern, cut), pattern)]
    checked(tuple(pattern.split()), pattern)
    phrases = list(islice(_spelled_out(pattern), MAX_ALTERNATIVES + 1))
    if len(phrases) > MAX_ALTERNATIVES:
        raise InputError(
            f"{brief(pattern)} stands for more than the limit of {MAX_ALTERNATIVES:,} phrases: "
            "for so many, use count_many or search"
        )
    alternatives = dict.fromkeys(_words(phrase.rstrip(), cut) for phrase in phrases)
    if () in alternatives:
        raise InputError(
            f"{brief(pattern)}: | parts alternatives, and one of them is empty. "
            "To find a | itself, give the pattern as a list of words"
        )
    return [checked(words, pattern) for words in alternatives]


def checked(words: Words, pattern: object) -> Words:
    if len(words) > MAX_WORDS:
        raise _too_long(f"{len(words):,} words")
    if not words:
        raise InputError(f"the pattern {brief(pattern)} is empty: it holds no word")
    if all(word is None for word in words):
        raise InputError(
            f"the pattern {brief(pattern)} needs a word besides *; for all phrases, use ngrams"
        )
    return words


def _spelled_out(pattern: str) -> Iterator[str]:
    """The pattern with each choice made in every way."""
    waiting = [pattern]
    while waiting:
        text = waiting.pop()
        choice = _BRACKETS.search(text)
        if not choice and _SPACED_BAR.search(text):
            waiting += reversed(_SPACED_BAR.split(text))
        elif choice := choice or _JOINED_WORDS.search(text):
            before, after = text[: choice.start()], text[choice.end() :]
            options = choice[1].split("|")[: MAX_ALTERNATIVES + 1]
            waiting += (before + option + after for option in reversed(options))
        else:
            yield text
        if len(waiting) > MAX_ALTERNATIVES:  # each is at least one phrase, so that is too many
            yield from waiting
            return


def _words(phrase: str, cut: Callable[[str], list[str]]) -> Words:
    for letter in set(re.findall(r"\w(?=\*)|(?<=\*)\w", phrase)):
        # A tokenizer of whole words keeps a long run of letters as one; others can match a part.
        if len(cut(letter * 50)) == 1:
            raise InputError(
                f"{brief(phrase)}: * stands for one whole word, so put spaces around it. "
                "To find a * itself, give the pattern as a list of words"
            )
    *pieces, last = phrase.split("*")
    # The space before a star belongs to the subword that the star stands for.
    return (*(word for piece in pieces for word in (*cut(piece.rstrip()), None)), *cut(last))


def _too_long(size: str) -> InputError:
    return InputError(
        f"a pattern of {size} is too long: the limit is {MAX_WORDS:,} words and "
        f"{MAX_CHARACTERS:,} characters. To find a long text's passages, use trace"
    )
