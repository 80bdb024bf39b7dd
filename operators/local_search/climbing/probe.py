"""Look two additions ahead, for parents that pay only in pairs."""

import numpy as np

from evo_bn.graph.constraints import permits
from evo_bn.kernels.bits import add, after, assign, fill, intersect, nth_member, remove, size, subtract, unite
from evo_bn.kernels.chance import below
from evo_bn.kernels.jit import helper
from evo_bn.kernels.primitives import stack_words
from evo_bn.operators.local_search.climbing.refit import refit
from evo_bn.operators.local_search.climbing.shift import acyclic_parents
from evo_bn.operators.local_search.climbing.state import Climb
from evo_bn.scores.engine.local import Scoring


@helper
def probe(scoring: Scoring, climb: Climb, tries: int) -> bool:
    """Give random variables a parent of one of their children, perhaps for one of their own, and refit.

    At the first gain, change that family, mark its score as NaN and return True.
    """
    constraints, stream, words = climb.constraints, climb.stream, len(climb.waiting)
    family, candidates, spouses = stack_words(words), stack_words(words), stack_words(words)
    for _ in range(tries):
        y = below(stream, len(climb.local))
        assign(family, climb.parents[y])
        acyclic_parents(climb, y, candidates)
        fill(spouses, np.uint64(0))
        child = after(climb.children[y], -1)
        while child >= 0:
            unite(spouses, climb.parents[child])
            child = after(climb.children[y], child)
        intersect(spouses, candidates)
        subtract(spouses, family)
        if size(spouses) == 0:
            # A parity shows only with all its parents at once: guess two, and let the refit find a third.
            assign(spouses, candidates)
            intersect(spouses, constraints.allowed[y])
            subtract(spouses, family)
            if size(spouses) == 0:
                continue
            add(family, nth_member(spouses, below(stream, size(spouses))))
        dropped = nth_member(family, below(stream, size(family) + 1))
        if dropped >= 0:
            remove(family, dropped)
        add(family, nth_member(spouses, below(stream, size(spouses))))
        if (
            permits(constraints, y, family)
            and refit(scoring, constraints, y, family, candidates) > climb.local[y]
        ):
            assign(climb.parents[y], family)
            climb.local[y] = np.nan
            return True
    return False
