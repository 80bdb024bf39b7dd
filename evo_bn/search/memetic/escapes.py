"""What a memetic search does when it stalls: it anneals, crosses the result with its best, and starts afresh.

Annealing crosses many low barriers, and a fresh start finds other orders of the best connected variables.
Good networks from different starts are each better in some region, which a graft can carry over.
All state is in the history and the toolbox's `elders`, so a run can be resumed.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from deap.base import Toolbox

from evo_bn.operators.core.individual import Individual, fitness_of, graphs_of, scores_of, set_graphs
from evo_bn.operators.crossover.dags import Graft
from evo_bn.operators.selection import keep_best, keep_distinct
from evo_bn.search.evolution.snapshot import Row
from evo_bn.search.memetic.order_tasks import reordered
from evo_bn.search.monitor import Monitor

Escape = Literal["anneal", "reorder", "restart"]

# In children per arc of the best network, which has at least `_FEWEST_ARCS` for this purpose.
_STALL, _ANNEALING, _GRAFTS = 0.3, 2.0, 0.25
_FEWEST_ARCS = 100
_HOTTEST = 2.5  # the first temperature, in median losses of a child
_ELDERS = 3
_ROWS_TO_ESCAPE = 100  # of toggles: with less of a budget left, no escape begins
# Reordering may take so many times the last round's work, and this share of the work that is left.
_ROUNDS_TO_REORDER, _SHARE_TO_REORDER = 2.0, 0.25
# On a list of scores, nothing is left to count, and the search over orders sees every family at once.
WORK_ON_LISTS, _SHARE_ON_LISTS = 6e7, 0.9


class Escapes:
    def __init__(self, toolbox: Toolbox, kinds: Sequence[Escape], brood: int) -> None:
        self._toolbox, self._kinds, self._brood = toolbox, kinds, brood
        self._status = toolbox.status  # its "heat" falls from 1 to 0 while annealing

    def immigrants(
        self, population: list[Individual], monitor: Monitor, work_left: float
    ) -> list[Individual] | None:
        """Begin, continue or end an escape. None if the generation is an ordinary one."""
        toolbox, kinds, history = self._toolbox, self._kinds, monitor.logbook
        (leader,), champion = keep_best(population, (), 1), toolbox.hall[0]
        arcs = max(int(np.bitwise_count(champion.parents).sum()), _FEWEST_ARCS)
        self._status["heat"] = max(history[-1]["heat"] - self._brood / (_ANNEALING * arcs), 0.0)
        if self._status["heat"]:
            return []
        affordable = monitor.budget.local_scores >= _ROWS_TO_ESCAPE * toolbox.problem.variables
        if not kinds or not affordable or _children_without_change(history) < _STALL * arcs:
            return None
        last = next(filter(None, map(_event, reversed(history))))
        donors = [one for one in (*toolbox.elders, leader) if one.fitness < champion.fitness]
        anneals_first = last == "restart" and "anneal" in kinds
        if donors and last != "reunion" and not anneals_first:
            toolbox.elders = keep_distinct((), donors, _ELDERS)
            return self._reunion(champion, donors, int(_GRAFTS * arcs))
        if anneals_first or set(kinds) == {"anneal"}:
            population[:], self._status["heat"] = [leader], 1.0
            return []
        toolbox.elders = [*toolbox.elders[:_ELDERS], champion]
        population.clear()
        return self._founders(monitor, work_left)

    def _founders(self, monitor: Monitor, work_left: float) -> list[Individual]:
        founders = [self._toolbox.individual()] if "restart" in self._kinds else []
        if "reorder" in self._kinds:
            start = next(row for row in reversed(monitor.logbook) if row["restarted"])
            work = _ROUNDS_TO_REORDER * (monitor.local_scores - start["local_scores"])
            share = _SHARE_TO_REORDER
            if self._toolbox.problem.scorer.source.families:
                work, share = max(work, WORK_ON_LISTS), _SHARE_ON_LISTS
            founders += reordered(self._toolbox, monitor, min(work, share * work_left))
        return founders

    def anneal(self, population: Sequence[Individual], children: Sequence[Individual]) -> list[Individual]:
        """Take over each child's changes by Metropolis's rule, unless they clash with a better child's."""
        toolbox, (walker, *_), heat = self._toolbox, population, self._status["heat"]
        if not (children := keep_best(children, (), len(children))):
            return [walker]
        losses = walker.fitness.wvalues[0] - fitness_of(children)
        temperature = _HOTTEST * heat * np.median(losses[losses > 0]) if (losses > 0).any() else 0.0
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
        return [moved]

    def _reunion(self, champion: Individual, donors: Sequence[Individual], grafts: int) -> list[Individual]:
        """The run's best individual, and its crosses with the ends of escapes that fell short of it."""
        toolbox = self._toolbox
        children = [toolbox.clone(champion) for _ in range(grafts)]
        graphs = graphs_of(children)
        Graft().attempt(toolbox.problem, graphs, np.resize(graphs_of(donors), graphs.shape), toolbox.rng)
        # As a donor's child, the champion gets the places in which that donor is better.
        adopted = [toolbox.clone(donor) for donor in donors]
        set_graphs([*children, *adopted], np.concatenate([graphs, graphs_of([champion] * len(adopted))]))
        return [*children, *adopted, toolbox.clone(champion)]


def _event(row: Row) -> Literal["anneal", "reunion", "restart"] | None:
    if row["restarted"]:
        return "restart"
    return "anneal" if row["heat"] else "reunion" if row["immigrants"] > 1 else None


def _children_without_change(history: Sequence[Row]) -> int:
    """Since the population's best score last changed, or an escape left it there."""
    at = len(history) - 1
    while at and history[at - 1]["leader"] == history[at]["leader"] and not _event(history[at]):
        at -= 1
    return history[-1]["children"] - history[at]["children"]
