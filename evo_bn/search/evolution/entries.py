"""The built-in toolbox entries. Each works on one individual, as DEAP expects.

Some offer a `batch` form, which is quicker and has the very same outcome.
"""

import math
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from deap.base import Toolbox

from evo_bn.kernels.jit import Array
from evo_bn.operators.core.individual import Individual, as_bytes, graphs_of, scores_of, set_graphs
from evo_bn.operators.core.problem import Problem
from evo_bn.operators.core.turn import TURN, Budget, Map, Turn, in_turns
from evo_bn.operators.initialisers import Initialiser
from evo_bn.operators.variation import Variation
from evo_bn.scores.engine.scorer import rescore

_TASK_SECONDS = 4e-4  # a batch is not split into tasks shorter than this
_MARGIN = 2  # a founder may cost so many times the dearest before it
_TASKS_PER_JOB = 4  # so that the workers finish together although tasks are uneven


class _Bound:
    """Like a partial, but another one does not absorb it."""

    def __init__(self, entry: partial[Any]) -> None:
        self.func, self.args, self.keywords = entry.func, entry.args, entry.keywords

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.func(*self.args, *arguments, **self.keywords | named)


def seal(toolbox: Toolbox) -> None:
    """DEAP hands an entry's bound arguments to its decorators, which should see only the documented ones."""
    entries = {name: entry for name, entry in vars(toolbox).items() if isinstance(entry, partial)}
    for name, entry in entries.items():
        if entry.args or entry.keywords:
            toolbox.register(name, _Bound(entry))
    toolbox.built_in = {name: getattr(toolbox, name).func for name in entries}


def is_built_in(toolbox: Toolbox, name: str) -> bool:
    return getattr(getattr(toolbox, name), "func", None) is toolbox.built_in[name]


def batch_form(toolbox: Toolbox, name: str) -> Callable[..., Any] | None:
    """None once a user has replaced or decorated the entry."""
    entry = getattr(toolbox, name)
    return getattr(getattr(entry, "func", entry), "batch", None)


def admit(problem: Problem, individuals: Sequence[Individual]) -> None:
    """Check the graphs that were assigned from outside, and put them in the problem's space."""
    token = problem.scorer.token
    for individual in individuals:
        if individual.shown is not None:
            individual.take_edits()
        if individual.scorer_token != token:  # new, or from a toolbox with another table or score
            individual.scores = np.full(individual.variables, np.nan).tobytes()
            individual.origin, individual.admitted, individual.scorer_token = individual.genes, False, token
        if not individual.admitted:
            parents = problem.in_space(given := individual.parents)
            if parents is None:
                individual.scorer_token = 0
                problem.check(given, "An individual's graph")
            elif parents.tobytes() != individual.genes:
                set_graphs([individual], parents[None])
            individual.admitted = True


def from_dag(problem: Problem, dag: Array) -> Individual:
    individual = Individual(dag)
    admit(problem, [individual])
    return individual


def _new_individual(problem: Problem, initialiser: Initialiser, seed: int) -> Individual:
    return from_dag(problem, initialiser.draw(problem, np.random.default_rng(seed)))


class Initialise:
    """A seed per individual, so that the workers can share a population."""

    def __init__(self, problem: Problem, initialiser: Initialiser, rng: np.random.Generator) -> None:
        self.scorer, self.rng, self.new = problem.scorer, rng, partial(_new_individual, problem, initialiser)

    def __call__(self) -> Individual:
        return self.new(self.rng.bit_generator.random_raw())

    def batch(self, count: int, turn: Turn, map: Map) -> list[tuple[Individual, int]]:
        seeds = self.rng.bit_generator.random_raw(count).tolist()
        return in_turns(map, self.scorer, self.new, [(turn, seed) for seed in seeds])


def found_population(toolbox: Toolbox, n: int) -> list[Individual]:
    """Fewer than `n`, if with their first scoring they would take more than half of a budget."""
    problem, batch = toolbox.problem, batch_form(toolbox, "individual")
    founders = [] if problem.start is None else [from_dag(problem, problem.start)][:n]
    left, dearest = TURN.get().left(problem.scorer) / 2, 0
    while len(founders) < n and (left > dearest or not founders):
        # The first one shows what they cost.
        count = int(min(n - len(founders), left / dearest if dearest else n if left == math.inf else 1)) or 1
        turn = Turn(Budget(left / count - problem.variables))
        if batch:
            outcomes = batch(count, turn, toolbox.map)
        else:
            outcomes = in_turns(map, problem.scorer, lambda _: toolbox.individual(), [(turn, None)] * count)
        founders += [founder for founder, _ in outcomes]
        costs = [work + problem.variables for _, work in outcomes]
        left, dearest = left - sum(costs), max(dearest, _MARGIN * max(costs))
    return founders


class Mutate:
    def __init__(self, variation: Variation) -> None:
        self.variation = variation

    def __call__(self, individual: Individual) -> tuple[Individual]:
        admit(self.variation.problem, [individual])
        self.batch([individual])
        return (individual,)

    def batch(self, individuals: Sequence[Individual]) -> None:
        self.variation.apply(individuals)


class Mate:
    def __init__(self, variation: Variation) -> None:
        self.variation = variation

    def __call__(self, first: Individual, second: Individual) -> tuple[Individual, Individual]:
        admit(self.variation.problem, pair := [first, second])
        crossed = 1 + self.variation.crosses_both
        self.batch(pair[:crossed], pair[::-1][:crossed])
        return first, second

    def batch(self, individuals: Sequence[Individual], mates: Sequence[Individual]) -> None:
        self.variation.apply(individuals, mates)


class Evaluate:
    """Scores the families that changed."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._seconds = np.inf  # that the last batch took, summed over its tasks

    def __call__(self, individual: Individual) -> tuple[float, ...]:
        admit(self.problem, [individual])
        return self.batch([individual], map)[0]

    def batch(self, individuals: Sequence[Individual], map: Map) -> list[tuple[float, ...]]:
        scores = scores_of(individuals)
        if math.isnan(sum(totals := scores.sum(axis=1).tolist())):
            scores = self._fill(graphs_of(individuals), scores, map)
            totals = scores.sum(axis=1).tolist()
            for individual, local in zip(individuals, as_bytes(scores), strict=True):
                individual.scores = local
        return list(zip(totals))

    def _fill(self, graphs: Array, scores: Array, map: Map) -> Array:
        jobs = self.problem.jobs
        pieces = int(min(self._seconds / _TASK_SECONDS, _TASKS_PER_JOB * jobs, len(graphs)))
        if jobs == 1 or pieces < 2:
            scores, self._seconds = _rescore(self.problem, (graphs, scores))
            return scores
        step = -(-len(graphs) // pieces)
        tasks = [(graphs[at : at + step], scores[at : at + step]) for at in range(0, len(graphs), step)]
        turns = [(Turn(), task) for task in tasks]
        outcomes = in_turns(map, self.problem.scorer, partial(_rescore, self.problem), turns)
        parts, seconds = zip(*(outcome for outcome, _ in outcomes), strict=True)
        self._seconds = sum(seconds)
        return np.concatenate(parts)


def _rescore(problem: Problem, task: tuple[Array, Array]) -> tuple[Array, float]:
    graphs, scores = task
    started = time.perf_counter()
    problem.scorer.run(rescore, graphs, scores)
    return scores, time.perf_counter() - started
