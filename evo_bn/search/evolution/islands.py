"""Populations that evolve apart, each a task for the workers, and pass their best round a ring."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from deap.base import Toolbox

from evo_bn.operators.core.individual import Individual
from evo_bn.operators.core.problem import Problem
from evo_bn.operators.core.turn import Budget, Map
from evo_bn.operators.selection import keep_best
from evo_bn.search.evolution.hall import BestClasses
from evo_bn.search.evolution.loop import Engine, Evolution
from evo_bn.search.evolution.snapshot import Row, Snapshot
from evo_bn.search.monitor import Monitor

NewToolbox = Callable[[np.random.Generator], Toolbox]
# What an island keeps of its history, for its rules on restarting and stopping.
_OWN_COLUMNS = (
    *("generation", "best", "children", "local_scores", "seconds"),
    *("leader", "mean", "immigrants", "restarted"),
)


@dataclass(frozen=True)
class _Epoch:
    """One island's generations between two migrations."""

    island: Snapshot
    migrants: Sequence[Individual]
    generations: int
    budget: Budget


class Islands(Engine):
    """`new_toolbox` is called on a worker, for each epoch."""

    def __init__(
        self,
        new_toolbox: NewToolbox,
        problem: Problem,
        monitor: Monitor,
        rng: np.random.Generator,
        map: Map,
        migration: tuple[int, int],
    ) -> None:
        super().__init__(problem, monitor)
        self._live, self._map, (self._interval, self._migrants) = partial(_live, new_toolbox), map, migration
        self._earlier_work = monitor.local_scores  # of structural EM
        self._islands = [Snapshot((), (), own.bit_generator.state, {}) for own in rng.spawn(problem.islands)]

    def snapshots(self) -> list[Snapshot]:
        return list(self._islands)

    def restore(self, snapshots: Sequence[Snapshot]) -> None:
        self._islands = list(snapshots)
        self.population = [individual for island in snapshots for individual in island.population]
        self.hall = BestClasses(canonical=self.problem.classes)
        self.hall.update([individual for island in snapshots for individual in island.hall])

    def step(self) -> None:
        islands = self.snapshots()
        active = [index for index, island in enumerate(islands) if not island.stop_reason]
        outcomes = self._map(self._live, [self._epoch(index, len(active)) for index in active])
        new_rows: list[Sequence[Row]] = [()] * len(islands)
        for index, (island, rows) in zip(active, outcomes, strict=True):
            islands[index], new_rows[index] = island, rows
        self._record(new_rows)
        self.restore(islands)
        if all(island.stop_reason for island in islands) and not self.monitor.stopped():
            self.monitor.stop(str(islands[active[-1]].stop_reason))

    def _epoch(self, index: int, sharers: int) -> _Epoch:
        migrants = keep_best(self._islands[index - 1].population, (), self._migrants)
        return _Epoch(self._islands[index], migrants, self._interval, self.monitor.budget.split(sharers))

    def _record(self, new_rows: Sequence[Sequence[Row]]) -> None:
        """A row per generation: the best of all islands, their summed work, and the mean of the rest."""
        monitor = self.monitor
        latest = [island.history[-1] if island.history else {} for island in self._islands]
        for at in range(max(map(len, new_rows))):
            rows = [own[at] for own in new_rows if at < len(own)]
            latest = [own[at] if at < len(own) else last for own, last in zip(new_rows, latest, strict=True)]
            monitor.children = sum(row["children"] for row in latest)
            monitor.local_scores = self._earlier_work + sum(row["local_scores"] for row in latest)
            monitor.record(
                max(row["best"] for row in latest),
                leader=max(row["leader"] for row in latest),
                mean=_mean([row["mean"] for row in latest]),
                immigrants=sum(row["immigrants"] for row in rows),
                restarted=sum(row["restarted"] for row in rows),
                **{name: _mean([row[name] for row in rows]) for name in rows[0] if name not in _OWN_COLUMNS},
            )


def _live(new_toolbox: NewToolbox, epoch: _Epoch) -> tuple[Snapshot, Sequence[Row]]:
    """The island after the epoch, and the full rows of its new generations."""
    island, monitor, toolbox = epoch.island, Monitor(), new_toolbox(np.random.default_rng(0))
    monitor.resume(island.history)
    monitor.budget = epoch.budget
    evolution = Evolution(toolbox, monitor)
    evolution.restore([island])
    evolution.welcome(epoch.migrants)
    for _ in range(epoch.generations):
        evolution.step()
        if monitor.stopped():
            break
    rows = monitor.logbook[len(island.history) :]
    history = [*island.history, *({name: row[name] for name in row if name in _OWN_COLUMNS} for row in rows)]
    # An island that has spent its share of the budget gets a new one if others leave some.
    reason = None if monitor.stop_reason == "max_local_scores" else monitor.stop_reason
    island = replace(evolution.snapshots()[0], explored=(), history=history, stop_reason=reason)
    evolution.close()
    return island, rows


def _mean(values: Sequence[float]) -> float:
    known = [value for value in values if not math.isnan(value)]
    return sum(known) / len(known) if known else math.nan
