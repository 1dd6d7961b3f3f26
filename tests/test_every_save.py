"""What holds for every way of saving: nothing is lost, shown to others or misnamed."""

import bz2
import gzip
import json
import lzma
import os
import shutil
import sys
from itertools import count
from pathlib import Path

import pytest

import sbc_lab as lab

OLD, NEW = "we drink tea", "we drink tea and milk"
# The files whose lines are the steps of a save.
SAVING = ("storage.py", "saving.py", "folder.py", "store.py", "build.py")


def predictor(text, rule="inner"):
    words = text.split()
    dictionary = lab.Dictionary(words, [(n, 1) for n in range(len(words))])
    return lab.SBC(dictionary, lab.Corpus(text), k=1, rule=rule)


def questions(text, folder):
    record = {"id": "a", "text": text, "questions": [{"question": "What?", "answers": ["tea"]}]}
    (path := folder / "asked.jsonl").write_text(json.dumps(record))
    return lab.read_questions(path)


def builder(text, folder):
    (source := folder / f"{len(text)}" / "log.txt").parent.mkdir()
    source.write_text(text)
    return lambda path: lab.Corpus.build(source, path)


def answers(text):
    walker = lab.MemWalker(encoder=None)
    return walker.ask_many(walker.build(text), ["What do we drink?"])


def problem(text, _):
    sbc = predictor(text)
    return lambda path: lab.write_problem(path, sbc, ["we"])


# For each, a function from a text and a scratch folder to the function that saves it.
FILES = {
    "tree": lambda text, _: lab.MemWalker().build(text).save,
    "dictionary": lambda text, _: predictor(text).dictionary.save,
    "arpa": lambda text, _: predictor(text, "kneser_ney").to_arpa,
    "questions": lambda text, folder: questions(text, folder).save,
    "page": lambda text, _: lab.explore(predictor(text)).to_html,
    "problem": problem,
    "report": lambda text, _: answers(text).to_html,
    "spreadsheet": lambda text, _: answers(text).to_csv,
}
FOLDERS = {
    "corpus": lambda text, _: lab.Corpus(text).save,
    "build": builder,
    "predictor": lambda text, _: predictor(text).save,
}
SAVES = FILES | FOLDERS


def held(path):
    if path.is_file():
        return path.read_bytes()
    corpus = lab.SBC.load(path).corpus if any(path.glob("saved-*")) else lab.Corpus.load(path)
    return len(corpus)


def interrupted(save, path, step):
    """Save, with a Ctrl-C before one line of the code that saves. Returns whether it came.

    A line is a step the first time that it is reached from each line of another such file.
    """
    seen = set()

    def trace(frame, event, _):
        if not frame.f_code.co_filename.endswith(SAVING):
            return None
        if event == "line":
            others = tuple(name for name in SAVING if not frame.f_code.co_filename.endswith(name))
            caller = frame
            while caller.f_back and not caller.f_code.co_filename.endswith(others):
                caller = caller.f_back
            seen.add((frame.f_code, frame.f_lineno, caller.f_code, caller.f_lineno))
            if len(seen) > step:
                raise KeyboardInterrupt
        return trace

    sys.settrace(trace)
    try:
        save(path)
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(None)
    return False


@pytest.mark.parametrize("kind", SAVES)
@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_after_an_interrupt_at_any_step_the_old_or_the_new_is_there(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(os, "fsync", lambda _: None)  # for speed
    old, new = (SAVES[kind](text, tmp_path) for text in (OLD, NEW))
    old(tmp_path / "old" / "it")
    new(tmp_path / "new" / "it")
    found = set()
    for step in count():
        folder = shutil.copytree(tmp_path / "old", tmp_path / f"step {step}")
        if not interrupted(new, folder / "it", step):
            break
        found.add(held(folder / "it"))
        shutil.rmtree(folder)
    assert found == {held(tmp_path / age / "it") for age in ("old", "new")}


@pytest.mark.parametrize("kind", SAVES)
def test_what_was_private_stays_so_and_a_link_is_followed(tmp_path, kind):
    real, link = tmp_path / "real", tmp_path / "link"
    SAVES[kind](OLD, tmp_path)(real)
    before = held(real)
    for file in [real] if real.is_file() else filter(Path.is_file, real.rglob("*")):
        file.chmod(0o600)
    link.symlink_to(real)
    SAVES[kind](NEW, tmp_path)(link)
    assert link.is_symlink() and held(real) != before
    modes = {path.stat().st_mode & 0o777 for path in ([real] if real.is_file() else real.iterdir())}
    assert modes - {0o700} == {0o600}


@pytest.mark.parametrize("kind", FILES)
@pytest.mark.parametrize("content", [b'{"title": "My thesis"}', gzip.compress(b"Notes", mtime=0)])
def test_a_file_of_another_kind_is_not_replaced(tmp_path, kind, content):
    (path := tmp_path / "thesis").write_bytes(content)
    with pytest.raises(lab.InputError, match=r"thesis: is not .* would replace it"):
        FILES[kind](OLD, tmp_path)(path)
    assert path.read_bytes() == content


@pytest.mark.parametrize("kind", FILES)
def test_a_file_has_the_format_that_its_name_says(tmp_path, kind):
    save = FILES[kind](OLD, tmp_path)
    (tmp_path / "a").touch()
    save(tmp_path / "a")
    for name, packing in [("a.gz", gzip), ("a.bz2", bz2), ("a.XZ", lzma)] * 2:
        save(tmp_path / name)
        assert packing.decompress(held(tmp_path / name)) == held(tmp_path / "a")
    for name in ("a.zip", "a.npy", "a.tsv.gz"):
        with pytest.raises(lab.InputError, match="cannot be written as"):
            save(tmp_path / name)
        assert not (tmp_path / name).exists()


def test_vectors_named_bin_are_binary(tmp_path):
    lab.Dictionary({"tea": [1, -2], "chá": [0.5, 0]}).save(path := tmp_path / "a.bin")
    assert path.read_bytes().startswith(b"2 2\ntea \0\0\x80\x3f\0\0\0\xc0\n")
    again = lab.Dictionary.from_file(path)
    assert (again.words, again.vectors.tolist()) == (["tea", "chá"], [[1, -2], [0.5, 0]])
    with pytest.raises(lab.InputError, match="too large"):
        lab.Dictionary({"tea": [1e39, 0]}).save(path)
