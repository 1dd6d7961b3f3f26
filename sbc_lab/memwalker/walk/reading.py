"""One reading of a guided walk, and the steps that show how its passages were gathered."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from sbc_lab.memwalker.readers.base import Decision
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.walk.gathering import gather
from sbc_lab.memwalker.walk.trail import Finding, Trail


def read_leads(trail: Trail, leads: Sequence[Passage]) -> Finding:
    """Have as many leads read together as the window and the budget of steps allow."""
    trail.check_budget()
    for most in range(trail.reader.most_leads, 0, -1):
        if len(way := _way(trail, read := gather(trail, leads, most))) < trail.steps_left:
            break
    gathered = Finding(tuple(read), Decision("unreadable"))
    for here, there in pairwise(way):
        if trail.ranking.sources.get(there) == here:
            why = f"“{there.via}” leads to: {one_line(there)}"
            trail.record(gathered.stretch(here), "evidence", "link", why, there.leaf, there.via)
        else:
            why = f"The next lead is: {one_line(there)}"
            trail.record(gathered.stretch(here), "evidence", "gather", why, there.leaf)

    ask = partial(trail.reader.read, trail.query, read, trail.memory(read[0].leaf), "check")
    reply = Finding(tuple(read), ask(0))  # which says where the last of those steps goes
    if len(way) > 1:
        why = f"{len(set(way))} leads are read together."
        trail.record(reply.stretch(way[-1]), "evidence", "gather", why, reply.source.leaf)
    decision = trail.ask(reply.stretch(), lambda tried: ask(tried) if tried else reply.decision)
    _close_leaves(trail, reply)
    return trail.weigh(read, decision)


def one_line(lead: Passage) -> str:
    return " ".join(lead.marked.split())


def _way(trail: Trail, read: Sequence[Passage]) -> list[Passage]:
    """The leads in turn. A link is followed from its source, by going back there if need be."""
    way: list[Passage] = []
    for lead in (passage for passage in read if passage.mark):
        source = trail.ranking.sources.get(lead)
        if source in way[:-1] and source != way[-1]:
            way.append(way[way.index(source)])
        way.append(lead)
    return way


def _close_leaves(trail: Trail, finding: Finding) -> None:
    """A leaf that was read whole, but for its heading, is not offered again."""
    layout = trail.tree.index.layout
    for stretch in map(finding.stretch, finding.read):
        own = (layout.leaf_of == stretch.leaf) & (layout.passage_of >= 0)
        units = layout.units_in(stretch)
        trail.open[stretch.leaf] &= own[units.start : units.stop].sum() < own.sum()
