"""A Bayesian network: a DAG with a table or a regression for each variable."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
lazy import networkx as nx

from evo_bn.data.dataset import MISSING, Dataset, as_index
from evo_bn.errors import InputError
from evo_bn.network import influence
from evo_bn.network.checks import tails
from evo_bn.network.divergence import kl_divergence
from evo_bn.network.evidence import read_evidence, read_settings
from evo_bn.network.fitting import Fitting, fit
from evo_bn.network.formats import files
from evo_bn.network.inference import mixed
from evo_bn.network.inference import posteriors as inference
from evo_bn.network.inference.marginals import Marginals
from evo_bn.network.inference.query import answer
from evo_bn.network.information import bits_about
from evo_bn.network.labels import Labels
from evo_bn.network.model import Model
from evo_bn.network.rows import Rows, encode_rows, in_units
from evo_bn.network.sampling import sample_rows


class Network(Model):
    """A model as users see it: by names and labels, with tables of rows in and out."""

    @classmethod
    def fit(cls, data: Rows, arcs: Iterable[tuple[Hashable, Hashable]] | nx.DiGraph, **settings: Any) -> Self:
        """Estimate a network over all columns, with `arcs` as pairs of names. See `Fitting` for settings."""
        fitting = Fitting(**settings)
        dataset = data if isinstance(data, Dataset) else Dataset.unpacked(data)
        variables = Labels(dataset.names, "variable")
        parent_sets: list[set[int]] = [set() for _ in dataset.names]
        for arc in getattr(arcs, "edges", arcs):
            if not isinstance(arc, tuple | list) or len(arc) != 2:
                raise InputError(f"An arc is a pair of names, not {arc!r}.")
            parent_sets[variables.index(arc[1])].add(variables.index(arc[0]))
        parents = [sorted(own) for own in parent_sets]
        tables, scales, row_counts = fit(dataset, parents, fitting)
        return cls(dataset.names, dataset.states, parents, tables, dataset.recipe, scales, row_counts)

    @cached_property
    def binned(self) -> Self:
        """The same graph with only tables, in which a numeric variable's states are its bins."""
        parts = self.names, self.states, self.parents, list(self.tables), self.recipe
        return type(self)(*parts, None, self.row_counts) if self.regressions else self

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
    def dag(self) -> nx.DiGraph:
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
        free = [self.table_cells(v) // arity * (arity - 1) for v, arity in enumerate(self.arities)]
        for v, own in self.regressions.items():
            columns = len(own.coefficients)
            free[v] = columns + 1 if v in self.scales else columns * (self.arities[v] - 1)
        return sum(free)

    # The distribution

    def table(self, name: Hashable) -> pd.DataFrame:
        """A variable's table, with a row for each configuration of its parents and a column per state."""
        variable = self.index(name)
        rows = self.tables[variable].reshape(-1, self.arities[variable])
        index = self._labels(self.parents[variable]) if self.parents[variable] else None
        return pd.DataFrame(rows, index, self._labels([variable]), copy=True)

    def rows_behind(self, name: Hashable) -> pd.Series | None:
        """The training rows behind each row of `table(name)`; None if they are not known."""
        variable = self.index(name)
        parents = self.parents[variable]
        if self.row_counts is None or self.row_counts[variable].ndim != len(parents):
            return None
        index = self._labels(parents) if parents else None
        return pd.Series(self.row_counts[variable].ravel(), index, name="rows", copy=True)

    def curve(self, parent: Hashable, child: Hashable) -> pd.DataFrame:
        """Along a parent: a numeric child's mean and middle 80%, or another's probabilities."""
        x, y = self.index(parent), self.index(child)
        grid, values = influence.response(self, x, y, self._some_rows)
        index = pd.Index(self._column(x, grid), name=self.names[x])
        if y not in self.scales:
            return pd.DataFrame(values.mean(axis=1), index, self._labels([y]))
        return self._estimates(y, [values.mean(axis=1), *np.quantile(values, [0.1, 0.9], axis=1)]).set_axis(
            index
        )

    def sign(self, parent: Hashable, child: Hashable) -> int | None:
        """+1 if the child rises with the parent, −1 if it falls, 0 if both; None if either has no order."""
        return influence.sign(self, self.index(parent), self.index(child), self._some_rows)

    def importance(self, name: Hashable) -> pd.Series:
        """The bits that each other variable tells about this one, most first."""
        variable = self.index(name)
        others = pd.Index(self.names, name="variable").delete(variable)
        bits = pd.Series(np.delete(bits_about(self, variable), variable), others, name="bits")
        return bits.sort_values(ascending=False, kind="stable")

    @cached_property
    def _some_rows(self) -> dict[int, np.ndarray]:
        codes, numbers = sample_rows(self, influence.SAMPLED_ROWS, 0)
        return dict(enumerate(codes)) | numbers

    def sample(
        self, rows: int, seed: int | np.random.Generator | None = None, do: Mapping[Any, Any] | None = None
    ) -> pd.DataFrame:
        """Independent rows: numbers, and categoricals that declare every state. `do` sets variables."""
        codes, numbers = sample_rows(self, rows, seed, read_settings(self, do))
        return self._frame(dict(enumerate(codes)) | numbers)

    def query(
        self,
        variables: Hashable | Sequence[Hashable],
        evidence: Mapping[Any, Any] | None = None,
        do: Mapping[Any, Any] | None = None,
    ) -> pd.Series:
        """The distribution of a variable, or the joint one of a list, given `evidence`, with `do` set.

        Its attrs hold the "error" of sampling, the training "rows" behind it, and a number's "mean" and "sd".
        """
        names = variables if isinstance(variables, list | tuple) else [variables]
        targets, given, settings = (
            list(map(self.index, names)),
            read_evidence(self, evidence),
            read_settings(self, do),
        )
        if both := given.variables & settings.keys():
            raise InputError(f"{self.names[min(both)]!r} cannot be both observed and set.")
        given.values.update(settings)
        if not targets or len(set(targets) - given.variables) < len(targets):
            raise InputError("Ask about one or more different variables that are not in the evidence or set.")
        probabilities, facts = answer(self.without_causes(settings) if settings else self, targets, given)
        result = pd.Series(probabilities, self._labels(targets), name="probability")
        result.attrs.update(facts)
        return result

    @cached_property
    def marginal(self) -> Marginals:
        """`marginal(positions)` is the joint distribution of those variables, with an axis for each."""
        return Marginals(self)

    def kl_divergence(self, other: Network) -> float:
        """The exact KL(self ‖ other), in nats."""
        return kl_divergence(self, self.marginal, other)

    # New rows. Each result's attrs["notes"] says which columns and labels were taken as unobserved.

    def predict_proba(self, rows: Rows, target: Hashable) -> pd.DataFrame:
        """The target's distribution given the rest of each row; NaN where that is impossible."""
        variable = self.index(target)
        new = encode_rows(self, rows)
        if not self.is_tabular:
            probabilities, points = mixed.posteriors(self, new.evidence(without=variable), [variable])
            return new.label(pd.DataFrame(probabilities.T, columns=self._labels([variable])), points)
        probabilities = inference.posteriors(self, variable, new.dataset.codes)
        return new.label(pd.DataFrame(probabilities.T, columns=self._labels([variable])))

    def predict(self, rows: Rows, target: Hashable) -> pd.Series:
        """The target's most probable state given the rest of each row; missing where that is impossible."""
        variable, probabilities = self.index(target), self.predict_proba(rows, target)
        best = self._states(variable, inference.most_probable(probabilities.to_numpy().T))
        predictions = pd.Series(best, probabilities.index, name=self.names[variable])
        predictions.attrs = probabilities.attrs
        return predictions

    def predict_number(self, rows: Rows, target: Hashable, level: float = 0.95) -> pd.DataFrame:
        """A numeric target's mean given the rest of each row, and an interval that holds `level` of it."""
        variable = self.index(target)
        if variable not in self.scales:
            raise InputError(f"{target!r} is not numeric in this network. Use predict or predict_proba.")
        new = encode_rows(self, rows)
        values, points = mixed.numbers(self, new.evidence(without=variable), variable, tails(level))
        return new.label(self._estimates(variable, values[[0, 2, 3]]), points)

    def impute(self, rows: Rows) -> pd.DataFrame:
        """The rows in the network's terms, with each gap set to its mean or its most probable state."""
        new = encode_rows(self, rows)
        if not self.is_tabular:
            values, points = mixed.completed(self, new.evidence())
            return new.label(self._frame(dict(enumerate(values))), points)
        return new.label(self._frame(dict(enumerate(inference.completed(self, new.dataset.codes)))))

    def log_likelihood(self, rows: Rows) -> pd.Series:
        """ln P of each row's observed cells. Numbers enter by their density in their own units."""
        new = encode_rows(self, rows)
        if not self.is_tabular:
            logs, points = mixed.log_likelihoods(self, new.evidence())
            return new.label(pd.Series(logs[0], name="log_likelihood"), points)
        return new.label(pd.Series(inference.log_likelihoods(self, new.dataset.codes), name="log_likelihood"))

    @cached_property
    def _dtypes(self) -> dict[int, pd.CategoricalDtype]:
        return {}

    def _dtype(self, variable: int) -> pd.CategoricalDtype:
        if variable not in self._dtypes:
            labels = as_index((rule := self.recipe.rules[variable]).labels)
            # pandas compares two categoricals only if both are ordered or neither is, and pd.cut orders.
            ordered = rule.kind == "ordinal" or isinstance(labels, pd.IntervalIndex)
            self._dtypes[variable] = pd.CategoricalDtype(labels, ordered)
        return self._dtypes[variable]

    def _labels(self, variables: Sequence[int]) -> pd.Index:
        levels = [self._dtype(variable).categories.rename(self.names[variable]) for variable in variables]
        return levels[0] if len(levels) == 1 else pd.MultiIndex.from_product(levels)

    def _states(self, variable: int, codes: np.ndarray) -> pd.Categorical:
        return pd.Categorical.from_codes(codes, dtype=self._dtype(variable), validate=False)

    def _column(self, variable: int, values: np.ndarray) -> Any:
        if variable in self.scales:
            return in_units(self.recipe.rules[variable], values)
        return self._states(
            variable, np.nan_to_num(values, nan=MISSING).astype(np.int16) if values.dtype == float else values
        )

    def _estimates(self, variable: int, parts: Iterable[np.ndarray]) -> pd.DataFrame:
        columns = (self._column(variable, own) for own in parts)
        return pd.DataFrame(dict(zip(("estimate", "low", "high"), columns, strict=True)))

    def _frame(self, values: Mapping[int, np.ndarray]) -> pd.DataFrame:
        return pd.DataFrame(
            {name: self._column(v, values[v]) for v, name in enumerate(self.names)}, copy=False
        )
