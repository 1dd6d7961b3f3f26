"""The search by meaning: paraphrases, the encoder's absence, and a floor under its accuracy."""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import sbc_lab as lab
from benchmarks.question_sets import everyday
from sbc_lab.llm.encoder import DEFAULT_ENCODER
from sbc_lab.llm.fetch import fetch
from sbc_lab.memwalker.search.features import FEATURES
from sbc_lab.memwalker.search.weights import WEIGHTS
from tests.memwalker.conftest import HOUSE, ROOMS, ask

HORSE = "Where is the horse kept?"


@pytest.mark.parametrize(
    ("question", "room"), [(HORSE, 4), ("Is there any artillery?", 7), ("Where is the alcohol?", 1)]
)
def test_a_question_with_no_word_of_the_text_finds_its_passage(tree, question, room):
    walk = lab.MemWalker().ask(tree, question)
    assert (walk.leads["text"][0], walk.search) == (ROOMS[room], "meaning and words")
    by_words = lab.MemWalker(encoder=None).ask(tree, question)
    assert (by_words.outcome, len(by_words.leads), by_words.search) == (
        "not_found",
        0,
        "words alone",
    )


def test_it_is_found_among_more_passages_than_are_encoded():
    filler = [
        f"Form {n} must be signed and filed by the clerk of district {n}." for n in range(300)
    ]
    walk = ask([*filler[:200], ROOMS[4], *filler[200:]], HORSE)
    assert walk.leads["text"][0] == ROOMS[4]


def test_an_answer_does_not_depend_on_earlier_questions():
    walker, address = lab.MemWalker(), lab.datasets.state_of_the_union()[0]
    fresh, used = walker.build(address), walker.build(address)
    walker.ask(used, "What about the post office?")
    assert walker.ask(fresh, "Why have schools?") == walker.ask(used, "Why have schools?")


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_tree_gains_the_search(version):
    tree = lab.MemoryTree.load(Path(__file__).parents[2] / "fixtures" / f"tree-v{version}.json")
    walk = lab.MemWalker().ask(tree, "Anything for watching stars?")
    assert walk.search == "meaning and words" and len(walk.leads)


def test_another_language_is_searched_by_words_and_the_walk_says_so():
    text = "Der Leuchtturm wurde gestern neu gestrichen. Die Fähre fährt täglich um sieben Uhr."
    walk = ask(text, "Wann fährt die Fähre?")
    assert walk.passages[0].marked.startswith("Die Fähre")
    assert all("does not know the text" in view for view in (repr(walk), walk._repr_html_()))


def test_rare_words_do_not_make_an_english_question_foreign():
    walk = ask(
        ["Ibuprofen: 400 mg.", "Amoxicillin: 500 mg.", "Cetirizine: 10 mg."], "Which painkiller?"
    )
    assert walk.search == "meaning and words"


def test_a_folder_serves_as_the_encoder(tmp_path, tree):
    shutil.copy(fetch(DEFAULT_ENCODER, "onnx/model_quantized.onnx"), tmp_path / "model.onnx")
    shutil.copy(fetch(DEFAULT_ENCODER, "tokenizer.json"), tmp_path)
    assert lab.MemWalker(encoder=tmp_path).ask(tree, HORSE) == lab.MemWalker().ask(tree, HORSE)
    (tmp_path / "model.onnx").write_text("damaged")
    with pytest.raises(lab.InputError, match="cannot be loaded"):
        lab.MemWalker(encoder=tmp_path).ask(tree, HORSE)
    with pytest.raises(lab.InputError, match="no such folder"):
        lab.MemWalker(encoder=tmp_path / "absent")


@pytest.fixture
def without_hub(tmp_path):
    """Runs `sbc-lab ask` with an empty model cache, and a hub that refuses every connection."""
    (text := tmp_path / "house.txt").write_text(HOUSE.text)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = {
            "HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}",
            "NO_PROXY": "127.0.0.1",
        }
        env = os.environ | hub | {"HF_HUB_CACHE": str(tmp_path / "hub")}
        command = [sys.executable, "-m", "sbc_lab", "ask", "Where is the mare?", "--text", text]
        yield lambda *flags: subprocess.run(
            [*command, *flags], env=env, capture_output=True, text=True
        )


def test_without_the_hub_the_walk_goes_by_words_and_says_so(without_hub):
    done = without_hub("--json")
    printed = json.loads(done.stdout)
    assert (printed["passages"][0]["marked"], done.stderr) == (ROOMS[4], "")
    assert printed["search"].endswith("could not be fetched")
    assert f"searched by {printed['search']}" in without_hub().stdout


def test_an_encoder_that_was_asked_for_is_never_left_out_in_silence(without_hub):
    done = without_hub("--encoder", "some/model")
    assert done.returncode == 2 and "some/model" in done.stderr and "fetched" in done.stderr


def test_the_default_needs_no_torch():
    program = (
        "import sys, sbc_lab as lab; w = lab.MemWalker(); print(w.ask(w.build('A cat.'), 'Pets?')"
        ".search, *{'torch', 'transformers'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b"meaning and words"


def test_every_feature_has_a_weight():
    assert set(FEATURES) <= {name for model in WEIGHTS.values() for name in model}


def test_accuracy_on_everyday_questions_that_were_not_fitted_on():
    cases, walker = list(everyday(None, ["1923-Coolidge-1", "2012-Obama-1"])), lab.MemWalker()
    trees = {document: walker.build(document) for document in {case.document for case in cases}}
    walks = [(case, walker.ask(trees[case.document], case.question)) for case in cases]
    right = [case.answered_by(walk, quotes=True) for case, walk in walks if case.places]
    sure = [case.answered_by(walk, quotes=True) for case, walk in walks if walk.confidence >= 0.5]
    assert (len(cases), len(right), any(case.fit for case in cases)) == (65, 51, False)
    assert sum(right) >= 30
    assert len(sure) >= 20 and sum(sure) >= 0.7 * len(sure)
