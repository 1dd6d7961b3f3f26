"""The guided walk with a language model, beside retrieval; see docs/reference/reading-results.md.

    python -m benchmarks.reading DATA hotpotqa hotpotqa_plain squad refusals --work FOLDER

DATA holds the question files. A run can be stopped at any time, and goes on from the replies that
it has kept in FOLDER. Each study's scores, without any text, go to --results.
"""

import argparse
import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import sbc_lab as lab
from benchmarks.measure import machine
from benchmarks.question_sets import as_plain_text
from sbc_lab.memwalker.questions.question_set import Question

SAMPLE = 100
SCORES = """id method outcome correct f1 evidence_found all_evidence_found unanswerable confidence
    calls tokens_read"""
SHOWN = """method questions accuracy low high f1 evidence_found all_evidence_found right_refusals
    wrong_refusals calls tokens_read"""
MADE_TO_ANSWER = {"guided, guessing": {"method": "guided", "guess": True}, "bm25": {}}


def study(
    args: argparse.Namespace,
    name: str,
    questions: Sequence[Question],
    methods: Mapping[str, Mapping[str, object]],
) -> None:
    reader = lab.LLMReader(lab.LocalModel(args.model, dtype=args.dtype), cache=args.work)
    result = lab.compare_reading(questions, reader, methods=methods, summarizer=lab.LexicalReader())
    args.results.mkdir(parents=True, exist_ok=True)
    scores = result.frame[SCORES.split()]
    scores.to_csv(args.results / f"reading-{name}.csv", index=False, float_format="%.3f")
    print(f"\n{name}: {result.questions_in_words()}, {args.dtype}")
    print(result.summary[SHOWN.split()].set_index("method").T.to_string(float_format="%.3f"))
    print(result.differences.to_string(index=False, float_format="%.3f"), flush=True)


def hotpotqa(args: argparse.Namespace) -> None:
    study(args, "hotpotqa", lab.read_questions(args.data / "hotpotqa.json"), MADE_TO_ANSWER)


def hotpotqa_plain(args: argparse.Namespace) -> None:
    questions = lab.read_questions(args.data / "hotpotqa.json")
    plain = as_plain_text(questions[0].document)
    study(args, "hotpotqa-plain", [replace(q, document=plain) for q in questions], MADE_TO_ANSWER)


def squad(args: argparse.Namespace) -> None:
    questions = list(lab.read_questions(args.data / "squad-articles.jsonl"))
    study(args, "squad", random.Random(0).sample(questions, SAMPLE), MADE_TO_ANSWER)


def refusals(args: argparse.Namespace) -> None:
    questions = list(lab.read_questions(args.data / "squad2.json", unanswerable=True))
    methods = {"guided": {}, "bm25, may refuse": {"method": "bm25", "guess": False}}
    study(args, "refusals", random.Random(0).sample(questions, SAMPLE), methods)


def main() -> None:
    studies = {f.__name__: f for f in (hotpotqa, hotpotqa_plain, squad, refusals)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("studies", nargs="+", choices=studies)
    parser.add_argument("--work", type=Path, default=Path("build/reading"))
    parser.add_argument("--results", type=Path, default=Path(__file__).with_name("results"))
    parser.add_argument("--model", default="google/flan-t5-base")
    parser.add_argument("--dtype", default="float32")
    args = parser.parse_args()
    print(machine())
    for name in args.studies:
        studies[name](args)


if __name__ == "__main__":
    main()
