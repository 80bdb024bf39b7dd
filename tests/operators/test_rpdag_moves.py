from collections import Counter

import numpy as np
import pytest
from brute import as_arcs, as_rows, groups, neighbours, rpdag_key

from evo_bn.graph.pdag import Pdag
from evo_bn.kernels.bits import empty_rows
from evo_bn.kernels.jit import kernel
from evo_bn.operators.moves import DELETE, apply, is_valid
from evo_bn.operators.rpdag import restrict
from evo_bn.search.baselines.class_scan import next_clique, toggling_move


@kernel
def make_move(pdag, x, y, clique, chosen, result):
    """Return the move's kind, or −1 if it is not valid. `result` starts as a copy of `pdag`."""
    move = toggling_move(pdag, True, x, y, clique, chosen)
    if move.kind < 0 or not is_valid(pdag, move):
        return -1
    apply(result, move)
    return move.kind


def rpdag_of(arcs, variables):
    pdag = Pdag(as_rows(arcs, variables), empty_rows(variables))
    restrict(pdag)
    return pdag


def moves(pdag):
    """Each valid move, by the authors' name for it, and where it leads."""
    for y in range(len(pdag.links)):
        clique, more = np.zeros(1, np.uint64), True
        while more:
            for x in set(range(len(pdag.links))) - {y}:
                result = Pdag(pdag.parents.copy(), pdag.links.copy())
                if (kind := make_move(pdag, x, y, clique, clique.copy(), result)) >= 0:
                    restrict(result)
                    if kind == DELETE:
                        yield "D_link" if clique.any() else "D_arc", result
                    else:
                        yield (
                            "A_hh" if clique.any() else "A_arc" if pdag.parents[[x, y]].any() else "A_link",
                            result,
                        )
            more = next_clique(pdag, y, clique)


@pytest.mark.parametrize(
    ("variables", "graphs", "expected"),
    [
        (3, 13, (12, 0, 12, 12, 12)),
        (4, 258, (282, 228, 456, 282, 684)),
        (5, 13521, (15520, 36320, 30720, 15520, 67040)),
    ],
)
def test_valid_moves_have_the_known_counts(variables, graphs, expected):
    members = groups(variables, rpdag_key).values()
    found = Counter(name for dags in members for name, _ in moves(rpdag_of(dags[0], variables)))
    assert len(members) == graphs
    # A link's move is met from both of its ends.
    assert (
        found["A_link"] / 2,
        found["A_arc"],
        found["A_hh"],
        found["D_link"] / 2,
        found["D_arc"],
    ) == expected


def test_moves_reach_what_a_change_in_any_member_reaches():
    def edges(pdag):
        return as_arcs(pdag.parents), as_arcs(pdag.links)

    for dags in groups(4, rpdag_key).values():
        assert len({edges(rpdag_of(dag, 4)) for dag in dags}) == 1
        expected = {
            edges(rpdag_of(other, 4)) for dag in dags for other in neighbours(dag, 4, reversals=False)
        }
        assert {edges(result) for _, result in moves(rpdag_of(dags[0], 4))} == expected
