"""What `ask` and `build` share: the options that name a reader, and those for reading texts."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING

from sbc_lab.cli.options import encoding_named
from sbc_lab.common.errors import InputError

if TYPE_CHECKING:
    from sbc_lab.memwalker.readers.base import Reader
    from sbc_lab.text.document import Document


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoding", metavar="NAME", help="of the text, if it isn't recognised")
    parser.add_argument("--column", metavar="NAME", help="read a document a row from this column")
    parser.add_argument(
        "--model",
        metavar="NAME",
        help="a Hugging Face name or folder, or one of the models at --base-url "
        "(default: the lexical reader, which is no language model)",
    )
    parser.add_argument(
        "--base-url",
        metavar="URL",
        help="an OpenAI-compatible server; its key, if any, is read from SBC_LAB_API_KEY",
    )
    parser.add_argument("--window", metavar="N", type=int, help="the reader's window, in tokens")


def documents(paths: Sequence[str], args: argparse.Namespace) -> list[Document]:
    from sbc_lab.text.read import read_documents

    with encoding_named("--encoding"):
        return read_documents(paths, column=args.column, encoding=args.encoding)


def reader(args: argparse.Namespace, *, extractive: bool = False) -> Reader:
    from sbc_lab.memwalker.readers.named import named_reader

    if extractive and (args.base_url is not None or args.window is not None):
        raise InputError("--extractive reads on this machine, with no --base-url or --window")
    return named_reader(args.model, args.base_url, args.window, extractive=extractive)
