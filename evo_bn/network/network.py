"""A discrete Bayesian network: a DAG with a table of probabilities for each variable."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from evo_bn.data.dataset import Dataset
from evo_bn.errors import InputError
from evo_bn.network import checks
from evo_bn.network.divergence import kl_divergence
from evo_bn.network.evidence import Rows, encode_evidence, encode_rows
from evo_bn.network.fitting import Fitting, fit_tables
from evo_bn.network.formats import files
from evo_bn.network.inference import posteriors as inference
from evo_bn.network.inference.marginals import Marginals
from evo_bn.network.labels import Labels
from evo_bn.network.model import Model
from evo_bn.network.sampling import sample_codes

if TYPE_CHECKING:
    import networkx as nx


class Network(Model):
    """A model as users see it: by names and labels, with tables of rows in and out."""

    @classmethod
    def fit(
        cls, data: Rows, arcs: "Iterable[tuple[Hashable, Hashable]] | nx.DiGraph", **settings: Any
    ) -> Self:
        """Estimate tables for `arcs`, pairs of names, over all columns. `settings` are those of `Fitting`."""
        fitting = Fitting(**settings)
        dataset = data if isinstance(data, Dataset) else Dataset.unpacked(data)
        variables = Labels(dataset.names, "variable")
        parent_sets: list[set[int]] = [set() for _ in dataset.names]
        for arc in getattr(arcs, "edges", arcs):
            if not isinstance(arc, tuple | list) or len(arc) != 2:
                raise InputError(f"An arc is a pair of names, not {arc!r}.")
            parent_sets[variables.index(arc[1])].add(variables.index(arc[0]))
        parents = [sorted(own) for own in parent_sets]
        shapes = checks.table_shapes(dataset.names, dataset.states, parents)
        tables = fit_tables(dataset, parents, shapes, fitting)
        return cls(dataset.names, dataset.states, parents, tables, dataset.recipe)

    @classmethod
    def load(cls, source: str | PathLike[str]) -> Self:
        """Read a network file, a result.json or its folder, or a bundled network such as "alarm"."""
        return files.load(source, cls)

    def save(self, path: str | PathLike[str]) -> list[str]:
        """Write the format that the path's ending names. Returns notes on what had to be renamed."""
        return files.save(self, Path(path))

    def __repr__(self) -> str:
        return f"<Network of {len(self.names):,} variables and {len(self.arcs):,} arcs>"

    @property
    def arcs(self) -> list[tuple[Hashable, Hashable]]:
        return [(self.names[parent], self.names[v]) for v, own in enumerate(self.parents) for parent in own]

    @property
    def dag(self) -> "nx.DiGraph":
        import networkx as nx

        dag = nx.empty_graph(self.names, nx.DiGraph)
        dag.add_edges_from(self.arcs)
        return dag

    def markov_blanket(self, name: Hashable) -> list[Hashable]:
        """The variable's parents, its children and their other parents."""
        variable = self.index(name)
        members = {member for child in (variable, *self.children[variable]) for member in self.family(child)}
        return [self.names[member] for member in sorted(members - {variable})]

    @property
    def free_parameters(self) -> int:
        return sum(table.size - table.size // table.shape[-1] for table in self.tables)

    # The distribution

    def table(self, name: Hashable) -> pd.DataFrame:
        """A variable's table, with a row for each configuration of its parents and a column per state."""
        variable = self.index(name)
        rows = self.tables[variable].reshape(-1, self.arities[variable])
        index = self._labels(self.parents[variable]) if self.parents[variable] else None
        return pd.DataFrame(rows, index, self._labels([variable]), copy=True)

    def sample(self, rows: int, seed: int | np.random.Generator | None = None) -> pd.DataFrame:
        """Independent rows, as categorical columns that declare every state."""
        return self._frame(sample_codes(self, rows, seed))

    def query(
        self, variables: Hashable | Sequence[Hashable], evidence: Mapping[Any, Any] | None = None
    ) -> pd.Series:
        """The exact distribution of one variable, or the joint one of a list, given states or raw values."""
        names = variables if isinstance(variables, list | tuple) else [variables]
        targets, observed = [self.index(name) for name in names], encode_evidence(self, evidence or {})
        if not targets or len({*targets, *observed}) < len(targets) + len(observed):
            raise InputError("Ask about one or more different variables that are not in the evidence.")
        probabilities = inference.posterior(self, targets, observed)
        return pd.Series(probabilities.ravel(), self._labels(targets), name="probability")

    @cached_property
    def marginal(self) -> Marginals:
        """`marginal(positions)` is the joint distribution of those variables, with an axis for each."""
        return Marginals(self)

    def kl_divergence(self, other: "Network") -> float:
        """The exact KL(self ‖ other), in nats."""
        return kl_divergence(self, self.marginal, other)

    # New rows. Each result's attrs["notes"] says which columns and labels were taken as unobserved.

    def predict_proba(self, rows: Rows, target: Hashable) -> pd.DataFrame:
        """The target's distribution given the rest of each row; NaN where that is impossible."""
        variable = self.index(target)
        new = encode_rows(self, rows)
        probabilities = inference.posteriors(self, variable, new.codes)
        return new.label(pd.DataFrame(probabilities.T, columns=self._labels([variable])))

    def predict(self, rows: Rows, target: Hashable) -> pd.Series:
        """The target's most probable state given the rest of each row; missing where that is impossible."""
        variable, probabilities = self.index(target), self.predict_proba(rows, target)
        best = self._column(variable, inference.most_probable(probabilities.to_numpy().T))
        predictions = pd.Series(best, probabilities.index, name=self.names[variable])
        predictions.attrs = probabilities.attrs
        return predictions

    def impute(self, rows: Rows) -> pd.DataFrame:
        """The rows as states of the network, with each gap set to its most probable state."""
        new = encode_rows(self, rows)
        return new.label(self._frame(inference.completed(self, new.codes)))

    def log_likelihood(self, rows: Rows) -> pd.Series:
        """ln P of each row's observed cells."""
        new = encode_rows(self, rows)
        return new.label(pd.Series(inference.log_likelihoods(self, new.codes), name="log_likelihood"))

    @cached_property
    def _dtypes(self) -> dict[int, pd.CategoricalDtype]:
        return {}

    def _dtype(self, variable: int) -> pd.CategoricalDtype:
        if variable not in self._dtypes:
            labels = self.states[variable]
            mixed = len(set(map(type, labels))) > 1  # pandas would turn 1 beside 1.5 into 1.0
            self._dtypes[variable] = pd.CategoricalDtype(pd.Index(labels, object if mixed else None))
        return self._dtypes[variable]

    def _labels(self, variables: Sequence[int]) -> pd.Index:
        levels = [self._dtype(variable).categories.rename(self.names[variable]) for variable in variables]
        return levels[0] if len(levels) == 1 else pd.MultiIndex.from_product(levels)

    def _column(self, variable: int, codes: np.ndarray) -> pd.Categorical:
        return pd.Categorical.from_codes(codes, dtype=self._dtype(variable), validate=False)

    def _frame(self, codes: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(
            {name: self._column(v, codes[v]) for v, name in enumerate(self.names)}, copy=False
        )
