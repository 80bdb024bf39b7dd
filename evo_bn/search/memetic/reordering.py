"""The toolbox entry that takes a brood's orders to local optima, on a catalogue of the run's families.

The catalogue grows only between the workers' tasks, so their number changes no result.
"""

import weakref
from collections.abc import Sequence
from functools import partial

import numpy as np
from deap.base import Toolbox

from evo_bn.kernels.chance import new_streams
from evo_bn.kernels.jit import Array
from evo_bn.operators.core.individual import Individual, as_bytes, graphs_of, set_graphs
from evo_bn.operators.core.problem import Problem
from evo_bn.operators.core.turn import TURN, Turn, in_turn, in_turns
from evo_bn.operators.local_search.ordering.catalogue import Catalogue, enter_all, new_catalogue
from evo_bn.operators.local_search.ordering.exploring import exploring_cost, neighbours
from evo_bn.operators.local_search.ordering.order import Order, choose_families, move_variables, new_orders
from evo_bn.parallel.workers import Workers
from evo_bn.scores.engine.scorer import rescore
from evo_bn.scores.engine.source import Families

_TASKS_AT_ONCE = 32


class Reordering:
    """The toolbox's `explored` has the families whose neighbours are in the catalogue, in their order."""

    def __init__(self, toolbox: Toolbox) -> None:
        self._toolbox, self._problem, self._scorer = toolbox, toolbox.problem, toolbox.problem.scorer
        self._catalogue: Catalogue | None = None
        self._grows = True
        # Threads on every back end, since the catalogue is too large to send.
        self._threads = Workers(self._problem.jobs)
        weakref.finalize(self, self._threads.close)

    def __call__(self, known: Sequence[Individual], children: list[Individual]) -> list[Individual]:
        """The families of the `known` individuals join the catalogue first."""
        scorer, turn, began = self._scorer, TURN.get(), self._scorer.requested
        catalogue = self._catalogue = self._catalogue or self._rebuilt()
        self._explore(
            catalogue, np.array([self._problem.constraints.required, *(one.parents for one in known)])
        )
        streams = new_streams(self._toolbox.rng, len(children))
        orders = new_orders(graphs_of(children), streams)
        if not all(choose_families(catalogue, order) for order in orders):
            return children  # A budget or a small cache left the catalogue incomplete.
        # To move at once is quick, which suits the first founders, but draws orders toward known families.
        if turn.children:
            self._grow(catalogue, orders)
        move = partial(_move_in_time, catalogue, turn, turn.left(scorer) / len(orders) - scorer.variables)
        scorer.charge(sum(self._threads.map(move, zip(orders, streams, strict=True))))
        self._grow(catalogue, orders)
        graphs = np.array([order.parents for order in orders])
        # A listed score lacks the trifle that breaks ties, so the catalogue's are not handed on.
        scorer.run(rescore, graphs, scores := np.full(graphs.shape[:2], np.nan))
        set_graphs(children, graphs, scores)
        for child in children:
            child.origin, child.work = child.genes, child.work + (scorer.requested - began) // len(children)
        return children

    def make_room(self) -> None:
        """Forget a catalogue that is full."""
        self._catalogue = self._catalogue or self._rebuilt()
        if not self._grows and self._toolbox.explored:
            self._catalogue = None
            self._toolbox.explored.clear()

    def _rebuilt(self) -> Catalogue:
        """This is not counted as work: it repeats what a checkpoint has counted, or reads a list."""
        problem, scorer, requested = self._problem, self._scorer, self._scorer.requested
        catalogue, listed = new_catalogue(problem.variables, problem.spare_megabytes), scorer.source.families
        self._grows = not listed
        if listed:
            enter_all(catalogue, neighbours(problem, _with_children(problem.constraints.required[None])))
            enter_all(catalogue, listed)
        in_turn(scorer, Turn(), partial(self._enter_neighbours, catalogue, list(self._toolbox.explored)))
        scorer.charge(requested - scorer.requested)
        return catalogue

    def _grow(self, catalogue: Catalogue, orders: Sequence[Order]) -> None:
        """Explore until the orders choose no new family."""
        while self._explore(catalogue, np.array([order.parents for order in orders])):
            for order in orders:
                choose_families(catalogue, order)

    def _explore(self, catalogue: Catalogue, graphs: Array) -> bool:
        explored = self._toolbox.explored
        new = [family for family in dict.fromkeys(as_bytes(_with_children(graphs))) if family not in explored]
        return self._enter_neighbours(catalogue, new)

    def _enter_neighbours(self, catalogue: Catalogue, new: list[bytes]) -> bool:
        problem, scorer, turn = self._problem, self._scorer, TURN.get()
        if not (new and self._grows):
            return False
        families = np.frombuffer(bytearray().join(new), np.uint64).reshape(len(new), -1)
        costs = exploring_cost(problem, families).cumsum()
        count = int(costs.searchsorted(turn.left(scorer) / 2, "right"))
        # Short tasks keep a run stoppable, and a few at a time keep their results small.
        size = max(scorer.scores_per_call * len(new) // (2 * int(costs[-1])), 1)
        timed = Turn(turn.budget._replace(local_scores=np.inf))
        tasks = [(timed, families[at : min(at + size, count)]) for at in range(0, count, size)]
        for first in range(0, len(tasks), _TASKS_AT_ONCE):
            some = tasks[first : first + _TASKS_AT_ONCE]
            outcomes = in_turns(self._toolbox.map, scorer, partial(_neighbours_in_time, problem), some)
            for (_, done), (found, _) in zip(some, outcomes, strict=True):
                if found is None:
                    return False
                self._toolbox.explored |= dict.fromkeys(as_bytes(done))
                if not enter_all(catalogue, found):
                    self._grows = False
                    return True
        return count > 0


def _with_children(graphs: Array) -> Array:
    """The graphs' families, as uint64 [family, (parent set..., child)]."""
    families = np.empty((*graphs.shape[:2], graphs.shape[2] + 1), np.uint64)
    families[..., :-1], families[..., -1] = graphs, np.arange(graphs.shape[1])
    return families.reshape(-1, families.shape[2])


def _neighbours_in_time(problem: Problem, families: Array) -> Families | None:
    return None if TURN.get().ended(problem.scorer) else neighbours(problem, families)


def _move_in_time(catalogue: Catalogue, turn: Turn, local_scores: float, task: tuple[Order, Array]) -> int:
    return 0 if turn.budget.ended(0) else move_variables(catalogue, *task, local_scores)
