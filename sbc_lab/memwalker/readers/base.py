"""What a walk, a build and a baseline ask of a reader."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.search.query import Query
from sbc_lab.memwalker.search.weights import log_odds
from sbc_lab.text.segments import Count, clip

# How a text came before the reader: by a path of summaries, by a search, or as its only chance.
Mode = Literal["explore", "check", "force"]


@dataclass(frozen=True)
class Cost:
    calls: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0

    def __add__(self, other: Self) -> Self:
        return replace(
            self,
            calls=self.calls + other.calls,
            prompt_tokens=self.prompt_tokens + other.prompt_tokens,
            reply_tokens=self.reply_tokens + other.reply_tokens,
        )


@dataclass(frozen=True)
class Sizes:
    """A reader's defaults for a tree, in its own tokens, and the longest segment that it takes."""

    segment: int
    children: int
    summary: int
    longest_segment: int


@dataclass(frozen=True)
class Branch:
    """A child on offer, with the score and marked sentence of its best lead if it has one."""

    summary: str
    score: float = 0.0
    sentence: str = ""


@dataclass(frozen=True)
class Decision:
    """A reader's reply. With "back", `answer` may still hold what it would say if forced."""

    action: Literal["descend", "back", "answer", "unreadable"]
    choice: int | None = None  # a position among the branches, or among the options
    answer: str | None = None
    cited: tuple[Passage, ...] = ()  # where the answer stands, marked, the best first
    quoted: float = 1.0  # the share of the answer's own words that the text has
    doubt: float | None = None  # the model's own probability that the text holds no answer
    look_for: str = ""  # with "back", what a capable model would search for next
    gives_up: bool = False  # with "back": no other text would help, and `reasoning` says why
    filtered: bool = False  # the provider would not let the model reply
    prompt: str = ""
    reply: str = ""
    reasoning: str = ""
    memory: str = ""
    cost: Cost = Cost()


class Reader(ABC):
    """`attempt` counts the unreadable replies so far, so that a retry can differ."""

    name: str
    parallel = 1
    extractive = False  # its answers and summaries are pieces of the text, and need no prompt
    most_leads = 8  # that it is given at once
    steer = False  # it chooses the branch where the best two leads are close
    paraphrases = False  # it can be trusted to put the text in other words
    wanders = True  # it can find its way by the summaries, with no lead and no word to go by

    @property
    @abstractmethod
    def window(self) -> int:
        """The most tokens that the reader takes in at once."""

    @abstractmethod
    def count_tokens(self, text: str) -> int:
        """The length of `text` in the reader's tokens."""

    def counter(self, text: str, budget: int) -> Count:
        """A count for cutting `text` into pieces of `budget`; far from that, it may estimate."""
        return self.count_tokens

    @abstractmethod
    def settings(self) -> dict[str, object]:
        """All that decides the reader's behaviour, as JSON."""

    @abstractmethod
    def sizes(self) -> Sizes: ...

    @abstractmethod
    def room(self, query: Query) -> int:
        """The tokens of text that fit beside the question. Too long a question is refused."""

    @abstractmethod
    def summarize(self, text: str, budget: int, count: Count) -> tuple[str, Cost]:
        """A summary within `budget`, as `count` measures it."""

    def summarize_children(
        self, summaries: Sequence[str], budget: int, count: Count
    ) -> tuple[str, Cost]:
        """A parent's summary, from those of its children."""
        return self.summarize("\n\n".join(summaries), budget, count)

    def rewrite(self, question: str, earlier: str, answer: str) -> str | None:
        """A follow-up as a question that stands alone; None if the reader cannot say."""
        return None

    @abstractmethod
    def note(self, query: Query, notes: str, text: str, budget: int) -> Decision:
        """Recurrence: as `answer`, the running notes after reading some more text."""

    @abstractmethod
    def triage(
        self, query: Query, branches: Sequence[Branch], can_go_back: bool, attempt: int
    ) -> Decision: ...

    @abstractmethod
    def read(
        self,
        query: Query,
        passages: Sequence[Passage],
        memory: Sequence[str],
        mode: Mode,
        attempt: int,
    ) -> Decision:
        """Answer from passages that, `joined`, fit `room`. `memory` has the farthest first.

        Those that the search chose are marked and come first, in its order.
        """

    @abstractmethod
    def confidence(self, decision: Decision, cited: float, best: float) -> float:
        """The chance that its answer is right.

        `cited` and `best` are the search's confidence in the passage that the answer came from,
        and in the best that was read.
        """


def answer_features(decision: Decision, cited: float, best: float) -> dict[str, float]:
    """What the confidence of a reader with doubts of its own is fitted on."""
    return {
        "cited_passage": log_odds(cited),
        "best_passage": log_odds(best),
        "certainty": log_odds(1 - min(decision.doubt or 0.0, 1.0)),
        "quoted": decision.quoted,
    }


def merged(passages: Sequence[Passage]) -> list[Passage]:
    """In reading order, with those that only white space parts made into one."""
    found: list[Passage] = []
    for passage in sorted(passages, key=lambda passage: (passage.leaf, passage.start)):
        last = found[-1] if found and found[-1].document is passage.document else None
        if (
            last
            and last.start <= passage.start
            and not last.part(last.end, passage.start).text.strip()
        ):
            found[-1] = last.part(last.start, max(last.end, passage.end))
        else:
            found.append(passage)
    return found


def joined(passages: Sequence[Passage]) -> str:
    """One text in reading order. Each passage is under its titles, unless it opens with them."""
    return "\n\n".join(
        "\n".join([*(t for t in p.titles if not p.text.startswith(t.split(" > ")[-1])), p.text])
        for p in merged(passages)
    )


def recall(memory: Sequence[str], room: int, count: Count) -> str:
    """Working memory within `room`: the farthest summaries go first, and the nearest is cut."""
    kept = list(dict.fromkeys(filter(None, memory)))
    while len(kept) > 1 and count("\n".join(kept)) > room:
        del kept[0]
    return clip("\n".join(kept), room, count) if room > 0 else ""
