"""The prompts for a model that can keep to a form, and each form as a JSON schema.

A form's lines for free text are left empty, since a small model copies whatever stands in them.
"""

from collections.abc import Sequence
from string import ascii_uppercase as LETTERS

from sbc_lab.llm.model import Schema
from sbc_lab.memwalker.readers.base import Mode
from sbc_lab.memwalker.readers.prompted import paragraphs, titled, with_options
from sbc_lab.memwalker.search.query import Query

ANSWER_SLOT, REASONING_SLOT = "as few words as will do", "a few sentences"
LOOK_FOR_SLOT = "a name or phrase to look for next"

RETRIES = (
    "",
    "Your last reply could not be read. Keep exactly to the form above.",
    "Two replies could not be read. Be brief, use the form above, and pick an action on offer.",
)


def summary(text: str, parent: bool, tokens: int, attempt: int) -> str:
    """The first attempt sets no length, as in the paper. A later one does."""
    order = (
        "Write a comprehensive summary of this passage as fluent prose, with its names, events "
        "and figures."
    )
    if parent:
        order = "Compress each of these summaries to its main facts, in order. Leave none out."
    words = max(1, tokens * 3 // 5)
    length = ("", f" Use at most {words} words.", f" Keep under {words} words.")[attempt]
    return paragraphs(
        f"{order}{length} Reply with the summary alone.",
        titled("Summaries:" if parent else "Passage:", text),
    )


def rewrite(question: str, earlier: str, answer: str) -> str:
    return paragraphs(
        "Rewrite the last question so that it can be understood without the earlier one. Put in "
        "the names, subjects and years that it leaves out or only points to, and change no other "
        "word. If it needs nothing, repeat it. Reply with the question alone.",
        f"Earlier question: {earlier}\nIts answer: {answer or 'None was found.'}",
        f"Last question: {question}",
    )


def note(query: Query, notes: str, text: str, tokens: int) -> str:
    return paragraphs(
        titled("Notes so far:", notes),
        titled("Passage:", text),
        f"You are reading a long text in parts. Rewrite your notes in at most {tokens * 3 // 5} "
        "words, keeping all that may help with this question. Reply with the notes alone.",
        with_options(query),
    )


def triage(
    query: Query, parts: Sequence[str], can_go_back: bool, reasoning: bool, attempt: int
) -> str:
    """As in the paper, the options are not shown until a leaf."""
    back = ", or BACK if none of them can hold the answer" if can_go_back else ""
    return paragraphs(
        "You are searching a long text for an answer. Below are summaries of some of its parts. "
        "First compare the summaries with one another, then choose the part that is most likely "
        "to hold the answer. You must choose one, even if no summary states the answer."
        + _reason_first(reasoning),
        *(f"Part {number}: {part}" for number, part in enumerate(parts, 1)),
        f"Question: {query.text}",
        _form(reasoning, f"Action: the part's number, from 1 to {len(parts)}{back}"),
        RETRIES[attempt],
    )


def leaf(
    query: Query, text: str, memory: str, mode: Mode, several: bool, reasoning: bool, attempt: int
) -> str:
    """`several` says that the text was gathered from more than one place."""
    order = "Answer from the passage if it is enough. If not, go back, and you will see another."
    answer = "Answer: the option's letter" if query.options else "Answer:"
    lines = f"Action: ANSWER or BACK\n{answer}"
    if mode == "force":
        order, lines = "Answer the question. If you are not sure, give your best guess.", answer
    elif mode == "check":
        order += f" If you go back, you may give {LOOK_FOR_SLOT}."
        lines += "\nLook for:"
    order += _reason_first(reasoning) + ("" if query.options else f" Answer in {ANSWER_SLOT}.")
    if several:
        order += " The passage joins several places, whose facts you may combine."
    return paragraphs(
        order,
        titled("Working memory, on the text around the passage:", memory),
        titled("Passage:", text),
        with_options(query),
        _form(reasoning, lines),
        RETRIES[attempt],
    )


def _form(reasoning: bool, lines: str) -> str:
    return "Reply in this form:\n" + "Reasoning:\n" * reasoning + lines


def _reason_first(reasoning: bool) -> str:
    return f" Give your reasoning first, in {REASONING_SLOT}." * reasoning


def triage_schema(parts: int, can_go_back: bool, reasoning: bool, tokens: int) -> Schema:
    actions = [*map(str, range(1, parts + 1)), *["BACK"] * can_go_back]
    return _schema(reasoning, tokens, {"action": _one_of(actions)})


def leaf_schema(query: Query, mode: Mode, reasoning: bool, tokens: int) -> Schema:
    fields = {} if mode == "force" else {"action": _one_of(["ANSWER", "BACK"])}
    fields["answer"] = _text(min(300, tokens if reasoning else 2 * tokens))
    if query.options:
        fields["answer"] = _one_of(LETTERS[: len(query.options)])
    if mode == "check":
        fields["look_for"] = _text(min(80, tokens // 2))
    return _schema(reasoning, tokens, fields)


def _schema(reasoning: bool, tokens: int, fields: dict[str, Schema]) -> Schema:
    """Every text has a most in characters, so that a model that rambles still ends in `tokens`."""
    fields = ({"reasoning": _text(tokens * 3 // 2)} if reasoning else {}) | fields
    closed = {"required": list(fields), "additionalProperties": False}
    return {"type": "object", "properties": fields} | closed


def _one_of(choices: Sequence[str]) -> Schema:
    return {"type": "string", "enum": list(choices)}


def _text(characters: int) -> Schema:
    return {"type": "string", "minLength": 1, "maxLength": max(1, characters)}
