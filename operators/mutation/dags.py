"""Mutation of a DAG by one arc, plain or inclusion-driven (Castelo & Kočka 2003)."""

from typing import Annotated

from pydantic import Field

from evo_bn.operators import arc_moves
from evo_bn.operators.mutation.compiled import CompiledMutation


class DagMutation(CompiledMutation):
    space = "dag"


class AddArc(DagMutation):
    """Add an arc."""

    code = arc_moves.ADD_ARC


class DeleteArc(DagMutation):
    """Remove an arc."""

    code = arc_moves.DELETE_ARC


class ReverseArc(DagMutation):
    """Reverse an arc."""

    code = arc_moves.REVERSE_ARC


class InclusionDriven(DagMutation):
    """First walks within the class, by up to `reversals` reversals of covered arcs."""

    reversals: Annotated[int, Field(ge=0, le=10_000)] = 10


class RcarAdd(InclusionDriven, AddArc):
    """Reverse some covered arcs, and then add an arc."""


class RcarDelete(InclusionDriven, DeleteArc):
    """Reverse some covered arcs, and then remove an arc."""


class RcarReverse(InclusionDriven, ReverseArc):
    """Reverse some covered arcs, and then reverse any arc."""
