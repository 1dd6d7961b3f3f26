"""`sbc-lab ask`: answer a question about a text, or from a saved tree."""

from __future__ import annotations

import argparse
import json
import os
from dataclasses import asdict
from typing import TYPE_CHECKING

from sbc_lab.cli.options import encoding_named
from sbc_lab.common.errors import InputError

if TYPE_CHECKING:
    from sbc_lab.memwalker.readers.base import Reader
    from sbc_lab.memwalker.search.passage import Passage
    from sbc_lab.memwalker.walk.result import Walk

KEY_VARIABLE = "SBC_LAB_API_KEY"  # an argument would show in the list of processes


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("question", metavar="QUESTION")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--text", metavar="PATH", help="a file, folder or glob to read")
    source.add_argument("--tree", metavar="FILE", help="a tree saved by tree.save")
    parser.add_argument("--encoding", metavar="NAME", help="of the text, if it isn't recognised")
    parser.add_argument("--column", metavar="NAME", help="read a document a row from this column")
    parser.add_argument(
        "--within", metavar="TITLE", help="keep to one section or document, by its title or name"
    )
    parser.add_argument("--strategy", choices=["guided", "paper"], default="guided")
    parser.add_argument(
        "--model",
        metavar="NAME",
        help="a Hugging Face name or folder, or with --base-url the server's name for a model "
        "(default: the lexical reader, which is no language model)",
    )
    parser.add_argument(
        "--base-url",
        metavar="URL",
        help=f"an OpenAI-compatible server; its key, if any, is read from {KEY_VARIABLE}",
    )
    parser.add_argument("--window", metavar="N", type=int, help="the reader's window, in tokens")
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
    parser.add_argument("--json", action="store_true", help="print the whole walk as JSON")


def run(args: argparse.Namespace) -> None:
    from sbc_lab.llm.encoder import DEFAULT_ENCODER
    from sbc_lab.memwalker.readers.lexical import LexicalReader
    from sbc_lab.memwalker.tree.memory_tree import MemoryTree
    from sbc_lab.memwalker.walker import MemWalker
    from sbc_lab.text.read import read_documents

    if not args.question.strip():
        raise InputError("the question is empty")
    if args.base_url is not None and args.model is None:
        raise InputError("--base-url needs --model, the server's name for a model")
    with encoding_named("--encoding"):
        documents = (
            []
            if args.text is None
            else read_documents(args.text, column=args.column, encoding=args.encoding)
        )
    saved = None if args.tree is None else MemoryTree.load(args.tree)
    # A guided walk leans little on summaries, so one question need not wait for a model's.
    summarizer = LexicalReader() if args.strategy == "guided" else None
    encoder = {None: DEFAULT_ENCODER, "none": None}.get(args.encoder, args.encoder)
    walker = MemWalker(
        _reader(args),
        strategy=args.strategy,
        summarizer=summarizer,
        encoder=encoder,
        reranker=args.reranker,
    )
    tree = walker.build(documents) if saved is None else saved
    walk = walker.ask(tree, args.question, within=args.within)
    print(json.dumps(_as_json(walk), indent=2) if args.json else _as_text(walk))


def _reader(args: argparse.Namespace) -> Reader:
    from sbc_lab import ExtractiveReader, LexicalReader, LLMReader, LocalModel, ServerModel

    if args.extractive:
        if args.base_url is not None or args.window is not None:
            raise InputError("--extractive reads on this machine, with no --base-url or --window")
        return ExtractiveReader() if args.model is None else ExtractiveReader(args.model)
    if args.model is None:
        return LexicalReader() if args.window is None else LexicalReader(window=args.window)
    if args.base_url is None:
        return LLMReader(LocalModel(args.model, window=args.window))
    key = os.environ.get(KEY_VARIABLE) or None
    return LLMReader(
        ServerModel(args.model, base_url=args.base_url, window=args.window, api_key=key)
    )


def _as_text(walk: Walk) -> str:
    """The answer first, with no character that a terminal would act on."""
    lines = repr(walk).splitlines()
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)


def _as_json(walk: Walk) -> dict[str, object]:
    own = ("question", "answer", "outcome", "strategy", "reader", "search")
    doubt = ("confidence", "weak", "missing", "absent", "rivals")
    return {name: getattr(walk, name) for name in own + doubt} | {
        "passages": list(map(_passage_json, walk.passages)),
        "leads": [
            _passage_json(lead) | {"score": lead.score, "via": lead.via} for lead in walk.ranking
        ],
        "steps": list(map(asdict, walk.trail)),
    }


def _passage_json(passage: Passage) -> dict[str, object]:
    own = ("section", "page", "start", "end", "text", "header", "marked")
    return {"document": passage.document.name} | {name: getattr(passage, name) for name in own}
