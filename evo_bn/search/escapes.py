"""What a memetic search does when it stalls: it anneals or starts afresh, and then rejoins its best.

Annealing crosses many low barriers, and a fresh start finds other orders of the best connected variables.
Which of them pays differs from table to table. All state is read from the history, so a run can be resumed.
"""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
from deap.base import Toolbox

from evo_bn.operators.crossovers import Graft
from evo_bn.operators.individual import Individual, fitness_of, graphs_of, scores_of, set_graphs
from evo_bn.operators.selection import keep_best
from evo_bn.search.snapshot import Row

Escape = Literal["anneal", "restart"]
Survive = Callable[[Sequence[Individual], Sequence[Individual]], list[Individual]]

# In children per arc of the best network, which has at least `_FEWEST_ARCS` for this purpose.
_STALL, _RIVALS_STALL, _ANNEALING = 0.6, 0.3, 3.0
_FEWEST_ARCS = 100
_HOTTEST = 2.5  # the first temperature, in median losses of a child
_GRAFTS = 24


class Escapes:
    def __init__(self, toolbox: Toolbox, kinds: Sequence[Escape], brood: int) -> None:
        self._toolbox, self._kinds, self._brood = toolbox, kinds, brood
        self.heat = 0.0  # falls from 1 to 0 while annealing

    def immigrants(self, population: list[Individual], history: Sequence[Row]) -> list[Individual] | None:
        """Begin, continue or end an escape. None if the generation is an ordinary one."""
        toolbox = self._toolbox
        (leader,), champion = keep_best(population, (), 1), toolbox.hall[0]
        arcs = max(int(np.bitwise_count(champion.parents).sum()), _FEWEST_ARCS)
        self.heat = max(history[-1]["heat"] - self._brood / (_ANNEALING * arcs), 0.0)
        if self.heat:
            return []
        stalled = _children_without_change(history) / arcs
        if leader.fitness < champion.fitness and stalled >= _RIVALS_STALL:
            return self._reunion(champion, leader)
        if stalled < _STALL or not self._kinds:
            return None
        begun = sum(row["restarted"] or row["heat"] == 1 for row in history[1:])
        if self._kinds[begun % len(self._kinds)] == "anneal":
            population[:], self.heat = [leader], 1.0
            return []
        population.clear()
        return [toolbox.individual()]

    def survive(
        self, usual: Survive, population: Sequence[Individual], children: Sequence[Individual]
    ) -> list[Individual]:
        return [self._wander(population[0], children)] if self.heat else usual(population, children)

    def _wander(self, walker: Individual, children: Sequence[Individual]) -> Individual:
        """Take over each child's changes by Metropolis's rule, unless they clash with a better child's."""
        toolbox, children = self._toolbox, keep_best(children, (), len(children))
        losses = walker.fitness.wvalues[0] - fitness_of(children)
        temperature = _HOTTEST * self.heat * np.median(losses[losses > 0]) if (losses > 0).any() else 0.0
        accepted = losses <= temperature * toolbox.rng.exponential(size=len(losses))
        start, dag, (local,) = walker.parents, walker.parents, scores_of([walker])
        for graph, scores in zip(graphs_of(children)[accepted], scores_of(children)[accepted], strict=True):
            changed = (graph != start).any(axis=1)
            trial = np.where(changed[:, None], graph, dag)
            if changed.any() and (dag == start)[changed].all() and toolbox.problem.is_dag(trial):
                dag, local = trial, np.where(changed, scores, local)
        moved = toolbox.clone(walker)
        set_graphs([moved], dag[None], local[None])
        moved.fitness.values = toolbox.evaluate(moved)
        return moved

    def _reunion(self, champion: Individual, rival: Individual) -> list[Individual]:
        """The run's best individual, and its crosses with the end of an escape that fell short of it."""
        toolbox = self._toolbox
        children = [toolbox.clone(champion) for _ in range(_GRAFTS)]
        graphs = graphs_of(children)
        Graft().attempt(toolbox.problem, graphs, graphs_of([rival] * _GRAFTS), toolbox.rng)
        # As the rival's child, the champion gets the places in which the rival is better.
        adopted = toolbox.clone(rival)
        set_graphs([*children, adopted], np.concatenate([graphs, graphs_of([champion])]))
        return [*children, adopted, toolbox.clone(champion)]


def _children_without_change(history: Sequence[Row]) -> int:
    """Since the population's best score last changed, or an escape left it there."""
    at = len(history) - 1
    while at and history[at - 1]["leader"] == (row := history[at])["leader"]:
        if row["restarted"] or row["heat"]:
            break
        at -= 1
    return history[-1]["children"] - history[at]["children"]
