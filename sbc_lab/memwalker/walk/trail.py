"""A walk while it runs: its steps and their budget, and what its reader has said so far."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from sbc_lab.memwalker.readers.base import Decision, Reader, merged
from sbc_lab.memwalker.search.confidence import confidence
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.search.ranking import Ranking
from sbc_lab.memwalker.search.words import Mask
from sbc_lab.memwalker.tree.memory_tree import MemoryTree, Node
from sbc_lab.memwalker.walk.result import Action, Decider, Outcome, Step

TRIES = 3  # unreadable replies in a row that end a walk


@dataclass(frozen=True)
class Rules:
    """The walker's settings for one question."""

    strategy: str
    working_memory: bool
    max_steps: int
    guess: bool
    on_step: Callable[[Step], object] | None = None
    leaves: Mask | None = None  # those that may be read, if not all


@dataclass(frozen=True)
class Finding:
    """What a reader read, what it said, and the chance that its answer is right."""

    read: tuple[Passage, ...]
    decision: Decision
    confidence: float = 0.0

    @property
    def source(self) -> Passage:
        """The passage that holds the answer, or the first if the answer is in other words."""
        return (*self.decision.cited, *self.read)[0]

    def beats(self, other: "Finding | None") -> bool:
        return other is None or self.confidence > other.confidence

    def stretch(self, passage: Passage | None = None) -> Passage:
        """All that was read in one piece with a passage, by default the source."""
        passage = passage or self.source
        whole = next((part for part in merged(self.read) if part.overlaps(passage)), passage)
        return passage.part(*whole.span)


class WalkEnded(Exception):
    def __init__(self, outcome: Outcome, finding: Finding | None = None) -> None:
        self.outcome, self.finding = outcome, finding


class Trail:
    def __init__(self, tree: MemoryTree, reader: Reader, ranking: Ranking, rules: Rules) -> None:
        self.tree, self.reader, self.ranking, self.rules = tree, reader, ranking, rules
        self.query, self.room = ranking.query, reader.room(ranking.query)
        self.leads = list(ranking.leads)
        self.allowed = ~tree.index.layout.only_heading
        if rules.leaves is not None:
            self.allowed &= rules.leaves
        self.open = self.allowed.copy()  # the leaves that have not been turned down
        self.steps: list[Step] = []
        self.remark = ""  # why the reader gave up
        self.filtered = False
        self.held: Finding | None = None  # an answer that waits while a better one is sought
        self.refused: list[Finding] = []  # answers that were too doubtful to give

    @property
    def steps_left(self) -> int:
        return self.rules.max_steps - len(self.steps) - bool(self.held)  # returning to it is a step

    def check_budget(self) -> None:
        if self.steps_left <= 0:
            raise WalkEnded("out_of_steps")

    def whole_leaf(self, leaf: int) -> Passage:
        place = self.tree.leaves[leaf]
        return Passage(self.tree.documents[place.document], place.start, place.end, leaf=leaf)

    def memory(self, leaf: int) -> list[str]:
        """Working memory at a leaf: the summaries on the way to it, then the titles over it.

        A summary of several documents is left out, or their facts could be cited as this one's.
        """
        if not self.rules.working_memory:
            return []
        layout = self.tree.index.layout
        titles = " > ".join(layout.sections_over(layout.units_in(self.whole_leaf(leaf)).start))
        places = self.tree.leaves
        own = [
            node.summary
            for node in self.tree.ancestors(leaf)
            if places[node.leaves[0]].document == places[node.leaves[-1]].document
        ]
        return [*own, titles]

    def ask(self, at: Node | Passage, call: Callable[[int], Decision]) -> Decision:
        """The reader's first readable reply. `call` takes the number of unreadable ones so far."""
        for attempt in range(TRIES):
            self.check_budget()
            if (decision := call(attempt)).action != "unreadable":
                return decision
            self.record(at, "reader", "unreadable", decision)
        raise WalkEnded("unreadable")

    def weigh(self, read: Sequence[Passage], decision: Decision) -> Finding:
        finding = Finding(tuple(read), decision)
        if decision.answer is None:
            return finding
        cited, best = (confidence(self.ranking, passage) for passage in (finding.source, read[0]))
        return Finding(tuple(read), decision, self.reader.confidence(decision, cited, best))

    def give_up(self, at: Passage, decision: Decision) -> WalkEnded:
        self.remark = decision.reasoning
        self.record(at, "reader", "back", decision)
        return WalkEnded("not_found")

    def record(
        self,
        at: Node | Passage,
        by: Decider,
        action: Action,
        why: Decision | str,
        target: int | None = None,
        via: str = "",
    ) -> None:
        """Add a step, at a node or at the leaf of a passage that is being read."""
        details: dict[str, Any] = {"target": target, "reasoning": why, "via": via}
        if isinstance(why, Decision):
            self.filtered |= why.filtered
            kept = ("answer", "doubt", "reasoning", "memory", "prompt", "reply")
            details |= {name: getattr(why, name) for name in kept} | asdict(why.cost)
        if isinstance(at, Passage):
            details["start"], details["end"] = at.span
            at = self.tree.nodes[at.leaf]
        if self.rules.strategy == "guided":
            under = self.tree.nodes[target] if action == "descend" and target is not None else at
            scores = (lead.score for lead in self.leads if lead.leaf in under.leaves)
            details["evidence"] = max(scores, default=0.0)
        kind: Literal["triage", "leaf"] = "triage" if at.children else "leaf"
        self.steps.append(Step(len(self.steps) + 1, at.id, kind, by, action, **details))
        if self.rules.on_step:
            self.rules.on_step(self.steps[-1])
