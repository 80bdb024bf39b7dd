from collections import Counter

import numpy as np
import pytest
from brute import all_dags, as_flags, lopsided, rpdag_key, scoring, table

from evo_bn import learn
from evo_bn.estimators.focused_search import FocusedSearch
from evo_bn.operators.crpdag import Edit, edited, valid_moves

# For 3, 4 and 5 variables.
COUNTS = {
    "A_parent": (0, 3, 112),
    "A_child": (0, 3, 112),
    "A_sibling": (6, 63, 1476),
    "A_hh": (2, 30, 780),
    "A_parent_of_child": (0, 60, 4392),
    "A_hh_of_child": (4, 72, 2136),
    "D_parent": (0, 3, 112),
    "D_hh": (2, 30, 780),
    "D_child": (4, 108, 4408),
    "D_sibling": (6, 63, 1476),
    "D_parent_of_child": (0, 60, 4392),
    "D_hh_of_child": (4, 72, 2136),
}


def authors_name(dag, c, edit, x, y):
    rootless, parents = not dag[c].any(), dag.sum(axis=1)
    return {
        Edit.ADD_PARENT: "A_parent",
        Edit.ADD_CHILD: "A_sibling" if rootless else "A_child",
        Edit.ADD_TWO_PARENTS: "A_hh",
        Edit.ADD_TO_CHILD: "A_hh_of_child" if rootless and parents[y] == 1 else "A_parent_of_child",
        Edit.DELETE_PARENT: "D_hh" if parents[c] == 2 else "D_parent",
        Edit.DELETE_CHILD: "D_sibling" if rootless and parents[x] == 1 else "D_child",
        Edit.DELETE_FROM_CHILD: "D_hh_of_child" if rootless and parents[y] == 2 else "D_parent_of_child",
    }[edit]


def steps(arcs, variables):
    dag, c = as_flags(arcs, variables), variables - 1
    for edit, pairs in valid_moves(dag, c).items():
        for x, y in zip(*pairs, strict=True):
            result = np.argwhere(edited(dag, c, edit, x, y).T).tolist()
            yield authors_name(dag, c, edit, x, y), frozenset(map(tuple, result))


@pytest.mark.parametrize(("variables", "graphs"), [(3, 9), (4, 90), (5, 2091)])
def test_moves_reach_every_crpdag_once_with_the_known_counts(variables, graphs):
    reached, waiting, found = {frozenset()}, [frozenset()], Counter()
    while waiting:
        for name, arcs in steps(waiting.pop(), variables):
            found[name] += 1
            if arcs not in reached:
                reached.add(arcs)
                waiting.append(arcs)
    c = variables - 1
    focused = [dag for dag in all_dags(variables) if all(y == c or (c, y) in dag for _, y in dag)]
    assert len(reached) == graphs and set(map(rpdag_key, reached)) == set(map(rpdag_key, focused))
    assert found == Counter({name: counts[variables - 3] for name, counts in COUNTS.items()})


@pytest.mark.parametrize("score", ["k2", lopsided])
@pytest.mark.parametrize("start", [[], [(5, x) for x in range(5)], [(0, 5), (1, 5)]])
def test_the_search_takes_the_best_step_each_time(score, start):
    for seed in range(8):
        dataset, arcs = table(6, seed), frozenset(start)
        score_of = scoring(dataset, score)
        path = [score_of(arcs)]
        while score_of(arcs := max((other for _, other in steps(arcs, 6)), key=score_of)) > path[-1]:
            path.append(score_of(arcs))
        assert (
            learn(dataset, algorithm=FocusedSearch(), score=score, start=start).history.best.tolist() == path
        )
