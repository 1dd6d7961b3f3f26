"""One question by one method, and its row of the comparison's table."""

from dataclasses import dataclass
from typing import Any

from sbc_lab.memwalker.experiments.measures import holds_all_evidence, holds_evidence, score_answer
from sbc_lab.memwalker.experiments.methods import Method, Record
from sbc_lab.memwalker.questions.question_set import Question
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.search.query import Query
from sbc_lab.memwalker.tree.memory_tree import MemoryTree
from sbc_lab.memwalker.walk.record import restore_walk
from sbc_lab.memwalker.walk.result import Walk


@dataclass(frozen=True)
class Trial:
    """Trials that shared a tree or passages share the `build` record of their cost."""

    question: Question
    method: Method
    record: Record
    tree: MemoryTree | None
    build: Record

    def row(self, document_tokens: int, long: bool) -> dict[str, Any]:
        question, record, walk = self.question, self.record, self._walk()
        # Recurrence passes over the whole text, so what it read last says nothing.
        measured = self.method.kind != "recurrence"
        return {
            "id": question.id,
            "method": self.method.label,
            "document": question.document.name,
            "document_tokens": document_tokens,
            "long": long,
            "question": question.question,
            "answer": record["answer"],
            "outcome": record["outcome"],
            **dict(zip(("correct", "exact_match", "f1", "contains"), self._scores(), strict=True)),
            "evidence_found": holds_evidence(question, record["spans"]) if measured else None,
            "actions": record["actions"],
            "valid_actions": record["valid_actions"],
            "strayed": None if walk is None else _strayed(walk),
            "share_read": record["prompt_tokens"] / document_tokens,
            "calls": record["calls"],
            "tokens_read": record["prompt_tokens"],
            "tokens_written": record["reply_tokens"],
            "seconds": record["seconds"],
            "passages": tuple(Passage(question.document, *span) for span in record["cited"]),
            "walk": walk,
            "all_evidence_found": holds_all_evidence(question, record["spans"])
            if measured
            else None,
            "difficult": question.difficult,
            "unanswerable": question.unanswerable,
            "abstained": self._abstained(),
            "confidence": record.get("confidence"),
        }

    def _abstained(self) -> bool:
        """Whether the method looked and gave no answer, as against failing to ask or to reply."""
        looked = self.record["outcome"] in ("not_found", "out_of_steps")
        return looked and self.record["answer"] is None

    def _scores(self) -> tuple[bool | None, bool | None, float | None, bool | None]:
        """Whether the answer is right, then its exact match, F1 and containment."""
        question = self.question
        if question.unanswerable:  # as SQuAD 2.0 scores it
            right = self._abstained()
            return right, right, float(right), right
        if question.gold is not None:
            return self.record["choice"] == question.gold, None, None, None
        if not question.answers:
            return None, None, None, None
        scores = score_answer(self.record["answer"], question.answers)
        return (scores.contains if self.method.reader.extractive else scores.exact_match), *scores

    def _walk(self) -> Walk | None:
        if self.tree is None or self.record["steps"] is None:
            return None
        query = Query(self.question.question.strip(), self.question.options)
        return restore_walk(
            self.record, self.tree, query, self.method.kind, self.method.reader.name
        )


def _strayed(walk: Walk) -> bool:
    return any(s.action in ("back", "hold") and s.target not in (s.node, None) for s in walk.trail)
