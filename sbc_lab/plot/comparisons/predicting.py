"""How well next words were predicted: by one predictor, or by several."""

import math

import pandas as pd
from matplotlib.axes import Axes

from sbc_lab.common.display import counted
from sbc_lab.plot.comparisons import charts
from sbc_lab.plot.comparisons.charts import Measure, measured, one_of
from sbc_lab.plot.style import heading, settle
from sbc_lab.sbc.evaluation.comparison import PredictorComparison
from sbc_lab.sbc.evaluation.evaluate import Evaluation

MEASURES = {
    "accuracy": "accuracy",
    "top5": "top-5 accuracy",
    "coverage": "coverage",
    "perplexity": "perplexity (lower is better)",
}
_LONG = 8  # matches from this length on are few, and share one point
_AXES = {
    "k": "K, the most words of context",
    "match_length": "words matched",
    "frequency": "times that the true word occurs in the corpus",
}


def one_evaluation(result: Evaluation, ax: Axes | None, by: str, column: str) -> Axes:
    measure = Measure.chosen(column, MEASURES)
    if one_of(by, ["match_length", "frequency", "predictor"], "by") == "match_length":
        table = result.pooled(_LONG)
    else:
        table = result.by_frequency if by == "frequency" else result.summary
    rows = measured(table, measure, f"{column}_").assign(name=result.rule, rule=result.rule)
    if by == "frequency":
        bands = rows["frequency"].astype(str).str.replace(",000-", ",000–\n")
        rows = rows.assign(frequency=bands.str.replace("-", "–"))
    ticks = [] if by == "predictor" else list(rows[by])
    return _chart(ax, rows, measure, by, ticks, result.summary)


def predictors(result: PredictorComparison, ax: Axes | None, by: str | None, column: str) -> Axes:
    summary, measure = result.summary, Measure.chosen(column, MEASURES)
    several = summary.duplicated(["predictor", "rule"]).any()
    by = one_of(by or ("k" if several else "predictor"), ("k", "predictor", "match_length"), "by")
    table = result.pooled(_LONG) if by == "match_length" else summary
    rows = measured(table, measure, f"{column}_")
    if by == "match_length":  # the widest window has every length that the others have
        widths = rows["k"].map(_width)
        rows = rows[widths == widths.groupby(rows["predictor"]).transform("max")]
    ticks = [] if by == "predictor" else sorted(set(rows[by].dropna()), key=_width)
    if by == "k":  # a neural model has no K, and is drawn level across them all
        ticks = ticks or ["any"]
        rows = rows.assign(k=rows["k"].map(lambda k: ticks if k is None else k)).explode("k")
    names = rows["predictor"].astype(str)
    rules = rows["predictor"].map(summary.groupby("predictor")["rule"].nunique())
    if summary["predictor"].nunique() == 1:
        names = rows["rule"]
    else:
        names = names.where(rules == 1, names + ", " + rows["rule"])
    if by != "k" and rows["k"].nunique() > 1:
        names += ["" if k is None else f", K = {k}" for k in rows["k"]]
    return _chart(ax, rows.assign(name=names), measure, by, ticks, summary.dropna(subset=column))


def _width(k: int | str | None) -> float:
    return math.inf if k is None or isinstance(k, str) else k


def _chart(
    ax: Axes | None,
    rows: pd.DataFrame,
    measure: Measure,
    by: str,
    ticks: list[int | str],
    summary: pd.DataFrame,
) -> Axes:
    if by == "predictor":
        ax = charts.dots(ax, rows, measure)
    else:
        places = {tick: at for at, tick in enumerate(ticks)}
        names = [f"{tick}+" if (by, tick) == ("match_length", _LONG) else tick for tick in ticks]
        ax = charts.lines(ax, rows.assign(x=[places[tick] for tick in rows[by]]), measure, names)
        ax.set_xlabel(_AXES[by])
    detail = _positions(summary, measure) + charts.intervals_in_words(rows)
    settle(ax)
    heading(ax, f"Next-word {measure.label}", detail)
    return ax


def _positions(summary: pd.DataFrame, measure: Measure) -> str:
    """How many positions the measure covers. Perplexity leaves out those of unknown words."""
    total = int(summary["positions"].max())
    covered = int(summary["scored"].max()) if measure.column == "perplexity" else total
    left_out = f", leaving out {total - covered:,} whose word is unknown" * (covered < total)
    return counted(covered, "held-out position") + left_out
