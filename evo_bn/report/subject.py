"""What a page or a figure shows: a result, a network or a graph, perhaps beside a reference."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np

from evo_bn.drawing.picture import Annotated
from evo_bn.errors import InputError
from evo_bn.graph.cpdag import Cpdag
from evo_bn.network.fitting import cell_numbers
from evo_bn.network.network import Network
from evo_bn.network.sampling import sample_codes
from evo_bn.results.folder import storable_network
from evo_bn.results.result import Result

if TYPE_CHECKING:
    import networkx

Shown: TypeAlias = "Result | Network | Cpdag | networkx.DiGraph"
_SAMPLED_ROWS = 5_000


@dataclass(frozen=True)
class Subject:
    graph: Annotated
    network: Network | None = None
    result: Result | None = None
    notes: Sequence[str] = ()

    @classmethod
    def of(cls, shown: Shown, labels: Mapping[Any, object] | None = None) -> Self:
        graph, network, result, notes = _graph(shown), None, None, []
        if isinstance(shown, Network):
            network = shown
        elif isinstance(shown, Result):
            result, (network, notes) = shown, storable_network(shown)
            notes = list(dict.fromkeys([*shown.notes, *notes]))
        if network:
            graph = replace(graph, bits=information(network))
        return cls(replace(graph, labels=dict(labels or {})), network, result, notes)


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


def information(network: Network) -> dict[frozenset[Hashable], float]:
    """For each arc, the bits that the parent tells about the child beyond what its other parents tell.

    How often each configuration of parents occurs is estimated from a sample, since exact inference
    can be out of reach and a stored result has no rows.
    """
    codes, bits = sample_codes(network, _SAMPLED_ROWS, 0), {}
    for child, (parents, table) in enumerate(zip(network.parents, network.tables, strict=True)):
        if not parents:
            continue
        shape = table.shape[:-1]
        seen = np.bincount(cell_numbers(codes, parents, shape), minlength=math.prod(shape))
        joint = table * (seen / _SAMPLED_ROWS).reshape(*shape, 1)
        remaining = _conditional_entropy(joint)
        for axis, parent in enumerate(parents):
            edge = frozenset((network.names[parent], network.names[child]))
            bits[edge] = max(_conditional_entropy(joint.sum(axis)) - remaining, 0.0)
    return bits


def _conditional_entropy(joint: np.ndarray) -> float:
    """Of the last axis given the others."""
    return _entropy(joint) - _entropy(joint.sum(-1, keepdims=True))


def _entropy(probabilities: np.ndarray) -> float:
    positive = probabilities[probabilities > 0]
    return float(-positive @ np.log2(positive))
