"""`sbc-lab build`: save a tree of some texts, or add them to one that was saved."""

import argparse
import os

from sbc_lab.cli import walkers
from sbc_lab.common.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="+", help="files, folders or globs to read")
    parser.add_argument("--out", metavar="FILE", required=True, help="the tree, such as tree.json")
    there = parser.add_mutually_exclusive_group()
    there.add_argument("--add", action="store_true", help="add to the tree that is there")
    there.add_argument("--overwrite", action="store_true", help="replace a tree of other texts")
    walkers.configure(parser)


def run(args: argparse.Namespace) -> None:
    from sbc_lab.memwalker.tree.memory_tree import MemoryTree
    from sbc_lab.memwalker.walker import MemWalker

    is_there = os.path.isfile(args.out) and os.path.getsize(args.out) > 0
    saved = MemoryTree.load(args.out) if is_there and not args.overwrite else None
    documents = walkers.documents(args.paths, args)
    texts = {document.text for document in documents}
    lost = [own.name for own in saved.documents if own.text not in texts] if saved else []
    if lost and not args.add:
        raise InputError(
            f"{args.out}: holds {lost[0]}, which saving here would lose; "
            "pass --add to keep it, or --overwrite"
        )
    walker = MemWalker(walkers.reader(args))
    tree = walker.add(saved, documents) if saved and args.add else walker.build(documents)
    tree.save(args.out)
    print(f"{args.out}: {tree.size_in_words()}")
