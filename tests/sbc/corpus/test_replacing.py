"""A save or a build loses no document of the folder's corpus, unless it is told to."""

import os

import pytest

import sbc_lab as lab
from sbc_lab.cli import main

OLD = {"a.txt": "Green tea. Black tea.", "c.txt": "Cold milk."}


def files(tmp_path, texts):
    folder = tmp_path / f"texts {len(os.listdir(tmp_path))}"
    folder.mkdir()
    for name, text in texts.items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture(params=["save", "build", "predictor"])
def put(request, tmp_path):
    """A function that stores texts in one folder, and gives the corpus that is then there."""
    index = tmp_path / "index"

    def put(texts, sentences=False, **options):
        if request.param == "build":
            source = files(tmp_path, texts)
            return lab.Corpus.build(source, index, shard_tokens=2, sentences=sentences, **options)
        corpus = lab.Corpus(texts, sentences=sentences)
        if request.param == "save":
            corpus.save(index, **options)
            return lab.Corpus.load(index)
        lab.SBC(None, corpus, rule="vote").save(index, **options)
        return lab.SBC.load(index).corpus

    return put


@pytest.mark.parametrize("sentences", [False, True])
@pytest.mark.parametrize(
    ("texts", "words"),
    [
        (OLD, 6),
        (OLD | {"b.txt": "Milk, milk and more milk."}, 11),
        (OLD | {"c.txt": "Cold milk. Warm milk."}, 8),
        ({"x.txt": OLD["c.txt"], "y.txt": OLD["a.txt"]}, 6),
    ],
    ids=["the same", "a document more", "a document grown", "renamed"],
)
def test_a_corpus_that_holds_the_old_one_needs_nothing(put, texts, words, sentences):
    put(OLD, sentences)
    assert len(put(texts, sentences)) == words


@pytest.mark.parametrize("changed", [{}, {"c.txt": "Milk cold."}, {"c.txt": "Hot, cold milk."}])
def test_another_corpus_needs_overwrite(put, tmp_path, changed):
    put(OLD)
    texts, before = {"a.txt": OLD["a.txt"]} | changed, set((tmp_path / "index").rglob("*"))
    with pytest.raises(lab.InputError, match=r"another corpus.*'c\.txt'.*overwrite=True"):
        put(texts)
    assert set((tmp_path / "index").rglob("*")) == before
    assert len(put(texts, overwrite=True)) == len(lab.Corpus(texts))


def test_of_two_programs_that_add_the_second_must_load_again(tmp_path):
    lab.Corpus(OLD).save(tmp_path)
    first, second = (lab.Corpus.load(tmp_path).add(text) for text in ("one", "two"))
    first.save(tmp_path)
    with pytest.raises(lab.InputError, match="changed since you loaded it, load it again"):
        second.save(tmp_path)
    lab.Corpus.load(tmp_path).add("two").save(tmp_path)
    assert lab.Corpus.load(tmp_path).count_many(["one", "two"]).tolist() == [1, 1]


def test_a_damaged_corpus_is_mended_by_saving_it_again(tmp_path):
    lab.Corpus(OLD).save(tmp_path)
    next(tmp_path.glob("*.text")).write_bytes(b"cut")
    lab.Corpus(OLD).save(tmp_path)
    assert lab.Corpus.load(tmp_path).count("tea") == 2


def test_the_command_line_names_its_flag(tmp_path, capsys):
    lab.Corpus("coffee").save(index := tmp_path / "index")
    command = ["index", str(files(tmp_path, OLD)), str(index)]
    assert main(command) == 2 and "pass --overwrite" in capsys.readouterr().err
    assert main([*command, "--overwrite"]) == 0 and lab.Corpus.load(index).count("tea") == 2
