"""What mixing SBC into distilgpt2 gains and costs, on addresses that it was not tuned on.

The last two addresses are the test, the two before them tune the weight, and all the earlier ones
are the corpus. `--back 4` drops the last four addresses first.
"""

import argparse
import time
from functools import partial

import numpy as np

import sbc_lab as lab
from benchmarks.measure import machine, peak_memory, report, seconds

TIMED_TOKENS = 3_000


def main(part: str, rule: str, back: int) -> None:
    addresses = lab.datasets.state_of_the_union()[: -back or None]
    known, tuning, test = addresses[:-4], addresses[-4:-2], addresses[-2:]
    neural = lab.NeuralPredictor("distilbert/distilgpt2")
    corpus = lab.Corpus(known, tokenizer=neural.tokenizer)
    sbc = lab.SBC(None, corpus, k="longest" if rule == "vote" else 4, rule=rule)
    start = time.perf_counter()
    mixed = lab.mix(sbc, neural, tune_on=tuning if part == "gain" else tuning[0].text[:5_000])
    report("tables and tuning, s", time.perf_counter() - start)
    if part == "gain":
        result = lab.compare_predictors({"mix": mixed, "neural": neural}, test)
        ours, theirs = result.summary["perplexity"]
        print(result, result.differences[:1].round(4).T, sep="\n")
        report("perplexity under the neural model's, %", 100 * (1 - ours / theirs))
    else:
        text = neural.tokenizer.join(neural.tokenizer(test[0].text)[:TIMED_TOKENS])
        for verb in ("score", "evaluate"):
            calls = [partial(getattr(predictor, verb), text) for predictor in (neural, mixed)]
            alone, both = np.min([[seconds(call, 1) for call in calls] for _ in range(3)], axis=0)
            report(f"{verb}: the neural model alone, tokens a second", TIMED_TOKENS / alone)
            report(f"{verb}: the mix's time over that", both / alone)
    report("peak memory, GB", peak_memory())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["gain", "time"])
    parser.add_argument("--rule", default="blend", choices=["vote", "kneser_ney", "blend"])
    parser.add_argument("--back", type=int, default=0, help="addresses to drop from the end")
    args = parser.parse_args()
    print(machine())
    main(args.part, args.rule, args.back)
