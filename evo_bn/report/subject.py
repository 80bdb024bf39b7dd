"""What a page or a figure shows: a result, a network or a graph, perhaps beside a reference."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

lazy import networkx

from evo_bn.drawing.picture import Annotated
from evo_bn.graph.cpdag import Cpdag
from evo_bn.graph.distance import as_cpdag
from evo_bn.network.network import Network
from evo_bn.report.edges import information, signs
from evo_bn.results.findings import annotated
from evo_bn.results.folder import storable_network
from evo_bn.results.result import Result

type Shown = "Result | Network | Cpdag | networkx.DiGraph"


@dataclass(frozen=True)
class Subject:
    graph: Annotated
    network: Network | None = None
    result: Result | None = None
    notes: Sequence[str] = ()

    @classmethod
    def of(cls, shown: Shown, labels: Mapping[Any, object] | None = None) -> Self:
        graph = replace(_graph(shown), labels=dict(labels or {}))
        if isinstance(shown, Result):
            network, notes = storable_network(shown)
            return cls(_measured(graph, network), network, shown, list(dict.fromkeys([*shown.notes, *notes])))
        network = shown if isinstance(shown, Network) else None
        return cls(_measured(graph, network), network)


def _measured(graph: Annotated, network: Network | None) -> Annotated:
    return graph if network is None else replace(graph, bits=information(network), signs=signs(network))


def _graph(shown: Any) -> Annotated:
    if isinstance(shown, Result):
        return annotated(shown)
    return Annotated(as_cpdag(shown), list(shown.edges if hasattr(shown, "edges") else shown.arcs))
