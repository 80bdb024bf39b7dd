"""The toolbox entry that takes each child to a local optimum."""

from functools import partial

import numpy as np

from evo_bn.kernels.jit import Array
from evo_bn.operators.core.individual import Individual, graphs_of, scores_of, set_graphs
from evo_bn.operators.core.problem import Problem
from evo_bn.operators.local_search.climbing.improve import improve
from evo_bn.operators.local_search.climbing.state import QUICK, THOROUGH, Depth
from evo_bn.search.algorithm import Map
from evo_bn.search.evolution.entries import admit
from evo_bn.search.monitor import Budget, Monitor

# The first children get a quick climb, which reaches a good network sooner.
_QUICK_CHILDREN = 80


class Improve:
    """The toolbox's local search."""

    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        self.problem, self.rng = problem, rng

    def __call__(self, individual: Individual) -> Individual:
        admit(self.problem, [individual])
        return self.batch([individual], map, Monitor())[0]

    def batch(self, children: list[Individual], map: Map, monitor: Monitor) -> list[Individual]:
        budget = monitor.budget.split(len(children))
        depth = QUICK if monitor.children <= _QUICK_CHILDREN else THOROUGH
        graphs = graphs_of(children)
        joined = bytearray().join([child.origin for child in children])
        origins = np.frombuffer(joined, np.uint64).reshape(graphs.shape)
        seeds = self.rng.bit_generator.random_raw(len(children)).tolist()
        tasks = list(zip(graphs, scores_of(children), origins, seeds, strict=True))
        # Large changes take longest to mend. With them first, the workers finish together.
        order = np.bitwise_count(graphs ^ origins).sum(axis=(1, 2)).argsort()[::-1].tolist()
        outcomes = map(partial(_improve, self.problem, depth, budget), [tasks[at] for at in order])
        parents, scores, work = zip(*outcomes, strict=True)
        set_graphs(ordered := [children[at] for at in order], np.array(parents), np.array(scores))
        for child, requested in zip(ordered, work, strict=True):
            child.work += requested
        return children


def _improve(
    problem: Problem, depth: Depth, budget: Budget, task: tuple[Array, Array, Array, int]
) -> tuple[Array, Array, int]:
    scorer = problem.scorer
    before = scorer.requested

    def stopped() -> bool:
        return bool(budget.ended(scorer.requested - before))

    return *improve(problem, *task, depth, budget.target, stopped), scorer.requested - before
