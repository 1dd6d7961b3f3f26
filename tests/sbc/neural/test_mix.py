"""`mix` over a toy model, against the two predictors' own probabilities."""

import pickle

import numpy as np
import pytest

import sbc_lab as lab
from tests.sbc.neural.conftest import RARE, WORDS, story
from tests.sbc.neural.test_predictor import chances

TUNING, TEXT = story(10, 600, WORDS + RARE), story(11, 40, WORDS + RARE) + " rarez we rarez we"


def add_one(match):
    counts = np.ones(len(match.dictionary))
    counts[match.ids] += match.counts
    return counts / counts.sum()


@pytest.fixture(params=["vote", "kneser_ney", "blend", add_one])
def sbc(request, corpus):
    return lab.SBC(None, corpus, k=2, rule=request.param)


def test_a_constant_weight_interpolates(sbc, neural):
    ours, theirs = chances(sbc.predict("we drink")), chances(neural.predict("we drink"))
    expected = (0.3 * ours / ours.sum()).add(0.7 * theirs, fill_value=0)
    mixed = chances(lab.mix(sbc, neural, weight=0.3).predict("we drink"))
    assert mixed.to_dict() == pytest.approx(expected.to_dict())
    assert " rarez" not in sbc.dictionary and mixed[" rarez"] > 0


@pytest.mark.parametrize("options", [{"weight": 0.5}, {"weight": 0}, {"tune_on": TUNING}], ids=len)
def test_a_text_is_evaluated_as_each_token_is_predicted(sbc, neural, options):
    mixed, words = lab.mix(sbc, neural, **options), neural.tokenizer(TEXT)
    rows = [chances(mixed.predict(words[:at])) for at in range(len(words))]
    assert [row.sum() for row in rows] == pytest.approx([1] * len(rows))
    expected = [row[word] for row, word in zip(rows, words, strict=True)]
    assert mixed.score(TEXT).frame["probability"].tolist() == pytest.approx(expected, rel=1e-4)
    frame = mixed.evaluate(TEXT).frame
    assert frame["word"].tolist() == [row.index[0] for row in rows[1:]]
    assert (
        frame["top5"].tolist() == [w in r.index[:5] for r, w in zip(rows, words, strict=True)][1:]
    )


def test_a_tuned_weight_follows_the_evidence_and_beats_any_constant(corpus, neural):
    sbc, text = lab.SBC(None, corpus, k="longest"), story(12, 400, WORDS + RARE)
    tuned = lab.mix(sbc, neural, tune_on=TUNING)
    weights = [tuned.predict(q).scores["sbc"].sum() for q in (" we they", " rarez")]
    assert weights[0] > 0.5 and weights[1] == 0
    constants = [
        lab.mix(sbc, neural, weight=w).score(text).perplexity for w in (0.3, 0.5, 0.7, 0.9)
    ]
    assert tuned.score(text).perplexity < min(constants)
    assert pickle.loads(pickle.dumps(tuned)).score(text).frame.equals(tuned.score(text).frame)


def test_generation_shows_what_the_corpus_holds(corpus, neural):
    written = lab.mix(lab.SBC(None, corpus, k=1), neural, weight=0.9).generate("we", length=4)
    assert written.text == "we they drink eat tea" and written.frame["copied"].max() >= 4


def test_tuning_on_the_corpus_gets_a_warning(corpus, neural):
    with pytest.warns(lab.LabWarning, match="stand in the corpus"):
        lab.mix(lab.SBC(None, corpus), neural, tune_on=corpus)


def test_refusals(corpus, neural):
    sbc, vectors = lab.SBC(None, corpus), lab.Dictionary.from_corpus(corpus, dims=2)
    by_sentence = lab.Corpus("We eat.", tokenizer=neural.tokenizer, sentences=True)
    more = lab.Dictionary([*vectors, "coffee"], np.ones((len(vectors) + 1, 1)))
    for given, options, cause in [
        (lab.SBC(None, lab.Corpus("we eat")), {"weight": 0.1}, "tokenizer=neural.tokenizer"),
        (lab.SBC(None, by_sentence), {"weight": 0.1}, "without sentences=True"),
        (lab.SBC(vectors, corpus), {"weight": 0.1}, "inner gives no probabilities"),
        (lab.SBC(more, corpus, rule="blend"), {"weight": 0.1}, "not tokens of toy"),
        (neural, {"weight": 0.1}, "an SBC and then"),
        (sbc, {}, "either"),
        (sbc, {"weight": 0.1, "tune_on": TUNING}, "either"),
        (sbc, {"weight": 1.5}, "from 0 to 1"),
        (sbc, {"tune_on": ""}, "nothing"),
    ]:
        with pytest.raises(lab.InputError, match=cause):
            lab.mix(given, neural, **options)


def test_a_third_predictor_does_not_change_the_difference_between_two(corpus, neural):
    """A mix loses to its model on the tokens that the corpus lacks, so those must still count."""
    counts = lab.SBC(None, corpus, rule="kneser_ney")
    pair = {"mix": lab.mix(counts, neural, weight=0.5), "neural": neural}
    two = lab.compare_predictors(pair, TEXT)
    three = lab.compare_predictors(pair | {"counts": counts}, TEXT)
    assert three.summary["scored"][0] < two.summary["scored"][0] == three.differences["scored"][0]
    assert three.differences.iloc[0].to_dict() == two.differences.iloc[0].to_dict()
    assert three.differences["scored"][1] == three.summary["scored"][0]
