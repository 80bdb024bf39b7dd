"""Learn Bayesian networks from tables of categories, ratings and numbers."""

# Lazy, so that the command line starts without pandas or Numba.
lazy from evo_bn.api import learn, resume, score
lazy from evo_bn.data.dataset import Dataset
lazy from evo_bn.data.example import example_table
lazy from evo_bn.drawing.notebook import Cpdag
lazy from evo_bn.errors import InputError
lazy from evo_bn.estimators.classifier import BayesNetClassifier
lazy from evo_bn.estimators.structure import StructureLearner
lazy from evo_bn.graph.distance import distance
lazy from evo_bn.network.network import Network
lazy from evo_bn.operators.core.individual import Individual
lazy from evo_bn.operators.core.operator import Operator
lazy from evo_bn.operators.core.problem import Problem
lazy from evo_bn.operators.distributions import Distribution
lazy from evo_bn.operators.initialisers import Initialiser
lazy from evo_bn.parallel.pool import WorkerDied
lazy from evo_bn.parallel.workers import Workers
lazy from evo_bn.plugins import register, toolbox
lazy from evo_bn.report.figures import plot_convergence, plot_front, plot_graph, plot_operators
lazy from evo_bn.report.page import write_report
lazy from evo_bn.results.result import Result
lazy from evo_bn.score_files import write_parent_sets
lazy from evo_bn.scores.base import Score
lazy from evo_bn.scores.conditional_gaussian import BICCG
lazy from evo_bn.scores.counted.families import Family
lazy from evo_bn.scores.dirichlet import K2, BDeu, BDs
lazy from evo_bn.scores.emit import EMIT
lazy from evo_bn.scores.gaussian import BICG, BGe
lazy from evo_bn.scores.informed import BD, BDe
lazy from evo_bn.scores.likelihood import AIC, BIC, LogLikelihood
lazy from evo_bn.scores.mit import MIT
lazy from evo_bn.scores.qnml import QNML
lazy from evo_bn.search.baselines.exact import Exact
lazy from evo_bn.search.baselines.ges import GES, RPDAG
lazy from evo_bn.search.baselines.hill_climbing import HillClimbing, Tabu
lazy from evo_bn.search.baselines.k2_orders import K2Orders
lazy from evo_bn.search.baselines.pc import PC
lazy from evo_bn.search.evolution.ep import EP
lazy from evo_bn.search.evolution.nsga2 import NSGA2
lazy from evo_bn.search.memetic.memetic import Memetic
lazy from evo_bn.search.monitor import Monitor
lazy from evo_bn.studies.studying import study
lazy from evo_bn.studies.validating import validate

__version__ = "0.2.0"
__all__ = [  # noqa: RUF022
    "AIC", "BD", "BDe", "BDeu", "BDs", "BGe", "BIC", "BICCG", "BICG", "BayesNetClassifier", "Cpdag",
    "Dataset", "Distribution", "EMIT", "EP", "Exact", "Family", "GES", "HillClimbing", "Individual",
    "Initialiser", "InputError", "K2", "K2Orders", "LogLikelihood", "MIT", "Memetic", "Monitor", "NSGA2",
    "Network", "Operator", "PC", "Problem", "QNML", "RPDAG", "Result", "Score", "StructureLearner", "Tabu",
    "WorkerDied", "Workers", "distance", "example_table", "learn", "plot_convergence", "plot_front",
    "plot_graph", "plot_operators", "register", "resume", "score", "study", "toolbox", "validate",
    "write_parent_sets", "write_report",
]  # fmt: skip
