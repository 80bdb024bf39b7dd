"""The one evolutionary loop. It calls only what the toolbox holds."""

from collections.abc import Sequence

import numpy as np
from deap.base import Toolbox

from evo_bn.operators.individual import Individual, fitness_of, scores_of
from evo_bn.search.entries import batch_form
from evo_bn.search.hall import BestClasses
from evo_bn.search.monitor import Monitor


class Evolution:
    """A population, and the best distinct classes that it has held."""

    def __init__(self, toolbox: Toolbox, monitor: Monitor) -> None:
        self.toolbox, self.monitor = toolbox, monitor
        self.population: list[Individual] = []
        self.hall = BestClasses()

    def run(self) -> None:
        while not self.population or not self.monitor.stopped():
            self.step()

    def step(self) -> None:
        toolbox = self.toolbox
        children = toolbox.immigrants(self.population, self.monitor)
        if not children:
            children = self._vary(toolbox.brood(self.population))
            self.monitor.children += len(children)
        children = self._evaluate(self._improve(children))
        self.population = toolbox.survive(self.population, children)
        self._record(children)
        if reason := toolbox.finished(self.monitor):
            self.monitor.stopped()
            self.monitor.stop(reason)

    def _vary(self, count: int) -> list[Individual]:
        toolbox = self.toolbox
        children = [toolbox.clone(parent) for parent in toolbox.select(self.population, count)]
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
        return list(toolbox.map(toolbox.improve, children))

    def _evaluate(self, children: list[Individual]) -> list[Individual]:
        toolbox = self.toolbox
        changed = np.isnan(scores_of(children)).sum(axis=1).tolist()
        batch = batch_form(toolbox, "evaluate")
        fitnesses = batch(children, toolbox.map) if batch else toolbox.map(toolbox.evaluate, children)
        for child, fitness, families in zip(children, fitnesses, changed, strict=True):
            child.fitness.wvalues = tuple(fitness)  # the weight is 1
            child.work += families
        self.monitor.local_scores += sum(child.work for child in children)
        return children

    def _record(self, children: Sequence[Individual]) -> None:
        self.hall.update(children)
        fitness = fitness_of(self.population)
        operators = self.toolbox.adapt(children, self.population)
        self.monitor.record(self.hall[0].fitness.wvalues[0], mean=float(fitness.mean()), **operators)
