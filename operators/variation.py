"""Draw an operator for each child and apply it, again and again until it gives a valid move."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from evo_bn.errors import unknown
from evo_bn.kernels.bits import to_flags, to_rows
from evo_bn.kernels.chance import new_streams
from evo_bn.kernels.jit import Array
from evo_bn.operators.core.individual import Individual, graphs_of, set_graphs
from evo_bn.operators.core.operator import IN_PYTHON, NO_ENTRY_POINT, VALID, Operator, screen
from evo_bn.operators.core.problem import Problem
from evo_bn.operators.core.turn import TURN
from evo_bn.operators.distributions import Adaptive, Distribution, Uniform
from evo_bn.operators.mutation.compiled import MOST_DRAWS, NONE_LEFT, mutate, new_mutator
from evo_bn.operators.registry import OPERATORS


class Variation:
    """A run's operators by name, their distribution, and this generation's tally of attempts."""

    def __init__(
        self,
        problem: Problem,
        operators: dict[str, Operator],
        distribution: Distribution,
        rng: np.random.Generator,
    ) -> None:
        self.problem, self.distribution, self.rng = problem, distribution, rng
        self._lots = rng  # for a distribution that draws
        self.crosses_both = True  # whether `mate` changes its second individual too
        self.names, self.operators = list(operators), list(operators.values())
        self.recombines = np.array([operator.recombines for operator in self.operators])
        if isinstance(distribution, Adaptive):
            for name in sorted(distribution.prior.keys() - {*operators, *OPERATORS.names()}):
                raise unknown("operator in the prior", name, operators)
        self.state = distribution.begin(self.names)
        if distribution.recall:
            self.state["familiar"] = np.zeros((problem.variables, problem.variables))
        self._mutator = new_mutator(problem.variables, self.operators, distribution.recall)
        self._eligible = 1.0 - self.recombines, 1.0 * self.recombines  # to mutate, and to cross
        self._crosses = bool(self.recombines.any())
        self._in_python = np.flatnonzero(self._mutator.codes == IN_PYTHON).tolist()
        self._columns = [
            f"{what}_{name}" for what in ("weight", "validity", "success") for name in self.names
        ]

    def apply(self, children: Sequence[Individual], mates: Sequence[Individual] | None = None) -> None:
        """Mutate the children in place or, given mates, cross them."""
        if mates is not None and not self._crosses:
            self._spare_crossover.apply(children, mates)
            for child in children:
                child.operator = None
            return
        for child, mate in zip(children, mates or (), strict=False):
            # A crossover earns no credit for handing on what the better parent had.
            child.origin_fitness = max(child.origin_fitness, *mate.fitness.wvalues, -math.inf)
        weights = self.distribution.for_children(self.state, children, self._lots)
        weights = (weights * self._eligible[mates is not None]).reshape(len(children), len(self.operators))
        graphs, streams = graphs_of(children), new_streams(self.rng, len(children))
        others = graphs if mates is None else graphs_of(mates)
        made_by = self._draw(graphs, weights, streams)
        for row, (child, index) in enumerate(zip(children, made_by, strict=True)):
            if index in self._in_python:
                own = slice(row, row + 1)
                index = self._finish(child, index, graphs[own], others[own], weights[own], streams[own])
            child.operator = None if index == NONE_LEFT else index
        set_graphs(children, graphs)

    def begin_generation(self) -> None:
        """Children take one number each from `rng`, so that a batch equals so many single calls."""
        if type(self.distribution).for_children is not Distribution.for_children:
            self._lots = np.random.default_rng(self.rng.bit_generator.random_raw())

    def crossover_share(self) -> float:
        return float(self.state["weights"] @ self.recombines) if self._crosses else 0.0

    def adapt(self, children: Sequence[Individual], population: Sequence[Individual]) -> dict[str, float]:
        """Credit the operators for a generation, and return its columns for the history."""
        alive = set(map(id, population))
        made, survived, successes = [], [], [0] * len(self.names)
        for child in children:
            if child.operator is not None:
                made.append(child)
                survived.append(lives := id(child) in alive)
                successes[child.operator] += lives
        _, invalid, valid = self._mutator.outcomes.T.tolist()
        self._mutator.outcomes.fill(0)
        values = self.state["weights"].tolist()
        values += [
            good / (good + bad) if good + bad else math.nan for good, bad in zip(valid, invalid, strict=True)
        ]
        values += [lived / good if good else math.nan for lived, good in zip(successes, valid, strict=True)]
        if made:
            self.distribution.update(self.state, made, np.array(survived))
        if self.distribution.recall:
            arcs = to_flags(np.bitwise_or.reduce(graphs_of(population)), self.problem.variables)
            self.state["familiar"][arcs | arcs.T] = 1
        return dict(zip(self._columns, values, strict=True))

    def _draw(self, graphs: Array, weights: Array, streams: Array) -> list[int]:
        """Each graph's operator, which has been applied unless it is in Python."""
        if self.distribution.recall:
            self._mutator.pairs.familiar[:] = to_rows(self.state["familiar"] > 0)
        drawn = np.empty(len(graphs), np.int64)
        mutate(self.problem.space, self._mutator, graphs, weights, streams, drawn)
        return drawn.tolist()

    def _finish(
        self, child: Individual, index: int, graph: Array, mate: Array, weights: Array, stream: Array
    ) -> int:
        """Apply an operator in Python to a batch of one. If it fails, draw again. Returns the last drawn."""
        rng, scorer = np.random.default_rng(stream.item()), self.problem.scorer
        for _ in range(MOST_DRAWS):
            if TURN.get().left(scorer) <= 0:
                break
            operator, edited, before = self.operators[index], graph.copy(), scorer.requested
            outcomes = operator.attempt(self.problem, edited, mate.copy(), rng)
            if not operator.attempt.__module__.startswith("evo_bn."):
                outcomes = screen(self.problem, graph, edited, np.array(outcomes))
            child.work += scorer.requested - before
            self._mutator.outcomes[index, outcomes[0]] += 1
            if outcomes[0] == VALID:
                graph[:] = edited
                return index
            weights[0, index] *= outcomes[0] != NO_ENTRY_POINT
            if (index := self._draw(graph, weights, stream)[0]) not in self._in_python:
                return index
        return NONE_LEFT

    @cached_property
    def _spare_crossover(self) -> Variation:
        """Serves `mate` when no crossover is among the operators."""
        return Variation(self.problem, {"relink": OPERATORS.make("relink")}, Uniform(), self.rng)
