"""`NeuralPredictor` over a toy model, so that no torch is needed."""

import numpy as np
import pytest

import sbc_lab as lab
from tests.sbc.neural.conftest import story


def chances(prediction):
    return prediction.scores.set_index("word")["score"]


@pytest.mark.parametrize("window", [2, 5, 16, 200])
def test_a_long_text_is_scored_as_each_token_is_predicted(neural, window):
    neural, texts = lab.NeuralPredictor("toy", window=window), [story(0, 40), "we", "", story(1, 9)]
    cases = [(words, at) for words in map(neural.tokenizer, texts) for at in range(len(words))]
    singles = [(neural.predict(words[:at]), words[at], at) for words, at in cases]
    scored, result = neural.score(texts), neural.evaluate(texts)
    assert scored.frame["probability"].tolist() == pytest.approx(
        [chances(p)[w] for p, w, _ in singles]
    )
    assert result.frame["word"].tolist() == [p.word for p, _, at in singles if at]
    assert result.frame["top5"].tolist() == [
        w in chances(p).index[:5] for p, w, at in singles if at
    ]
    assert result.perplexity == pytest.approx(scored.perplexity) and result.unseen == 0


def test_every_token_has_at_least_half_a_window_before_it(neural):
    words = neural.tokenizer(story(0, 60))
    seen = [np.count_nonzero(neural.predict(words[:at]).attention[0, 0]) for at in range(16, 60)]
    assert (min(seen), max(seen)) == (8, 15)


def test_generation_is_seeded_stops_and_can_be_traced(neural):
    greedy = neural.generate("we drink", length=20)
    words = neural.tokenizer("we drink") + greedy.frame["word"].tolist()
    assert words[2:] == [neural.predict(words[:at]).word for at in range(2, len(words))]
    samples = [neural.generate("we", temperature=1.0, seed=seed).text for seed in (1, 1, 2)]
    assert samples[0] == samples[1] != samples[2]
    stopped = neural.generate("we drink", stop=words[4])
    assert stopped.frame["word"].tolist() == words[2 : words.index(words[4], 2) + 1]
    corpus = lab.Corpus(["tea", greedy.text], tokenizer=neural.tokenizer)
    assert set(corpus.trace(greedy).frame["document"]) == {"text 2"}
    counted = lab.SBC(None, corpus, k="longest").generate("we drink", length=10)
    assert corpus.trace([counted, greedy]).copied == 1
    assert neural.score(greedy).frame.equals(neural.score(greedy.text).frame)


def test_generation_ends_with_the_models_end_token(neural):
    words = neural.generate("we", length=9000, temperature=5.0).frame["word"].tolist()
    assert 0 < len(words) < 9000 and "<end>" not in words


def test_best_words_are_spelled_as_another_dictionary_has_them(neural):
    p = neural.predict("we drink")
    found = p.best_words(lab.Dictionary(["t", "absent"], [[1], [2]]), 5)
    forms = chances(p)[[word for word in chances(p).index if word.strip().lower() == "t"]]
    assert len(forms) > 1 and found == [("t", pytest.approx(forms.sum()))]


def test_a_persons_words_stay_text(neural):
    for result in (neural.predict("<b> $x$"), neural.generate("<b> $x$"), neural.score("<b> $x$")):
        assert "&lt;" in result._repr_html_() and "$x$" not in result._repr_html_()


def test_a_comparison_asks_it_once_and_lends_it_match_lengths(neural, corpus):
    predictors, text = {"sbc": lab.SBC(None, corpus), "toy": neural}, story(9, 80) + " rarez"
    result = lab.compare_predictors(predictors, text, k=[1, 3], rule="kneser_ney")
    assert result.summary["rule"].tolist() == ["kneser_ney", "kneser_ney", "neural"]
    known = predictors["sbc"].evaluate(text).frame["in_dictionary"]
    expected = np.exp(-np.log(neural.evaluate(text).frame["probability"][known]).mean())
    assert not known.all() and result.summary["perplexity"][2] == pytest.approx(expected)
    lengths = result.frame[["match_length", "positions"]].to_numpy()
    assert (lengths[result.frame["k"] == 3] == lengths[result.frame["rule"] == "neural"]).all()
    assert "None" not in repr(result) and len(result.differences) == 6


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda n: n.predict(["we", "coffee"]), "'coffee' is not a token of toy"),
        (lambda n: n.predict(3), "a query is"),
        (lambda n: n.score(""), "no words"),
        (lambda n: n.generate("we", temperature=-1), "temperature"),
        (lambda n: n.evaluate(lab.Corpus("we drink")), "tokenizer=neural.tokenizer"),
        (lambda n: n.evaluate("we drink").by_match_length, "no corpus"),
        (lambda n: lab.NeuralPredictor("toy", window=1), "no room"),
        (
            lambda n: lab.compare_predictors(
                {"a": lab.SBC(None, lab.Corpus("we eat")), "b": n}, "we drink"
            ),
            r"different words, \['drink'\] and \[' drink'\]",
        ),
    ],
)
def test_refusals(neural, call, cause):
    with pytest.raises(lab.InputError, match=cause):
        call(neural)
