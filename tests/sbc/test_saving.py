"""A predictor saved to a folder."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import sbc_lab as lab
from sbc_lab.sbc import saving

FIXTURE = Path(__file__).parents[1] / "fixtures" / "predictor-v1"
TEXTS = ["We drink tea. We drink milk. They drink tea with milk.", "We eat toast with tea."]


def tea(rule, dictionary="from the corpus"):
    corpus = lab.Corpus(TEXTS)
    if dictionary == "from the corpus":
        dictionary = lab.Dictionary.from_corpus(corpus, dims=3)
    return lab.SBC(dictionary, corpus, k=2, rule=rule)


@pytest.mark.parametrize(
    ("rule", "dictionary"),
    [
        ("blend", "from the corpus"),
        ("blend", None),
        ("kneser_ney", None),
        ("inner", lab.Dictionary(["tea", "milk"], [[10**40 + 1, 0], [10**40, 1]])),
        ("cosine", lab.Dictionary({"tea": [6, 2], "milk": [3, 3]})),
    ],
)
def test_a_loaded_predictor_answers_the_same(tmp_path, rule, dictionary):
    (sbc := tea(rule, dictionary)).save(tmp_path)
    loaded = lab.SBC.load(tmp_path)
    assert repr(loaded) == repr(sbc)
    for query in ("we drink", "toast", "unheard"):
        assert loaded.predict(query).scores.equals(sbc.predict(query).scores)


def test_the_tuning_is_kept_even_if_nothing_was_asked(tmp_path):
    tea("blend").save(tmp_path)
    kept = lab.SBC.load(tmp_path).settings(None, None)[1].state()
    (fresh := tea("blend")).predict("we drink")
    made = fresh.settings(None, None)[1].state()
    assert made and all(np.array_equal(kept[name], made[name]) for name in made)


def test_version_1_opens():
    sbc = lab.SBC.load(FIXTURE)
    p = sbc.predict("we drink")
    assert (sbc.rule, sbc.k, p.word) == ("blend", 2, "tea")
    assert p.scores["score"].sum() == pytest.approx(1)


def test_any_damaged_file_is_refused_by_name(tmp_path):
    tea("kneser_ney").save(whole := tmp_path / "whole")
    for number, file in enumerate(p for p in whole.rglob("*") if p.is_file() and p.stat().st_size):
        copy = shutil.copytree(whole, tmp_path / str(number))
        (copy / file.relative_to(whole)).write_bytes(file.read_bytes()[:-2])
        with pytest.raises(lab.InputError, match=file.name):
            lab.SBC.load(copy)


def test_a_failed_save_leaves_the_old_predictor_and_nothing_else(tmp_path, monkeypatch):
    tea("vote").save(tmp_path)
    before = set(tmp_path.rglob("*"))
    monkeypatch.setattr(saving, "_hash", lambda path: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        tea("inner").save(tmp_path)
    monkeypatch.undo()
    assert set(tmp_path.rglob("*")) == before and lab.SBC.load(tmp_path).rule == "vote"


def test_saves_and_loads_at_once_all_see_a_whole_predictor(tmp_path):
    def save_and_load(rule):
        tea(rule).save(tmp_path)
        return lab.SBC.load(tmp_path).predict("they drink").word

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(save_and_load, ["vote", "candidates"] * 6)) == {"tea"}
    assert len(list(tmp_path.glob("saved-*"))) == 1


def test_a_rule_of_ones_own_is_given_again(tmp_path):
    def last(match):
        return np.arange(len(match.dictionary))

    tea(last).save(tmp_path)
    with pytest.raises(lab.InputError, match=r"rule=\.\.\."):
        lab.SBC.load(tmp_path)
    assert lab.SBC.load(tmp_path, rule=last).predict("we").word == tea(last).predict("we").word


def test_other_folders_are_told_apart(tmp_path):
    lab.Corpus(TEXTS).save(tmp_path)
    with pytest.raises(lab.InputError, match=r"Corpus\.load"):
        lab.SBC.load(tmp_path)
    (tmp_path / "predictor.json").write_text('{"mine": 1}')
    with pytest.raises(lab.InputError, match="would replace it"):
        tea("vote").save(tmp_path)


def test_a_tokenizer_that_is_a_function_is_asked_for_again(tmp_path):
    lab.SBC(None, lab.Corpus("abab", tokenizer=list), rule="vote").save(tmp_path)
    with pytest.raises(lab.InputError, match=r"SBC\.load\(folder, tokenizer="):
        lab.SBC.load(tmp_path)
    assert lab.SBC.load(tmp_path, tokenizer=list).predict("ba").word == "b"


def test_saving_does_not_call_a_rule_of_ones_own(tmp_path):
    calls = []
    sbc = lab.SBC(None, lab.Corpus("we drink tea"), rule=lambda match: calls.append(match))
    sbc.save(tmp_path / "saved")
    assert calls == [] and (tmp_path / "saved" / "predictor.json").exists()
