from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sbc_lab as lab
from sbc_lab.sbc.corpus import tokenizing
from sbc_lab.sbc.corpus.phrases import similar
from tests.sbc.corpus.forms import corpus_of, forms, in_miniature, named, rows, scan, texts

patterns = st.lists(st.sampled_from("aaaabbc**x"), min_size=1, max_size=7).filter(
    lambda words: set(words) != {"*"}
)
FERRIES = {
    "log": "The ferry leaves at seven. The old ferry leaves at noon.",
    "notice": "A large boat leaves at noon",
}


@settings(max_examples=settings().max_examples // 2)
@given(texts, forms, st.lists(patterns, min_size=3, max_size=3), st.integers(0, 4))
def test_find_search_and_counts_agree_with_a_scan(tmp_path_factory, documents, form, asked, limit):
    with in_miniature():
        corpus = corpus_of(named(documents), form, tmp_path_factory.mktemp("c"))
        strings, found = [" ".join(p) for p in asked], [scan(documents, p) for p in asked]
        for pattern, string, places in zip(asked, strings, found, strict=True):
            expected = []
            for name, at in places:
                words, end = documents[int(name[0])], at + len(pattern)
                parts = words[max(at - 6, 0) : at], words[at:end], words[end : end + 6]
                expected.append((name, at, *map(" ".join, parts)))
            assert rows(corpus.find(string)) == expected
            assert rows(corpus.find(string, limit=limit)) == expected[:limit]

        phrases = [[word for word in p if word != "*"] for p in asked]
        phrases += [words[-size:] for words in documents if words for size in (1, 3, 9)]
        counts = [len(scan(documents, phrase)) for phrase in phrases]
        assert [corpus.count(phrase) for phrase in phrases] == counts
        assert corpus.count_many(phrases).tolist() == counts
        assert corpus.count_many(map(" ".join, phrases)).tolist() == counts

        first, second, third = (Counter(name for name, _ in places) for places in found)
        total = first if strings[0] == strings[1] else first + second
        kept = [(name, total[name]) for name in first if second[name] and not third[name]]
        result = corpus.search(all_of=strings[:1], any_of=strings[1:2], none_of=strings[2:])
        assert rows(result) == sorted(kept, key=lambda row: -row[1])


@given(texts, forms, st.integers(1, 45), st.sampled_from([1, 3, None]))
def test_ngrams_and_documents_agree_with_a_scan(tmp_path_factory, documents, form, n, top):
    with in_miniature():
        corpus = corpus_of(named(documents), form, tmp_path_factory.mktemp("c"))
    for size in (n, n % 4 + 1):
        grams = (" ".join(d[at : at + size]) for d in documents for at in range(len(d) - size + 1))
        assert rows(corpus.ngrams(size, top=top)) == Counter(grams).most_common(top)
    assert rows(corpus.documents) == [(f"{at}.txt", len(d)) for at, d in enumerate(documents)]


@given(texts, forms, patterns)
def test_similar_phrases_agree_with_a_scan(tmp_path_factory, documents, form, pattern):
    angles = {"a": 0.0, "b": 0.9, "c": 1.6, "x": 0.2}
    dictionary = lab.Dictionary(list(angles), [(np.cos(a), np.sin(a)) for a in angles.values()])
    expected = []
    for name, at in scan(documents, ["*"] * len(pattern)):
        pairs = zip(pattern, documents[int(name[0])][at:], strict=False)
        cosines = [np.cos(angles[ours] - angles[theirs]) for ours, theirs in pairs if ours != "*"]
        if min(cosines) >= similar.LEAST_COSINE:
            expected.append((name, at, np.mean(cosines)))
    expected.sort(key=lambda row: -round(row[2], 9))
    with in_miniature():
        corpus = corpus_of(named(documents), form, tmp_path_factory.mktemp("c"))
        found = corpus.find(" ".join(pattern), similar=dictionary)
    assert rows(found, "document", "position") == [row[:2] for row in expected]
    assert found["similarity"].tolist() == pytest.approx([row[2] for row in expected])


def test_neighbours_are_counted_among_the_words_of_the_corpus():
    strangers = {f"s{number}": (1.0, number / 1e4) for number in range(500)}
    vectors = strangers | {"ship": (1.0, 0.0), "boat": (1.0, 0.5), "noon": (0.0, 1.0)}
    dictionary = lab.Dictionary(list(vectors), list(vectors.values()))
    with pytest.warns(lab.LabWarning, match="no vector for.*large"):
        found = lab.Corpus(FERRIES).find("large ship", similar=dictionary, limit=5)
    assert found["match"].tolist() == ["large boat"]


def test_a_list_is_literal_and_a_phrase_is_not_backed_off():
    corpus = lab.Corpus("2 * 3 and 2 + 3", tokenizer=lab.Tokenizer(punctuation=True))
    assert corpus.find("2 * 3")["position"].tolist() == [0, 4]
    assert corpus.find(["2", "*", "3"])["position"].tolist() == [0]
    nothing = corpus.find("3 2 + 3")
    assert nothing.empty
    assert nothing.dtypes.equals(corpus.find("2").dtypes)


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("", "is empty"),
        ([], "is empty"),
        ("?!", "is empty"),
        ("* *", r"besides \*"),
        ("ferr*", "one whole word"),
        ("in 19*", "one whole word"),
        ("*שלום", "one whole word"),
        (3, "a string or a list"),
        pytest.param("a " * 10**6, "too long", id="a million words"),
        pytest.param(["a"] * 1001, "too long", id="a long list"),
    ],
)
def test_bad_patterns_are_refused(pattern, message):
    with pytest.raises(lab.InputError, match=message):
        lab.Corpus(FERRIES).find(pattern)


def test_other_refusals():
    corpus = lab.Corpus(FERRIES)
    for call, message in [
        (lambda: corpus.find("the", limit=-1), "limit"),
        (lambda: corpus.find("the", similar={"the": (1, 0)}), "must be a Dictionary"),
        (corpus.search, "needs a phrase"),
        (lambda: corpus.search(any_of=None), "any_of takes a list"),
        (lambda: corpus.count_many("the ferry"), "list of phrases"),
        (lambda: corpus.count_many(["the", None]), "a string or a list"),
        (lambda: corpus.count([["the"], ["ferry"]]), "count_many"),
        (lambda: corpus.ngrams(0), "n must be"),
    ]:
        with pytest.raises(lab.InputError, match=message):
            call()


def test_count_points_a_list_of_phrases_to_count_many():
    with pytest.raises(lab.InputError, match="count_many"):
        lab.Corpus(FERRIES).count(["the ferry", "at noon"])


def test_a_list_of_phrases_is_refused_as_a_pattern():
    with pytest.raises(lab.InputError, match="'the ferry' is no word"):
        lab.Corpus(FERRIES).find(["the ferry", "at noon"])
    assert len(lab.Corpus.from_tokens([["new york", "ferry"]]).find(["new york", "ferry"])) == 1


def test_a_count_takes_the_patterns_that_find_takes():
    corpus = lab.Corpus("The free state, the slave state and the state.")
    assert corpus.count("the * state") == len(corpus.find("the * state")) == 2
    assert corpus.count_many(["the * state", ["*"], "state *", "the"]).tolist() == [2, 0, 2, 3]
    assert lab.Corpus("2 * 3 2 + 3", tokenizer=str.split).count(["2", "*", "3"]) == 1


def test_a_star_may_touch_a_letter_where_letters_are_the_words():
    found = lab.Corpus("ACGTACCT", tokenizer=list).find("AC*T")
    assert found["position"].tolist() == [0, 4]


def test_no_phrase_is_longer_than_the_corpus():
    assert lab.Corpus(FERRIES).ngrams(10**30).empty


def test_counts_are_labelled_as_they_were_asked():
    corpus = lab.Corpus(FERRIES)
    counts = corpus.count_many(["At noon!", ["the", "ferry"], ""])
    assert counts.to_dict() == {"At noon!": 2, "the ferry": 1, "": 0}
    assert corpus.count_many(pd.Series(["ferry"], index=[7])).to_dict() == {7: 2}
    assert corpus.count_many([]).empty
    assert corpus.count_many([f"at {tokenizing._BETWEEN} noon", "", "noon"]).tolist() == [0, 0, 2]


def test_search_takes_one_phrase_or_only_exclusions():
    corpus = lab.Corpus(FERRIES)
    assert rows(corpus.search(all_of="leaves at")) == [("log", 2), ("notice", 1)]
    assert rows(corpus.search(none_of=["ferry"])) == [("notice", 0)]


def test_a_name_that_is_not_unicode_is_kept():
    corpus = lab.Corpus({"caf\udce9": "green tea"})
    assert corpus.find("tea")["document"].tolist() == ["caf\udce9"]
    assert "green tea" in corpus.trace(corpus, min_words=2)._repr_html_()
    assert corpus.trace(corpus, min_words=2).by_document.to_dict() == {"caf\udce9": 1.0}
