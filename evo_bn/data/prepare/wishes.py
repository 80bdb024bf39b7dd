"""The settings, sorted by the column that they name."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain, combinations
from typing import Any

from evo_bn.data.labels import Label
from evo_bn.data.prepare.markers import find_markers
from evo_bn.data.prepare.rule import Kind
from evo_bn.data.prepare.settings import Preparation
from evo_bn.data.read.table import Table
from evo_bn.errors import InputError


@dataclass(frozen=True)
class Wishes:
    """The settings that name this column."""

    kind: Kind | None
    order: tuple[Label, ...] | None  # an ordinal column's labels
    keep: bool
    keep_case: bool
    bins: int | tuple[float | str, ...] | None
    markers: tuple[str, ...]  # the cells that mean missing


def column_wishes(table: Table, settings: Preparation, roles: Iterable[Label | None]) -> dict[Label, Wishes]:
    """The chosen columns, without those that have other `roles`."""

    def named(names: Iterable[Label] | str) -> list[Label]:
        return table.names if _means_all(names, table) else [table.column(name).name for name in names]

    def by_column(given: object) -> dict[Label, Any]:
        return dict(zip(named(given), given.values(), strict=True)) if isinstance(given, dict) else {}

    excluded = {*named(settings.exclude), *(table.column(name).name for name in roles if name is not None)}
    keep_case = set(named(settings.keep_case))
    keep = set(named((*settings.keep, *(settings.columns or ()))))
    bins, orders = by_column(settings.bins), by_column(settings.ordinal)
    given: dict[Kind, Iterable[Label] | str] = {
        "categorical": settings.categorical,
        "ordinal": settings.ordinal,
        "numeric": settings.numeric,
    }
    others = [kind for kind, names in given.items() if _means_all(names, table)]
    if len(others) > 1:
        raise InputError(f"All columns cannot be both {others[0]} and {others[1]}.")
    kinds = {kind: named(names) for kind, names in given.items() if kind not in others}
    _refuse_both(kinds)
    _refuse_both({"categorical": kinds.get("categorical", []), "binned": list(bins)})
    _refuse_both({"given labels in ordinal": [name for name in orders if orders[name]], "binned": list(bins)})
    kind_of = {name: kind for kind, names in kinds.items() for name in names}
    whole = {name for name in table.names if kind_of.get(name, next(iter(others), None)) == "categorical"}
    chosen = _chosen(table, named("all" if settings.columns is None else settings.columns), excluded, whole)
    if settings.missing_markers is None:
        markers = find_markers(list(map(table.column, chosen)), [name not in whole for name in chosen])
    else:
        markers = [tuple(map(str, settings.missing_markers))] * len(chosen)
    return {
        name: Wishes(
            kind_of.get(name, next(iter(others), None)),
            orders.get(name) or None,
            name in keep or name in kind_of,
            name in keep_case,
            bins.get(name),
            its_markers,
        )
        for name, its_markers in zip(chosen, markers, strict=True)
    }


def _chosen(table: Table, names: list[Label], excluded: set[Label], whole: set[Label]) -> list[Label]:
    """A column of several answers gives way to its tick boxes, unless it is to stay `whole`."""
    boxes = defaultdict(list)
    for column in table.columns:
        if column.part:
            boxes[column.part.source].append(column.name)
    asked = set(names)
    covered = {box for source in boxes.keys() & (asked | excluded) for box in boxes[source]}
    parts = [
        [name] if name in whole else boxes.get(name, [name])
        for name in names
        if name not in excluded and name not in covered
    ]
    return list(dict.fromkeys(name for name in chain(*parts) if name not in excluded))


def _means_all(names: Iterable[Label] | str, table: Table) -> bool:
    return names == "all" or (names == ("all",) and "all" not in table.names)


def _refuse_both(named: Mapping[Any, list[Label]]) -> None:
    for first, second in combinations(named, 2):
        if both := sorted(set(named[first]) & set(named[second]), key=str):
            raise InputError(f"Column {both[0]!r} cannot be both {first} and {second}.")
