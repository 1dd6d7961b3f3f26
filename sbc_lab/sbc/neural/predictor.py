"""`NeuralPredictor`: a causal Hugging Face model with the verbs of `SBC`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from sbc_lab.common.completion import internal
from sbc_lab.common.frames import text_frame
from sbc_lab.common.progress import progress
from sbc_lab.common.storage import StrPath
from sbc_lab.llm.causal import CausalModel
from sbc_lab.sbc.corpus.corpus import Corpus, Query
from sbc_lab.sbc.evaluation.evaluate import Evaluation, evaluate
from sbc_lab.sbc.evaluation.held_out import read_held_out
from sbc_lab.sbc.evaluation.scoring import ScoredText, score
from sbc_lab.sbc.geometry.scores import Scores
from sbc_lab.sbc.neural.network import Network
from sbc_lab.sbc.neural.results import NeuralGeneration, NeuralPrediction
from sbc_lab.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    from sbc_lab.text.sources import Texts


@internal("answerer")
class NeuralPredictor:
    """Predicts the next token with a causal Hugging Face model, by name or folder (extra `llm`).

    Its words are the model's tokens, such as " the". To compare or mix it with an `SBC`, make that
    one's corpus with `tokenizer=neural.tokenizer`.

    `window` is the most tokens that it reads at once: by default the model's own, up to 1,024. It
    slides over a longer text by half its length, or by 512 if that is less. `dtype` is float32 on
    a CPU and the checkpoint's own on a GPU, unless given.
    """

    def __init__(
        self,
        name: StrPath = "distilbert/distilgpt2",
        *,
        window: int | None = None,
        dtype: str | None = None,
    ) -> None:
        self._network = Network(CausalModel(name, window=window, dtype=dtype))

    def predict(self, query: Query) -> NeuralPrediction:
        """Predict the token after a string, or after a list of tokens taken as they are."""
        return NeuralPrediction(self._network, self._network.cutter.words(query))

    def generate(
        self,
        query: Query,
        *,
        length: int = 30,
        temperature: float = 0.0,
        seed: int = 0,
        stop: str | Iterable[str] | None = None,
    ) -> NeuralGeneration:
        """Extend a query by up to `length` tokens: the likeliest, or samples above temperature 0.

        The text ends early where the model ends it, or with a word or phrase of `stop`.
        """
        network = self._network
        sampler = network.sampler(length, temperature, seed, stop)
        prompt, chances = network.cutter.words(query), []
        for _ in progress(range(length), "Writing", unit="token"):
            if sampler.done:
                break
            probabilities = network.probabilities(prompt + sampler.words)
            if (entry := sampler.write(Scores(probabilities), are_weights=True)) >= 0:
                chances.append(probabilities[entry])
        frame = text_frame({"word": sampler.words, "probability": chances})
        join = self.tokenizer.join
        return NeuralGeneration(join(prompt), join(prompt + sampler.words), frame)

    def evaluate(self, held_out: Texts | Corpus) -> Evaluation:
        """Predict each token of a `Corpus` or documents from the text before it."""
        return evaluate(read_held_out(held_out, self._network), self._network)

    def score(self, text: Texts | Corpus) -> ScoredText:
        """Each token's probability and surprisal, for what `evaluate` takes or a list of tokens."""
        return score(text, self._network)

    @property
    def name(self) -> str:
        return self._network.model.name

    @property
    def window(self) -> int:
        return self._network.model.window

    @property
    def tokenizer(self) -> Tokenizer:
        """The model's own, for `Corpus(documents, tokenizer=neural.tokenizer)`."""
        return self._network.tokenizer

    def answerer(self) -> Network:
        return self._network

    def __repr__(self) -> str:
        return f"NeuralPredictor({self.name!r}, window={self.window})"
