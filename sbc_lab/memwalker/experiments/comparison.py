"""The paper's experiment: several ways of reading, with one reader, on the same questions."""

from collections.abc import Iterable
from concurrent.futures import Executor
from typing import NamedTuple

from sbc_lab import __version__
from sbc_lab.common.envelope import digest
from sbc_lab.common.errors import InputError, brief, warn, whole_number
from sbc_lab.common.jobs import check_executor, run_jobs
from sbc_lab.common.storage import StrPath
from sbc_lab.memwalker import checks
from sbc_lab.memwalker.experiments.baselines import Passages
from sbc_lab.memwalker.experiments.keys import FORMATS, method_keys
from sbc_lab.memwalker.experiments.methods import (
    TOO_LONG,
    Method,
    Methods,
    Record,
    answer,
    choose_methods,
    prepare,
)
from sbc_lab.memwalker.experiments.results import ReadingComparison
from sbc_lab.memwalker.experiments.run_folder import RunFolder
from sbc_lab.memwalker.experiments.trial import Trial
from sbc_lab.memwalker.questions.question_set import Question
from sbc_lab.memwalker.readers.base import Reader
from sbc_lab.memwalker.tree.build import WITHHELD
from sbc_lab.memwalker.tree.file import tree_parts, tree_record
from sbc_lab.memwalker.tree.memory_tree import MemoryTree
from sbc_lab.text.document import Document

_BATCH = 8  # questions in one task for an executor, which has to be sent their tree


def compare_reading(
    questions: Iterable[Question],
    reader: Reader,
    *,
    methods: Methods | None = None,
    summarizer: Reader | None = None,
    segment_tokens: int | None = None,
    max_children: int | None = None,
    guess: bool = False,
    encoder: StrPath = "sentence-transformers/all-MiniLM-L6-v2",
    reranker: StrPath | None = None,
    long_tokens: int | None = None,
    seed: int = 0,
    folder: StrPath | None = None,
    executor: Executor | None = None,
) -> ReadingComparison:
    """Answer each question by each method, and measure them.

    The methods are paper, guided, keep_left, keep_right, recurrence, bm25, bm25_reranked, dense
    and no_context; the default is all that need no download. `reranker`, a cross-encoder's name or
    folder, goes to both guided and bm25_reranked. For an ablation, give labels and settings, such
    as `{"no memory": {"method": "paper", "working_memory": False}}`. A document is long above
    `long_tokens`, by default the median. `folder` keeps each answer as it comes, and a later call
    goes on from there. `seed` is the bootstrap's.
    """
    asked = _check_questions(questions)
    shared: Record = {"summarizer": summarizer, "guess": guess, "encoder": encoder}
    shared |= {"segment_tokens": segment_tokens, "max_children": max_children, "reranker": reranker}
    chosen = choose_methods(methods, checks.reader(reader, "reader"), shared)
    seed = whole_number(seed, "seed", least=0)
    if long_tokens is not None:
        long_tokens = whole_number(long_tokens, "long_tokens", least=0)
    check_executor(executor)
    trials = _Run(asked, chosen, RunFolder(folder), executor).finish()
    refused: dict[str, set[str]] = {}
    for trial in trials:
        if trial.record["outcome"] == "refused":
            refused.setdefault(trial.record.get("cause", TOO_LONG), set()).add(trial.question.id)
    for cause, ids in refused.items():
        warn(
            f"{len(ids):,} of {len(asked):,} questions, such as {brief(min(ids))}, {cause}"
            f"{f' of {reader.name}' if cause == TOO_LONG else ''}, and count as wrong"
        )
    return ReadingComparison(trials, chosen, long_tokens, seed)


def _check_questions(questions: Iterable[Question]) -> list[Question]:
    asked = list(questions) if isinstance(questions, Iterable) else [questions]
    if not all(isinstance(question, Question) for question in asked):
        raise InputError(f"questions must come from lab.read_questions, not be {brief(questions)}")
    if not asked:
        raise InputError("there are no questions to compare on")
    for question in asked:
        if not question.document.text.strip():
            raise InputError(f"the document of question {brief(question.id)} has no text")
    return asked


class _Task(NamedTuple):
    """A question and a method, with the run folder's keys for the preparation and the answer."""

    question: Question
    method: Method
    preparation: str
    key: str


class _Run:
    """Prepares the documents, then answers the questions, skipping what the folder holds."""

    def __init__(
        self,
        questions: list[Question],
        methods: list[Method],
        folder: RunFolder,
        executor: Executor | None,
    ) -> None:
        self.folder, self.executor = folder, executor
        self.made: dict[str, MemoryTree | Passages] = {}
        self.costs: dict[str, Record] = {}
        self.records: dict[str, Record] = {}
        texts = {d: digest([d.name, d.text, d.pages]) for d in {q.document for q in questions}}
        self.tasks: list[_Task] = []
        keys = [[method_keys(method, version) for version in FORMATS] for method in methods]
        for question in questions:
            for method, own in zip(methods, keys, strict=True):
                self.tasks.append(self._task(question, method, texts[question.document], own))

    def _task(
        self, question: Question, method: Method, text: str, keys: list[tuple[str, str]]
    ) -> _Task:
        """Under the keys of the newest format that has its answer or its tree, or else of today's.

        Earlier formats don't say which weights encoded their passages, so those are not used again.
        """
        trees = [digest([shape, text]) for shape, _ in keys]
        tasks = [
            _Task(
                question, method, tree, digest([tree, rules, question.question, question.options])
            )
            for tree in trees
            for _, rules in keys
        ]
        stored = [task for task in tasks if task.preparation in self.folder]
        finished = [task for task in stored if task.key in self.folder]
        return [*finished, *(stored if method.walker else ()), *tasks][0]

    def finish(self) -> list[Trial]:
        if others := self._resume() - {__version__}:
            warn(
                f"the folder has trees or answers from sbc-lab {', '.join(sorted(others))}, which "
                f"are kept; give a new folder to have them all from {__version__}"
            )
        self._prepare()
        self._answer()
        trials = []
        for question, method, preparation, key in self.tasks:
            made = self.made[preparation]
            tree = made if isinstance(made, MemoryTree) else None
            trials.append(Trial(question, method, self.records[key], tree, self.costs[preparation]))
        return trials

    def _resume(self) -> set[str]:
        """Take in what the folder holds, and return the releases that made it."""
        releases = set()
        for key in dict.fromkeys(task.key for task in self.tasks):
            if (record := self.folder.get(key)) is not None:
                self.records[key] = record
                releases.add(record["release"])
        for key, task in {task.preparation: task for task in self.tasks}.items():
            if (stored := self.folder.get(key)) is None:
                continue
            self.costs[key] = stored["cost"]
            if task.method.walker:
                self.made[key] = MemoryTree(*tree_parts(stored["made"]))
                releases.add(stored.get("release", "0.1.0"))  # which did not sign its trees
            else:
                self.made[key] = Passages.restore(task.question.document, stored["made"])
        return releases

    def _prepare(self) -> None:
        jobs: dict[str, tuple[Method, Document]] = {
            task.preparation: (task.method, task.question.document)
            for task in self.tasks
            if task.preparation not in self.made
        }
        keys = list(jobs)
        prepared = run_jobs(prepare, jobs.values(), self.executor, "Preparing", len(jobs))
        for number, (made, cost) in prepared:
            self.made[keys[number]], self.costs[keys[number]] = made, cost
            record = tree_record(made.parts()) if isinstance(made, MemoryTree) else made.record()
            if isinstance(made, MemoryTree) and any(WITHHELD in n.summary for n in made.nodes):
                continue  # the filter may relent, so neither the tree nor its answers are kept
            self.folder.put(keys[number], {"cost": cost, "made": record, "release": __version__})

    def _answer(self) -> None:
        waiting: dict[tuple[str, str], dict[str, _Task]] = {}
        for task in self.tasks:
            if task.key not in self.records:
                waiting.setdefault((task.preparation, task.method.label), {})[task.key] = task
        size = 1 if self.executor is None else _BATCH
        batches = [
            tasks[at : at + size]
            for tasks in (list(by_key.values()) for by_key in waiting.values())
            for at in range(0, len(tasks), size)
        ]
        jobs = [
            (
                batch[0].method,
                self.made[batch[0].preparation],
                [(task.question.question, task.question.options) for task in batch],
            )
            for batch in batches
        ]
        for number, records in run_jobs(answer, jobs, self.executor, "Asking", len(jobs)):
            for task, record in zip(batches[number], records, strict=True):
                self.records[task.key] = record
                if task.preparation in self.folder and not record.get("filtered"):
                    self.folder.put(task.key, record | {"release": __version__})
