"""SCROLLS and ZeroSCROLLS. In both, a repeated id is another accepted answer."""

import re
from collections.abc import Iterator

from sbc_lab.common.errors import InputError, brief
from sbc_lab.memwalker.questions.formats.fields import SUMMARY_REQUEST, Record, field, located
from sbc_lab.memwalker.questions.formats.options import gold_option, split_options

_ASKS = re.compile(
    r"(?i).*\?|(who|wh?at|when|where|why|which|how|summari[sz]e|describe)\b", re.DOTALL
)
# An option may end in a line end of its own, so only the blank line after (D) ends the block.
_OPTION_BLOCK = (
    r"(?s)\s*\(A\)(?>.{1,2000}?\(B\).{1,2000}?\(C\))(?>.{1,2000}?\(D\)).{1,2000}?(?=\n\n)"
)
_QUERY_LABEL = re.compile(r"\s*(?:Question(?: and Possible Answers)?|Query):")
_DOCUMENT_LABEL = re.compile(
    r"\s*(?:Story|Report|Article|Paragraphs|Transcript|Episode Script|Reviews|Summaries):\n"
)


class Scrolls:
    """Gathers SCROLLS records, since only the whole file shows what they are.

    An input is a bare document in a set of summaries, and otherwise a question, a blank line and
    the document.
    """

    def __init__(self) -> None:
        self._inputs: dict[str, tuple[str, str, str, list[str]]] = {}
        self._texts: dict[str, str] = {}  # one copy of a text, however many questions it has

    def add(self, place: str, record: Record) -> None:
        whole = field(record, "input", str)
        end = whole.find("\n\n", 0, 2000)
        if end >= 0 and (options := re.compile(_OPTION_BLOCK).match(whole, end)):
            end = options.end()
        head, text = whole[: max(end, 0)], whole[max(end, 0) :]
        text = self._texts.setdefault(text, text)
        key = str(record.get("id", place))
        first, *known, outputs = self._inputs.setdefault(key, (place, head, text, []))
        if known != [head, text]:
            raise InputError(f"the id {brief(key)} has another input on {first}")
        if record.get("output") is not None and field(record, "output", str).strip():
            outputs.append(record["output"])

    def records(self) -> Iterator[tuple[str, Record]]:
        inputs = self._inputs.values()
        heads = [head.strip() for _, head, _, _ in inputs]
        asking = sum(bool(_ASKS.match(head) or split_options(head)[1]) for head in heads)
        shared = len({(head, text) for _, head, text, _ in inputs}) > len(self._texts)
        brief_answers = all(len(o.split()) < 10 for *_, outputs in inputs for o in outputs or [""])
        labelled = any(outputs for *_, outputs in inputs)
        asked = all(heads) and (asking > len(heads) / 2 or shared or (labelled and brief_answers))
        for key, (place, head, text, outputs) in self._inputs.items():
            question: Record = {"id": key, "question": SUMMARY_REQUEST, "answers": outputs}
            if not asked:
                if asking > len(heads) / 2 and not head.strip():
                    raise InputError(f"{place}: no question and blank line open the input")
                yield (
                    place,
                    {"id": key, "text": head + text, "questions": [question], "_summary": True},
                )
                continue
            question["question"], options = split_options(head)
            if options:
                with located(place):
                    question |= _choice(key, options, outputs)
            yield place, {"text": text.lstrip(), "questions": [question]}


class ZeroScrolls:
    """Gathers ZeroSCROLLS records, whose input is a whole prompt with offsets to its parts.

    The instruction is left out, unless there is no question and no summary is asked for. It is
    then the question.
    """

    def __init__(self) -> None:
        self._inputs: dict[str, tuple[str, tuple[str, str, str], list[str]]] = {}
        self._texts: dict[str, str] = {}  # one copy of a text, however many questions it has

    def add(self, place: str, record: Record) -> None:
        text = _part(record, "document", _DOCUMENT_LABEL)
        before = record["input"][: field(record, "document_start_index", int)]
        instruction = before.partition("\n\n")[0].strip()
        parts = (
            instruction,
            _part(record, "query", _QUERY_LABEL).removesuffix("\nAnswer:").strip(),
            self._texts.setdefault(text, text),
        )
        key = str(record.get("id", place))
        first, known, outputs = self._inputs.setdefault(key, (place, parts, []))
        if known != parts:
            raise InputError(f"the id {brief(key)} has another input on {first}")
        if record.get("output") is not None and field(record, "output", str).strip():
            outputs.append(record["output"])

    def records(self) -> Iterator[tuple[str, Record]]:
        for key, (place, (instruction, query, text), outputs) in self._inputs.items():
            # With no query, as when reviews are to be counted, the instruction is the question.
            summary = not query and bool(re.search(r"(?i)\bsummar(y|i[sz]e)\b", instruction))
            summary = summary and not re.search(r"(?i)\bsummaries\b", instruction)
            asked, options = split_options(query)
            question: Record = {"id": key, "answers": outputs}
            question["question"] = SUMMARY_REQUEST if summary else asked or instruction
            if options:
                with located(place):
                    question |= _choice(key, options, outputs)
            yield place, {"text": text, "questions": [question], "_summary": summary}


def _part(record: Record, name: str, label: re.Pattern[str]) -> str:
    """The document or the query of a ZeroSCROLLS prompt, without the label that opens it."""
    whole: str = field(record, "input", str)
    start, end = (field(record, f"{name}_{edge}_index", int) for edge in ("start", "end"))
    if not 0 <= start <= end <= len(whole):
        raise InputError(
            f"{name}_start_index and {name}_end_index, {start} and {end}, are no span of the "
            f"input's {len(whole):,} characters"
        )
    opening = label.match(whole, start, end)
    return whole[opening.end() if opening else start : end].strip()


def _choice(key: str, options: list[str], outputs: list[str]) -> Record:
    golds = {gold_option(output, options) for output in outputs} or {None}
    if len(golds) > 1:
        raise InputError(f"the id {brief(key)} has two right options")
    return {"answers": [], "options": options, "gold": golds.pop()}
