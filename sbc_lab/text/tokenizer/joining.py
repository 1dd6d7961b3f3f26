"""Tokens as a reader should see them: joined into running text, or one at a time.

The original spaces are not kept, so a quote whose partner is out of view may lean the wrong way.
"""

import re
from collections.abc import Sequence

_NO_SPACE_ON_EITHER_SIDE = set("-‐‑–—/\\@_，。、；：！？（）「」『』《》【】")
_NO_SPACE_BEFORE = _NO_SPACE_ON_EITHER_SIDE | set(".,;:!?…)]}%‰°»”’،؛؟।॥") | {"..."}
_NO_SPACE_AFTER = _NO_SPACE_ON_EITHER_SIDE | set("([{¿¡«“‘„$£€¥₹#")
_QUOTES = "\"'"
# Five tokens, of which the middle one is a mark inside 1,000 or 3.5 or 10:30 or U.S.
_INNER_MARK = re.compile(r"\S* (\d{1,3} , \d{3}|\d{1,3} \. \d+|\d\d? : \d\d) \S*|\S* \w \. \w \.")
_VISIBLE = str.maketrans({"\n": "↵", "\r": "↵", "\t": "→"})


def join_words(words: Sequence[str]) -> str:
    """Words and punctuation marks, with the spaces that English puts between them."""
    opening = _opening_quotes(words)
    padded = ["", *words, "", ""]
    parts, attached = [], True
    for at, word in enumerate(words):
        is_quote = word in ("'", '"')
        closes = at not in opening if is_quote else word in _NO_SPACE_BEFORE
        parts.append(word if attached or closes else " " + word)
        attached = at in opening if is_quote else word in _NO_SPACE_AFTER
        if at and word in (",", ".", ":"):
            attached = bool(_INNER_MARK.fullmatch(" ".join(padded[at - 1 : at + 4])))
    return "".join(parts)


def _opening_quotes(words: Sequence[str]) -> set[int]:
    """Straight quotes open and close in turn. One left over is judged by the word before it."""
    opening: set[int] = set()
    for quote in _QUOTES:
        places = [at for at, word in enumerate(words) if word == quote]
        if len(places) % 2 and (first := places[0]):
            before = words[first - 1]
            possessive = quote == "'" and before.endswith("s")
            if possessive or before in (".", "!", "?") or first == len(words) - 1:
                del places[0]
        opening.update(places[::2])
    return opening


def visible(word: str) -> str:
    """One token as a label, in which a subword's white space can be seen.

    >>> visible(" the")
    '␣the'
    """
    inner = word.strip(" ")
    before, _, after = word.partition(inner) if inner else (word, "", "")
    return "␣" * len(before) + inner.translate(_VISIBLE) + "␣" * len(after)
