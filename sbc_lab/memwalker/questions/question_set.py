"""Questions on documents, with what is needed to mark the answers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, overload

from sbc_lab.common import display
from sbc_lab.common.errors import InputError, brief
from sbc_lab.common.storage import StrPath, as_path
from sbc_lab.files.saving import FileKind, save_json_lines
from sbc_lab.text.document import Document, document_record

if TYPE_CHECKING:
    import pandas as pd

_KIND = FileKind(
    "a saved question set", (".jsonl", ".json", ".ndjson"), rb'\{"id": ".*", "questions": \['
)
_COLUMNS = (
    "id",
    "document",
    "question",
    "answers",
    "options",
    "gold",
    "evidence",
    "model_labelled",
    "difficult",
    "unanswerable",
)


@dataclass(frozen=True)
class Question:
    """A question with its accepted `answers`, or with `options` of which `gold` (from 0) is right.

    `evidence` holds spans of characters in the document's text. `difficult` is None unless the set
    says which questions are. The right reply to an `unanswerable` question is no answer.
    """

    id: str
    question: str
    document: Document
    answers: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    gold: int | None = None
    evidence: tuple[tuple[int, int], ...] = ()
    model_labelled: bool = False
    difficult: bool | None = field(default=None, kw_only=True)
    unanswerable: bool = field(default=False, kw_only=True)

    @property
    def labelled(self) -> bool:
        """Whether a reply can be marked, which it cannot in a test split."""
        return bool(self.answers) or self.gold is not None or self.unanswerable

    def __post_init__(self) -> None:
        if not self.question.strip():
            raise InputError("the question is empty")
        if self.unanswerable and (self.answers or self.gold is not None):
            raise InputError("the question is marked as unanswerable, but it has an answer")
        if len(self.options) == 1:
            raise InputError("a choice needs at least two options")
        if self.gold is not None and not self.options:
            raise InputError("there is a gold option, but no options")
        if self.gold is not None and not 0 <= self.gold < len(self.options):
            raise InputError(
                f"gold is {self.gold}, but it counts from 0 and there are "
                f"{len(self.options)} options"
            )
        for start, end in self.evidence:
            if not 0 <= start < end <= len(self.document.text):
                raise InputError(
                    f"the evidence [{start}, {end}] is no span of the text's "
                    f"{len(self.document.text):,} characters"
                )


class QuestionSet(Sequence[Question]):
    """A sequence of questions with unique ids. A slice of it is a set too."""

    def __init__(self, questions: Iterable[Question]) -> None:
        self._questions = tuple(questions)
        seen = set()
        for question in self._questions:
            if question.id in seen:
                raise InputError(f"two questions have the id {brief(question.id)}")
            seen.add(question.id)

    @overload
    def __getitem__(self, index: int) -> Question: ...
    @overload
    def __getitem__(self, index: slice) -> QuestionSet: ...
    def __getitem__(self, index: int | slice) -> Question | QuestionSet:
        if isinstance(index, slice):
            return QuestionSet(self._questions[index])
        return self._questions[index]

    def __len__(self) -> int:
        return len(self._questions)

    def __iter__(self) -> Iterator[Question]:
        return iter(self._questions)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, QuestionSet) and self._questions == other._questions

    @property
    def frame(self) -> pd.DataFrame:
        """A row for each question, with its document's name."""
        from sbc_lab.common.frames import text_frame

        rows = [vars(question) | {"document": question.document.name} for question in self]
        frame = text_frame(rows, columns=list(_COLUMNS))
        return frame.astype({"gold": "Int64", "difficult": "boolean"})

    def save(self, path: StrPath) -> None:
        """Write the set as JSON Lines, a document a line, for `read_questions` or an editor."""
        grouped: dict[Document, list[dict[str, Any]]] = {}
        for question in self:
            fields = {name: getattr(question, name) for name in _COLUMNS if name != "document"}
            given = {
                k: v
                for k, v in fields.items()
                if v or (k in ("gold", "difficult") and v is not None)
            }
            grouped.setdefault(question.document, []).append(given)
        lines = []
        for document, questions in grouped.items():
            shape = document_record(document)
            record = {"id": document.name, "questions": questions, "text": document.text}
            lines.append(record | {key: shape[key] for key in ("pages", "sections") if shape[key]})
        save_json_lines(as_path(path), _KIND, lines)

    def _title(self) -> str:
        documents = len({question.document for question in self})
        title = display.counted(len(self), "question")
        title += f" on {display.counted(documents, 'document')}"
        for label, count in (
            ("multiple-choice", sum(bool(question.options) for question in self)),
            ("difficult", sum(bool(question.difficult) for question in self)),
            ("unanswerable", sum(question.unanswerable for question in self)),
            ("model-labelled", sum(question.model_labelled for question in self)),
        ):
            title += f", {count:,} {label}" if count else ""
        return title

    def __repr__(self) -> str:
        return f"<{self._title()}>"

    def _repr_html_(self) -> str:
        from sbc_lab.common.frames import text_frame

        def short(text: str) -> str:
            return text if len(text) <= 160 else text[:159] + "…"

        rows = []
        for q in self:
            answer = " | ".join(dict.fromkeys(q.answers)) if q.gold is None else q.options[q.gold]
            answer = "(unanswerable)" if q.unanswerable else answer
            rows.append((q.id, q.document.name, short(q.question), short(answer)))
        frame = text_frame(rows, columns=["id", "document", "question", "answer"])
        return display.block(f"<p><b>{self._title()}</b></p>{display.table(frame, rows=6)}")
