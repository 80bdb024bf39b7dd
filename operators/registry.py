"""Operators, initialisers and operator distributions by name."""

from typing import Annotated

from evo_bn.operators.base import Operator
from evo_bn.operators.distributions import Distribution
from evo_bn.operators.initialisers import Initialiser
from evo_bn.registry import Registry

CHICKERING = ("insert_u", "delete_u", "insert_d", "delete_d", "reverse_d", "make_v")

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
    },
)

INITIALISERS = Registry(
    "initialiser",
    Initialiser,
    {
        "k2": "evo_bn.operators.initialisers:K2Seeding",
        "random": "evo_bn.operators.initialisers:RandomDag",
    },
)

DISTRIBUTIONS = Registry(
    "distribution",
    Distribution,
    {
        "uniform": "evo_bn.operators.distributions:Uniform",
        "pursuit": "evo_bn.operators.distributions:AdaptivePursuit",
    },
)

# Types for settings that take a name, a table or an object.
AnyOperator = Annotated[Operator, OPERATORS]
AnyInitialiser = Annotated[Initialiser, INITIALISERS]
AnyDistribution = Annotated[Distribution, DISTRIBUTIONS]
