"""What researchers build on: the configured toolbox, and names for their own parts."""

import weakref
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from deap.base import Toolbox

from evo_bn.data.dataset import Dataset
from evo_bn.data.read.table import Source
from evo_bn.errors import InputError, unknown
from evo_bn.operators.registry import DISTRIBUTIONS, INITIALISERS, OPERATORS
from evo_bn.pipeline import as_dataset, split_settings
from evo_bn.registry import Registry
from evo_bn.results.measures import OWN_MEASURES
from evo_bn.scores.registry import SCORES
from evo_bn.search.algorithm import ALGORITHMS
from evo_bn.search.callbacks import CALLBACKS
from evo_bn.search.evolution.evolutionary import Evolutionary
from evo_bn.search.evolution.parts import CUSTOMISERS, FITNESSES, SURVIVALS

_OF_SEARCHES = ALGORITHMS, OPERATORS, INITIALISERS, DISTRIBUTIONS, SURVIVALS, FITNESSES, CUSTOMISERS
REGISTRIES: dict[str, Registry[Any]] = {
    one.kind: one for one in (*_OF_SEARCHES, SCORES, CALLBACKS, OWN_MEASURES)
}
_OF_THE_LOOP = ("time_limit", "target_score", "max_local_scores", "islands", "checkpoint_interval")


def register[Registered](kind: str, name: str, replace: bool = False) -> Callable[[Registered], Registered]:
    """A decorator that names a function or a class, so that settings, files and studies can choose it.

    `kind` is "algorithm", "operator", "initialiser", "distribution", "score", "fitness", "survival",
    "customise", "callback" or "measure". The name of a built-in part is refused without `replace`.
    """
    if kind not in REGISTRIES:
        raise unknown("kind of part", kind, REGISTRIES)
    return REGISTRIES[kind].register(name, replace)


def toolbox(data: Dataset | Source, **settings: Any) -> Toolbox:
    """The DEAP toolbox that `learn(data, **settings)` runs, for use in a loop of your own."""
    if unused := [name for name in _OF_THE_LOOP if name in settings]:
        raise InputError(
            f"A toolbox has no use for {', '.join(unused)}: that is up to the loop which runs it."
        )
    run, preparation = split_settings(settings)
    if not isinstance(run.algorithm, Evolutionary):
        raise InputError(f"The algorithm {ALGORITHMS.name_of(run.algorithm)!r} has no toolbox. Try 'ep'.")
    problem = run.problem(as_dataset(data, preparation))
    workers = run.workers(problem.scorer, problem.dataset)
    configured = run.algorithm.toolbox(
        replace(problem, jobs=workers.jobs), np.random.default_rng(run.seed), workers.map
    )
    weakref.finalize(configured, workers.close)
    return configured
