"""Grids, follow-ups and summaries, each beside what one would do without them.

    python -m benchmarks.analyst DATA [grid|follow_ups|summaries ...]

DATA is as for `benchmarks.answers`. Nothing here was fitted on, but for the Abiomed report, on
which other questions were. `summaries` needs `make benchmark-tools`.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import numpy as np

import sbc_lab as lab
from benchmarks.answers import by_bm25, first_words, show
from benchmarks.question_sets import FOLLOW_UPS, GRID, labelled


def grid(data: Path, walker: lab.MemWalker) -> None:
    given, rows = list(labelled(data, GRID)), defaultdict(list)
    documents = list(dict.fromkeys(case.document for case, _ in given))
    questions = list(dict.fromkeys(case.question for case, _ in given))
    table = walker.ask_many(walker.build(documents), questions, by_document=True)
    alone = dict(zip(documents, map(walker.build, documents), strict=True))
    for case, row in given:
        walk = table.walks[documents.index(case.document), questions.index(case.question)]
        right = case.answered_by(walk, walker.reader.extractive)
        peer = first_words(case.document.text, by_bm25(alone[case.document], case.question), 90)
        rows[f"{row['kind']}: right cells"].append(right)
        rows[f"{row['kind']}: in BM25's first 90 words"].append(case.found_in(list(peer)))
        if walk.confidence >= 0.5:
            rows["sure cells that are right"].append(right)
    for label, values in sorted(rows.items()):
        show(label, values)


def follow_ups(data: Path, walker: lab.MemWalker) -> None:
    trees, rows = {}, defaultdict(list)
    for case, row in labelled(data, FOLLOW_UPS):
        if case.fit:
            continue
        tree = trees[case.document] = trees.get(case.document) or walker.build(case.document)
        walks = {
            "with after=": walker.ask(tree, case.question, after=walker.ask(tree, row["first"])),
            "alone": walker.ask(tree, case.question),
            "joined to the first question": walker.ask(tree, f"{row['first']} {case.question}"),
            "written out in full": walker.ask(tree, row["in_full"]),
        }
        kind = "a new question" if row["kind"] == "new" else "a follow-up"
        for way, walk in walks.items():
            rows[f"{kind}, {way}"].append(case.answered_by(walk, walker.reader.extractive))
    for label, values in sorted(rows.items()):
        show(label, values)


def summaries(data: Path, walker: lab.MemWalker) -> None:
    from rouge_score.rouge_scorer import RougeScorer

    scorer = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True)
    for name in ("govreport", "summscreen"):
        rows = defaultdict(list)
        for line in (data / "questions" / f"leval-{name}.jsonl").read_text("utf-8").splitlines():
            record = json.loads(line)
            tree = walker.build(lab.Document(name, record["input"]))
            texts = {
                "summarize": walker.summarize(tree).text,
                "the first 150 words": " ".join(record["input"].split()[:150]),
                "the root's summary": tree.root.summary,
            }
            for way, text in texts.items():
                scores = scorer.score(record["outputs"][0], text).values()
                rows[way].append([100 * score.fmeasure for score in scores])
        for way, scores in rows.items():
            print(f"  {name:<12}{way:<22} ROUGE-1, 2, L: {np.mean(scores, axis=0).round(1)}")


def main() -> None:
    studies = {study.__name__: study for study in (grid, follow_ups, summaries)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("studies", nargs="*", metavar="STUDY", help=", ".join(studies))
    parser.add_argument("--reranker", metavar="NAME")
    parser.add_argument("--careful", action="store_true", help="read with the ExtractiveReader")
    parser.add_argument("--model", metavar="NAME", help="read with this local language model")
    args = parser.parse_args()
    reader = lab.ExtractiveReader() if args.careful else None
    if args.model:
        reader = lab.LLMReader(lab.LocalModel(args.model, dtype="float32"))
    walker = lab.MemWalker(reader, summarizer=lab.LexicalReader(), reranker=args.reranker)
    for name in args.studies or studies:
        print(name)
        studies[name](args.data, walker)


if __name__ == "__main__":
    main()
