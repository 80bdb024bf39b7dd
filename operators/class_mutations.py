"""Mutation by one move between classes: Chickering's six operators, and the inclusion-boundary three."""

from typing import ClassVar

import numpy as np

from evo_bn.bits import assign_rows, empty_rows
from evo_bn.chance import new_streams
from evo_bn.graph.pdag import Pdag, complete, empty_pdag
from evo_bn.jit import Array, kernel
from evo_bn.operators import entry_points
from evo_bn.operators.base import INVALID, NO_ENTRY_POINT, VALID, Operator
from evo_bn.operators.entry_points import NO_MOVE, draw_move
from evo_bn.operators.moves import apply, is_valid
from evo_bn.operators.problem import Problem, Space, settle
from evo_bn.primitives import stack_words


class ClassMutation(Operator):
    space = "cpdag"
    code: ClassVar[int]

    def attempt(self, problem: Problem, graphs: Array, mates: Array, rng: np.random.Generator) -> Array:
        outcomes = np.empty(len(graphs), np.int64)
        scratch = empty_pdag(problem.variables), empty_rows(problem.variables)
        _mutate(problem.space, self.code, graphs, new_streams(rng, len(graphs)), *scratch, outcomes)
        return outcomes


@kernel
def _mutate(
    space: Space, operator: int, graphs: Array, streams: Array, pdag: Pdag, dag: Array, outcomes: Array
) -> None:
    chosen = stack_words(dag.shape[1])
    for index in range(len(graphs)):
        complete(graphs[index], pdag)
        move = draw_move(pdag, operator, streams[index], chosen)
        outcomes[index] = NO_ENTRY_POINT if move.kind == NO_MOVE else INVALID
        if move.kind != NO_MOVE and is_valid(pdag, move):
            apply(pdag, move)
            if settle(space, pdag, graphs[index], dag):
                assign_rows(graphs[index], dag)
                outcomes[index] = VALID


class InsertU(ClassMutation):
    """Link two variables that have the same parents."""

    code = entry_points.INSERT_U


class DeleteU(ClassMutation):
    """Remove a link."""

    code = entry_points.DELETE_U


class InsertD(ClassMutation):
    """Add an arc between two variables whose parents differ."""

    code = entry_points.INSERT_D


class DeleteD(ClassMutation):
    """Remove an arc."""

    code = entry_points.DELETE_D


class ReverseD(ClassMutation):
    """Reverse an arc."""

    code = entry_points.REVERSE_D


class MakeV(ClassMutation):
    """Turn x−z−y into x→z←y."""

    code = entry_points.MAKE_V


class Insert(ClassMutation):
    """Add an arc to any DAG of the class."""

    code = entry_points.ANY_INSERT


class Delete(ClassMutation):
    """Remove an arc from any DAG of the class."""

    code = entry_points.ANY_DELETE


class Turn(ClassMutation):
    """Reverse an arc that is not covered, in any DAG of the class."""

    code = entry_points.ANY_TURN
