import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sbc_lab as lab
from sbc_lab.sbc.corpus import tokenizing
from sbc_lab.text.formats import choice
from tests.sbc.corpus.forms import corpus_of, forms, in_miniature, rows, scan

TEXTS = {
    "log": "Fog came. The ferry left at seven. Dr. Mew left at noon.",
    "blank": "…",
    "notice": "The ferry left at seven! The end",
}
sentences = st.lists(st.sampled_from(["ferry", "ferry", "boat", "tide"]), min_size=1, max_size=7)
texts = st.lists(st.lists(sentences, max_size=8), min_size=1, max_size=3).filter(any)


@settings(max_examples=settings().max_examples // 2)
@given(texts, forms, st.sampled_from(["ferry", "ferry boat", "* ferry", "ferry * *"]))
def test_phrases_stay_inside_sentences(tmp_path_factory, text, form, pattern):
    documents = [
        lab.Document(f"{at}.txt", "".join(" ".join(s).capitalize() + ". " for s in own) or ".")
        for at, own in enumerate(text)
    ]
    with in_miniature(), pytest.MonkeyPatch.context() as patch:
        patch.setattr(tokenizing, "BLOCK", 40)
        patch.setattr(choice, "_PIECE", 15)
        corpus = corpus_of(documents, form, tmp_path_factory.mktemp("c"), sentences=True)
    inside = {
        (f"{number}.txt", sum(map(len, own[:at])) + position)
        for number, own in enumerate(text)
        for at, words in enumerate(own)
        for _, position in scan([words], pattern.split())
    }
    plain = lab.Corpus(documents)
    assert rows(corpus.find(pattern)) == [r for r in rows(plain.find(pattern)) if r[:2] in inside]
    assert (len(corpus), rows(corpus.documents)) == (len(plain), rows(plain.documents))
    assert corpus.ngrams(1).equals(plain.ngrams(1))
    assert corpus.ngrams(2, top=None)["count"].sum() == sum(len(s) - 1 for d in text for s in d)
    assert corpus.trace(corpus, min_words=1).copied == 1


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("", "<s>"),
        ("The ferry", "<s> the ferry"),
        ("Fog came.", "<s>"),
        ("Fog came. Dr.", "<s> dr"),
        ("A title\n\n", "<s>"),
        ("Fog came. The ferry", "<s> the ferry"),
        (["fog"], "<s> fog"),
        (["<s>", "fog", "</s>"], "<s>"),
        (["<s>", "fog", "</s>", "<s>", "the"], "<s> the"),
    ],
)
def test_a_query_is_its_last_sentence(query, words):
    assert lab.Corpus(TEXTS, sentences=True).query_words(query) == words.split()


def test_a_first_word_and_an_end_are_predicted():
    corpus = lab.Corpus(TEXTS, sentences=True)
    sbc = lab.SBC(lab.Dictionary.from_corpus(corpus), corpus, rule="vote")
    asked = ["", "It rained.", "They left at seven"]
    assert [sbc.predict(query).word for query in asked] == ["the", "the", "</s>"]
    assert sbc.predict_many(asked)["word"].tolist() == ["the", "the", "</s>"]
    found = sbc.predict("The ferry").occurrences
    assert rows(found, "document", "position") == [("log", 4), ("notice", 2)]


def test_markers_are_no_words():
    corpus = lab.Corpus(TEXTS, sentences=True)
    assert corpus.count_many([["<s>"], ["seven", "</s>"], "seven the"]).tolist() == [0, 0, 0]
    frame = corpus.trace("So. Dr. Mew left at noon.").frame
    assert rows(frame, "start", "end", "document", "position") == [(1, 6, "log", 7)]
    with pytest.raises(lab.InputError, match="True, False or"):
        lab.Corpus("tea", sentences="yes")


LINES = ["the fog came in over the long grey wall of the harbour", "we rowed home", "nobody sang"]


def sentences_of(corpus):
    words = corpus.knowledge.spellings[corpus.knowledge.stream()]
    return [part.strip() for part in " ".join(words).replace("<s>", "").split("</s>")[:-1]]


@pytest.mark.parametrize("sentences", [True, "lines"])
@pytest.mark.parametrize(
    "layout",
    [
        "{}\n",
        " {} \r\n",
        "{} .\n",
        "{}\n\n",
        "<s> {} </s>\n",
        "<S>{}</S> ",
        "{} </s> ",
        '<s id="1">{}',
    ],
)
def test_a_prepared_layout_tells_the_sentences(tmp_path, layout, sentences):
    text = lab.Document("a.txt", "".join(map(layout.format, LINES)))
    for form in ("memory", 5):
        corpus = corpus_of([text], form, tmp_path, sentences=sentences)
        assert sentences_of(corpus) == LINES
    assert corpus.query_words(text.text + "<s> we rowed") == ["<s>", "we", "rowed"]


def test_wrapped_prose_is_not_a_sentence_a_line():
    words = "the fog came in over the long grey wall " * 12
    corpus = lab.Corpus(textwrap.fill(f"{words}. Then {words}", 60), sentences=True)
    assert len(sentences_of(corpus)) == 2


def test_a_line_or_a_marked_sentence_is_not_cut_further(tmp_path):
    line = "acme n.v. rose N . Then <unk> fell"
    options = {"tokenizer": str.split, "sentences": "lines"}
    lab.Corpus(f" {line} \n", **options).save(tmp_path)
    assert sentences_of(lab.Corpus.load(tmp_path).add(line)) == [line, line]
    marked = lab.Corpus(f"<s> {line} </s>", tokenizer=str.split, sentences=True)
    assert sentences_of(marked) == [line]


@pytest.mark.parametrize(
    "documents",
    [
        [[["mr.", "Mew"], [], ["we", "row"]]],
        [["mr.", "Mew"], ["we", "row"]],
        [["<s>", "mr.", "Mew", "</s>", "<s>", "we", "row", "</s>"]],
        [["mr.", "Mew", "</s>", "we", "row"], []],
    ],
)
def test_tokens_come_in_sentences(documents):
    corpus = lab.Corpus.from_tokens(documents, sentences=True)
    assert sentences_of(corpus) == ["mr. Mew", "we row"]
    assert lab.SBC(None, corpus, rule="vote").predict("mr. Mew").word == "</s>"


def test_a_span_does_not_cross_the_end_of_a_traced_sentence():
    corpus = lab.Corpus(TEXTS, sentences=True)
    trace = corpus.trace(["So. The ferry. Left at seven."], min_words=2)
    assert rows(trace.frame, "start", "text") == [(1, "the ferry"), (3, "left at seven")]
    assert trace.by_document.tolist() == [5 / 6]
