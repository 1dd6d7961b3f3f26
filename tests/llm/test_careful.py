"""The extractive reader, the reranker and other encoders, with real models."""

import pytest

import sbc_lab as lab
from tests.memwalker.conftest import LOG, ROOMS, sectioned

pytestmark = pytest.mark.llm

RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"


@pytest.fixture(scope="module")
def log():
    return lab.MemWalker().build(sectioned(LOG))


@pytest.mark.parametrize("settings", [{}, {"reranker": RERANKER}, {"strategy": "paper"}])
def test_the_span_is_marked_inside_its_passage(log, settings):
    walk = lab.MemWalker(lab.ExtractiveReader(), **settings).ask(log, "Who is Gull Quay's keeper?")
    assert walk.passages[0].marked == "Odo Brandt" and "Its keeper is Odo Brandt." in walk.answer
    assert "keeper is **Odo Brandt**." in repr(walk) and not walk.weak


def test_it_refuses_and_can_be_made_to_guess(log):
    walker, question = lab.MemWalker(lab.ExtractiveReader()), "Who tuned the piano in 1950?"
    assert walker.ask(log, question).outcome == "not_found"
    assert walker.ask(log, question, guess=True).weak


def test_it_reads_for_a_baseline_too():
    questions = lab.read_questions("data/address-questions.jsonl")[:2]
    result = lab.compare_reading(questions, lab.ExtractiveReader(), methods=["bm25", "no_context"])
    assert list(result.summary["accuracy"]) == [1, 0]


def test_a_model_of_another_kind_is_refused():
    with pytest.raises(lab.InputError, match="not a question-answering model"):
        lab.ExtractiveReader(RERANKER)
    with pytest.raises(lab.InputError, match="not a cross-encoder"):
        lab.MemWalker(reranker="distilbert/distilgpt2").ask(lab.MemWalker().build("Tea."), "Who?")


@pytest.mark.parametrize(
    ("encoder", "question"),
    [
        ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "Wo steht das Pferd?"),
        ("intfloat/e5-small-v2", "Where is the horse?"),
    ],
)
def test_any_sentence_encoder_searches_by_meaning(encoder, question):
    filler = [f"Form {n} must be signed by the clerk." for n in range(70)]
    walker = lab.MemWalker(encoder=encoder)
    tree = walker.build([*filler, *ROOMS])
    walk = walker.ask(tree, question)
    assert (walk.leads["text"][0], walk.search) == (ROOMS[4], "meaning and words")
    assert walker.ask(tree, "Who won the cup in 1950?").outcome == "not_found"


def test_an_encoder_is_not_pooled_by_guess_when_its_own_rule_is_out_of_reach(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(lab.InputError, match=r"modules\.json cannot be fetched"):
        lab.Dictionary.from_pretrained("sentence-transformers/all-MiniLM-L12-v2", ["tea"])
