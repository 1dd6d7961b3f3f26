"""The reader for a small local model, which would not keep to a form.

It gets the barest wording, and its action is the allowed reply that it finds likeliest.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from string import ascii_uppercase as LETTERS

from sbc_lab.common.errors import InputError
from sbc_lab.llm.model import Completion
from sbc_lab.memwalker.readers.base import (
    Branch,
    Cost,
    Decision,
    Mode,
    Sizes,
    answer_features,
    joined,
    merged,
    recall,
)
from sbc_lab.memwalker.readers.locate import located
from sbc_lab.memwalker.readers.prompted import (
    REFUSAL,
    SLACK,
    PromptedReader,
    paragraphs,
    titled,
    with_options,
)
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.search.query import Query
from sbc_lab.memwalker.search.weights import chance
from sbc_lab.text.segments import clip

_ANSWER, _THOUGHT = 32, 48  # tokens
_THINK_FIRST = "Think it through in a sentence or two before you answer."
_COMPARE_FIRST = "Compare the passages in a sentence or two before you answer."
_SUMMARY_ORDERS = ("Summarize", "Briefly summarize", "Write down the main facts of")


def _summary_prompt(text: str, parent: bool, attempt: int) -> str:
    what = "each of these summaries" if parent else "this passage"
    return paragraphs(f"{_SUMMARY_ORDERS[attempt]} {what}.", text.strip())


def _triage_prompt(query: Query, parts: Sequence[str], can_go_back: bool) -> str:
    parts = [*parts, *["None of these."] * can_go_back]
    return paragraphs(
        f"Which passage is most likely to answer this question: {query.text}",
        "\n".join(f"({a}) {part}" for a, part in zip(LETTERS, parts, strict=False)),
        "Reply with its letter.",
    )


def _leaf_prompt(query: Query, text: str, memory: str, force: bool, chat: bool) -> str:
    order = "Answer the question from the passage." if text.strip() else "Answer the question."
    if not force:
        order += f' If the passage does not tell, say "{REFUSAL}".'
    closing = "Reply with the answer alone, in a few words." if chat else ""
    if query.options:
        closing = "Reply with the letter of the best option."
    return paragraphs(
        order,
        titled("Background:", memory),
        titled("Passage:", text),
        with_options(query),
        closing,
    )


class ScoredReader(PromptedReader):
    def _reply_tokens(self, reasoning: bool) -> int:
        return _ANSWER + (_THOUGHT + self.count_tokens(_THINK_FIRST) if reasoning else 0)

    def _empty_prompt(self, query: Query) -> str:
        return _leaf_prompt(query, "x", "", False, self.model.chat)

    def sizes(self) -> Sizes:
        # The same tree serves with reasoning on or off, so that an ablation changes one thing.
        usable = self.model.room(_ANSWER)
        longest = self._longest_segment(usable, instructions=40)
        segment = max(min(256, longest * 3 // 5), min(384, usable * 3 // 10))
        return Sizes(min(segment, longest), 4, min(64, longest // 6), longest)

    def _summary_room(self, tokens: int, parent: bool) -> int:
        return self.model.room(tokens) - self.count_tokens(_summary_prompt("x", parent, -1)) - SLACK

    def _write_summary(self, text: str, tokens: int, parent: bool) -> tuple[str, Cost]:
        cost = Cost()
        for attempt in range(len(_SUMMARY_ORDERS)):
            prompt = _summary_prompt(text, parent, attempt)
            reply = self.model.complete(prompt, tokens)
            cost += self._cost(prompt, reply)
            if reply.text:
                return reply.text, cost
        # It ran, but the passage is outside its vocabulary, as a row of stars is.
        return " ".join(text.split()), cost

    def note(self, query: Query, notes: str, text: str, budget: int) -> Decision:
        """It cannot rewrite notes, but it can find an answer, whose sentence is then noted."""
        read = self.read(query, [Passage.of_text(text)], (), "explore", 0)
        if read.action == "answer":
            found = read.cited[0].text if read.cited else read.answer
            notes = clip(f"{notes}\n\n{found}", 2 * budget, self.count_tokens, keep_end=True)
        return replace(read, action="answer", answer=notes.strip())

    def triage(
        self, query: Query, branches: Sequence[Branch], can_go_back: bool, attempt: int
    ) -> Decision:
        def render(size: int) -> str:
            parts = [self._describe(branch, size) for branch in branches]
            return _triage_prompt(query, parts, can_go_back)

        if len(branches) >= len(LETTERS):
            raise InputError(f"{self.name} can choose among 25 children, not {len(branches)}")
        prompt = self._fit(render, self._limit() // len(branches), self._limit())
        letters = list(LETTERS[: len(branches) + can_go_back])
        decision, reply = self._scored(
            prompt, lambda full: self.model.score(full, letters), _COMPARE_FIRST
        )
        choice = letters.index(reply.text)
        if choice == len(branches):
            return replace(decision, action="back")
        return replace(decision, action="descend", choice=choice)

    def read(
        self,
        query: Query,
        passages: Sequence[Passage],
        memory: Sequence[str],
        mode: Mode,
        attempt: int,
    ) -> Decision:
        text = joined(passages)
        memory = () if len(merged(passages)) > 1 else memory  # it is about one of the places only
        force, length, recalled = mode == "force", self.count_tokens(text), ""

        def render(size: int) -> str:
            nonlocal recalled
            recalled = recall(memory, size - length, self.count_tokens)
            kept = text if size >= length else clip(text, size, self.count_tokens)
            return _leaf_prompt(query, kept, recalled, force, self.model.chat)

        # More than the nearest summary distracts it, and every token is slow.
        most = min(self.room(query), length + self.sizes().summary)
        prompt = self._fit(render, most, self._limit())
        decision = replace(self._read_scored(prompt, query.options, force), memory=recalled)
        decision = located(decision, passages, query)
        if decision.cited:  # its tokenizer may have dropped letters that the text has
            return replace(decision, answer=" ".join(decision.cited[0].marked.split()))
        return decision

    def confidence(self, decision: Decision, cited: float, best: float) -> float:
        return chance("sure_of_small_model", answer_features(decision, cited, best))

    def _read_scored(self, prompt: str, options: Sequence[str], force: bool) -> Decision:
        choice = None
        if options:
            allowed = [*LETTERS[: len(options)], *[REFUSAL] * (not force)]
            decision, reply = self._scored(prompt, lambda full: self.model.score(full, allowed))
            chances = [math.exp(score - max(reply.scores)) for score in reply.scores]
            likeliest = max(range(len(options)), key=chances.__getitem__)
            choice = likeliest if reply.text == REFUSAL else allowed.index(reply.text)
            answer, doubt = options[choice], chances[-1] / sum(chances)
        else:
            decision, reply = self._scored(
                prompt, lambda full: self.model.attempt(full, REFUSAL, _ANSWER)
            )
            answer, doubt = reply.text.partition("\n")[0], math.exp(reply.scores[0])
        if force:
            return replace(
                decision,
                action="answer" if answer else "back",
                answer=answer or None,
                choice=choice,
            )
        if not answer or doubt > 0.5:
            decision = replace(decision, action="back", reply=REFUSAL)
        else:
            decision = replace(decision, action="answer")
        return replace(decision, answer=answer or None, choice=choice, doubt=doubt)

    def _scored(
        self, prompt: str, call: Callable[[str], Completion], think: str = _THINK_FIRST
    ) -> tuple[Decision, Completion]:
        """A small model reasons, if it is to, in a call of its own, and then reads its reasons."""
        cost, reasoning = Cost(), ""
        if self.reasoning:
            first = f"{prompt}\n\n{think}"
            thought = self.model.complete(first, _THOUGHT)
            cost, reasoning = self._cost(first, thought), thought.text
            head = f"{prompt}\n\nReasoning: "
            prompt = self._fit(
                lambda size: f"{head}{clip(reasoning, size, self.count_tokens)}\n\nAnswer:",
                _THOUGHT,
                self.model.room(_ANSWER),
            )
        reply = call(prompt)
        cost += self._cost(prompt, reply)
        record = Decision(
            "unreadable", prompt=prompt, reply=reply.text, reasoning=reasoning, cost=cost
        )
        return record, reply
