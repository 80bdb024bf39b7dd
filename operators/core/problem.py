"""What every operator and algorithm works on."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np

from evo_bn.errors import InputError
from evo_bn.graph.constraints import Constraints, breaches, unconstrained
from evo_bn.graph.dag import sort_topologically
from evo_bn.graph.encoding import Names, show_arcs
from evo_bn.graph.pdag import Pdag, class_of, complete, extend
from evo_bn.kernels.bits import assign, empty_rows, to_flags
from evo_bn.kernels.chance import scramble
from evo_bn.kernels.jit import Array, helper
from evo_bn.kernels.primitives import stack_ints
from evo_bn.scores.engine.scorer import Scorer


class Space(NamedTuple):
    """The graphs that individuals may be. A class is held as its canonical member."""

    classes: bool
    preference: Array  # int64 [variable]: the order that picks a class's canonical member
    constraints: Constraints
    free: Constraints


@dataclass(frozen=True, eq=False)
class Problem:
    """What is searched: variables, their local scores, and constraints.

    Variables go by position, and a graph is a boolean matrix [from, to].
    """

    scorer: Scorer
    constraints: Constraints
    start: Array | None = None  # parent sets of the DAG to start from, required arcs included
    classes: bool = False  # whether individuals are equivalence classes rather than DAGs
    jobs: int = 1  # the workers that share a batch
    islands: int = 1
    spare_megabytes: float = 0.0  # the part of `cache_megabytes` that the scorer leaves to the search
    dataset: Any = None  # for users' own parts and the result; no built-in search reads it

    @property
    def variables(self) -> int:
        """Their number."""
        return self.scorer.variables

    @cached_property
    def names(self) -> Names:
        """A sequence of the names. `names.index(name)` is a position."""
        return Names(self.scorer.source.names)

    @property
    def allowed(self) -> Array:
        """A matrix of the arcs that the constraints allow."""
        return to_flags(self.constraints.allowed, self.variables).T

    @property
    def required(self) -> Array:
        """A matrix of the arcs that every graph must have."""
        return to_flags(self.constraints.required, self.variables).T

    @property
    def max_parents(self) -> int:
        """The most parents of any variable."""
        return self.constraints.max_parents

    def local_score(self, child: int, parents: Iterable[int]) -> float:
        """The score of one family. It is cached, and counts as one unit of `max_local_scores`."""
        positions = list(parents)
        if not all(isinstance(x, Integral) and not isinstance(x, bool) for x in (child, *positions)):
            raise InputError(f"A family is positions, such as 0 and [1, 2], not {child!r} and {parents}.")
        return self.scorer.local(int(child), map(int, positions))

    @cached_property
    def space(self) -> Space:
        source = self.scorer.source
        # By states and then name, so that the order of the columns does not matter.
        preference = sorted(range(self.variables), key=lambda x: (-source.arities[x], str(source.names[x])))
        return Space(self.classes, np.array(preference), self.constraints, unconstrained(self.variables))

    @cached_property
    def rank(self) -> Array:
        """Each variable's place in an order that breaks ties: by falling number of states, and then name."""
        return np.argsort(self.space.preference)

    def over_classes(self) -> Self:
        return replace(self, classes=True)

    def first_dag(self) -> Array:
        """A copy of the start graph, or else of the required arcs."""
        return (self.constraints.required if self.start is None else self.start).copy()

    def canonical_member(self, cpdag: Pdag) -> Array | None:
        """None if no member of the class obeys the constraints."""
        dag = empty_rows(self.variables)
        return dag if extend(cpdag, self.space.preference, self.constraints, dag) else None

    def is_dag(self, parents: Array) -> bool:
        """Whether parent sets from anywhere are safe to give to a kernel."""
        others = self.space.free.allowed
        fits = parents.shape == others.shape and not (parents & ~others).any()
        return fits and sort_topologically(parents, np.arange(self.variables))

    def check(self, dag: Array, subject: str) -> None:
        """Refuse parent sets that are no DAG within the constraints. `subject` begins the message."""
        if not self.is_dag(dag):
            raise InputError(f"{subject} has a cycle, or is not over the table's {self.variables} variables.")
        if (broken := breaches(self.constraints, dag)).any():
            raise InputError(f"{subject} breaks the constraints at {show_arcs(self.names.arcs(broken))}.")

    def in_space(self, dag: Array) -> Array | None:
        """A DAG as this problem's individuals hold it; None if it breaks the constraints or has a cycle."""
        if not self.is_dag(dag):
            return None
        if self.classes:
            return self.canonical_member(class_of(dag))
        return None if breaches(self.constraints, dag).any() else dag


@helper
def settle(space: Space, pdag: Pdag, near: Array, dag: Array, needs_class: bool) -> bool:
    """Write the member of an edited `pdag` that individuals hold to `dag`; False if there is none.

    In DAG space that is a member close to the DAG `near`. With `needs_class`, `pdag` becomes its CPDAG.
    """
    preference = stack_ints(len(dag))
    assign(preference, space.preference)
    if not space.classes:
        sort_topologically(near, preference)
    obeys = extend(pdag, preference, space.constraints, dag)
    if obeys and not (space.classes or needs_class):
        return True
    if not obeys and not extend(pdag, preference, space.free, dag):
        return False
    links = fingerprint(pdag.links)
    complete(dag, pdag)
    # More often than not the edit left a CPDAG, whose member we have already.
    return obeys if fingerprint(pdag.links) == links else extend(pdag, preference, space.constraints, dag)


@helper
def fingerprint(rows: Array) -> Array:
    total = np.uint64(0)
    for row in range(rows.shape[0]):
        for word in range(rows.shape[1]):
            total += scramble(rows[row, word] ^ scramble(np.uint64(row * rows.shape[1] + word)))
    return total
