"""What a user knows about the graph, by name, turned into `Constraints`. No kernel imports this."""

from collections.abc import Hashable, Iterable, Sequence
from fnmatch import fnmatchcase
from typing import Literal

import numpy as np

from evo_bn.errors import InputError
from evo_bn.graph.constraints import Constraints
from evo_bn.graph.dag import encode_dag
from evo_bn.graph.encoding import Arc, Names, show_arcs
from evo_bn.kernels.bits import to_rows
from evo_bn.kernels.jit import Array

Groups = Sequence[Sequence[Hashable]]


def build_constraints(
    names: Names,
    required: Iterable[Arc] = (),
    forbidden: Iterable[Arc] = (),
    tiers: Groups = (),
    max_parents: int | None = None,
    forbid_within: Groups | Literal["tiers"] = (),
    against_time: Array | bool = False,
) -> Constraints:
    """Refuses contradictions. Arcs may not point to an earlier tier; variables in no tier are free."""
    variables, levels = len(names.names), tier_numbers(names, tiers)
    needed_flags = _flags(names, required)
    needed = encode_dag(names, names.arcs(to_rows(needed_flags)), "The required arcs")
    allowed = ~(np.eye(variables, dtype=bool) | needed_flags.T)
    for excluded, why in (
        (_flags(names, forbidden), "are also forbidden"),
        (levels[:, None] < levels, "cross tiers"),
        (_within(names, forbid_within, levels), "go against forbid_within"),
        (np.asarray(against_time), "run against time"),
    ):
        if (clash := needed_flags & excluded).any():
            raise InputError(f"These required arcs {why}: {show_arcs(names.arcs(to_rows(clash)))}.")
        allowed &= ~excluded
    limit = variables if max_parents is None else min(max_parents, variables)
    if (crowded := needed_flags & (needed_flags.sum(axis=1, keepdims=True) > limit)).any():
        arcs = show_arcs(names.arcs(to_rows(crowded)))
        raise InputError(f"These required arcs exceed max_parents={max_parents}: {arcs}.")
    return Constraints(to_rows(allowed), needed, limit)


def tier_numbers(names: Names, tiers: Groups) -> Array:
    """Each variable's tier, or NaN. A name counts before a pattern, and a pattern before a bare `*`."""
    levels = np.full(len(names.names), np.nan)
    for looseness in range(3):
        free = np.isnan(levels)
        for number, tier in enumerate(tiers):
            entries = [
                entry for entry in tier if _is_pattern(names, entry) * (1 + (entry == "*")) == looseness
            ]
            members = [v for entry in entries for v in _matches(names, entry) if free[v]]
            if twice := [v for v in members if levels[v] < number]:
                raise InputError(f"{names.names[twice[0]]!r} is in two tiers.")
            levels[members] = number
    return levels


def _is_pattern(names: Names, entry: Hashable) -> bool:
    """A column may itself be named `a*b`."""
    return isinstance(entry, str) and "*" in entry and entry not in names.names


def _matches(names: Names, entry: Hashable) -> list[int]:
    """The positions that a name or a pattern stands for."""
    if not _is_pattern(names, entry):
        return [names.index(entry)]
    # Only the star is special: questions end in `?`, and units come in brackets.
    pattern = str(entry).replace("[", "[[]").replace("?", "[?]")
    if found := [v for v, name in enumerate(names.names) if fnmatchcase(str(name), pattern)]:
        return found
    raise InputError(f"No variable matches {entry!r}.")


def _flags(names: Names, arcs: Iterable[Arc]) -> Array:
    """Booleans [child, parent]."""
    plain, patterned = [], np.zeros((len(names.names),) * 2, bool)
    for parent, child in arcs:
        if _is_pattern(names, parent) or _is_pattern(names, child):
            patterned[np.ix_(_matches(names, child), _matches(names, parent))] = True
        else:
            plain.append((parent, child))
    np.fill_diagonal(patterned, False)
    return patterned | names.flags(plain)


def _within(names: Names, groups: Groups | Literal["tiers"], levels: Array) -> Array:
    if groups == "tiers":
        if np.isnan(levels).all():
            raise InputError("To forbid arcs within tiers, give the tiers.")
        return levels[:, None] == levels
    together = np.zeros((len(levels),) * 2, bool)
    for group in groups:
        members = [v for entry in group for v in _matches(names, entry)]
        if len(group) == 1 and not _is_pattern(names, group[0]):
            raise InputError(
                f"forbid_within takes groups of variables, and {group[0]!r} is alone in its own."
            )
        together[np.ix_(members, members)] = True
    return together
