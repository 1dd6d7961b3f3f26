"""Answers as HTML: a grid for a notebook, and a report to hand on.

A report has no script and fetches nothing. Of the documents it holds only the cited passages, with
the titles over them.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

from sbc_lab.common.display import escape
from sbc_lab.common.storage import StrPath, as_path
from sbc_lab.files.saving import FileKind, saving
from sbc_lab.memwalker.walk.result import Walk
from sbc_lab.memwalker.walk.wording import answer_in_words, doubt_in_words, place_in_words, standing

Cells = Mapping[tuple[int, int], Walk]  # by row and question

UNASKED = "Not asked."
KIND = FileKind(
    "a report of answers", (".html", ".htm"), rb'<!doctype html>\s<html [^>]*"sbc-report"'
)
_IN_CELL = 220  # characters of an answer
# Written on each element, since JupyterLab drops the style sheets of an untrusted notebook.
_CELL = "text-align:left;vertical-align:top;padding:4px 8px;border:1px solid #8884;"
_LOOKS = {"weak": "background:#e07b0026;font-style:italic", "none": "opacity:0.6;font-style:italic"}
_STYLE = """
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif }
body { max-width: 75em; margin: 2em auto; padding: 0 1em; overflow-wrap: break-word }
section, footer { max-width: 48em; margin-top: 1.6em; break-inside: avoid }
h1 { font-size: 1.5em } h2 { font-size: 1.2em; margin: 0 0 0.3em } p { margin: 0.3em 0 }
table { font-size: 0.9em } a { color: inherit } small, footer { opacity: 0.75 }
blockquote { margin: 0.5em 0; padding-left: 0.8em; border-left: 3px solid #8886 }
mark { background: #f7d32755; color: inherit } :target { outline: 8px solid #f7d32722 }
"""


def grid(questions: Sequence[str], documents: Sequence[str], walks: Cells, *, linked: bool) -> str:
    """A row a document and a column a question; with no documents, a row a question."""

    def cell(row: int, column: int) -> str:
        if (walk := walks.get((row, column))) is None:
            return f'<td style="{_CELL}{_LOOKS["none"]}">{UNASKED}</td>'
        answer = answer_in_words(walk)
        answer = answer if len(answer) <= _IN_CELL else answer[:_IN_CELL].rsplit(" ", 1)[0] + "…"
        place = escape(place_in_words(walk, named=not documents))
        place = f'<a href="#cell-{row}-{column}">{place}</a>' if linked and place else place
        look = f"{_CELL}min-width:15em;{_LOOKS.get(standing(walk), '')}"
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


def write_report(path: StrPath, title: str, top: str, rows: Sequence[str], walks: Cells) -> Path:
    """`top` is finished HTML that stands over the answers, and `rows` names the cells' rows."""
    by_question = sorted(walks.items(), key=lambda item: item[0][::-1])
    sections = "\n".join(
        f'<section id="cell-{row}-{column}">{_answer(walk, rows[row] if rows else "")}</section>'
        for (row, column), walk in by_question
    )
    readers = ", ".join(dict.fromkeys(walk.reader for walk in walks.values()))
    page = f"""<!doctype html>
<html lang="en" class="sbc-report">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>{_STYLE}</style>
</head>
<body>
<h1>{title}</h1>
{top}
{sections}
<footer>Found by sbc-lab with this reader: {escape(readers)}. Confidence estimates the chance that
an answer is right, and under 0.5 the answer is called weak. Check what matters at its source.
</footer>
</body>
</html>
"""
    with saving(file := as_path(path), KIND) as out:
        out.write(page.encode(errors="replace"))
    return file


def _answer(walk: Walk, document: str) -> str:
    notes = [document, f"Understood as: {walk.understood}" * (walk.understood != walk.question)]
    return (
        f'<h2 dir="auto">{escape(walk.question)}</h2>'
        + "".join(f"<p><small>{escape(note)}</small></p>" for note in notes if note)
        + walk.answer_html()
        + f"<p><small>{escape(doubt_in_words(walk))}</small></p>"
    )
