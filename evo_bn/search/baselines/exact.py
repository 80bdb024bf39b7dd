"""The best DAG, by dynamic programming over sets of variables (Silander & Myllymäki 2006)."""

import numpy as np

from evo_bn.errors import InputError
from evo_bn.kernels.bits import empty_rows
from evo_bn.kernels.jit import Array, kernel
from evo_bn.operators.core.problem import Problem
from evo_bn.search.baselines.base import Baseline, Trail
from evo_bn.search.baselines.dag_walk import DagWalk
from evo_bn.search.baselines.subsets import Tables, fill_sets, new_tables, without

MOST_VARIABLES = 22


class Exact(Baseline):
    """A DAG of the highest score. Time and memory double with each variable."""

    def explore(self, problem: Problem, trail: Trail, rng: np.random.Generator) -> str:
        variables, scorer = problem.variables, problem.scorer
        if variables > MOST_VARIABLES:
            raise InputError(
                f"The exact search takes at most {MOST_VARIABLES} variables, not {variables:,}. "
                "Choose fewer columns, or the algorithm 'memetic'."
            )
        # Gives a run that is stopped something to return.
        DagWalk(problem, trail).climb()
        tables, source = new_tables(variables), scorer.source
        shortcut, extra = source.subset_shortcut() or (_no_shortcut, 0)
        address = scorer.address_of(shortcut, extra, 0, True)
        # A constant column changes too little to show in the difference of two huge penalties.
        derived = (source.arities > 1) & (source.equivalent and shortcut is not _no_shortcut)
        last = 0
        while last < 1 << variables:
            step = max(int(min(scorer.scores_per_call, trail.affordable)) // variables, 1)
            first, last = last, min(last + step, 1 << variables)
            scorer.run(fill_sets, problem.constraints, tables, derived, address, extra, first, last)
            trail.check()
        dag = _trace_back(tables)
        trail.keep(dag, scorer.total(dag))
        return "optimum"


@kernel
def _no_shortcut(state: Array, extra: int, members: int, equivalent: bool) -> float:
    return 0.0


def _trace_back(tables: Tables) -> Array:
    variables = len(tables.families)
    dag, left = empty_rows(variables), (1 << variables) - 1
    while left:
        sink = int(tables.sinks[left])
        left ^= 1 << sink
        best, parents = tables.families[sink], left
        for x in range(variables):
            if best[without(parents & ~(1 << x), sink)] == best[without(parents, sink)]:
                parents &= ~(1 << x)
        dag[sink, 0] = parents
    return dag
