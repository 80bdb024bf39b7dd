"""What a run found."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import pandas as pd
lazy import networkx

from evo_bn.data.dataset import Dataset
from evo_bn.drawing.notebook import svg_of
from evo_bn.drawing.picture import Annotated
from evo_bn.errors import InputError
from evo_bn.graph.containers import as_digraph
from evo_bn.graph.cpdag import Cpdag
from evo_bn.graph.encoding import Arc
from evo_bn.network.causal.moments import Moments
from evo_bn.network.network import Network
from evo_bn.versions import installed_versions

_STOP_REASONS = {
    "finished": "it ran to its end",
    "optimum": "it had found the best possible network",
    "local_optimum": "no single move improved the score",
    "stagnation": "it had stopped improving",
    "effort": "it had done its share of work; a time limit lets it search for longer",
    "generations": "it reached its last generation",
    "max_children": "it reached its limit of children",
    "max_local_scores": "it reached its limit of local scores",
    "time_limit": "it reached the time limit",
    "target_score": "it reached the target score",
    "callback": "a callback asked it to",
    "interrupted": "it was interrupted, so this is the best network so far",
}


class ScoredClass(NamedTuple):
    score: float
    cpdag: Cpdag
    arcs: tuple[Arc, ...]  # of the member that has this score


@dataclass(eq=False, repr=False)
class Findings:
    """The best network of a run, and how it was found. Whatever costs time is computed on first use."""

    dataset: Dataset | None  # with its missing cells drawn, if it had any; None once saved and loaded
    arcs: tuple[Arc, ...]
    score: float
    cpdag: Cpdag
    stop_reason: str
    notes: tuple[str, ...]
    settings: dict[str, Any]  # JSON values that `learn` accepts again
    logbook: Sequence[Mapping[str, Any]]
    runners_up: Sequence[tuple[float, tuple[Arc, ...]]] = ()
    strength_rows: Sequence[tuple[Hashable, Hashable, float, float]] | None = None
    averaged_arcs: Sequence[Arc] | None = None
    command: str | None = None  # repeats a run that the command line made
    population: Sequence[Any] = ()  # an evolutionary search's last individuals; not saved
    front_rows: Sequence[tuple[float, tuple[Arc, ...]]] | None = None
    unfinished: bool = False  # whether `resume` has more to do; not saved
    given: Dataset | None = None  # the table with its gaps; not saved

    @property
    def nodes(self) -> tuple[Hashable, ...]:
        return self.cpdag.nodes

    @cached_property
    def states(self) -> dict[Hashable, tuple[Hashable, ...]]:
        return dict(zip(self.nodes, self._data().states, strict=True))

    @cached_property
    def rows(self) -> int:
        return self._data().rows

    @cached_property
    def dag(self) -> networkx.DiGraph:
        return as_digraph(self.nodes, self.arcs)

    @cached_property
    def history(self) -> pd.DataFrame:
        """A row per generation."""
        return pd.DataFrame(list(self.logbook))

    @cached_property
    def network(self) -> Network:
        """The DAG with its distributions fitted to the data."""
        return Network.fit(self._data(), self.arcs)

    @cached_property
    def moments(self) -> Moments:
        """What `effect` needs of the table."""
        if self.dataset is None:  # saved without them
            return Moments(rows=self.rows)
        return Moments.of(self.network, self.dataset, given=self.given or self.dataset)

    @cached_property
    def best_classes(self) -> list[ScoredClass]:
        """The best distinct equivalence classes that the search met, starting with the result's own."""
        others = (ScoredClass(s, Cpdag.from_arcs(self.nodes, arcs), arcs) for s, arcs in self.runners_up)
        return [ScoredClass(self.score, self.cpdag, self.arcs), *others]

    @cached_property
    def front(self) -> pd.DataFrame | None:
        """After `nsga2`: the Pareto front by rising score, with each network's `arcs` and their number."""
        if self.front_rows is None:
            return None
        rows = [(len(arcs), score, arcs) for score, arcs in self.front_rows]
        return pd.DataFrame(rows, columns=["size", "score", "arcs"])

    def on_front(self, size: int) -> Self:
        """The result for the best network on the front that has at most `size` arcs."""
        if not (fitting := [row for row in self.front_rows or () if len(row[1]) <= size]):
            raise InputError(f"This result has no front with a network of at most {size} arcs. Use 'nsga2'.")
        score, arcs = fitting[-1]
        cpdag = self.cpdag if arcs == self.arcs else Cpdag.from_arcs(self.nodes, arcs)
        chosen = replace(self, arcs=arcs, score=score, cpdag=cpdag, runners_up=(), command=None)
        chosen.states, chosen.rows, chosen.versions = self.states, self.rows, self.versions
        if arcs == self.arcs:  # A loaded result could not fit these again.
            vars(chosen).update(
                {name: own for name, own in vars(self).items() if name in ("network", "moments")}
            )
        return chosen

    @cached_property
    def strengths(self) -> pd.DataFrame | None:
        """After a bootstrap: about the chance that each edge is real, and its direction among the runs."""
        if self.strength_rows is None:
            return None
        frame = pd.DataFrame(list(self.strength_rows), None, ["from", "to", "strength", "direction"], object)
        return frame.astype({"strength": float, "direction": float})

    @cached_property
    def edge_strengths(self) -> dict[frozenset[Hashable], float] | None:
        """`strengths` by pair of names."""
        return annotated(self).strengths

    @cached_property
    def averaged(self) -> networkx.DiGraph | None:
        """After a bootstrap: the DAG of the edges that most runs found."""
        return None if self.averaged_arcs is None else as_digraph(self.nodes, self.averaged_arcs)

    @cached_property
    def versions(self) -> dict[str, str]:
        """The releases that made this result."""
        return installed_versions()

    @property
    def why_stopped(self) -> str:
        return f"The search stopped because {_STOP_REASONS.get(self.stop_reason, f'of {self.stop_reason}')}."

    def __repr__(self) -> str:
        return (
            f"<Result of {len(self.nodes):,} variables and {len(self.arcs):,} arcs, score {self.score:,.2f}>"
        )

    def _repr_svg_(self) -> str:
        return svg_of(annotated(self))

    def _data(self) -> Dataset:
        if self.dataset is None and vars(self).get("rows") == 0:
            raise InputError("This graph was learned from a file of scores, so it has no tables.")
        if self.dataset is None:
            raise InputError(
                "This result has no stored tables: they were too large, or it is not the best on its front."
            )
        return self.dataset


def annotated(result: Findings) -> Annotated:
    return Annotated(result.cpdag, result.arcs, result.strength_rows, result.settings.get("tiers") or ())
