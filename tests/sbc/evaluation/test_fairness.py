"""Figures that stand side by side mean the same, and their differences have honest intervals."""

from functools import partial

import numpy as np
import pytest

import sbc_lab as lab
from sbc_lab.sbc.evaluation.measures import accuracy_difference, perplexity_difference


@pytest.fixture(scope="module")
def addresses():
    return lab.datasets.state_of_the_union()[-14:]


@pytest.mark.parametrize("sentences", [False, True])
@pytest.mark.parametrize("rule", ["kneser_ney", "blend"])
def test_score_and_evaluate_have_one_perplexity(rule, sentences):
    corpus = lab.Corpus("We drink tea. We drink milk. They eat toast.", sentences=sentences)
    sbc, texts = lab.SBC(None, corpus, rule=rule), ["We drink rum. They eat.", "Cats drink tea."]
    scored, result = sbc.score(texts), sbc.evaluate(texts)
    assert result.unseen > 0
    assert (scored.perplexity, scored.unseen) == pytest.approx((result.perplexity, result.unseen))
    assert "perplexity" not in repr(sbc.score("rum")) or sentences


def test_more_text_gives_a_lower_perplexity_over_the_same_words(addresses):
    words = lab.Tokenizer()(" ".join(address.text for address in addresses[:-1]))
    predictors = {
        str(size): lab.SBC(None, lab.Corpus(" ".join(words[-size:])), rule="kneser_ney")
        for size in (500, 5_000, 80_000)
    }
    result = lab.compare_predictors(predictors, addresses[-1])
    alone = [sbc.evaluate(addresses[-1]) for sbc in predictors.values()]
    assert alone[0].perplexity < alone[2].perplexity  # since it knows only the easy words
    assert result.summary["scored"].tolist() == [alone[0].scored] * 3
    assert result.summary["perplexity"].is_monotonic_decreasing
    assert f"the same {alone[0].scored:,} words" in repr(result)


def test_paired_differences_tell_apart_rows_whose_intervals_overlap(addresses):
    sbc = lab.SBC(None, lab.Corpus(addresses[:-2]), rule="kneser_ney")
    result = lab.compare_predictors({"a": sbc}, addresses[-2:], k=2, rule=["kneser_ney", "vote"])
    smoothed, vote = result.summary.itertuples()
    row, reverse = result.differences.itertuples()
    assert (row.predictor, row.versus) == ("kneser_ney", "vote")
    assert row.difference == pytest.approx(smoothed.accuracy - vote.accuracy)
    assert smoothed.accuracy_low < vote.accuracy_high and 0 < row.low == -reverse.high
    assert np.isnan(row.perplexity_difference)
    result = lab.compare_predictors({"a": sbc}, addresses[-2:], k=[1, 2])
    row = result.differences.iloc[1]
    assert row["perplexity_difference"] == pytest.approx(result.summary["perplexity"].diff()[1])
    assert row["perplexity_low"] < row["perplexity_difference"] < row["perplexity_high"] < 0


def test_the_intervals_hold_the_true_difference_19_times_in_20():
    """In each text, runs of 50 words share a lean towards one predictor."""
    random, held = np.random.default_rng(0), []
    for _ in range(400):
        lean, luck = random.normal(0, 0.3, 60).repeat(50), random.normal(0, 1, 3000)
        _, low, high = accuracy_difference(luck + lean > 1, luck - lean > 1)
        _, least, most = perplexity_difference(np.exp(luck + lean - 6), np.exp(luck - 7))
        held.append([low <= 0 <= high, least <= np.exp(6) - np.exp(7) <= most])
    assert np.mean(held, axis=0) == pytest.approx(0.95, abs=0.03)


def test_a_few_words_settle_nothing():
    _, low, _ = accuracy_difference(np.ones(3, bool), np.zeros(3, bool))
    assert low < 0


def test_a_corpus_of_sentences_is_compared_on_the_words_that_both_are_asked():
    text = "We drink tea. They drink milk."
    predictors = {
        str(by): lab.SBC(None, lab.Corpus(text, sentences=by), rule="kneser_ney")
        for by in (False, True)
    }
    result = lab.compare_predictors(predictors, "They drink tea. We drink rum.")
    assert result.summary[["positions", "scored"]].to_numpy().tolist() == [[5, 4], [5, 4]]


def test_completion_offers_no_internal_name():
    sbc = lab.SBC(None, lab.Corpus("We drink tea."), rule="kneser_ney")
    results = sbc, sbc.predict("we"), sbc.score("we"), lab.compare_predictors({"a": sbc}, "we eat")
    offered = {name for result in results for name in dir(result)}
    assert offered >= {"predict", "candidates", "perplexity", "differences"}
    assert not offered & {"quietly", "settings", "ladder", "rescored", "has_context", "pooled"}


def test_rules_of_one_name_are_numbered_in_the_order_given():
    def add(match, amount):
        counts = match.counts_after(1) + amount
        return counts / counts.sum()

    sbc = lab.SBC(None, lab.Corpus("a b a b a c"))
    rules = [partial(add, amount=0.1), "vote", partial(add, amount=10)]
    result = lab.compare_predictors({"sbc": sbc}, "c a b a b", k=[1, 2], rule=rules)
    assert result.summary["rule"].tolist()[::2] == ["partial 1", "vote", "partial 2"]
    assert result.summary["perplexity"][0] < result.summary["perplexity"][4]
    assert result.differences["predictor"].nunique() == 6
