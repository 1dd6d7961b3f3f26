"""What the boxes under Reader and Save do."""

import copy
import os
from collections.abc import Mapping, Sequence

from sbc_lab.common.errors import InputError, brief
from sbc_lab.common.storage import StrPath, as_path
from sbc_lab.memwalker.answers.table import AnswerTable
from sbc_lab.memwalker.readers.named import named_reader
from sbc_lab.memwalker.tree.memory_tree import MemoryTree
from sbc_lab.memwalker.walk.result import Walk
from sbc_lab.memwalker.walker import MemWalker


def with_reader(first: MemWalker, form: Mapping[str, str]) -> MemWalker:
    """The panel's first walker with the reader that was chosen, which is loaded or reached now."""
    kind, name, address, window = (form[k].strip() for k in ("kind", "name", "address", "window"))
    if kind == "first":
        return first
    if kind == "server" and not address:
        raise InputError("Type the server's address, such as http://localhost:11434/v1.")
    if kind == "local" and not name:
        raise InputError("Type the model's name or folder, such as google/flan-t5-base.")
    if window and not window.isdecimal():
        raise InputError(f"The window is a number of tokens, not {brief(window)}.")
    address = f"http://{address}" if address and "://" not in address else address
    walker = copy.copy(first)
    walker.reader = named_reader(
        name or None, address or None, int(window or 0) or None, extractive=kind == "extractive"
    )
    walker.reader.sizes()  # so that a wrong address is told now, and the reader in use stays
    return walker


def save(form: Mapping[str, str], tree: MemoryTree, walks: Sequence[Walk]) -> str:
    """Write the tree or a report of the walks, and say where. Nothing else is written over."""
    if not (name := form["path"].strip().strip('"')):
        raise InputError("Type a name for the file.")
    is_tree = form["what"] == "tree"
    suffix = ".json" if is_tree else ".html"
    path = as_path(name if suffix[:4] in name.lower() else name + suffix)
    if os.path.exists(path) and not (is_tree and _holds(path, tree)):
        raise InputError(f"{path} is there already. Choose another name.")
    if is_tree:
        tree.save(path)
        return f"Saved {path.absolute()}. Open it with lab.MemoryTree.load."
    if not walks:
        raise InputError("Ask a question first.")
    cells = {(0, column): walk for column, walk in enumerate(walks)}
    AnswerTable(tuple(walk.understood for walk in walks), (), cells).to_html(path)
    return f"Saved {path.absolute()}. It holds the answers and their passages, and no other text."


def _holds(path: StrPath, tree: MemoryTree) -> bool:
    try:
        return MemoryTree.load(path) == tree
    except InputError:
        return False
