"""The defaults on few rows, and on rows that repeat, carry weights or come in groups.

    python experiments/benchmarks/real_samples.py networks [--rows 200 1000] [--samples N] [--codes]
    python experiments/benchmarks/real_samples.py false-edges [--samples N]

`networks` also runs on 0.1.0, for comparison. With --codes the states are given as plain integers.
"""

import argparse
import time
from collections.abc import Callable
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from evo_bn import Cpdag, Network, distance, learn

FOLDER = Path(__file__).parents[3] / "shared/networks"
OLDER = ("child", "alarm", "insurance", "hailfinder", "hepar2", "win95pts")
PLANTED = {frozenset((f"x{x}", f"x{x + 1}")) for x in (0, 2, 4)}
Spoil = Callable[[pd.DataFrame], tuple[pd.DataFrame, dict]]


def networks(sizes: list[int], seeds: range, codes: bool) -> None:
    paths = [*sorted(FOLDER.glob("published/*.bif.gz")), *(FOLDER / f"{name}.bif.gz" for name in OLDER)]
    loaded = [Network.load(path) for path in paths]
    learn(loaded[0].sample(100, seed=0), jobs=1)
    for rows in sizes:
        errors, started = 0, time.process_time()
        for network, seed in product(loaded, seeds):
            frame = network.sample(rows, seed=seed).sample(frac=1, axis=1, random_state=seed)
            frame = frame.apply(
                lambda cells: cells.cat.codes if codes else cells.cat.remove_unused_categories()
            )
            errors += distance(learn(frame, jobs=1).cpdag, Cpdag.of(network.dag)).hamming
        seconds = time.process_time() - started
        print(f"{rows} rows: Hamming sum {errors / len(seeds):.1f} a sample, {seconds:.1f} s", flush=True)


def stratum(frame: pd.DataFrame) -> tuple[pd.DataFrame, dict]:
    heavy = frame.index % 50 == 0
    return frame.assign(stratum=np.where(heavy, "small", "large"), w=1 + 19.0 * heavy), {"weights": "w"}


def visits(frame: pd.DataFrame) -> tuple[pd.DataFrame, dict]:
    patients, fixed = frame.index // 4, frame.columns[2:14]
    return frame.assign(patient_id=patients, **{name: frame[name].to_numpy()[patients] for name in fixed}), {}


SPOILS: dict[str, Spoil] = {
    "plain": lambda frame: (frame, {}),
    "30% twice": lambda frame: (pd.concat([frame, frame[: int(0.3 * len(frame))]]), {}),
    "heavy stratum": stratum,
    "four visits": visits,
}


def false_edges(seeds: range) -> None:
    """Twenty independent columns, with and without three planted pairs. No states means numbers."""
    cells = []
    for name, rows, states, seed, plant in product(SPOILS, (500, 2000, 8000), (2, 3, 5, 0), seeds, (0, 1)):
        rng = np.random.default_rng([seed, rows, states])
        table = rng.choice(list("abcde")[:states], (rows, 20)) if states else rng.exponential(size=(rows, 20))
        table[:, 1:6:2] = np.where(rng.random((rows, 3)) < 0.5 * plant, table[:, 0:6:2], table[:, 1:6:2])
        frame, settings = SPOILS[name](pd.DataFrame(table).add_prefix("x"))
        edges = set(map(frozenset, learn(frame, jobs=1, **settings).arcs))
        cells.append((name, plant, len(edges - PLANTED if plant else edges), len(edges & PLANTED) / 3))
    found = pd.DataFrame(cells, columns=["rows", "planted", "false", "found"]).groupby(["rows", "planted"])
    print(found.agg({"false": ["size", "mean", "max"], "found": "mean"}).round(2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["networks", "false-edges"])
    parser.add_argument("--rows", type=int, nargs="+", default=[200, 1000, 10_000])
    parser.add_argument("--samples", type=int, default=3)
    parser.add_argument("--codes", action="store_true")
    options = parser.parse_args()
    seeds = range(701, 701 + options.samples)
    if options.what == "networks":
        networks(options.rows, seeds, options.codes)
    else:
        false_edges(seeds)


if __name__ == "__main__":
    main()
