"""One search of one table, on the run's workers."""

from dataclasses import replace

import numpy as np

from evo_bn.data.dataset import Dataset
from evo_bn.graph.meek import with_forced_arcs
from evo_bn.graph.pdag import Pdag, class_of
from evo_bn.kernels.bits import to_flags, to_rows
from evo_bn.operators.core.problem import Problem
from evo_bn.search.algorithm import Found
from evo_bn.search.interruption import interruptible
from evo_bn.search.monitor import INTERRUPTED, Monitor
from evo_bn.search.settings import Run


def search(run: Run, dataset: Dataset, monitor: Monitor, rng: np.random.Generator) -> tuple[Problem, Found]:
    """Search a complete table."""
    return search_problem(run, run.problem(dataset), monitor, rng)


def search_problem(
    run: Run, problem: Problem, monitor: Monitor, rng: np.random.Generator
) -> tuple[Problem, Found]:
    shared = [problem.scorer] if problem.dataset is None else [problem.scorer, problem.dataset]
    with run.workers(*shared) as workers, interruptible(monitor, workers):
        if monitor.stop_reason == INTERRUPTED:
            workers.interrupt()
        if workers.jobs != problem.jobs:
            problem = replace(problem, jobs=workers.jobs)
        found = run.algorithm.search(problem, monitor, rng, workers.map)
    problem.check(found.dag, "The algorithm's graph")
    return problem, found


def pattern_of(problem: Problem, found: Found) -> Pdag:
    """The class to report, with the directions that the constraints force and that experiments settle."""
    constraints, targets = problem.constraints, problem.scorer.source.targets
    if targets is not None:
        # Setting one end of an edge shows its direction (Hauser & Bühlmann 2012).
        reverse = to_flags(found.dag, len(targets)).T & (targets[:, None] | targets)
        constraints = constraints._replace(allowed=constraints.allowed & ~to_rows(reverse))
    return with_forced_arcs(found.pattern or class_of(found.dag), constraints)
