"""`sbc-lab find`: a phrase's occurrences, with the words around them."""

import argparse
import json

from sbc_lab.cli.corpora import add_corpus_options, one_line, open_corpus
from sbc_lab.common.display import counted
from sbc_lab.common.errors import InputError, brief

LETTERS_A_WORD = 8  # the room that the words before a match get


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "pattern",
        metavar="PATTERN",
        help="a phrase in quotes, in which * is any one word and | parts alternatives",
    )
    add_corpus_options(parser)
    add("--limit", type=int, metavar="N", help="list only the first N")
    add("--width", type=int, default=6, metavar="N", help="the words shown on each side (6)")
    add("--json", action="store_true", help="print the occurrences as JSON")


def run(args: argparse.Namespace) -> None:
    if args.text is None and (args.column or args.encoding):
        raise InputError("--column and --encoding say how to read --text, which is not given")
    found = open_corpus(args).find(args.pattern, limit=args.limit, width=args.width)
    if args.json:
        print(json.dumps(found.to_dict("records")))
        return
    places = [one_line(f"{d}, word {at}") for d, at in found[["document", "position"]].to_numpy()]
    before, match, after = (list(map(one_line, found[c])) for c in ("before", "match", "after"))
    wide = min(max(map(len, places), default=0), 48)
    left = min(max(map(len, before), default=0), LETTERS_A_WORD * args.width)
    for row in zip(places, before, match, after, strict=True):
        print(f"{row[0]:<{wide}}  {row[1][-left:]:>{left}} [{row[2]}] {row[3]}".rstrip())
    total = counted(len(found), "occurrence")
    searched = " | ".join(found.attrs["searched"])
    print(f"{'The first ' * (len(found) == args.limit)}{total} of {brief(searched, 200)}")
