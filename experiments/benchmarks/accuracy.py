"""Accuracy with all defaults beside the most accurate peers, and arcs found among independent columns.

    python experiments/benchmarks/accuracy.py [--samples N] [NETWORK ...]
    python experiments/benchmarks/accuracy.py --noise

Each sample is fresh and has its columns shuffled. The distance is Hamming's, between CPDAGs.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import peers

from evo_bn import Cpdag, Dataset, Network, distance, learn

FOLDER = Path(__file__).parents[3] / "shared/networks"
NETWORKS = ("child", "alarm", "insurance", "hailfinder", "hepar2", "win95pts")
# Columns, states and rows.
NOISE = [
    *((20, states, rows) for states in (2, 5, 20, 100) for rows in (100, 2_500, 100_000)),
    (6, 50, 2_500),
    (10, 100, 10_000),
    (10, 3, 1_000_000),
    (1_000, 2, 1_000),
]


def fresh_sample(network: Network, rows: int, seed: int) -> pd.DataFrame:
    """As a file would give it: only the states that occur."""
    frame = network.sample(rows, seed=seed).sample(frac=1, axis=1, random_state=seed)
    return frame.apply(lambda cells: cells.cat.remove_unused_categories())


def distances(name: str, rows: int, seed: int) -> dict[str, object]:
    network = Network.load(FOLDER / f"{name}.bif.gz")
    frame = fresh_sample(network, rows, seed)
    varying = frame.loc[:, frame.nunique() > 1]  # pyAgrum refuses constant columns
    found = {"evo-bn": learn(frame).cpdag}
    found |= {
        peer.__name__: peer(varying).cpdag(list(frame)) for peer in (peers.andrey_ges, peers.pyagrum_miic)
    }
    truth = Cpdag.of(network.dag)
    return {"rows": rows, "network": name} | {
        who: distance(cpdag, truth).hamming for who, cpdag in found.items()
    }


def false_arcs(columns: int, states: int, rows: int, skewed: bool, seed: int) -> int:
    shares = 1 / np.arange(1, states + 1) ** (1.5 * skewed)
    codes = np.random.default_rng(seed).choice(states, (columns, rows), p=shares / shares.sum())
    return len(learn(Dataset(pd.DataFrame(codes.T), categorical="all")).arcs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="*", default=NETWORKS)
    parser.add_argument("--samples", type=int, default=3)
    parser.add_argument("--noise", action="store_true")
    options = parser.parse_args()
    seeds = range(101, 101 + options.samples)
    if options.noise:
        arcs = {
            (*shape, skewed): [false_arcs(*shape, skewed, seed) for seed in seeds]
            for shape in NOISE
            for skewed in (False, True)
        }
        print({shape: counts for shape, counts in arcs.items() if any(counts)})
        print(f"{np.sum(list(arcs.values()))} arcs in {len(arcs) * len(seeds)} tables")
        return
    cells = [
        distances(name, rows, seed) for rows in (1_000, 10_000) for name in options.networks for seed in seeds
    ]
    means = pd.DataFrame(cells).groupby(["rows", "network"], sort=False).mean()
    sums = means.groupby("rows").sum()
    sums["ratio to best peer"] = sums["evo-bn"] / sums.drop(columns="evo-bn").min(axis=1)
    print(means.round(1), sums.round(2), sep="\n\n")


if __name__ == "__main__":
    main()
