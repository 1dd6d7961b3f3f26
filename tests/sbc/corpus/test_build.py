import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sbc_lab as lab
from sbc_lab.sbc.corpus.disk import build as shards
from sbc_lab.text.formats import choice
from tests.sbc.corpus.test_store import contents
from tests.sbc.naive import dictionaries, make, queries, texts, windows
from tests.sbc.rules.test_rules import topical


def write(folder, documents):
    folder.mkdir(exist_ok=True)
    for number, words in enumerate(documents):
        (folder / f"{number:02}.txt").write_text(" ".join(words) + " .")
    return folder


@settings(max_examples=settings().max_examples // 4)
@given(dictionaries(scales=(1, 0.1)), texts, queries, windows, st.integers(4, 50))
def test_shards_predict_as_one_index(tmp_path_factory, vectors, documents, asked, k, size):
    folder = tmp_path_factory.mktemp("shards")
    corpus = lab.Corpus.build(
        write(folder / "text", documents), folder / "index", shard_tokens=size
    )
    single = make(vectors, documents, k)
    sharded = lab.SBC.quietly(single.dictionary, corpus, k, "inner")
    for rule in ("inner", "vote", "candidates"):
        assert sharded.predict_many(asked, rule=rule).equals(single.predict_many(asked, rule=rule))
    for query in asked[:3]:
        ours, theirs = sharded.predict(query), single.predict(query)
        assert ours.word == theirs.word
        assert ours.occurrences.iloc[:, 1:].equals(theirs.occurrences.iloc[:, 1:])
        assert corpus.count(query) == single.corpus.count(query)


def test_one_long_file_is_split_and_loses_no_match(tmp_path, monkeypatch):
    monkeypatch.setattr(choice, "_PIECE", 500)
    text = [word for words in topical(0, 5) for word in words]
    corpus = lab.Corpus.build(
        write(tmp_path / "text", [text]), tmp_path / "index", shard_tokens=400
    )
    single = lab.Corpus(tmp_path / "text")
    assert contents(corpus) == contents(single)
    assert "4 shards, contexts of up to 256 words" in repr(corpus)
    sbc = lab.SBC(lab.Dictionary.from_corpus(corpus, dims=4), corpus, rule="vote")
    assert sbc.dictionary.vectors == pytest.approx(
        lab.Dictionary.from_corpus(single, dims=4).vectors
    )
    for k in (256, "longest"):
        frame = sbc.predict_many([text[:at] for at in range(256, len(text))], k=k)
        assert frame["word"].tolist() == text[256:]
        assert set(frame["matches"]) == {1}
        assert set(frame["k"]) == {256}
    with pytest.raises(lab.InputError, match="overlap by 256 words"):
        sbc.predict(text, k=257)


KILLED_BUILD = """
import os, sys, sbc_lab as lab
from sbc_lab.sbc.corpus.suffix_array import SuffixArray
sort, left = SuffixArray.sort, [2]
def dying(*args, **options):
    left[0] -= 1
    return os._exit(9) if left[0] < 0 else sort(*args, **options)
SuffixArray.sort = dying
lab.Corpus.build(sys.argv[1], sys.argv[2], shard_tokens=400)
"""


@pytest.mark.parametrize("edited", [False, True])
def test_a_killed_build_goes_on_unless_the_text_has_changed(tmp_path, monkeypatch, edited):
    text, index = write(tmp_path / "text", topical(0, 6)), tmp_path / "index"
    assert subprocess.call([sys.executable, "-c", KILLED_BUILD, text, index]) == 9
    with pytest.raises(lab.InputError, match="did not finish"):
        lab.Corpus.load(index)
    if edited:
        (text / "00.txt").write_text((text / "00.txt").read_text().replace("w0", "w9"))
    done, keep = [], shards._keep
    monkeypatch.setattr(shards, "_keep", lambda p, *rest: (done.append(p.suffix), keep(p, *rest)))
    corpus = lab.Corpus.build(text, index, shard_tokens=400)
    assert done == ([".part"] + [".shard"] * 5 if edited else [".shard"] * 3)
    assert contents(corpus) == contents(lab.Corpus(text))
    assert not (index / ".sbc-build").exists()


def die_once(marker, text):
    """A tokenizer whose first call takes its worker down."""
    try:
        marker.touch(exist_ok=False)
    except FileExistsError:
        return text.split()
    os._exit(1)


def test_dask_gives_equal_results_and_outlives_a_worker(tmp_path):
    from distributed import Client, LocalCluster

    text, held = write(tmp_path / "text", topical(0, 6)), " ".join(topical(1, 1)[0])
    tokenizer = partial(die_once, tmp_path / "died")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        build = partial(lab.Corpus.build, text, tmp_path / "index", tokenizer=tokenizer)
        with pytest.raises(lab.InputError, match="get_executor"):
            build(executor=client)
        corpus = build(shard_tokens=400, executor=client.get_executor())
        assert (tmp_path / "died").exists()
        single = lab.Corpus(text, tokenizer=str.split)
        dictionary = lab.Dictionary.from_corpus(single, dims=4)
        spread = lab.compare_predictors(
            {"p": lab.SBC(dictionary, corpus)}, held, k=[1, 2], executor=client.get_executor()
        )
    assert contents(corpus) == contents(single)
    here = lab.compare_predictors({"p": lab.SBC(dictionary, single)}, held, k=[1, 2])
    assert spread.summary.equals(here.summary)


def test_a_tokenizer_that_cannot_travel_is_named(tmp_path):
    text = write(tmp_path / "text", [["a", "b"]])
    with (
        ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool,
        pytest.raises(lab.InputError, match="could not be sent"),
    ):
        lab.Corpus.build(text, tmp_path / "index", tokenizer=lambda t: t.split(), executor=pool)


def test_a_mended_tokenizer_reuses_nothing_of_the_old_one(tmp_path):
    text = write(tmp_path / "text", [["tea"] * 5000 + ["Paris"], ["crash"]])

    def cut(text):
        return text.lower().split() if mended else [1] if "crash" in text else text.split()

    mended = False
    with pytest.raises(lab.InputError, match="must be strings"):
        lab.Corpus.build(text, tmp_path / "index", tokenizer=cut, shard_tokens=2000)
    mended = True
    assert (
        lab.Corpus.build(text, tmp_path / "index", tokenizer=cut, shard_tokens=2000).count("paris")
        == 1
    )


def test_a_page_with_no_text_is_left_out(tmp_path):
    text = write(tmp_path / "text", [["tea"]])
    (text / "page.html").write_text("<html><script>x = 1</script></html>")
    with pytest.warns(lab.LabWarning, match=r"page\.html: holds no text"):
        assert len(lab.Corpus.build(text, tmp_path / "index")) == 1


@pytest.mark.parametrize("column", ["absent", "note"])
def test_a_refused_build_leaves_only_the_folders_that_were_there(tmp_path, column):
    (table := tmp_path / "log.csv").write_text("day,note\n1,?!\n")
    (kept := tmp_path / "kept").mkdir()
    for folder in (kept, kept / "new" / "index"):
        with pytest.raises(lab.InputError):
            lab.Corpus.build(table, folder, column=column)
        assert not os.listdir(kept)


def test_a_column_is_read_a_document_a_row(tmp_path):
    (table := tmp_path / "log.csv").write_text('day,note\n1,Calm sea\n2,"Fog, then calm"\n')
    corpus = lab.Corpus.build(table, tmp_path / "index", column="note", shard_tokens=3)
    assert contents(corpus) == contents(lab.Corpus(lab.read_documents(table, column="note")))
    assert corpus.documents["words"].tolist() == [2, 3]


@pytest.mark.parametrize("cut", [list, str.splitlines, lambda text: ["<start>", *text.split()]])
def test_a_function_gives_the_same_tokens_in_pieces(tmp_path, monkeypatch, cut):
    monkeypatch.setattr(choice, "_PIECE", 20)
    (text := tmp_path / "log.txt").write_text("calm\nfog\n\nrain\nhail\n" * 9)
    corpus = lab.Corpus.build(text, tmp_path / "index", tokenizer=cut)
    assert contents(corpus) == contents(lab.Corpus(text, tokenizer=cut))
