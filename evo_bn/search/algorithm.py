"""What a search algorithm is, and the algorithms by name."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar, Self

import numpy as np

from evo_bn.graph.pdag import Pdag
from evo_bn.kernels.jit import Array
from evo_bn.operators.core.individual import Individual
from evo_bn.operators.core.problem import Problem
from evo_bn.operators.core.turn import Map
from evo_bn.registry import Registry
from evo_bn.scores.base import Score
from evo_bn.search.monitor import Monitor
from evo_bn.settings import Settings


@dataclass(frozen=True)
class Found:
    dag: Array  # parent sets [variable, word]
    runners_up: Sequence[Array] = ()  # DAGs of the next best classes
    pattern: Pdag | None = None  # what to report in place of the DAG's class
    notes: Sequence[str] = ()
    fitness: Sequence[float] = ()  # of `dag` and the runners-up, where that is not their score
    population: Sequence[Individual] = ()  # the last one
    front: Sequence[tuple[float, Array]] = ()  # the DAGs that trade score against size, each with its score


class Algorithm(Settings):
    """`memory_share` is the part of `cache_megabytes` that it takes for a store of its own."""

    evolves: ClassVar[bool] = False
    memory_share: ClassVar[float] = 0.0

    def search(self, problem: Problem, monitor: Monitor, rng: np.random.Generator, map: Map) -> Found:
        """Find a DAG that obeys the constraints, recording progress and why it stopped in `monitor`."""
        raise NotImplementedError

    def brief(self) -> Self:
        """The same algorithm with less patience, for when it is run many times."""
        return self

    def judge(self, score: Score) -> Score:
        """The score by which an arc of this search's DAG is worth keeping."""
        return score


ALGORITHMS = Registry(
    "algorithm",
    Algorithm,
    {
        "memetic": "evo_bn.search.memetic.memetic:Memetic",
        "ep": "evo_bn.search.evolution.ep:EP",
        "nsga2": "evo_bn.search.evolution.nsga2:NSGA2",
        "k2ga": "evo_bn.search.baselines.k2_orders:K2Orders",
        "hc": "evo_bn.search.baselines.hill_climbing:HillClimbing",
        "tabu": "evo_bn.search.baselines.hill_climbing:Tabu",
        "ges": "evo_bn.search.baselines.ges:GES",
        "rpdag": "evo_bn.search.baselines.ges:RPDAG",
        "pc": "evo_bn.search.baselines.pc:PC",
        "exact": "evo_bn.search.baselines.exact:Exact",
    },
    wrap="evo_bn.search.own:FunctionAlgorithm",
)
AnyAlgorithm = Annotated[Algorithm, ALGORITHMS]
