"""The paper's walk: the reader chooses each branch by the summaries, and reads each leaf."""

from collections.abc import Sequence
from functools import partial
from typing import NoReturn

from sbc_lab.memwalker.readers.base import Branch, Decision
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.tree.memory_tree import Node
from sbc_lab.memwalker.walk.gathering import leaf_parts
from sbc_lab.memwalker.walk.result import Decider
from sbc_lab.memwalker.walk.trail import Trail, WalkEnded


def walk_by_summaries(trail: Trail, node: Node) -> NoReturn:
    while True:
        trail.check_budget()
        node = _triage(trail, node) if node.children else _read_leaf(trail, node)


def _triage(trail: Trail, node: Node) -> Node:
    children = [trail.tree.nodes[child] for child in node.children]
    children = [c for c in children if trail.open[c.leaves.start : c.leaves.stop].any()]
    if not children:
        return _back(trail, node, "rule", "Every child has been tried.")
    if len(children) == 1 and node.parent is None:
        trail.record(node, "rule", "descend", "One child is left.", children[0].id)
        return children[0]
    return choose(trail, node, children, [Branch(child.titled_summary) for child in children])


def choose(trail: Trail, node: Node, children: Sequence[Node], shown: Sequence[Branch]) -> Node:
    """The reader picks one of some children, or goes back."""
    can_go_back = node.parent is not None
    decision = trail.ask(node, partial(trail.reader.triage, trail.query, shown, can_go_back))
    if decision.choice is None:
        return _back(trail, node, "reader", decision)
    trail.record(node, "reader", "descend", decision, children[decision.choice].id)
    return children[decision.choice]


def _read_leaf(trail: Trail, leaf: Node) -> Node:
    """In parts, if the question leaves too little room for all of it."""
    memory = [*trail.memory(leaf.id), *[leaf.summary] * trail.rules.working_memory]
    for part in (parts := leaf_parts(trail, leaf.id)):
        read = partial(trail.reader.read, trail.query, [part], memory, "explore")
        decision = trail.ask(part, read)
        if decision.action == "answer":
            trail.record(part, "reader", "answer", decision)
            raise WalkEnded("answered", trail.weigh([part], decision))
        if decision.gives_up:
            raise trail.give_up(part, decision)
        if decision.answer is not None:
            trail.refused.append(trail.weigh([part], decision))
        if part is parts[-1]:
            return _back(trail, leaf, "reader", decision, part)
        trail.record(part, "reader", "read_on", decision, leaf.id)
    return _back(trail, leaf, "rule", "The leaf is blank.")


def _back(
    trail: Trail, node: Node, by: Decider, why: Decision | str, read: Passage | None = None
) -> Node:
    """Close a node, so that it is not offered again, and go to its parent."""
    trail.open[node.leaves.start : node.leaves.stop] = False
    trail.record(read or node, by, "back", why, node.parent)
    if node.parent is None:
        raise WalkEnded("not_found")
    return trail.tree.nodes[node.parent]
