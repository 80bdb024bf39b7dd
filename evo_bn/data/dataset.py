"""A table encoded for learning, and its recipe. Each makes the other, so they share a file."""

from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from evo_bn.counting.packing import Packed, pack
from evo_bn.data.checks import checked_codes, checked_integers, checked_numbers, checked_weights
from evo_bn.data.labels import Label, as_label
from evo_bn.data.limits import check_width
from evo_bn.data.prepare.encoding import Encoded, encode
from evo_bn.data.prepare.roles import Roles
from evo_bn.data.prepare.rule import Kind, Rule
from evo_bn.data.prepare.settings import Preparation
from evo_bn.data.prepare.variables import prepare
from evo_bn.data.read.column import MISSING
from evo_bn.data.read.settings import Reading
from evo_bn.data.read.source import read_columns
from evo_bn.data.read.table import Known, Source, Table, check_distinct, name_key
from evo_bn.data.stored import FORMAT, rules_from_json, rules_to_json
from evo_bn.errors import InputError

__all__ = ["MISSING", "Dataset", "Recipe"]


@dataclass(frozen=True)
class Recipe:
    """What was done to each column, in a form that is stored and applied again to new rows."""

    rules: tuple[Rule, ...]
    decimal: str | None = None  # the training file's, for new rows that leave it open
    roles: Roles = field(default_factory=Roles)

    def __post_init__(self) -> None:
        check_width(len(self.rules))
        check_distinct(self.names)

    @classmethod
    def for_states(cls, names: Sequence[Hashable], states: Sequence[Sequence[Hashable]]) -> Self:
        """The recipe that only matches labels to the given states."""
        if len(names) != len(states):
            raise InputError(f"There are {len(names)} names but {len(states)} lists of states.")
        pairs = zip(names, states, strict=True)
        return cls(tuple(Rule(as_label(name), tuple(map(as_label, labels))) for name, labels in pairs))

    @property
    def names(self) -> tuple[Label, ...]:
        return tuple(rule.name for rule in self.rules)

    @property
    def states(self) -> tuple[tuple[Label, ...], ...]:
        return tuple(rule.states for rule in self.rules)

    @property
    def labels(self) -> tuple[tuple[Hashable, ...], ...]:
        """The states as they were given: an interval of `pd.cut` in place of its text."""
        return tuple(rule.labels for rule in self.rules)

    @property
    def kinds(self) -> dict[Hashable, Kind]:
        return {rule.name: rule.kind for rule in self.rules}

    def to_json(self) -> dict[str, Any]:
        """Plain dictionaries, lists and scalars, ready for `json.dumps`."""
        roles, rules = asdict(self.roles), rules_to_json(self.rules)
        return {"format": FORMAT, "decimal": self.decimal, "roles": roles, "rules": rules}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        try:
            rules = rules_from_json(stored["rules"], stored["format"])
            return cls(rules, stored["decimal"], Roles(**stored.get("roles", {})))
        except InputError:
            raise
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise InputError(f"The stored recipe is damaged: {error!r}.") from None

    def apply(self, table: Source, **reading: Any) -> Dataset:
        """Encode new rows, all of them and in order. Absent columns and unseen labels are unobserved."""
        settings = Reading(**{"keep_empty_rows": True, **reading})
        units = {name_key(rule.part.source): "" for rule in self.rules if rule.part}
        units |= {name_key(rule.name): rule.unit for rule in self.rules}
        if self.roles.time is not None:
            units[name_key(self.roles.time)] = self.roles.time_unit
        known = Known(units, self.decimal, any(rule.keep_case for rule in self.rules))
        return self.encode(read_columns(table, settings, known), settings.day_first)

    def encode(self, table: Table, day_first: bool | None = None) -> Dataset:
        """`apply`, for a table that has been read."""
        rows = encode(self.rules, self.roles, table, day_first)
        return Dataset.assemble(self, rows._replace(notes=(*table.notes, *rows.notes)))


class Dataset:
    """A table encoded once, for any number of runs. It holds no scores, and its arrays are read-only.

    `table` is a DataFrame or a file's path, and the keywords are the fields of `Preparation`.
    """

    names: tuple[Hashable, ...]
    states: tuple[tuple[Hashable, ...], ...]
    codes: np.ndarray  # int16 [variable, row]; MISSING where unobserved
    numbers: dict[int, np.ndarray]  # by numeric variable, float64 [row]; NaN where the cell is no number
    weights: np.ndarray | None  # float64 [row]
    surveyed: bool  # whether the weights are survey weights, scaled to the effective sample size
    groups: np.ndarray | None  # int64 [row]; rows of one group are not independent
    intervened: np.ndarray | None  # int64 [row]: the variable that was set, or -1
    notes: tuple[str, ...]
    recipe: Recipe

    def __init__(self, table: Source, **settings: Any) -> None:
        self._prepare(table, Preparation(**settings))
        if self.complete and not self.numbers:
            _ = self.packed  # now, so that no run pays for it

    @classmethod
    def unpacked(cls, table: Source | Table, settings: Preparation | None = None) -> Self:
        """Like `Dataset(table)`, for work without scores: the rows are packed only on demand."""
        dataset = cls.__new__(cls)
        dataset._prepare(table, settings or Preparation.model_validate({}))
        return dataset

    @classmethod
    def from_codes(
        cls,
        names: Sequence[Hashable],
        states: Sequence[Sequence[Hashable]],
        codes: ArrayLike,
        weights: ArrayLike | None = None,
    ) -> Self:
        """A dataset from a copy of `codes` [variable, row], which index each variable's states."""
        rows = Encoded(_copied(codes), {}, weights=None if weights is None else np.asarray(weights))
        return cls.assemble(Recipe.for_states(names, states), rows)

    @classmethod
    def assemble(cls, recipe: Recipe, rows: Encoded) -> Self:
        """A dataset that takes over the codes and numbers without copying them."""
        dataset = cls.__new__(cls)
        dataset._fill(recipe, rows)
        return dataset

    def _prepare(self, source: Source | Table, settings: Preparation) -> None:
        table = source if isinstance(source, Table) else read_columns(source, settings)
        rules, roles, rows = prepare(table, settings)
        self._fill(Recipe(rules, table.decimal, roles), rows)

    def _fill(self, recipe: Recipe, rows: Encoded) -> None:
        """Every dataset is made here, so none reaches a kernel unchecked."""
        self.recipe, self.names, self.states = recipe, recipe.names, recipe.states
        self.codes, self.notes = checked_codes(rows.codes, recipe.rules), tuple(rows.notes)
        self.numbers = checked_numbers(rows.numbers, recipe.rules, self.rows)
        self.weights = None if rows.weights is None else checked_weights(rows.weights, self.rows)
        self.surveyed = rows.surveyed and rows.weights is not None
        self.groups, self.intervened = (
            None if given is None else checked_integers(what, given, self.rows)
            for what, given in (("groups", rows.groups), ("interventions", rows.intervened))
        )

    @property
    def _encoded(self) -> Encoded:
        return Encoded(*(getattr(self, name) for name in Encoded._fields))

    @property
    def kinds(self) -> dict[Hashable, Kind]:
        return self.recipe.kinds

    @property
    def rows(self) -> int:
        return self.codes.shape[1]

    @property
    def arities(self) -> np.ndarray:
        return np.array([len(labels) for labels in self.states], np.int64)

    @cached_property
    def complete(self) -> bool:
        return bool(self.codes.min() > MISSING)

    @cached_property
    def counted(self) -> bool:
        """Whether the weights say how often each row occurred."""
        return self.weights is not None and not self.surveyed and not (self.weights % 1).any()

    @cached_property
    def packed(self) -> Packed:
        """The layouts for counting."""
        if not self.complete:
            raise InputError("Scores need a complete table: prepare it with missing='state' or 'drop'.")
        return pack(self.codes, self.arities, self.weights)

    def take(self, rows: Sequence[int] | np.ndarray | slice) -> Self:
        """The rows at these indices, or under this mask, with the same states and recipe."""
        try:
            chosen = np.arange(self.rows)[rows]
        except IndexError as error:
            raise InputError(f"Cannot take these rows: {error}.") from None
        return self.assemble(self.recipe, self._encoded.take(chosen))

    def select(self, variables: Sequence[int] | np.ndarray) -> Self:
        """The variables at these positions, in this order."""
        chosen = np.arange(len(self.names))[list(variables)].tolist()
        moved = np.full(len(self.names) + 1, -1)  # The last entry is for -1.
        moved[chosen] = range(len(chosen))
        return self.replace(
            recipe=replace(self.recipe, rules=tuple(self.recipe.rules[old] for old in chosen)),
            codes=self.codes[chosen],
            numbers={new: self.numbers[old] for new, old in enumerate(chosen) if old in self.numbers},
            intervened=None if self.intervened is None else moved[self.intervened],
        )

    def replace(self, recipe: Recipe | None = None, **fields: Any) -> Self:
        """A dataset with other `codes`, `numbers`, `weights`, `groups` or `notes`, which shares the rest."""
        return self.assemble(recipe or self.recipe, self._encoded._replace(**fields))

    def to_frame(self) -> pd.DataFrame:
        """The prepared rows as `category` columns."""
        return pd.DataFrame(
            {
                rule.name: pd.Categorical.from_codes(codes, as_index(rule.labels), rule.kind == "ordinal")
                for rule, codes in zip(self.recipe.rules, self.codes, strict=True)
            }
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # A copy sent to a worker is rebuilt, so its arrays are read-only too.
        return self.assemble, (self.recipe, self._encoded)

    def __repr__(self) -> str:
        return f"<Dataset of {len(self.names):,} variables and {self.rows:,} rows>"


def _copied(codes: ArrayLike) -> np.ndarray:
    try:
        return np.array(codes, order="C")
    except ValueError:
        raise InputError("The codes must have the shape (variables, rows).") from None


def as_index(labels: Sequence[Hashable]) -> pd.Index:
    """Left to itself, pandas would turn the 2 beside 1.5 into 2.0."""
    return pd.Index(labels, dtype=object if len(set(map(type, labels))) > 1 else None, tupleize_cols=False)
