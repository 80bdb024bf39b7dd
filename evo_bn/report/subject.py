"""What a page or a figure shows: a result, a network or a graph, perhaps beside a reference."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from evo_bn.drawing.picture import Annotated
from evo_bn.errors import InputError
from evo_bn.graph.cpdag import Cpdag
from evo_bn.network.network import Network
from evo_bn.report.edges import information, signs
from evo_bn.results.folder import storable_network
from evo_bn.results.result import Result

if TYPE_CHECKING:
    import networkx

Shown: TypeAlias = "Result | Network | Cpdag | networkx.DiGraph"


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


def reference_class(reference: "Shown | None") -> Cpdag | None:
    return None if reference is None else _graph(reference).cpdag


def _graph(shown: Any) -> Annotated:
    if isinstance(shown, Result):
        return Annotated(shown.cpdag, shown.arcs, shown.strength_rows, shown.settings.get("tiers") or ())
    if isinstance(shown, Network):
        return Annotated(Cpdag.from_arcs(shown.names, shown.arcs), shown.arcs)
    if isinstance(shown, Cpdag):
        return Annotated(shown)
    if hasattr(shown, "predecessors"):
        return Annotated(Cpdag.of(shown), list(shown.edges))
    raise InputError(f"Give a Result, a Network, a Cpdag or a DiGraph, not {type(shown).__name__}.")
