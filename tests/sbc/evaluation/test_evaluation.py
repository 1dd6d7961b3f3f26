import math
import pickle
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import assume, given, settings

import sbc_lab as lab
from sbc_lab.sbc.evaluation.measures import interval
from tests.sbc.naive import dictionaries, make, naive, texts, windows
from tests.sbc.rules.test_rules import topical

PLANE = {"a": (1, 0), "b": (0, 1), "c": (-1, 0)}


@settings(max_examples=50)
@given(dictionaries(), texts, texts, windows)
def test_every_position_is_asked_with_its_whole_document(vectors, documents, held, k):
    assume(any(len(words) > 1 for words in held))
    with warnings.catch_warnings(action="ignore", category=lab.LabWarning):
        result = make(vectors, documents, k).evaluate(lab.Corpus.from_tokens(held))
    cases = [(d[i], naive(vectors, documents, d[:i], k)) for d in held for i in range(1, len(d))]
    assert result.frame["word"].tolist() == [word for _, (word, *_) in cases]
    assert result.accuracy == np.mean([true == word for true, (word, *_) in cases])
    best = [true in sorted(s, key=lambda w: -s[w])[:5] for true, (*_, s) in cases]
    assert result.top5 == np.mean(best)
    assert result.coverage == np.mean([word is not None for _, (word, *_) in cases])
    assert result.perplexity is None


def test_a_worked_example():
    result = make(PLANE, [list("abababc")], 1, "vote").evaluate(
        lab.Corpus.from_tokens([list("abzab")])
    )
    assert result.frame["correct"].tolist() == [True, False, False, True]
    assert (result.accuracy, result.coverage, result.summary["unseen"][0]) == (0.5, 0.75, 0.25)
    assert result.by_match_length[["match_length", "positions"]].to_numpy().tolist() == [
        [0, 1],
        [1, 3],
    ]
    assert result.by_frequency[["frequency", "positions"]].to_numpy().tolist() == [
        ["0", 1],
        ["1-9", 3],
    ]
    assert "50.0% of 4" in repr(result)


def test_perplexity_leaves_out_words_that_the_dictionary_lacks():
    sbc = make(PLANE, [list("abababc")], 2, "kneser_ney")
    chances = [
        sbc.predict(q).scores.set_index("word")["score"][w] for q, w in (("a", "c"), ("a c z", "b"))
    ]
    result = sbc.evaluate(lab.Corpus.from_tokens([list("aczb")]))
    assert result.perplexity == pytest.approx(math.prod(chances) ** -0.5)


def test_intervals_are_wilsons_and_widen_for_uneven_text():
    assert interval(np.arange(10) < 8) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    even, uneven = interval(np.arange(3000) % 2 == 0), interval(np.arange(3000) < 1500)
    assert uneven[0] < 0.4 < even[0] < 0.5 < even[1] < 0.6 < uneven[1]


def test_held_out_text_that_is_known_gets_a_warning():
    documents = topical(0, 3)
    sbc = make(PLANE, [*documents, list("abcabcabc")])
    held = lab.Corpus.from_tokens([documents[1][20:], *topical(1, 1), list("abcabcabc")])
    with pytest.warns(lab.LabWarning, match=r"2 of 3 held-out.*'document 1', 'document 3'.*trace"):
        sbc.evaluate(held)
    with pytest.raises(lab.InputError, match="nothing to evaluate"):
        sbc.evaluate("one")


def test_a_small_overlap_is_measured_and_not_called_recall():
    known, new = ([[f"{tag}{n}x{at}" for at in range(10)] for n in range(99)] for tag in "kn")
    sbc = lab.SBC(None, lab.Corpus.from_tokens(known), rule="vote")
    with pytest.warns(lab.LabWarning, match=r"^1\.0% of the held-out words") as caught:
        sbc.evaluate(lab.Corpus.from_tokens([known[0], *new]))
    assert "recall" not in str(caught[0].message)
    with pytest.warns(lab.LabWarning, match=r"^100\.0% of the held-out words.*recall"):
        sbc.evaluate(lab.Corpus.from_tokens(known))


def test_a_comparison_has_a_row_for_each_setting():
    corpus, held = lab.Corpus.from_tokens(topical(0, 5)), lab.Corpus.from_tokens(topical(1, 1))
    dictionary = lab.Dictionary.from_corpus(corpus, dims=4)
    predictors = {
        "<b>": lab.SBC(dictionary, corpus),
        "plane": lab.SBC(dictionary.to_plane(), corpus),
    }
    options = {"k": [1, "longest"], "rule": ["inner", "kneser_ney"]}
    result = lab.compare_predictors(predictors, held, **options)
    assert len(result.summary) == 8
    for row in result.summary.itertuples():
        assert (
            row.accuracy
            == predictors[row.predictor].evaluate(held, k=row.k, rule=row.rule).accuracy
        )
    assert result.frame["positions"].sum() == result.summary["positions"].sum()
    assert "<b>" not in result._repr_html_()
    with ThreadPoolExecutor(2) as pool:
        threaded = lab.compare_predictors(predictors, held, **options, executor=pool)
    assert threaded.summary.equals(result.summary)
    with pytest.raises(lab.InputError, match="k must be"):
        lab.compare_predictors(predictors, held, k=[1, 0])


@pytest.mark.parametrize("k", [40, "longest"])
def test_long_copies_have_the_match_of_a_single_query(k):
    first, second = topical(0, 2)
    sbc = make(PLANE, [first, second, first[100:180] + second[:50], ["a"] * 50])
    held = first[:250] + second[:80] + ["new"] + second[81:150] + ["a"] * 70
    with pytest.warns(lab.LabWarning, match="in the corpus"):
        frame = sbc.evaluate(lab.Corpus.from_tokens([held]), k=k).frame
    singles = [sbc.predict(held[:at], k=k) for at in range(1, len(held))]
    assert frame[["k", "matches"]].to_numpy().tolist() == [[p.k, p.matches] for p in singles]


def test_held_out_text_cut_another_way_is_refused():
    sbc = lab.SBC(lab.Dictionary(["a"], [[1]]), lab.Corpus("a a"))
    with pytest.raises(lab.InputError, match="lowercase=False"):
        sbc.evaluate(lab.Corpus("A B", tokenizer=lab.Tokenizer(lowercase=False)))


@settings(max_examples=50)
@given(texts, texts, windows)
def test_the_frame_counts_the_true_word_and_the_candidates(documents, held, k):
    assume(any(len(words) > 1 for words in held))
    sbc = lab.SBC(None, lab.Corpus.from_tokens(documents), k=k)
    with warnings.catch_warnings(action="ignore", category=lab.LabWarning):
        frame = sbc.evaluate(lab.Corpus.from_tokens(held)).frame
    tables = [(d[i], sbc.predict(d[:i]).candidates) for d in held for i in range(1, len(d))]
    expected = [[t["count"][t["word"] == word].sum(), len(t)] for word, t in tables]
    assert frame[["count", "candidates"]].to_numpy().tolist() == expected


def test_every_figure_of_the_summary_is_an_attribute():
    result = make(PLANE, [list("abababc")], 1, "kneser_ney").evaluate("a b z a b")
    assert {name: getattr(result, name) for name in result.summary} == result.summary.iloc[
        0
    ].to_dict()


def test_an_evaluation_is_pickled_with_its_counts_and_without_its_corpus():
    corpus = lab.Corpus("a b a b a c")
    result = lab.SBC(None, corpus, k=1).evaluate("c a b")
    pickled = pickle.dumps(result)
    assert b"Knowledge" not in pickled
    for frame in (result.frame, pickle.loads(pickled).frame):
        assert frame[["count", "candidates"]].to_numpy().tolist() == [[0, 0], [2, 2]]
