"""The one evolutionary loop. It calls only what the toolbox holds."""

import math
from collections.abc import Sequence

import numpy as np
from deap.base import Toolbox

from evo_bn.errors import InputError
from evo_bn.operators.core.individual import Individual, scores_of
from evo_bn.operators.core.problem import Problem
from evo_bn.search.evolution.entries import admit, batch_form
from evo_bn.search.evolution.hall import BestClasses
from evo_bn.search.evolution.snapshot import Snapshot
from evo_bn.search.monitor import Monitor


class Engine:
    """Takes steps until its monitor stops it. Between two steps it can be saved and restored."""

    def __init__(self, problem: Problem, monitor: Monitor) -> None:
        self.problem, self.monitor = problem, monitor
        self.hall = BestClasses(canonical=problem.classes)

    def run(self) -> None:
        monitor, checkpoint = self.monitor, self.monitor.checkpoint
        if checkpoint and checkpoint.stored and checkpoint.stored["snapshots"]:
            monitor.resume(checkpoint.stored["history"])
            self.restore([Snapshot.from_json(part, self.problem) for part in checkpoint.stored["snapshots"]])
            checkpoint.offer(self.snapshots(), monitor.logbook)
        while not self.hall or not monitor.stopped():
            self.step()
            # A step that was stopped may have been cut short, so a resumed run takes it again.
            if checkpoint and not monitor.stopped():
                checkpoint.offer(self.snapshots(), monitor.logbook)

    def step(self) -> None:
        raise NotImplementedError

    def close(self) -> None:
        """Free what is held."""

    def snapshots(self) -> list[Snapshot]:
        """One for each population."""
        raise NotImplementedError

    def restore(self, snapshots: Sequence[Snapshot]) -> None:
        raise NotImplementedError


class Evolution(Engine):
    """A population, and the best distinct classes that it has held."""

    def __init__(self, toolbox: Toolbox, monitor: Monitor) -> None:
        super().__init__(toolbox.problem, monitor)
        self.toolbox, toolbox.hall, toolbox.elders = toolbox, self.hall, []
        self.population: list[Individual] = []

    def step(self) -> None:
        toolbox = self.toolbox
        children = toolbox.immigrants(self.population, self.monitor)
        immigrants, restarted = len(children), not self.population
        if not immigrants:
            children = self._vary(toolbox.brood(self.population, self.monitor))
            self.monitor.children += len(children)
        admit(self.problem, children)
        children = self._evaluate(self._improve(children))
        self.population = toolbox.survive(self.population, toolbox.deduplicate(self.population, children))
        self._record(children, immigrants=immigrants, restarted=int(restarted))
        if (reason := toolbox.finished(self.monitor)) and not self.monitor.stopped():
            self.monitor.stop(reason)

    def snapshots(self) -> list[Snapshot]:
        toolbox = self.toolbox
        state = {name: values.copy() for name, values in toolbox.variation.state.items()}
        rng = toolbox.rng.bit_generator.state
        return [Snapshot(self.population[:], self.hall.items[:], rng, state, toolbox.elders[:])]

    def restore(self, snapshots: Sequence[Snapshot]) -> None:
        (snapshot,) = snapshots
        self.population, self.toolbox.elders = list(snapshot.population), list(snapshot.elders)
        self.hall.restore(snapshot.hall)
        self.toolbox.rng.bit_generator.state = snapshot.rng
        self.toolbox.variation.state |= {name: kept.copy() for name, kept in snapshot.distribution.items()}

    def close(self) -> None:
        # Entries that refer to their toolbox would keep the table and the cache until a full collection.
        vars(self.toolbox).clear()

    def _vary(self, count: int) -> list[Individual]:
        toolbox = self.toolbox
        children = list(map(toolbox.clone, toolbox.select(self.population, count)))
        crossed = toolbox.crossovers(count) if len(self.population) > 1 else 0
        return self._mate(children[:crossed]) + self._mutate(children[crossed:])

    def _mate(self, children: list[Individual]) -> list[Individual]:
        if not children:
            return children
        toolbox = self.toolbox
        mates = toolbox.select_mates(self.population, children)
        if batch := batch_form(toolbox, "mate"):
            batch(children, mates)
            return children
        return [
            toolbox.mate(child, toolbox.clone(mate))[0] for child, mate in zip(children, mates, strict=True)
        ]

    def _mutate(self, children: list[Individual]) -> list[Individual]:
        if children and (batch := batch_form(self.toolbox, "mutate")):
            batch(children)
            return children
        return [self.toolbox.mutate(child)[0] for child in children]

    def _improve(self, children: list[Individual]) -> list[Individual]:
        toolbox = self.toolbox
        if not hasattr(toolbox, "improve"):
            return children
        if batch := batch_form(toolbox, "improve"):
            return batch(children, toolbox.map, self.monitor)
        children = list(toolbox.map(toolbox.improve, children))
        admit(self.problem, children)
        return children

    def _evaluate(self, children: list[Individual]) -> list[Individual]:
        toolbox = self.toolbox
        changed = np.isnan(scores_of(children)).sum(axis=1).tolist()
        if batch := batch_form(toolbox, "evaluate"):
            fitnesses = batch(children, toolbox.map)
        else:
            fitnesses = map(_checked, toolbox.map(toolbox.evaluate, children))
        work = 0
        for child, fitness, families in zip(children, fitnesses, changed, strict=True):
            child.fitness.wvalues = fitness  # the weight is 1
            child.work += families
            work += child.work
        self.monitor.local_scores += work
        return children

    def _record(self, children: Sequence[Individual], **columns: int) -> None:
        self.hall.update(children)
        population = self.population
        scores = [individual.fitness.wvalues[0] for individual in population]
        alive = {"leader": max(scores), "mean": math.fsum(scores) / len(scores)}
        operators = self.toolbox.adapt(children, population)
        self.monitor.record(self.hall[0].fitness.wvalues[0], **alive, **columns, **operators)


def _checked(fitness: Sequence[float]) -> tuple[float]:
    if np.shape(fitness) != (1,) or math.isnan(fitness[0]):
        raise InputError(f"`evaluate` must return a tuple of one number, not {fitness!r}.")
    return (float(fitness[0]),)
