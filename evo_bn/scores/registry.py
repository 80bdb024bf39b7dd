"""The scores by name."""

from typing import Annotated

from evo_bn.registry import Registry
from evo_bn.scores.base import FunctionScore, Score

SCORES = Registry(
    "score",
    Score,
    {
        "emit": "evo_bn.scores.emit:EMIT",
        "mit": "evo_bn.scores.mit:MIT",
        "bdeu": "evo_bn.scores.dirichlet:BDeu",
        "bds": "evo_bn.scores.dirichlet:BDs",
        "k2": "evo_bn.scores.dirichlet:K2",
        "bd": "evo_bn.scores.informed:BD",
        "bde": "evo_bn.scores.informed:BDe",
        "bic": "evo_bn.scores.likelihood:BIC",
        "mdl": "evo_bn.scores.likelihood:BIC",
        "aic": "evo_bn.scores.likelihood:AIC",
        "loglik": "evo_bn.scores.likelihood:LogLikelihood",
        "bic_g": "evo_bn.scores.gaussian:BICG",
        "bge": "evo_bn.scores.gaussian:BGe",
        "bic_cg": "evo_bn.scores.conditional_gaussian:BICCG",
        "qnml": "evo_bn.scores.qnml:QNML",
    },
    wrap=FunctionScore,
)
AnyScore = Annotated[Score, SCORES]
