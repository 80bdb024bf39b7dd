"""New individuals from searches over orders, each a task for the workers.

A task's catalogue ends with it, so that workers and checkpoints have no state to share.
"""

from functools import partial

import numpy as np
from deap.base import Toolbox

from evo_bn.kernels.jit import Array
from evo_bn.operators.core.individual import Individual
from evo_bn.operators.core.problem import Problem
from evo_bn.operators.local_search.ordering.breeding import Breeder
from evo_bn.search.monitor import Budget, Monitor

_TASKS = 2  # Fixed, so that `jobs` changes no result; and few, as each must build its own catalogue.
_FEWEST_CELLS = 10_000  # On a smaller table a task is mostly Python, and threads would only slow it.


def reordered(toolbox: Toolbox, monitor: Monitor, local_scores: float) -> list[Individual]:
    is_tiny = toolbox.problem.scorer.source.rows_per_score * toolbox.problem.variables < _FEWEST_CELLS
    budget = monitor.budget.split(_TASKS, local_scores)
    breed = partial(_breed, toolbox.problem, toolbox.hall[0].parents, budget)
    run, individuals = map if is_tiny else toolbox.map, []
    for dag, work in run(breed, toolbox.rng.bit_generator.random_raw(_TASKS).tolist()):
        individuals.append(individual := Individual(dag))
        individual.work = work
    return individuals


def _breed(problem: Problem, known: Array, budget: Budget, seed: int) -> tuple[Array, int]:
    scorer = problem.scorer
    before = scorer.requested

    def stopped(best: float) -> bool:
        return bool(budget.ended(scorer.requested - before, best))

    return Breeder(problem, known, np.random.default_rng(seed), stopped).best_dag(), scorer.requested - before
