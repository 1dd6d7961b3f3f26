"""`sbc-lab ask`: answer one question or a file of them, about some texts or from a saved tree."""

from __future__ import annotations

import argparse
import json
import re
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from sbc_lab.cli import walkers
from sbc_lab.common.errors import InputError, LabError

if TYPE_CHECKING:
    from sbc_lab.memwalker.search.passage import Passage
    from sbc_lab.memwalker.walk.result import Walk

_LIST_MARK = re.compile(r"^\s*(?:[-*•]|\d{1,3}[.)])\s+")


def configure(parser: argparse.ArgumentParser) -> None:
    asked = parser.add_mutually_exclusive_group(required=True)
    asked.add_argument("question", metavar="QUESTION", nargs="?")
    asked.add_argument(
        "--questions", metavar="FILE", help="a question a line, or a table's column 'question'"
    )
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "--text", metavar="PATH", action="append", help="a file, folder or glob; may be repeated"
    )
    source.add_argument("--tree", metavar="FILE", help="a tree saved by sbc-lab build or tree.save")
    parser.add_argument(
        "--within", metavar="TITLE", help="keep to one section or document, by its title or name"
    )
    parser.add_argument("--by-document", action="store_true", help="ask each document apart")
    parser.add_argument("--strategy", choices=["guided", "paper"], default="guided")
    walkers.configure(parser)
    parser.add_argument(
        "--extractive",
        action="store_true",
        help="read with a question-answering encoder: the usual one, or the one that --model names",
    )
    parser.add_argument(
        "--encoder", metavar="NAME", help="a model to search by meaning, or 'none' for words alone"
    )
    parser.add_argument(
        "--reranker", metavar="NAME", help="a cross-encoder that reorders the best leads"
    )
    parser.add_argument("--json", action="store_true", help="print each whole walk as JSON")
    parser.add_argument("--csv", metavar="FILE", help="also write the answers for a spreadsheet")
    parser.add_argument("--html", metavar="FILE", help="also write the answers as a report")


def run(args: argparse.Namespace) -> None:
    from sbc_lab.llm.encoder import DEFAULT_ENCODER
    from sbc_lab.memwalker.readers.lexical import LexicalReader
    from sbc_lab.memwalker.tree.memory_tree import MemoryTree
    from sbc_lab.memwalker.walker import MemWalker

    if args.questions is None and not args.question.strip():
        raise InputError("the question is empty")
    questions = [args.question] if args.questions is None else _read_questions(args.questions)
    documents = [] if args.text is None else walkers.documents(args.text, args)
    saved = None if args.tree is None else MemoryTree.load(args.tree)
    # A guided walk leans little on summaries, so one question need not wait for a model's.
    summarizer = LexicalReader() if args.strategy == "guided" else None
    encoder = {None: DEFAULT_ENCODER, "none": None}.get(args.encoder, args.encoder)
    walker = MemWalker(
        walkers.reader(args, extractive=args.extractive),
        strategy=args.strategy,
        summarizer=summarizer,
        encoder=encoder,
        reranker=args.reranker,
    )
    tree = walker.build(documents) if saved is None else saved
    table = walker.ask_many(tree, questions, by_document=args.by_document, within=args.within)
    walks = list(table.walks.values())
    is_one = args.questions is None and not args.by_document and table.complete
    if args.json:
        print(json.dumps(_as_json(walks[0]) if is_one else list(map(_as_json, walks)), indent=2))
    else:
        print(_printable(repr(walks[0] if is_one else table)))
    with ExitStack() as writing:  # each is written even if the other is refused
        for path, write in ((args.csv, table.to_csv), (args.html, table.to_html)):
            if path is not None:
                writing.callback(write, path)
    if not table.complete:
        raise LabError("not every question was asked")


def _read_questions(path: str) -> list[str]:
    from sbc_lab.files.encoding import decode_chunks
    from sbc_lab.files.paths import TABLES, suffix
    from sbc_lab.files.unpack import read_chunks, whole
    from sbc_lab.text.read import read_documents

    if suffix(Path(path)) in TABLES:
        return [row.text for row in read_documents(path, column="question")]
    lines = whole(decode_chunks(read_chunks(Path(path)), path, None), path, "").splitlines()
    if not (questions := [_LIST_MARK.sub("", line) for line in lines if line.strip()]):
        raise InputError(f"{path}: holds no question")
    return questions


def _printable(text: str) -> str:
    """With no character that a terminal would act on."""
    lines = text.splitlines()
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)


def _as_json(walk: Walk) -> dict[str, object]:
    own = ("question", "understood", "answer", "outcome", "kind", "strategy", "reader", "search")
    doubt = ("weak", "missing", "absent", "rivals")
    return {name: getattr(walk, name) for name in own + doubt} | {
        "confidence": walk.confidence if walk.kind == "answer" else None,
        "within": [named.title for named in walk.scope or ()],
        "passages": list(map(_passage_json, walk.passages)),
        "leads": [
            _passage_json(lead) | {"score": lead.score, "via": lead.via} for lead in walk.ranking
        ],
        "steps": list(map(asdict, walk.trail)),
    }


def _passage_json(passage: Passage) -> dict[str, object]:
    own = ("section", "page", "page_label", "start", "end", "text", "header", "marked")
    return {"document": passage.document.name} | {name: getattr(passage, name) for name in own}
