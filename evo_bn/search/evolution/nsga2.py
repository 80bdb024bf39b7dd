"""Score against the number of arcs: NSGA-II (Deb et al. 2002), with climbs under random charges per arc."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, Self

import numpy as np
from deap.base import Toolbox
from pydantic import Field, PositiveInt

from evo_bn.kernels.jit import Array
from evo_bn.operators.core.individual import Individual, graphs_of, set_graphs
from evo_bn.operators.core.problem import Problem
from evo_bn.operators.core.turn import TURN, Map, in_turn
from evo_bn.operators.local_search.climbing.improve import climbed
from evo_bn.operators.local_search.climbing.state import THOROUGH
from evo_bn.operators.mutation.pruning import arc_worths
from evo_bn.operators.registry import CHICKERING, AnyDistribution, AnyInitialiser, AnyOperator
from evo_bn.operators.selection import fronts_of, tournament_by_place
from evo_bn.scores.engine.local import toggle_scores
from evo_bn.scores.engine.scorer import Scorer
from evo_bn.scores.surcharged import Surcharged
from evo_bn.search.algorithm import Found
from evo_bn.search.evolution.entries import Evaluate, admit
from evo_bn.search.evolution.evolutionary import Evolutionary
from evo_bn.search.evolution.parts import AnySurvival
from evo_bn.search.monitor import Monitor

_OPERATORS = (*CHICKERING, "flip", "prune")
_DISTRIBUTION = {"name": "fixed", "weights": {"prune": 8, "flip": 3}}
_GENERATIONS, _BRIEF_GENERATIONS = 60, 10
_CLIMBING, _UNCHARGED = 0.5, 0.15  # the share of children that climb, and of those, that pay no charge


class NSGA2(Evolutionary):
    """The best network for each number of arcs, as `result.front`.

    Without `generations`, `max_children` or a `time_limit`, it makes 60 generations.
    """

    population: PositiveInt = 100
    brood: PositiveInt = 32  # children per generation
    operators: Annotated[tuple[AnyOperator, ...], Field(min_length=1, default=_OPERATORS)]
    distribution: Annotated[AnyDistribution, Field(default=_DISTRIBUTION)]
    initialiser: Annotated[AnyInitialiser, Field(default="empty")]
    survival: Annotated[AnySurvival, Field(default="fronts")]

    def brief(self) -> Self:
        return self.model_copy(update={"generations": self.generations or _BRIEF_GENERATIONS})

    def equip(self, toolbox: Toolbox) -> None:
        toolbox.register("immigrants", lambda population, monitor: [])
        toolbox.register("brood", lambda population, monitor: self.brood)
        toolbox.register("select", tournament_by_place, rng=toolbox.rng)
        toolbox.register("improve", _climb_by_lot, toolbox.problem)
        toolbox.register("evaluate", _ScoreAndArcs(toolbox.problem))

    def finished(self, monitor: Monitor) -> str | None:
        unbounded = self.generations is self.max_children is monitor.time_limit is None
        return (
            "generations" if unbounded and len(monitor.logbook) > _GENERATIONS else super().finished(monitor)
        )

    def search(self, problem: Problem, monitor: Monitor, rng: np.random.Generator, map: Map) -> Found:
        found = super().search(problem, monitor, rng, map)
        distinct = {one.fitness.wvalues: one for one in found.population}
        scored = [(one.fitness.wvalues[0], one.parents) for one in fronts_of(list(distinct.values()), 1)[0]]
        if not found.fitness:  # the result's own graph, the plainest of its score, stands at the top
            size = np.bitwise_count(found.dag).sum()
            smaller = [(score, dag) for score, dag in scored if np.bitwise_count(dag).sum() < size]
            scored = [*smaller, (problem.scorer.total(found.dag), found.dag)]
        return replace(found, front=sorted(scored, key=lambda point: point[0]))


class _ScoreAndArcs(Evaluate):
    def batch(self, individuals: Sequence[Individual], map: Map) -> list[tuple[float, ...]]:
        arcs = np.bitwise_count(graphs_of(individuals)).sum(axis=(1, 2)).tolist()
        scores = super().batch(individuals, map)
        return [(score, -float(count)) for (score,), count in zip(scores, arcs, strict=True)]


def _climb_by_lot(problem: Problem, individual: Individual) -> Individual:
    """A climb finds the corners of the front. The children that do not climb fill the gaps between them."""
    admit(problem, [individual])
    turn, parents = TURN.get(), individual.parents
    rng = np.random.default_rng(turn.seed if turn.seed is not None else parents.ravel())
    if rng.random() >= _CLIMBING or turn.left(problem.scorer) < 3 * problem.variables:
        return individual
    origin = np.frombuffer(individual.origin, np.uint64).reshape(parents.shape)
    charge = 0.0 if rng.random() < _UNCHARGED else _charge_near(problem, origin.copy(), rng)
    charged = replace(problem, scorer=Scorer(Surcharged(problem.scorer, charge), cache_megabytes=1))
    budget = turn.budget._replace(local_scores=turn.left(problem.scorer) - problem.variables, target=math.inf)
    unknown, seed = np.full(problem.variables, np.nan), rng.bit_generator.random_raw()
    climb = partial(climbed, charged, parents, unknown, origin, seed, THOROUGH)
    set_graphs([individual], in_turn(charged.scorer, turn._replace(budget=budget), climb).parents[None])
    problem.scorer.charge(charged.scorer.requested)
    return individual


def _charge_near(problem: Problem, dag: Array, rng: np.random.Generator) -> float:
    """About what the weakest arc is worth. With no arcs, anything up to the worth of some variable's best."""
    if (worths := arc_worths(problem, dag))[worths > 0].size:
        charge = worths[worths > 0].min() * 2 ** rng.uniform(-1.5, 0.5)
    else:
        y, scores = int(rng.integers(len(dag))), np.empty(len(dag))
        problem.scorer.run(toggle_scores, y, dag[y], scores)
        charge = (scores.max() - scores[y]) * 2 ** rng.uniform(-6, 0)
    fraction, exponent = math.frexp(charge)
    return math.ldexp(round(fraction * 64), exponent - 6)
