"""The warning for held-out text that the corpus has seen."""

import numpy as np

from sbc_lab.common.errors import brief, warn
from sbc_lab.sbc.corpus.corpus import Corpus
from sbc_lab.sbc.corpus.cut_text import CutText
from sbc_lab.sbc.corpus.runs import longest_runs

COPY = 32  # this many words in a row are not the same by chance
SHORTEST_COPY = 8  # a shorter document may well be the same by chance
NOTABLE = 0.05  # a smaller share of copied words is usual, as quotations and set phrases


def warn_of_overlap(text: CutText, corpus: Corpus) -> None:
    """Warn where much of the text, or half of a document, stands in the corpus word for word."""
    lengths = text.lengths - 2 * corpus.sentences
    shortest = min(SHORTEST_COPY, int(lengths.max()))
    needed = np.repeat(np.clip(lengths, shortest, COPY), text.lengths)  # a short one must be whole
    runs = longest_runs(corpus.knowledge, text.words, text.lengths).length
    places = np.arange(len(runs))
    first = np.where(runs >= needed, places + 1 - runs, len(runs))
    copied = np.flatnonzero(np.minimum.accumulate(first[::-1])[::-1] <= places)
    if not len(copied):
        return
    words, share = text.documents.words, len(copied) / text.documents.words.sum()
    each = np.bincount(text.locate(copied)[0], minlength=len(words))
    mostly = np.flatnonzero((each > 0) & (2 * each >= words))
    if not len(mostly) and share < NOTABLE:
        return
    message = f"{share:.1%}" if share >= 0.001 else "under 0.1%"
    message += " of the held-out words stand in the corpus, in copied passages"
    if len(mostly):
        names = ", ".join(map(brief, text.documents.named(mostly[:3]))) + ", …" * (len(mostly) > 3)
        message += f", with half or more of {len(mostly):,} of {len(words):,} held-out documents"
        message += f" ({names})"
    if share >= 0.5:
        message += ", so these figures measure recall, not prediction"
    warn(f"{message}. corpus.trace(held_out, min_words={needed[copied].min()}) lists the passages")
