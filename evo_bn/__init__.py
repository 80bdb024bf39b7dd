"""Learn Bayesian networks from tables of categories, ratings and numbers."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Imported on first use, so that the command line starts without pandas or Numba.
_HOMES = {
    "Dataset": "data.dataset",
    "example_table": "data.example",
    "InputError": "errors",
    "Cpdag": "drawing.notebook",
    "distance": "graph.distance",
    "learn": "api",
    "score": "api",
    "resume": "api",
    "study": "studies.studying",
    "validate": "studies.validating",
    "write_parent_sets": "score_files",
    "toolbox": "plugins",
    "register": "plugins",
    "Workers": "parallel.workers",
    "WorkerDied": "parallel.pool",
    "Individual": "operators.core.individual",
    "Problem": "operators.core.problem",
    "Monitor": "search.monitor",
    "Operator": "operators.core.operator",
    "Initialiser": "operators.initialisers",
    "Distribution": "operators.distributions",
    "Score": "scores.base",
    "Family": "scores.counted.families",
    "EMIT": "scores.emit",
    "MIT": "scores.mit",
    "BDeu": "scores.dirichlet",
    "BDs": "scores.dirichlet",
    "K2": "scores.dirichlet",
    "BD": "scores.informed",
    "BDe": "scores.informed",
    "BIC": "scores.likelihood",
    "AIC": "scores.likelihood",
    "LogLikelihood": "scores.likelihood",
    "BICG": "scores.gaussian",
    "BGe": "scores.gaussian",
    "BICCG": "scores.conditional_gaussian",
    "QNML": "scores.qnml",
    "Result": "results.result",
    "write_report": "report.page",
    "plot_graph": "report.figures",
    "plot_convergence": "report.figures",
    "plot_front": "report.figures",
    "plot_operators": "report.figures",
    "Memetic": "search.memetic.memetic",
    "EP": "search.evolution.ep",
    "NSGA2": "search.evolution.nsga2",
    "K2Orders": "search.baselines.k2_orders",
    "HillClimbing": "search.baselines.hill_climbing",
    "Tabu": "search.baselines.hill_climbing",
    "GES": "search.baselines.ges",
    "RPDAG": "search.baselines.ges",
    "PC": "search.baselines.pc",
    "Exact": "search.baselines.exact",
    "BayesNetClassifier": "estimators.classifier",
    "StructureLearner": "estimators.structure",
    "Network": "network.network",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'evo_bn' has no attribute {name!r}")
    return getattr(import_module(f"evo_bn.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
