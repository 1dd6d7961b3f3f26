"""Pictures of results. Each function draws on `ax`, or on a new figure, and returns the Axes."""

from sbc_lab.plot.attention import attention
from sbc_lab.plot.bars import backoff, scores
from sbc_lab.plot.comparisons import comparison
from sbc_lab.plot.dispersion import dispersion
from sbc_lab.plot.frequency import frequency
from sbc_lab.plot.pages import page
from sbc_lab.plot.space.pictures import dictionary, geometry
from sbc_lab.plot.surprisals import surprisal
from sbc_lab.plot.walks.drawing import walk

__all__ = [
    "attention",
    "backoff",
    "comparison",
    "dictionary",
    "dispersion",
    "frequency",
    "geometry",
    "page",
    "scores",
    "surprisal",
    "walk",
]
