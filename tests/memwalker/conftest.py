from pathlib import Path

import pytest

import sbc_lab as lab
from sbc_lab.text.sections import Heading, sections_under

REPORTS = Path(__file__).parents[2] / "data" / "reports"
ROOMS = [
    "The kitchen holds a copper kettle.",
    "The cellar holds eleven barrels of cider.",
    "The attic holds a broken telescope.",
    "The garden holds a marble sundial.",
    "The stable holds a grey mare.",
    "The library holds an ancient atlas.",
    "The chapel holds a silver bell.",
    "The tower holds a rusty cannon.",
    "The dairy holds a wooden churn.",
]
HOUSE = lab.Document("house", "\n\n".join(ROOMS))
BUILT, FOUNDED = "The Petrel was built at Tarn Holm.", "Ines Varga founded Tarn Holm in 1902."
LOG = {
    "Boats": f"{BUILT} She carries coal.",
    **{f"Room {number}": room for number, room in enumerate(ROOMS)},
    "Gull Quay": "It opens at dawn. Its keeper is Odo Brandt.",
    "People": FOUNDED,
    "Cargo": "The Skua unloads at Gull Quay.",
    "Tolls": "| Vessel | Toll |\n| Skua | 7 |\n| Fulmar | 12 |",
    "Mooring": "Take these along:\n\n• a fender\n• two lines\n• a boathook",
}


def sectioned(parts, name="log"):
    text, headings = "", []
    for title, body in parts.items():
        headings.append(Heading(title, 1, len(text), len(text) + len(title)))
        text += f"{title}\n\n{body}\n\n"
    return lab.Document(name, text, sections=sections_under(headings, len(text)))


def ask(text, question, *, options=None, **search):
    walker = lab.MemWalker(**search)
    return walker.ask(walker.build(text), question, options=options)


@pytest.fixture
def tree():
    """Leaves 0 to 8 are the rooms, nodes 9 to 11 hold three each, and 12 is the root."""
    from sbc_lab.memwalker.tree.memory_tree import MemoryTree

    cut = lab.MemWalker().build(HOUSE, segment_tokens=8, max_children=3)
    groups = [node.children for node in cut.nodes[9:]]
    return MemoryTree([HOUSE], cut.leaves, groups, [f"summary-{n}." for n in range(13)], "test")


@pytest.fixture(scope="session")
def reports():
    """The sample annual reports: boatyard.pdf, cannery.pdf and ferries.pdf."""
    return lab.MemWalker().build(REPORTS)
