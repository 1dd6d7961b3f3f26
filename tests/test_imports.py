"""Imports run down docs/reference/layout.md's floors, never in a circle, and class names differ."""

import ast
from collections import Counter
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import sbc_lab as lab

PACKAGE = Path(lab.__file__).parent

# For each folder that has floors, its rooms from the bottom up. A room may import from the floors
# below it, and not from another room on its own floor. Every folder must be listed.
FLOORS = {
    "": "common | files | llm text | vectors | sbc memwalker | plot | widgets datasets | cli",
    "sbc": "corpus geometry | dictionary | reference rules | prediction | evaluation saving"
    " | predictor | contest neural",
    "memwalker": "search questions | readers | tree | walk overview | answers asking checks"
    " | walker | experiments",
    "text": "formats tokenizer",
    "text.formats": "markup pdf",
    "sbc.corpus": "disk phrases",
    "memwalker.questions": "formats",
    "vectors": "spreadsheet",
    "llm": "http",
    "sbc.rules": "kneser_ney | blend",
    "plot": "space comparisons walks",
    "widgets": "shared | sbc tree | start",
}
FLOOR_OF = {
    (*filter(None, folder.split(".")), room): number
    for folder, floors in FLOORS.items()
    for number, floor in enumerate(floors.split("|"))
    for room in floor.split()
}


def module_name(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
        ".__init__"
    )


MODULES = {module_name(path): path for path in PACKAGE.rglob("*.py")}


def imported(source, package):
    """The package's modules that some source imports, in any form and at any depth."""
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            names += [f"{origin}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(
            ("import_module", "__import__")
        ):
            first = node.args[0]
            first = first.values[0] if isinstance(first, ast.JoinedStr) else first
            if isinstance(first, ast.Constant):
                names.append(resolve_name(first.value, package).rstrip("."))
    found = set()
    for name in names:
        if name.startswith("sbc_lab.") and name.split(".")[1] in lab.__all__:
            name = getattr(getattr(lab, name.split(".")[1]), "__module__", name)
        if name == "sbc_lab.__version__":
            continue
        while name and name not in MODULES:
            name = name.rpartition(".")[0]
        found.add(name)
    return found - {""}


GRAPH = {
    name: imported(path.read_text("utf-8"), module_name(path.with_name("__init__.py"))) - {name}
    for name, path in MODULES.items()
    if name not in ("sbc_lab", "sbc_lab.__main__")
}


def runs_downward(importer, target):
    if target == "sbc_lab":  # the front door leads to every floor
        return False
    ours, theirs = (tuple(name.split(".")[1:]) for name in (importer, target))
    for depth in range(1, min(len(ours), len(theirs)) + 1):
        here, there = ours[:depth], theirs[:depth]
        if here != there:
            return not {here, there} <= set(FLOOR_OF) or FLOOR_OF[there] < FLOOR_OF[here]
    return True


def test_every_folder_has_its_floor():
    rooms = {path.relative_to(PACKAGE).parent.parts for path in MODULES.values()} - {()}
    for folder in ("", "sbc", "memwalker"):
        files = (PACKAGE / folder).glob("[!_]*.py")
        rooms |= {path.relative_to(PACKAGE).with_suffix("").parts for path in files}
    assert rooms - set(FLOOR_OF) == set()


def test_imports_run_downward():
    upward = [f"{a} imports {b}" for a in GRAPH for b in GRAPH[a] if not runs_downward(a, b)]
    assert not upward, "\n".join(upward)


def test_no_imports_go_in_a_circle():
    try:
        TopologicalSorter(GRAPH).prepare()
    except CycleError as error:
        pytest.fail(" <- ".join(error.args[1]))


@pytest.mark.parametrize(
    "source",
    [
        "import sbc_lab.plot.bars",
        "import sbc_lab.plot.bars as bars",
        "import sbc_lab as lab",
        "from sbc_lab import plot",
        "from sbc_lab import MemWalker",
        "from sbc_lab.plot.bars import scores",
        "from ...plot import bars",
        "from ..predictor import SBC",
        "def later():\n    from sbc_lab import plot",
        "import_module('sbc_lab.plot')",
        "importlib.import_module(f'sbc_lab.cli.{name}')",
        "__import__('sbc_lab.memwalker.walker')",
    ],
)
def test_an_upward_import_is_seen_in_every_form(source):
    (target,) = imported(source, "sbc_lab.sbc.corpus")
    assert not runs_downward("sbc_lab.sbc.corpus.store", target)


def test_no_two_classes_share_a_name():
    trees = (ast.parse(path.read_text("utf-8")) for path in MODULES.values())
    names = Counter(n.name for tree in trees for n in tree.body if isinstance(n, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
