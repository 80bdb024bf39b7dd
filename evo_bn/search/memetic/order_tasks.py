"""New individuals from searches over orders, each a task for the workers.

A task's catalogue ends with it, so that workers and checkpoints have no state to share.
"""

from functools import partial

import numpy as np
from deap.base import Toolbox

from evo_bn.kernels.jit import Array
from evo_bn.operators.core.individual import Individual
from evo_bn.operators.core.problem import Problem
from evo_bn.operators.core.turn import Turn, in_turns
from evo_bn.operators.local_search.ordering.breeding import Breeder
from evo_bn.search.monitor import Monitor

_TASKS = 2  # Fixed, so that `jobs` changes no result; and few, as each must build its own catalogue.
_FEWEST_CELLS = 10_000  # On a smaller table a task is mostly Python, and threads would only slow it.


def reordered(toolbox: Toolbox, monitor: Monitor, local_scores: float) -> list[Individual]:
    problem, turn = toolbox.problem, Turn(monitor.budget.split(_TASKS, local_scores))
    is_tiny = problem.scorer.source.rows_per_score * problem.variables < _FEWEST_CELLS
    tasks = [(turn, seed) for seed in toolbox.rng.bit_generator.random_raw(_TASKS).tolist()]
    breed = partial(_breed, problem, toolbox.hall[0].parents)
    return [one for one, _ in in_turns(map if is_tiny else toolbox.map, problem.scorer, breed, tasks)]


def _breed(problem: Problem, known: Array, seed: int) -> Individual:
    return Individual(Breeder(problem, known, np.random.default_rng(seed)).best_dag())
