"""The classifier's search as an arm of a study."""

from dataclasses import replace
from typing import Literal

import numpy as np

from evo_bn.estimators.focused_search import FocusedSearch
from evo_bn.operators.core.problem import Problem
from evo_bn.search.baselines.base import Trail


class Classifier(FocusedSearch):
    """As in `BayesNetClassifier`, but on a table that is prepared once for all arms."""

    start: Literal["empty", "naive_bayes"] = "naive_bayes"

    def explore(self, problem: Problem, trail: Trail, rng: np.random.Generator) -> str:
        *attributes, target = problem.names.names
        arcs = [(target, name) for name in attributes if self.start == "naive_bayes"]
        start = problem.names.rows(arcs) & problem.constraints.allowed | problem.constraints.required
        return super().explore(replace(problem, start=problem.in_space(start)), trail, rng)
