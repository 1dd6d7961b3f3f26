"""A rule of one's own."""

from collections import Counter

import numpy as np
import pytest

import sbc_lab as lab
from tests.sbc.naive import make
from tests.sbc.rules.texts import topical

VECTORS = {word: (1, at) for at, word in enumerate("abcdefgh")}


def test_a_rule_runs_once_for_a_prediction_and_all_its_views():
    random, calls = np.random.default_rng(0), []

    def chance(match):
        calls.append(match.query)
        return random.random(len(match.dictionary))

    sbc = make(VECTORS, [list("abacad")], rule=chance)
    for _ in range(20):
        p = sbc.predict(["a"])
        assert p.word == p.scores["word"][0] and p.word in p._repr_html_()
    assert len(calls) == 20


def test_a_rule_is_not_explained_by_its_name():
    def vote(match):
        scores = np.full(len(match.dictionary), -np.inf)
        scores[match.ids] = -match.counts
        return scores

    p = make(VECTORS, [list("ababac")], rule=vote).predict(["a"])
    assert p.word == "c"
    assert "commonest" not in p.explanation and "highest score by the rule vote" in p.explanation


KNOWN, HELD = topical(0, 3), topical(1, 1)[0][:80]


def add_one(match):
    counts = match.counts_after(match.window) + 1
    return counts / counts.sum()


def test_add_one_smoothing_gets_the_textbook_s_perplexity():
    sbc = lab.SBC(None, lab.Corpus.from_tokens(KNOWN), k=2, rule=add_one)
    grams = Counter(
        tuple(words[at : at + n])
        for words in KNOWN
        for n in (2, 3)
        for at in range(len(words))
        if at + n <= len(words)
    )
    expected = []
    for at in range(1, len(HELD)):
        context = tuple(HELD[max(at - 2, 0) : at])
        if HELD[at] in sbc.dictionary:
            total = sum(grams[*context, word] + 1 for word in sbc.dictionary.words)
            expected.append((grams[*context, HELD[at]] + 1) / total)
    result = sbc.evaluate(lab.Corpus.from_tokens([HELD]))
    assert (result.frame["k"] == 0).any() and result.coverage == 1
    assert result.perplexity == pytest.approx(np.exp(-np.log(expected).mean()))
    scored = sbc.score(HELD).frame[1:]
    assert scored["probability"][scored["known"]].tolist() == pytest.approx(expected)
    assert sbc.predict(["unheard"]).scores["score"].sum() == pytest.approx(1)


def test_counts_after_any_length_of_context():
    seen = []

    def look(match):
        seen.extend(match.counts_after(length).tolist() for length in range(5))
        return [0, 0, 0]

    make(dict.fromkeys("abc", (1,)), [list("abacbab")], rule=look).predict(list("aba"))
    assert seen == [[3, 3, 1], [0, 2, 1], [0, 1, 1], [0, 0, 1], [0, 0, 1]]


def test_relative_frequencies_have_infinite_perplexity():
    def relative(match):
        return np.bincount(match.ids, match.counts, len(match.dictionary)) / match.counts.sum()

    sbc = lab.SBC(None, lab.Corpus.from_tokens(KNOWN), k=1, rule=relative)
    with pytest.warns(lab.LabWarning, match="where nothing matched"):
        assert sbc.evaluate(lab.Corpus.from_tokens([HELD])).perplexity == np.inf
    with pytest.warns(lab.LabWarning, match="where nothing matched"):
        assert sbc.predict(["unheard"]).word is None


def test_scores_that_stop_adding_up_get_no_perplexity():
    def leaky(match):
        return add_one(match) * (0.9 if match.k == 2 else 1)

    sbc = lab.SBC(None, lab.Corpus.from_tokens(KNOWN), k=2, rule=leaky)
    with pytest.warns(lab.LabWarning, match=r"add up to 0\.9,"):
        assert sbc.evaluate(lab.Corpus.from_tokens([HELD])).perplexity is None


def test_other_rules_are_not_asked_without_a_match():
    lengths = []

    def votes(match):
        lengths.append(match.k)
        return np.bincount(match.ids, match.counts, len(match.dictionary))

    result = lab.SBC(None, lab.Corpus.from_tokens(KNOWN), rule=votes).evaluate(" ".join(HELD))
    assert result.perplexity is None and result.coverage < 1 and min(lengths) == 1


def test_a_rule_is_tried_with_the_window_that_it_is_used_with():
    def interpolated(match):
        counts = [match.counts_after(length) + 1 for length in range(match.window + 1)]
        return sum(share * c / c.sum() for share, c in zip((0.2, 0.3, 0.5), counts, strict=True))

    sbc = lab.SBC(None, lab.Corpus.from_tokens(KNOWN), k=2, rule=interpolated)
    assert 1 < sbc.evaluate(lab.Corpus.from_tokens([HELD])).perplexity < len(sbc.dictionary)
    assert sbc.predict(["unheard"]).scores["score"].sum() == pytest.approx(1)


@pytest.mark.filterwarnings("ignore:.*stand in the corpus")
def test_probabilities_are_recognised_though_the_commonest_word_has_one_candidate():
    def relative(match):
        return np.bincount(match.ids, match.counts, len(match.dictionary)) / match.counts.sum()

    def votes(match):
        return np.bincount(match.ids, match.counts, len(match.dictionary))

    sbc = lab.SBC(None, lab.Corpus("a b c a b d a b c a"), k=1)
    assert sbc.evaluate("a b d", rule=relative).perplexity == pytest.approx(3**0.5)
    assert sbc.evaluate("a b d", rule=votes).perplexity is None
