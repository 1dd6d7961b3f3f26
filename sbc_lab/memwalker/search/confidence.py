"""The chance that a passage holds the answer, and which of the question's words it lacks."""

from collections.abc import Iterable, Sequence
from itertools import compress

from sbc_lab.memwalker.search.features import FEATURES, measure
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.search.ranking import Ranking
from sbc_lab.memwalker.search.weights import WEIGHTS, chance, log_odds


def confidence(ranking: Ranking, passage: Passage) -> float:
    """Unlike a ranking's chances, this allows that the text may not hold the answer at all."""
    if not (ranking.query.weights and ranking.chance(passage)):
        return 0.0
    if ranking.reranks:
        return chance("sure_with_reranker", reranked_features(ranking, passage))
    return _without_reranker(ranking, passage)


def _without_reranker(ranking: Ranking, passage: Passage) -> float:
    model = f"sure_by_{ranking.method}"
    return chance(model, confidence_features(ranking, passage, WEIGHTS[model]))


def confidence_features(
    ranking: Ranking, passage: Passage, names: Iterable[str]
) -> dict[str, float]:
    """The features of the passage's likeliest unit, and how far it stands out from the rest."""
    unit = _likeliest_unit(ranking, passage)
    c = ranking.candidates
    own = measure(c, (name for name in names if name in FEATURES))
    found = {name: float(values[c.units == unit][0]) for name, values in own.items()}
    return found | {"chance": ranking.chance(passage)}


def reranked_features(ranking: Ranking, passage: Passage) -> dict[str, float]:
    own = ranking.index.layout.passage_of[_likeliest_unit(ranking, passage)]
    scores = ranking.rerank_features["reranker"]
    score = scores[ranking.candidates.passages == own].max(initial=scores.min())
    return {"search": log_odds(_without_reranker(ranking, passage)), "reranker": float(score)}


def _likeliest_unit(ranking: Ranking, passage: Passage) -> int:
    layout = ranking.index.layout
    units = [unit for unit in layout.units_in(passage) if layout.passage_of[unit] >= 0]
    return max(units, key=ranking.chances.__getitem__)


def count_rivals(ranking: Ranking, passages: Sequence[Passage]) -> int:
    """The other leads that are at least half as likely as the likeliest of some passages."""
    least = max(map(ranking.chance, passages)) / 2
    others = (lead for lead in ranking.leads if not any(map(lead.overlaps, passages)))
    return sum(ranking.chance(lead) >= least > 0 for lead in others)


def missing_words(ranking: Ranking, passages: Sequence[Passage]) -> tuple[str, ...]:
    """The question's keywords, as typed, that are neither in some passages nor over them."""
    layout = ranking.index.layout
    texts = [text for p in passages for text in (p.text, *p.titles)]
    texts += [title for p in passages for title in layout.sections_over(layout.units_in(p).start)]
    held = set(ranking.query.held_in("\n".join(texts)))
    return _as_typed(ranking, ranking.query.keywords.keys() - held)


def absent_words(ranking: Ranking) -> tuple[str, ...]:
    """Those that stand nowhere in the text."""
    return _as_typed(ranking, set(compress(ranking.asked.stems, ranking.asked.nowhere)))


def _as_typed(ranking: Ranking, stems: set[str]) -> tuple[str, ...]:
    """A word of several terms, such as "sessionTimeout", is named if its first is lacking."""
    first_term = {word: stem for stem, word in reversed(ranking.query.keywords.items())}
    return tuple(w for s, w in ranking.query.keywords.items() if s in stems and first_term[w] == s)
