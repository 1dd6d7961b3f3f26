"""A corpus's sentences: those of prose, or those that the text's layout already tells.

Prepared corpora come in two layouts: a sentence a line, and sentences between `<s>` and `</s>`.
"""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from statistics import median

from sbc_lab.text.sentences import Span, sentences

MARK = re.compile(r"</s>|<s(?: \w+=[^<>\n]*)?>", re.IGNORECASE)
_LINES = re.compile(r"^[^\S\n]*+\S.*+(?:\n[^\S\n]*+\S.*+)++\n?", re.MULTILINE)
_STOPS = tuple(".!?…。！？؟।")
_PUNCTUATION = (*_STOPS, *",;:—-\"'”’»)]|，、")
_PROSE = re.compile(f"[{''.join(_STOPS)},;:]")
_MOST = 0.8  # of a paragraph's lines
_FULL = 0.9  # of the longest line, which a wrapped line would pass with one more word


def corpus_sentences(text: str, by_line: bool) -> list[Span]:
    """Spans that tile the text. Some hold only white space or a `MARK`."""
    marks = list(MARK.finditer(text))
    cuts = {mark.end() if mark[0][1] == "/" else mark.start() for mark in marks}
    if by_line:
        cuts.update(end.end() for end in re.finditer("\n", text))
    else:
        whole = list(_marked(text, marks))
        for paragraph in _LINES.finditer(text):
            lines = paragraph[0].removesuffix("\n").split("\n")
            edges = accumulate((len(line) + 1 for line in lines), initial=paragraph.start())
            stopped = [line.rstrip().endswith(_STOPS) for line in lines]
            if _without_punctuation(lines):
                spans = list(pairwise(edges))
                cuts.update(edge for span in spans for edge in span)
                whole += (span for span, stop in zip(spans, stopped, strict=True) if not stop)
            elif len(lines) > 2 and sum(stopped) >= _MOST * len(lines):
                cuts.update(edges)
        inside = bytearray(len(text) + 1)
        for start, end in whole:
            inside[start + 1 : end] = b"\1" * (end - start - 1)
        cuts.update(start for start, _ in sentences(text) if not inside[start])
    return list(pairwise(sorted({0, len(text), *(cut for cut in cuts if cut < len(text))})))


def _marked(text: str, marks: list[re.Match[str]]) -> Iterator[Span]:
    for first, second in pairwise(marks):
        if first[0][1] != "/" == second[0][1] and "\n\n" not in text[first.end() : second.start()]:
            yield first.start(), second.end()


def _without_punctuation(lines: list[str]) -> bool:
    """Whether these are sentences that only their line ends part, and not wrapped prose."""
    if sum(not line.rstrip().endswith(_PUNCTUATION) for line in lines) <= _MOST * len(lines):
        return False
    if not any(map(_PROSE.search, lines)):
        return True
    longer = (len(line) + 1 + len(after.split(None, 1)[0]) for line, after in pairwise(lines))
    return median(longer) < _FULL * max(map(len, lines))
