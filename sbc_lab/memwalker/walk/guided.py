"""The guided walk: the search leads the way down, and the reader reads what the walk gathers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NoReturn

from sbc_lab.memwalker.readers.base import Branch, Decision
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.search.ranking import LEADS
from sbc_lab.memwalker.tree.memory_tree import Node
from sbc_lab.memwalker.walk.gathering import gather
from sbc_lab.memwalker.walk.paper import choose, walk_by_summaries
from sbc_lab.memwalker.walk.result import FAINT, WEAK, Action
from sbc_lab.memwalker.walk.trail import Finding, Trail, WalkEnded

_ROUNDS = 3  # readings, not counting those that the reader asks for
_CLOSE = 1.0  # points between two leads, within which a steering model is asked
_LOOKED_FOR = 3  # leads taken for what a reader asks to look for


def walk_by_leads(trail: Trail) -> NoReturn:
    node, unread = _descend(trail)
    rounds = 0
    while unread:
        finding = _gather_and_read(trail, unread)
        decision, place = finding.decision, finding.stretch()
        if decision.gives_up:
            raise trail.give_up(place, decision)
        unread = [lead for lead in unread if not any(map(lead.overlaps, finding.read))]
        looked_for = _look_for(trail, decision.look_for, finding)
        unread = looked_for + [lead for lead in unread if lead not in looked_for]
        rounds += not looked_for

        is_good = decision.action == "answer" and bool(
            finding.confidence >= FAINT or trail.query.options
        )
        is_best = is_good and not (trail.held and trail.held.confidence >= finding.confidence)
        best = max(found.confidence for found in (finding, trail.held or finding))
        # Nothing more is read once the leads that are left are less likely than what it has.
        left = min(WEAK, sum(map(trail.ranking.chance, unread)))
        is_last = rounds == _ROUNDS or (decision.answer is not None and best >= left)
        is_last |= decision.action == "answer" and decision.doubt is None
        if is_best and (is_last or trail.steps_left <= 2):
            trail.record(place, "reader", "answer", decision)
            raise WalkEnded("answered", finding)
        if is_best:
            trail.held = finding
        elif decision.answer is not None:
            trail.refused.append(finding)

        node = trail.tree.nodes[place.leaf]
        if is_last or not (unread or trail.reader.wanders):
            target = trail.held.source.leaf if trail.held else None
        else:
            target = unread[0].leaf if unread else node.parent
        trail.record(place, "reader", "hold" if is_best else "back", _explained(finding), target)
        if is_last or target is None:
            raise WalkEnded("not_found")
        node = trail.tree.nodes[target]
    if trail.reader.wanders:
        walk_by_summaries(trail, node)
    trail.record(node, "rule", "back", "No passage has a word of the question.")
    raise WalkEnded("not_found")


def _descend(trail: Trail) -> tuple[Node, list[Passage]]:
    """Down to the best lead's leaf. Returns where it stopped, and the leads in the order to read."""
    node, leads = trail.tree.root, trail.leads
    while leads and node.children:
        trail.check_budget()
        children = [trail.tree.nodes[child] for child in node.children]
        best = {c: lead for lead in reversed(leads) for c in children if lead.leaf in c.leaves}
        children = sorted(best, key=lambda child: leads.index(best[child]))
        scores = [best[child].score for child in children]
        if not children:  # the reader has turned back from every lead under it
            trail.record(node, "rule", "back", "No lead is left here.", node.parent)
            node = trail.tree.ancestors(node.id)[-1]
        elif trail.reader.steer and len(scores) > 1 and scores[0] - scores[1] < _CLOSE:
            shown = [Branch(c.titled_summary, best[c].score, _sentence(best[c])) for c in children]
            node = choose(trail, node, children, shown)
            leads = [lead for lead in leads if trail.open[lead.leaf]]
        else:
            why = f"The best lead is: {_sentence(best[children[0]])}"
            trail.record(node, "evidence", "descend", why, children[0].id)
            node = children[0]
    first = [lead for lead in leads if lead.leaf == node.id][:1]
    return node, first + [lead for lead in leads if lead not in first]


def _gather_and_read(trail: Trail, unread: Sequence[Passage]) -> Finding:
    """A step to each lead that is gathered, and one from the last to where the answer was found."""
    trail.check_budget()
    most = trail.reader.most_leads
    while len(way := _way(trail, read := gather(trail, unread, most))) > max(
        1, trail.steps_left - 1
    ):
        most -= 1
    ask = partial(trail.reader.read, trail.query, read, trail.memory(read[0].leaf), "check")
    gathered = Finding(tuple(read), Decision("unreadable"))
    for here, there in pairwise(way):
        via = there.via if trail.ranking.sources.get(there) == here else ""
        why = f"“{via}” leads to: " if via else "The next lead is: "
        action: Action = "link" if via else "gather"
        trail.record(
            gathered.stretch(here), "evidence", action, why + _sentence(there), there.leaf, via
        )
    reply = Finding(tuple(read), ask(0))
    if len(way) > 1:
        why = f"{len(set(way))} leads are read together."
        trail.record(reply.stretch(way[-1]), "evidence", "gather", why, reply.source.leaf)
    decision = trail.ask(reply.stretch(), lambda tried: ask(tried) if tried else reply.decision)
    _close_leaves(trail, reply)
    return trail.weigh(read, decision)


def _way(trail: Trail, read: Sequence[Passage]) -> list[Passage]:
    """The leads in turn. A link is followed from its source, by going back there if need be."""
    way: list[Passage] = []
    for lead in (passage for passage in read if passage.mark):
        source = trail.ranking.sources.get(lead)
        way += [*(earlier for earlier in way[:-1] if earlier == source != way[-1])][:1] + [lead]
    return way


def _close_leaves(trail: Trail, finding: Finding) -> None:
    """A leaf that was read whole, but for its heading, is not offered again."""
    layout = trail.tree.index.layout
    for stretch in map(finding.stretch, finding.read):
        own = (layout.leaf_of == stretch.leaf) & (layout.passage_of >= 0)
        units = layout.units_in(stretch)
        trail.open[stretch.leaf] &= own[units.start : units.stop].sum() < own.sum()


def _look_for(trail: Trail, words: str, finding: Finding) -> list[Passage]:
    """The lead that the reader has, then the best new ones for what it asked to look for."""
    if not words.strip():
        return []
    first, sought = finding.read[0], trail.ranking.for_words(words).leads
    new = [p for p in sought if trail.open[p.leaf] and not any(map(p.overlaps, finding.read))]
    found = [replace(lead, score=first.score, via=words) for lead in new[:_LOOKED_FOR]]
    trail.ranking.sources |= dict.fromkeys(found, first)
    best, *others = (
        lead for lead in trail.leads if not any(map(lead.overlaps, found)) or lead is trail.leads[0]
    )
    trail.leads = [best, *(replace(lead, score=best.score) for lead in found), *others][:LEADS]
    return [first, *found] if found else []


def _explained(finding: Finding) -> Decision:
    """The reader's decision, with the walk's reason if it turns the answer down as too faint."""
    decision = finding.decision
    if decision.action != "answer" or finding.confidence >= FAINT:
        return decision
    why = f"The chance that this answer is right is only {finding.confidence:.0%}."
    return replace(decision, reasoning=f"{decision.reasoning} {why}".strip())


def _sentence(lead: Passage) -> str:
    return " ".join(lead.marked.split())
