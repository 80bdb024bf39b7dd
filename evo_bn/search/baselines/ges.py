"""Greedy searches over equivalence classes and over RPDAGs."""

import numpy as np

from evo_bn.kernels.bits import to_flags
from evo_bn.kernels.jit import Array
from evo_bn.operators.core.problem import Problem
from evo_bn.scores.engine.local import toggle_scores
from evo_bn.search.baselines.base import Baseline, Trail
from evo_bn.search.baselines.class_walk import ClassWalk


class GES(Baseline):
    """Greedy equivalence search with turning, in the order of XGES (Nazaret & Blei 2024)."""

    # Whether to climb again without each edge of a local optimum. Often better, but far slower.
    extended: bool = False

    def explore(self, problem: Problem, trail: Trail, rng: np.random.Generator) -> str:
        walk = ClassWalk(problem, trail, restricted=False)
        walk.climb()
        needed: set[frozenset[int]] = set()  # the edges tried in vain since the last gain
        while self.extended and (
            edges := [e for e in _edges(problem, walk.dag) if frozenset(e) not in needed]
        ):
            for edge in edges:
                trail.check()
                if walk.gains_without(*edge):
                    walk.climb()
                    needed.clear()
                else:
                    needed.add(frozenset(edge))
        return "local_optimum"


class RPDAG(Baseline):
    """Local search over restricted PDAGs (Acid & de Campos 2003)."""

    def explore(self, problem: Problem, trail: Trail, rng: np.random.Generator) -> str:
        ClassWalk(problem, trail, restricted=True).climb()
        return "local_optimum"


def _edges(problem: Problem, dag: Array) -> list[tuple[int, int]]:
    """The arcs of a DAG, the cheapest to delete first."""
    scores, rank, ranked = np.empty(len(dag)), problem.rank, []
    for y, parents in enumerate(to_flags(dag, len(dag))):
        problem.scorer.run(toggle_scores, y, dag[y], scores)
        ranked += [(scores[y] - scores[x], rank[x], rank[y], x, y) for x in np.flatnonzero(parents).tolist()]
    return [(x, y) for *_, x, y in sorted(ranked)]
