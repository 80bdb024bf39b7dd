"""Moves between class-focused RPDAGs (Acid, de Campos & Castellano 2005).

Every arc points into the class variable c or into a child of c. A C-RPDAG is held as its member in which
the links point away from c, so c has no parents or at least two. On that member, the authors' twelve
operators come down to seven edits: five pairs differ only in whether an edge at c counts as a link.
Graphs are booleans [child, parent].
"""

from enum import Enum, auto

import numpy as np

from evo_bn.graph.ancestors import find_all_ancestors
from evo_bn.kernels.bits import empty_rows, to_flags, to_rows
from evo_bn.kernels.jit import Array


class Edit(Enum):
    ADD_CHILD = auto()  # c→x
    ADD_PARENT = auto()  # x→c
    ADD_TWO_PARENTS = auto()  # x→c←y, in place of c→y
    ADD_TO_CHILD = auto()  # x→y
    DELETE_CHILD = auto()  # all arcs into x
    DELETE_PARENT = auto()  # x→c; a last other parent becomes a child
    DELETE_FROM_CHILD = auto()  # x→y


def valid_moves(dag: Array, c: int) -> dict[Edit, tuple[Array, Array]]:
    """The x and the y of each move. Where an edit has no y, that is c."""
    attributes, children, parents = np.arange(len(dag)) != c, dag[:, c], dag[c]
    free = attributes & ~children & ~parents
    linked = children & (dag.sum(axis=1) == 1) & ~parents.any()
    ancestors = empty_rows(len(dag))
    find_all_ancestors(to_rows(dag), ancestors)
    below = to_flags(ancestors, len(dag)).T | np.eye(len(dag), dtype=bool)
    single = {
        Edit.ADD_CHILD: free,
        Edit.ADD_PARENT: free & parents.any(),
        Edit.DELETE_CHILD: children,
        Edit.DELETE_PARENT: parents,
    }
    paired = {
        Edit.ADD_TWO_PARENTS: np.outer(free, linked),
        Edit.ADD_TO_CHILD: np.outer(attributes, children) & ~(dag | below).T,
        Edit.DELETE_FROM_CHILD: np.outer(attributes, children) & dag.T,
    }
    moves = {edit: (np.flatnonzero(xs), np.full(xs.sum(), c)) for edit, xs in single.items()}
    return moves | {edit: np.divmod(np.flatnonzero(pairs), len(dag)) for edit, pairs in paired.items()}


def edited(dag: Array, c: int, edit: Edit, x: int, y: int) -> Array:
    result = dag.copy()
    if edit in (Edit.ADD_CHILD, Edit.DELETE_CHILD):
        result[x] = False
        result[x, c] = edit is Edit.ADD_CHILD
    elif edit is Edit.ADD_TWO_PARENTS:
        result[y, c], result[c, [x, y]] = False, True
    else:
        result[y, x] ^= True
    if result[c].sum() == 1:
        result[result[c].argmax(), c] = True
        result[c] = False
    return result
