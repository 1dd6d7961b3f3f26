"""Fit the search's table of weights: python -m tools.fit_weights DATA [STAGE ...]

DATA is as for `benchmarks.answers`, and only the questions that it leaves out are used. The table
says which features each model has, so to try a feature, add its line there with any weight. Each
stage builds on those before it. The last three need the `llm` extra.
"""

import argparse
import random
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np

import sbc_lab as lab
from benchmarks.question_sets import FOLLOW_UPS, Case, labelled, load
from sbc_lab.common.progress import progress
from sbc_lab.llm.encoder import default_encoder, load_reranker
from sbc_lab.memwalker.asking import Asking, following
from sbc_lab.memwalker.readers.base import Decision, Reader, answer_features
from sbc_lab.memwalker.readers.extractive import span_features
from sbc_lab.memwalker.search.candidates import CandidateUnits
from sbc_lab.memwalker.search.confidence import confidence, confidence_features, reranked_features
from sbc_lab.memwalker.search.features import measure
from sbc_lab.memwalker.search.ranking import LINKED, Ranking
from sbc_lab.memwalker.search.weights import TABLE, WEIGHTS, points
from sbc_lab.memwalker.walk.gathering import gather
from sbc_lab.memwalker.walk.trail import Rules, Trail
from tools.made_up import notices, registers, short_reports
from tools.regression import Choice, fit_chance, fit_choices

# For each set, the most questions taken, and how much each counts.
MIX = {
    "everyday": (1200, 1.0),
    "short texts": (300, 0.5),
    "registers": (200, 0.2),
    "short reports": (120, 0.3),
    "notices": (60, 0.3),
    "squad": (500, 0.3),
    "fairytaleqa": (200, 0.3),
    "hotpotqa": (50, 0.3),
    "hotpotqa-plain": (50, 0.3),
    "musique": (50, 0.2),
}
MADE_UP = {"registers": registers, "short reports": short_reports, "notices": notices}
NO_ANSWER = 2.0  # how much more such a question counts, since a sure answer to it misleads most
RERANKER, MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2", "google/flan-t5-base"
Examples = list[tuple[Case, float]]

tree_of = cache(lab.MemWalker().build)


def examples(data: Path, share: float = 1.0) -> Examples:
    found, chance = [], random.Random(0)
    for name, (most, weight) in MIX.items():
        made_up = MADE_UP.get(name)
        source = made_up() if made_up else load(data, name.replace("short texts", "everyday"))
        cases = [case for case in source if case.fit]
        kept = chance.sample(range(len(cases)), round(min(most, len(cases)) * share))
        for case in map(cases.__getitem__, sorted(kept)):
            case = shortened(case, chance) if name == "short texts" else case
            found.append((case, weight * (1 if case.places else NO_ANSWER)))
    return found


def shortened(case: Case, chance: random.Random) -> Case:
    """The question on a few paragraphs of its text, mostly those at its answer or best lead."""
    text, index = case.document.text, tree_of(case.document).index
    leads = [lead.span for lead in Ranking(index, index.query(case.question)).leads[:1]]
    spans = (case.places or leads) if chance.random() < 0.8 else ()
    start, end = chance.choice(spans) if spans else (chance.randrange(len(text)),) * 2
    reach = round(10 ** chance.uniform(2, 3.5))
    start = text.rfind("\n\n", 0, max(0, start - chance.randrange(reach))) + 1
    end = (text + "\n\n").find("\n\n", min(len(text), end + chance.randrange(reach)))
    places = tuple((a - start, b - start) for a, b in case.places if start <= a and b <= end)
    return replace(case, document=lab.Document("short", text[start:end]), places=places)


def rankings(given: Examples, **search: object) -> Iterator[tuple[Case, float, Ranking]]:
    for case, weight in progress(given, "Searching"):
        index = tree_of(case.document).index
        if (ranking := Ranking(index, index.query(case.question), **search)).shortlist:
            yield case, weight, ranking


def right_units(c: CandidateUnits, places: tuple[tuple[int, int], ...]) -> np.ndarray:
    """Whether each unit has a good part of a place, or a place a good part of it."""
    starts, ends = np.array([c.layout.units[unit][:2] for unit in c.units]).T
    right = np.zeros(len(c.units), bool)
    for start, end in places:
        shared = np.minimum(ends, end) - np.maximum(starts, start)
        right |= shared > 0.3 * np.minimum(end - start, ends - starts)
    return right


def right_passages(c: CandidateUnits, places: tuple[tuple[int, int], ...]) -> np.ndarray:
    return np.bincount(c.owner, right_units(c, places)) > 0


def names_in(model: str) -> list[str]:
    return [name for name in WEIGHTS[model] if name != "bias"]


def store(model: str, weights: dict[str, float]) -> None:
    """Put a model's weights to use, and in its section of the table."""
    WEIGHTS[model] = {name: round(weight, 3) for name, weight in weights.items()}
    lines = "".join(f"{name} = {weight}\n" for name, weight in WEIGHTS[model].items())
    TABLE.write_text(re.sub(rf"(?<=\[{model}\]\n)(\w.*\n)+", lines, TABLE.read_text()))
    print(f"[{model}]\n{lines}", flush=True)


def fit_ranking(given: Examples, method: str, **search: object) -> None:
    model, choices = f"rank_by_{method}", []
    for case, weight, ranking in rankings([e for e in given if e[0].places], **search):
        c = CandidateUnits(ranking.asked, ranking.shortlist)
        choices.append(Choice(measure(c, names_in(model)), right_units(c, case.places), weight))
    store(model, fit_choices(choices, names_in(model)))


def fit_links(given: Examples, method: str, **search: object) -> None:
    """Each lead after the first should bring what the earlier ones lack: a hop, or the answer."""
    model, choices = f"next_by_{method}", []
    for case, weight, ranking in rankings([e for e in given if e[0].places], **search):
        spans: list[tuple[int, int]] = []
        for lead, features in islice(ranking.choices(), LINKED + 1):
            left = tuple(p for p in case.places if not replace(case, places=(p,)).found_in(spans))
            if features and not case.found_in(spans):
                right = right_passages(ranking.candidates, left)
                choices.append(Choice(features, right, 1.0 if case.hops else weight / 2))
            spans.append(lead.span)
    store(model, fit_choices(choices, names_in(model)))


def fit_confidence(given: Examples, method: str, **search: object) -> None:
    model, cases = f"sure_by_{method}", []
    for case, weight, ranking in rankings([e for e in given if not e[0].hops], **search):
        first, _ = next(ranking.choices())
        features = confidence_features(ranking, first, names_in(model))
        cases.append((features, case.found_in([first.span]), weight))
    store(model, fit_chance(cases, names_in(model)))


def search(data: Path) -> None:
    given, encoder = examples(data), default_encoder()
    for fit in (fit_ranking, fit_links, fit_confidence):
        fit(given, "words")
        fit(given, "meaning", encoder=encoder)


def follow_ups(data: Path) -> None:
    """In one tree of all the documents, so that staying in the same one can be weighed."""
    given, walker = [pair for pair in labelled(data, FOLLOW_UPS) if pair[0].fit], lab.MemWalker()
    tree, choices = walker.build(list(dict.fromkeys(case.document for case, _ in given))), []
    names = names_in("follow_up")
    for case, row in progress(given, "Searching"):
        first = walker.ask(tree, row["first"], within=case.document.name, guess=True)
        asked = following(walker, Asking(case.question), first)
        if asked.earlier is None:
            continue
        query, encoder = tree.index.query(asked.question), default_encoder()
        ranking = Ranking(tree.index, query, encoder=encoder, earlier=asked.earlier)
        c, model = CandidateUnits(ranking.asked, ranking.shortlist), f"rank_by_{ranking.method}"
        features = asked.earlier.features(c) | {"own": points(model, measure(c, names_in(model)))}
        here = c.layout.document_of[c.units] == tree.documents.index(case.document)
        choices.append(Choice(features, right_units(c, case.places) & here, 1.0))
    fitted = fit_choices(choices, ["own", *names])
    store("follow_up", {name: fitted[name] / fitted["own"] for name in names})


def reranker(data: Path) -> None:
    search = {"encoder": default_encoder(), "rerank": load_reranker(RERANKER).score}
    found = list(rankings([e for e in examples(data, 0.12) if not e[0].hops], **search))
    choices = [
        Choice(ranking.rerank_features, right_passages(ranking.candidates, case.places), weight)
        for case, weight, ranking in progress(found, "Reranking")
    ]
    store("rerank", fit_choices(choices, names_in("rerank")))
    cases = [
        (reranked_features(ranking, first), case.found_in([first.span]), weight)
        for case, weight, ranking in found
        for first in ranking.leads[:1]
    ]
    store("sure_with_reranker", fit_chance(cases, names_in("sure_with_reranker")))


def careful(data: Path) -> None:
    reader, given = lab.ExtractiveReader(), [e for e in examples(data, 0.12) if not e[0].hops]
    reader.spans = remembered(reader.spans)
    choices, trails = [], list(first_readings(given, reader))
    for case, weight, trail, read in progress(trails, "Reading"):
        leads = [passage for passage in read if passage.mark]
        rows = list(map(span_features, leads, reader.spans(trail.query, leads)))
        features = {name: [row[name] for row in rows] for name in rows[0]}
        choices.append(Choice(features, [case.found_in([p.span]) for p in leads], weight))
    store("choose_span", fit_choices(choices, names_in("choose_span")))
    fit_reader("sure_of_span", trails, lambda case, said: case.found_in([said.cited[0].span]))


def model(data: Path) -> None:
    reader = lab.LLMReader(lab.LocalModel(MODEL, dtype="float32"))
    trails = list(first_readings(examples(data, 0.2), reader))
    fit_reader("sure_of_small_model", trails, lambda c, said: c.accepts(said.answer, said.cited))


def first_readings(given: Examples, reader: Reader) -> Iterator[tuple[Case, float, Trail, list]]:
    """Each question with what a guided walk would first give the reader."""
    for case, weight, ranking in rankings(given, encoder=default_encoder()):
        trail = Trail(tree_of(case.document), reader, ranking, Rules("guided", False, 1, False))
        yield case, weight, trail, gather(trail, trail.leads, reader.most_leads)


def fit_reader(model: str, readings: list, is_right: Callable[[Case, Decision], bool]) -> None:
    cases = []
    for case, weight, trail, read in progress(readings, "Reading"):
        said = trail.reader.read(trail.query, read, (), "check", 0)
        if said.action == "answer":
            cited, best = (confidence(trail.ranking, p) for p in ((*said.cited, *read)[0], read[0]))
            cases.append((answer_features(said, cited, best), is_right(case, said), weight))
    store(model, fit_chance(cases, names_in(model)))


def remembered(spans: Callable) -> Callable:
    once = cache(spans)
    return lambda query, passages: once(query, tuple(passages))


def main() -> None:
    stages = {stage.__name__: stage for stage in (search, follow_ups, reranker, careful, model)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("stages", nargs="*", metavar="STAGE", help=", ".join(stages))
    args = parser.parse_args()
    for name in args.stages or stages:
        stages[name](args.data)


if __name__ == "__main__":
    main()
