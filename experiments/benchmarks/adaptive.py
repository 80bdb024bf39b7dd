"""How many children each operator distribution needs to reach uniform `ep`'s final mean score.

    python experiments/benchmarks/adaptive.py ../shared/bench [--seeds 20] [--jobs 2]

A scheme's curve is its best score so far, averaged over the seeds. Its figure is the share of the
50,000 children at which that curve reaches the end of the paper's setting's curve; a dash if it never
does. In brackets is how far above that end it finishes, with the standard error over the seeds.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np

import evo_bn

TABLES = ("alarm", "insurance", "hailfinder")
SCHEMES = {
    "uniform": {},
    **{
        f"{name}, {credit}": {"distribution": {"name": name, "credit": credit}}
        for name in ("matching", "pursuit", "bandit")
        for credit in ("survival", "improvement")
    },
    "self_adaptive": {"distribution": "self_adaptive"},
}


def curve(dataset: evo_bn.Dataset, settings: dict, seed: int) -> np.ndarray:
    result = evo_bn.learn(dataset, algorithm=evo_bn.EP(**settings), score="bdeu", seed=seed)
    return np.array([row["best"] for row in result.logbook])


def figure(curves: np.ndarray, target: float) -> str:
    mean, error = curves.mean(axis=0), curves[:, -1].std(ddof=1) / len(curves) ** 0.5
    reached = np.flatnonzero(mean >= target)
    share = f"{reached[0] / (len(mean) - 1):.2f}" if len(reached) else "–"
    return f"{share} ({mean[-1] - target:+.0f} ± {error:.0f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds alarm.csv.gz and the other tables")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    datasets = [evo_bn.Dataset(options.folder / f"{name}.csv.gz", categorical="all") for name in TABLES]
    print("| Scheme |", " | ".join(TABLES), "|\n" + "|---" * (len(TABLES) + 1) + "|")
    targets = []
    with evo_bn.Workers(options.jobs, "processes", shared=datasets) as workers:
        for name, settings in SCHEMES.items():
            seeds = range(1, options.seeds + 1)
            curves = [np.array(workers.map(partial(curve, data, settings), seeds)) for data in datasets]
            targets = targets or [own.mean(axis=0)[-1] for own in curves]
            print(f"| {name} |", " | ".join(map(figure, curves, targets)), "|", flush=True)


if __name__ == "__main__":
    main()
