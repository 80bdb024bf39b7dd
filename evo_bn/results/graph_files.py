"""A graph named by a user, wherever it is kept."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import NamedTuple

from evo_bn.data.escaping import unescape
from evo_bn.data.labels import identity, listed
from evo_bn.data.read.settings import Reading
from evo_bn.data.read.source import read_columns
from evo_bn.errors import InputError, unknown
from evo_bn.graph.cpdag import Cpdag
from evo_bn.graph.encoding import Arc
from evo_bn.network.formats.files import say_if_it_hides_a_bundled_network
from evo_bn.network.network import Network
from evo_bn.results.result import Result
lazy from evo_bn.data.read.column import Column

_TABLE_SUFFIXES = {".csv", ".tsv", ".xlsx", ".parquet"}
_NO_EDGES = (b"from,to", b"from,to,kind")
_KINDS = ("arc", "link")  # of the edges in a cpdag.csv


class Graph(NamedTuple):
    nodes: Sequence[Hashable] | None  # None for an edge list, which omits variables without edges
    arcs: Sequence[Arc]
    result: Result | None = None
    pattern: tuple[Sequence[Arc], Sequence[Arc]] | None = None  # arcs and links, if the source has its class

    def cpdag(self, nodes: Sequence[Hashable]) -> Cpdag:
        """`nodes` stand in for those that an edge list lacks."""
        nodes = self.nodes or nodes
        if self.pattern is None:
            return Cpdag.from_arcs(nodes, self.arcs)
        for name in {name for edge in self.arcs for name in edge}.difference(nodes):
            raise unknown("variable", name, nodes)
        return Cpdag(tuple(nodes), *map(tuple, self.pattern))

    def spelt_as(self, names: Sequence[Hashable]) -> Graph:
        """With each name replaced by the one among `names` that it clearly means, as "0" means 0."""
        exact = {str(name): name for name in names}
        alike = defaultdict(list)
        for name in names:
            alike[identity(str(name))].append(name)

        def spelt(name: Hashable) -> Hashable:
            candidates = alike[identity(str(name))]
            return exact.get(str(name), candidates[0] if len(candidates) == 1 else name)

        def edges(given: Sequence[Arc]) -> list[Arc]:
            return [(spelt(parent), spelt(child)) for parent, child in given]

        nodes = None if self.nodes is None else list(map(spelt, self.nodes))
        pattern = self.pattern and (edges(self.pattern[0]), edges(self.pattern[1]))
        return Graph(nodes, edges(self.arcs), self.result, pattern)


def read_graph(source: str, needs_dag: bool = True) -> Graph:
    """Unless a DAG is needed, a cpdag.csv will do. Its links are then among the arcs too."""
    path = Path(source).expanduser()
    if Path(path.name.lower().removesuffix(".gz")).suffix in _TABLE_SUFFIXES:
        return _read_edge_list(path, needs_dag)
    if (path / "result.json").is_file() or _is_record(path):
        say_if_it_hides_a_bundled_network(source)
        result = Result.load(path)
        return Graph(result.nodes, result.arcs, result, (result.cpdag.arcs, result.cpdag.links))
    network = Network.load(source)
    return Graph(network.names, network.arcs)


def _is_record(path: Path) -> bool:
    """A network saved as JSON opens with the key "network", and has no other."""
    if path.suffix.lower() != ".json" or not path.is_file():
        return False
    with path.open("rb") as file:
        return b'"network"' not in file.read(24)


def _read_edge_list(path: Path, needs_dag: bool) -> Graph:
    if path.is_file() and path.stat().st_size < 16 and path.read_bytes().strip() in _NO_EDGES:
        return Graph(None, [])  # As a table, it would be refused for having no rows.
    table = read_columns(path, Reading.model_validate({"header": True}))
    columns = {str(column.name).strip().lower(): column for column in table.columns}
    if not {"from", "to"} <= columns.keys():
        raise InputError(
            f"The edge list {path} needs the columns 'from' and 'to'. It has {listed(table.names)}."
        )
    kinds = [kind.lower() for kind in _cells(columns["kind"])] if "kind" in columns else []
    is_class = bool(kinds) and set(kinds) <= {*_KINDS}
    if "direction" in columns or ("link" in kinds and (needs_dag or not is_class)):
        raise InputError(f"{path} has edges without a fixed direction. Give dag.csv or the result's folder.")
    arcs = list(zip(_cells(columns["from"]), _cells(columns["to"]), strict=True))
    for arc in arcs:
        if not all(arc):
            raise InputError(f"The edge list {path} has an arc with only one end: {''.join(arc)!r}.")
    if not is_class:
        return Graph(None, list(arcs))
    directed, links = ([arc for arc, its in zip(arcs, kinds, strict=True) if its == kind] for kind in _KINDS)
    return Graph(None, list(arcs), None, (directed, links))


def _cells(column: Column) -> list[str]:
    """As typed: a variable may be named 007, or NA."""
    texts = [*unescape(column.text).tolist(), ""]
    return [texts[position] for position in column.positions]
