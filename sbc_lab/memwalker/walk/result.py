"""The record of one question: each step, the outcome, and the passages that the answer cites."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from sbc_lab.common import display
from sbc_lab.common.storage import StrPath
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.tree.memory_tree import MemoryTree
from sbc_lab.memwalker.tree.within import Scope
from sbc_lab.memwalker.walk.report import write_report

if TYPE_CHECKING:
    import pandas as pd

Outcome = Literal["answered", "guessed", "not_found", "unreadable", "out_of_steps"]
Action = Literal[
    "descend", "back", "read_on", "gather", "link", "hold", "answer", "guess", "unreadable"
]
Decider = Literal["reader", "evidence", "rule"]

WEAK = 0.5  # the confidence under which an answer is called weak
_SHOWN_LEADS = 3
_QUOTED, _GLIMPSE = 600, 160  # characters of the first lead, and of another in plain text
_MARKS = ("**", "**")  # around the mark, in plain text

_NO_ANSWER = {
    "not_found": "the text does not seem to tell",
    "unreadable": "three replies in a row could not be read",
    "out_of_steps": "the budget of steps was spent",
}


@dataclass(frozen=True)
class Step:
    """A row of `Walk.steps`; docs/reference/walks.md explains each column."""

    step: int
    node: int
    kind: Literal["triage", "leaf"]
    by: Decider
    action: Action
    target: int | None = None
    answer: str | None = None
    evidence: float | None = None
    doubt: float | None = None
    start: int | None = None
    end: int | None = None
    reasoning: str = ""
    memory: str = ""
    prompt: str = ""
    reply: str = ""
    calls: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0
    via: str = ""


@dataclass(frozen=True, repr=False)
class Walk:
    """`answer` is None for no answer. With options it is the option's text, at `choice`.

    `question` is as it was typed, and `understood` is what was searched for, as a follow-up made
    whole. If the `kind` is a summary or an outline, no step was taken and `confidence` is NaN.
    """

    question: str
    options: tuple[str, ...]
    strategy: str
    reader: str
    outcome: Outcome
    answer: str | None
    choice: int | None
    passages: tuple[Passage, ...]
    tree: MemoryTree = field(compare=False)
    trail: tuple[Step, ...]  # the rows of `steps`
    ranking: tuple[Passage, ...] = ()  # the rows of `leads`
    shown: tuple[Passage, ...] = ()  # all that was before the reader when it answered
    confidence: float = 0.0
    missing: tuple[str, ...] = ()  # the question's words that the passages lack
    absent: tuple[str, ...] = ()  # those of them that stand nowhere in the text
    search: str = ""  # "meaning and words", or "words alone" and any reason for that
    filtered: bool = field(default=False, compare=False)  # a provider withheld some reply
    remark: str = ""  # why the reader gave up, if it did
    rivals: int = 0  # other leads that are at least half as likely as the answer's passage
    understood: str = ""
    kind: Literal["answer", "summary", "outline"] = "answer"
    scope: Scope | None = None  # the sections or documents that it kept to

    @property
    def weak(self) -> bool:
        """Whether there is an answer, but one with little support."""
        return self.answer is not None and self.confidence < WEAK

    def rounded_confidence(self) -> float:
        """To two places, but never up to where a weak answer would look sure."""
        rounded = round(self.confidence, 2)
        return min(rounded, WEAK - 0.01) if self.weak else rounded

    @cached_property
    def leads(self) -> pd.DataFrame:
        """The places that a person would look through, the best first."""
        from sbc_lab.common.frames import text_frame

        rows = [
            (p.document.name, p.section, p.page, p.start, p.end, p.text, p.score, p.via)
            for p in self.ranking
        ]
        columns = ["document", "section", "page", "start", "end", "text", "score", "via"]
        kinds = {"page": "Int64", "start": "int64", "end": "int64", "score": "float64"}
        return text_frame(rows, columns).astype(kinds)

    @cached_property
    def steps(self) -> pd.DataFrame:
        """A row a step: where it was taken, who decided, why, and the prompt and reply."""
        from sbc_lab.common.frames import text_frame

        frame = text_frame(list(map(asdict, self.trail)), [f.name for f in fields(Step)])
        kinds = dict.fromkeys(["target", "start", "end"], "Int64")
        return frame.astype(kinds | {"evidence": "float64", "doubt": "float64"})

    @property
    def leaf(self) -> int | None:
        """The leaf that the answer came from."""
        return self.trail[-1].node if self.trail and self.answer is not None else None

    def to_html(self, path: StrPath) -> Path:
        """Write an offline report: the question, the answer and its passages, and no other text."""
        section = f"<section>{self.report_html()}</section>"
        return write_report(path, "An answer", section, [self.reader])

    def verdict(self) -> str:
        if self.answer is None:
            return (
                f"No answer. {self.remark}"
                if self.remark
                else f"No answer: {_NO_ANSWER[self.outcome]}."
            )
        if self.outcome == "guessed":
            return f"Best guess: {self.answer}"
        return f"Weak answer: {self.answer}" if self.weak else self.answer

    def lacking(self) -> list[str]:
        """The missing words in phrases, those that the text has elsewhere apart from the rest."""
        elsewhere = [word for word in self.missing if word not in self.absent]
        here = "the first lead" if self.answer is None else "these passages"
        here = "this passage" if len(self.passages) == 1 else here
        phrases = {f"not in {here}": elsewhere, "nowhere in the text": self.absent}
        return [f"{label}: {', '.join(words)}" for label, words in phrases.items() if words]

    def caveat(self) -> str:
        """How far to trust it, on one line."""
        sure = f"confidence {self.rounded_confidence():.2f}"
        is_judged = self.answer is not None and self.kind == "answer"
        parts = [f"weak ({sure})" if self.weak else sure] * is_judged
        parts += self.lacking()
        if self.weak and self.rivals:
            parts.append(
                f"the question fits {display.counted(self.rivals, 'other passage')} as well"
            )
        if self.search.startswith("words alone,"):
            parts.append(f"searched by {self.search}")
        return "; ".join(parts)

    def manner(self) -> str:
        steps = display.counted(len(self.trail), "step")
        what = f"{self.strategy} walk of {steps}" if self.kind == "answer" else self.kind
        return f"{what} by {self.reader}"

    @property
    def quotes(self) -> bool:
        """Whether the answer is the passages themselves, and not a reader's own words."""
        quoted = " ".join(passage.readable() for passage in self.passages)
        return self.kind == "answer" and self.answer == quoted

    def __repr__(self) -> str:
        marked = [passage.readable(_MARKS) for passage in self.passages]
        if self.quotes:
            lines = ["Best guess: " * (self.outcome == "guessed") + " ".join(marked)]
        else:
            lines = [self.answer if self.answer and self.outcome == "answered" else self.verdict()]
        lines += [f"  understood as: {self.understood}"] * (self.understood != self.question)
        lines += [f"  {caveat}" for caveat in [self.caveat()] if caveat]
        for passage, text in zip(self.passages, marked, strict=True):
            is_shown = self.quotes or self.kind == "summary"
            lines += [] if is_shown else [f'  "{" / ".join(text.splitlines())}"']
            lines.append(f"  from {passage.citation()}")
        if leads := self._other_leads():
            lines.append("  other leads:" if self.passages else "  nearest leads:")
        for number, lead in leads:
            most = _QUOTED if number == 1 else _GLIMPSE
            lines += [f"  {number}. {lead.citation()}", f"     {lead.glimpse(most)}"]
        return "\n".join([*lines, f"  {self.manner()}"])

    def _repr_html_(self) -> str:
        steps = self.steps[["step", "node", "action", "target", "by", "reasoning"]].astype(object)
        leads = "".join(
            f'<li value="{number}">{display.escape(lead.glimpse(_QUOTED))}<br>'
            f"<small>{display.escape(lead.citation())}</small></li>"
            for number, lead in self._other_leads()
        )
        understood = f" (understood as: {self.understood})" * (self.understood != self.question)
        return display.block(
            f"<p><i>{display.escape(self.question + understood)}</i></p>"
            + self._answer_html()
            + (f"<p>{display.escape(caveat)}</p>" if (caveat := self.caveat()) else "")
            + (
                f"<p>{'Other' if self.passages else 'Nearest'} leads:</p><ol>{leads}</ol>"
                * bool(leads)
            )
            + f"<details><summary>{display.escape(self.manner())}</summary>"
            + display.table(steps.where(steps.notna(), ""), rows=40) * bool(self.trail)
            + "</details>"
        )

    def report_html(self, *notes: str) -> str:
        """Its part of a report, with some notes under the question."""
        notes += (f"Understood as: {self.understood}",) * (self.understood != self.question)
        return (
            f'<h2 dir="auto">{display.escape(self.question)}</h2>'
            + "".join(f"<p><small>{display.escape(note)}</small></p>" for note in notes)
            + self._answer_html()
            + f"<p><small>{display.escape(self.caveat())}</small></p>"
        )

    def _answer_html(self) -> str:
        """The answer, and the passages that it cites."""
        verdict = self.verdict().removesuffix(self.answer or "") if self.quotes else self.verdict()
        verdict = "<br>".join(map(display.escape, verdict.splitlines()))
        cited = "".join(passage._repr_html_() for passage in self.passages)
        if self.kind != "answer" and cited:
            cited = f"<details><summary>Its passages</summary>{cited}</details>"
        verdict = f"<b>{verdict}</b>" if verdict and self.kind == "answer" else verdict
        return f"<p>{verdict}</p>" * bool(verdict) + cited

    def _other_leads(self) -> list[tuple[int, Passage]]:
        leads = enumerate(self.ranking[:_SHOWN_LEADS], 1)
        return [(n, lead) for n, lead in leads if not any(map(lead.overlaps, self.passages))]
