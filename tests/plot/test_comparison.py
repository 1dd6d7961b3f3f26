import json

import numpy as np
import pytest
from matplotlib.colors import to_hex

import sbc_lab as lab
from tests.plot.examples import labels, part, tea_sbc, village


@pytest.fixture(scope="module")
def predictors():
    held_out = lab.Corpus.from_tokens([["we", "drink", "tea", "with", "milk", "the", "cats"]])
    rules = ["inner", "kneser_ney"]
    return lab.compare_predictors({"tea": tea_sbc()}, held_out, k=["longest", 1, 2], rule=rules)


@pytest.fixture(scope="module")
def questions(tmp_path_factory):
    path = tmp_path_factory.mktemp("questions") / "village.jsonl"
    with path.open("w") as file:
        for size in (20, 90):
            questions = [
                {"id": f"{size}-{n}", "question": f"What is at house{n}?", "answers": [f"crop{n}"]}
                for n in (1, size // 2, size - 1)
            ]
            print(
                json.dumps({"id": str(size), "text": village(size), "questions": questions}),
                file=file,
            )
    return lab.read_questions(path)


@pytest.fixture
def reading(questions):
    methods = {"guided": "guided", "$left$": "keep_left", "_none": "no_context"}
    return lab.compare_reading(questions, lab.LexicalReader(), methods=methods)


def test_accuracy_against_k(predictors):
    ax = lab.plot.comparison(predictors)
    assert [label.get_text() for label in ax.get_xticklabels()] == ["1", "2", "longest"]
    assert [line.get_label() for line in ax.lines] == ["inner", "kneser_ney"]
    for line in ax.lines:
        own = predictors.summary[predictors.summary["rule"] == line.get_label()].set_index("k")
        assert list(line.get_ydata()) == own["accuracy"].loc[[1, 2, "longest"]].tolist()
    assert len(lab.plot.comparison(predictors, by="match_length").lines) == 2


def test_only_rules_with_a_perplexity_show_one(predictors):
    ax = lab.plot.comparison(predictors, by="predictor", measure="perplexity")
    assert (
        list(part(ax, "values").get_xdata()) == predictors.summary["perplexity"].dropna().tolist()
    )


def test_reading_methods_with_their_intervals(reading):
    ax, summary = lab.plot.comparison(reading), reading.summary
    assert list(part(ax, "values").get_xdata()) == summary["accuracy"].tolist()
    ends = np.array(part(ax, "intervals").get_segments())[:, :, 0]
    assert ends.tolist() == summary[["low", "high"]].to_numpy().tolist()


def test_accuracy_against_length_tokens_and_segments(reading):
    ax = lab.plot.comparison(reading, by="length")
    means = reading.frame.groupby(["method", "document_tokens"])["correct"].mean()
    assert [text.get_text() for text in ax.get_legend().texts] == ["guided", "$left$", "_none"]
    for line in ax.lines:
        assert list(line.get_ydata()) == pytest.approx(means[line.get_label()].tolist())
    ax = lab.plot.comparison(reading, by="tokens")
    assert [line.get_xdata()[0] for line in ax.lines] == reading.summary["tokens_read"].tolist()
    assert {"guided", "$left$", "_none"} <= set(labels(ax))
    (line,) = lab.plot.comparison(reading, by="segment_tokens").lines
    assert line.get_label().startswith("guided, ")


@pytest.mark.parametrize(
    "options", [{"by": "k"}, {"measure": "top5"}, {"by": "length", "measure": "f1"}]
)
def test_a_view_that_does_not_apply_is_refused(reading, options):
    with pytest.raises(lab.InputError, match="must be one of"):
        lab.plot.comparison(reading, **options)


def test_the_subtitle_counts_the_questions_that_were_measured(reading):
    assert lab.plot.comparison(reading).texts[-1].get_text().startswith("6 questions")
    ax = lab.plot.comparison(reading, measure="long_accuracy")
    assert ax.texts[-1].get_text().startswith("3 of 6 questions")


def test_ablations_get_lines_and_sample_sizes_of_their_own(questions):
    methods = {
        f"{on} {size}": {"method": "paper", "working_memory": on, "segment_tokens": size}
        for on, size in ((False, 30), (True, 30), (True, 200), (False, 200))
    }
    result = lab.compare_reading(questions, lab.LexicalReader(), methods=methods)
    lines = lab.plot.comparison(result, by="segment_tokens").lines
    assert [(line.get_label().split(", ")[-1], len(line.get_xdata())) for line in lines] == [
        ("no memory", 2),
        ("memory", 2),
    ]
    strays = result.frame.groupby("method", sort=False)["strayed"].sum()
    ax = lab.plot.comparison(result, measure="recovery_rate")
    expected = [f"{method} (n = {count})" for method, count in strays.items()]
    assert [label.get_text() for label in ax.get_yticklabels()] == expected


@pytest.fixture(scope="module")
def evaluation():
    held_out = lab.Corpus.from_tokens([["we", "drink", "tea", "with", "zzz", "the", "qqq", "cats"]])
    return tea_sbc().evaluate(held_out, rule="kneser_ney")


def test_one_evaluation(evaluation):
    (line,) = lab.plot.comparison(evaluation).lines
    assert list(line.get_ydata()) == evaluation.by_match_length["accuracy"].tolist()
    (line,) = lab.plot.comparison(evaluation, by="frequency", measure="top5").lines
    assert list(line.get_ydata()) == evaluation.by_frequency["top5"].tolist()
    ax = lab.plot.comparison(evaluation, by="predictor")
    assert list(part(ax, "values").get_xdata()) == [evaluation.accuracy]


def test_the_perplexity_plot_counts_the_positions_that_it_covers(evaluation):
    covered = evaluation.frame["probability"].notna().sum()
    assert covered < len(evaluation.frame)
    detail = lab.plot.comparison(evaluation, measure="perplexity").texts[-1].get_text()
    assert detail.startswith(f"{covered} held-out position")
    assert f"leaving out {len(evaluation.frame) - covered} " in detail


def test_a_rule_has_one_colour(predictors, evaluation):
    (alone,) = lab.plot.comparison(evaluation).lines
    inner, beside = lab.plot.comparison(predictors).lines
    (perplexity,) = lab.plot.comparison(predictors, measure="perplexity").lines
    assert alone.get_color() == beside.get_color() == perplexity.get_color() != inner.get_color()
    dots = part(lab.plot.comparison(predictors, by="predictor"), "dots").get_facecolors()
    assert to_hex(dots[-1]) == alone.get_color()


def test_long_matches_share_one_point():
    words = [f"w{number}" for number in range(20)]
    sbc = lab.SBC(None, lab.Corpus.from_tokens([words]), k="longest")
    ax = lab.plot.comparison(
        sbc.evaluate(lab.Corpus.from_tokens([[*words[:12], *"abcdefghijklmn"]]))
    )
    assert [label.get_text() for label in ax.get_xticklabels()] == [*"01234567", "8+"]
    assert ax.lines[0].get_ydata()[-1] == 4 / 5


def test_points_at_one_match_length_cover_the_same_positions():
    corpus = lab.Corpus("a b c d e a b x c d y")
    both = {"short": lab.SBC(None, corpus, k=1), "long": lab.SBC(None, corpus, k=3)}
    result = lab.compare_predictors(both, "b c d e a q x c d e")
    short, long = lab.plot.comparison(result, by="match_length").lines
    assert len(short.get_xdata()) == len(long.get_xdata()) == 4
    assert short.get_ydata()[1] == long.get_ydata()[1]  # one word matched, so they agree
    assert result.frame.groupby("predictor")["match_length"].max()["short"] == 1
