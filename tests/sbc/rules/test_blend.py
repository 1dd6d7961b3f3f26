"""`blend` beats Kneser-Ney on awkward corpora, and its shortcuts change no answer."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import sbc_lab as lab
from sbc_lab.sbc.evaluation import held_out
from sbc_lab.sbc.rules.blend import held_back, mixture, model, preparation, rule, tuning
from sbc_lab.sbc.rules.blend.recent import MEMORY
from tests.sbc.rules.texts import topical


@pytest.fixture(scope="module")
def addresses():
    """Ten documents to know and one to predict, of 1,200 words each."""
    cut = lab.Tokenizer()
    *known, held = (cut(each.text)[:1200] for each in lab.datasets.state_of_the_union()[-11:])
    return known, held


@pytest.fixture(autouse=True)
def few_positions(monkeypatch):
    monkeypatch.setattr(tuning, "RECENT_POSITIONS", 4000)
    monkeypatch.setattr(held_back, "FOLDED_WORDS", 30_000)


def perplexities(known, held):
    corpus = lab.Corpus.from_tokens(known)
    sbc = lab.SBC(lab.Dictionary.from_corpus(corpus, dims=16), corpus, k=4)
    held = lab.Corpus.from_tokens(held)
    return [sbc.evaluate(held, rule=name).perplexity for name in ("blend", "kneser_ney")]


def retyped(words):
    rng = random.Random(0)
    return [rng.choice(words) if rng.random() < 0.1 else word for word in words]


def pieces(words, size=10):
    return [words[at : at + size] for at in range(0, len(words), size)]


@pytest.mark.parametrize(
    "corpus",
    [
        lambda known: known * 2,
        lambda known: [[word for words in known * 2 for word in words]],
        lambda known: known + [retyped(words) for words in known],
        lambda known: [known[0][:600]],
        lambda known: [known[0][:80]],
    ],
    ids=["twice", "twice in one document", "near copies", "tiny", "too tiny to tune"],
)
def test_blend_beats_kneser_ney(addresses, corpus):
    known, held = addresses
    blend, plain = perplexities(corpus(known), [held])
    assert blend < 0.92 * plain


@pytest.mark.filterwarnings("ignore:.*stand in the corpus")
@pytest.mark.parametrize(("size", "copies"), [(10, 1), (2, 1), (4, 2)])
def test_blend_beats_kneser_ney_on_short_documents(addresses, size, copies):
    known, held = addresses
    documents = [piece for words in known for piece in pieces(words, size)]
    blend, plain = perplexities(documents * copies, pieces(held, size))
    assert blend < plain


@pytest.mark.parametrize("name", ["kneser_ney", "blend"])
def test_a_word_s_probability_depends_only_on_the_words_before_it(addresses, monkeypatch, name):
    known, held = addresses
    sbc = lab.SBC(None, lab.Corpus.from_tokens(known), k=4, rule=name)
    # The text repeats itself, copies the corpus and has unknown words: all that could leak.
    text = [*held[:30], "zzz", "of", *known[0][100:140], *held[10:30], "zzz", "of", "qqq", "the"]
    expected = []
    for at, entry in enumerate(sbc.dictionary.encode(text)):
        scores = sbc.predict(text[:at]).word_scores.values
        assert scores.sum() == pytest.approx(1, abs=1e-12)
        expected.append(
            scores[entry] / scores[: len(sbc.dictionary)].sum() if entry >= 0 else np.nan
        )
    expected = pytest.approx(expected[1:], rel=1e-9, nan_ok=True)

    def check(before, document, after):
        texts = lab.Corpus.from_tokens([*before, document, *after])
        first = sum(map(len, before))
        scored = sbc.score(texts).frame[first + 1 : first + len(text)]
        assert scored["probability"].where(scored["known"]).tolist() == expected
        evaluated = sbc.evaluate(texts).frame["probability"][first - len(before) :]
        assert evaluated[: len(text) - 1].tolist() == expected

    with pytest.warns(lab.LabWarning, match="stand in the corpus"):
        check([], text, [])
        check([text[5:], text[:31]], text * 2, [text])
        monkeypatch.setattr(rule, "QUERIES_AT_ONCE", 23)
        monkeypatch.setattr(model, "QUERIES_A_BLOCK", 7)
        monkeypatch.setattr(held_out, "POSITIONS_AT_ONCE", 47)
        check([text[::-1]], text + held[:50], [])


def test_blend_cannot_predict_noise():
    rng = random.Random(0)
    known, held = ([f"w{rng.randrange(100)}" for _ in range(5000)] for _ in range(2))
    blend, _ = perplexities([known], [held])
    assert 100 < blend < 110


def test_bounds_lose_no_word_of_the_best_five(addresses, monkeypatch):
    monkeypatch.setattr(mixture, "COMMON", 5)
    known, held = addresses
    sbc = lab.SBC(None, lab.Corpus.from_tokens(known), k=5, rule="blend")
    frame = sbc.evaluate(lab.Corpus.from_tokens([held[:60]])).frame
    for row in frame[frame["in_dictionary"]].itertuples():
        scores = sbc.predict(held[: row.position]).scores.set_index("word")["score"]
        scores /= scores[sbc.dictionary.words].sum()
        assert (row.word, row.top5) == (scores.index[0], row.actual in scores.index[:5])
        assert row.probability == pytest.approx(scores[row.actual], rel=1e-9)
    asked = [[], ["zzz"], *pieces(held)[:40], *(piece[:1] for piece in pieces(held)[:40])]
    assert sbc.predict_many(asked)["word"].tolist() == [sbc.predict(words).word for words in asked]


@pytest.mark.filterwarnings("ignore:.*stand in the corpus")
@pytest.mark.parametrize("peaks", [1, 8, 5000])
def test_dense_lists_change_no_answer(addresses, monkeypatch, peaks):
    monkeypatch.setattr(mixture, "COMMON", 5)
    monkeypatch.setattr(model, "QUERIES_A_BLOCK", 7)
    known, held = addresses
    sbc = lab.SBC(None, lab.Corpus.from_tokens(known), k=4, rule="blend")
    texts = lab.Corpus.from_tokens(pieces(held, 4))
    monkeypatch.setattr(mixture, "DENSE_SHARES", 0)
    expected = sbc.evaluate(texts).frame
    for name, value in {"SHARES": 10**7, "FILL": 10**6, "READS": 0}.items():
        monkeypatch.setattr(mixture, f"DENSE_{name}", value)
    monkeypatch.setattr(mixture, "PEAKS", peaks)
    pd.testing.assert_frame_equal(sbc.evaluate(texts).frame, expected, rtol=1e-9, atol=0)


def test_only_the_last_words_of_a_long_query_count():
    sbc = lab.SBC(None, lab.Corpus.from_tokens(topical(0, 3)), rule="blend")
    words = [word for text in topical(1, 30) for word in text]
    sbc.predict(words[:-2])  # the next query shares all but one of its words with this one
    scores = sbc.predict(words[-MEMORY - 1 : -1]).scores.set_index("word")["score"]
    scored = sbc.score([*words[:-1], "w0"]).frame["probability"]
    assert scores.sum() == pytest.approx(1)
    known = scores[sbc.dictionary.words].sum()
    assert scored.iloc[-1] == pytest.approx(scores["w0"] / known, rel=1e-9)


def test_an_unknown_word_is_no_likelier_than_any_other():
    sbc = lab.SBC(None, lab.Corpus.from_tokens(topical(0, 3)), rule="blend")
    (words,) = topical(1, 1)
    for query in (words[:1], words[:200]):
        unknown = sbc.score([*query, "zzz"]).frame["probability"].iloc[-1]
        assert 0 < unknown <= sbc.predict(query).scores["score"].min()


@pytest.mark.filterwarnings("ignore:.*stand in the corpus")
def test_an_unknown_word_makes_no_text_likelier(addresses):
    known, held = addresses
    sbc = lab.SBC(None, lab.Corpus.from_tokens(known[:3]), k=4, rule="blend")
    held = [word for word in held if word in sbc.dictionary]
    texts = [held[at : at + 9] for at in range(len(held) - 9)]
    spoiled = [[*words[:4], "zzz", *words[5:]] for words in texts]
    real, made = (
        sbc.score(lab.Corpus.from_tokens(each)).frame["surprisal"].to_numpy().reshape(-1, 9).sum(1)
        for each in (texts, spoiled)
    )
    assert (made > real).all()


def test_one_tuning_serves_every_k_and_is_kept(tmp_path, monkeypatch):
    sbc = lab.SBC(None, lab.Corpus.from_tokens(topical(0, 3)), k=2, rule="blend")
    sbc.save(tmp_path)
    monkeypatch.setattr(rule, "prepare", None)
    loaded, (words,) = lab.SBC.load(tmp_path), topical(1, 1)
    for k in (1, 2, 6):
        assert loaded.predict(words, k=k).scores.equals(sbc.predict(words, k=k).scores)


@pytest.mark.parametrize("sampled", [False, True])
@pytest.mark.parametrize("name", ["kneser_ney", "blend"])
def test_shards_give_the_single_corpus_s_probabilities(tmp_path, monkeypatch, name, sampled):
    if sampled:
        monkeypatch.setattr(preparation, "TUNING_WORDS", 900)
        monkeypatch.setattr(preparation, "PATTERN_WORDS", 1200)
    paths = [tmp_path / f"{number}.txt" for number in range(6)]
    for path, words in zip(paths, topical(0, 6), strict=True):
        path.write_text(" ".join(words))
    shards = lab.Corpus.build(paths, tmp_path / "index", shard_tokens=400)
    assert len(shards.knowledge.shards) > 3
    text = " ".join(topical(1, 1)[0] + topical(0, 2)[1])
    with ThreadPoolExecutor(2) as pool:
        ours = lab.SBC(None, shards, k=5, rule=name, executor=pool).score(text)
    expected = lab.SBC(None, lab.Corpus(paths), k=5, rule=name).score(text)
    assert np.allclose(ours.frame["probability"], expected.frame["probability"], rtol=1e-9, atol=0)


@pytest.mark.filterwarnings("ignore:.*stand in the corpus")
@pytest.mark.parametrize("vectors", [False, True])
def test_a_new_name_is_copied_from_the_query(addresses, vectors):
    corpus = lab.Corpus.from_tokens(addresses[0])
    dictionary = lab.Dictionary.from_corpus(corpus, dims=16) if vectors else None
    sbc = lab.SBC(dictionary, corpus, rule="blend")
    query = "senator quill was proud senator quill was thin senator"
    p = sbc.predict(query)
    assert p.word == p.scores["word"][0] == "quill" and "quill" not in sbc.dictionary
    assert p.scores["score"].sum() == pytest.approx(1) and "earlier in the query" in p._repr_html_()
    others = query.replace("quill", "brook")
    assert sbc.predict_many([query, others])["word"].tolist() == ["quill", "brook"]
    assert sbc.generate(query, length=1).text.endswith("senator quill")
    assert sbc.evaluate(f"{query} quill").frame["correct"].iloc[-1]


def test_a_new_word_is_trusted_more_after_a_title_than_after_the():
    sbc = lab.SBC(None, lab.Corpus(lab.datasets.state_of_the_union()[-20:]), rule="blend")

    def probability(before):
        p = sbc.predict(f"{before} Quill was proud. {before} Quill was thin. {before}")
        return p.scores.set_index("word")["score"]["quill"]

    assert min(map(probability, ["Mr", "Madam", "Captain"])) > 1.5 * probability("The")
    assert sbc.predict("Mr Dursley was proud. Mr Dursley was thin. Mr").word == "dursley"


def test_a_word_of_the_corpus_that_the_dictionary_leaves_out_is_not_copied():
    dictionary = lab.Dictionary({"tea": [1, 0], "milk": [0, 1]})
    sbc = lab.SBC(dictionary, lab.Corpus("we drink tea and milk"), rule="blend")
    assert set(sbc.predict("we drink we drink we").scores["word"]) == {"tea", "milk"}
