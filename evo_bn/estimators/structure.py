"""`learn` as an estimator."""

from collections.abc import Hashable, Mapping, Sequence
from numbers import Integral
from typing import Any, Literal, Self

import networkx as nx
import numpy as np
from sklearn.utils import check_random_state

from evo_bn.api import learn
from evo_bn.data.dataset import Dataset
from evo_bn.errors import unknown
from evo_bn.estimators.base import TableEstimator
from evo_bn.graph.encoding import Arc

_RETURN_TYPES = ("dag", "pdag")


class StructureLearner(TableEstimator):
    """Learns a network over all columns. `preparation` holds settings for `Dataset`.

    With `return_type="pdag"`, the graph is the CPDAG, with each link as an arc in both directions.
    """

    def __init__(
        self,
        *,
        algorithm: Any = "memetic",
        scoring_method: Any = "emit",
        return_type: Literal["dag", "pdag"] = "dag",
        max_parents: int | None = None,
        required: Sequence[Arc] = (),
        forbidden: Sequence[Arc] = (),
        tiers: Sequence[Sequence[Hashable]] | None = None,
        forbid_within: Sequence[Sequence[Hashable]] | Literal["tiers"] = (),
        start: Sequence[Arc] | None = None,
        time_limit: float | None = None,
        preparation: Mapping[str, Any] | None = None,
        jobs: int = 1,
        random_state: int | np.random.RandomState | None = 1,
    ) -> None:
        self.algorithm = algorithm
        self.scoring_method = scoring_method
        self.return_type = return_type
        self.max_parents = max_parents
        self.required = required
        self.forbidden = forbidden
        self.tiers = tiers
        self.forbid_within = forbid_within
        self.start = start
        self.time_limit = time_limit
        self.preparation = preparation
        self.jobs = jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        if self.return_type not in _RETURN_TYPES:
            raise unknown("return_type", self.return_type, _RETURN_TYPES)
        seed = self.random_state
        result = self.result_ = learn(
            Dataset(self._frame(X, fitting=True), **(self.preparation or {})),
            algorithm=self.algorithm,
            score=self.scoring_method,
            max_parents=self.max_parents,
            required=self.required,
            forbidden=self.forbidden,
            tiers=self.tiers,
            forbid_within=self.forbid_within,
            start=self.start,
            time_limit=self.time_limit,
            jobs=self.jobs,
            seed=int(seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31 - 1)),
        )
        self.causal_graph_ = result.dag.copy()
        if self.return_type == "pdag":
            self.causal_graph_.add_edges_from([*result.cpdag.links, *((y, x) for x, y in result.cpdag.links)])
        self.adjacency_matrix_ = nx.to_pandas_adjacency(self.causal_graph_, dtype=int)
        return self

    def score(self, X: Any, y: Any = None) -> float:
        """The mean log-likelihood of the rows' observed cells, in nats."""
        frame = self._frame(X, fitting=False)
        return float(self.result_.network.log_likelihood(frame).mean())
