"""A mutation guided by the score, for parents that pay only in pairs or only after a reversal."""

import numpy as np

from evo_bn.bits import add, after, assign, has, remove, size
from evo_bn.chance import below, new_streams
from evo_bn.graph.constraints import Constraints, permits
from evo_bn.graph.dag import reach_back
from evo_bn.jit import Array, helper, kernel
from evo_bn.operators.base import INVALID, VALID, Operator
from evo_bn.operators.problem import Problem
from evo_bn.primitives import stack_floats, stack_words
from evo_bn.scores.local import Scoring, toggle_scores


class Graft(Operator):
    """Give a variable one of its most promising new parents, in place of some old ones or beside them."""

    space = "dag"

    def attempt(self, problem: Problem, graphs: Array, mates: Array, rng: np.random.Generator) -> Array:
        done = [
            problem.scorer.run(_graft, problem.constraints, dag, stream)
            for dag, stream in zip(graphs, new_streams(rng, len(graphs)), strict=True)
        ]
        return np.where(done, VALID, INVALID)


@kernel
def _graft(scoring: Scoring, constraints: Constraints, dag: Array, stream: Array) -> bool:
    y, old, scores = below(stream, len(dag)), stack_words(dag.shape[1]), stack_floats(len(dag))
    assign(old, dag[y])
    x = after(old, -1)
    while x >= 0:
        if below(stream, size(old) + 1) == 0 and not has(constraints.required[y], x):
            remove(dag[y], x)
        x = after(old, x)
    toggle_scores(scoring, y, dag[y], scores)
    best = -1
    # The best of a random sample is usually among the first few of all.
    for _ in range(len(dag) // 2 + 1):
        x = below(stream, len(dag))
        if has(constraints.allowed[y], x) and not has(old, x) and (best < 0 or scores[x] > scores[best]):
            best = x
    if best < 0 or not _cut_paths(constraints, dag, y, best):
        return False
    add(dag[y], best)
    return permits(constraints, y, dag[y])


@helper
def _cut_paths(constraints: Constraints, dag: Array, start: int, end: int) -> bool:
    """Remove the first arc of every path from `start` to `end`. False if one is required."""
    last, avoided, reached = stack_words(dag.shape[1]), stack_words(dag.shape[1]), stack_words(dag.shape[1])
    add(last, end)
    add(avoided, start)
    reach_back(dag, dag, last, avoided, reached)
    y = after(reached, -1)
    while y >= 0:
        if has(constraints.required[y], start):
            return False
        remove(dag[y], start)
        y = after(reached, y)
    return True
