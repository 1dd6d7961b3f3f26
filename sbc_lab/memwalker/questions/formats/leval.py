"""L-Eval: a document a record, with lists of instructions and outputs.

A question with several right options keeps them in its text, and its answer is their letters. Of
"True [fact: False]", the answer is the story's, "True".
"""

import re

from sbc_lab.common.errors import InputError, brief
from sbc_lab.memwalker.questions.formats.fields import Record, field
from sbc_lab.memwalker.questions.formats.options import gold_option, split_options

# In "True [fact: False]", the story's answer comes first and the real world's second.
_REAL_WORLD_FACT = re.compile(r"(?i)\s?\[ ?fact ?: ?(true|false)\W{1,5}$")


def leval(record: Record) -> Record:
    instructions = field(record, "instructions", list)
    outputs = field(record, "outputs", list)
    if len(instructions) != len(outputs):
        raise InputError(f"{len(instructions)} instructions, but {len(outputs)} outputs")
    questions = []
    for instruction, output in zip(instructions, outputs, strict=True):
        if not isinstance(instruction, str) or type(output) not in (str, int, float):
            raise InputError(f"expected two strings, not {brief(instruction)} and {brief(output)}")
        question, options = split_options(instruction)
        # A question with several right options ("AC") stays whole, to be answered in letters.
        if options and not re.fullmatch("[A-J]{2,}", str(output).strip()):
            gold = gold_option(str(output), options)
            questions.append({"question": question, "options": options, "gold": gold})
        else:
            answer = _REAL_WORLD_FACT.sub("", str(output))
            questions.append({"question": instruction.strip(), "answers": [answer]})
    source = str(record.get("source", ""))
    asks_for_summary = len(questions) == 1 and re.search(r"(?i)\bsummar(y|i[sz]e)", instructions[0])
    summary = source != "meeting_summ" and (source.endswith("_summ") or asks_for_summary)
    return {"text": field(record, "input", str), "questions": questions, "_summary": bool(summary)}
