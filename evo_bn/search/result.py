"""What a run found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from evo_bn.data.dataset import Dataset
from evo_bn.graph.cpdag import Cpdag
from evo_bn.graph.encoding import Arc

if TYPE_CHECKING:
    import networkx

    from evo_bn.network.network import Network


@dataclass
class Result:
    dataset: Dataset  # with its missing cells drawn, if it had any
    arcs: tuple[Arc, ...]
    score: float
    cpdag: Cpdag
    stop_reason: str
    notes: tuple[str, ...]
    settings: dict[str, Any]  # JSON values that `learn` accepts again
    logbook: Sequence[Mapping[str, Any]]
    runners_up: Sequence[tuple[float, tuple[Arc, ...]]] = field(default=(), repr=False)

    @cached_property
    def dag(self) -> "networkx.DiGraph":
        import networkx

        dag = networkx.DiGraph()
        dag.add_nodes_from(self.dataset.names)
        dag.add_edges_from(self.arcs)
        return dag

    @cached_property
    def history(self) -> pd.DataFrame:
        return pd.DataFrame(list(self.logbook))

    @cached_property
    def network(self) -> "Network":
        from evo_bn.network.network import Network

        return Network.fit(self.dataset, self.arcs)
