"""Measure fitted networks: held-out likelihood on real tables, and the coverage of effects' intervals.

    python experiments/benchmarks/fitting.py likelihood|coverage [--seed N]

Likelihood: each table of ../shared is split once, with three quarters, at most 3,000 rows, for learning a
graph with `hc` and fitting it. Coverage: each table has four confounders, a cause, a mediator and an outcome,
in known order, with random coefficients of which some are too weak for an arc.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

import evo_bn
from evo_bn import Dataset, Network

SHARED = Path(__file__).parents[3] / "shared"
TABLES = ("bfi28", "birthwt", "coronary", "marks", "mass_survey", "nhefs13", "sachs_obs", "titanic")
METHODS = ("bdeu", "laplace", "ml")
KINDS = ("numbers", "treatment", "categories", "curved")
TABLES_PER_KIND = 50


def held_out(table: Dataset, seed: int) -> dict[str, float]:
    """Nats per row, of the states or bins."""
    order, rows = np.random.default_rng(seed).permutation(table.rows), min(table.rows * 3 // 4, 3000)
    train, test = table.take(order[:rows]), table.take(order[rows : rows + 2000])
    arcs = evo_bn.learn(train, algorithm="hc", max_parents=4).arcs
    networks = {method: Network.fit(train, arcs, method=method).binned for method in ("auto", *METHODS)}
    return {method: network.log_likelihood(test).mean() for method, network in networks.items()}


def likelihood(seed: int) -> None:
    paths = [*(SHARED / f"tables/{name}.csv" for name in TABLES), *sorted(SHARED.glob("classification/*.gz"))]
    for label, settings in {"all as categories": {"discrete": True}, "kinds as decided": {}}.items():
        found = pd.DataFrame(
            {path.name: held_out(Dataset(path, missing="drop", **settings), seed) for path in paths}
        ).T
        gains = found["auto"] - found[list(METHODS)].max(axis=1)
        print(f"{label}: mean nats per row {found.mean().round(3).to_dict()}")
        print(f"  against each table's best other method: {gains.describe().round(3).to_dict()}")
        print(f"  behind on {gains[gains < 0].round(3).to_dict()}")


def confounded(kind: str, rows: int, seed: list[int], cause: float | None = None) -> pd.DataFrame:
    """The same seed gives the same mechanisms and noise, whatever the `cause` is set to."""
    rng = np.random.default_rng(seed)
    into_cause, into_outcome, (direct, first, second) = (
        rng.uniform(-1, 1, 4),
        rng.uniform(-1, 1, 4),
        rng.uniform(-1, 1, 3),
    )

    def node(mean: np.ndarray, binary: bool) -> np.ndarray:
        return 1.0 * (rng.random(rows) < expit(1.5 * mean)) if binary else mean + rng.normal(size=rows)

    discrete = kind == "categories"
    z = np.array([node(np.zeros(rows), discrete) for _ in range(4)])
    shaped = np.abs(z) - 0.8 + z / 2 if kind == "curved" else z - 0.5 * discrete
    x = node(into_cause @ shaped, kind != "numbers")
    x = x if cause is None else np.full(rows, cause)
    mediator = node(first * x, discrete)
    y = node(direct * x + second * mediator + into_outcome @ shaped, discrete)
    return pd.DataFrame({f"z{k}": own for k, own in enumerate(z)} | {"x": x, "m": mediator, "y": y})


def coverage(seed: int) -> None:
    records = []
    for kind in KINDS:
        for number in range(TABLES_PER_KIND):
            key, rows = [seed, KINDS.index(kind), number], (300, 1000, 3000)[number % 3]
            truth = np.diff([confounded(kind, 100_000, key, cause).y.mean() for cause in (0.0, 1.0)])[0]
            table = confounded(kind, rows, key)
            result = evo_bn.learn(table, algorithm="hc", tiers=[[name] for name in table])
            found = result.effect("x", "y").iloc[0]
            records.append(
                {"kind": kind, "covered": found.low <= truth <= found.high, "no path": found.estimate == 0}
            )
    frame = pd.DataFrame(records)
    print(frame.groupby("kind").mean(), f"\ncovered in all: {frame.covered.mean():.3f} of {len(frame)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["likelihood", "coverage"])
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    {"likelihood": likelihood, "coverage": coverage}[options.what](options.seed)
