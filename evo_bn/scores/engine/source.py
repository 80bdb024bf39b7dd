"""Where local scores come from. A new source is a subclass, with a few kernels."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from evo_bn.errors import InputError
from evo_bn.kernels.jit import Array
from evo_bn.kernels.primitives import Pinned, address_of
from evo_bn.scores.engine.local import Addresses

Kernel = Callable[..., float]
# A kernel, and the arguments that it takes between the state and those of each call.
Service = tuple[Kernel, Any]
_linked: dict[type, Addresses] = {}


class Families(NamedTuple):
    children: Array  # int64 [set]
    parents: Array  # uint64 [set, word]
    scores: Array  # float64 [set]


class ScoreSource:
    """Its kernels return a float, and take first a pointer to what `state` gave: they read item 0 of it.

    A family is an int64 array of the parents and then the child. Sources travel to workers by pickling.
    """

    # family_score(state, family). Sums of these should be exact, so that equal graphs tie.
    family_score: ClassVar[Kernel]
    # score_additions(state, family, out) may replace any NaN out[x] by the score with x added, and the
    # infinities at the parents and the child by the scores without each and as it is. The place before the
    # child is free for its use. It is worth having where that beats asking one by one.
    score_additions: ClassVar[Kernel | None] = None
    row_cost: ClassVar[Kernel | None] = None  # row_cost(state, child, parent set): see `local.row_cost`

    names: Sequence[Hashable]
    arities: Array  # int64 [variable]: ties are broken by these, and then by name
    equivalent: bool  # whether all DAGs of a class have one score
    rows_per_score: int  # the hint of cost: a new local score is about as dear as counting so many rows
    level: float | None = None  # of the tests, if the score chose one
    notes: Sequence[str] = ()  # on what the score chose or left out
    targets: Array | None = None  # flags for the variables that experiments have set
    families: Families | None = None  # all that a good graph can have, if the source knows them
    rugged = True  # whether the best graph may come long after the others, as it does under counts
    in_python = False  # whether a local score holds the GIL
    failure: BaseException | None = None  # An exception cannot cross a kernel, so it waits here.

    def state(self, numbers: Array) -> Any:
        """A named tuple of all that this thread's kernels need. They may cache in `numbers`."""
        raise NotImplementedError

    def uninformative(self) -> Array:
        """Flags for the variables whose arcs could only be there by chance."""
        return np.zeros(len(self.names), bool)

    def possible_arcs(self) -> Array:
        """Flags [child, parent] for the arcs that a search may add."""
        idle = self.uninformative()
        return ~(idle[:, None] | idle)

    def independence_test(self, adjusted: bool) -> Service:
        """test(state, extra, variables, alpha, statistic) is the p-value of the first and last variable's
        independence, given those between. It writes statistic[0], and need not be exact below `alpha`.
        """
        raise InputError("Tests of independence need a table.")

    def subset_shortcut(self) -> Service | None:
        """For a pass over all sets of variables, as bit masks in rising order.

        shortcut(state, extra, members, equivalent) makes the families that consist of the set quick to
        score; if `equivalent`, only that of its lowest member and those of members with one state.
        """
        return None

    def link(self, state: Pinned) -> Addresses:
        """Compiles the kernels the first time."""
        if (kind := type(self)) not in _linked:
            family, row, members = np.zeros(0, np.int64), np.zeros(0), np.zeros(0, np.uint64)
            _linked[kind] = Addresses(
                address_of(kind.family_score, state, family),
                address_of(kind.score_additions, state, family, row) if kind.score_additions else 0,
                address_of(kind.row_cost, state, 0, members) if kind.row_cost else 0,
            )
        return _linked[kind]
