"""All that `blend` does before its first prediction, shared between two threads."""

from functools import partial

from sbc_lab.common.progress import announce
from sbc_lab.sbc.rules.blend import held_back
from sbc_lab.sbc.rules.blend.classes import word_classes
from sbc_lab.sbc.rules.blend.gate import Gate
from sbc_lab.sbc.rules.blend.model import Model, Weights
from sbc_lab.sbc.rules.blend.patterns import PatternTables
from sbc_lab.sbc.rules.blend.recent import guessed_factors
from sbc_lab.sbc.rules.blend.second_thread import SecondThread
from sbc_lab.sbc.rules.blend.sources import LEVELS
from sbc_lab.sbc.rules.blend.tuning import TuningSet, draw, fit_new_words, fit_recent, fit_sources
from sbc_lab.sbc.rules.engine import Engine

TUNING_WORDS = 3_000_000  # a larger corpus is sampled
PATTERN_WORDS = 20_000_000  # the same for the tables of classes


def prepare(engine: Engine, window: int) -> tuple[Model, Weights]:
    """The counts of the whole corpus, and weights tuned with the counts of a part of it."""

    def counted(fold: held_back.Fold) -> Engine:
        rest = Engine(engine.dictionary, held_back.indexed(fold.rest, engine.knowledge.words))
        rest.ngrams.count_up_to(LEVELS)
        return rest

    def whole_model() -> Model:
        engine.ngrams.count_up_to(max(window, LEVELS))
        stream = held_back.sample(engine.knowledge, PATTERN_WORDS)
        return Model(engine, PatternTables.count(engine, classes, stream))

    with SecondThread() as second:
        announce("sorting words into classes")
        stream = held_back.sample(engine.knowledge, TUNING_WORDS)
        dealt = second.start(lambda: list(held_back.folds(stream)))
        classes, folds = word_classes(engine, stream), dealt.result()

        announce("counting contexts")
        rests = [second.start(partial(counted, fold)) for fold in folds]
        patterns = [PatternTables.count(engine, classes, fold.rest) for fold in folds]

        announce("tuning its weights")
        parts = zip(rests, patterns, folds, strict=True)
        sets = [
            TuningSet.of(Model(rest.result(), own), fold.held_back) for rest, own, fold in parts
        ]
        more = second.start(partial(draw, sets, for_recent=False))
        model = second.start(whole_model)
        weights = Weights(Gate.none(), guessed_factors(), Gate.none(), Gate.none())
        if drawn := draw(sets, for_recent=True):  # a very short text has nothing to hold back
            new_words = second.start(partial(fit_new_words, sets))
            sources = fit_sources(drawn + more.result())
            factors, repeats = fit_recent(drawn, sources)
            announce("counting the whole text")
            weights = Weights(sources, factors, repeats, new_words.result())
        return model.result(), weights
