"""Treatments of missing cells compared, the strengths of false edges, and the cost of a bootstrap.

python experiments/benchmarks/uncertainty.py ../shared/bench [--seeds 5]
"""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from peers import pybnesian_hc, timed

import evo_bn

CLOCK = time.process_time
REPLICATES = 200


def missing_cells(seeds: range) -> None:
    alarm = evo_bn.Network.load("alarm")
    truth, rows = evo_bn.Cpdag.of(alarm.dag), []
    for seed in seeds:
        whole = alarm.sample(10_000, seed)
        blanked = whole.mask(np.random.default_rng([seed, 1]).random(whole.shape) < 0.2)
        for missing in ("no blanks", "em", "state", "drop"):
            try:
                data = (
                    evo_bn.Dataset(whole)
                    if missing == "no blanks"
                    else evo_bn.Dataset(blanked, missing=missing)
                )
            except evo_bn.InputError:  # no row is complete
                continue
            result, seconds = timed(partial(evo_bn.learn, data, seed=seed), CLOCK)
            rows.append((missing, evo_bn.distance(result.cpdag, truth).hamming, seconds))
    print("ALARM, 10,000 rows, 20% of the cells blank (medians):")
    print(pd.DataFrame(rows, columns=["missing", "hamming", "seconds"]).groupby("missing").median())


def false_edges() -> None:
    for states in (2, 10):
        frame = pd.DataFrame(np.random.default_rng(states).integers(0, states, (2000, 6)))
        for replace in (False, True):
            strengths = evo_bn.learn(frame, bootstrap=100, bootstrap_replace=replace).strength_rows
            strongest = max((row[2] for row in strengths), default=0)
            print(f"Independent columns of {states} states, {replace=}: strongest edge {strongest:.2f}")


def cost(bench: Path, seeds: range) -> None:
    frame = pd.read_csv(bench / "alarm.csv.gz", dtype="category")
    unit = np.median([pybnesian_hc(frame, CLOCK).seconds for _ in seeds])
    _, seconds = timed(partial(evo_bn.learn, evo_bn.Dataset(frame), bootstrap=REPLICATES), CLOCK)
    print(f"{REPLICATES} replicates on alarm: {seconds:.1f} s, or {seconds / unit:.0f} H at H = {unit:.3f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    missing_cells(range(arguments.seeds))
    false_edges()
    cost(arguments.bench, range(arguments.seeds))
