from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sbc_lab as lab
from tests.sbc.corpus.forms import corpus_of, forms, in_miniature, named, rows
from tests.sbc.corpus.test_trace import with_copies


def naive_repeats(documents, min_words):
    """Each run that stands twice, and that in one place can't be made a longer one that does."""
    places = defaultdict(list)
    for number, words in enumerate(documents):
        for start in range(len(words)):
            for end in range(start + min_words, len(words) + 1):
                places[" ".join(words[start:end])].append((number, start))

    def repeated(words, start, end):
        return start >= 0 and end <= len(words) and len(places[" ".join(words[start:end])]) > 1

    found = []
    for text, own in places.items():
        size = len(text.split())
        if len(own) > 1 and any(
            not repeated(documents[d], at - 1, at + size)
            and not repeated(documents[d], at, at + size + 1)
            for d, at in own
        ):
            listed = [(f"{d}.txt", at) for d, at in own]
            found.append((text, size, len(own), len(dict(own)), *listed[0], listed))
    return sorted(found, key=lambda row: (-row[1], row[4:6]))


@given(with_copies(), forms, st.integers(1, 9))
def test_repeats_agree_with_a_naive_search(tmp_path_factory, both, form, min_words):
    documents = both[0] + both[1]
    with in_miniature():
        corpus = corpus_of(named(documents), form, tmp_path_factory.mktemp("c"))
    assert rows(corpus.repeats(min_words=min_words)) == naive_repeats(documents, min_words)


def test_a_passage_is_listed_once_and_a_part_only_if_it_stands_alone():
    words = [f"w{number}" for number in np.random.default_rng(0).integers(500, size=100_000)]
    corpus = lab.Corpus.from_tokens([words, ["new", *words], words[70_000:70_040]])
    assert rows(corpus.repeats(), "words", "count", "places") == [
        (100_000, 2, [("document 1", 0), ("document 2", 1)]),
        (40, 3, [("document 1", 70_000), ("document 2", 70_001), ("document 3", 0)]),
    ]


def test_a_repeat_stays_inside_its_sentence():
    corpus = lab.Corpus(["Fog came. The ferry left late."] * 2, sentences=True)
    assert rows(corpus.repeats(min_words=2), "text", "position") == [
        ("the ferry left late", 2),
        ("fog came", 0),
    ]


@pytest.mark.parametrize("min_words", [3, 10**30])
def test_no_repeats_is_an_empty_table_with_the_same_columns(min_words):
    corpus = lab.Corpus("green tea, green tea")
    nothing = corpus.repeats(min_words=min_words)
    assert nothing.empty
    assert nothing.dtypes.equals(corpus.repeats(min_words=2).dtypes)


def test_refusals():
    with pytest.raises(lab.InputError, match="min_words"):
        lab.Corpus("tea").repeats(min_words=0)
    with pytest.raises(lab.InputError, match="more than the limit of 1,000,000 places"):
        lab.Corpus.from_tokens([["0"] * size for size in range(300)]).repeats()
