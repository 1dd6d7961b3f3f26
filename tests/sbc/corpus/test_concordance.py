import pytest
from hypothesis import given
from hypothesis import strategies as st

import sbc_lab as lab
from tests.sbc.corpus.forms import named, rows, scan, texts
from tests.sbc.corpus.test_phrases import patterns

TEXT = "The civil war ended. World peace came, and the peace held for 100 men and $100 a woman."


@given(texts, st.lists(patterns, min_size=2, max_size=3), st.integers(0, 9), st.integers(0, 4))
def test_alternatives_and_width_agree_with_a_scan(documents, asked, width, limit):
    corpus, pattern = lab.Corpus(named(documents)), " | ".join(map(" ".join, asked))
    expected = []
    for name, at, size in sorted({(*hit, len(p)) for p in asked for hit in scan(documents, p)}):
        words, end = documents[int(name[0])], at + size
        parts = words[max(at - width, 0) : at], words[at:end], words[end : end + width]
        expected.append((name, at, *map(" ".join, parts)))
    assert rows(corpus.find(pattern, width=width)) == expected
    assert rows(corpus.find(pattern, width=width, limit=limit)) == expected[:limit]
    assert corpus.count(pattern) == corpus.count_many([pattern]).item() == len(expected)
    assert corpus.search(any_of=pattern)["matches"].sum() == len(expected)


@pytest.mark.parametrize(
    ("pattern", "searched", "matches"),
    [
        ("War|peace", ["war", "peace"], ["war", "peace", "peace"]),
        ("the war|peace *", ["the war *", "the peace *"], ["the peace held"]),
        ("the (civil war|peace)", ["the civil war", "the peace"], ["the civil war", "the peace"]),
        ("civil war | world peace", ["civil war", "world peace"], ["civil war", "world peace"]),
        ("wom(a|e)n", ["woman", "women"], ["woman"]),
        ("war|War", ["war"], ["war"]),
    ],
)
def test_a_bar_parts_alternatives(pattern, searched, matches):
    found = lab.Corpus(TEXT).find(pattern)
    assert (found.attrs["searched"], found["match"].tolist()) == (searched, matches)


def test_of_similar_alternatives_the_nearer_counts():
    vectors = lab.Dictionary(["war", "peace"], [(1, 0), (1, 1)])
    found = lab.Corpus(TEXT).find("war|peace", similar=vectors)
    assert rows(found, "match", "similarity") == [("war", 1), ("peace", 1), ("peace", 1)]


@pytest.mark.parametrize("punctuation", [False, True])
@pytest.mark.parametrize(
    "phrase", ["wom?n", "wom[ae]n", "[Ww]ar", r"\bwar", "war.*", "^the", "?ar"]
)
def test_the_marks_of_other_patterns_are_refused(phrase, punctuation):
    corpus = lab.Corpus(TEXT, tokenizer=lab.Tokenizer(punctuation=punctuation))
    for call in (corpus.find, corpus.count, lambda one: corpus.count_many(["war", one])):
        with pytest.raises(lab.InputError, match="patterns have no"):
            call(phrase)


def test_marks_that_the_corpus_holds_are_found():
    corpus = lab.Corpus("Why? x[i] | $100 a?b", tokenizer=lab.Tokenizer(punctuation=True))
    assert corpus.count_many(["why?", "x[i]", ["|"], "$100", "a?b"]).tolist() == [1] * 5


def test_a_symbol_that_the_tokenizer_drops_is_told_of():
    corpus = lab.Corpus(TEXT)
    for call in (corpus.count, corpus.find, lambda one: corpus.count_many([one])):
        with pytest.warns(lab.LabWarning, match=r"'\$100' is searched as '100'.*drops \$"):
            call("$100")
    assert corpus.count("“Peace came,” (and)") == 1


def test_a_concordance_shows_its_whole_context_and_what_was_searched():
    corpus = lab.Corpus({"<i>$log$": "first " + "word " * 30 + "U.S. last"})
    page = corpus.find("U.S.", width=10**30).sort_values("after")._repr_html_()
    assert "first " + "word " * 29 + "word</td>" in page
    assert "Searched for “u s”." in page
    assert "<i>" not in page
    assert "$log" not in page


@pytest.mark.parametrize(
    ("pattern", "options", "message"),
    [
        ("war|", {}, "one of them is empty"),
        ("war|*", {}, r"besides \*"),
        ("a|b " * 20, {}, "limit of 1,000 phrases"),
        pytest.param("a|b " * 20_000, {}, "too long", id="very many choices"),
        ("war", {"width": -1}, "width"),
    ],
)
def test_refusals(pattern, options, message):
    with pytest.raises(lab.InputError, match=message):
        lab.Corpus(TEXT).find(pattern, **options)


def test_completion_offers_only_what_is_public():
    offered = " ".join(name for name in dir(lab.Corpus("tea")) if name[0] != "_")
    assert offered == (
        "add build count count_many documents find from_tokens load ngrams repeats save search "
        "sentences tokenizer trace where"
    )
