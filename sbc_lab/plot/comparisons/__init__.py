"""Comparisons of predictors or of reading methods, with their 95% intervals."""

from __future__ import annotations

from typing import TYPE_CHECKING

from matplotlib.axes import Axes

from sbc_lab.common.errors import InputError, brief

if TYPE_CHECKING:
    from sbc_lab.memwalker.experiments.results import ReadingComparison
    from sbc_lab.sbc.evaluation.comparison import PredictorComparison
    from sbc_lab.sbc.evaluation.evaluate import Evaluation


def comparison(
    result: Evaluation | PredictorComparison | ReadingComparison,
    ax: Axes | None = None,
    *,
    by: str | None = None,
    measure: str = "accuracy",
) -> Axes:
    """A measure from `evaluate`, `compare_predictors` or `compare_reading`, with its intervals.

    For one evaluation, `by` is "match_length" (the default), "frequency" or "predictor". For
    predictors it is "k" (the default if they were tried with several), "predictor" or
    "match_length". For reading it is "method" (the default), "length" of the document, "tokens"
    read, or "segment_tokens", with a line for each number of children. `measure` names one of
    the summary's rates, or its perplexity.

    Lines of one rule differ in their markers and dashes. A measure that covers only some of the
    positions or questions says how many.
    """
    from sbc_lab.memwalker.experiments.results import ReadingComparison
    from sbc_lab.plot.comparisons import predicting, reading
    from sbc_lab.sbc.evaluation.comparison import PredictorComparison
    from sbc_lab.sbc.evaluation.evaluate import Evaluation

    if isinstance(result, Evaluation):
        return predicting.one_evaluation(result, ax, by or "match_length", measure)
    if isinstance(result, PredictorComparison):
        return predicting.predictors(result, ax, by, measure)
    if isinstance(result, ReadingComparison):
        return reading.methods(result, ax, by or "method", measure)
    raise InputError(
        "this plot takes the result of sbc.evaluate, compare_predictors or compare_reading, "
        f"not {brief(result)}"
    )
