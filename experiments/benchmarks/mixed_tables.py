"""Tables of numbers, ratings and categories, beside andrey's BOSS and FLOP at twice BIC's penalty.

    python experiments/benchmarks/mixed_tables.py accuracy [--seeds 100 101] [--other-kinds] [--alone]
    python experiments/benchmarks/mixed_tables.py speed [--columns 50 100 500] [--seeds ...]

The suite and the dense tables come from ../shared/bench/simulate.py. Times are CPU seconds on one core.
"""

import argparse
import sys
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import peers
from peers import Outcome, timed

import evo_bn
from evo_bn import Cpdag, distance, learn
from evo_bn.graph.encoding import Names
from evo_bn.graph.pdag import Pdag
from evo_bn.kernels.bits import to_rows
from evo_bn.search.baselines.orientation import force_dag

sys.path.append(str(Path(__file__).parents[3] / "shared/bench"))
import simulate

CLOCK = time.process_time
BIC_G = evo_bn.BICG(discount=2)
Table = tuple[str, pd.DataFrame, list]
# A column from its parents' summed effect.
OTHER_KINDS = {
    "heavy": lambda effect, rng: effect + rng.standard_t(3, len(effect)) * 0.7,
    "uniform": lambda effect, rng: effect + rng.uniform(-1.7, 1.7, len(effect)),
    "counts": lambda effect, rng: rng.poisson(np.exp(1 + 0.5 * effect.clip(-5, 5))),
    "spread": lambda effect, rng: effect + rng.standard_normal(len(effect)) * (0.6 + 0.4 * np.abs(effect)),
    "outliers": lambda effect, rng: effect + rng.standard_normal(len(effect)),
}


def other_suite(seed: int) -> Iterator[Table]:
    for rows in (300, 3000):
        rng = np.random.default_rng([seed, rows, 1])
        for kind, draw in OTHER_KINDS.items():
            for repeat in (1, 2):
                arcs, table = simulate.random_dag(25, 3, rng), np.zeros((rows, 25))
                for child, slopes in enumerate((arcs * rng.uniform(0.25, 1, arcs.shape)).T):
                    effect = table @ (slopes * rng.choice([-1, 1], 25))
                    table[:, child] = simulate.standard(draw(effect, rng))
                if kind == "outliers":
                    table *= np.where(rng.random(table.shape) < 0.01, 20, 1)
                shuffled = simulate.shuffled(pd.DataFrame(table), np.argwhere(arcs).tolist(), rng)
                yield f"{kind}_{rows}_{repeat}", *shuffled


def boss(frame: pd.DataFrame) -> Outcome:
    import andrey

    text = [name for name in frame if frame[name].dtype.kind not in "iuf"]
    codes = frame.assign(**{name: pd.factorize(frame[name])[0] for name in text})
    settings = {"score_func": "local_score_BIC_from_cov"}
    if text:
        settings = {"score_func": "local_score_degen_gauss", "categorical": text}
    found, seconds = timed(lambda: andrey.boss(codes, lambda_value=2.0, **settings), CLOCK)
    edges = found.structure.oriented_edges()
    arcs, links = (tuple((x, y) for x, y, kind in edges if (kind == "directed") == one) for one in (1, 0))
    return Outcome(arcs, links, seconds)


def flop(frame: pd.DataFrame) -> Outcome:
    found, seconds = peers.flop(frame.to_numpy(float), CLOCK)
    dag = force_dag(Pdag(to_rows((found == 1).T), to_rows((found == 2) | (found == 2).T)))
    return Outcome(Names(frame.columns).arcs(dag), (), seconds, is_dag=True)


def accuracy(tables: Iterator[Table], alone: bool) -> None:
    cells = []
    for name, frame, arcs in tables:
        kind, rows, _ = name.rsplit("_", 2)
        result, seconds = timed(lambda: learn(frame, jobs=1), CLOCK)  # noqa: B023
        found = {"evo-bn": Outcome(result.arcs, (), seconds, is_dag=True)}
        numeric = all(dtype.kind in "iuf" for dtype in frame.dtypes)
        found |= {peer.__name__: peer(frame) for peer in [boss, flop][: 0 if alone else 1 + numeric]}
        truth = Cpdag.from_arcs(list(frame), arcs)
        cell = {who: distance(one.cpdag(list(frame)), truth).hamming for who, one in found.items()}
        cells.append(
            {"rows": int(rows), "kind": kind} | cell | {f"{w} s": o.seconds for w, o in found.items()}
        )
    sums = pd.DataFrame(cells).groupby(["rows", "kind"], sort=False).sum(min_count=1)
    print(sums.round(2).to_string(), sums.groupby("rows").sum().round(1), sep="\n\n")


def speed(columns: int, seed: int) -> None:
    rng = np.random.default_rng(seed)
    frame, _ = simulate.shuffled(*simulate.dense_gaussian(1000, rng, columns, 8 if columns == 50 else 4), rng)
    peer = flop(frame)
    target = evo_bn.score(frame, peer.arcs, score=BIC_G) - 1e-3
    settings = {"score": BIC_G, "target_score": target, "time_limit": 10 * peer.seconds, "jobs": 1}
    result, seconds = timed(lambda: learn(frame, **settings), CLOCK)
    print(
        f"{columns} columns, seed {seed}: FLOP {peer.seconds:.2f} s, evo-bn {seconds:.2f} s, "
        f"ratio {seconds / peer.seconds:.2f}, {result.stop_reason}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["accuracy", "speed"])
    parser.add_argument("--seeds", type=int, nargs="+", default=[100])
    parser.add_argument("--columns", type=int, nargs="+", default=[50, 100, 500])
    parser.add_argument("--other-kinds", action="store_true")
    parser.add_argument("--alone", action="store_true", help="without the peers")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for kind in ("mixed", "linear"):  # loads the kernels
        learn(simulate.random_table(kind, 100, np.random.default_rng(0))[0], jobs=1)
    if options.what == "accuracy":
        suite = other_suite if options.other_kinds else simulate.suite
        accuracy((table for seed in options.seeds for table in suite(seed)), options.alone)
        return
    for columns in options.columns:
        for seed in options.seeds:
            speed(columns, seed)


if __name__ == "__main__":
    main()
