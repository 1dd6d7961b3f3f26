"""The other rules: each against its definition, and its batch path against its single one."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sbc_lab as lab
from sbc_lab.sbc.corpus.search import Matches
from sbc_lab.sbc.geometry import ranking
from sbc_lab.sbc.rules.base import Batch
from tests.sbc.naive import dictionaries, make, naive, naive_kneser_ney, queries, texts, windows
from tests.sbc.rules.texts import topical


def repeat_the_query(match):
    scores = np.zeros(len(match.dictionary))
    scores[match.ids] = match.counts
    return scores + [word in match.query for word in match.dictionary.words]


def top_five(sbc, asked):
    window, rule = sbc.settings(None, None)
    _, packed = sbc.corpus.encode_queries(asked)
    answers = rule.answer(
        Batch(packed, window, Matches.find(sbc.corpus.knowledge, packed, window), 5)
    )
    return [[word for word in row if word is not None] for row in answers.words(sbc.dictionary)]


@pytest.mark.parametrize(
    "rule", ["inner", "cosine", "candidates", "vote", "kneser_ney", "blend", repeat_the_query]
)
@settings(max_examples=settings().max_examples // 4)
@given(dictionaries(scales=(1, 1, 0.1, 2**40)), texts, queries, windows)
def test_the_batch_path_ranks_as_the_single_one(rule, vectors, documents, asked, k):
    sbc = make(vectors, documents, k, rule)
    singles = [sbc.predict(query) for query in asked]
    assert sbc.predict_many(asked)["word"].tolist() == [p.word for p in singles]
    ranked = [p.scores["word"][p.scores["score"] > -np.inf].tolist()[:5] for p in singles]
    assert top_five(sbc, asked) == ranked
    assert [p.word for p in singles] == [words[0] if words else None for words in ranked]


@given(dictionaries(), texts, queries, windows)
def test_simple_rules_follow_their_definitions(vectors, documents, asked, k):
    sbc = make(vectors, documents, k)
    for query in asked:
        _, _, found, scores = naive(vectors, documents, query, k)
        votes = {word: found.count(word) for word in scores}
        cosines = {w: round(s / (math.hypot(*vectors[w]) or 1), 9) for w, s in scores.items()}
        among = {word: score for word, score in scores.items() if word in found}
        for rule, own in (("vote", votes), ("cosine", cosines), ("candidates", among)):
            assert sbc.predict(query, rule=rule).word == max(own, key=own.get, default=None)


@given(dictionaries(), texts, queries, st.integers(1, 4))
def test_kneser_ney_equals_the_reference(vectors, documents, asked, k):
    sbc = make(vectors, documents, k, "kneser_ney")
    for query in asked[:3]:
        expected = naive_kneser_ney(list(vectors), documents, query, k)
        assert sbc.predict(query).word_scores.values == pytest.approx(
            list(expected.values()), abs=1e-12
        )


def test_kneser_ney_equals_the_reference_with_estimated_discounts():
    documents, (held,) = topical(0, 10), topical(1, 1)
    words = [f"w{number}" for number in range(190)]
    sbc = make(dict.fromkeys(words, (1,)), documents, 3, "kneser_ney")
    frame = sbc.evaluate(lab.Corpus.from_tokens([held[:25]])).frame
    for row in frame[frame["in_dictionary"]].itertuples():
        expected = naive_kneser_ney(words, documents, held[: row.position], 3)
        assert row.probability == pytest.approx(expected[row.actual], rel=1e-10)
        assert row.word == max(expected, key=expected.get)


@pytest.mark.parametrize("joined", [False, True], ids=["many documents", "one document"])
def test_blend_beats_kneser_ney_where_documents_have_topics(joined):
    documents, held = topical(0, 30), topical(1, 3)
    corpus = lab.Corpus.from_tokens([sum(documents, [])] if joined else documents)  # noqa: RUF017
    sbc = lab.SBC(lab.Dictionary.from_corpus(corpus, dims=8), corpus, rule="blend")
    blend, plain = (
        sbc.evaluate(lab.Corpus.from_tokens(held), rule=r) for r in (None, "kneser_ney")
    )
    assert blend.perplexity < 0.8 * plain.perplexity
    scores = sbc.predict(held[0][:100]).scores.set_index("word")
    parts = scores[["kneser_ney", "longest_match", "recent_words", "similar_words", "word_classes"]]
    assert scores["score"].sum() == pytest.approx(1)
    assert parts.sum(axis=1).tolist() == pytest.approx(scores["score"].tolist())
    assert (parts.sum() > 0).all()
    assert blend.frame["probability"][99] == pytest.approx(
        scores["score"][held[0][100]] / scores["score"][sbc.dictionary.words].sum()
    )


def test_blend_does_not_echo_a_short_query():
    corpus = lab.Corpus(lab.datasets.state_of_the_union()[-3:])
    sbc = lab.SBC(lab.Dictionary.from_corpus(corpus, dims=8), corpus, k=4, rule="blend")
    asked = [[word] for word in sbc.dictionary.words[:100]]
    asked += [[word, "the"] for word in ("of", "in", "to", "and", "for")]
    answers = sbc.predict_many(asked)["word"]
    assert [query for query, word in zip(asked, answers, strict=True) if word in query] == []


@given(dictionaries(), texts, queries)
@settings(max_examples=30)
def test_blend_sums_to_one(vectors, documents, asked):
    assert make(vectors, documents, 2, "blend").predict(asked[0]).scores[
        "score"
    ].sum() == pytest.approx(1)


def test_a_rule_of_ones_own_sees_the_match():
    seen = []

    def rarest(match):
        seen.append((match.query, match.k, match.ids.tolist(), match.counts.tolist()))
        return [0, 1]

    sbc = make({"x": (1,), "y": (1,)}, [list("ayayaxaz")], rule=rarest)
    assert sbc.predict("b a").word == "y"
    assert seen == [(["b", "a"], 1, [0, 1], [1, 2])]
    assert sbc.predict("b").word is None and all(k for _, k, _, _ in seen)


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        ([1], "must return 2 numbers"),
        (None, "returned None"),
        ([0, math.nan], "'y' a score of NaN"),
    ],
)
def test_a_bad_rule_is_named(result, cause):
    with pytest.raises(lab.InputError, match=cause):
        make({"x": (1,), "y": (1,)}, [["a", "x"]], rule=lambda _: result).predict("a")


def test_picking_works_across_blocks():
    scores = np.random.default_rng(0).integers(0, 200, (40, 700))
    expected = np.argsort(-scores, axis=1, kind="stable")[:, :5].tolist()
    assert [ranking.best_of_row(row, 0.0, 5) for row in scores] == expected
    assert ranking.best_of_rows(scores, np.zeros(40), 5).tolist() == expected


def add_one(match):
    counts = match.counts_after(1) + 1
    return counts / counts.sum()


@pytest.mark.parametrize("name", ["kneser_ney", "blend", add_one])
def test_several_words_of_a_query_get_the_probabilities_that_each_would(name):
    sbc = lab.SBC(None, lab.Corpus.from_tokens(topical(0, 2)), rule=name)
    window, rule = sbc.settings(None, None)
    _, packed = sbc.corpus.encode_queries([words[:40] for words in topical(1, 4)])
    batch = Batch(packed, window, Matches.find(sbc.corpus.knowledge, packed, window), 0)
    words = np.arange(-1, 11).reshape(4, 3)
    each = [rule.answer(batch._replace(truth=column)).probability for column in words.T]
    assert rule.answer(batch._replace(truth=words)).probability == pytest.approx(np.transpose(each))
