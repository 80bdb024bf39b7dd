"""What a network holds, by positions and codes. Inference, sampling and the formats work on this."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from evo_bn.data.dataset import MISSING, Recipe
from evo_bn.data.limits import check_width
from evo_bn.errors import InputError
from evo_bn.network import checks
from evo_bn.network.flat import Flat, flatten
from evo_bn.network.labels import Labels
from evo_bn.versions import check_format

_JSON_VERSION = 1


class Model:
    """Checked on creation, and not changed after.

    `parents[v]` holds positions in `names`. `tables[v]` has an axis for each of those parents, then one
    for v itself.
    """

    def __init__(
        self,
        names: Sequence[Hashable],
        states: Sequence[Sequence[Hashable]],
        parents: Sequence[Sequence[int]],
        tables: Sequence[Any],
        recipe: Recipe | None = None,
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
        shapes = checks.table_shapes(self.names, self.states, self.parents)
        self.tables = checks.checked_tables(tables, shapes, self.names)
        self.arities = tuple(map(len, self.states))
        self._given_recipe = recipe
        if recipe and (recipe.names, recipe.states) != (self.names, self.states):
            raise InputError("The recipe must have the same variables and states as the network.")
        self._variables = Labels(self.names, "variable")

    def to_json(self) -> dict[str, Any]:
        return {
            "format": _JSON_VERSION,
            "names": list(self.names),
            "states": [list(labels) for labels in self.states],
            "parents": [list(own) for own in self.parents],
            "tables": [table.ravel().tolist() for table in self.tables],
            "recipe": self.recipe.to_json(),
        }

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Self:
        try:
            check_format(record["format"], _JSON_VERSION)
            recipe = Recipe.from_json(record["recipe"])
            return cls(record["names"], record["states"], record["parents"], record["tables"], recipe)
        except (KeyError, TypeError) as error:
            raise InputError(f"The stored network is damaged: {error!r}.") from None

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

    def checked_codes(self, codes: np.ndarray) -> np.ndarray:
        """`codes` as int16 [variable, row], once it is sure that each is a state or MISSING."""
        if codes.ndim != 2 or len(codes) != len(self.names) or codes.dtype.kind not in "iu":
            raise InputError(f"Codes must be whole numbers, in {len(self.names)} rows: one per variable.")
        if codes.min(initial=0) < MISSING or (codes.max(axis=1, initial=0) >= self.arities).any():
            raise InputError("A code is not the position of one of its variable's states.")
        return np.ascontiguousarray(codes, np.int16)
