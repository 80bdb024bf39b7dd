"""Operators, initialisers and operator distributions by name."""

from typing import Annotated

from evo_bn.operators.base import Operator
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
        "insert_u": "evo_bn.operators.class_mutations:InsertU",
        "delete_u": "evo_bn.operators.class_mutations:DeleteU",
        "insert_d": "evo_bn.operators.class_mutations:InsertD",
        "delete_d": "evo_bn.operators.class_mutations:DeleteD",
        "reverse_d": "evo_bn.operators.class_mutations:ReverseD",
        "make_v": "evo_bn.operators.class_mutations:MakeV",
        "insert": "evo_bn.operators.class_mutations:Insert",
        "delete": "evo_bn.operators.class_mutations:Delete",
        "turn": "evo_bn.operators.class_mutations:Turn",
        "add_arc": "evo_bn.operators.dag_mutations:AddArc",
        "delete_arc": "evo_bn.operators.dag_mutations:DeleteArc",
        "reverse_arc": "evo_bn.operators.dag_mutations:ReverseArc",
        "rcar_add": "evo_bn.operators.dag_mutations:RcarAdd",
        "rcar_delete": "evo_bn.operators.dag_mutations:RcarDelete",
        "rcar_reverse": "evo_bn.operators.dag_mutations:RcarReverse",
        "orphan": "evo_bn.operators.region_mutations:Orphan",
        "isolate": "evo_bn.operators.region_mutations:Isolate",
        "flip": "evo_bn.operators.region_mutations:Flip",
        "order_crossover": "evo_bn.operators.crossovers:OrderCrossover",
        "family_exchange": "evo_bn.operators.crossovers:FamilyExchange",
        "graft": "evo_bn.operators.crossovers:Graft",
        "relink": "evo_bn.operators.relinking:PathRelinking",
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
