"""A walk's answer on one line, for the heading of a plot or a panel."""

from itertools import zip_longest

from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.walk.result import Walk
from sbc_lab.text.segments import around
from sbc_lab.text.sentences import cells


def passage_in_words(passage: Passage) -> str:
    """Its text, with each cell of a table's row after its column's name."""
    names, parts = cells(header) if (header := passage.header) else [], []
    lines = passage.text.strip().split("\n")
    for at, line in enumerate(lines):
        if not line.startswith("|") and not (header and at == 0):
            names = names if line.strip() else []
            parts.append(line)
        elif not names and lines[at + 1 :]:
            names = cells(line)
        else:
            row = zip_longest(names, cells(line), fillvalue="")
            named = (f"{name}: {cell}" if name else cell for name, cell in row if cell)
            parts.append("; ".join(named) + ".")
    return " ".join(" ".join(parts).split())


def answer_in_words(walk: Walk) -> str:
    """Of a passage, only the marked sentence or row, unless all of a list is the answer."""
    verdict = walk.verdict()
    if walk.quotes:
        quoted = " ".join(passage_in_words(_headline(passage)) for passage in walk.passages)
        verdict = verdict.removesuffix(walk.answer or "") + quoted
    return " ".join(verdict.split())


def _headline(passage: Passage) -> Passage:
    if not passage.mark or passage.marked.endswith(":"):
        return passage
    start, end = around(
        passage.text, (passage.mark[0] - passage.start, passage.mark[1] - passage.start)
    )
    return passage.part(passage.start + start, passage.start + end)


def doubt_in_words(walk: Walk) -> str:
    """The walk's caveat as a sentence."""
    return f"{caveat[0].upper()}{caveat[1:]}." if (caveat := walk.caveat()) else ""
