"""What was done to each column, in a form that is stored and applied again to new rows."""

from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from evo_bn.data.labels import Label, as_label, counted, listed
from evo_bn.data.limits import check_width
from evo_bn.data.prepare.rule import UNSEEN, Rule
from evo_bn.data.prepare.settings import Reading
from evo_bn.data.read.column import MISSING, Column
from evo_bn.data.read.source import read_columns
from evo_bn.data.read.table import Source, Table, check_distinct, name_key
from evo_bn.errors import InputError

if TYPE_CHECKING:
    from evo_bn.data.dataset import Dataset

FORMAT = 1


@dataclass(frozen=True)
class Recipe:
    """A rule for each variable."""

    rules: tuple[Rule, ...]
    decimal: str | None = None  # the training file's, for new rows that leave it open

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

    def to_json(self) -> dict[str, Any]:
        """Plain dictionaries, lists and scalars, ready for `json.dumps`."""
        rules = [
            {key: list(value) if isinstance(value, tuple) else value for key, value in asdict(rule).items()}
            for rule in self.rules
        ]
        return {"format": FORMAT, "decimal": self.decimal, "rules": rules}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        try:
            if stored["format"] != FORMAT:
                raise InputError(f"The recipe has format {stored['format']!r}; this release reads {FORMAT}.")
            return cls(tuple(map(_stored_rule, stored["rules"])), stored["decimal"])
        except InputError:
            raise
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise InputError(f"The stored recipe is damaged: {error!r}.") from None

    def apply(self, table: Source, **reading: Any) -> "Dataset":
        """Encode new rows, all of them and in order. Absent columns and unseen labels are unobserved."""
        from evo_bn.data.dataset import Dataset

        settings = Reading(**{"keep_empty_rows": True, **reading})
        found = read_columns(table, settings, set(map(name_key, self.names)), self.decimal)
        codes, notes = self.encode(found, settings.day_first)
        return Dataset.assemble(self, codes, None, (*found.notes, *notes))

    def encode(self, table: Table, day_first: bool | None = None) -> tuple[np.ndarray, list[str]]:
        """The codes [variable, row], and notes on whatever did not fit."""
        codes = np.full((len(self.rules), table.rows), MISSING, np.int16)
        columns = table.match(self.names)
        absent = [name for name, column in zip(self.names, columns, strict=True) if column is None]
        if len(absent) == len(columns):
            raise InputError(
                f"The table has none of the columns {listed(absent)}. It has {listed(table.names)}."
            )
        notes = [f"Not in the table, so unobserved: {listed(absent)}."] if absent else []
        for variable, (rule, column) in enumerate(zip(self.rules, columns, strict=True)):
            if column is not None:
                per_value = rule.codes(column, day_first)
                notes += _unseen_note(column, per_value == UNSEEN)
                codes[variable] = column.spread(np.maximum(per_value, MISSING), rule.empty_state)
        return codes, notes


def _stored_rule(stored: dict[str, Any]) -> Rule:
    fields: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in stored.items()}
    return Rule(**fields)


def _unseen_note(column: Column, unseen: np.ndarray) -> list[str]:
    if not unseen.any() or not (tally := column.tally()[:-1] * unseen).any():
        return []
    labels = listed(column.labels(np.flatnonzero(tally)))
    return [f"{column.name}: {counted(tally.sum(), 'cell')} with an unseen label, so unobserved: {labels}."]
