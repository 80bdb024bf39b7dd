"""Arcs and tiers, between plain lists and the containers that users keep them in."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd
lazy import networkx

from evo_bn.errors import InputError
from evo_bn.graph.encoding import Arc

_HEADINGS = (("from", "to"), ("source", "target"), ("parent", "child"), ("cause", "effect"))


def as_digraph(nodes: Iterable[Hashable], arcs: Iterable[Arc]) -> networkx.DiGraph:
    graph = networkx.DiGraph()
    graph.add_nodes_from(nodes)
    graph.add_edges_from(arcs)
    return graph


def as_arcs(given: Any) -> Any:
    """Also from a networkx graph, an array of pairs, or a DataFrame of pairs or of flags [from, to]."""
    if isinstance(given, pd.DataFrame):
        return _arcs_of_frame(given)
    if isinstance(given, np.ndarray) and given.size and (given.shape[1:] != (2,) or given.dtype == bool):
        raise InputError(
            f"An array of arcs has two columns of names, not the shape {given.shape} of {given.dtype}. "
            "Give a matrix [from, to] as a DataFrame, with the variables as its index and its columns."
        )
    if hasattr(given, "edges"):
        given = list(given.edges())
    return () if given is None else _plain(given)


def as_groups(given: Any) -> Any:
    """Also from an array with a row per group, each name's number in a Series, or a DataFrame."""
    if isinstance(given, pd.DataFrame):
        return _groups_of_frame(given)
    if isinstance(given, pd.Series) and not given.map(pd.api.types.is_list_like).astype(bool).any():
        if not (pd.api.types.is_numeric_dtype(given) or getattr(given.dtype, "ordered", False)):
            raise InputError("Give each variable's tier as a number, or as an ordered category.")
        return [members.index.tolist() for _, members in given.groupby(given, observed=True)]
    return _plain(given)


def _plain(given: Any) -> Any:
    """With Python's scalars for NumPy's. What is no list is left for the settings to refuse."""
    if hasattr(given, "tolist"):
        given = given.tolist()
    return list(map(_plain, given)) if isinstance(given, list | tuple) else given


def _by_heading(frame: pd.DataFrame) -> dict[str, pd.Series]:
    return {str(heading).strip().lower(): column for heading, column in frame.items()}


def _arcs_of_frame(frame: pd.DataFrame) -> list[Any]:
    if frame.empty:
        return []
    if set(frame.index) == set(frame.columns) and not _could_be_pairs(frame):
        if not frame.isin([0, 1]).all(axis=None):
            raise InputError("A matrix of arcs holds only 0 and 1, or False and True.")
        parents, children = np.nonzero(frame.to_numpy(bool))
        return list(zip(frame.index[parents].tolist(), frame.columns[children].tolist(), strict=True))
    columns = _by_heading(frame)
    ends = next(([columns[a], columns[b]] for a, b in _HEADINGS if {a, b} <= columns.keys()), None)
    if ends is None and frame.shape[1] != 2:
        raise InputError(f"A table of arcs needs the columns 'from' and 'to'. It has {list(frame)[:12]}.")
    if "kind" in columns and (columns["kind"] == "link").any():
        raise InputError("This table has links, which are edges without a direction. Give only arcs.")
    parents, children = ends or (column for _, column in frame.items())
    if parents.isna().any() or children.isna().any():
        raise InputError("A table of arcs has an arc with only one end.")
    return list(zip(parents.tolist(), children.tolist(), strict=True))


def _could_be_pairs(frame: pd.DataFrame) -> bool:
    """`DataFrame([a, b])` of two arcs has 0 and 1 on both axes, as a matrix would."""
    return frame.shape == (2, 2) and list(frame) == [0, 1]


def _groups_of_frame(frame: pd.DataFrame) -> list[Any]:
    columns = _by_heading(frame)
    if (numbers := columns.pop("tier", None)) is not None:
        if len(columns) > 1:
            raise InputError(
                f"A table of tiers has 'tier' and one column of names. It has {list(frame)[:12]}."
            )
        return as_groups(numbers.set_axis(next(iter(columns.values()), frame.index)))
    # Without headings it was made from a list of tiers, and with them from a dictionary.
    tiers = frame.iterrows() if list(frame) == list(range(frame.shape[1])) else frame.items()
    return [tier.dropna().tolist() for _, tier in tiers]
