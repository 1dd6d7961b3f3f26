"""MemWalker's speed and memory: python -m benchmarks.memwalker PDF. It needs the `llm` extra.

Each measurement has a new process, with the models already on the disk.
"""

import argparse
import statistics
import time
from pathlib import Path

import sbc_lab as lab
from benchmarks.measure import in_new_process, machine, peak_memory, report, seconds

QUESTIONS = [
    "Who dug the canal across the Isthmus of Panama?",
    "How many acres of public land were sold during the year?",
    "What was said about helping the poor?",
    "Why did prices go up?",
    "How many people work there?",
    "What happened to the banks that failed?",
    "Why should the government of the United States reduce the duties on imported goods?",
    "Who is in charge?",
]


def walks(pdf: Path | None) -> dict[str, float]:
    """From a PDF's path, or else from all the addresses, to the first answer; then the rest."""
    source = pdf or lab.datasets.state_of_the_union()
    start, walker = time.perf_counter(), lab.MemWalker()
    tree = walker.build(source)
    built = time.perf_counter()
    walker.ask(tree, QUESTIONS[0])
    found = {"build, s": built - start, "to the first answer, s": time.perf_counter() - start}
    later = [seconds(lambda q=q: walker.ask(tree, q), repeat=1) for q in QUESTIONS[1:]]
    found |= {"a later question, median, s": statistics.median(later), "slowest, s": max(later)}
    return found | {"peak memory, GB": peak_memory()}


def encode_everything(pdf: Path) -> float:
    """Only the encoding is timed: not the reading of the PDF, nor the loading of the library."""
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    layout = lab.MemWalker().build(pdf).index.layout
    passages = ["".join(layout.texts[units.start : units.stop]) for units in layout.passages]
    return seconds(lambda: model.encode(passages), repeat=1)


def growth() -> float:
    walker = lab.MemWalker()
    whole = "\n\n".join(document.text for document in lab.datasets.state_of_the_union())
    tenth = seconds(lambda: walker.build(whole[: len(whole) // 10]), repeat=2)
    return seconds(lambda: walker.build(whole), repeat=1) / tenth


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pdf", type=Path)
    pdf = parser.parse_args().pdf
    print(machine())
    ours = in_new_process(walks, pdf)
    for name, found in ((pdf.name, ours), ("all the addresses", in_new_process(walks, None))):
        for label, value in found.items():
            report(f"{name}: {label}", value)
    peer = in_new_process(encode_everything, pdf)
    report("sentence-transformers encodes every passage of the PDF, s", peer)
    report("  times our first answer", peer / ours["to the first answer, s"])
    report("a build of ten times the text costs, times", growth())


if __name__ == "__main__":
    main()
