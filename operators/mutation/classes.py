"""Mutation by one move between classes: Chickering's six operators, and the inclusion-boundary three."""

from evo_bn.operators.mutation import entry_points
from evo_bn.operators.mutation.compiled import CompiledMutation


class ClassMutation(CompiledMutation):
    space = "cpdag"


class InsertU(ClassMutation):
    """Link two variables that have the same parents."""

    code = entry_points.INSERT_U


class DeleteU(ClassMutation):
    """Remove a link."""

    code = entry_points.DELETE_U


class InsertD(ClassMutation):
    """Add an arc between two variables whose parents differ."""

    code = entry_points.INSERT_D


class DeleteD(ClassMutation):
    """Remove an arc."""

    code = entry_points.DELETE_D


class ReverseD(ClassMutation):
    """Reverse an arc."""

    code = entry_points.REVERSE_D


class MakeV(ClassMutation):
    """Turn x−z−y into x→z←y."""

    code = entry_points.MAKE_V


class Insert(ClassMutation):
    """Add an arc to any DAG of the class."""

    code = entry_points.ANY_INSERT


class Delete(ClassMutation):
    """Remove an arc from any DAG of the class."""

    code = entry_points.ANY_DELETE


class Turn(ClassMutation):
    """Reverse an arc that is not covered, in any DAG of the class."""

    code = entry_points.ANY_TURN
