"""The CPU seconds until the default search reaches the best known BDeu score, on one core.

    python experiments/benchmarks/best_known.py [--beside CHECKOUT] [--seeds 5] [TABLE ...]

The two versions take turns on each table. A run that has not got there within a minute counts as a minute.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

import evo_bn

ROOT = Path(__file__).parents[2]
FOLDER, LIMIT, ROUNDING = ROOT.parent / "shared/bench", 60, 0.01
TABLES = ("win95pts", "andes", "plants", "baudio", "dna", "accidents", "pumsb_star")
BEST = {"accidents": -337_814.00, "pumsb_star": -267_099.49}
BEST |= pd.read_csv(FOLDER / "targets.csv", index_col="table").best_known.to_dict()


def read(table: str) -> evo_bn.Dataset:
    return evo_bn.Dataset(pd.read_csv(FOLDER / f"{table}.csv.gz").astype("category"))


def run_here(table: str, seeds: int) -> None:
    """Prints each run's seconds, and by how much it passed the score."""
    evo_bn.learn(read("insurance"), score="bdeu", jobs=1, time_limit=2)  # loads the kernels
    dataset, settings = read(table), {"time_limit": LIMIT, "target_score": BEST[table] - ROUNDING}
    for seed in range(101, 101 + seeds):
        started = time.process_time()
        gap = evo_bn.learn(dataset, score="bdeu", jobs=1, seed=seed, **settings).score - BEST[table]
        print(time.process_time() - started if gap >= -ROUNDING else LIMIT, gap)


def run_in(checkout: Path, table: str, seeds: int) -> np.ndarray:
    command = [sys.executable, __file__, "--here", f"--seeds={seeds}", table]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(checkout)}, text=True)
    return np.loadtxt(printed.splitlines(), ndmin=2).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", nargs="*", default=TABLES)
    parser.add_argument("--beside", type=Path, help="a checkout of another version")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    options, ratios = parser.parse_args(), []
    if options.here:
        run_here(options.tables[0], options.seeds)
        return
    for table in options.tables:
        medians = []
        for checkout in filter(None, (ROOT, options.beside)):
            seconds, gaps = run_in(checkout, table, options.seeds)
            medians.append(np.median(seconds))
            print(
                table,
                checkout.name,
                f"median {medians[-1]:.1f} s",
                seconds.round(1),
                gaps.round(1),
                flush=True,
            )
        ratios.append(medians[0] / medians[-1])
    print("ratios", np.round(ratios, 2), f"geometric mean {np.exp(np.log(ratios).mean()):.2f}")


if __name__ == "__main__":
    main()
