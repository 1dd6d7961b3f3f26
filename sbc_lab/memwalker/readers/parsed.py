"""The reader for a model that can keep to a form: it is told the form, and its reply is parsed.

A server is held to a schema that allows only the actions on offer and texts of a bounded length. Of
a reply that was cut, only whole lines or JSON values count, and one that hands back the form's
wording is unreadable. A filtered passage is tried again without working memory.
"""

from collections.abc import Sequence
from dataclasses import replace

from sbc_lab.common.errors import LabError, brief, warn
from sbc_lab.llm.model import Filtered, Schema
from sbc_lab.memwalker.readers import prompts, replies
from sbc_lab.memwalker.readers.base import (
    Branch,
    Cost,
    Decision,
    Mode,
    Sizes,
    joined,
    merged,
    recall,
)
from sbc_lab.memwalker.readers.locate import located
from sbc_lab.memwalker.readers.prompted import SLACK, PromptedReader
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.search.query import Query
from sbc_lab.text.segments import clip

_THREAD = 120  # tokens each of the question and the answer that a follow-up comes after


class ParsedReader(PromptedReader):
    def _reply_tokens(self, reasoning: bool) -> int:
        return max(1, min(400 if reasoning else 100, self.window // 5))

    def _empty_prompt(self, query: Query) -> str:
        return prompts.leaf(query, "x", "", "check", True, self.reasoning, -1)

    def sizes(self) -> Sizes:
        # The same tree serves with reasoning on or off, so that an ablation changes one thing.
        usable = self.model.room(self._reply_tokens(True))
        longest = self._longest_segment(usable, instructions=120)
        segment = max(min(256, longest * 3 // 5), min(1200, usable * 3 // 10))
        children = 4 if usable < 1500 else 6 if usable < 3000 else 8
        summary = min(400, longest * 2 // 3 // children)
        return Sizes(min(segment, longest), children, summary, longest)

    def _summary_room(self, tokens: int, parent: bool) -> int:
        frame = self.count_tokens(prompts.summary("x", parent, tokens, 1))
        return self.model.room(tokens) - frame - SLACK

    def _write_summary(self, text: str, tokens: int, parent: bool) -> tuple[str, Cost]:
        """A summary that outgrows `tokens` would lose its end, so it is asked for with a length."""
        cost, summary = Cost(), ""
        for attempt in range(len(prompts.RETRIES)):
            prompt = prompts.summary(text, parent, tokens, attempt)
            reply = self.model.complete(prompt, tokens)
            cost, summary = cost + self._cost(prompt, reply), reply.text or summary
            if summary and (attempt or not (reply.cut or self.count_tokens(summary) >= tokens)):
                return summary, cost
        raise LabError(f"{self.name} gave an empty summary three times, for {brief(text.strip())}")

    def rewrite(self, question: str, earlier: str, answer: str) -> str | None:
        def render(size: int) -> str:
            asked, said = (clip(text, size, self.count_tokens) for text in (earlier, answer))
            return prompts.rewrite(question, asked, said)

        tokens = self._reply_tokens(False)
        try:
            reply = self.model.complete(self._fit(render, _THREAD, self.model.room(tokens)), tokens)
        except Filtered:
            return None
        return replies.read_question(reply.text, question, earlier, answer)

    def note(self, query: Query, notes: str, text: str, budget: int) -> Decision:
        def render(size: int) -> str:
            return prompts.note(query, notes, clip(text, size, self.count_tokens), budget)

        prompt = self._fit(render, self.count_tokens(text), self.model.room(budget))
        try:
            reply = self.model.complete(prompt, budget)
        except Filtered as error:
            return replace(_withheld(prompt, error), action="answer", answer=notes)
        notes, cost = (
            clip(reply.text or notes, budget, self.count_tokens),
            self._cost(prompt, reply),
        )
        return Decision("answer", answer=notes, prompt=prompt, reply=reply.text, cost=cost)

    def triage(
        self, query: Query, branches: Sequence[Branch], can_go_back: bool, attempt: int
    ) -> Decision:
        def render(size: int) -> str:
            parts = [self._describe(branch, size) for branch in branches]
            return prompts.triage(query, parts, can_go_back, self.reasoning, attempt)

        prompt = self._fit(render, self._limit() // len(branches), self._limit())
        tokens = self._reply_tokens(self.reasoning)
        schema = prompts.triage_schema(len(branches), can_go_back, self.reasoning, tokens)
        try:
            decision, found = self._parsed(prompt, schema)
        except Filtered as error:  # the leaves below may pass one at a time
            return replace(_withheld(prompt, error), action="descend", choice=0)
        readable, part = replies.read_triage(found, len(branches), can_go_back)
        if not readable:
            return decision
        return replace(decision, action="back" if part is None else "descend", choice=part)

    def read(
        self,
        query: Query,
        passages: Sequence[Passage],
        memory: Sequence[str],
        mode: Mode,
        attempt: int,
    ) -> Decision:
        text = joined(passages)
        several, length, recalled = len(merged(passages)) > 1, self.count_tokens(text), ""

        def render(size: int) -> str:
            nonlocal recalled
            recalled = recall(memory, size - length, self.count_tokens)
            kept = text if size >= length else clip(text, size, self.count_tokens)
            return prompts.leaf(query, kept, recalled, mode, several, self.reasoning, attempt)

        prompt = self._fit(render, self.room(query), self._limit())
        try:
            decision = replace(self._read_parsed(prompt, query, mode), memory=recalled)
        except Filtered as error:
            if recalled:  # which may quote another leaf, and be all that the filter minds
                return self.read(query, passages, (), mode, attempt)
            return _withheld(prompt, error)
        return located(decision, passages, query)

    def confidence(self, decision: Decision, cited: float, best: float) -> float:
        """Not fitted, since such models differ too much. It is believed if it quotes the text."""
        return (0.4 + 0.6 * decision.quoted) * (0.6 + 0.4 * max(cited, best))

    def _read_parsed(self, prompt: str, query: Query, mode: Mode) -> Decision:
        force, options = mode == "force", query.options
        schema = prompts.leaf_schema(
            query, mode, self.reasoning, self._reply_tokens(self.reasoning)
        )
        decision, found = self._parsed(prompt, schema)
        if not force and replies.goes_back(found):
            return replace(decision, action="back", look_for=replies.read_look_for(found))
        answer = replies.read_answer(found, force)
        if answer is None or not options:
            return replace(decision, action="answer", answer=answer) if answer else decision
        if (choice := replies.read_option(answer, options)) is None:
            return decision
        return replace(decision, action="answer", answer=options[choice], choice=choice)

    def _parsed(self, prompt: str, schema: Schema) -> tuple[Decision, dict[str, str]]:
        """The record of a call, unreadable so far, and the labelled parts of its reply."""
        reply = self.model.complete(prompt, self._reply_tokens(self.reasoning), schema)
        found = replies.fields(reply.text, reply.cut)
        reasoning = found.get("reasoning") or (found[""] if len(found) > 1 else "")
        raw = f"<think>{reply.thinking}</think>\n{reply.text}" if reply.thinking else reply.text
        decision = Decision("unreadable", prompt=prompt, reply=raw, cost=self._cost(prompt, reply))
        return replace(decision, reasoning=reasoning or reply.thinking), found


def _withheld(prompt: str, error: Filtered) -> Decision:
    """One filtered passage should not end a walk, or a whole comparison."""
    warn(f"a passage was left unread: {error}")
    return Decision("back", prompt=prompt, reasoning=str(error), filtered=True, cost=Cost(calls=1))
