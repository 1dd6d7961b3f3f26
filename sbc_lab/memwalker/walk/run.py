"""One walk from start to end: its strategy, any guess, and its result."""

from itertools import chain

import numpy as np

from sbc_lab.memwalker.readers.base import Decision, merged
from sbc_lab.memwalker.search.confidence import absent_words, count_rivals, missing_words
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.walk.gathering import gather, leaf_parts
from sbc_lab.memwalker.walk.guided import walk_by_leads
from sbc_lab.memwalker.walk.paper import walk_by_summaries
from sbc_lab.memwalker.walk.result import Action, Outcome, Walk
from sbc_lab.memwalker.walk.trail import TRIES, Finding, Trail, WalkEnded

_GUESSED = 0.49  # the most confidence in a guess, which is always weak


def run_walk(trail: Trail, search: str) -> Walk:
    """`search` says in words how the leads were found."""
    try:
        if trail.rules.strategy == "guided":
            walk_by_leads(trail)
        if not (trail.reader.wanders or trail.ranking.asked.bm25.any()):
            trail.record(trail.tree.root, "rule", "back", "No passage has a word of the question.")
            raise WalkEnded("not_found")
        walk_by_summaries(trail, trail.tree.root)
    except WalkEnded as end:
        outcome, finding = end.outcome, end.finding
    if finding is None and trail.held:
        outcome, finding = "answered", trail.held
        _settle(trail, finding, "answer", "No other lead gave a better answer than the one held.")
    if finding is None and trail.rules.guess and (finding := _guess(trail)):
        outcome = "guessed"
    return _result(trail, outcome, finding, search)


def _guess(trail: Trail) -> Finding | None:
    """The best answer that was turned down, or else one forced from the likeliest text."""
    if trail.refused:
        finding = max(trail.refused, key=lambda refused: refused.confidence)
        _settle(trail, finding, "guess", "The least doubtful of the answers that were turned down.")
        return finding
    read = _likeliest(trail)
    for attempt in range(TRIES if read else 0):
        reply = trail.reader.read(trail.query, read, trail.memory(read[0].leaf), "force", attempt)
        finding = trail.weigh(read, reply)
        action: Action = "guess" if reply.action == "answer" else "unreadable"
        trail.record(finding.stretch(), "reader", action, reply)
        if action == "guess":
            return finding
    return None


def _likeliest(trail: Trail) -> list[Passage]:
    """A guided walk's best leads; or else the first leaf that was read, or that may be."""
    if trail.rules.strategy == "guided" and trail.leads:
        return gather(trail, trail.leads, len(trail.leads))
    read = [step.node for step in trail.steps if step.start is not None]
    leaves = chain(read, np.flatnonzero(trail.allowed).tolist())
    return next((parts[:1] for leaf in leaves if (parts := leaf_parts(trail, leaf))), [])


def _settle(trail: Trail, finding: Finding, action: Action, why: str) -> None:
    said = finding.decision
    kept = Decision("answer", answer=said.answer, doubt=said.doubt, reasoning=why)
    trail.record(finding.stretch(), "rule", action, kept)


def _cited(trail: Trail, finding: Finding) -> list[Passage]:
    """Where the answer stands, or all that was read if it is in other words.

    A model quotes only the last hop, so the passage that linked to that one is cited too.
    """
    cited = list(finding.decision.cited)
    source = trail.ranking.sources.get(cited[0]) if cited else None
    hop = [passage for passage in finding.read if passage == source and passage not in cited]
    return cited + hop or [p for p in finding.read if p.mark] or list(finding.read)


def _result(trail: Trail, outcome: Outcome, finding: Finding | None, search: str) -> Walk:
    cited = _cited(trail, finding) if finding else []
    confidence = finding.confidence if finding else 0.0
    return Walk(
        question=trail.query.text,
        options=trail.query.options,
        strategy=trail.rules.strategy,
        reader=trail.reader.name,
        outcome=outcome,
        answer=finding.decision.answer if finding else None,
        choice=finding.decision.choice if finding else None,
        passages=tuple(cited),
        tree=trail.tree,
        trail=tuple(trail.steps),
        ranking=tuple(trail.leads),
        shown=tuple(merged(finding.read)) if finding else (),
        confidence=min(confidence, _GUESSED) if outcome == "guessed" else confidence,
        missing=missing_words(trail.ranking, cited or trail.leads[:1]),
        absent=absent_words(trail.ranking),
        rivals=count_rivals(trail.ranking, cited) if cited else 0,
        filtered=trail.filtered,
        remark=trail.remark,
        search=search,
    )
