"""`sbc-lab index`: build a corpus in a folder."""

import argparse

from sbc_lab.cli.corpora import add_reading_options
from sbc_lab.cli.options import encoding_named


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("path", metavar="PATH", help="a file, folder or glob")
    add("folder", metavar="FOLDER", help="where the index is saved")
    add("--sentences", action="store_true", help="let no context or phrase cross a sentence's end")
    add("--lines", action="store_true", help="as --sentences, for a text with a sentence a line")
    add(
        "--tokenizer",
        metavar="NAME",
        help="subwords: a Hugging Face name, folder or tokenizer.json",
    )
    add("--overwrite", action="store_true", help="replace another corpus that FOLDER holds")
    add_reading_options(parser)


def run(args: argparse.Namespace) -> None:
    from sbc_lab.sbc.corpus.corpus import Corpus
    from sbc_lab.text.tokenizer import Tokenizer

    with encoding_named("--encoding"):
        corpus = Corpus.build(
            args.path,
            args.folder,
            tokenizer=None if args.tokenizer is None else Tokenizer.from_pretrained(args.tokenizer),
            encoding=args.encoding,
            column=args.column,
            sentences="lines" if args.lines else args.sentences,
            overwrite=args.overwrite,
        )
    print(f"{args.folder}: {corpus}")
