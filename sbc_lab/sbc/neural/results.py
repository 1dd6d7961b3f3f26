"""What a neural model predicted, and what it wrote."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property

import numpy as np
import pandas as pd

from sbc_lab.common.completion import internal
from sbc_lab.common.display import block, escape
from sbc_lab.sbc.dictionary.dictionary import Dictionary
from sbc_lab.sbc.geometry.scores import Scores
from sbc_lab.sbc.neural.network import Network
from sbc_lab.sbc.prediction import tables
from sbc_lab.sbc.prediction.explanation import shortened
from sbc_lab.text.tokenizer import visible

TOKENS_MATCHED = 1000  # the likeliest so many are sought in another dictionary


@internal("best_words", "dictionary", "ending", "word_scores")
class NeuralPrediction:
    """The likeliest next token, `word`, with its `probability`. `query` is a list of tokens."""

    def __init__(self, network: Network, query: list[str]) -> None:
        self._network, self.query, self.rule = network, query, network.name
        self.dictionary, self.word_scores = network.dictionary, Scores(network.probabilities(query))
        winner = self.word_scores.winner()
        self.word: str = self.dictionary.words[winner]
        self.probability = float(self.word_scores.values[winner])

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Every token, likeliest first: `word`, `score` (its probability), `rank`, `tied`."""
        return tables.scores(self.dictionary.spellings, self.word_scores)

    @cached_property
    def attention(self) -> np.ndarray:
        """`attention[layer, head, i]` is how much that head looked at `query[i]` to predict.

        A token before the model's window has 0. The weights add up to 1, less whatever went to a
        token that the model puts before every text.
        """
        weights = self._network.model.attention(self._network.context(self.query))
        return np.pad(weights, [(0, 0), (0, 0), (len(self.query) - weights.shape[2], 0)])

    def best_words(self, dictionary: Dictionary, count: int) -> list[tuple[str, float]]:
        """The likeliest words of another dictionary, as that spells them, with their probabilities.

        A token is sought as it is, then without its space, then in lower case. Tokens that come to
        the same word are added up.
        """
        found = defaultdict[str, float](float)
        for entry in self.word_scores.best(TOKENS_MATCHED).tolist():
            token = self.dictionary.words[entry]
            forms = token, token.strip(), token.strip().lower()
            if word := next((form for form in forms if form in dictionary), None):
                found[word] += float(self.word_scores.values[entry])
        return sorted(found.items(), key=lambda pair: -pair[1])[:count]

    @property
    def ending(self) -> str:
        """The end of the query, as text."""
        return shortened(self.query, join=self._network.cutter.label)

    def __repr__(self) -> str:
        return (
            f"NeuralPrediction({self.ending!r} -> {self.word!r}, "
            f"probability={self.probability:.3f})"
        )

    def _repr_html_(self) -> str:
        others = ", ".join(
            f"“{visible(self.dictionary.words[entry])}” {self.word_scores.values[entry]:.1%}"
            for entry in self.word_scores.best(5)[1:]
        )
        note = f"{self._network.model.name} gives it {self.probability:.1%}. Then come {others}."
        return block(
            f'<p style="font-size:1.2em">{escape(self.ending)} → '
            f"<b>{escape(visible(self.word))}</b></p><p>{escape(note)}</p>"
        )


class NeuralGeneration:
    """`text` is the query and the new tokens. `frame` has each new `word` and its `probability`.

    To see how much of it stands in a corpus, use `corpus.trace(generation)`.
    """

    def __init__(self, query: str, text: str, frame: pd.DataFrame) -> None:
        self._query, self.text, self.frame = query, text, frame

    def __repr__(self) -> str:
        return f"NeuralGeneration({self.text!r})"

    def _repr_html_(self) -> str:
        opening = "… " * (len(self._query) > 200) + self._query[-200:]
        new = self.text[len(self._query) :]
        return block(f'<p style="white-space:pre-wrap"><b>{escape(opening)}</b>{escape(new)}</p>')
