"""How likely a text is, word by word."""

from __future__ import annotations

import html
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sbc_lab.common.completion import internal
from sbc_lab.common.display import block, counted, escape
from sbc_lab.common.errors import InputError
from sbc_lab.common.frames import as_text, text_frame
from sbc_lab.sbc.corpus.corpus import Corpus
from sbc_lab.sbc.evaluation.held_out import Answerer, described, questions
from sbc_lab.sbc.evaluation.measures import logarithms, perplexity
from sbc_lab.text.tokenizer import visible

if TYPE_CHECKING:
    from sbc_lab.text.sources import Texts

WORDS_SHOWN = 500
DARKEST = 20  # bits


@internal("has_context")
class ScoredText:
    """`frame` has a row for each word: `word`, `probability`, `surprisal`, `known`, `document`.

    Surprisal is in bits, and `log_probability` is the natural logarithm for the whole text. A word
    outside the dictionary is not `known`, and is no likelier than any other in its place.

    `perplexity` and `unseen` are those that `evaluate` gives. So the perplexity leaves out unknown
    words and each document's first, and is NaN if no word is left.
    """

    def __init__(self, frame: pd.DataFrame, rule: str, has_context: np.ndarray) -> None:
        self.frame, self.rule, self.has_context = frame, rule, has_context
        probabilities, known = frame["probability"].to_numpy(), frame["known"].to_numpy()
        self.log_probability = float(logarithms(probabilities).sum())
        self.perplexity = perplexity(probabilities[known & has_context])
        self.unseen = float((~known & has_context).sum() / max(has_context.sum(), 1))

    def _summary(self) -> str:
        unknown = int((~self.frame["known"]).sum())
        words = counted(len(self.frame), "word") + f", {unknown:,} unknown" * bool(unknown)
        summary = f"{self.rule}: {words}, log-probability {self.log_probability:,.2f}"
        if np.isnan(self.perplexity):
            return summary
        return f"{summary}, perplexity {self.perplexity:,.1f}" + " of the known" * bool(unknown)

    def __repr__(self) -> str:
        return f"ScoredText({self._summary()})"

    def _repr_html_(self) -> str:
        words = []
        for word, probability, bits, known, _ in self.frame[:WORDS_SHOWN].itertuples(index=False):
            title = html.escape(f"probability {probability:.2g}" + ", unknown word" * (not known))
            style = f"background:rgba(230,159,0,{0.7 * min(bits / DARKEST, 1):.2f})"
            style += ";text-decoration:underline wavy" * (not known)
            words.append(
                f'<span title="{title}" style="{style}">'
                f'{escape(visible(word))}<sub style="opacity:.6">{bits:.1f}</sub></span>'
            )
        if more := len(self.frame) - len(words):
            words.append(f"… and {more:,} more")
        return block(
            f'<p style="line-height:1.9">{" ".join(words)}</p>'
            f"<p><small>Subscript and shade: surprisal in bits. Wavy line: an unknown word. "
            f"Rule {escape(self._summary())}.</small></p>"
        )


def score(source: Texts | Corpus, answerer: Answerer) -> ScoredText:
    text = answerer.as_words(source) or answerer.cut(source)
    starts, stops = questions(text, first_words=True)
    if not len(stops):
        raise InputError("nothing to score: the text has no words")
    frames = []
    for part in answerer.answer(text, starts, stops, 0):
        words, documents, _ = described(text, part.places)
        columns = {
            "word": words,
            "probability": part.probability,
            "surprisal": 0.0 - logarithms(part.probability) / np.log(2),
            "known": part.known,
            "document": documents,
        }
        frames.append(text_frame(columns))
    frame = as_text(pd.concat(frames, ignore_index=True))
    return ScoredText(frame, answerer.name, stops > starts)
