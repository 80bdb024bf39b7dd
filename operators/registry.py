"""Operators, initialisers and operator distributions by name."""

from typing import Annotated

from evo_bn.operators.core.operator import Operator
from evo_bn.operators.distributions import Distribution
from evo_bn.operators.functions import FunctionDistribution, FunctionInitialiser, operator_from
from evo_bn.operators.initialisers import Initialiser
from evo_bn.registry import Registry

CHICKERING = ("insert_u", "delete_u", "insert_d", "delete_d", "reverse_d", "make_v")
ARC_MUTATIONS = ("add_arc", "delete_arc", "reverse_arc")

OPERATORS = Registry(
    "operator",
    Operator,
    {
        "insert_u": "evo_bn.operators.mutation.chickering:InsertU",
        "delete_u": "evo_bn.operators.mutation.chickering:DeleteU",
        "insert_d": "evo_bn.operators.mutation.chickering:InsertD",
        "delete_d": "evo_bn.operators.mutation.chickering:DeleteD",
        "reverse_d": "evo_bn.operators.mutation.chickering:ReverseD",
        "make_v": "evo_bn.operators.mutation.chickering:MakeV",
        "insert": "evo_bn.operators.mutation.classes:Insert",
        "delete": "evo_bn.operators.mutation.classes:Delete",
        "turn": "evo_bn.operators.mutation.classes:Turn",
        "add_arc": "evo_bn.operators.mutation.dags:AddArc",
        "delete_arc": "evo_bn.operators.mutation.dags:DeleteArc",
        "reverse_arc": "evo_bn.operators.mutation.dags:ReverseArc",
        "rcar_add": "evo_bn.operators.mutation.dags:RcarAdd",
        "rcar_delete": "evo_bn.operators.mutation.dags:RcarDelete",
        "rcar_reverse": "evo_bn.operators.mutation.dags:RcarReverse",
        "orphan": "evo_bn.operators.mutation.regions:Orphan",
        "isolate": "evo_bn.operators.mutation.regions:Isolate",
        "flip": "evo_bn.operators.mutation.regions:Flip",
        "prune": "evo_bn.operators.mutation.pruning:Prune",
        "order_crossover": "evo_bn.operators.crossover.dags:OrderCrossover",
        "position_crossover": "evo_bn.operators.crossover.dags:PositionCrossover",
        "family_exchange": "evo_bn.operators.crossover.dags:FamilyExchange",
        "graft": "evo_bn.operators.crossover.dags:Graft",
        "relink": "evo_bn.operators.crossover.relinking:PathRelinking",
    },
    wrap=operator_from,
)

INITIALISERS = Registry(
    "initialiser",
    Initialiser,
    {
        "empty": "evo_bn.operators.initialisers:Empty",
        "k2": "evo_bn.operators.initialisers:K2Seeding",
        "random": "evo_bn.operators.initialisers:RandomDag",
    },
    wrap=FunctionInitialiser,
)

DISTRIBUTIONS = Registry(
    "distribution",
    Distribution,
    {
        "uniform": "evo_bn.operators.distributions:Uniform",
        "fixed": "evo_bn.operators.distributions:Fixed",
        "matching": "evo_bn.operators.distributions:ProbabilityMatching",
        "pursuit": "evo_bn.operators.distributions:AdaptivePursuit",
        "bandit": "evo_bn.operators.distributions:Bandit",
        "self_adaptive": "evo_bn.operators.distributions:SelfAdaptation",
    },
    wrap=FunctionDistribution,
)

# Types for settings that take a name, a table or an object.
AnyOperator = Annotated[Operator, OPERATORS]
AnyInitialiser = Annotated[Initialiser, INITIALISERS]
AnyDistribution = Annotated[Distribution, DISTRIBUTIONS]
