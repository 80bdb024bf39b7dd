"""Treatments of missing cells compared, how well edge strengths are calibrated, and their cost.

python experiments/benchmarks/uncertainty.py ../shared/bench [--only calibration] [--rscript Rscript]
"""

import argparse
import io
import subprocess
import time
from functools import partial
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd
from peers import pybnesian_hc, timed

import evo_bn

CLOCK = time.process_time
REPLICATES = 200
BANDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1)
OLDER = ("alarm", "child", "insurance", "hailfinder", "hepar2", "win95pts")
BOOT_STRENGTH = """
rows <- read.csv(file("stdin"), colClasses = "factor", check.names = FALSE)
set.seed(1)
rows <- rows[sapply(rows, nlevels) > 1]
write.csv(bnlearn::boot.strength(rows, R = %d, algorithm = "hc"), row.names = FALSE)
"""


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


def bnlearn_strengths(rscript: str, frame: pd.DataFrame, replicates: int) -> dict[frozenset, float]:
    codes = frame.apply(lambda column: column.cat.codes).to_csv(index=False)
    command = [rscript, "-e", BOOT_STRENGTH % replicates]
    done = subprocess.run(command, input=codes, capture_output=True, text=True, check=True)
    rows = pd.read_csv(io.StringIO(done.stdout), dtype={"from": str, "to": str}, keep_default_na=False)
    return {frozenset(row[:2]): row[2] for row in rows.itertuples(index=False)}


def calibration(networks: Path, rows: int, replicates: int, rscript: str | None, seeds: range) -> None:
    files = [*sorted(networks.glob("published/*.bif.gz")), *(networks / f"{name}.bif.gz" for name in OLDER)]
    pairs = []
    for network, seed in product(map(evo_bn.Network.load, files), seeds):
        frame = network.sample(rows, seed).sample(frac=1, axis=1, random_state=seed)
        ours = evo_bn.learn(frame, bootstrap=replicates).edge_strengths or {}
        theirs = bnlearn_strengths(rscript, frame, replicates) if rscript else {}
        true = set(map(frozenset, network.arcs))
        every = map(frozenset, combinations(frame.columns, 2))
        pairs += [(pair in true, ours.get(pair, 0), theirs.get(pair, 0)) for pair in every]
    table = pd.DataFrame(pairs, columns=["real", "evo-bn", "bnlearn"], dtype=float)
    for tool in ("evo-bn", "bnlearn")[: 2 if rscript else 1]:
        print(f"{tool} on {rows:,} rows: Brier score {np.square(table[tool] - table.real).mean():.4f}")
        bands = table.groupby(pd.cut(table[tool], BANDS), observed=True)
        print(bands.agg(strength=(tool, "mean"), real=("real", "mean"), pairs=("real", "size")).round(2))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--only", choices=["missing", "noise", "cost", "calibration"])
    parser.add_argument("--rows", type=int, nargs="+", default=[200, 1000], help="for the calibration")
    parser.add_argument("--replicates", type=int, default=25, help="for the calibration")
    parser.add_argument("--rscript", help="an Rscript that has bnlearn, to compare with")
    given = parser.parse_args()
    if given.only in (None, "missing"):
        missing_cells(range(given.seeds))
    if given.only in (None, "noise"):
        false_edges()
    if given.only in (None, "cost"):
        cost(given.bench, range(given.seeds))
    if given.only in (None, "calibration"):
        for size in given.rows:
            fresh = range(4, 4 + given.seeds)
            calibration(given.bench.parent / "networks", size, given.replicates, given.rscript, fresh)
