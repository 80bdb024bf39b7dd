"""Where a search on lagged variables begins.

Where the steps of two series go together, neither x nor its lag alone says anything about y, but the two do.
A search that adds one arc at a time would not find them.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import permutations

import numpy as np

from evo_bn.data.prepare.rule import Rule
from evo_bn.graph.constraints import breaches
from evo_bn.graph.dag import sort_topologically
from evo_bn.kernels.bits import to_flags, to_rows
from evo_bn.kernels.jit import Array
from evo_bn.operators.core.problem import Problem


def lagged_start(problem: Problem, rules: Sequence[Rule]) -> Array:
    """Each variable gets its own lag, and then the pairs that pay only together."""
    arcs, local = to_flags(problem.constraints.required, problem.variables), problem.scorer.local

    def pays(child: int, *parents: int) -> bool:
        own = np.flatnonzero(arcs[child]).tolist()
        return local(child, {*own, *parents}) > local(child, own)

    def add(child: int, *parents: int) -> None:
        before = arcs[child].copy()
        arcs[child, parents] = True
        dag = to_rows(arcs)
        if breaches(problem.constraints, dag).any() or not sort_topologically(dag, np.arange(len(dag))):
            arcs[child] = before

    series = defaultdict(list)  # a variable and its first lag
    for variable in sorted(range(len(rules)), key=lambda at: (rules[at].lag, str(rules[at].name))):
        if rules[variable].lag <= 1:
            series[str(rules[variable].present_name)].append(variable)
    pairs = [pair for pair in series.values() if len(pair) == 2]
    for child, lag in pairs:
        if pays(child, lag):
            add(child, lag)
    for (child, _), other in permutations(pairs, 2):
        if pays(child, *other) and not any(pays(child, parent) for parent in other):
            add(child, *other)
    return to_rows(arcs)
