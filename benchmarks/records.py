"""What a corpus's fields cost, beside the same texts alone; and `repeats`, beside the build."""

import argparse
import json
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

import sbc_lab as lab
from benchmarks.measure import in_new_process, machine, peak_memory, report, seconds

WORDS_A_RECORD = 12
ROUNDS = 2
FORMS = ("dicts", "DataFrame", "JSON Lines", "Parquet")


def address_words() -> list[str]:
    return lab.Tokenizer()(" ".join(d.text for d in lab.datasets.state_of_the_union()))


def records(count: int) -> Iterator[dict[str, Any]]:
    """Short stretches of the addresses, each with an id, a year and one of 5,000 authors."""
    words = address_words()
    for number in range(count):
        start = number * 7919 % (len(words) - WORDS_A_RECORD)
        yield {
            "id": f"r{number}",
            "text": " ".join(words[start : start + WORDS_A_RECORD]),
            "year": 1800 + number % 200,
            "author": f"author {number % 5000}",
        }


def write_files(folder: Path, count: int) -> None:
    frame = pd.DataFrame(records(count))
    for name, own in (("fields", frame), ("texts", frame[["text"]])):
        own.to_parquet(folder / f"{name}.parquet")
        own.to_json(folder / f"{name}.jsonl", orient="records", lines=True)


def build(folder: Path, form: str, name: str) -> tuple[float, float]:
    """A build's processor time, and the GB by which it raises the process's memory."""
    source: Any = folder / f"{name}.{'jsonl' if form == 'JSON Lines' else 'parquet'}"
    if form == "dicts":
        with open(folder / "fields.jsonl") as lines:
            source = list(map(json.loads, lines))
        held = source  # so that both builds start from the same memory
        source = held if name == "fields" else [record["text"] for record in held]
    elif form == "DataFrame":
        source = pd.read_parquet(source)
    column = None if isinstance(source, list) else "text"
    lab.Corpus([{"text": "warm up"}])
    Path("/proc/self/clear_refs").write_text("5")  # the peak starts again from here
    memory, start = peak_memory(), time.process_time()
    lab.Corpus(source, column=column)
    return time.process_time() - start, peak_memory() - memory


def fields(count: int, forms: list[str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        in_new_process(write_files, folder, count)
        for form in forms:
            runs = [in_new_process(build, folder, form, n) for n in ("texts", "fields") * ROUNDS]
            plain, full = min(runs[::2]), min(runs[1::2])
            for at, unit in enumerate(("processor seconds", "GB")):
                report(f"{count:,} texts alone, for {form}, {unit}", plain[at])
                report("    with three fields, against that", full[at] / plain[at])


def repeats() -> None:
    words = address_words()
    kinds = {
        "the addresses": lambda size: [words[:size]],
        "a document that stands twice": lambda size: [words[: size // 2]] * 2,
        "a repeated line": lambda size: [words[:10] * (size // 10)],
    }
    for kind, documents in kinds.items():
        times, builds = [], []
        for size in (len(words) // 10, len(words)):
            texts = list(map(" ".join, documents(size)))
            times.append(seconds(lab.Corpus(texts).repeats, 5))
            builds.append(seconds(partial(lab.Corpus, texts)))
        report(f"repeats in {kind}, {size:,} words, seconds", times[1])
        report("    against the build", times[1] / builds[1])
        report("    against a tenth of the size", times[1] / times[0])
        report("    the build, against a tenth of the size", builds[1] / builds[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["fields", "repeats"])
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=FORMS)
    args = parser.parse_args()
    print(machine())
    if args.part == "fields":
        fields(args.records, args.forms)
    else:
        repeats()


if __name__ == "__main__":
    main()
