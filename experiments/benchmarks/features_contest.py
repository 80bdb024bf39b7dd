"""One job, as evo-bn and as each peer would do it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from baselines import FOLDER
from mixed_tables import simulate
from peers import cpu_clock, script_seconds, timed

from evo_bn import Dataset, Network

ROWS = 10_000
PYBNESIAN = """
import pyarrow as pa, pybnesian as pbn

def arrow(rows):  # PyBNesian refuses the type that pandas 3 gives to text.
    labels = pa.dictionary(pa.int8(), pa.string())
    kinds = {name: labels if kind == "category" else pa.float64() for name, kind in rows.dtypes.items()}
    return pa.RecordBatch.from_pandas(rows, pa.schema(kinds))
"""
# Does a job once, and returns the CPU seconds that count.
Timer = Callable[[], float]


class Contest(NamedTuple):
    feature: str
    input: str
    ours: Timer
    peers: Sequence[tuple[str, Timer]] = ()  # a peer with two ways is listed twice


@dataclass
class Case:
    """A network, with rows drawn from it."""

    name: str
    folder: Path
    is_large: bool

    @property
    def source(self) -> Path:
        return FOLDER.parent / f"networks/{self.name}.bif.gz"

    @cached_property
    def network(self) -> Network:
        """With the names and states that every format and peer takes as they are."""
        network = Network.load(self.source)
        states = [[f"s{code}" for code in range(arity)] for arity in network.arities]
        return Network(network.names, states, network.parents, network.tables)

    @cached_property
    def rows(self) -> pd.DataFrame:
        return self.network.sample(ROWS, 1)

    @cached_property
    def gappy(self) -> pd.DataFrame:
        return self.rows.mask(np.random.default_rng(1).random(self.rows.shape) < 0.2)

    @cached_property
    def dataset(self) -> Dataset:
        return Dataset(self.rows)

    @cached_property
    def prior(self) -> Path:
        """A rough copy of the network, without the zeros that pyAgrum refuses in a prior."""
        rough = Network.fit(self.network.sample(1000, 2), self.network.arcs, method="laplace")
        rough.save(path := self.path("prior.bif"))
        return path

    def path(self, name: str) -> Path:
        return self.folder / f"{self.name}-{name}"


def timer(task: Callable[..., object], *arguments: object, **settings: object) -> Timer:
    return lambda: timed(lambda: task(*arguments, **settings), cpu_clock)[1]


class Simulated(Case):
    """A random table, named like `linear-20` or `mixed-60` after its kind and columns."""

    @cached_property
    def _table(self) -> tuple[pd.DataFrame, list]:
        kind, columns = self.name.split("-")
        return simulate.random_table(kind, ROWS, np.random.default_rng(1), int(columns))

    @cached_property
    def rows(self) -> pd.DataFrame:
        frame = self._table[0].add_prefix("x")
        return frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), "category"))

    @cached_property
    def network(self) -> Network:
        """Without the arcs from numbers to categories, which no peer allows."""
        names, is_number = self.rows.columns, (self.rows.dtypes != "category").tolist()
        arcs = [(names[x], names[y]) for x, y in self._table[1] if is_number[y] or not is_number[x]]
        return Network.fit(self.rows, arcs)


def case_of(name: str, folder: Path, is_large: bool) -> Case:
    return (Simulated if "-" in name else Case)(name, folder, is_large)


def pybnesian(script: str, setup: str = "", **names: object) -> tuple[str, Timer]:
    """A peer's entry, from code for the worker."""
    return "PyBNesian", lambda: script_seconds(f"{PYBNESIAN}\n{setup}", script, names)
