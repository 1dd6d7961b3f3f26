"""`sbc.score`, and predictors without vectors."""

import math

import numpy as np
import pytest

import sbc_lab as lab

TEXT = "We drink tea. We drink milk. They drink tea with milk. We eat toast with tea. " * 2


@pytest.fixture(params=["kneser_ney", "blend"])
def sbc(request):
    return lab.SBC(
        None, lab.Corpus([TEXT, "The cats drink milk and eat."]), k=2, rule=request.param
    )


def test_each_word_has_the_probability_that_predict_gives_it(sbc):
    words = ["they", "eat", "toast", "with", "milk"]
    scored = sbc.score("They eat toast, with milk!")
    chances = [sbc.predict(words[:at]).scores.set_index("word")["score"] for at in range(5)]
    expected = np.array([row[word] for row, word in zip(chances, words, strict=True)])
    assert scored.frame["word"].tolist() == words
    assert scored.frame["probability"].tolist() == pytest.approx(expected, rel=1e-5)
    assert scored.frame["surprisal"].tolist() == pytest.approx(-np.log2(expected), rel=1e-5)
    assert scored.log_probability == pytest.approx(math.log(expected.prod()), rel=1e-5)
    assert sbc.score(words).frame.equals(scored.frame)


def test_an_unknown_word_is_marked_and_makes_nothing_likelier(sbc):
    real, odd = sbc.score("we drink tea with milk"), sbc.score("we zzz qqq with milk")
    assert odd.frame["known"].tolist() == [True, False, False, True, True]
    assert odd.log_probability < real.log_probability and odd.perplexity > real.perplexity
    assert "2 unknown" in repr(odd)
    unknown = sbc.score("we drink zzz").log_probability
    assert all(sbc.score(["we", "drink", w]).log_probability >= unknown for w in sbc.dictionary)


def test_documents_are_scored_apart(sbc):
    both = sbc.score(["we drink tea", "they eat"])
    each = sbc.score("we drink tea").log_probability + sbc.score("they eat").log_probability
    assert both.log_probability == pytest.approx(each)
    assert both.frame["document"].tolist() == ["text 1"] * 3 + ["text 2"] * 2


def test_a_sentence_is_scored_from_its_start_to_its_end():
    sbc = lab.SBC(None, lab.Corpus(TEXT, sentences=True), k=2, rule="kneser_ney")
    scored = sbc.score("We drink tea. They eat.")
    assert scored.frame["word"].tolist() == ["we", "drink", "tea", "</s>", "they", "eat", "</s>"]
    assert scored.frame["probability"][0] == pytest.approx(sbc.predict("").scores["score"][0])
    assert "<s>" not in sbc.dictionary


def test_scored_words_stay_text():
    sbc = lab.SBC(None, lab.Corpus.from_tokens([["<b>", "$x$"]]), rule="kneser_ney")
    page = sbc.score("<b> $x$")._repr_html_()
    assert "<b>" not in page and "$x$" not in page


def test_an_evaluation_says_how_many_words_its_perplexity_leaves_out(sbc):
    result = sbc.evaluate("we drink zzz and qqq")
    comparison = lab.compare_predictors({"a": sbc}, "we drink zzz and qqq")
    for shown in (result, comparison):
        assert "2 unknown words" in repr(shown) and "2 unknown words" in shown._repr_html_()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda sbc: sbc.score("we drink", rule="vote"), "vote gives no probabilities"),
        (lambda sbc: sbc.score(" ... "), "has no words"),
        (lambda sbc: sbc.predict("we", rule="inner"), "inner needs word vectors"),
        (lambda sbc: sbc.predict("we", rule="cosine"), "cosine needs word vectors"),
        (lambda sbc: lab.plot.geometry(sbc.predict("we")), "needs word vectors"),
        (lambda sbc: sbc.dictionary.nearest("we"), "needs word vectors"),
    ],
)
def test_what_is_missing_is_named(sbc, call, cause):
    with pytest.raises(lab.InputError, match=cause):
        call(sbc)


def test_a_prediction_without_vectors_has_its_tables():
    p = lab.SBC(None, lab.Corpus(TEXT), k=2).predict("they drink")
    assert p.rule == "vote"
    assert p.candidates[["word", "count", "vector"]].to_numpy().tolist() == [["tea", 2, ()]]
    assert p.scores["word"][0] == "tea" and "commonest" in p._repr_html_()


def test_a_list_of_words_may_hold_the_markers_of_its_sentences():
    sbc = lab.SBC(None, lab.Corpus(TEXT, sentences=True), k=2, rule="kneser_ney")
    scored = sbc.score("We drink tea. They eat.")
    words = scored.frame["word"].tolist()
    for given in (words, words[:-1], ["<s>", *words]):
        assert sbc.score(given).frame.equals(scored.frame)
    with pytest.raises(lab.InputError, match="no words"):
        sbc.score(["<s>", "</s>"])


def test_texts_without_spaces_are_not_taken_for_words():
    sbc = lab.SBC(None, lab.Corpus("我喝茶。他喝水。", tokenizer=list), rule="kneser_ney")
    frame = sbc.score(["我喝水", "他喝茶"]).frame
    assert frame["word"].tolist() == list("我喝水他喝茶") and frame["document"].nunique() == 2
    assert sbc.score(["我", "喝", "咖啡"]).frame["known"].tolist() == [True, True, False]


def test_a_word_of_the_corpus_may_hold_a_space():
    words = ["to", "new york", "by", "sea"]
    sbc = lab.SBC(None, lab.Corpus.from_tokens([words]), rule="kneser_ney")
    assert sbc.score(words).frame["word"].tolist() == words
