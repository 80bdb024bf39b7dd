"""Populations that evolve apart, each a task for the workers, and pass their best round a ring."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from evo_bn.operators.core.individual import Individual
from evo_bn.operators.core.problem import Problem
from evo_bn.operators.selection import keep_best
from evo_bn.search.algorithm import Map
from evo_bn.search.evolution.hall import BestClasses
from evo_bn.search.evolution.loop import Engine, Evolution
from evo_bn.search.evolution.snapshot import Row, Snapshot
from evo_bn.search.monitor import Monitor

if TYPE_CHECKING:
    from evo_bn.search.evolution.evolutionary import Evolutionary

# What an island keeps of its history, for its rules on restarting and stopping.
_OWN_COLUMNS = (
    *("generation", "best", "children", "local_scores", "seconds"),
    *("leader", "mean", "immigrants", "restarted", "heat"),
)


@dataclass(frozen=True)
class _Epoch:
    """One island's generations between two migrations."""

    island: Snapshot
    migrants: Sequence[Individual]
    deadline: float | None  # by the wall clock, as the task may wait for a worker
    target_score: float | None
    max_local_scores: int | None


class Islands(Engine):
    def __init__(
        self,
        algorithm: "Evolutionary",
        problem: Problem,
        monitor: Monitor,
        rng: np.random.Generator,
        map: Map,
    ) -> None:
        super().__init__(algorithm.prepare(problem), monitor)
        self._migrants, self._map = algorithm.migrants, map
        self._earlier_work = monitor.local_scores  # of structural EM
        self._live = partial(_live, algorithm.on_island(problem.islands), replace(problem, jobs=1))
        self._islands = [Snapshot((), (), own.bit_generator.state, {}) for own in rng.spawn(problem.islands)]

    def snapshots(self) -> list[Snapshot]:
        return list(self._islands)

    def restore(self, snapshots: Sequence[Snapshot]) -> None:
        self._islands = list(snapshots)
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
        monitor, island = self.monitor, self._islands[index]
        budget = monitor.max_local_scores
        if budget is not None:
            spent = island.history[-1]["local_scores"] if island.history else 0
            budget = spent + math.ceil(monitor.local_scores_left / sharers)
        migrants = keep_best(self._islands[index - 1].population, (), self._migrants)
        return _Epoch(island, migrants, monitor.deadline, monitor.target_score, budget)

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


def _live(algorithm: "Evolutionary", problem: Problem, epoch: _Epoch) -> tuple[Snapshot, Sequence[Row]]:
    """The island after the epoch, and the full rows of its new generations."""
    island, monitor = epoch.island, Monitor(None, epoch.target_score, epoch.max_local_scores)
    monitor.resume(island.history)
    if epoch.deadline is not None:
        monitor.time_limit = monitor.seconds + epoch.deadline - time.time()
    toolbox = algorithm.toolbox(problem, np.random.default_rng(0))
    evolution = Evolution(toolbox, monitor)
    evolution.restore([island])
    if newcomers := [migrant for migrant in epoch.migrants if migrant not in island.population]:
        evolution.population = toolbox.survive(evolution.population, newcomers)
    for _ in range(algorithm.migration_interval):
        evolution.step()
        if monitor.stopped():
            break
    rows = monitor.logbook[len(island.history) :]
    history = [*island.history, *({name: row[name] for name in row if name in _OWN_COLUMNS} for row in rows)]
    # An island that has spent its share of the budget gets a new one if others leave some.
    reason = None if monitor.stop_reason == "max_local_scores" else monitor.stop_reason
    island = replace(evolution.snapshots()[0], history=history, stop_reason=reason)
    evolution.close()
    return island, rows


def _mean(values: Sequence[float]) -> float:
    known = [value for value in values if not math.isnan(value)]
    return sum(known) / len(known) if known else math.nan
