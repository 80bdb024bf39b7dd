"""How much later the default search reaches the best peer's score with one part removed or added.

    python experiments/benchmarks/parts.py

The arms take turns on each seed. A run that stops short of the score counts with twice its time.
"""

import numpy as np
import pandas as pd
from search import ROUNDING, TARGETS, ours, read

from evo_bn import Dataset, Memetic
from evo_bn.operators.registry import CHICKERING
from evo_bn.search.memetic.memetic import OPERATORS

# On the other four tables the first few climbs reach the score.
SEEDS = {
    "insurance": 60,
    "hailfinder": 60,
    "hepar2": 60,
    "win95pts": 40,
    "andes": 15,
    "plants": 10,
    "dna": 15,
}
ARMS = {
    "full": Memetic(),
    "without flip": Memetic(operators=CHICKERING),
    **{
        f"with {name}": Memetic(operators=[*OPERATORS, name])
        for name in ("orphan", "isolate", "order_crossover")
    },
    "without merging": Memetic(merge=False),
    "uniform operators": Memetic(distribution="uniform"),
    "population of 1": Memetic(population=1),
}


def log_seconds(dataset: Dataset, algorithm: Memetic, seed: int, target: float) -> float:
    result, seconds = ours(dataset, algorithm=algorithm, seed=seed, target_score=target)
    return np.log(seconds if result.score >= target else 2 * seconds)


def main() -> None:
    for algorithm in ARMS.values():
        ours(Dataset(read("alarm")), algorithm=algorithm)  # loads the kernels
    rows = {}
    for name, seeds in SEEDS.items():
        dataset, target = Dataset(read(name)), TARGETS.best_peer[name] - ROUNDING
        for seed in range(101, 101 + seeds):
            rows[name, seed] = {arm: log_seconds(dataset, ARMS[arm], seed, target) for arm in ARMS}
    logs = pd.DataFrame(rows).T
    ratios = logs.drop(columns="full").sub(logs["full"], axis=0)
    table = ratios.groupby(level=0, sort=False).mean().T
    mean, margin = ratios.mean(), 1.96 * ratios.sem()
    print(np.exp(table.assign(all=mean, low=mean - margin, high=mean + margin)).round(2).to_string())


if __name__ == "__main__":
    main()
