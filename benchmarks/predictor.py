"""The predictor's speed, and how its time grows with the size of the job."""

import argparse
import tempfile
import time
import warnings
from collections.abc import Callable

import numpy as np

import sbc_lab as lab
from benchmarks.measure import machine, report, seconds


def split() -> tuple[lab.Corpus, lab.Corpus]:
    """The addresses without every tenth, and those tenths."""
    words = [address.text.lower().split() for address in lab.datasets.state_of_the_union()]
    known = [address for number, address in enumerate(words) if number % 10 != 9]
    return lab.Corpus.from_tokens(known), lab.Corpus.from_tokens(words[9::10])


def queries() -> None:
    known, held_out = split()
    words = lab.datasets.state_of_the_union()[229].text.lower().split()
    queries = [words[at : at + 3] for at in range(2000)]
    vocabulary = list(dict.fromkeys(lab.datasets.state_of_the_union()[100].text.lower().split()))
    random = np.random.default_rng(0)
    for name, vectors in (
        ("plane", random.integers(-1000, 1001, (len(vocabulary), 2))),
        ("64 dimensions", random.normal(size=(len(vocabulary), 64))),
    ):
        sbc = lab.SBC(lab.Dictionary(vocabulary, vectors), known)
        jobs: dict[str, Callable[[], object]] = {
            "predict": lambda sbc=sbc: [sbc.predict(query).word for query in queries],
            "predict_many": lambda sbc=sbc: sbc.predict_many(queries * 20)["word"].tolist(),
            "evaluate": lambda sbc=sbc: sbc.evaluate(held_out).frame["word"].tolist(),
        }
        for job, work in jobs.items():
            work()  # the first call prepares the sums
            report(f"{job}, {name}, s", seconds(work, 1 if job == "evaluate" else 5))


def plane() -> None:
    addresses = lab.datasets.state_of_the_union()
    known = lab.Corpus([address for number, address in enumerate(addresses) if number % 10 != 9])
    start = time.perf_counter()
    plane = lab.Dictionary.fit_plane(known)
    taken = time.perf_counter() - start
    accuracy = lab.SBC(plane, known, k=2).evaluate(addresses[9::10]).accuracy
    report(f"fit_plane: {accuracy:.2%} right, s", taken)
    wide = lab.Dictionary(map(str, range(50)), np.random.default_rng(0).normal(size=(50, 4096)))
    report("to_plane of 50 words in 4,096 dimensions, s", seconds(wide.to_plane))


def tenfold(label: str, size: int, prepare: Callable[[int], Callable[[], object]]) -> None:
    small, large = seconds(prepare(size)), seconds(prepare(10 * size), 2)
    report(f"{label}: {10 * size:,} in {large:.2f} s, times {size:,}", large / small)


def growth() -> None:
    corpus = lab.Corpus(addresses := lab.datasets.state_of_the_union()[-40:])
    sbc = lab.SBC(lab.Dictionary.from_corpus(corpus), corpus)
    for rule, k in (("inner", 3), ("vote", "longest"), ("kneser_ney", 3), ("blend", 3)):
        sbc.predict("we the people", rule=rule)

        def generating(length: int, rule: str = rule, k: object = k) -> Callable[[], object]:
            return lambda: sbc.generate("we", length=length, rule=rule, k=k, temperature=1e-3)

        tenfold(f"generate, {rule}, K = {k}", 400, generating)
    words = [word for address in addresses for word in lab.Tokenizer()(address.text)]

    def evaluating(size: int) -> Callable[[], object]:
        twice = lab.SBC(None, lab.Corpus.from_tokens([words[:size]] * 2), k="longest", rule="vote")
        text = lab.Corpus.from_tokens([words[:size]])
        return lambda: twice.evaluate(text)

    def drawing(size: int) -> Callable[[], object]:
        import matplotlib.pyplot as plt

        turns = np.linspace(0, 2 * np.pi, size, endpoint=False)
        points = np.column_stack([np.cos(turns), np.sin(turns)])

        def draw() -> None:
            figure = lab.plot.dictionary(lab.Dictionary(map(str, range(size)), points)).figure
            figure.canvas.draw()
            plt.close(figure)

        return draw

    with warnings.catch_warnings(action="ignore", category=lab.LabWarning):
        tenfold('evaluate, K = "longest", on text held twice', 20_000, evaluating)
    tenfold("plot.dictionary of a circle", 10_000, drawing)


def loading() -> None:
    addresses = lab.datasets.state_of_the_union()
    corpus = lab.Corpus(addresses)
    sbc = lab.SBC(lab.Dictionary.from_corpus(corpus), corpus, k=4, rule="blend")
    tuning = seconds(lambda: sbc.predict("the state of the"), 1)
    with tempfile.TemporaryDirectory() as folder:
        sbc.save(folder)
        again = seconds(lambda: lab.SBC.load(folder).predict("the state of the"))
    report("blend's first prediction, s", tuning)
    report(f"SBC.load and the first prediction: {again:.2f} s, share of that", again / tuning)


if __name__ == "__main__":
    parts = {work.__name__: work for work in (queries, plane, growth, loading)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    print(machine())
    for name in parser.parse_args().parts:
        parts[name]()
