"""The guided walk: the search leads the way down, and the reader reads what the walk gathers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NoReturn

from sbc_lab.memwalker.readers.base import Branch, Decision
from sbc_lab.memwalker.search.confidence import missing_words
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.search.ranking import LEADS
from sbc_lab.memwalker.tree.memory_tree import Node
from sbc_lab.memwalker.walk.paper import choose, walk_by_summaries
from sbc_lab.memwalker.walk.reading import one_line, read_leads
from sbc_lab.memwalker.walk.result import WEAK
from sbc_lab.memwalker.walk.trail import Finding, Trail, WalkEnded

_ROUNDS = 3  # readings, not counting those that the reader asks for
_FAINT = 0.2  # the confidence under which an answer is not given
_CLOSE = 1.0  # points between two leads, within which a steering model is asked
_LOOKED_FOR = 3  # leads taken for what a reader asks to look for


def walk_by_leads(trail: Trail) -> NoReturn:
    """Go down to the best lead, have it read with the next ones, and go on until one answers."""
    node, unread = _descend(trail)
    rounds_left = _ROUNDS
    while unread:
        finding = read_leads(trail, unread)
        decision, place = _judged(trail, finding), finding.stretch()
        if decision.gives_up:
            raise trail.give_up(place, decision)
        asked_for = _look_for(trail, finding)
        unread = [
            *asked_for,
            *(p for p in unread if not any(map(p.overlaps, (*finding.read, *asked_for)))),
        ]
        rounds_left -= not asked_for

        is_best = decision.action == "answer" and finding.beats(trail.held)
        is_last = not rounds_left or _is_settled(trail, finding, unread)
        if is_best and (is_last or trail.steps_left <= 2):
            trail.record(place, "reader", "answer", decision)
            raise WalkEnded("answered", finding)
        if is_best:
            trail.held = finding
        elif decision.answer is not None:
            trail.refused.append(finding)

        if is_last or not (unread or trail.reader.wanders):
            held = trail.held.source.leaf if trail.held else None
            trail.record(place, "reader", "back", decision, held)
            raise WalkEnded("not_found")  # unless an answer is held
        target = unread[0].leaf if unread else trail.tree.nodes[place.leaf].parent
        trail.record(place, "reader", "hold" if is_best else "back", decision, target)
        if target is None:
            raise WalkEnded("not_found")
        node = trail.tree.nodes[target]
    if trail.reader.wanders:
        walk_by_summaries(trail, node)
    trail.record(node, "rule", "back", "No passage has a word of the question.")
    raise WalkEnded("not_found")


def _judged(trail: Trail, finding: Finding) -> Decision:
    """The reader's decision, but with a faint answer turned down.

    A faint answer stands if there are options, one of which must be right, or if its passage has
    every word of the question: the text then does speak of the matter, if in many places.
    """
    decision = finding.decision
    if decision.action != "answer" or finding.confidence >= _FAINT or trail.query.options:
        return decision
    if trail.query.keywords and not missing_words(trail.ranking, [finding.source]):
        return decision
    why = f"The chance that this answer is right is only {finding.confidence:.0%}."
    return replace(decision, action="back", reasoning=f"{decision.reasoning} {why}".strip())


def _is_settled(trail: Trail, finding: Finding, unread: Sequence[Passage]) -> bool:
    """Whether to read no more. A reader that tells no doubt is taken at its word."""
    if finding.decision.doubt is None:
        return finding.decision.action == "answer"
    best = max(finding.confidence, trail.held.confidence if trail.held else 0.0)
    return best >= min(WEAK, sum(map(trail.ranking.chance, unread)))


def _descend(trail: Trail) -> tuple[Node, list[Passage]]:
    """Down to the best lead's leaf. Returns that node, and the leads in the order to read."""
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
            shown = [Branch(c.titled_summary, best[c].score, one_line(best[c])) for c in children]
            node = choose(trail, node, children, shown)
            leads = [lead for lead in leads if trail.open[lead.leaf]]
        else:
            why = f"The best lead is: {one_line(best[children[0]])}"
            trail.record(node, "evidence", "descend", why, children[0].id)
            node = children[0]
    first = [lead for lead in leads if lead.leaf == node.id][:1]
    return node, first + [lead for lead in leads if lead not in first]


def _look_for(trail: Trail, finding: Finding) -> list[Passage]:
    """If the reader names something to look for: the lead that it has, then the best new ones."""
    if not (words := finding.decision.look_for.strip()):
        return []
    first, (best, *others) = finding.read[0], trail.leads
    sought = trail.ranking.for_words(words).leads
    new = [p for p in sought if trail.open[p.leaf] and not any(map(p.overlaps, finding.read))]
    found = [replace(lead, score=best.score, via=words) for lead in new[:_LOOKED_FOR]]
    trail.ranking.sources |= dict.fromkeys(found, first)
    trail.leads = [best, *found, *(p for p in others if not any(map(p.overlaps, found)))][:LEADS]
    return [first, *found] if found else []
