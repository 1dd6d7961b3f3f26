"""How often a walk finds and shows the answer, and whether it is right about being sure.

    python -m benchmarks.answers DATA [SET ...]

DATA holds the folders `books`, `documents` and `questions`; see docs/reference/reading-results.md.
Only the questions that the weights were not fitted on are asked.
"""

import argparse
import random
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from statistics import mean

import numpy as np

import sbc_lab as lab
from benchmarks.question_sets import SETS, Case, Span, load
from sbc_lab.memwalker.search.terms import content_terms
from sbc_lab.memwalker.search.words import WordIndex
from sbc_lab.text.document import page_at

BANDS = (0, 0.35, 0.5, 0.7, 1.01)


def first_words(text: str, spans: Sequence[Span], left: int) -> Iterator[Span]:
    for start, end in spans:
        if ends := [word.end() for word in re.finditer(r"\S+", text[start:end])][:left]:
            yield start, start + ends[-1]
        left -= len(ends)


@cache
def leaves_and_index(tree: lab.MemoryTree) -> tuple[list[Span], WordIndex]:
    texts = [tree.leaf_text(leaf) for leaf in range(len(tree.leaves))]
    return [(leaf.start, leaf.end) for leaf in tree.leaves], WordIndex(texts)


def by_bm25(tree: lab.MemoryTree, question: str) -> list[Span]:
    """The peer: the tree's leaves in BM25's order, with the walk's own terms."""
    spans, index = leaves_and_index(tree)
    scores = sum(map(index.bm25, set(content_terms(question))), np.zeros(len(spans)))
    return [spans[leaf] for leaf in np.argsort(-scores, kind="stable")[:30]]


def finding(name: str, case: Case, spans: Sequence[Span], pages: Sequence[int]) -> dict[str, bool]:
    """Whether the first of some ranked spans hold the answer."""
    if name == "reports":
        right = {page_at(case.document, start) for start, _ in case.places}
        first = list(dict.fromkeys(pages))
        return {f"a right page in the first {n}": not right.isdisjoint(first[:n]) for n in (1, 5)}
    if case.hops:
        return {"every hop in the first 4": case.found_in(spans[:4])}
    words = 300 if name in ("everyday", "portuguese", "own-words") else 320
    found = case.found_in(list(first_words(case.document.text, spans, words)))
    return {f"the answer in the first {words} words": found}


def measures(name: str, case: Case, walk, quotes: bool) -> dict[str, bool]:
    """Those that apply to a question. If the reader `quotes`, its answer is a passage."""
    sure = walk.confidence >= 0.5
    if not case.places:
        return {"no answer: not found": walk.answer is None, "no answer: sure all the same": sure}
    leads, leaves = [lead.span for lead in walk.ranking], by_bm25(walk.tree, case.question)
    ours = finding(name, case, leads, list(walk.leads["page"]))
    peer = finding(name, case, leaves, [page_at(case.document, start) for start, _ in leaves])
    row = {f"{key}, of leads": ours[key] for key in ours}
    row |= {f"{key}, by BM25": peer[key] for key in peer}
    if name == "reports" or case.hops:
        return row
    row["the answer shown is right"] = is_right = case.answered_by(walk, quotes)
    return row | ({"right answers that are sure": sure} if is_right else {})


def study(args: argparse.Namespace, name: str) -> None:
    cases = [case for case in load(args.data, name) if not case.fit]
    kept = set(random.Random(0).sample(range(len(cases)), min(args.most, len(cases))))
    rows, answers, quotes = [], [], args.model is None
    for case in (case for number, case in enumerate(cases) if number in kept):
        walk = args.walker.ask(args.tree_of(case.document), case.question)
        rows.append(measures(name, case, walk, quotes))
        if walk.answer is not None:
            answers.append((walk.confidence, case.answered_by(walk, quotes)))
    print(f"\n{name}: {len(rows):,} questions")
    for measure in sorted({measure for row in rows for measure in row}):
        show(measure, [row[measure] for row in rows if measure in row])
    if name != "reports" and not cases[0].hops:
        show("sure answers that are right", [right for sure, right in answers if sure >= 0.5])
        for low, high in pairwise(BANDS):
            if band := [(sure, right) for sure, right in answers if low <= sure < high]:
                label = f"confidence {low} to {min(high, 1)}, mean {mean(s for s, _ in band):.2f}"
                show(f"  right at {label}", [right for _, right in band])


def show(label: str, values: Sequence[bool]) -> None:
    share = sum(values) / max(len(values), 1)
    print(f"  {label:<54}{sum(values):>6,} of {len(values):<6,}{share:>7.1%}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*", metavar="SET", help=", ".join(SETS))
    parser.add_argument("--words", action="store_true", help="search by words alone")
    parser.add_argument("--encoder", metavar="NAME")
    parser.add_argument("--reranker", metavar="NAME")
    parser.add_argument("--careful", action="store_true", help="read with the ExtractiveReader")
    parser.add_argument("--model", metavar="NAME", help="read with this local language model")
    parser.add_argument("--most", type=int, default=1000, help="questions of each set")
    args = parser.parse_args()
    reader = lab.ExtractiveReader() if args.careful else None
    if args.model:
        reader = lab.LLMReader(lab.LocalModel(args.model, dtype="float32"))
    search = {"encoder": args.encoder} if args.words or args.encoder else {}
    summarizer = lab.LexicalReader()
    args.walker = lab.MemWalker(reader, summarizer=summarizer, reranker=args.reranker, **search)
    args.tree_of = cache(args.walker.build)
    for name in args.sets or SETS:
        study(args, name)


if __name__ == "__main__":
    main()
