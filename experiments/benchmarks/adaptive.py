"""How many children each operator distribution needs to reach uniform `ep`'s final mean score.

    python experiments/benchmarks/adaptive.py ../shared/bench [--seeds 20] [--jobs 2]

The target is the mean final score of the paper's setting. A scheme's curve is its best score so far,
averaged over the seeds. A cell gives the children that this curve needs to reach the target, and then the
local scores, as shares of what the paper's setting uses; or a dash if it never does. In brackets is how far
above the target the curve ends, with the standard error over the seeds.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np

import evo_bn
from evo_bn.operators.registry import CHICKERING

TABLES = ("alarm", "insurance", "hailfinder")
CONTROLLED = ("uniform", "matching", "self_adaptive")
RELINKING = {"distinct": True, "operators": (*CHICKERING, "relink")}
EXTRAS = {
    "recall": lambda name: {"distribution": {"name": name, "recall": 0.95}},
    "distinct, relink": lambda name: {"distribution": name, **RELINKING},
    "recall, distinct, relink": lambda name: {"distribution": {"name": name, "recall": 0.95}, **RELINKING},
}
SCHEMES = {
    "uniform": {},
    **{
        f"{name}, {credit}": {"distribution": {"name": name, "credit": credit}}
        for name in ("matching", "pursuit", "bandit")
        for credit in ("survival", "improvement")
    },
    "self_adaptive": {"distribution": "self_adaptive"},
    # More than the operators' weights adapt or change here, so each has its uniform control.
    **{f"{name}, {label}": settings(name) for label, settings in EXTRAS.items() for name in CONTROLLED},
}


def curve(dataset: evo_bn.Dataset, settings: dict, seed: int) -> np.ndarray:
    result = evo_bn.learn(dataset, algorithm=evo_bn.EP(**settings), score="bdeu", seed=seed)
    return result.history[["best", "children", "local_scores"]].to_numpy()


def figure(curves: np.ndarray, goal: np.ndarray) -> str:
    """`curves` is [seed, generation, measure], and `goal` holds the measures at the end of uniform's."""
    mean, error = curves.mean(axis=0), curves[:, -1, 0].std(ddof=1) / len(curves) ** 0.5
    reached = mean[mean[:, 0] >= goal[0]]
    shares = "{:.2f}, {:.2f}".format(*reached[0, 1:] / goal[1:]) if len(reached) else "–"
    return f"{shares} ({mean[-1, 0] - goal[0]:+.0f} ± {error:.0f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds alarm.csv.gz and the other tables")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--generations", type=int, default=500, help="of the schemes after the first")
    parser.add_argument("--only", default="", help="run the schemes whose names contain this")
    options = parser.parse_args()
    datasets = [evo_bn.Dataset(options.folder / f"{name}.csv.gz", categorical="all") for name in TABLES]
    print("| Scheme |", " | ".join(TABLES), "|\n" + "|---" * (len(TABLES) + 1) + "|")
    targets = []
    with evo_bn.Workers(options.jobs, "processes", shared=datasets) as workers:
        for name, settings in SCHEMES.items():
            if targets and options.only not in name:
                continue
            settings = settings | ({"generations": options.generations} if targets else {})
            seeds = range(1, options.seeds + 1)
            curves = [np.array(workers.map(partial(curve, data, settings), seeds)) for data in datasets]
            targets = targets or [own.mean(axis=0)[-1] for own in curves]
            print(f"| {name} |", " | ".join(map(figure, curves, targets, strict=True)), "|", flush=True)


if __name__ == "__main__":
    main()
