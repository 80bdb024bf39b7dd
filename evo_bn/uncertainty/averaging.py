"""From the classes of many runs to edge strengths and one averaged network."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Self

import numpy as np

from evo_bn.graph.constraints import breaches
from evo_bn.graph.meek import orient_if_acyclic, propagate
from evo_bn.graph.pdag import Pdag
from evo_bn.kernels.bits import has, to_flags, to_rows, toggle
from evo_bn.kernels.jit import Array
from evo_bn.operators.core.problem import Problem
from evo_bn.search.baselines.orientation import force_dag


class Votes:
    """Whole counts, so that the order in which runs finish does not matter."""

    def __init__(self, variables: int) -> None:
        self.voters: set[int] = set()  # the numbers of the runs
        self._arcs, self._links = np.zeros((2, variables, variables), np.int32)  # [child, parent]

    @classmethod
    def from_json(cls, variables: int, stored: dict[str, Any]) -> Self:
        votes = cls(variables)
        votes.voters.update(stored["voters"])
        for counts, cells in ((votes._arcs, stored["arcs"]), (votes._links, stored["links"])):
            for child, parent, count in cells:
                counts[child, parent] = count
        return votes

    def to_json(self) -> dict[str, Any]:
        arcs, links = (
            np.c_[np.argwhere(kind), kind[kind > 0]].tolist() for kind in (self._arcs, self._links)
        )
        return {"voters": sorted(self.voters), "arcs": arcs, "links": links}

    @property
    def runs(self) -> int:
        return len(self.voters)

    def add(self, pattern: Pdag, voter: int) -> None:
        self.voters.add(voter)
        self._arcs += to_flags(pattern.parents, len(self._arcs))
        self._links += to_flags(pattern.links, len(self._links))

    def strengths(self, problem: Problem) -> list[tuple[Hashable, Hashable, float, float]]:
        """(from, to, strength, direction) of each pair that a run joined. A link counts half each way."""
        names, joined, forward = problem.names.names, self._joined(), self._arcs + self._links / 2
        return [
            (names[x], names[y], float(joined[y, x] / self.runs), float(forward[y, x] / joined[y, x]))
            for x, y in self._ranked(1)
        ]

    def averaged(self, problem: Problem) -> Array:
        """A DAG of the edges that most runs found. The weaker gives way where two cannot both stay."""
        edges = self._ranked(self.runs // 2 + 1)
        directed = to_flags(force_dag(self._pattern(edges)), problem.variables)
        return admitted(problem, [(x, y) if directed[y, x] else (y, x) for x, y in edges])

    def _joined(self) -> Array:
        return self._arcs + self._arcs.T + self._links

    def _ranked(self, least: int) -> list[tuple[int, int]]:
        """The pairs with so many votes, strongest first, each in its commoner direction."""
        joined, lead = self._joined(), self._arcs - self._arcs.T
        children, parents = np.nonzero((joined >= least) & ((lead > 0) | np.tril(lead == 0)))
        order = np.lexsort((-lead[children, parents], -joined[children, parents]))
        return list(zip(parents[order].tolist(), children[order].tolist(), strict=True))

    def _pattern(self, edges: list[tuple[int, int]]) -> Pdag:
        """An edge that is mostly a link stays one: directing it at will would invent v-structures."""
        kept = 2 * self._joined() > self.runs
        pattern = Pdag(to_rows(np.zeros_like(kept)), to_rows(kept))
        for x, y in edges:
            if self._arcs[y, x] > self._links[y, x]:
                orient_if_acyclic(pattern, x, y)
        propagate(pattern)
        return pattern


def admitted(problem: Problem, arcs: Iterable[Sequence[int]]) -> Array:
    """A DAG of the required arcs and these. One that does not fit is turned round, or else left out."""
    dag = problem.constraints.required.copy()
    for x, y in arcs:
        if not _admit(problem, dag, x, y):
            _admit(problem, dag, y, x)
    return dag


def _admit(problem: Problem, dag: Array, x: int, y: int) -> bool:
    """Add the arc x→y, if that leaves a DAG that obeys the constraints."""
    if has(dag[y], x):
        return True
    toggle(dag[y], x)
    if problem.is_dag(dag) and not breaches(problem.constraints, dag).any():
        return True
    toggle(dag[y], x)
    return False
