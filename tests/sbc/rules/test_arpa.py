"""An ARPA file gives the probabilities that `score` gives, by the format's own definition."""

import gzip
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sbc_lab as lab
from sbc_lab.sbc.rules.kneser_ney.arpa import write_arpa
from tests.sbc.naive import dictionaries, make, queries, texts
from tests.sbc.rules.texts import topical

STORY = "We drink tea. We drink milk. They drink tea. Tea is good for them. We are good."


def to_arpa(sbc, path):
    k, rule = sbc.settings(None, None)
    write_arpa(rule.engine.ngrams, sbc.dictionary.words, k, path)
    return path


def read(text):
    """Each n-gram's two logarithms, once the header's counts are checked."""
    header, *sections, end = text.split("\n\n")
    sizes = [int(line.split("=")[1]) for line in header.splitlines()[1:]]
    rows = [line.split("\t") for section in sections for line in section.splitlines()[1:]]
    model = {tuple(row[1].split(" ")): (float(row[0]), float([*row, 0][2])) for row in rows}
    assert [sum(len(gram) == n for gram in model) for n in range(1, len(sizes) + 1)] == sizes
    assert (len(model), end) == (len(rows), "\\end\\\n")
    assert all(gram[:-1] in model for gram in model if len(gram) > 1)
    return model


def probabilities(model, words):
    def log(gram):
        return model[gram][0] if gram in model else model.get(gram[:-1], (0, 0))[1] + log(gram[1:])

    text = ("<s>", *(word if (word,) in model else "<unk>" for word in words))
    return [10 ** log(text[: stop + 1]) for stop in range(1, len(text))]


@settings(max_examples=40)
@given(dictionaries(), texts, queries, st.integers(1, 4))
def test_the_file_agrees_with_score(tmp_path_factory, vectors, documents, asked, k):
    sbc = make(vectors, documents, k, "kneser_ney")
    model = read(to_arpa(sbc, tmp_path_factory.mktemp("arpa") / "model").read_text())
    for words in filter(None, [*asked, documents[0][:9]]):
        expected = sbc.score(lab.Corpus.from_tokens([words])).frame["probability"].tolist()
        assert probabilities(model, words) == pytest.approx(expected, rel=1e-4)


def test_a_corpus_of_sentences_brings_its_own_marks(tmp_path):
    sbc = lab.SBC(None, lab.Corpus(STORY, sentences=True), k=3, rule="kneser_ney")
    model = read(gzip.decompress(to_arpa(sbc, tmp_path / "model.gz").read_bytes()).decode())
    expected = sbc.score("They drink cold tea.").frame["probability"].tolist()
    words = ["they", "drink", "cold", "tea", "</s>"]
    assert probabilities(model, words) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("sentences", [False, True])
@pytest.mark.parametrize("k", [1, 4])
def test_kenlm_reads_the_file(tmp_path, sentences, k):
    kenlm = pytest.importorskip("kenlm")
    known, held = ([" ".join(words) for words in topical(seed, 5)] for seed in (0, 1))
    sbc = lab.SBC(None, lab.Corpus(known, sentences=sentences), k=k, rule="kneser_ney")
    model = kenlm.Model(str(to_arpa(sbc, tmp_path / "model.arpa")))
    for text in [*held, known[0], "zzz w0 zzz qqq w1"]:
        theirs = [log for log, _, _ in model.full_scores(text, eos=sentences)]
        ours = [math.log10(p) for p in sbc.score(text).frame["probability"]]
        assert theirs == pytest.approx(ours, abs=1e-4)


def test_a_space_in_a_word_is_shown_by_a_sign(tmp_path):
    sbc = lab.SBC(None, lab.Corpus.from_tokens([["in", "new york"]]), k=1, rule="kneser_ney")
    assert ("in", "new␣york") in read(to_arpa(sbc, tmp_path / "model").read_text("utf-8"))


@pytest.mark.parametrize("word", ["<s>", "a␣b"])
def test_a_word_that_would_be_taken_for_another_is_refused(tmp_path, word):
    sbc = lab.SBC(None, lab.Corpus.from_tokens([["a b", word]]), rule="kneser_ney")
    with pytest.raises(lab.InputError, match="cannot hold the word"):
        to_arpa(sbc, tmp_path / "model")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("word", ["<unk>", "<UNK>"])
def test_a_corpus_s_own_unknown_word_is_the_file_s(tmp_path, word):
    words = ["we", word, "tea", "we", word, "milk", "we", "drink"]
    sbc = lab.SBC(None, lab.Corpus.from_tokens([words]), k=2, rule="kneser_ney")
    text = to_arpa(sbc, tmp_path / "model").read_text()
    assert "<UNK>" not in text
    expected = sbc.score(words).frame["probability"].tolist()
    assert probabilities(read(text), words) == pytest.approx(expected, rel=1e-4)


def test_two_unknown_words_are_refused(tmp_path):
    sbc = lab.SBC(None, lab.Corpus.from_tokens([["<unk>", "<UNK>"]]), rule="kneser_ney")
    with pytest.raises(lab.InputError, match="both mean the unknown word"):
        to_arpa(sbc, tmp_path / "model")
