"""A summary with no language model: the text's own sentences, chosen by meaning.

Sentences are taken one at a time while they fit. The best is the one that most moves the summary's
mean vector towards the whole text's, and that has most of the text's frequent terms for its length.
Its place counts too. With no encoder, the terms decide.
"""

import numpy as np

from sbc_lab.llm.onnx_encoder import Vectors, unit_length
from sbc_lab.memwalker.readers.summaries import COVERED, NOTE_MARKS, prose_grades
from sbc_lab.memwalker.search.english import REFERENCE_TITLE
from sbc_lab.memwalker.search.index import Index
from sbc_lab.memwalker.search.meaning import TextEncoder
from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.search.words import Floats, Ints, Mask, standard
from sbc_lab.text.segments import clip, count_words

# In standard deviations of the other two measures. Chosen on articles, papers and tales.
_EARLY, _OPENS_PARAGRAPH, _OPENS_SECTION, _REFERENCE = 1.0, 0.5, 3.0, 10.0
_OPENING = 10  # sentences, after which each doubling of the distance from the start costs the same
_LANGUAGE_SAMPLE = 40  # sentences


def chosen_sentences(
    index: Index, leaves: Mask, words: int, encoder: TextEncoder | None
) -> list[tuple[str, Passage]]:
    """At most `words` of some leaves, in reading order, each sentence with its place."""
    layout = index.layout
    inside = np.flatnonzero(leaves[layout.leaf_of] & (layout.passage_of >= 0))
    if not len(inside):
        return []
    units = _most_like_prose(index, inside, words)
    sizes = np.maximum(np.array(layout.sizes)[units], 1)
    sample = " ".join(layout.texts[u] for u in units[:: len(units) // _LANGUAGE_SAMPLE + 1])
    vectors = np.zeros((len(units), 1), np.float32)
    if encoder and encoder.reads(sample):
        vectors = index.meaning(encoder).unit_vectors(units) * np.sqrt(sizes, dtype="f")[:, None]
    prior = _prior(index, units)
    sentence, term = _terms_of(index, units)
    worth = np.log(np.maximum(np.bincount(_terms_of(index, inside)[1]), 1))

    texts = np.array([NOTE_MARKS.sub("", " ".join(layout.texts[u].split())) for u in units], object)
    chosen: list[int] = []
    left, room = sizes <= max(words, sizes.min()), words
    while (left := left & (sizes <= room) if chosen else left).any():
        terms = np.bincount(sentence, worth[term], len(units)) / (sizes + 5)
        scores = standard(_closeness(vectors, chosen)[left]) + standard(terms[left]) + prior[left]
        chosen.append(best := int(np.flatnonzero(left)[scores.argmax()]))
        worth[term[sentence == best]] *= COVERED
        left, room = left & (texts != texts[best]), room - sizes[best]
    own = [range(units[at], units[at] + 1) for at in sorted(chosen)]
    pairs = zip(texts[sorted(chosen)], own, strict=True)
    return [(clip(text, words, count_words), layout.passage(unit)) for text, unit in pairs]


def _prior(index: Index, units: Ints) -> Floats:
    """What a sentence's place says of how well it would serve."""
    layout = index.layout
    opens_paragraph = np.diff(layout.paragraph_of, prepend=0)[units] > 0
    opens_section = np.diff(layout.section_of[units], prepend=-1) > 0
    titles = [layout.sections_over(unit) for unit in units.tolist()]
    depths = np.array(list(map(len, titles)))
    is_reference = np.array([any(map(REFERENCE_TITLE.fullmatch, own)) for own in titles])
    return np.asarray(
        _OPENS_PARAGRAPH * opens_paragraph
        + _OPENS_SECTION * opens_section / (1 + depths - depths.min())
        - _EARLY * np.log1p(np.arange(len(units)) / _OPENING)
        - _REFERENCE * is_reference
    )


def _most_like_prose(index: Index, units: Ints, words: int) -> Ints:
    """Prose alone, if there is enough of it to choose from; else the next best too."""
    grades, sizes = prose_grades(index, units), np.array(index.layout.sizes)[units]
    enough = (grade for grade in np.unique(grades)[::-1] if sizes[grades >= grade].sum() >= words)
    return units[grades >= next(enough, 0)]


def _terms_of(index: Index, units: Ints) -> tuple[Ints, Ints]:
    """Each distinct pair of a position in `units` and a content term that the unit there has."""
    words, count = index.words, max(len(index.words.stems), 1)
    kept = words.is_content[words.terms] & np.isin(words.text_of, units)
    pairs = np.searchsorted(units, words.text_of[kept]) * count + words.terms[kept]
    return np.divmod(np.unique(pairs), count)


def _closeness(vectors: Vectors, chosen: list[int]) -> Floats:
    """For each sentence, the cosine of the whole text with it and the chosen ones together."""
    whole, so_far = unit_length(vectors.sum(axis=0)), vectors[chosen].sum(axis=0)
    squares = np.einsum("ij,ij->i", vectors, vectors) + 2 * vectors @ so_far + so_far @ so_far
    return np.asarray(
        (vectors @ whole + so_far @ whole) / np.sqrt(np.maximum(squares, 1e-9)), float
    )
