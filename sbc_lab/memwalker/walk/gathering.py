"""Choosing what a reader sees at once, so that it fits the window."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sbc_lab.memwalker.readers.base import joined
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.walk.trail import Trail
from sbc_lab.text.segments import segments, trimmed

_LONGEST = 2400  # tokens; a wider window is not filled with ever weaker leads
_BEHIND = 5.0  # points behind the best, from which a lead is read only if it adds something


def gather(trail: Trail, leads: Sequence[Passage], most: int) -> list[Passage]:
    """At most `most` of the leads, in order, then as much of the text beside them as fits."""
    gathered, room = [_cut_to_fit(trail, leads[0])], min(trail.room, _LONGEST)

    def add(passage: Passage) -> None:
        fits = trail.reader.count_tokens(joined([*gathered, passage])) <= room
        if fits and not any(map(passage.overlaps, gathered)):
            gathered.append(passage)

    for lead in leads[1 : min(most, trail.reader.most_leads)]:
        held = trail.query.held_in(joined(gathered))
        adds = set(trail.query.held_in(joined([lead]))).difference(held)
        if lead.via or adds or lead.score > leads[0].score - _BEHIND:
            add(lead)
    for lead in list(gathered):
        for beside in _rest_of_leaf(trail, lead, gathered):
            add(beside)
    return gathered


def _rest_of_leaf(trail: Trail, lead: Passage, taken: Sequence[Passage]) -> Iterator[Passage]:
    """The text after a lead and the text before it, up to its leaf's ends or another passage."""
    layout = trail.tree.index.layout
    own = layout.units_in(lead)
    for unit, step in ((own.stop, 1), (own.start - 1, -1)):
        run = []
        while 0 <= unit < len(layout.units) and layout.leaf_of[unit] == lead.leaf:
            is_taken = any(map(layout.passage(range(unit, unit + 1)).overlaps, taken))
            if is_taken or layout.passage_of[unit] < 0:
                break
            run.append(unit)
            unit += step
        if run:
            yield layout.passage(range(min(run), max(run) + 1))


def _cut_to_fit(trail: Trail, lead: Passage) -> Passage:
    """The lead, or else its mark, or else the part of that which has most of the question."""
    assert lead.mark
    marked = replace(lead, titles=()).part(*lead.mark)
    for passage in (lead, marked):
        if trail.reader.count_tokens(joined([passage])) <= trail.room:
            return passage
    best = max(_parts(trail, marked, trail.room), key=lambda part: trail.query.weight_in(part.text))
    return replace(best, mark=best.span)


def leaf_parts(trail: Trail, leaf: int) -> list[Passage]:
    """A leaf's text in parts that fit beside the question, with their titles if there is room."""
    layout, whole, count = (
        trail.tree.index.layout,
        trail.whole_leaf(leaf),
        trail.reader.count_tokens,
    )

    def titled(part: Passage) -> Passage:
        return replace(part, titles=layout.passage(layout.units_in(part)).titles)

    titles = count("\n".join(titled(whole).titles))
    room = max(trail.room - titles - 1, trail.room // 2) if titles else trail.room
    parts = _parts(trail, whole, room)
    return [titled(part) if count(joined([titled(part)])) <= trail.room else part for part in parts]


def _parts(trail: Trail, passage: Passage, room: int) -> list[Passage]:
    text, count = passage.text, trail.reader.count_tokens
    spans = [(0, len(text))] if count(text) <= room else segments(text, room, count)
    kept = (trimmed(text, *span) for span in spans if text[slice(*span)].strip())
    return [passage.part(passage.start + start, passage.start + end) for start, end in kept]
