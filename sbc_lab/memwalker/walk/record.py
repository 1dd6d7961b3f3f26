"""A walk as plain JSON and back, so that an experiment can store it and send it between workers."""

from dataclasses import asdict
from typing import Any

from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.search.query import Query
from sbc_lab.memwalker.tree.memory_tree import MemoryTree
from sbc_lab.memwalker.walk.result import Step, Walk
from sbc_lab.text.document import Document


def walk_record(walk: Walk) -> dict[str, Any]:
    """What `restore_walk` needs of a walk over a tree of one document."""
    return {
        "outcome": walk.outcome,
        "answer": walk.answer,
        "choice": walk.choice,
        "spans": [[passage.start, passage.end] for passage in walk.shown],
        "cited": [[passage.start, passage.end] for passage in walk.passages],
        "passages": list(map(_passage_record, walk.passages)),
        "ranking": list(map(_passage_record, walk.ranking)),
        "confidence": walk.confidence,
        "missing": list(walk.missing),
        "absent": list(walk.absent),
        "search": walk.search,
        "remark": walk.remark,
        "rivals": walk.rivals,
        "steps": list(map(asdict, walk.trail)),
    }


def restore_walk(
    record: dict[str, Any], tree: MemoryTree, query: Query, strategy: str, reader: str
) -> Walk:
    """Version 2 has no marks. Version 1 has no leads either, and calls no answer weak."""
    (document,) = tree.documents
    cited = [{"start": start, "end": end} for start, end in record["cited"]]
    columns = ("start", "end", "leaf", "score", "via")
    leads = [dict(zip(columns, row, strict=False)) for row in record.get("leads", ())]
    return Walk(
        question=query.text,
        understood=query.text,
        options=query.options,
        strategy=strategy,
        reader=reader,
        outcome=record["outcome"],
        answer=record["answer"],
        choice=record["choice"],
        passages=tuple(_passage(document, own) for own in record.get("passages", cited)),
        tree=tree,
        trail=tuple(Step(**step) for step in record["steps"]),
        ranking=tuple(_passage(document, own) for own in record.get("ranking", leads)),
        shown=tuple(Passage(document, *span) for span in record["spans"]),
        confidence=record.get("confidence", float(record["answer"] is not None)),
        missing=tuple(record.get("missing", ())),
        absent=tuple(record.get("absent", ())),
        search=record.get("search", "words alone"),
        remark=record.get("remark", ""),
        rivals=record.get("rivals", 0),
    )


def _passage_record(passage: Passage) -> dict[str, Any]:
    return {name: value for name, value in vars(passage).items() if name != "document"}


def _passage(document: Document, record: dict[str, Any]) -> Passage:
    fields: dict[str, Any] = {n: tuple(v) if isinstance(v, list) else v for n, v in record.items()}
    return Passage(document, **fields)
