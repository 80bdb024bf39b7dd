"""Cross orders until they stop improving, then begin again with the families found so far."""

import numpy as np

from evo_bn.graph.dag import sort_topologically
from evo_bn.kernels.chance import new_streams
from evo_bn.kernels.jit import Array
from evo_bn.operators.core.problem import Problem
from evo_bn.operators.core.turn import TURN
from evo_bn.operators.local_search.ordering.catalogue import new_catalogue
from evo_bn.operators.local_search.ordering.exploring import enter_families, enter_listed, explore
from evo_bn.operators.local_search.ordering.order import Order, choose_entries, move_each, new_order

_POPULATION = 10
_PATIENCE = 100  # children without a better score
_IDLE_PASSES = 3  # Moves of equal score often open the way to a gain.


class Breeder:
    """It borrows the families of the DAG `known`, but not its order, which would soon take over."""

    def __init__(self, problem: Problem, known: Array, rng: np.random.Generator) -> None:
        self._problem, self._rng = problem, rng
        self._catalogue = new_catalogue(*known.shape)
        self._best_score, self._best_dag = -np.inf, known
        if listed := problem.scorer.source.families:
            enter_listed(self._catalogue, *listed)
            # Unless the catalogue is full, there is no other family to find.
            entered = self._catalogue.used[0]
            self._catalogue.explored[:entered] = entered == len(listed.scores)
        for dag in (problem.constraints.required, known):
            problem.scorer.run(enter_families, self._catalogue, dag)

    def best_dag(self) -> Array:
        """Search until the turn ends."""
        while not self._stopped():
            self._evolve()
        return self._best_dag

    def _stopped(self) -> bool:
        return TURN.get().ended(self._problem.scorer, self._best_score)

    def _evolve(self) -> None:
        rng, founders, idle = self._rng, _POPULATION, 0
        orders: dict[float, Array] = {}  # by score, so that no two are alike
        while idle < _PATIENCE and not self._stopped():
            if founders > 0 or len(orders) < 2:
                child, founders = rng.permutation(self._problem.variables), founders - 1
            else:
                ours, theirs = rng.permutation(list(orders))[:2]
                child = _crossed(orders[ours], orders[theirs], rng)
            score = self._improve(new_order(child))
            idle = 0 if score > max(orders, default=-np.inf) else idle + 1
            orders[score] = child
            if len(orders) > _POPULATION:
                del orders[min(orders)]

    def _improve(self, order: Order) -> float:
        """Take the order to a local optimum at which every family has been explored."""
        catalogue, scorer, constraints = self._catalogue, self._problem.scorer, self._problem.constraints
        sort_topologically(constraints.required, order.variables)
        choose_entries(catalogue, order)
        scorer.charge(len(order.chosen))
        (stream,), idle = new_streams(self._rng, 1), 0
        while not self._stopped():
            if not catalogue.explored[order.chosen].all():
                work = max(int(min(scorer.scores_per_call, TURN.get().left(scorer))), 1)
                scorer.run(explore, constraints, catalogue, order, work)
                idle = min(idle, _IDLE_PASSES - 1)
            elif idle < _IDLE_PASSES:
                idle = self._move_until_idle(order, stream, idle)
            else:
                break
        entries = catalogue.entries[order.chosen]
        if (score := float(entries[:, -1].view(float).sum())) > self._best_score:
            self._best_score, self._best_dag = score, entries[:, :-1].copy()
        return score

    def _move_until_idle(self, order: Order, stream: Array, idle: int) -> int:
        """`idle` counts the passes since the last gain. Families met on the way are not explored."""
        while idle < _IDLE_PASSES and not self._stopped():
            gain, looked_up = move_each(self._catalogue, order, stream)
            self._problem.scorer.charge(looked_up)
            idle = 0 if gain else idle + 1
        return idle


def _crossed(ours: Array, theirs: Array, rng: np.random.Generator) -> Array:
    """Half of the variables keep their places. The others take the other parent's order."""
    child, freed = ours.copy(), rng.random(len(ours)) < 0.5
    child[freed[ours]] = theirs[freed[theirs]]
    return child
