"""What a page or a figure shows: a result, a network or a graph, perhaps beside a reference."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np

from evo_bn.drawing.picture import Picture, picture_of
from evo_bn.errors import InputError
from evo_bn.graph.cpdag import Cpdag
from evo_bn.graph.encoding import Arc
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
    cpdag: Cpdag
    arcs: Sequence[Arc] = ()  # of one DAG in the class
    network: Network | None = None
    result: Result | None = None
    notes: Sequence[str] = ()

    @classmethod
    def of(cls, shown: Any, plain: bool = False) -> Self:
        """`plain` leaves out the directions that a run's constraints forced, as distances do."""
        if isinstance(shown, Result):
            network, notes = storable_network(shown)
            cpdag = Cpdag.from_arcs(shown.nodes, shown.arcs) if plain else shown.cpdag
            return cls(cpdag, shown.arcs, network, shown, list(dict.fromkeys([*shown.notes, *notes])))
        if isinstance(shown, Network):
            return cls(Cpdag.from_arcs(shown.names, shown.arcs), shown.arcs, shown)
        if isinstance(shown, Cpdag):
            return cls(shown)
        if hasattr(shown, "predecessors"):
            return cls(Cpdag.of(shown), list(shown.edges))
        raise InputError(f"Give a Result, a Network, a Cpdag or a DiGraph, not {type(shown).__name__}.")

    @property
    def bootstrapped(self) -> bool:
        return self.result is not None and self.result.strength_rows is not None

    def draw(self, reference: "Shown | None") -> tuple[Picture, dict[frozenset[Hashable], float]]:
        """The picture, and each edge's bits. Widths show bootstrap strength, or without one, those bits."""
        bits = information(self.network) if self.network else {}
        weights = {edge: math.sqrt(min(amount, 1)) for edge, amount in bits.items()} or None
        if self.result and self.bootstrapped:
            weights = self.result.edge_strengths
        truth = None if reference is None else Subject.of(reference, plain=True).cpdag
        return picture_of(self.cpdag, self.arcs, weights, truth), bits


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
