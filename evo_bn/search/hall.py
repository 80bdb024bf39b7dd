"""The best distinct equivalence classes of a run."""

from collections.abc import Sequence

import numpy as np
from deap.tools import HallOfFame

from evo_bn.graph.pdag import class_of
from evo_bn.operators.individual import Individual, fitness_of


class BestClasses(HallOfFame):
    """A hall of fame that holds one individual per class: the best seen."""

    def __init__(self, maxsize: int = 10) -> None:
        super().__init__(maxsize)
        self._classes: dict[bytes, bytes] = {}  # by genes

    def update(self, population: Sequence[Individual]) -> None:
        fitness = fitness_of(population)
        for index in np.argsort(-fitness, kind="stable").tolist():
            if len(self) == self.maxsize and fitness[index] <= self[-1].fitness.wvalues[0]:
                break
            if population[index].genes not in self._classes:
                self._admit(population[index])

    def _admit(self, newcomer: Individual) -> None:
        key = b"".join(rows.tobytes() for rows in class_of(newcomer.parents))
        rival = next((at for at, held in enumerate(self.items) if self._classes[held.genes] == key), None)
        if rival is None and len(self) == self.maxsize:
            rival = len(self) - 1
        if rival is not None:
            if newcomer.fitness <= self[rival].fitness:
                return
            del self._classes[self[rival].genes]
            self.remove(rival)
        self._classes[newcomer.genes] = key
        self.insert(newcomer)
