"""Path relinking: walk from one parent's class toward the other's by valid moves, and keep the best."""

from typing import Annotated

import numpy as np
from pydantic import Field

from evo_bn.graph.pdag import Pdag, adjacent, class_of, complete, empty_pdag
from evo_bn.kernels.bits import add, after, empty_rows, has, nth_entry, remove, size
from evo_bn.kernels.chance import below, new_streams
from evo_bn.kernels.jit import Array, helper, kernel
from evo_bn.kernels.primitives import stack_words
from evo_bn.operators.core.operator import NO_ENTRY_POINT, VALID, Operator
from evo_bn.operators.core.problem import Problem, Space, settle
from evo_bn.operators.core.turn import TURN
from evo_bn.operators.moves import (
    DELETE,
    INSERT,
    TURN_ARC,
    TURN_LINK,
    Move,
    apply,
    is_valid,
    shared_neighbours,
)
from evo_bn.scores.engine.scorer import rescore


class PathRelinking(Operator):
    """The best class strictly between the parents, on a random path of Insert, Delete and Turn moves."""

    recombines = True
    steps: Annotated[int, Field(ge=1, le=1000)] = 64  # the longest path

    def attempt(self, problem: Problem, graphs: Array, mates: Array, rng: np.random.Generator) -> Array:
        outcomes = np.full(len(graphs), NO_ENTRY_POINT)
        for index, stream in enumerate(new_streams(rng, len(graphs))):
            path = self.path(problem, graphs[index], mates[index], stream)
            # A step changes about two families, each scored before and after.
            path = path[: int(min(len(path), 2 + max(TURN.get().left(problem.scorer), 0) / 4))]
            if len(path) > 1:
                graphs[index], outcomes[index] = path[1 + _gains(problem, path).argmax()], VALID
        return outcomes

    def path(self, problem: Problem, start: Array, goal: Array, stream: Array) -> Array:
        """DAGs [step, variable, word] from `start` on, stopping short of the class of `goal`."""
        path = np.empty((self.steps + 1, *start.shape), np.uint64)
        path[0] = start
        scratch = empty_pdag(problem.variables), empty_rows(problem.variables)
        return path[: _walk(problem.space, goal, class_of(goal), stream, *scratch, path)]


def _gains(problem: Problem, path: Array) -> Array:
    """How much each later DAG scores above the first. Only the families that change are scored."""
    changed = (path[1:] != path[:-1]).any(axis=2)
    scores = np.zeros(path.shape[:2])
    scores[0, changed.any(axis=0)] = scores[1:][changed] = np.nan
    problem.scorer.run(rescore, path, scores)
    for step in range(1, len(path)):
        np.copyto(scores[step], scores[step - 1], where=~changed[step - 1])
    return scores[1:].sum(axis=1) - scores[0].sum()


@kernel
def _walk(
    space: Space, goal: Array, target: Pdag, stream: Array, pdag: Pdag, untried: Array, path: Array
) -> int:
    """Fill `path` from its first DAG on, and return its length. Every step comes nearer to `target`."""
    chosen = stack_words(goal.shape[1])
    complete(path[0], pdag)
    distance, length = _distance(pdag, target), 1
    left = _list_differences(pdag, target, untried)
    while left and length < len(path):
        x, y = nth_entry(untried, below(stream, left))
        remove(untried[y], x)
        left -= 1
        move = _move_toward(pdag, goal, x, y, chosen)
        if not is_valid(pdag, move):
            continue
        apply(pdag, move)
        exists = settle(space, pdag, path[length - 1], path[length], True)
        reached = _distance(pdag, target) if exists else distance
        if reached == 0:
            break
        if reached < distance:
            distance, length = reached, length + 1
            left = _list_differences(pdag, target, untried)
        else:
            complete(path[length - 1], pdag)
    return length


@helper
def _list_differences(pdag: Pdag, target: Pdag, out: Array) -> int:
    """Put x in out[y] if only one of the graphs has x→y, or only one has x−y. Return the count."""
    count = 0
    for y in range(len(out)):
        for word in range(out.shape[1]):
            out[y, word] = pdag.links[y, word] ^ target.links[y, word]
            out[y, word] |= pdag.parents[y, word] ^ target.parents[y, word]
        count += size(out[y])
    return count


@helper
def _distance(pdag: Pdag, target: Pdag) -> int:
    """The edges that only one graph has and then, breaking ties, those that differ in type."""
    variables, total = len(pdag.parents), 0
    for first, second in ((pdag, target), (target, pdag)):
        for y in range(variables):
            for rows, others, ends in ((first.parents, second.parents, 2), (first.links, second.links, 1)):
                x = after(rows[y], -1)
                while x >= 0:
                    if not has(others[y], x):
                        total += ends * (1 if adjacent(second, x, y) else 4 * variables * variables)
                    x = after(rows[y], x)
    return total


@helper
def _move_toward(pdag: Pdag, goal: Array, x: int, y: int, chosen: Array) -> Move:
    """The move on a pair that differs. The DAG `goal` settles its direction and its subset."""
    if not has(goal[y], x) and not has(goal[x], y):
        kind = DELETE
    elif not adjacent(pdag, x, y) or has(pdag.links[y], x):
        kind = TURN_LINK if adjacent(pdag, x, y) else INSERT
        x, y = (x, y) if has(goal[y], x) else (y, x)
    else:
        kind = TURN_ARC
        x, y = (y, x) if has(pdag.parents[y], x) else (x, y)
    shared_neighbours(pdag, x, y, chosen)
    z = after(pdag.links[y], -1)
    while z >= 0:
        if kind == DELETE:
            if has(goal[z], x) and has(goal[z], y):
                remove(chosen, z)
        elif z != x and has(goal[y], z):
            add(chosen, z)
        elif kind == TURN_LINK:
            remove(chosen, z)
        z = after(pdag.links[y], z)
    return Move(kind, x, y, chosen)
