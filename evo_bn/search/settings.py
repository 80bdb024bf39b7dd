"""The settings of one run."""

from dataclasses import replace
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt, model_validator

from evo_bn.data.dataset import Dataset
from evo_bn.data.prepare.lags import against_time
from evo_bn.errors import InputError
from evo_bn.graph.constraints import Constraints, breaches
from evo_bn.graph.containers import as_arcs, as_groups
from evo_bn.graph.dag import encode_dag
from evo_bn.graph.encoding import Names, show_arcs
from evo_bn.graph.knowledge import build_constraints
from evo_bn.kernels.bits import to_rows
from evo_bn.operators.core.problem import Problem
from evo_bn.parallel.cores import default_jobs
from evo_bn.parallel.workers import Backend, Workers
from evo_bn.scores.counted.state import IN_PYTHON
from evo_bn.scores.engine.scorer import CACHE_MEGABYTES, Scorer
from evo_bn.scores.engine.source import ScoreSource
from evo_bn.scores.registry import AnyScore
from evo_bn.search.algorithm import AnyAlgorithm
from evo_bn.search.lagged_start import lagged_start
from evo_bn.search.monitor import Monitor
from evo_bn.settings import Settings
lazy from evo_bn.search.baselines.pc import PC

Name = str | int | float | bool
Arcs = Annotated[tuple[tuple[Name, Name], ...], BeforeValidator(as_arcs)]
Groups = Annotated[tuple[tuple[Name, ...], ...], BeforeValidator(as_groups)]


class Run(Settings):
    algorithm: Annotated[AnyAlgorithm, Field(default="memetic")]
    score: Annotated[AnyScore, Field(default="emit")]
    seed: NonNegativeInt = 1
    jobs: Annotated[PositiveInt, Field(default_factory=default_jobs)]
    backend: Backend = "threads"  # or "processes", "dask", or a Dask scheduler's address
    islands: PositiveInt = 1
    checkpoint_interval: Annotated[float, Field(ge=0)] = 10.0  # seconds

    time_limit: Annotated[float, Field(gt=0)] | None = None
    target_score: float | None = None
    max_local_scores: PositiveInt | None = None
    cache_megabytes: Annotated[float, Field(ge=1, le=2**20)] = CACHE_MEGABYTES

    max_parents: NonNegativeInt | None = None
    required: Arcs = ()
    forbidden: Arcs = ()
    tiers: Groups | None = None
    forbid_within: Groups | Literal["tiers"] = ()
    start: Arcs | None = None

    bootstrap: Annotated[int, Field(ge=0, le=10**6)] = 0  # the number of replicates
    bootstrap_share: Annotated[float, Field(gt=0, le=1)] | None = None  # of the rows, in each
    bootstrap_replace: bool = False

    @model_validator(mode="after")
    def _resampling_is_used(self) -> Self:
        if not self.bootstrap and (self.bootstrap_share or self.bootstrap_replace):
            raise InputError("bootstrap_share and bootstrap_replace need bootstrap, the number of runs.")
        if self.bootstrap_share == 1 and not self.bootstrap_replace:
            raise InputError("Without replacement, bootstrap_share must be below 1, or all runs are alike.")
        return self

    @model_validator(mode="after")
    def _islands_evolve(self) -> Self:
        if self.islands > 1 and not self.algorithm.evolves:
            raise InputError("Only the evolutionary algorithms, such as 'memetic' and 'ep', have islands.")
        return self

    def describe(self) -> dict[str, Any]:
        """JSON values that `learn` accepts again."""
        return self.model_dump(mode="json", fallback=repr)

    def constraints(self, names: Names, backwards: np.ndarray | bool = False) -> Constraints:
        """Refuses contradictions."""
        return build_constraints(
            names,
            self.required,
            self.forbidden,
            self.tiers or (),
            self.max_parents,
            self.forbid_within,
            backwards,
        )

    def problem(self, dataset: Dataset) -> Problem:
        rules = dataset.recipe.rules
        constraints = self.constraints(Names(dataset.names), against_time(rules))
        problem = self.problem_on(self.score.on(dataset), constraints, dataset)
        # PC takes no start.
        if self.start is None and any(rule.lag for rule in rules) and not isinstance(self.algorithm, PC):
            return replace(problem, start=lagged_start(problem, rules))
        return problem

    def problem_on(
        self, source: ScoreSource, constraints: Constraints, dataset: Dataset | None = None
    ) -> Problem:
        names, start = Names(source.names), None
        if self.start is not None:
            arcs = (*self.start, *names.arcs(constraints.required))
            start = encode_dag(names, arcs, "The start graph's and the required arcs")
            if (broken := breaches(constraints, start)).any():
                raise InputError(
                    f"The start graph breaks the constraints at {show_arcs(names.arcs(broken))}."
                )
        possible = to_rows(source.possible_arcs()) | constraints.required
        constraints = constraints._replace(allowed=constraints.allowed & possible)
        start = None if start is None else start & constraints.allowed
        spare = self.algorithm.memory_share * self.cache_megabytes
        scorer = Scorer(source, self.cache_megabytes - spare)
        problem = Problem(scorer, constraints, start, jobs=self.jobs, islands=self.islands, dataset=dataset)
        return replace(problem, spare_megabytes=spare / self.islands)

    def workers(self, *shared: object) -> Workers:
        # On threads, a score in Python would only have them wait for the GIL.
        jobs = 1 if self.backend == "threads" and self.score.fit == IN_PYTHON else self.jobs
        return Workers(jobs, self.backend, shared)

    def monitor(self) -> Monitor:
        """For the search itself, which leaves at least half of the time to a bootstrap."""
        seconds = self.time_limit and self.time_limit / (2 if self.bootstrap else 1)
        return Monitor(seconds, self.target_score, self.max_local_scores)
