"""What `kneser_ney` and `blend` cost: at first use, as inputs grow, and as an ARPA file."""

import argparse
import math
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np

import sbc_lab as lab
from benchmarks.accuracy import split
from benchmarks.measure import in_new_process, machine, peak_memory, report, seconds

QUERY = "we must be sure that the people of the united"
LOG_LINE = "error the disk is full again on host seven "
FILE_WORDS = 500_000


def once(work: Callable[[], object]) -> float:
    return seconds(work, repeat=1)


def first_uses(folder: Path) -> None:
    """Seconds for the first prediction at each K, and then for an evaluation."""
    known, held_out = split()
    corpus = lab.Corpus(known)
    sbc = lab.SBC(lab.Dictionary.from_corpus(corpus), corpus, k=4, rule="blend")
    figures = {f"K = {k}": once(partial(sbc.predict, QUERY, k=k)) for k in (2, 3, 4, 5)}
    start = time.perf_counter()
    result = sbc.evaluate(held_out)
    figures["evaluate"] = time.perf_counter() - start
    figures["all"] = sum(figures.values())
    figures["perplexity"] = result.perplexity or math.nan
    sbc.save(folder)
    figures["load and predict"] = once(lambda: lab.SBC.load(folder).predict(QUERY))
    for name, figure in figures.items():
        report(name, figure)


def growth(_: Path) -> None:
    def first_blend(words: int) -> float:
        corpus = lab.Corpus(LOG_LINE * (words // len(LOG_LINE.split())))
        sbc = lab.SBC(lab.Dictionary.from_corpus(corpus), corpus, rule="blend")
        return once(partial(sbc.predict, LOG_LINE))

    sbc = lab.SBC(None, lab.Corpus(split()[0][-10:]), rule="blend")
    sbc.predict(QUERY)

    def generate(words: int) -> float:
        return once(partial(sbc.generate, QUERY, length=words, temperature=1.0))

    for name, work, size in (("a log line", first_blend, 120_000), ("generate", generate, 800)):
        small, large = work(size), work(10 * size)
        report(f"{name}: {10 * size:,} words in {large:.1f} s, over a tenth of it", large / small)


def arpa(folder: Path) -> None:
    import kenlm

    known, held_out = split()
    sbc, path = lab.SBC(None, lab.Corpus(known), k=4, rule="kneser_ney"), folder / "model.arpa"
    report("to_arpa, s", once(partial(sbc.to_arpa, path)))
    report("its size, MB", path.stat().st_size / 1e6)
    model = kenlm.Model(str(path))
    sentences = [lab.Tokenizer()(part) for d in held_out for part in d.text.split(". ")]
    sentences = [words for words in sentences if words]
    ours = sbc.score(lab.Corpus.from_tokens(sentences)).frame["probability"]
    theirs = [
        row[0] for words in sentences for row in model.full_scores(" ".join(words), eos=False)
    ]
    gap = np.abs(np.log10(ours) - theirs).max()
    report(f"{len(sentences):,} sentences, largest gap in a word's log10, millionths", gap * 1e6)


def write_spliced(folder: Path, words: int) -> None:
    """Random runs of 2 to 8 words of the addresses, so that new n-grams never stop coming."""
    source = np.array([word for d in split()[0] for word in lab.Tokenizer()(d.text)], dtype=object)
    random = np.random.default_rng(0)
    folder.mkdir()
    for number in range(words // FILE_WORDS):
        sizes = random.integers(2, 9, FILE_WORDS // 4)
        jumps = random.integers(0, len(source), len(sizes)).repeat(sizes)[:FILE_WORDS]
        text = " ".join(source[(jumps + np.arange(FILE_WORDS)) % len(source)].tolist())
        (folder / f"{number}.txt").write_text(text, encoding="utf-8")


def on_shards(index: Path, workers: int) -> None:
    corpus, held_out = lab.Corpus.load(index), split()[1][-3:]
    print(corpus)
    with ProcessPoolExecutor(max(workers, 1), mp_context=get_context("spawn")) as pool:
        sbc = lab.SBC(None, corpus, k=4, rule="blend", executor=pool if workers else None)
        for rule in ("kneser_ney", "blend"):
            start = time.process_time()
            report(f"{rule}: first prediction, s", once(partial(sbc.predict, QUERY, rule=rule)))
            report(f"{rule}: this process's CPU time for it, s", time.process_time() - start)
            print(sbc.evaluate(held_out, rule=rule))
            report(f"{rule}: this process's peak so far, GB", peak_memory())


def large(folder: Path, millions: int, workers: int) -> None:
    words = millions * 10**6
    write_spliced(folder / "text", words)
    with ProcessPoolExecutor(max(workers, 1), mp_context=get_context("spawn")) as pool:
        shard = min(words // 4, 10**7)
        lab.Corpus.build(folder / "text", folder / "index", shard_tokens=shard, executor=pool)
    in_new_process(on_shards, folder / "index", workers)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["first", "growth", "arpa", "large"])
    parser.add_argument("--millions", type=int, default=10, help="of words, for `large`")
    parser.add_argument("--workers", type=int, default=0, help="processes that count the shards")
    args = parser.parse_args()
    print(machine())
    with tempfile.TemporaryDirectory() as scratch:
        if args.part == "large":
            large(Path(scratch), args.millions, args.workers)
        else:
            {"first": first_uses, "growth": growth, "arpa": arpa}[args.part](Path(scratch))
