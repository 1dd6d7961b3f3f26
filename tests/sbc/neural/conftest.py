import numpy as np
import pytest
import tokenizers

import sbc_lab as lab

WORDS = ["we", "they", "drink", "eat", "tea", "milk", "toast", "with", "and", "cats", "$x$", "<b>"]
RARE = [f"rare{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]


def story(seed, length, words=WORDS):
    """Text in which each word is mostly followed by the next in the list."""
    random = np.random.default_rng(seed)
    steps = np.where(random.random(length) < 0.7, 1, random.integers(0, len(words), length))
    return " ".join(words[at] for at in steps.cumsum() % len(words))


class ToyModel:
    """Stands in for a Hugging Face model. Its probabilities depend on every token that it reads."""

    def __init__(self, name, *, window, dtype):
        trained = tokenizers.ByteLevelBPETokenizer()
        text = " ".join(WORDS + RARE)
        trained.train_from_iterator([text] * 2, special_tokens=["<end>"], show_progress=False)
        self.tokenizer = tokenizers.Tokenizer.from_str(trained.to_str())
        self.name, self.window, self.prefix, self.ends = name, window or 16, [], [0]
        self.vocabulary_size = self.tokenizer.get_vocab_size() + 3  # padded, as many are

    def log_probabilities(self, ids, last):
        assert len(ids) <= self.window
        seeds = [[0, *ids[: len(ids) - back]] for back in reversed(range(last))]
        logits = [2 * np.random.default_rng(s).normal(size=self.vocabulary_size) for s in seeds]
        return (logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)).astype(np.float32)

    def attention(self, ids):
        """Two layers of three heads. Layer 1, head 2 looks at the second token, the rest evenly."""
        weights = np.full((2, 3, len(ids)), 1 / max(len(ids), 1))
        weights[1, 2] = np.arange(len(ids)) == 1
        return weights


@pytest.fixture
def neural(monkeypatch):
    monkeypatch.setattr("sbc_lab.sbc.neural.predictor.CausalModel", ToyModel)
    return lab.NeuralPredictor("toy")


@pytest.fixture
def corpus(neural):
    return lab.Corpus(
        [story(n, 300, WORDS + RARE[:20]) for n in range(4)], tokenizer=neural.tokenizer
    )
