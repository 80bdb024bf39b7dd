"""All that one population needs to go on from the end of a generation."""

from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from evo_bn.errors import InputError
from evo_bn.operators.core.individual import Individual, scores_of
from evo_bn.operators.core.problem import Problem
from evo_bn.operators.distributions import State
from evo_bn.scores.engine.scorer import rescore
from evo_bn.search.evolution.entries import admit

Row = dict[str, Any]


@dataclass(frozen=True)
class Snapshot:
    """Individuals are shared with the run, which never changes one that has survived."""

    population: Sequence[Individual]
    hall: Sequence[Individual]
    rng: Mapping[str, Any]  # the bit generator's state
    distribution: State
    elders: Sequence[Individual] = ()  # kept from before a restart, to cross with
    own_fitness: bool = False  # whether the fitness has been seen to differ from the score
    round: Mapping[str, Any] = field(default_factory=dict)  # how far this population has got
    explored: Sequence[bytes] = ()  # families, from which the catalogue can be built again
    # Only an island has a history and an end of its own.
    history: Sequence[Row] = ()
    stop_reason: str | None = None

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "population": [_stored(individual) for individual in self.population],
            "hall": [_stored(individual) for individual in self.hall],
            "elders": [_stored(individual) for individual in self.elders],
            "explored": b64encode(b"".join(self.explored)).decode(),
            "distribution": {name: values.tolist() for name, values in self.distribution.items()},
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any], problem: Problem) -> Snapshot:
        return cls(
            [_restored(individual, problem) for individual in stored["population"]],
            [_restored(individual, problem) for individual in stored["hall"]],
            stored["rng"],
            {name: np.array(values, float) for name, values in stored["distribution"].items()},
            [_restored(individual, problem) for individual in stored["elders"]],
            stored.get("own_fitness", False),
            stored.get("round", {}),
            _explored(b64decode(stored.get("explored", "")), problem),
            stored["history"],
            stored["stop_reason"],
        )


def _explored(joined: bytes, problem: Problem) -> list[bytes]:
    others = problem.space.free.allowed
    families = np.frombuffer(joined, np.uint64).reshape(-1, others.shape[1] + 1)
    if (families[:, -1] >= len(others)).any() or (families[:, :-1] & ~others[families[:, -1]]).any():
        raise InputError("The checkpoint has families that do not fit the table.")
    return [family.tobytes() for family in families]


def _stored(individual: Individual) -> dict[str, Any]:
    return {
        "parents": individual.parents.tolist(),
        "scores": np.frombuffer(individual.scores).tolist(),
        "fitness": individual.fitness.wvalues,
        "strategy": None if individual.strategy is None else individual.strategy.tolist(),
    }


def _restored(stored: dict[str, Any], problem: Problem) -> Individual:
    individual = Individual(np.array(stored["parents"], np.uint64))
    admit(problem, [individual])
    individual.scores = np.array(stored["scores"], float).reshape(problem.variables).tobytes()
    individual.fitness.wvalues = tuple(stored["fitness"])
    # A time limit can make structural EM complete the table differently from before.
    stale, fresh = scores_of([individual]), np.full((1, problem.variables), np.nan)
    problem.scorer.run(rescore, individual.parents[None], fresh)
    if (abs(fresh - stale) > 0).any():
        individual.scores = fresh.tobytes()
        individual.fitness.wvalues = (float(fresh.sum()), *stored["fitness"][1:])
    if stored["strategy"] is not None:
        individual.strategy = np.array(stored["strategy"], float)
    return individual
