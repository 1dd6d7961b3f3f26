"""What the search measures of each unit: a name, and a small function of the candidates.

A feature says nothing of its own importance. That is in `weights.toml`, which also says which
features are used with an encoder and which without.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import compress, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbc_lab.memwalker.search.candidates import CandidateUnits
from sbc_lab.memwalker.search.english import (
    ASKS_WHAT,
    CROSS_REFERENCE,
    LOOKS_LIKE,
    PAGE_COLUMN,
    REFERENCE_TITLE,
)
from sbc_lab.memwalker.search.terms import NOT, is_content, terms, typed_as_name

Values = NDArray[Any]  # one for each unit
FEATURES: dict[str, Callable[[CandidateUnits], Values]] = {}


def feature(function: Callable[[CandidateUnits], Values]) -> Callable[[CandidateUnits], Values]:
    FEATURES[function.__name__] = function
    return function


def measure(c: CandidateUnits, names: Iterable[str]) -> dict[str, Values]:
    return {name: np.asarray(FEATURES[name](c), float) for name in names}


# The question's words. Most of these are a share of the question's weight, from 0 to 1.


@feature
def words_in_unit(c: CandidateUnits) -> Values:
    return c.asked.shares @ c.in_unit


@feature
def words_in_context(c: CandidateUnits) -> Values:
    return c.asked.shares @ c.in_context


@feature
def words_in_leaf(c: CandidateUnits) -> Values:
    return c.asked.shares @ c.in_leaf


@feature
def words_in_titles(c: CandidateUnits) -> Values:
    return c.asked.shares @ c.in_titles


@feature
def rare_phrase(c: CandidateUnits) -> Values:
    """A pair of the question's keywords that the unit has side by side."""
    pairs = pairwise(terms(c.query.text))
    return _rarest(c, (pair for pair in pairs if all(map(is_content, pair))))


@feature
def rare_number(c: CandidateUnits) -> Values:
    """A number or code of the question, such as "L204", that the unit has."""
    return _rarest(c, ([stem] for stem in compress(c.asked.stems, _numbers(c))))


def _rarest(c: CandidateUnits, phrases: Iterable[Sequence[str]]) -> Values:
    """1 if the unit has a phrase that stands nowhere else, 1/2 if it stands twice, and so on."""
    hits = (np.unique(c.words.texts_with(*phrase)) for phrase in phrases)
    return np.asarray(np.max([0 * c.units, *(c.has(at) / max(len(at), 1) for at in hits)], axis=0))


@feature
def bm25(c: CandidateUnits) -> Values:
    return c.spread(c.asked.bm25)


@feature
def spelt_alike(c: CandidateUnits) -> Values:
    return c.spread(c.asked.spelt_alike)


@feature
def phrases(c: CandidateUnits) -> Values:
    """The share of the question's pairs of words that stand side by side in the unit too."""
    pairs = {pair for pair in pairwise(terms(c.query.text)) if any(map(is_content, pair))}
    found = (c.has(c.words.texts_with(*pair)) for pair in pairs)
    return sum(found, np.zeros(len(c.units))) / max(len(pairs), 1)


@feature
def title_is_asked(c: CandidateUnits) -> Values:
    """The share of the words of the titles over the unit that the question has."""
    lengths = c.spread(c.index.titles.content_lengths)
    return np.asarray(c.in_titles.sum(axis=0) / np.maximum(lengths, 1))


@feature
def label_is_asked(c: CandidateUnits) -> Values:
    """For a row with figures, the share of the words of its first cell that the question has."""
    return c.label_shares


@feature
def lacks_number(c: CandidateUnits) -> Values:
    """The question has a year or another number, and the unit's context does not."""
    return np.asarray((~c.in_context[_numbers(c)]).any(axis=0))


@feature
def only_numbers(c: CandidateUnits) -> Values:
    """The passage has the question's year or other number, and none of its words."""
    is_number = np.array([stem.isdigit() for stem in c.asked.stems], bool)
    numbers, words = c.in_passage[is_number], c.in_passage[~is_number]
    return np.asarray(numbers.any(axis=0) & ~words.any(axis=0) & (len(words) > 0))


@feature
def denies(c: CandidateUnits) -> Values:
    """The unit has a negation, and the question has none."""
    return c.has(c.words.texts_with(NOT)) & (NOT not in c.query.weights)


@feature
def lacks_negation(c: CandidateUnits) -> Values:
    """The question has a negation, and the unit has none."""
    return ~c.has(c.words.texts_with(NOT)) & (NOT in c.query.weights)


def _names(c: CandidateUnits) -> Values:
    """Which of the question's terms look like names or numbers."""
    typed = [c.query.keywords.get(stem, "word") for stem in c.asked.stems]
    return np.array([typed_as_name(word, c.query.text) for word in typed], bool)


def _numbers(c: CandidateUnits) -> Values:
    return np.array(
        [any(map(str.isdigit, stem)) and stem in c.query.keywords for stem in c.asked.stems], bool
    )


# The kind of answer that is asked for.


def _has_kind(c: CandidateUnits, kind: str) -> Values:
    """Whether that kind is asked for, and the unit has one that the question does not."""
    if c.query.kind != kind:
        return np.zeros(len(c.units), bool)
    return _has_new(c, kind)


def _has_new(c: CandidateUnits, kind: str) -> Values:
    given = set(LOOKS_LIKE[kind].findall(c.query.text))
    return np.array([not given.issuperset(LOOKS_LIKE[kind].findall(text)) for text in c.texts])


@feature
def has_figure(c: CandidateUnits) -> Values:
    return _has_kind(c, "figure")


@feature
def has_date(c: CandidateUnits) -> Values:
    return _has_kind(c, "date")


@feature
def has_reason(c: CandidateUnits) -> Values:
    return _has_kind(c, "reason")


@feature
def has_name(c: CandidateUnits) -> Values:
    return _has_kind(c, "name")


@feature
def has_figure_for_label(c: CandidateUnits) -> Values:
    """ "What was revenue?" asks for a figure as far as some table has a row of that name."""
    if c.query.kind or not ASKS_WHAT.match(c.query.text):
        return np.zeros(len(c.units))
    return np.asarray(_has_new(c, "figure") * c.label_shares.max())


@feature
def lacks_kind(c: CandidateUnits) -> Values:
    kind = c.query.kind
    return ~_has_kind(c, kind) if kind else np.zeros(len(c.units), bool)


# The unit's form and place.


@feature
def length(c: CandidateUnits) -> Values:
    return np.asarray(np.log1p(c.words.lengths[c.units]))


@feature
def is_reference(c: CandidateUnits) -> Values:
    """It only points elsewhere: "See Note 5", or a line of a bibliography or an index."""
    titles = (c.layout.sections_over(unit) for unit in c.units[c.firsts])
    under = np.array([any(map(REFERENCE_TITLE.fullmatch, own)) for own in titles])
    headers = (c.layout.above[unit].header for unit in c.units)
    gives_page = [at >= 0 and bool(PAGE_COLUMN.search(c.layout.texts[at])) for at in headers]
    points = [bool(CROSS_REFERENCE.match(text)) for text in c.texts]
    return np.asarray(under[c.owner] | gives_page | points)


@feature
def opens_section(c: CandidateUnits) -> Values:
    """1 for the first unit under a title, 1/2 for the second, and so on."""
    sections = c.layout.section_of
    return np.asarray(1 / np.maximum(c.units - np.searchsorted(sections, sections[c.units]), 1))


# The question's meaning. A token's *match* is its best cosine with a token of the text.


@feature
def unit_cosine(c: CandidateUnits) -> Values:
    return c.similarity.unit


@feature
def match_in_unit(c: CandidateUnits) -> Values:
    return c.asked.token_shares @ c.similarity.in_unit


@feature
def match_in_passage(c: CandidateUnits) -> Values:
    return c.asked.token_shares @ c.match


@feature
def match_of_missing(c: CandidateUnits) -> Values:
    """Only of the keywords that the unit and its titles lack, and may have in other words.

    That leaves out names and numbers, since one that is merely similar is another thing.
    """
    best = np.maximum(c.similarity.in_unit, c.similarity.in_titles)
    has = c.asked.tokens_of.T @ (c.in_unit | c.in_titles | _names(c)[:, None])
    return np.asarray(c.asked.token_shares @ (best * ~has))


@feature
def weakest_match(c: CandidateUnits) -> Values:
    """That of the keyword for which the unit and its titles have least to show."""
    best = np.maximum(c.similarity.in_unit, c.similarity.in_titles)
    return np.asarray(best[c.asked.token_shares > 0].min(axis=0, initial=1))


@feature
def match_of_asking(c: CandidateUnits) -> Values:
    """Words such as "who" and "how many" come to lie near the kind of answer that they ask for."""
    asking = c.asked.token_shares == 0
    asking[:1] = True
    return np.asarray(c.similarity.in_unit[asking].sum(axis=0) / max(asking.sum(), 1))


@feature
def match_of_opening(c: CandidateUnits) -> Values:
    return np.asarray(c.similarity.in_unit[:1].sum(axis=0))


# The same for every unit, and so of use only to the confidence.


@feature
def words_nowhere(c: CandidateUnits) -> Values:
    return np.full(len(c.units), c.asked.shares @ c.asked.nowhere)


@feature
def asks_figure(c: CandidateUnits) -> Values:
    return np.full(len(c.units), c.query.kind == "figure")


@feature
def question_weight(c: CandidateUnits) -> Values:
    """A match says more if the question has many and rare words."""
    return np.full(len(c.units), np.log1p(c.asked.weight))


@feature
def text_size(c: CandidateUnits) -> Values:
    return np.full(len(c.units), np.log(c.asked.in_view.sum()))
