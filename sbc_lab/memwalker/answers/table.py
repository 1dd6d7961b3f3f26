"""The answers to several questions, of a whole tree or of each of its documents."""

from __future__ import annotations

import csv
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from sbc_lab.common import display
from sbc_lab.common.errors import LabError, warn
from sbc_lab.common.jobs import run_jobs, threads
from sbc_lab.common.storage import StrPath, as_path
from sbc_lab.files.saving import FileKind, saving
from sbc_lab.memwalker.answers.grid import UNASKED, grid
from sbc_lab.memwalker.walk.report import write_report
from sbc_lab.memwalker.walk.result import Walk
from sbc_lab.memwalker.walk.wording import answer_in_words, place_in_words, standing

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = ("question", "document", "answer", "confidence", "section", "page")
_CSV = FileKind("a table of answers", (".csv",), rb'(\xef\xbb\xbf)?"?question\W+document\W+answer')


@dataclass(frozen=True, repr=False)
class AnswerTable:
    """Made by `MemWalker.ask_many`. It shows as a grid, and `frame` has a row for each cell.

    `documents` are the grid's rows, if each was asked apart. `walks` has each finished cell by its
    row and its question, counted from 0; `complete` is false if some were left unasked.
    """

    questions: tuple[str, ...]
    documents: tuple[str, ...]
    walks: dict[tuple[int, int], Walk]

    @property
    def complete(self) -> bool:
        return len(self.walks) == len(self.questions) * max(len(self.documents), 1)

    @cached_property
    def frame(self) -> pd.DataFrame:
        """question, document, answer, confidence, section, page and walk."""
        from sbc_lab.common.frames import text_frame

        rows = [(*self._row(row, walk), walk) for (row, _), walk in self.walks.items()]
        return text_frame(rows, [*_COLUMNS, "walk"]).astype({"confidence": float, "page": "Int64"})

    def to_csv(self, path: StrPath) -> Path:
        """Write `frame` for a spreadsheet, with the printed page, standing and short answer.

        A cell that a spreadsheet would take for a formula gets an apostrophe in front.
        """
        writer = csv.writer(text := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow([*_COLUMNS, "printed_page", "standing", "in_short"])
        for (row, _), walk in self.walks.items():
            question, document, answer, _, section, page = self._row(row, walk)
            sure = walk.rounded_confidence() if walk.kind == "answer" else None
            first = walk.passages[0] if walk.passages else None
            more = [first and first.page_label, standing(walk), answer_in_words(walk)]
            cells = [question, document, answer, sure, " > ".join(section), page, *more]
            writer.writerow(map(_as_text, cells))
        with saving(file := as_path(path), _CSV) as out:
            out.write(text.getvalue().encode("utf-8-sig", "replace"))  # Excel needs the mark
        return file

    def to_html(self, path: StrPath) -> Path:
        """Write an offline report: the grid and the cited passages, and no other text."""
        parts = [grid(self.questions, self.documents, self.walks, linked=True)]
        for (row, column), walk in sorted(self.walks.items(), key=lambda cell: cell[0][::-1]):
            section = walk.report_html(*self.documents[row : row + 1])
            parts.append(f'<section id="cell-{row}-{column}">{section}</section>')
        readers = (walk.reader for walk in self.walks.values())
        return write_report(path, "Answers", "\n".join(parts), readers)

    def _row(
        self, row: int, walk: Walk
    ) -> tuple[str, str | None, str | None, float, tuple[str, ...], int | None]:
        first = walk.passages[0] if walk.passages else None
        document = self.documents[row] if self.documents else first.document.name if first else None
        place = (first.section, first.page) if first else ((), None)
        return walk.question, document, walk.answer, walk.confidence, *place

    def __repr__(self) -> str:
        lines = []
        for column, question in enumerate(self.questions):
            lines.append(question)
            for row, name in enumerate(self.documents or [""]):
                walk, head = self.walks.get((row, column)), f"  {name}: " if name else "  "
                lines.append(head + (answer_in_words(walk) if walk else UNASKED))
                if walk and walk.answer is not None:
                    lines.append(f"    {place_in_words(walk, named=not name)}")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return display.block(grid(self.questions, self.documents, self.walks, linked=False))


def ask_all(
    ask: Callable[[int, int], Walk],
    questions: Sequence[str],
    documents: Sequence[str],
    parallel: int,
) -> AnswerTable:
    """`ask` is given a cell's row and column. A document's questions are asked together."""
    cells = [(r, c) for r in range(max(len(documents), 1)) for c in range(len(questions))]
    walks: dict[tuple[int, int], Walk] = {}

    def fill(row: int, column: int) -> None:
        walks[row, column] = ask(row, column)

    try:
        with threads(parallel, "questions") as pool:
            for _ in run_jobs(fill, cells, pool, "Asking", len(cells)):
                pass
    except (KeyboardInterrupt, LabError) as error:
        if isinstance(error, LabError) and not walks:
            raise
        cause = error if isinstance(error, LabError) else "interrupted"
        warn(f"the table has only {len(walks):,} of its {len(cells):,} answers: {cause}")
    return AnswerTable(tuple(questions), tuple(documents), dict(sorted(walks.copy().items())))


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{cell}" if is_formula else cell
