"""All that `blend` does before its first prediction, shared between two threads."""

from functools import partial

from sbc_lab.common.arrays import Ints
from sbc_lab.common.progress import announce
from sbc_lab.sbc.rules.blend import held_back
from sbc_lab.sbc.rules.blend.classes import word_classes
from sbc_lab.sbc.rules.blend.model import Model, Weights
from sbc_lab.sbc.rules.blend.patterns import PatternTables
from sbc_lab.sbc.rules.blend.second_thread import SecondThread
from sbc_lab.sbc.rules.blend.sources import LEVELS
from sbc_lab.sbc.rules.blend.tuning import TuningSet, draw, fit_new_words, fit_recent, fit_sources
from sbc_lab.sbc.rules.engine import Engine

TUNING_WORDS = 3_000_000  # a larger corpus is sampled
PATTERN_WORDS = 20_000_000  # the same for the tables of classes


def prepare(engine: Engine, window: int) -> tuple[Model, Weights]:
    """The counts of the whole corpus, and weights tuned with the counts of a part of it."""

    def count_whole() -> Model:
        engine.ngrams.count_up_to(max(window, LEVELS))
        stream = held_back.sample(engine.knowledge, PATTERN_WORDS)
        return Model(engine, PatternTables.count(engine, classes, stream))

    with SecondThread() as second:
        announce("sorting words into classes")
        stream = held_back.sample(engine.knowledge, TUNING_WORDS)
        folds = second.start(lambda: list(held_back.folds(stream)))
        rests = second.start(lambda: [_counted(engine, fold.rest) for fold in folds.result()])
        classes = word_classes(engine, stream)

        announce("counting contexts")
        patterns = [PatternTables.count(engine, classes, fold.rest) for fold in folds.result()]
        parts = zip(map(Model, rests.result(), patterns), folds.result(), strict=True)
        sets = [TuningSet.of(model, fold.held_back) for model, fold in parts]

        announce("tuning its weights")
        more = second.start(partial(draw, sets, for_recent=False))
        # A large corpus is counted afterwards, so that its memory is not added to that of tuning.
        whole = second.start(count_whole) if engine.knowledge.size <= TUNING_WORDS else None
        new_words = second.start(partial(fit_new_words, sets))
        drawn = draw(sets, for_recent=True)
        sources = fit_sources(drawn + more.result())
        weights = Weights(sources, *fit_recent(drawn, sources), new_words.result())

        announce("counting the whole text")
        del rests, patterns, parts, sets, more, drawn
        return whole.result() if whole else count_whole(), weights


def _counted(engine: Engine, stream: Ints) -> Engine:
    """An engine for a part of the corpus, with its n-grams counted."""
    part = Engine(engine.dictionary, held_back.indexed(stream, engine.knowledge.words))
    part.ngrams.count_up_to(LEVELS)
    return part
