"""The best distinct equivalence classes of a run."""

import math
from collections.abc import Sequence

from deap.tools import HallOfFame

from evo_bn.graph.pdag import class_of
from evo_bn.operators.core.individual import Individual
from evo_bn.operators.selection import keep_best


class BestClasses(HallOfFame):
    """A hall of fame that holds one individual per class: the best seen.

    With `canonical`, individuals of one class are known to have the same genes.
    """

    def __init__(self, maxsize: int = 10, canonical: bool = False) -> None:
        super().__init__(maxsize)
        self._canonical = canonical
        self._classes: dict[bytes, bytes] = {}  # by genes

    def update(self, population: Sequence[Individual]) -> None:
        bar = self._bar()
        hopefuls = [one for one in population if one.fitness.wvalues[0] > bar or not self.items]
        for hopeful in keep_best(hopefuls, (), len(hopefuls)):
            if self.items and hopeful.fitness.wvalues[0] <= self._bar():
                break
            if hopeful.genes not in self._classes:
                self._admit(hopeful)

    def restore(self, individuals: Sequence[Individual]) -> None:
        """Hold exactly these, which an earlier hall held in this order."""
        self.items = list(individuals)
        self.keys = [individual.fitness for individual in reversed(individuals)]
        self._classes = {individual.genes: self._class(individual) for individual in individuals}

    def _bar(self) -> float:
        return self.items[-1].fitness.wvalues[0] if len(self.items) == self.maxsize else -math.inf

    def _class(self, individual: Individual) -> bytes:
        if self._canonical:
            return individual.genes
        return b"".join(rows.tobytes() for rows in class_of(individual.parents))

    def _admit(self, newcomer: Individual) -> None:
        key, rival = self._class(newcomer), None
        if key in self._classes.values():
            rival = [self._classes[held.genes] for held in self.items].index(key)
        elif len(self) == self.maxsize:
            rival = len(self) - 1
        if rival is not None:
            if newcomer.fitness <= self[rival].fitness:
                return
            del self._classes[self[rival].genes]
            self.remove(rival)
        self._classes[newcomer.genes] = key
        self.insert(newcomer)
