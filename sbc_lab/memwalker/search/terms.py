"""The text analysis that every lexical method shares.

A *word* is as it is written. Its *term* is its stem, without case, accents or vowel marks. A
function word's term is the word after a space, and all negations have the one term `NOT`.

"May", "IT", "C++" and "C#" keep their sense, "1,000" is 1000, "U.S.A." is USA, and "sessionTimeout"
and "l'eau" are found by their parts.
"""

import re
import unicodedata
from functools import lru_cache

import Stemmer

from sbc_lab.memwalker.search.english import BASE_FORMS, FUNCTION_WORDS, NEGATIONS
from sbc_lab.text.segments import UNSPACED
from sbc_lab.text.tokenizer import Tokenizer

NOT = " not"

_TOKENIZER = Tokenizer(lowercase=False)
_UNSPACED = re.compile(f"([{UNSPACED}])")
_MARKS = re.compile("[\u0300-\u036f\u0591-\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670]")
_CONTRACTION = re.compile(r"'(?:s|d|ll|re|ve|m)\Z")
_INNER_DOT = re.compile(r"\.(?<=\b[A-Za-z]\.)(?=[A-Za-z]\b)")  # U.S.A.
# Signs that are part of a word. Each pattern starts with its sign, which is found fast.
_SIGNS = (
    (re.compile(r",(?<=\d,)(?=\d{3}(?!\d))"), ""),  # 1,000
    (re.compile(r"\+\+(?<=[A-Za-z]\+\+)"), "plusplus"),  # C++
    (re.compile(r"\+(?<=\b[A-Z]\+)(?!\w)"), "plus"),  # A+
    (re.compile(r"#(?<=\b[A-Za-z]#)(?!\w)"), "sharp"),  # C#
    (_INNER_DOT, ""),
    (re.compile(r"['’](?<=[^\W\d]['’])(?=[aeiouyhà-üœ]\w)", re.I), " "),  # l'eau, dell'acqua
)
_INNER_CAPITAL = re.compile(r"[A-Z](?<=[a-z][A-Z])")
_CAMEL = re.compile(r"(?<=[a-z]{3})(?=[A-Z][a-z])")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]{2,}|\d+")
_TYPED = re.compile(
    rf"[{UNSPACED}]|(?:[^\s{UNSPACED}!-/:-@\[-`{{-~‐-―“”‘’«»…]|(?<=\w)['’](?=\w)"
    r"|(?<=\d),(?=\d{3})|(?<=\b[A-Za-z])\.(?=[A-Za-z]\b))+(?:\+\+|[+#](?!\w))?"
)


def cased_words(text: str) -> list[str]:
    """The words by which a text is found. One in camel case is followed by its parts."""
    found = _whole_words(text)
    if not _INNER_CAPITAL.search(text):
        return found
    parts = {w: (w, *_PART.findall(w)) for w in set(found) if _INNER_CAPITAL.search(w)}
    return [part for word in found for part in parts.get(word, (word,))]


def words(text: str) -> list[str]:
    return [word.lower() for word in _whole_words(text)]


def _whole_words(text: str) -> list[str]:
    """Each character of an unspaced script counts as a word."""
    for pattern, letters in _SIGNS:
        text = pattern.sub(letters, text)
    return _TOKENIZER(text if text.isascii() else _UNSPACED.sub(r" \1 ", text))


def terms(text: str) -> list[str]:
    return list(map(term, cased_words(text)))


def content_terms(text: str) -> list[str]:
    return [found for found in terms(text) if found[0] != " "]


def is_content(term: str) -> bool:
    return term[0] != " "


@lru_cache(maxsize=1 << 17)
def term(word: str) -> str:
    word = word.lower()
    if "'" in word:
        if word.endswith("n't"):
            return NOT
        word = _CONTRACTION.sub("", word)
    if word in NEGATIONS:
        return NOT
    if word in FUNCTION_WORDS:
        return " " + word
    if not word.isascii():
        word = _MARKS.sub("", unicodedata.normalize("NFKD", word)).strip() or word
    stemmer = Stemmer.Stemmer("english", 0)  # one is not thread-safe
    return str(stemmer.stemWord(BASE_FORMS.get(word, word)))


def keywords(question: str) -> dict[str, str]:
    """The terms that an answer's passage should have, each with its word as it was typed.

    They are the content terms, `NOT`, and function words that are written as names: "the fare in
    May", "the IT department", "pontoon A". Such a name's term is the word itself, with its case.
    """
    typed = [(match, word) for match in _TYPED.finditer(question) for word in cased_words(match[0])]
    has_case = any(word.islower() for _, word in typed)
    found: dict[str, str] = {}
    for match, word in typed:
        stem = term(word)
        if is_content(stem) or stem == NOT:
            found.setdefault(stem, match[0])
        elif has_case and word[0].isupper() and word not in ("I", "The") and "'" not in word:
            before = question[max(0, match.start() - 4) : match.start()].rstrip(" \n\"“‘'(")
            opens = before[-1:] in ("", ".", "?", "!", ":")
            if not opens or (len(word) > 1 and word.isupper()):
                found.setdefault(word, match[0])
    return found


def plainly(text: str) -> str:
    """A text as an encoder should see it: with no bars, no dots in "U.S.A.", no camel case."""
    return _CAMEL.sub(" ", _INNER_DOT.sub("", text)).replace("|", " ")


def term_spans(question: str) -> list[tuple[list[str], int, int]]:
    """For each word of a question, the keywords that it could be, and where it starts and ends."""
    words = _TYPED.finditer(question)
    return [([*terms(word[0]), word[0]], *word.span()) for word in words]


def is_name(keyword: str) -> bool:
    """Whether a keyword is a function word that was written as a name."""
    return keyword[0].isupper() and keyword.lower() in FUNCTION_WORDS


def typed_as_name(word: str, question: str) -> bool:
    """Whether a word of a question is a name or a number, by its look."""
    return not word.islower() and not question.startswith(word) and not question.isupper()


def held_keywords(text: str) -> set[str]:
    """Every keyword that a text could match."""
    found = cased_words(text)
    return {*map(term, found), *found[1:], *(word for word in found[:1] if len(word) > 1)}
