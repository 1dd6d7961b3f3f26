import json
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import sbc_lab as lab
from sbc_lab.sbc.corpus.disk import store
from sbc_lab.sbc.dictionary import cache

FIXTURES = Path(__file__).parents[2] / "fixtures"
TEXTS = [lab.Document("um", "O café está quente. O café está frio."), lab.Document("two", "O chá!")]


def contents(corpus):
    knowledge = corpus.knowledge
    return (
        knowledge.spellings[knowledge.stream()].tolist(),
        knowledge.names,
        knowledge.counts.tolist(),
    )


def test_a_saved_corpus_opens_the_same(tmp_path):
    corpus = lab.Corpus(TEXTS, tokenizer=lab.Tokenizer(lowercase=False, punctuation=True))
    corpus.save(tmp_path)
    loaded = lab.Corpus.load(tmp_path)
    loaded.save(tmp_path)  # over the files that it has mapped
    for other in (loaded, lab.Corpus.load(tmp_path), pickle.loads(pickle.dumps(loaded))):
        assert contents(other) == contents(corpus)
        assert (other.count("O café"), other.count("o café"), other.count("chá!")) == (2, 0, 1)


def test_format_1_opens():
    corpus = lab.Corpus.load(FIXTURES / "corpus-v1")
    assert contents(corpus) == contents(lab.Corpus(TEXTS))
    assert "3 shards" in repr(corpus)
    sbc = lab.SBC(lab.Dictionary.from_corpus(corpus), corpus, rule="vote")
    assert sbc.predict("Café está").occurrences["word"].tolist() == ["quente", "frio"]


def test_format_2_opens():
    corpus = lab.Corpus.load(FIXTURES / "corpus-v2")
    assert contents(corpus) == contents(lab.Corpus(TEXTS, sentences=True))
    assert repr(corpus) == "Corpus(2 documents, 3 sentences, 10 words, 6 different, 2 shards)"
    assert corpus.find("o café")["position"].tolist() == [0, 4]


def test_format_1_goes_on_cutting_as_it_did(tmp_path):
    old = lab.Corpus.load(FIXTURES / "corpus-v1", tokenizer=lab.Tokenizer())
    old.add("İki ﬁsh").save(tmp_path)
    for corpus in (old, lab.Corpus.load(tmp_path), pickle.loads(pickle.dumps(old))):
        assert corpus.query_words("İki ﬁsh") == ["i\u0307ki", "ﬁsh"]
    assert lab.Corpus.load(tmp_path).count_many(["ﬁsh", "fish"]).tolist() == [1, 0]


def test_cached_vectors_of_format_1_are_used_and_damaged_ones_are_made_again(tmp_path, monkeypatch):
    (kept,) = (FIXTURES / "vector-cache-v1").iterdir()
    cached = tmp_path / "vectors" / kept.name
    cached.parent.mkdir()
    cached.write_bytes(kept.read_bytes())
    monkeypatch.setenv("SBC_LAB_CACHE", str(tmp_path))
    with monkeypatch.context() as patch:
        patch.delattr(lab.Dictionary, "from_corpus")
        vectors = cache.cached_dictionary(lab.Corpus(TEXTS)).vectors
    assert vectors.tobytes() == kept.read_bytes()[-vectors.nbytes :]
    cached.write_bytes(kept.read_bytes()[:-8])
    assert cache.cached_dictionary(lab.Corpus(TEXTS)).vectors.shape == (6, 64)
    assert cached.stat().st_size == kept.stat().st_size


def test_a_corpus_with_no_rows(tmp_path):
    lab.Corpus("alone").save(tmp_path)
    assert lab.Corpus.load(tmp_path).count("alone") == 1


def test_a_function_must_be_given_again(tmp_path):
    lab.Corpus("我喝茶", tokenizer=list).save(tmp_path)
    with pytest.raises(lab.InputError, match="the function list"):
        lab.Corpus.load(tmp_path)
    assert lab.Corpus.load(tmp_path, tokenizer=list).count("喝茶") == 1
    lab.Corpus("tea").save(tmp_path, overwrite=True)
    with pytest.raises(lab.InputError, match="its queries must be too"):
        lab.Corpus.load(tmp_path, tokenizer=list)


def test_another_function_of_the_same_name_is_refused(tmp_path):
    lab.Corpus("Green Tea", tokenizer=lambda text: text.lower().split()).save(tmp_path)
    assert lab.Corpus.load(tmp_path, tokenizer=lambda t: t.lower().split()).count("Tea") == 1
    with pytest.raises(lab.InputError, match="cut text differently"):
        lab.Corpus.load(tmp_path, tokenizer=lambda text: text.split())


def test_a_tokenizer_that_cannot_make_the_saved_words_is_warned_of(tmp_path):
    lab.Corpus.from_tokens([["Green", "tea"]]).save(tmp_path)
    assert lab.Corpus.load(tmp_path, tokenizer=lab.Tokenizer(lowercase=False)).count("Green!") == 1
    with pytest.warns(lab.LabWarning, match="of its word 'Green'"):
        lab.Corpus.load(tmp_path, tokenizer=lab.Tokenizer())


def test_saves_and_loads_at_once_all_succeed(tmp_path):
    corpora = [lab.Corpus(f"w{number} " * (number + 1)) for number in range(3)]
    corpora[0].save(tmp_path)

    def save_and_load(corpus):
        corpus.save(tmp_path, overwrite=True)
        return [contents(lab.Corpus.load(tmp_path)) for _ in range(8)]

    with ThreadPoolExecutor(3) as pool:
        seen = [found for some in pool.map(save_and_load, corpora * 5) for found in some]
    assert all(found in map(contents, corpora) for found in seen)
    assert len(os.listdir(tmp_path)) == 7


def test_a_load_that_a_save_overtakes_opens_the_new_corpus(tmp_path, monkeypatch):
    lab.Corpus("old").save(tmp_path)

    def save_first(*arguments):
        monkeypatch.undo()
        lab.Corpus("new").save(tmp_path, overwrite=True)
        return store.checked_file(*arguments)

    monkeypatch.setattr(store, "checked_file", save_first)
    assert lab.Corpus.load(tmp_path).count("new") == 1


def test_a_failed_save_leaves_the_folder_as_it_was(tmp_path, monkeypatch):
    lab.Corpus("old").save(tmp_path)
    before, replace = sorted(os.listdir(tmp_path)), os.replace

    def disk_fills(draft, path):
        if path.name == "corpus.json":
            raise OSError(28, "No space left on device")
        replace(draft, path)

    monkeypatch.setattr(os, "replace", disk_fills)
    with pytest.raises(lab.LabError, match="No space left"):
        lab.Corpus(TEXTS).save(tmp_path, overwrite=True)
    assert sorted(os.listdir(tmp_path)) == before


def test_an_open_corpus_outlives_a_save_over_its_folder(tmp_path):
    lab.Corpus(TEXTS).save(tmp_path)
    corpus = lab.Corpus.load(tmp_path)
    assert corpus.count("o chá") == 1
    on_its_way = pickle.dumps(corpus)
    lab.Corpus("another").save(tmp_path, overwrite=True)
    assert pickle.loads(pickle.dumps(corpus)).count("o chá") == 1
    with pytest.raises(lab.InputError, match="saved over"):
        pickle.loads(on_its_way)


@pytest.mark.parametrize("damage", ["cut", "altered", "missing"])
def test_damage_to_any_file_is_refused(tmp_path, damage):
    lab.Corpus(TEXTS).save(tmp_path)
    for path in list(tmp_path.iterdir()):
        whole = path.read_bytes()
        altered = bytearray(whole)
        altered[-12] ^= 1
        path.write_bytes(whole[:-1] if damage == "cut" else altered)
        if damage == "missing":
            path.unlink()
        with pytest.raises(lab.InputError, match=path.name):
            lab.Corpus.load(tmp_path)
        path.write_bytes(whole)


def test_a_newer_format_is_refused(tmp_path):
    lab.Corpus(TEXTS).save(tmp_path)
    manifest = tmp_path / "corpus.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"version": 99}))
    with pytest.raises(lab.InputError, match=r"version 99.*upgrade"):
        lab.Corpus.load(tmp_path)
    with pytest.raises(lab.InputError, match=r"version 99.*upgrade"):
        lab.Corpus(TEXTS).save(tmp_path)


def test_other_files_are_left_alone(tmp_path):
    (tmp_path / "notes.text").write_text("mine")
    lab.Corpus("one").save(tmp_path)
    lab.Corpus(TEXTS).save(tmp_path, overwrite=True)
    assert len(list(tmp_path.iterdir())) == 8
    assert (tmp_path / "notes.text").read_text() == "mine"
    (tmp_path / "corpus.json").write_text("[1, 2]")
    with pytest.raises(lab.InputError, match="would replace it"):
        lab.Corpus(TEXTS).save(tmp_path)
    (tmp_path / "corpus.json").write_text('{\n "form')  # our own, cut short
    lab.Corpus("tea").save(tmp_path)
    assert lab.Corpus.load(tmp_path).count("tea") == 1


@pytest.mark.parametrize("name", ["x" * 300, "a\0b"])
def test_an_impossible_folder_is_refused(tmp_path, name):
    with pytest.raises(lab.InputError, match=r"too long|null"):
        lab.Corpus("tea").save(tmp_path / name)


KILLED_SAVE = """
import os, sys, sbc_lab as lab
replace, left = os.replace, [int(sys.argv[2])]
def dying(*paths):
    left[0] -= 1
    os._exit(9) if left[0] < 0 else replace(*paths)
os.replace = dying
lab.Corpus("a new text").save(sys.argv[1], overwrite=True)
"""


@pytest.mark.parametrize("files_done", [0, 3, 6])
def test_a_kill_during_a_save_leaves_the_old_index(tmp_path, files_done):
    lab.Corpus(TEXTS).save(tmp_path)
    assert subprocess.call([sys.executable, "-c", KILLED_SAVE, tmp_path, str(files_done)]) == 9
    assert contents(lab.Corpus.load(tmp_path)) == contents(lab.Corpus(TEXTS))
    lab.Corpus(TEXTS).save(tmp_path)
    assert len(os.listdir(tmp_path)) == 7


def test_a_token_takes_under_eight_bytes(tmp_path):
    ids = np.random.default_rng(0).integers(0, 80_000, (20_000, 10))
    corpus = lab.Corpus.from_tokens(ids.astype(str).tolist())
    corpus.save(tmp_path)
    files = [path for path in tmp_path.iterdir() if path.suffix not in (".words", ".counts")]
    assert corpus.knowledge.unknown > 2**16
    assert sum(path.stat().st_size for path in files) < 8 * len(corpus)
