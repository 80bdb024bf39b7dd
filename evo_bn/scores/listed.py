"""A list of parent sets with their scores, as a source of local scores.

A set that is not listed is not allowed. So that any search can move through it, it scores as the best listed
set within it, less a trifle for each other parent. `listed_graph` then drops those parents.
"""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple, Self

import numpy as np

from evo_bn.errors import InputError
from evo_bn.graph.constraints import Constraints
from evo_bn.kernels.bits import within
from evo_bn.kernels.jit import Array, kernel
from evo_bn.kernels.primitives import lowest_bit, popcount, stack_words
from evo_bn.scores.engine.members import add_all
from evo_bn.scores.engine.source import Families, ScoreSource


class _Lists(NamedTuple):
    starts: Array  # int64 [variable + 1]: where each child's sets begin. They are listed best first.
    parents: Array  # uint64 [set, word]
    scores: Array  # float64 [set]: with a trifle added for each parent
    trifle: float
    floor: float  # for a family with no listed set within it: so low that no other family makes up for it


@kernel
def _family_score(state: Array, family: Array) -> float:
    lists, child = state[0], family[-1]
    parents = stack_words(lists.parents.shape[1])
    add_all(family[:-1], parents)
    for entry in range(lists.starts[child], lists.starts[child + 1]):
        if within(lists.parents[entry], parents):
            return lists.scores[entry] - lists.trifle * (len(family) - 1)
    return lists.floor - lists.trifle * (len(family) - 1)


@kernel
def _score_additions(state: Array, family: Array, out: Array) -> float:
    lists, child = state[0], family[-1]
    parents, charge = stack_words(lists.parents.shape[1]), lists.trifle * (len(family) - 1)
    add_all(family[:-2], parents)
    unchanged = lists.floor
    for entry in range(lists.starts[child], lists.starts[child + 1]):
        lacking, x = 0, 0
        for word in range(len(parents)):
            absent = lists.parents[entry, word] & ~parents[word]
            if absent:
                lacking, x = lacking + popcount(absent), 64 * word + lowest_bit(absent)
        if lacking == 0:
            unchanged = lists.scores[entry]
            break
        if lacking == 1 and np.isnan(out[x]):
            out[x] = lists.scores[entry] - charge
    for x in range(len(out)):
        if np.isnan(out[x]):
            out[x] = unchanged - charge
    return 0.0


@kernel
def _row_cost(state: Array, child: int, parents: Array) -> float:
    return 4.0


class ListedScores(ScoreSource):
    family_score, score_additions, row_cost = _family_score, _score_additions, _row_cost
    families: Families
    equivalent, rows_per_score = False, 1

    def __init__(self, names: Sequence[Hashable], families: Families) -> None:
        self.names, self.arities = names, np.full(len(names), 2)
        children, parents, scores = families
        highest = np.zeros(len(names))
        np.maximum.at(highest, children, abs(scores))
        # Scores are rounded, in about their fifteenth digit, to a grid on which all sums are exact.
        floor = -(2.0 ** math.ceil(math.log2(2 * highest.sum() + 1)))
        most_floors = len(names) - len(np.unique(children[~parents.any(axis=1)]))
        trifle = -floor * 2.0 ** (most_floors.bit_length() - 52)
        scores = np.rint(scores / trifle) * trifle
        sizes = np.bitwise_count(parents).sum(axis=1)
        order = np.lexsort((-(raised := scores + trifle * sizes), children))
        starts = np.searchsorted(children[order], np.arange(len(names) + 1))
        self._lists = _Lists(starts, parents[order], raised[order], trifle, floor)
        self.families = Families(children[order], self._lists.parents, scores[order])

    def state(self, numbers: Array) -> _Lists:
        return self._lists

    def under(self, constraints: Constraints) -> Self:
        """Only the sets that obey the constraints."""
        children, parents, _ = self.families
        faults = parents & ~constraints.allowed[children] | constraints.required[children] & ~parents
        kept = ~faults.any(axis=1) & (np.bitwise_count(parents).sum(axis=1) <= constraints.max_parents)
        for child in np.setdiff1d(np.arange(len(self.names)), children[kept]):
            raise InputError(f"No listed parent set of {self.names[child]!r} obeys the constraints.")
        return (
            self if kept.all() else type(self)(self.names, Families(*(part[kept] for part in self.families)))
        )

    def listed_graph(self, dag: Array) -> Array | None:
        """Each family gives way to the best listed set within it. None if one has no such set."""
        children, parents, _ = self.families
        fitting = np.flatnonzero(~(parents & ~dag[children]).any(axis=1))
        _, first = np.unique(children[fitting], return_index=True)
        return parents[fitting[first]] if len(first) == len(dag) else None
