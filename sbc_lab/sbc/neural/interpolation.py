"""The rule of a mix: `weight` × a counting rule's probabilities + (1 − `weight`) × a network's.

The weight is a constant, or comes from a `Gate` that looks at the evidence for each prediction:
the longest match in the corpus, how sure the two sides are, and whether they agree.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sbc_lab.common.arrays import Floats, Ints, slices
from sbc_lab.common.errors import InputError
from sbc_lab.sbc.corpus.search import LongestMatch, Matches, Queries
from sbc_lab.sbc.evaluation.evaluate import follower_counts
from sbc_lab.sbc.geometry.ranking import best_of_entries, best_of_rows
from sbc_lab.sbc.neural.network import Network
from sbc_lab.sbc.rules.base import Answers, Batch, Rule, Scores
from sbc_lab.sbc.rules.blend.gate import Gate, Situations
from sbc_lab.sbc.rules.engine import Candidates, Engine
from sbc_lab.sbc.rules.vote import Vote

LONGEST = 32  # words of a match that the gate counts
UNTUNED = 0.2  # the weight that the gate starts from
SHORTLIST = 2.4  # for each best token that is wanted, each side names so many
ROWS_AT_ONCE = 32  # the network's rows are searched in copies, and a small one stays in the cache
FLOOR = 1e-4  # added to a probability before the gate takes its logarithm


class VoteShares(Vote):
    """Each candidate's share of the votes: infini-gram's estimate, if the match is the longest."""

    @cached_property
    def _ids(self) -> Ints:
        """Each entry's id in the corpus; the last is for entry -1."""
        knowledge = self.engine.knowledge
        return np.append(knowledge.encode(self.engine.dictionary.words), knowledge.unknown)

    def scores(self, candidates: Candidates) -> Scores:
        return Scores(super().scores(candidates).values / max(candidates.found.count, 1))

    def answer(self, batch: Batch) -> Answers:
        if batch.truth is None:
            return super().answer(batch)
        counts, _ = follower_counts(batch.matches, self._ids[batch.truth])
        shares = (counts.T / np.maximum(batch.matches.sizes, 1)).T
        return Answers(super().answer(batch).best, shares)


class Shortlist(NamedTuple):
    """For each query, a row of tokens (-1: none) with what each side gives them.

    A row holds the true token, the counting rule's best and then as many of the network's best.
    """

    tokens: Ints
    counted: Floats
    neural: Floats
    most_counted: Floats  # the most that the counting rule can give a token that is not listed
    situations: Situations


class Interpolation(Rule):
    """Its dictionary is the network's, so a token that the corpus lacks still has a probability."""

    name = "mix"
    reason = "is the likeliest in the mix"
    needs_match = False
    scores_are_weights = True

    def __init__(self, counting: Rule, network: Network, weight: float | Gate) -> None:
        super().__init__(Engine(network.dictionary, counting.engine.knowledge))
        if isinstance(counting, Vote):
            counting = VoteShares(self.engine)
        self.counting, self.network, self.weight = counting, network, weight
        theirs = counting.engine.dictionary
        # Both end in -1, which entry -1 reads.
        self._tokens = np.append(network.dictionary.encode(theirs.words), -1)
        self._entries = np.append(theirs.encode(network.dictionary.words), -1)
        if (self._tokens[:-1] < 0).any():
            raise InputError(
                f"the SBC's dictionary has words that are not tokens of {network.model.name}: "
                "use None or Dictionary.from_corpus(corpus)"
            )

    def scores(self, candidates: Candidates) -> Scores:
        found, knowledge = candidates.found, self.engine.knowledge
        neural = self.network.log_probabilities(found.query)
        queries = Queries.of(knowledge, found.query, [len(found.query)])
        batch = Batch(queries, found.window, Matches.find(knowledge, queries, found.window), 0)
        (weight,) = self._weights(self._shortlist(batch, [(slice(1), neural[None])], 1))
        parts = self._parts(found, neural, weight)
        return Scores(parts["sbc"] + parts["neural"], parts=parts)

    def answer(self, batch: Batch) -> Answers:
        shortlist = self._shortlist(
            batch, self._strides(batch), max(round(SHORTLIST * batch.top), 1)
        )
        queries, weights = batch.queries, self._weights(shortlist)
        mixed = weights[:, None] * shortlist.counted + (1 - weights[:, None]) * shortlist.neural
        best, unsure = _best_listed(shortlist, mixed, weights, batch.top)
        for row in unsure:  # rare, so every token is scored
            query = queries.words[queries.start[row] : queries.stop[row]]
            found = LongestMatch(self.engine.knowledge, query, batch.window)
            parts = self._parts(found, self.network.log_probabilities(query), weights[row])
            best[row] = Scores(parts["sbc"] + parts["neural"]).best(batch.top)
        return Answers(best, mixed[:, 0])

    def fit(self, batch: Batch) -> None:
        """Make the weight the gate under which the true tokens are likeliest."""
        listed = self._shortlist(batch, self._strides(batch), 1)
        given = np.column_stack([listed.counted[:, 0], listed.neural[:, 0]])
        self.weight = Gate.fit(listed.situations, given)

    def _strides(self, batch: Batch) -> Iterator[tuple[slice, np.ndarray]]:
        queries, first = batch.queries, int(batch.queries.start[0])
        ids = self.network.encode(queries.words[first : queries.stop[-1] + 1])
        return self.network.strides(ids, queries.start - first, queries.stop - first)

    def _shortlist(
        self, batch: Batch, strides: Iterable[tuple[slice, np.ndarray]], size: int
    ) -> Shortlist:
        """Each side's best `size` tokens. `strides` has the network's log-probabilities."""
        entries = self.counting.answer(batch._replace(top=size, truth=None)).best
        ours, theirs = slice(1, 1 + size), slice(1 + size, None)
        tokens = np.full((len(entries), 1 + 2 * size), -1)
        if batch.truth is not None:
            tokens[:, 0] = batch.truth
        # An entry past the dictionary is a word that `blend` copied, which we leave to the network.
        tokens[:, ours] = self._tokens[np.minimum(entries, len(self._tokens) - 1)]
        logarithms = np.empty(tokens.shape)
        for part, rows in strides:
            for some in slices(len(rows), ROWS_AT_ONCE):
                block = rows[some].copy()
                tokens[part][some, theirs] = best_of_rows(block, np.zeros(len(block)), size)
            logarithms[part] = np.take_along_axis(rows, tokens[part], axis=1)
        asked = self._entries[tokens]
        given = self.counting.answer(batch._replace(top=0, truth=asked)).probability
        if given is None:
            raise InputError(f"the rule {self.counting.name} has stopped giving probabilities")
        counted, neural = given * (asked >= 0), np.exp(logarithms) * (tokens >= 0)
        least = counted[:, ours].min(axis=1, where=tokens[:, ours] >= 0, initial=1.0)
        favourites = [ours.start, theirs.start]
        features = self._evidence(batch.queries, counted[:, favourites], neural[:, favourites])
        guesses = np.where(entries[:, :1] >= 0, [UNTUNED, 1 - UNTUNED], [0, 1])
        situations = Situations(features, guesses)
        return Shortlist(tokens, counted, neural, least * (entries[:, -1] >= 0), situations)

    def _evidence(self, queries: Queries, counted: Floats, neural: Floats) -> Floats:
        """What the gate sees: the longest match, and what each side gives both favourites."""
        matches = Matches.find(self.engine.knowledge, queries, LONGEST)
        _, kinds = follower_counts(matches, np.zeros_like(matches.k))
        length = np.log1p(matches.k)
        match = [length, np.log1p(matches.sizes), np.log1p(kinds), matches.sizes == 1]
        chances = np.hstack([counted, neural])
        return np.column_stack([*match, length * (kinds == 1), chances, np.log(chances + FLOOR)])

    def _weights(self, shortlist: Shortlist) -> Floats:
        """The counting rule's weight, which is 0 wherever it has nothing to say."""
        if isinstance(self.weight, Gate):
            return self.weight.weights(shortlist.situations)[:, 0]
        return np.where(shortlist.situations.guesses[:, 0] > 0, self.weight, 0.0)

    def _parts(self, found: LongestMatch, neural: np.ndarray, weight: float) -> dict[str, Floats]:
        """Each side's part of every token's probability, for one query."""
        counted, engine = np.zeros(len(neural)), self.counting.engine
        if weight:
            scores = self.counting.scores(Candidates(engine, found, engine.dictionary))
            known = scores.values[: len(engine.dictionary)]
            counted[self._tokens[:-1]] = known / known.sum()
        return {"sbc": weight * counted, "neural": (1 - weight) * np.exp(neural.astype(float))}


def _best_listed(listed: Shortlist, mixed: Floats, weights: Floats, top: int) -> tuple[Ints, Ints]:
    """Each query's best tokens among those listed, and the queries where another might beat them.

    A token on neither side's list gets no more from either than the last on that list.
    """
    rows, columns = np.nonzero(listed.tokens >= 0)
    tolerance = np.zeros(len(mixed))
    best = best_of_entries(rows, listed.tokens[rows, columns], mixed[rows, columns], tolerance, top)
    if not top:
        return best, rows[:0]
    ceiling = weights * listed.most_counted + (1 - weights) * listed.neural[:, -1]
    last = mixed.max(axis=1, where=listed.tokens == best[:, -1:], initial=0.0)
    return best, np.flatnonzero(last < ceiling)
