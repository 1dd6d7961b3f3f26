"""A phrase as a person typed it, read as words of one corpus, or refused if it would mislead."""

from __future__ import annotations

import re
import unicodedata

from sbc_lab.common.errors import InputError, brief, warn
from sbc_lab.sbc.corpus.knowledge_base import KnowledgeBase
from sbc_lab.sbc.corpus.phrases import syntax
from sbc_lab.sbc.corpus.phrases.occurrences import count_phrase
from sbc_lab.sbc.corpus.phrases.syntax import Pattern
from sbc_lab.sbc.corpus.tokenizing import Cutter, Query

_NOT_PLAIN = re.compile(r"[^\w\s'.,;:!-]")
_MEANINGFUL = "#%&@?^§‰"  # besides Unicode's symbols: without one, a phrase means something else


def read_pattern(knowledge: KnowledgeBase, cutter: Cutter, query: Query) -> Pattern:
    """A string may hold `*` and `|`. A list is the words of one phrase, as they are."""
    if isinstance(query, str):
        check_marks(knowledge, cutter, [query] * (len(query) <= syntax.MAX_CHARACTERS))
        return syntax.parse(query, cutter.cut)
    words = cutter.words(query)
    pattern = [syntax.checked(tuple(words), query)]
    refuse_phrases(knowledge, words, "give each phrase as a string of its own")
    return pattern


def shown(knowledge: KnowledgeBase, pattern: Pattern) -> list[str]:
    """The words that are searched, for each alternative."""
    return [knowledge.label([word or "*" for word in words]) for words in pattern]


def check_marks(knowledge: KnowledgeBase, cutter: Cutter, phrases: list[str]) -> None:
    """Refuse the marks of other tools' patterns, and tell of symbols that the tokenizer drops."""
    if not _NOT_PLAIN.search("".join(phrases)):
        return
    dropped: dict[str, str] = {}
    for phrase in filter(_NOT_PLAIN.search, phrases):
        marks = list(filter(_is_symbol, _NOT_PLAIN.findall(phrase)))
        foreign = syntax.FOREIGN_MARK.search(phrase)
        if not marks and not foreign:
            continue
        words = cutter.cut(phrase)
        kept = cutter.join(words)
        if foreign and not (foreign[0][0] in kept and count_phrase(knowledge, words)):
            raise InputError(
                f"{brief(phrase)}: patterns have no {foreign[0]}, only * for any one word and | "
                "for alternatives, as in 'woman|women'. If it is a part of the text, give the "
                "phrase as a list of words: corpus.tokenizer(phrase)"
            )
        if words and (lost := [mark for mark in marks if mark not in kept]):
            dropped[phrase] = " ".join(dict.fromkeys(lost))
    if dropped:
        phrase, lost_marks = next(iter(dropped.items()))
        searched = [cutter.label(cutter.cut(phrase))]
        if syntax.is_pattern(phrase):
            searched = shown(knowledge, syntax.parse(phrase, cutter.cut))
        more = f" (and marks in {len(dropped) - 1:,} more of the phrases)" * (len(dropped) > 1)
        warn(
            f"{brief(phrase)} is searched as {brief(' | '.join(searched), 80)}, since the corpus's "
            f"tokenizer drops {lost_marks}{more}. Tokenizer(punctuation=True) keeps such marks"
        )


def refuse_phrases(knowledge: KnowledgeBase, words: list[str], advice: str) -> None:
    """Refuse a phrase where a word is due, unless this corpus has words with spaces in them."""
    several = [word for word in words if len(word.split()) > 1]
    if several and not any(len(word.split()) > 1 for word in knowledge.words):
        raise InputError(
            f"a list is the words of one phrase, and {brief(several[0])} is no word: {advice}"
        )


def _is_symbol(mark: str) -> bool:
    return mark in _MEANINGFUL or (mark != "|" and unicodedata.category(mark) in ("Sc", "Sm", "So"))
