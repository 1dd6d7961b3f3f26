"""A reader with no language model: its answers and summaries are pieces of the text."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sbc_lab.common.errors import InputError, whole_number
from sbc_lab.memwalker.readers import summaries
from sbc_lab.memwalker.readers.base import (
    Branch,
    Cost,
    Decision,
    Mode,
    Reader,
    Sizes,
    joined,
    recall,
)
from sbc_lab.memwalker.readers.options import choose_option
from sbc_lab.memwalker.search.index import Index
from sbc_lab.memwalker.search.layout import WORDS
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.search.query import Query
from sbc_lab.memwalker.search.ranking import Ranking
from sbc_lab.memwalker.search.terms import held_keywords, keywords
from sbc_lab.text.segments import Count, clip, count_words

_CONVINCING = 1 / 2  # the share of the question that a text needs if the search did not choose it
_SECOND_HOP = 1 / 10  # the share that a linked passage must add, to be part of the answer


class LexicalReader(Reader):
    """The default reader: deterministic, quick, and no language model.

    It answers with the passage that the search put first. In any other text it goes by the words
    that the text shares with the question. Its token is a word, and it sees `window` at once.
    """

    name = "lexical reader (no language model)"
    extractive, wanders, most_leads = True, False, 4

    def __init__(self, *, window: int = 600) -> None:
        self._window = whole_number(window, "window", least=30)

    def __repr__(self) -> str:
        return f"<LexicalReader: quotes passages, {self.window} words at once; no language model>"

    @property
    def window(self) -> int:
        return self._window

    def count_tokens(self, text: str) -> int:
        return count_words(text)

    def settings(self) -> dict[str, object]:
        return {"lexical": self.window}

    def sizes(self) -> Sizes:
        return Sizes(self.window // 3, 5, self.window // 10, self.window)

    def room(self, query: Query) -> int:
        size = count_words(_asked(query))
        if size > self.window * 2 // 3:
            raise InputError(
                f"the question takes {size:,} words, too many for a window of {self.window:,}"
            )
        return self.window - size

    def summarize(self, text: str, budget: int, count: Count) -> tuple[str, Cost]:
        return summaries.summarize(text, budget, count)

    def note(self, query: Query, notes: str, text: str, budget: int) -> Decision:
        """Its notes are the sentences that match best so far."""
        whole = f"{notes}\n\n{text}"
        index, kept, room = Index.of_text(whole), [], budget
        chances = Ranking(index, query).chances
        for unit in np.argsort(-chances, kind="stable").tolist():
            if room > 0 and query.weight_in(sentence := index.layout.texts[unit]):
                kept.append((unit, clip(sentence.strip(), room, count_words)))
                room -= count_words(kept[-1][1])
        notes = "\n\n".join(sentence for _, sentence in sorted(kept))
        return _record(Decision("answer", answer=notes, reply=notes), query, whole)

    def triage(
        self, query: Query, branches: Sequence[Branch], can_go_back: bool, attempt: int
    ) -> Decision:
        share = self.room(query) // len(branches)
        shown = [clip(branch.summary, share, count_words) for branch in branches]
        best = max(range(len(shown)), key=lambda at: query.weight_in(shown[at]))
        reasoning = "No summary has a word of the question, so the first is tried."
        held = held_keywords(shown[best])
        if found := [word for stem, word in keywords(_asked(query)).items() if stem in held]:
            reasoning = f"Summary {best + 1} matches best, by: {', '.join(found)}."
        decision = Decision("descend", best, reply=str(best + 1), reasoning=reasoning)
        return _record(decision, query, "\n\n".join(shown))

    def read(
        self,
        query: Query,
        passages: Sequence[Passage],
        memory: Sequence[str],
        mode: Mode,
        attempt: int,
    ) -> Decision:
        text = joined(passages)
        recalled = recall(memory, self.room(query) - count_words(text), count_words)
        decision = self.quote(query, passages, recalled if mode == "explore" else "", mode)
        if query.options and (decision.action == "answer" or mode != "explore"):
            decision = choose_option(query, passages, decision, force=mode == "force")
        decision = replace(decision, memory=recalled, reply=decision.answer or "back")
        return _record(decision, query, f"{recalled}\n\n{text.strip()}".strip())

    def confidence(self, decision: Decision, cited: float, best: float) -> float:
        """That of one passage alone: a link does not make two cover a question between them."""
        return cited

    def quote(
        self, query: Query, passages: Sequence[Passage], recalled: str, mode: Mode
    ) -> Decision:
        """The part of the passages that answers, or else a refusal."""
        first = passages[0]
        if first.mark:
            return quoting(_with_second_hop(query, passages), _has(query, first))
        found = query.held_in(joined([first]))
        # One shared word is a coincidence, unless it carries half of the question.
        is_enough = len(found) > 1 or query.share(found) >= _CONVINCING
        if mode == "explore":
            is_enough &= query.share({*found, *query.held_in(recalled)}) >= _CONVINCING
        if (is_enough or mode == "force") and (best := best_part(query, first)):
            return quoting([best], _has(query, first))
        return Decision("back", reasoning=_has(query, first))


def quoting(cited: Sequence[Passage], reasoning: str) -> Decision:
    answer = " ".join(passage.readable() for passage in cited)
    return Decision("answer", answer=answer, cited=tuple(cited), reasoning=reasoning)


def best_part(query: Query, passage: Passage) -> Passage | None:
    """The first lead of a search by words within one text; else its opening, if it has one."""
    index = Index.of_text(passage.text)
    opening = [index.layout.passage(units, units[:1]) for units in index.layout.passages[:1]]
    best = next((lead for lead, _ in Ranking(index, query).choices()), None) or next(
        iter(opening), None
    )
    if best is None or best.mark is None:
        return None
    outer = passage.titles[: 1 if best.titles else None]
    titles = (*outer, *(title for title in best.titles if not " ".join(outer).endswith(title)))
    moved = passage.with_mark(*best.mark).part(passage.start + best.start, passage.start + best.end)
    return replace(moved, titles=titles)


def _with_second_hop(query: Query, passages: Sequence[Passage]) -> list[Passage]:
    """The first passage, and the marked sentence of one that it links to and that completes it."""
    first, second = passages[0], next(iter(passages[1:]), None)
    if second and second.via and second.mark:
        added = set(query.held_in(second.marked)) - set(query.held_in(joined([first])))
        fits = count_words(f"{first.text} {second.marked}") <= WORDS
        if fits and query.share(added) >= _SECOND_HOP:
            return [first, second.part(*second.mark)]
    return [first]


def _has(query: Query, passage: Passage) -> str:
    if not (found := query.held_in(joined([passage]))):
        return "The passage has no word of the question."
    words = ", ".join(dict.fromkeys(query.keywords[stem] for stem in found))
    return f"The passage has: {words}. That is {query.share(found):.0%} of the question's weight."


def _asked(query: Query) -> str:
    return "\n".join([query.text, *query.options])


def _record(decision: Decision, query: Query, shown: str) -> Decision:
    """There is no prompt as such: the record holds what the reader looked at."""
    prompt = f"{shown}\n\n{_asked(query)}"
    cost = Cost(1, count_words(prompt), count_words(decision.reply))
    return replace(decision, prompt=prompt, cost=cost)
