"""A large initial, or drop cap, joined to the word that it begins."""

import re
from array import array
from dataclasses import replace

from sbc_lab.text.formats.pdf.lines import INITIAL, LARGER, Line


def with_initials_joined(lines: list[Line], drawn: str) -> list[Line]:
    """`drawn` is the text of all pages, which tells "A long way" from "A nother way"."""
    for initial in [line for line in lines if len(line.text) < 3 and INITIAL.fullmatch(line.text)]:
        beside = [
            line
            for line in lines
            if LARGER * line.size < initial.size
            and -line.size < line.left - initial.right < 1.5 * line.size
            and initial.bottom < (line.top + line.bottom) / 2 < initial.top - initial.size / 5
        ]
        first, *below = sorted(beside, key=lambda line: -line.bottom) or [initial]
        word = first.words[0]
        if first is initial or word[:2].istitle() or not word[0].isalpha():
            continue
        indented = below and first.left > below[0].left + 0.15 * first.size
        apart = initial.text[-1] in "AIO" and (indented or _stands_alone(initial.text, word, drawn))
        words = [initial.text + " " * bool(apart) + word, *first.words[1:]]
        joined = replace(first, words=words, lefts=array("f", [initial.left, *first.lefts[1:]]))
        for line in below:  # they are not indented, but make room for the initial
            line.left = initial.left
        lines = [joined if line is first else line for line in lines if line is not initial]
    return lines


def _stands_alone(initial: str, word: str, drawn: str) -> bool:
    def uses(word: str) -> int:
        return len(re.findall(rf" {re.escape(word.lower().rstrip(',.;'))}\b", drawn))

    return uses(word) > uses(initial[-1] + word)
