"""What a network holds, by positions and codes. Inference, sampling and the formats work on this."""

import math
from collections.abc import Collection, Hashable, Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np
from pydantic import ValidationError

from evo_bn.data.dataset import MISSING, Recipe
from evo_bn.data.limits import check_width
from evo_bn.errors import InputError
from evo_bn.network import checks
from evo_bn.network.flat import Flat, flatten
from evo_bn.network.labels import Labels
from evo_bn.network.regression.binning import TablesOverBins
from evo_bn.network.regression.nodes import Normal, Regression
from evo_bn.network.regression.scale import Scale
from evo_bn.network.regression.terms import Values, Variables
from evo_bn.versions import check_format

_JSON_VERSION = 2
_MOST_DERIVED_CELLS = 2**19


class Model:
    """Checked on creation, and not changed after.

    `parents[v]` holds positions in `names`. `tables[v]` has an axis for each of those parents, then one
    for v itself. A variable may be given a `Regression` for its table, which is then derived on first use.
    Those with `scales` are numeric. `row_counts[v]` are the training rows in each configuration of v's
    parents, or only their total.
    """

    def __init__(
        self,
        names: Sequence[Hashable],
        states: Sequence[Sequence[Hashable]],
        parents: Sequence[Sequence[int]],
        tables: Sequence[Any],
        recipe: Recipe | None = None,
        scales: Mapping[int, Scale] | None = None,
        row_counts: Sequence[Any] | None = None,
    ) -> None:
        if not len(names) == len(states) == len(parents) == len(tables):
            raise InputError("A network needs states, parents and a table for each of its variables.")
        check_width(len(names))
        self.names = checks.checked_labels(names, "network's variables")
        self.states = tuple(
            checks.checked_labels(labels, f"states of {name!r}")
            for name, labels in zip(names, states, strict=True)
        )
        self.parents = tuple(
            checks.checked_parents(own, name, len(names)) for name, own in zip(names, parents, strict=True)
        )
        self.order = checks.topological_order(self.names, self.parents)
        self.arities = tuple(map(len, self.states))
        self.scales = dict(scales or {})
        self.variables = Variables(self.arities, self.scales)
        self.regressions = {v: own for v, own in enumerate(tables) if isinstance(own, Regression)}
        self._check_regressions()
        self._given_tables = checks.checked_tables(
            tables, self.names, self.states, self.parents, self.regressions
        )
        self.row_counts = None if row_counts is None else self._checked_counts(row_counts)
        self._given_recipe = recipe
        if recipe and (recipe.names, recipe.states) != (self.names, self.states):
            raise InputError("The recipe must have the same variables and states as the network.")
        self._variables = Labels(self.names, "variable")

    def _check_regressions(self) -> None:
        for variable, scale in self.scales.items():
            if variable not in self.regressions or max(scale.codes) >= self.arities[variable]:
                raise InputError("A numeric variable needs a regression, and a state for each bin.")
        for variable, name in enumerate(self.names if self.regressions else ()):
            own, parents = self.regressions.get(variable), self.parents[variable]
            if not (
                own.fits(variable, parents, self.variables) if own else self.scales.keys().isdisjoint(parents)
            ):
                raise InputError(f"{name!r} needs a regression that suits its parents and states.")

    def _checked_counts(self, given: Sequence[Any]) -> tuple[np.ndarray, ...]:
        counts = [np.asarray(own, float) for own in given]
        if not np.isfinite(every := np.concatenate(counts, axis=None)).all() or every.min() < 0:
            raise InputError("Numbers of rows must be finite and not negative.")
        return tuple(
            own.reshape([self.arities[parent] for parent in parents] if own.ndim else ())
            for own, parents in zip(counts, self.parents, strict=True)
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "format": _JSON_VERSION,
            "names": list(self.names),
            "states": [list(labels) for labels in self.states],
            "parents": [list(own) for own in self.parents],
            "tables": [
                own.model_dump(mode="json") if isinstance(own, Regression) else own.ravel().tolist()
                for own in self._given_tables
            ],
            "scales": {
                str(variable): scale.model_dump(mode="json") for variable, scale in self.scales.items()
            },
            "row_counts": self.row_counts
            and [(own.ravel() if own.ndim else own).tolist() for own in self.row_counts],
            "recipe": self.recipe.to_json(),
        }

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Self:
        try:
            check_format(record["format"], _JSON_VERSION)
            tables = [Regression(**own) if isinstance(own, dict) else own for own in record["tables"]]
            scales = {int(variable): Scale(**own) for variable, own in record.get("scales", {}).items()}
            parts = record["names"], record["states"], record["parents"], tables
            return cls(*parts, Recipe.from_json(record["recipe"]), scales, record.get("row_counts"))
        except InputError:
            raise
        except ValidationError as error:
            raise InputError(f"The stored network is damaged: {error.errors()[0]['msg']}.") from None
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
            raise InputError(f"The stored network is damaged: {error!r}.") from None

    def without_causes(self, variables: Collection[int]) -> Self:
        """With these variables cut off from their parents. To observe one there is to set it here."""
        parents, tables = list(self.parents), list(self._given_tables)
        counts = self.row_counts and list(self.row_counts)
        for v in variables:
            parents[v] = ()
            tables[v] = Regression() if v in self.scales else np.full(self.arities[v], 1 / self.arities[v])
            if counts:
                counts[v] = np.array(counts[v].sum())
        # Checking a large network again would take far longer than a query.
        cut, kind = copy(self), type(self)
        for name in [name for name in vars(cut) if isinstance(getattr(kind, name, None), cached_property)]:
            delattr(cut, name)
        cut.parents, cut._given_tables = tuple(parents), tuple(tables)
        cut.row_counts = tuple(counts) if counts else None
        cut.regressions = {v: tables[v] for v in self.regressions if isinstance(tables[v], Regression)}
        return cut

    @cached_property
    def tables(self) -> Sequence[np.ndarray]:
        if not self.regressions:
            return self._given_tables
        return TablesOverBins(self._given_tables, self.names, self.parents, self.variables)

    @cached_property
    def is_tabular(self) -> bool:
        """Whether the tables say all that the regressions do, and are small enough to use in their place."""
        return not self.scales and sum(map(self.table_cells, self.regressions)) <= _MOST_DERIVED_CELLS

    def table_cells(self, variable: int) -> int:
        return math.prod(self.arities[member] for member in self.family(variable))

    @cached_property
    def recipe(self) -> Recipe:
        """How raw columns become states."""
        return self._given_recipe or Recipe.for_states(self.names, self.states)

    @cached_property
    def has_plain_recipe(self) -> bool:
        """Whether the names and states say all that the recipe does."""
        return self._given_recipe is None or self.recipe == Recipe.for_states(self.names, self.states)

    def index(self, name: Hashable) -> int:
        return self._variables.index(name)

    def family(self, variable: int) -> tuple[int, ...]:
        """The variables along the axes of a variable's table."""
        return (*self.parents[variable], variable)

    @cached_property
    def children(self) -> tuple[tuple[int, ...], ...]:
        children: list[list[int]] = [[] for _ in self.names]
        for child, own in enumerate(self.parents):
            for parent in own:
                children[parent].append(child)
        return tuple(map(tuple, children))

    @cached_property
    def flat(self) -> Flat:
        return flatten(self.order, self.parents, self.tables)

    # A family on some rows. `values` holds the numbers of numeric variables, and the codes of others.

    def normal(self, variable: int, values: Values) -> Normal:
        return self.regressions[variable].normal(variable, self.variables, values)

    def chances(self, variable: int, values: Values) -> np.ndarray:
        """[..., state] of a discrete variable."""
        if variable in self.regressions:
            return self.regressions[variable].chances(self.variables, values)
        return self.tables[variable][tuple(self.codes_of(p, values[p]) for p in self.parents[variable])]

    def log_likelihoods(self, variable: int, values: Values) -> np.ndarray:
        """Of the variable's own values, given its parents'."""
        if variable in self.scales:
            return self.normal(variable, values).log_likelihood(values[variable])
        chances, codes = self.chances(variable, values), self.codes_of(variable, values[variable])
        with np.errstate(divide="ignore"):
            return np.log(chances[(*np.indices(chances.shape[:-1], sparse=True), codes)])

    def codes_of(self, variable: int, values: np.ndarray) -> np.ndarray:
        return self.scales[variable].states(values) if variable in self.scales else values.astype(np.intp)

    def checked_codes(self, codes: np.ndarray) -> np.ndarray:
        """`codes` as int16 [variable, row], once it is sure that each is a state or MISSING."""
        if codes.ndim != 2 or len(codes) != len(self.names) or codes.dtype.kind not in "iu":
            raise InputError(f"Codes must be whole numbers, in {len(self.names)} rows: one per variable.")
        if codes.min(initial=0) < MISSING or (codes.max(axis=1, initial=0) >= self.arities).any():
            raise InputError("A code is not the position of one of its variable's states.")
        return np.ascontiguousarray(codes, np.int16)
