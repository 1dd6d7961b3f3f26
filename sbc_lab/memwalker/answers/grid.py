"""A table of answers as an HTML grid, in which weak and absent answers look so."""

from collections.abc import Mapping, Sequence

from sbc_lab.common.display import escape
from sbc_lab.memwalker.walk.result import Walk
from sbc_lab.memwalker.walk.wording import answer_in_words, place_in_words, standing

Cells = Mapping[tuple[int, int], Walk]  # by row and question

UNASKED = "Not asked."
_IN_CELL = 220  # characters of an answer
# Written on each element, since JupyterLab drops the style sheets of an untrusted notebook.
_CELL = "text-align:left;vertical-align:top;padding:4px 8px;border:1px solid #8884;"
_LOOKS = {"weak": "background:#e07b0026;font-style:italic", "none": "opacity:0.6;font-style:italic"}


def grid(questions: Sequence[str], documents: Sequence[str], walks: Cells, *, linked: bool) -> str:
    """A row a document and a column a question; with no documents, a row a question."""

    def cell(row: int, column: int) -> str:
        if (walk := walks.get((row, column))) is None:
            return f'<td style="{_CELL}{_LOOKS["none"]}">{UNASKED}</td>'
        answer = answer_in_words(walk)
        answer = answer if len(answer) <= _IN_CELL else answer[:_IN_CELL].rsplit(" ", 1)[0] + "…"
        place = escape(place_in_words(walk, named=not documents))
        place = f'<a href="#cell-{row}-{column}">{place}</a>' if linked and place else place
        look = f"{_CELL}min-width:9em;overflow-wrap:anywhere;{_LOOKS.get(standing(walk), '')}"
        return f'<td style="{look}" dir="auto">{escape(answer)}<br><small>{place}</small></td>'

    def head(text: str) -> str:
        return f'<th style="{_CELL}" dir="auto">{escape(text)}</th>'

    columns = range(len(questions))
    rows = [head(questions[column]) + cell(0, column) for column in columns]
    if documents:
        rows = ["".join(map(head, ["", *questions]))]
        rows += [head(d) + "".join(cell(r, c) for c in columns) for r, d in enumerate(documents)]
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    table = f'<table style="border-collapse:collapse;table-layout:auto">{body}</table>'
    return f'<div style="overflow-x:auto">{table}</div>'
