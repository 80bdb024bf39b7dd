"""Time networks beside pgmpy and pyAgrum, and print a Markdown table.

    python experiments/benchmarks/network_speed.py [LARGE_NETWORK.bif.gz]

The small network is ALARM; the large one is ANDES from ../shared unless another is given. Every tool gets
the same file, rows and evidence, and one thread. Each figure is the least CPU time of a few repeats. The
peers predict row by row, so they get the first rows only, and their time is scaled to all the rows.
"""

import logging
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyagrum as gum
from pgmpy.inference import VariableElimination
from pgmpy.models import DiscreteBayesianNetwork
from pgmpy.readwrite import BIFReader, BIFWriter
from pgmpy.sampling import BayesianModelSampling

from evo_bn import Network

ROWS = 10_000
PEER_ROWS = {"pgmpy": 10, "pyAgrum": 200}
QUERIES = 20
SECONDS_PER_FIGURE = 0.6
LARGE = Path(__file__).parents[3] / "shared/networks/andes.bif.gz"

Tasks = dict[str, Callable[[], object]]


@dataclass
class Case:
    path: Path
    rows: pd.DataFrame
    gappy: pd.DataFrame  # the rows with a fifth of their cells blank
    target: str
    queries: list[tuple[str, dict[str, str]]]

    @classmethod
    def of(cls, network: Network, path: Path) -> "Case":
        network.save(path)
        rng, rows = np.random.default_rng(1), network.sample(ROWS, 1)
        picks = [rng.choice(rows.columns, 6, replace=False).tolist() for _ in range(QUERIES)]
        queries = [(names[0], rows.loc[row, names[1:]].to_dict()) for row, names in enumerate(picks)]
        target = max(network.names, key=lambda name: len(network.markov_blanket(name)))
        return cls(path, rows, rows.mask(rng.random(rows.shape) < 0.2), str(target), queries)

    def evidence(self, rows: pd.DataFrame, peer: str) -> list[dict[str, str]]:
        first = rows.head(PEER_ROWS[peer]).drop(columns=self.target)
        return [row.dropna().to_dict() for _, row in first.iterrows()]


def ours(case: Case) -> Tasks:
    network = Network.load(case.path)
    return {
        "read": lambda: Network.load(case.path),
        "write": lambda: network.save(case.path.with_stem("ours")),
        "fit": lambda: Network.fit(case.rows, network.arcs, method="ml"),
        "sample": lambda: network.sample(ROWS, 1),
        "query": lambda: [network.query(*query) for query in case.queries],
        "predict": lambda: network.predict(case.rows, case.target),
        "predict with gaps": lambda: network.predict(case.gappy, case.target),
    }


def pgmpy(case: Case) -> Tasks:
    model = BIFReader(str(case.path)).get_model()
    engine = VariableElimination(model)
    whole, gappy = case.evidence(case.rows, "pgmpy"), case.evidence(case.gappy, "pgmpy")

    def fit() -> object:
        fresh = DiscreteBayesianNetwork(model.edges)
        fresh.add_nodes_from(model.nodes)
        return fresh.fit(case.rows)

    def ask(target: str, evidence: dict[str, str]) -> object:
        return engine.query([target], evidence, show_progress=False)

    return {
        "read": lambda: BIFReader(str(case.path)).get_model(),
        "write": lambda: BIFWriter(model).write(str(case.path.with_stem("pgmpy"))),
        "fit": fit,
        "sample": lambda: BayesianModelSampling(model).forward_sample(
            ROWS, seed=1, show_progress=False, n_jobs=1
        ),
        "query": lambda: [ask(*query) for query in case.queries],
        "predict": lambda: [ask(case.target, evidence) for evidence in whole],
        "predict with gaps": lambda: [ask(case.target, evidence) for evidence in gappy],
    }


def pyagrum(case: Case) -> Tasks:
    model = gum.loadBN(str(case.path))
    whole, gappy = case.evidence(case.rows, "pyAgrum"), case.evidence(case.gappy, "pyAgrum")
    # With complete rows its quickest way is to run on the Markov blanket's evidence alone.
    blanket = {model.variable(node).name() for node in gum.MarkovBlanket(model, case.target).nodes()}
    near = [{name: state for name, state in evidence.items() if name in blanket} for evidence in whole]

    def fit() -> object:
        learner = gum.BNLearner(case.rows, model)
        learner.useSmoothingPrior(1e-6)
        return learner.learnParameters(model.dag())

    def sample() -> object:
        generator = gum.BNDatabaseGenerator(model)
        return generator.drawSamples(ROWS)

    def ask(target: str, rows: list[dict[str, str]], same_columns: bool = False) -> None:
        engine = gum.LazyPropagation(model)
        engine.addTarget(target)
        enter = engine.updateEvidence if same_columns else engine.setEvidence
        for evidence in rows:
            enter(evidence)
            engine.posterior(target)

    return {
        "read": lambda: gum.loadBN(str(case.path)),
        "write": lambda: gum.saveBN(model, str(case.path.with_stem("pyagrum"))),
        "fit": fit,
        "sample": sample,
        "query": lambda: [ask(target, [evidence]) for target, evidence in case.queries],
        "predict": lambda: ask(case.target, near, same_columns=True),
        "predict with gaps": lambda: ask(case.target, gappy),
    }


def seconds(task: Callable[[], object]) -> float:
    times: list[float] = []
    while sum(times) < SECONDS_PER_FIGURE and len(times) < 20:
        start = time.process_time()
        task()
        times.append(time.process_time() - start)
    return min(times)


def report(name: str, case: Case) -> None:
    peers = {"pgmpy": pgmpy(case), "pyAgrum": pyagrum(case)}
    for job, task in ours(case).items():
        task()  # imports happen once
        own, cells = seconds(task), []
        for peer, tasks in peers.items():
            scale = ROWS / PEER_ROWS[peer] if job.startswith("predict") else 1
            cells.append(f"{seconds(tasks[job]) * scale / own:,.1f}")
        print(f"| {name} | {job} | {own * 1000:,.1f} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    gum.setNumberOfThreads(1)
    print(f"{ROWS:,} rows; {QUERIES} queries with five findings each. Ratios above 1 favour evo-bn.\n")
    print("| Network | Job | evo-bn, ms | pgmpy ÷ evo-bn | pyAgrum ÷ evo-bn |\n|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for source in ("alarm", sys.argv[1] if len(sys.argv) > 1 else LARGE):
            network = Network.load(source)
            name = f"{Path(source).name.split('.')[0]} ({len(network.names)} variables)"
            report(name, Case.of(network, Path(folder) / "network.bif"))


if __name__ == "__main__":
    main()
