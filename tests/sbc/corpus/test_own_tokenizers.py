"""Subclasses of `Tokenizer`, and functions, with corpora of either version."""

from dataclasses import dataclass

import sbc_lab as lab
from sbc_lab.sbc.corpus.disk import folder


@dataclass(frozen=True, kw_only=True)
class Compounds(lab.Tokenizer):
    join: bool = True
    identity: str = "mine"

    def __call__(self, text):
        return super().__call__(text.replace("-", "") if self.join else text)


def save_as_version_1(words, name, path):
    lab.Corpus.from_tokens([words]).save(path)
    manifest = folder.read_manifest(path)
    files = {key: manifest[key] for key in ("words", "names", "counts", "lengths", "shards")}
    folder.write_manifest(path, files | {"tokenizer": {"kind": "function", "name": name}})


def test_a_subclass_may_use_our_names_for_its_own_ends(tmp_path):
    lab.Corpus("A light-house ﬁre", tokenizer=Compounds()).save(tmp_path)
    corpus = lab.Corpus.load(tmp_path, tokenizer=Compounds())
    assert corpus.find("lighthouse fire")["match"].tolist() == ["lighthouse fire"]


def test_a_subclass_keeps_the_rules_that_its_corpus_was_cut_by(tmp_path):
    save_as_version_1(["lighthouse", "ﬁre"], "Compounds", tmp_path)
    for _ in range(2):
        corpus = lab.Corpus.load(tmp_path, tokenizer=(given := Compounds()))
        assert corpus.count("light-house ﬁre") == 1
        assert given("ﬁre") == ["fire"]
        corpus.save(tmp_path)


def test_a_function_that_refuses_single_words_still_opens_its_corpus(tmp_path):
    def message(line):
        return line.split(": ")[1].split()

    save_as_version_1(["disk", "full"], "message", tmp_path)
    assert lab.Corpus.load(tmp_path, tokenizer=message).count("error: disk full") == 1
