"""A mutation that looks at scores: it removes the arc that is worth least."""

import numpy as np

from evo_bn.kernels.bits import add, after, remove, to_flags
from evo_bn.kernels.jit import Array, kernel
from evo_bn.operators.core.operator import NO_ENTRY_POINT, VALID, Operator
from evo_bn.operators.core.problem import Problem
from evo_bn.scores.engine.local import Scoring, local_score


class Prune(Operator):
    """Remove the arc whose loss lowers the score least."""

    space = "dag"

    def attempt(self, problem: Problem, graphs: Array, mates: Array, rng: np.random.Generator) -> Array:
        outcomes = np.full(len(graphs), NO_ENTRY_POINT)
        for index, dag in enumerate(graphs):
            if len(worths := arc_worths(problem, dag)):
                children, parents = np.nonzero(to_flags(dag & ~problem.constraints.required, len(dag)))
                weakest = worths.argmin()
                remove(dag[children[weakest]], parents[weakest])
                outcomes[index] = VALID
        return outcomes


def arc_worths(problem: Problem, dag: Array) -> Array:
    """What the score loses without each arc that is not required, by child and then parent."""
    optional = dag & ~problem.constraints.required
    problem.scorer.run(_weigh, dag, optional, worths := np.empty(int(np.bitwise_count(optional).sum())))
    return worths


@kernel
def _weigh(scoring: Scoring, dag: Array, optional: Array, worths: Array) -> None:
    count = 0
    for y in range(len(dag)):
        x = after(optional[y], -1)
        whole = local_score(scoring, y, dag[y]) if x >= 0 else 0.0
        while x >= 0:
            remove(dag[y], x)
            worths[count] = whole - local_score(scoring, y, dag[y])
            add(dag[y], x)
            count += 1
            x = after(optional[y], x)
