"""The tables of a reading comparison. docs/reference/experiments.md explains each column."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import permutations
from statistics import median
from typing import TYPE_CHECKING, Any

from sbc_lab.common import display
from sbc_lab.memwalker.experiments.measures import mean_with_interval
from sbc_lab.memwalker.experiments.methods import Method
from sbc_lab.memwalker.experiments.trial import Trial

if TYPE_CHECKING:
    import pandas as pd

_EVIDENCE = ("evidence_found", "all_evidence_found")
_FLAGS = ("correct", "exact_match", "contains", "strayed", "difficult", *_EVIDENCE)
_SCORES = ("f1", "confidence")


class ReadingComparison:
    """What `compare_reading` returns: `summary`, `differences` and `frame`."""

    def __init__(
        self, trials: Sequence[Trial], methods: Sequence[Method], long_tokens: int | None, seed: int
    ) -> None:
        self._trials, self._methods, self.seed = trials, methods, seed
        self._reader = methods[0].reader
        documents = {trial.question.document for trial in trials}
        self._lengths = {d: max(1, self._reader.count_tokens(d.text)) for d in documents}
        self._long = int(median(self._lengths.values())) if long_tokens is None else long_tokens

    @cached_property
    def frame(self) -> pd.DataFrame:
        """A row for each question and method. A walk's row has it in the column `walk`."""
        from sbc_lab.common.frames import text_frame

        rows = []
        for trial in self._trials:
            length = self._lengths[trial.question.document]
            rows.append(trial.row(length, long=length > self._long))
        kinds = dict.fromkeys(_FLAGS, "boolean") | dict.fromkeys(_SCORES, "float64")
        return text_frame(rows).astype(kinds)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row a method. Intervals are 95% bootstrap intervals over the questions."""
        from sbc_lab.common.frames import text_frame

        kinds = {"reasoning": "boolean", "working_memory": "boolean"}
        kinds |= {"segment_tokens": "Int64", "max_children": "Int64"}
        return text_frame(list(map(self._summary_row, self._methods))).astype(kinds)

    @cached_property
    def differences(self) -> pd.DataFrame:
        """For each pair of methods, the difference in accuracy, paired by question."""
        from sbc_lab.common.frames import text_frame

        right = {m.label: self._rows(m)["correct"].dropna().to_numpy(float) for m in self._methods}
        rows = [
            (
                one,
                other,
                len(right[one]),
                *mean_with_interval(right[one] - right[other], self.seed, least=-1),
            )
            for one, other in permutations(right, 2)
        ]
        columns = ["method", "versus", "questions", "difference", "low", "high"]
        return text_frame(rows, columns=columns)

    def _rows(self, method: Method) -> pd.DataFrame:
        return self.frame[self.frame["method"] == method.label]

    def _summary_row(self, method: Method) -> dict[str, Any]:
        rows, walker = self._rows(method), method.walker
        trials = [trial for trial in self._trials if trial.method is method]
        builds = list({id(trial.build): trial.build for trial in trials}.values())
        choices = [1 / len(t.question.options) for t in trials if t.question.gold is not None]
        summary: dict[str, Any] = {
            "method": method.label,
            "kind": method.kind,
            "reasoning": getattr(method.reader, "reasoning", None),
            "working_memory": walker and walker.working_memory,
            "segment_tokens": walker and method.size,
            "max_children": walker and method.children,
        }
        summary |= self._accuracy(rows) | self._accuracy(rows[rows["long"]], "long_")

        def mean(column: str, where: str | None = None) -> float:
            part = rows if where is None else rows[rows[where].fillna(False)]
            return float(part[column].astype("float64").mean())

        actions, all_choices = rows["actions"].sum(), 0 < len(choices) == summary["questions"]
        summary["chance"] = sum(choices) / len(choices) if all_choices else float("nan")
        summary |= {
            name: mean(name) for name in ("exact_match", "f1", "contains", "evidence_found")
        }
        summary |= {
            "valid_actions": rows["valid_actions"].sum() / actions if actions else float("nan"),
            "stray_rate": mean("strayed"),
            "recovery_rate": mean("correct", where="strayed"),
            "share_read": mean("share_read"),
            "share_read_right": mean("share_read", where="correct"),
        }
        summary |= {n: mean(n) for n in ("calls", "tokens_read", "tokens_written", "seconds")}
        summary |= {
            "build_calls": sum(build["calls"] for build in builds),
            "build_tokens": sum(build["prompt_tokens"] + build["reply_tokens"] for build in builds),
            "build_seconds": sum(build["seconds"] for build in builds),
        }
        summary |= self._accuracy(rows[rows["difficult"].fillna(False)], "difficult_")
        answerable = rows["correct"].notna() & ~rows["unanswerable"]
        return summary | {
            "all_evidence_found": mean("all_evidence_found"),
            "right_refusals": mean("abstained", where="unanswerable"),
            "wrong_refusals": float(rows["abstained"][answerable].astype("float64").mean()),
        }

    def _accuracy(self, rows: pd.DataFrame, prefix: str = "") -> dict[str, float]:
        right = rows["correct"].dropna().to_numpy(float)
        values = (len(right), *mean_with_interval(right, self.seed))
        names = (prefix + name for name in ("questions", "accuracy", "low", "high"))
        return dict(zip(names, values, strict=True))

    def questions_in_words(self) -> str:
        """Such as "32 questions (32 model-labelled), read by ...", for a title."""
        questions = [t.question for t in self._trials if t.method is self._methods[0]]
        labelled = sum(question.model_labelled for question in questions)
        return (
            f"{display.counted(len(questions), 'question')}"
            f"{f' ({labelled:,} model-labelled)' if labelled else ''}, read by {self._reader.name}"
        )

    def _title(self) -> str:
        return f"{self.questions_in_words()} through a window of {self._reader.window:,}"

    def _shown(self) -> pd.DataFrame:
        """The main columns of the summary, and those that these questions give a meaning to."""
        summary = self.summary
        columns = ["method", "questions", "accuracy", "low", "high"]
        if summary["difficult_questions"].any():
            columns.append("difficult_accuracy")
        if summary["right_refusals"].notna().any():
            columns += ["right_refusals", "wrong_refusals"]
        columns.append("evidence_found")
        if not summary["all_evidence_found"].equals(summary["evidence_found"]):
            columns.append("all_evidence_found")
        return summary[[*columns, "share_read", "calls"]]

    def __repr__(self) -> str:
        table = self._shown().to_string(index=False, float_format="%.3f", na_rep="")
        return f"{self._title()}\n{table}"

    def _repr_html_(self) -> str:
        shown = self._shown().astype(object)
        return display.block(
            f"<p><b>{display.escape(self._title())}</b></p>"
            + display.table(shown.where(shown.notna(), ""), rows=len(shown), digits=3)
        )
