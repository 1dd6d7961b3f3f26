"""The panel of `explore(tree)`. Python asks and describes; view.js draws and steps."""

import re
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import traitlets

from sbc_lab.common.errors import InputError, brief
from sbc_lab.common.progress import reported_to
from sbc_lab.common.storage import StrPath
from sbc_lab.memwalker.tree.memory_tree import MemoryTree
from sbc_lab.memwalker.walk.result import Step, Walk
from sbc_lab.memwalker.walk.wording import answer_in_words
from sbc_lab.memwalker.walker import MemWalker
from sbc_lab.widgets.shared.modules import module, stylesheet
from sbc_lab.widgets.shared.page import write_page
from sbc_lab.widgets.shared.panel import Panel, error_text
from sbc_lab.widgets.shared.unsaved import UnsavedWidget
from sbc_lab.widgets.tree import settings
from sbc_lab.widgets.tree.contents import Data, TreeData, places_on_pages, step_in_words
from sbc_lab.widgets.tree.sheet import sheet

PAGE_CHARACTERS = 2_000_000  # of a longer text, a page holds only the leaves that its walks met
_PATIENCE = 0.25  # seconds between pictures while a walk runs, so that a quick one isn't slowed


class TreeView(UnsavedWidget):
    """What the browser shows. All that belongs to one walk is in `shown`, and changes at once."""

    _esm = module("tree/widget.js")
    _css = stylesheet("tree/tree.css")

    tree = traitlets.Dict().tag(unsaved=True)
    shown = traitlets.Dict().tag(unsaved=True)
    page = traitlets.Dict().tag(unsaved=True)  # of `node`
    sheet = traitlets.Dict().tag(unsaved=True)  # the PDF's page of `place`
    thread = traitlets.List[Data]().tag(unsaved=True)
    first_reader = traitlets.Unicode().tag(unsaved=True)  # its name, unless it is the default
    form = traitlets.Dict().tag(unsaved=True)  # what Python last put in the boxes
    status = traitlets.Dict().tag(unsaved=True)  # `working`, `error` or `done`, as text
    step = traitlets.Int().tag(sync=True)
    node = traitlets.Int().tag(sync=True)
    place = traitlets.Int().tag(sync=True)  # among the walk's passages and leads in a PDF
    tab = traitlets.Unicode().tag(sync=True)


class TreeExplorer(Panel):
    """`ask` runs and shows a walk, which is then `walk`. `step` and `node` are those in view.

    A question typed in the panel follows up the one on show. `tree` is the tree, and `walker` has
    the reader that was chosen there.
    """

    def __init__(self, tree: MemoryTree, walker: MemWalker | None, question: str | None) -> None:
        if not isinstance(walker, MemWalker | None):
            raise InputError(f"walker must be a MemWalker, not {brief(walker)}")
        super().__init__()
        self._tree, self._contents = tree, TreeData(tree)
        self._walker = self._first_walker = walker or MemWalker()
        self._walk: Walk | None = None
        self._asked: list[Walk] = []
        self._thread: list[Walk] = []
        self._steps: list[Step] = []
        self._view = TreeView(
            self._guarded(self._received),
            tree=self._contents.tree(),
            first_reader=walker.reader.name if walker else "",
        )
        self._watch(self._view, self._turn_to, "node")
        for trait in ("tab", "place"):
            self._watch(self._view, lambda _: self._show_sheet(), trait)
        self._lay_out(self._view)
        self._show(self._introduction("Ask a question"), [], self._first_tab())
        self._turn_to(self.node)
        if question is not None:
            self.ask(question)

    def __repr__(self) -> str:
        return "<Tree explorer: run this cell in JupyterLab to use it>"

    @property
    def walk(self) -> Walk | None:
        return self._walk

    @property
    def tree(self) -> MemoryTree:
        return self._tree

    @property
    def walker(self) -> MemWalker:
        return self._walker

    @property
    def step(self) -> int:
        return min(int(self._view.step), len(self._steps))

    @step.setter
    def step(self, step: int) -> None:
        self._go_to(_at_most(step, "step", len(self._steps)), "Step")

    @property
    def node(self) -> int:
        return int(self._view.node)

    @node.setter
    def node(self, node: int) -> None:
        with self._view.hold_sync():
            self._view.node, self._view.tab = _at_most(node, "node", self._tree.root.id), "Node"

    def ask(
        self,
        question: str,
        *,
        options: Iterable[str] | None = None,
        guess: bool = False,
        within: str | None = None,
        after: Walk | None = None,
    ) -> Walk:
        """`walker.ask`, with each step shown as it is taken. Without `after`, a thread begins."""
        steps: list[Step] = []
        drawn_at = time.monotonic()

        def show_steps(title: str, detail: str) -> None:
            self._walk = None
            self._show(self._contents.steps(question, steps, title, detail), steps, "Step")

        def arrived(step: Step) -> None:
            nonlocal drawn_at
            steps.append(step)
            if not self._walker.reader.extractive or time.monotonic() - drawn_at > _PATIENCE:
                show_steps("Walking…", step_in_words(step))
                drawn_at = time.monotonic()

        try:
            with self._at_work():
                walk = self._walker.ask_stepwise(
                    self._tree,
                    question,
                    options=options,
                    guess=guess,
                    within=within,
                    after=after,
                    on_step=arrived,
                )
        except BaseException:
            if steps:
                show_steps("Stopped", "The steps so far are kept.")
            raise
        self._asked = [*(earlier for earlier in self._asked if earlier != walk), walk]
        self._thread = [*self._thread, walk] if after else [walk]
        joined = " | ".join(option.replace("|", "\\|") for option in walk.options)
        form = {"question": walk.question, "options": joined, "within": within or ""}
        self._view.form = form | {"guess": bool(guess)}
        self._show_walk(walk)
        return walk

    def to_html(self, path: StrPath) -> Path:
        """Write one file that replays every walk asked in this panel, with no kernel or network.

        It holds the whole text, up to 2,000,000 characters; of more, the leaves that the walks met.
        For a report with only the cited passages, there is `walk.to_html`.
        """
        tree, walks = self._tree, self._asked
        whole = sum(len(document.text) for document in tree.documents) <= PAGE_CHARACTERS
        met = {step.node for walk in walks for step in walk.trail}
        met |= {lead.leaf for walk in walks for lead in walk.ranking}
        shown = [self._contents.walk(walk) | {"sheets": _cited_sheets(walk)} for walk in walks]
        data = {
            "tree": self._view.tree,
            "walks": shown or [self._introduction("No question was asked")],
            "pages": [
                self._contents.node(n.id, with_text=whole or n.id in met) for n in tree.nodes
            ],
            "tab": "Answer" if shown else self._first_tab(),
        }
        title = f"Walks through {tree.documents[0].name}" + " and more" * (len(tree.documents) > 1)
        return write_page(
            path, title=title, script="tree/page.js", style="tree/tree.css", data=data
        )

    def _introduction(self, title: str) -> Data:
        detail = f"{self._tree.size_in_words()}. Read by {self._walker.reader.name}."
        return self._contents.steps("", [], title, detail)

    def _first_tab(self) -> str:
        return "Outline" if len(self._view.tree["outline"]) > 1 else "Node"

    def _received(self, message: dict[str, Any]) -> None:
        match message.get("type"):
            case "afresh":
                self._start_afresh()
            case "turn":
                self._show_walk(self._thread[message["number"]])
            case "reader":
                with self._at_work():
                    self._walker = settings.with_reader(self._first_walker, message)
                self._view.status = {"done": f"Now reading with {self._walker.reader.name}."}
            case "save":
                self._view.status = {"done": settings.save(message, self._tree, self._asked)}
            case _:
                self._ask_as_typed(message)

    def _ask_as_typed(self, form: dict[str, str]) -> None:
        """The boxes as they were when Ask was pressed."""
        parts = re.split(r"(?<!\\)\|", form["options"])
        options = [part.strip().replace("\\|", "|") for part in parts if part.strip()]
        if not form["question"].strip():
            raise InputError("Type a question first.")
        if len(options) == 1:
            raise InputError("Put | between the options, as in: a cat | a pig. Or empty that box.")
        last = self._walk or next(reversed(self._thread), None)
        is_again = last and last.question == last.understood == form["question"].strip()
        self.ask(
            form["question"],
            options=options or None,
            guess=bool(form["guess"]),
            within=form["within"].strip() or None,
            # The Within box says where to look, whatever the walk before kept to.
            after=replace(last, scope=None) if last and not is_again else None,
        )

    def _start_afresh(self) -> None:
        self._walk, self._thread = None, []
        self._view.thread, self._view.form, self._view.status = [], {}, {}
        self._show(self._introduction("Ask a question"), [], self._first_tab())

    def _show_walk(self, walk: Walk) -> None:
        """Someone who is looking at pages is shown the new answer's page."""
        tab = "Page" if self._view.tab == "Page" and places_on_pages(walk) else "Answer"
        self._walk, self._view.sheet = walk, {}
        self._view.thread = [
            {"question": own.question, "answer": answer_in_words(own)[:200], "shown": own is walk}
            for own in self._thread
        ]
        self._show(self._contents.walk(walk), list(walk.trail), tab)
        self._show_sheet()

    def _show_sheet(self) -> None:
        places, place = places_on_pages(self._walk) if self._walk else [], self._view.place
        if (
            self._view.tab == "Page"
            and place < len(places)
            and self._view.sheet.get("place") != place
        ):
            self._view.sheet = sheet(places[place]) | {"place": place}

    @contextmanager
    def _at_work(self) -> Iterator[None]:
        self._working("")
        try:
            with reported_to(self._working):
                yield
        finally:
            self._view.status = {}

    def _working(self, bars: str) -> None:
        self._view.status = {"working": bars or "Working… Interrupt the kernel to stop."}

    def _failed(self, error: Exception) -> None:
        message = re.sub(r"as window=(?: \(.*?\))?", "in the Window box", error_text(error))
        message = message.replace("within=", "Within ").replace("base_url", "The address")
        self._view.status = {"error": message}

    def _show(self, shown: Data, steps: list[Step], tab: str) -> None:
        with self._view.hold_sync():
            self._steps, self._view.shown, self._view.place = steps, shown, 0
            self._go_to(len(steps), tab)

    def _go_to(self, step: int, tab: str) -> None:
        with self._view.hold_sync():
            self._view.step, self._view.tab = step, tab
            self._view.node = self._steps[step - 1].node if step else self._tree.root.id

    def _turn_to(self, node: int) -> None:
        self._view.page = self._contents.node(node)


def _cited_sheets(walk: Walk) -> list[Data]:
    cited = [passage for passage in places_on_pages(walk) if passage in walk.passages]
    return [sheet(passage) | {"place": place} for place, passage in enumerate(cited)]


def _at_most(value: object, name: str, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or not 0 <= value <= most:
        raise InputError(f"{name} must be a whole number from 0 to {most}, not {brief(value)}")
    return int(value)
