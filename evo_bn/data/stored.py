"""A recipe's rules as JSON values."""

import datetime
from collections.abc import Callable, Hashable, Sequence
from dataclasses import fields
from typing import Any

import pandas as pd

from evo_bn.data.labels import as_label
from evo_bn.data.prepare.rule import Rule
from evo_bn.data.read.column import Part
from evo_bn.errors import InputError

FORMAT = 2
# The objects that come back from a file as they were given: their parts, and how to join those.
_OBJECTS: dict[str, tuple[type, Callable[[Any], Sequence[Any]], Callable[..., Hashable]]] = {
    "interval": (pd.Interval, lambda span: (span.left, span.right, span.closed), pd.Interval),
    "period": (
        pd.Period,
        lambda period: (period.ordinal, period.freqstr),
        lambda ordinal, unit: pd.Period(ordinal=ordinal, freq=unit),
    ),
    "moment": (datetime.datetime, lambda moment: (moment.isoformat(),), pd.Timestamp),
    "date": (datetime.date, lambda date: (date.isoformat(),), datetime.date.fromisoformat),
    "time": (datetime.time, lambda time: (time.isoformat(),), datetime.time.fromisoformat),
    "duration": (datetime.timedelta, lambda duration: (str(pd.Timedelta(duration)),), pd.Timedelta),
    "tuple": (tuple, tuple, lambda *parts: parts),
    "float": (float, lambda number: (str(number),), float),  # JSON has no infinity, but an interval may.
}


def rules_to_json(rules: Sequence[Rule]) -> list[dict[str, Any]]:
    return list(map(_stored_rule, rules))


def _stored_rule(rule: Rule) -> dict[str, Any]:
    stored = {f.name: value for f in fields(Rule) if (value := getattr(rule, f.name)) != f.default}
    if rule.objects:
        stored["objects"] = list(map(_stored_object, rule.objects))
    return {key: list(value) if isinstance(value, tuple) else value for key, value in stored.items()}


def _stored_object(value: object) -> Any:
    for name, (kind, split, _) in _OBJECTS.items():
        if isinstance(value, kind):
            return [name, *map(_stored_object, split(value))]
    return as_label(value)


def rules_from_json(stored: Sequence[dict[str, Any]], version: object) -> tuple[Rule, ...]:
    if version not in (1, FORMAT):
        raise InputError(f"The recipe has format {version!r}; this release reads 1 to {FORMAT}.")
    return tuple(_rule(_from_format_1(entries) if version == 1 else entries) for entries in stored)


def _from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """Every variable was categorical, and the pooled labels were listed."""
    kept = {key: value for key, value in stored.items() if key != "pooled"}
    return kept | {"reads": stored.get("kind", "labels"), "kind": "categorical"}


def _rule(stored: dict[str, Any]) -> Rule:
    entries: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in stored.items()}
    entries["objects"] = tuple(map(_object, stored.get("objects", ())))
    entries["part"] = Part(*stored["part"]) if stored.get("part") else None
    return Rule(**entries)


def _object(stored: Any) -> Hashable:
    return _OBJECTS[stored[0]][2](*map(_object, stored[1:])) if isinstance(stored, list) else stored
