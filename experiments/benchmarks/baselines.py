"""Time hc, ges and pc beside their peers on ../shared/bench, and print a Markdown table of ratios.

    taskset -c 0 python experiments/benchmarks/baselines.py [--all] [TABLE ...]

Our time is that of `learn` on a prepared Dataset, with BDeu. Each figure is the median CPU time of up to five
runs. To end within four minutes, the default leaves out the peers' slowest runs; --all does not.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import peers

from evo_bn import GES, PC, Dataset, Result, learn, score
from evo_bn.graph.pdag import Pdag
from evo_bn.search.settings import Run

FOLDER = Path(__file__).parents[3] / "shared/bench"
SMALL = ("child", "alarm", "insurance", "hailfinder", "hepar2", "win95pts")
TABLES = (*SMALL, "andes", "plants", "baudio", "dna", "pigs")
QUICK_GES, QUICK_PC = TABLES[:-1], ("child", "alarm", "insurance", "hepar2", "win95pts")
SECONDS_PER_FIGURE = 0.5


def repeated(run: Callable[[], tuple[Any, float]]) -> tuple[Any, float]:
    seconds: list[float] = []
    while len(seconds) < 5 and sum(seconds) < SECONDS_PER_FIGURE:
        found, taken = run()
        seconds.append(taken)
    return found, statistics.median(seconds)


def ours(dataset: Dataset, algorithm: Any) -> tuple[Result, float]:
    return repeated(
        partial(peers.timed, partial(learn, dataset, algorithm=algorithm, score="bdeu"), time.process_time)
    )


def theirs(frame: pd.DataFrame, peer: Callable[..., peers.Outcome]) -> tuple[peers.Outcome, float]:
    return repeated(lambda: (outcome := peer(frame, time.process_time), outcome.seconds))


def score_of(dataset: Dataset, outcome: peers.Outcome) -> float:
    if outcome.is_dag:
        return score(dataset, outcome.arcs, score="bdeu")
    problem = Run(algorithm="ges", score="bdeu").problem(dataset)
    links = problem.names.rows([*outcome.links, *((y, x) for x, y in outcome.links)])
    return problem.scorer.total(problem.canonical_member(Pdag(problem.names.rows(outcome.arcs), links)))


def measure(name: str, everything: bool) -> dict[str, float]:
    frame = pd.read_csv(FOLDER / f"{name}.csv.gz").astype("category")
    dataset = Dataset(frame)
    unit = theirs(frame, peers.pybnesian_hc)[1]
    row = {"H, s": unit} | {f"{kind} / H": ours(dataset, kind)[1] / unit for kind in ("hc", "tabu", "rpdag")}
    if everything or name in QUICK_GES:
        (result, seconds), (outcome, andrey) = ours(dataset, GES()), theirs(frame, peers.andrey_ges)
        row |= {
            "andrey / ges": andrey / seconds,
            "ges − andrey, nats": result.score - score_of(dataset, outcome),
        }
    if name in (SMALL if everything else QUICK_PC):
        fastest = min(theirs(frame, peer)[1] for peer in (peers.pyagrum_pc, peers.andrey_pc))
        row["fastest peer / pc"] = fastest / ours(dataset, PC(alpha=peers.PC_LEVEL))[1]
    return row


def warm_up() -> None:
    frame = pd.read_csv(FOLDER / "child.csv.gz", nrows=500).iloc[:, :6].astype("category")
    for algorithm in ("hc", "ges", "pc"):
        learn(frame, algorithm=algorithm, score="bdeu")
    for peer in (peers.pybnesian_hc, peers.andrey_ges, peers.andrey_pc, peers.pyagrum_pc):
        peer(frame)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=TABLES)
    parser.add_argument("--all", action="store_true")
    options = parser.parse_args()
    warm_up()
    table = pd.DataFrame({name: measure(name, options.all) for name in options.tables}).T
    table.loc["geometric mean"] = np.exp(np.log(table.filter(like="/")).mean())
    print("| |", " | ".join(table.columns), "|\n|---" + "|--:" * table.shape[1] + "|")
    for name, row in table.iterrows():
        cells = ("" if np.isnan(value) else f"{value:.{3 if 0 < value < 1 else 1}f}" for value in row)
        print(f"| {name} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
