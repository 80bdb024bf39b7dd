"""The kernel that draws an operator for each child and, if it is a built-in mutation, applies it."""

from typing import NamedTuple

import numpy as np

from evo_bn.graph.pdag import Pdag, complete, empty_pdag
from evo_bn.kernels.bits import assign_rows, empty_rows, same
from evo_bn.kernels.chance import below
from evo_bn.kernels.jit import Array, helper, kernel
from evo_bn.kernels.primitives import stack_words
from evo_bn.operators.core.operator import IN_PYTHON, INVALID, NO_ENTRY_POINT, VALID, Operator
from evo_bn.operators.core.problem import Space, fingerprint, settle
from evo_bn.operators.moves import NO_MOVE, apply, is_valid
from evo_bn.operators.mutation.classes import draw_move
from evo_bn.operators.mutation.dags import change_arc, reverse_covered_arcs
from evo_bn.operators.mutation.pairs import Pairs

NONE_LEFT = -1  # in place of an operator's index
MOST_DRAWS = 200  # Constraints can leave a graph with no valid move. Its child is then a copy.
_MOST_KNOWN, _KNOWN_BYTES = 256, 1 << 22


class Mutator(NamedTuple):
    """A list of operators, and space for applying them."""

    codes: Array  # int64 [operator]
    on_dags: Array  # bool [operator]
    reversals: Array  # int64 [operator]: the most covered arcs that it reverses first
    outcomes: Array  # int64 [operator, outcome]: a running count
    known: Array  # uint64 [slot, (DAG, its class's parents, its links), variable, word]
    pairs: Pairs
    pdag: Pdag
    dag: Array


def new_mutator(variables: int, operators: list[Operator], recall: float = 0.0) -> Mutator:
    codes = np.array([operator.code for operator in operators])
    on_dags = np.array([operator.space == "dag" for operator in operators])
    reversals = np.array([getattr(operator, "reversals", 0) for operator in operators], np.int64)
    outcomes = np.zeros((len(operators), 3), np.int64)
    dag = empty_rows(variables)
    known = np.zeros((min(_KNOWN_BYTES // (3 * dag.nbytes) + 1, _MOST_KNOWN), 3, *dag.shape), np.uint64)
    return Mutator(
        codes, on_dags, reversals, outcomes, known, Pairs(dag.copy(), recall), empty_pdag(variables), dag
    )


@kernel
def mutate(
    space: Space, mutator: Mutator, graphs: Array, weights: Array, streams: Array, drawn: Array
) -> None:
    """Draw up to MOST_DRAWS times for each graph, until a move is valid or the operator is IN_PYTHON.

    `drawn` gets that operator's index. One without an entry point has its `weights` [graph, operator] zeroed.
    """
    chosen = stack_words(graphs.shape[2])
    for index in range(len(graphs)):
        graph, stream = graphs[index], streams[index]
        drawn[index] = NONE_LEFT
        for _ in range(MOST_DRAWS):
            operator = _draw(weights[index], stream)
            if operator == NONE_LEFT or mutator.codes[operator] == IN_PYTHON:
                drawn[index] = operator
                break
            code, outcome = mutator.codes[operator], INVALID
            if mutator.on_dags[operator]:
                assign_rows(mutator.dag, graph)
                reverse_covered_arcs(space.constraints, mutator.reversals[operator], mutator.dag, stream)
                outcome = change_arc(space.constraints, mutator.pairs, code, mutator.dag, stream)
            else:
                _complete_once(mutator.known, graph, mutator.pdag)
                move = draw_move(mutator.pdag, mutator.pairs, code, stream, chosen)
                if move.kind == NO_MOVE:
                    outcome = NO_ENTRY_POINT
                elif is_valid(mutator.pdag, move):
                    apply(mutator.pdag, move)
                    outcome = VALID if settle(space, mutator.pdag, graph, mutator.dag, False) else INVALID
            mutator.outcomes[operator, outcome] += 1
            if outcome == NO_ENTRY_POINT:
                weights[index, operator] = 0
            elif outcome == VALID:
                assign_rows(graph, mutator.dag)
                drawn[index] = operator
                break


@helper
def _complete_once(known: Array, dag: Array, cpdag: Pdag) -> None:
    """`complete`, remembered: most parents have had children before. An unused slot holds the empty graph."""
    slot, row = known[fingerprint(dag) % np.uint64(len(known))], 0
    while row < len(dag) and same(slot[0, row], dag[row]):
        row += 1
    if row < len(dag):
        assign_rows(slot[0], dag)
        complete(dag, Pdag(slot[1], slot[2]))
    assign_rows(cpdag.parents, slot[1])
    assign_rows(cpdag.links, slot[2])


@helper
def _draw(weights: Array, stream: Array) -> int:
    total, drawn = 0.0, NONE_LEFT
    for operator in range(len(weights)):
        total += weights[operator]
    left = total * below(stream, 1 << 31) / (1 << 31)
    for operator in range(len(weights)):
        if weights[operator] > 0 and left >= 0:
            drawn = operator
            left -= weights[operator]
    return drawn
