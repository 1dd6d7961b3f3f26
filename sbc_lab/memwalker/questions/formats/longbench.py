"""LongBench: free answers in version 1, four options in version 2.

Tasks with neither a question nor a summary, such as `lcc`, are refused. Version 2's `hard`
questions are marked as difficult.
"""

from sbc_lab.common.errors import InputError, brief
from sbc_lab.memwalker.questions.formats.fields import SUMMARY_REQUEST, Record, field
from sbc_lab.memwalker.questions.formats.options import gold_option

_SUMMARY_TASKS = ("gov_report", "multi_news", "vcsum")


def longbench_1(record: Record) -> Record:
    """Where `input` is empty, the instruction is in the benchmark's code and not in the file."""
    asked = field(record, "input", str).strip()
    task = str(record.get("dataset") or _SUMMARY_TASKS[0])
    if not asked and not task.startswith(_SUMMARY_TASKS):
        raise InputError(f"'input' is empty: LongBench's task {brief(task)} has no question to ask")
    question = {
        "id": record.get("_id"),
        "question": asked or SUMMARY_REQUEST,
        "answers": record.get("answers"),
    }
    return {"text": field(record, "context", str), "questions": [question], "_summary": not asked}


def longbench_2(record: Record) -> Record:
    options = [field(record, f"choice_{letter}", str).strip() for letter in "ABCD"]
    letter = "" if record.get("answer") is None else field(record, "answer", str).strip()
    question = {
        "id": record.get("_id"),
        "question": field(record, "question", str).strip(),
        "options": options,
        # The letter comes first, since an option's own text may be another's letter.
        "gold": "ABCD".index(letter) if letter in list("ABCD") else gold_option(letter, options),
        "difficult": {"easy": False, "hard": True}.get(str(record.get("difficulty"))),
    }
    return {"text": field(record, "context", str), "questions": [question]}
