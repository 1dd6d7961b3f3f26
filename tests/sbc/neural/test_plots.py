"""The plots that take a neural model. They stand here for the toy model's fixtures."""

import pytest

import sbc_lab as lab
from tests.plot.examples import awkward, labels, part
from tests.plot.test_bars import bars
from tests.sbc.neural.conftest import story


def test_an_sbc_attends_equally_to_each_match():
    sbc = lab.SBC(None, lab.Corpus("We drink tea. We drink milk. We drink tea. We drink rum."))
    ax = lab.plot.attention(sbc.predict("so we drink"), top=2)
    assert bars(ax) == [("we drink  [tea]", 0.5), ("we drink  [milk]", 0.25)]
    assert "25% goes to places not shown" in labels(ax)[-1]
    assert not lab.plot.attention(sbc.predict("coffee")).patches
    assert any("[$x$]" in name for name, _ in bars(lab.plot.attention(awkward().predict("go"))))


def test_a_head_is_chosen_or_given(neural):
    p = neural.predict("we drink tea with")
    ax = lab.plot.attention(p)
    assert bars(ax) == [("we  [␣drink]", 1.0)] and "layer 1, head 2" in labels(ax)[-1]
    assert [width for _, width in bars(lab.plot.attention(p, layer=0))] == [0.25] * 4
    assert not lab.plot.attention(neural.predict("")).patches
    with pytest.raises(lab.InputError, match="heads 0 to 2"):
        lab.plot.attention(p, head=3)
    with pytest.raises(lab.InputError, match="result of predict"):
        lab.plot.attention(neural)


def test_scores_of_a_neural_model_and_of_a_mix(neural, corpus):
    p = neural.predict("we drink")
    assert [width for _, width in bars(lab.plot.scores(p))] == p.scores["score"][:10].tolist()
    ax = lab.plot.scores(lab.mix(lab.SBC(None, corpus), neural, weight=0.5).predict("we drink"))
    assert [text.get_text() for text in ax.get_legend().texts] == ["sbc", "neural"]


def test_a_neural_model_is_level_across_k(neural, corpus):
    predictors = {"counts": lab.SBC(None, corpus, rule="kneser_ney"), "toy": neural}
    result = lab.compare_predictors(predictors, story(9, 60), k=[1, 2])
    first, second, third = result.summary["perplexity"]
    lines = lab.plot.comparison(result, measure="perplexity").lines
    assert [list(line.get_ydata()) for line in lines] == [[first, second], [third, third]]
    ax = lab.plot.comparison(result, by="match_length")
    assert [line.get_label() for line in ax.lines] == ["counts", "toy"]
    ax = lab.plot.comparison(result, by="predictor")
    assert [t.get_text() for t in ax.get_yticklabels()] == ["counts, K = 1", "counts, K = 2", "toy"]
    alone = lab.compare_predictors({"toy": neural}, story(9, 60))
    assert len(part(lab.plot.comparison(alone), "values").get_xdata()) == 1


@pytest.mark.parametrize("length", [5, 200])
def test_surprisals_side_by_side(neural, corpus, length):
    predictors, text = (
        {"a": lab.SBC(None, corpus, rule="kneser_ney"), "b": neural},
        story(9, length),
    )
    scored = {name: each.score(text + " rarez") for name, each in predictors.items()}
    ax = lab.plot.surprisal(scored)
    if length == 5:
        expected = [bits for each in scored.values() for bits in each.frame["surprisal"]]
        assert [bar.get_height() for bar in ax.patches] == expected
    else:
        assert [line.get_gid() for line in ax.lines].count("mean") == 2
    shared = lab.compare_predictors(predictors, text + " rarez").summary["perplexity"]
    assert ax.texts[-1].get_text().endswith(f"b {shared[1]:,.0f}")
    with pytest.raises(lab.InputError, match="different words"):
        lab.plot.surprisal(scored | {"c": neural.score("we eat")})


def test_a_word_with_no_chance_is_drawn_cut_off(neural, corpus):
    scored = lab.mix(lab.SBC(None, corpus), neural, weight=1).score(" we they rarez")
    assert "1 with probability 0" in " ".join(labels(lab.plot.surprisal(scored)))
