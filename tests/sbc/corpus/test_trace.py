import html
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sbc_lab as lab
from sbc_lab.sbc.corpus import search
from sbc_lab.sbc.corpus.search import LongestMatch, Matches, Queries
from tests.sbc.corpus.forms import corpus_of, forms, in_miniature, named, rows, scan, texts


@st.composite
def with_copies(draw):
    """Documents, and others that are pieced together from them."""
    documents = draw(texts)
    cuts = st.integers(0, 8), st.sampled_from([5, 20, 60]), st.sampled_from(["", "", "a", "x"])
    piece = st.builds(lambda d, a, b, c: [*d[a : a + b], *c], st.sampled_from(documents), *cuts)
    text = st.lists(piece, max_size=2).map(lambda pieces: [w for p in pieces for w in p])
    return documents, draw(st.lists(text, min_size=1, max_size=2).filter(any))


@given(with_copies(), forms, st.integers(1, 6), st.booleans())
def test_trace_agrees_with_a_scan(tmp_path_factory, both, form, min_words, doubling):
    documents, others = both
    whole, expected, shaded = "|".join(map("".join, documents)), [], set()
    for number, words in enumerate(others):
        text = f"?{''.join(words)}?"
        for start in range(len(words)):
            for end in range(start + min_words, len(words) + 1):
                span, longer = (
                    text[start + 1 : end + 1],
                    (text[start : end + 1], text[start + 1 : end + 2]),
                )
                if span in whole and not any(more in whole for more in longer):
                    places = scan(documents, span)
                    row = f"{number}.txt", start, end, " ".join(span), len(places), *places[0]
                    expected.append(row)
                    shaded |= {(number, at) for at in range(start, end)}
    with in_miniature(doubling):
        corpus = corpus_of(named(documents), form, tmp_path_factory.mktemp("c"))
        trace = corpus.trace(named(others), min_words=min_words)
        assert rows(trace.frame) == expected
    assert trace.copied == len(shaded) / sum(map(len, others))
    shares = [sum(d == at for d, _ in shaded) / max(len(w), 1) for at, w in enumerate(others)]
    assert trace.by_document.tolist() == shares


@given(with_copies(), forms, st.sampled_from([None, None, 3, 4, 11]), st.booleans())
def test_many_longest_matches_are_those_found_one_by_one(tmp_path_factory, both, form, k, doubling):
    documents, (words, *_) = both
    with in_miniature(doubling):
        knowledge = corpus_of(named(documents), form, tmp_path_factory.mktemp("c")).knowledge
        k = k and min(k, knowledge.max_context or k)
        prefixes = Queries.of(knowledge, words, range(1, len(words) + 1))
        matches = Matches.find(knowledge, prefixes._replace(start=0 * prefixes.start), k)
        counted = [
            (part.start + match, word, count)
            for part, *columns in matches.candidates()
            for match, word, count in zip(*columns, strict=True)
        ]
        query = []
        growing = LongestMatch(knowledge, query, k)
        for at, word in enumerate(words):
            query.append(word)
            one, growing = LongestMatch(knowledge, query, k), growing.extended()
            assert (growing.k, growing.ranges) == (one.k, one.ranges)
            ranges = [(lo, hi) if lo < hi else (0, 0) for lo, hi in matches.ranges(at)]
            assert (matches.k[at], ranges) == (one.k, one.ranges)
            candidates = list(zip(*one.candidates, strict=True))
            assert [row[1:] for row in counted if row[0] == at] == candidates


def test_most_prefixes_of_copied_documents_need_no_search(monkeypatch):
    random = np.random.default_rng(0)
    documents = [list(map(str, random.integers(50, size=size))) for size in (3000, 900, 20)]
    knowledge = lab.Corpus.from_tokens([*documents, *documents, documents[0][500:700]]).knowledge
    documents[0][2900] = "changed"
    text = lab.Corpus("tea").cut_documents([" ".join(words) for words in documents])
    starts, stops = text.starts.repeat(text.lengths), np.arange(len(text.words)) + 1
    prefixes = Queries(text.words, knowledge.encode(text.words), starts, stops)
    searched, longest_in = [], search.longest_in
    expected = longest_in(knowledge.shards[0], knowledge.indexes[0], prefixes, None)
    monkeypatch.setattr(
        search, "longest_in", lambda *given: searched.extend(given[2].stop) or longest_in(*given)
    )
    found = Matches.find(knowledge, prefixes, None)
    assert np.array_equal([found.k, found.lo[0], found.hi[0]], expected)
    assert len(searched) < len(stops) / 5


def test_a_list_of_words_is_not_silently_traced_as_documents():
    corpus = lab.Corpus("the ferry leaves at seven")
    with pytest.raises(lab.InputError, match="a word each"):
        corpus.trace(["the", "ferry", "leaves"], min_words=2)
    assert corpus.trace(["the", "boat"], min_words=1).copied == 0.5


def test_a_copy_is_followed_over_several_shards(tmp_path):
    words = [f"w{number * number % 997}" for number in range(900)]
    corpus = corpus_of(named([words, words]), 300, tmp_path)
    frame = corpus.trace(" ".join(["new", *words[20:]])).frame
    assert rows(frame, "start", "end", "count", "document", "position") == [
        (1, 881, 2, "0.txt", 20)
    ]
    assert (corpus.count(words), len(corpus.find(words[1:]))) == (2, 2)


def test_a_trace_shows_the_text_with_its_sources():
    tokenizer = lab.Tokenizer(lowercase=False, punctuation=True)
    corpus = lab.Corpus({"<b>$log$": "Fares: it costs $5, or less."}, tokenizer=tokenizer)
    trace = corpus.trace("<i> says it costs $5, or so")
    assert rows(trace.frame) == [("text 1", 4, 10, "it costs $5, or", 1, "<b>$log$", 2)]
    assert "6 of 11 words (54.5%)" in repr(trace)
    page = trace._repr_html_()
    assert "<b>" not in page
    assert "says 1it costs $5, or so" in html.unescape(re.sub("<.*?>", "", page))
    assert "no run of 5 words" in corpus.trace("tea")._repr_html_()


def test_a_long_trace_shows_its_longest_spans():
    words = [f"w{number}" for number in range(5000)]
    corpus = lab.Corpus(" ".join(words[1000:1300] + words[3000:3005]))
    page = corpus.trace(lab.Corpus(" ".join(words)))._repr_html_()
    assert "w1001" in page
    assert "w3004" in page
    assert "w2000" not in page


def test_refusals():
    with pytest.raises(lab.InputError, match="holds no words"):
        lab.Corpus("tea").trace("…")
    with pytest.raises(lab.InputError, match="min_words"):
        lab.Corpus("tea").trace("tea", min_words=0)
