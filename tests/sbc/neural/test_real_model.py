"""`NeuralPredictor` against transformers' own results."""

import math
import pickle

import numpy as np
import pytest

import sbc_lab as lab

pytestmark = pytest.mark.llm

GPT = "distilbert/distilgpt2"
TEXT = "Mr Dursley was proud of Zoë’s café. Mr Dursley was thin, and <|endoftext|> was not. Mr D"


@pytest.fixture(scope="module", params=[GPT, "HuggingFaceTB/SmolLM2-135M-Instruct"])
def pair(request):
    """Our predictor, and the same model as transformers loads it."""
    from transformers import AutoModelForCausalLM, AutoTokenizer

    name = request.param
    model = AutoModelForCausalLM.from_pretrained(name, dtype="float32", attn_implementation="eager")
    tokenizer = AutoTokenizer.from_pretrained(name, split_special_tokens=True)
    return lab.NeuralPredictor(name), model.requires_grad_(False), tokenizer


def test_log_probabilities_and_perplexity_are_transformers_own(pair):
    neural, model, tokenizer = pair
    ids = tokenizer(TEXT, return_tensors="pt").input_ids
    output, scored = model(ids, labels=ids), neural.score(TEXT)
    expected = output.logits[0, :-1].log_softmax(-1).gather(1, ids[0, 1:, None])[:, 0]
    assert np.log(scored.frame["probability"][1:]).tolist() == pytest.approx(expected, abs=1e-3)
    assert scored.perplexity == pytest.approx(math.exp(output.loss), rel=1e-4)
    result = neural.evaluate(TEXT)
    assert result.perplexity == pytest.approx(scored.perplexity)
    assert (
        result.frame["correct"].tolist()
        == (output.logits.argmax(-1)[0, :-1] == ids[0, 1:]).tolist()
    )


def test_greedy_text_is_transformers_own(pair):
    neural, model, tokenizer = pair
    ids = tokenizer("The people of the", return_tensors="pt").input_ids
    expected = tokenizer.decode(model.generate(ids, max_new_tokens=8, do_sample=False)[0])
    assert neural.generate("The people of the", length=8).text == expected


def test_attention_is_transformers_own(pair):
    neural, model, tokenizer = pair
    layers = model(**tokenizer(TEXT, return_tensors="pt"), output_attentions=True).attentions
    expected = np.stack([layer[0, :, -1] for layer in layers])
    assert neural.predict(TEXT).attention == pytest.approx(expected, abs=1e-4)


def test_past_the_window_writing_and_scoring_agree():
    neural = pickle.loads(pickle.dumps(lab.NeuralPredictor(GPT, window=8)))
    written = neural.generate("We the people", length=14, temperature=1.0)
    scored = neural.score(neural.tokenizer("We the people") + written.frame["word"].tolist())
    expected = pytest.approx(written.frame["probability"].tolist(), rel=1e-3)
    assert scored.frame["probability"][3:].tolist() == expected


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [("google/flan-t5-base", {}, "encoder-decoder"), (GPT, {"window": 2000}, "1024 tokens")],
)
def test_what_cannot_predict_is_refused(name, options, cause):
    with pytest.raises(lab.InputError, match=cause):
        lab.NeuralPredictor(name, **options)
