"""An equivalence class by name, as users see it."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
lazy import networkx

from evo_bn.graph.dag import encode_dag
from evo_bn.graph.encoding import Arc, Names
from evo_bn.graph.pdag import Pdag, class_of
from evo_bn.kernels.bits import to_flags, to_rows


@dataclass(frozen=True)
class Cpdag:
    """Arcs point the same way in every DAG of the class; links do not."""

    nodes: tuple[Hashable, ...]
    arcs: tuple[Arc, ...]
    links: tuple[Arc, ...]

    @classmethod
    def of(cls, dag: networkx.DiGraph) -> Self:
        return cls.from_arcs(list(dag.nodes), dag.edges)

    @classmethod
    def from_arcs(cls, nodes: Sequence[Hashable], arcs: Iterable[Arc]) -> Self:
        """The class of the DAG with these arcs."""
        names = Names(nodes)
        return cls.from_pdag(names, class_of(encode_dag(names, arcs)))

    @classmethod
    def from_pdag(cls, names: Names, pdag: Pdag) -> Self:
        each_link_once = to_rows(np.tril(to_flags(pdag.links, len(names.names))))
        return cls(names.names, names.arcs(pdag.parents), names.arcs(each_link_once))
