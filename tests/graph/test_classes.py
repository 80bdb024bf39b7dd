import numpy as np
import pandas as pd
import pytest
from brute import (
    as_arcs,
    as_rows,
    class_key,
    groups,
    is_acyclic,
    obeys,
    random_constraints,
    random_dag,
    table,
)
from hypothesis import given
from hypothesis import strategies as st

import evo_bn
from evo_bn.graph.pdag import class_of
from evo_bn.search.settings import Run


def test_a_cpdag_has_the_arcs_that_all_members_share():
    for members in groups(5, class_key).values():
        common = frozenset.intersection(*members)
        for member in {members[0], members[-1]}:
            cpdag = class_of(as_rows(member, 5))
            assert as_arcs(cpdag.parents) == common
            assert as_arcs(cpdag.links) == frozenset().union(*members) - common


@pytest.mark.parametrize("seed", range(12))
def test_a_class_has_a_canonical_member_exactly_when_one_obeys_the_constraints(seed):
    constraints = random_constraints(4, seed)
    try:
        problem = Run(algorithm="hc", **constraints).problem(table(4, 0))
    except evo_bn.InputError:
        assert not obeys(constraints["required"], **constraints)
        return
    for members in groups(4, class_key).values():
        allowed = [member for member in members if obeys(member, **constraints)]
        chosen = problem.canonical_member(class_of(as_rows(members[0], 4)))
        assert as_arcs(chosen) in allowed if allowed else chosen is None


@given(st.integers(2, 140), st.integers(0, 1000))
def test_the_canonical_member_is_in_the_class_whatever_the_order_of_the_columns(variables, seed):
    arcs, members = frozenset(random_dag(variables, seed).edges), set()
    for order in (range(variables), np.random.default_rng(seed).permutation(variables).tolist()):
        dataset = evo_bn.Dataset.from_codes(order, [range(2 + x % 3) for x in order], [[0, 1]] * variables)
        problem = Run(algorithm="hc").problem(dataset)
        members.add(
            frozenset(problem.names.arcs(problem.canonical_member(class_of(problem.names.rows(arcs)))))
        )
    (member,) = members
    assert is_acyclic(member) and class_key(member) == class_key(arcs)


def test_published_networks_have_bnlearns_arcs_links_and_parameters(shared):
    for row in pd.read_csv(shared / "reference/networks.csv").itertuples():
        network = evo_bn.Network.load(shared / f"networks/{row.network}.bif.gz")
        cpdag = evo_bn.Cpdag.of(network.dag)
        assert (len(cpdag.nodes), len(cpdag.arcs), len(cpdag.links), network.free_parameters) == row[2:]


@pytest.mark.parametrize(
    ("learned", "counts"),
    [
        (["ab", "cb", "de"], (0, 0, 0)),
        (["ab", "cb", "ed"], (0, 0, 0)),
        (["ab", "bc", "de"], (0, 0, 2)),
        (["ab", "cb", "bd"], (1, 1, 0)),
        (["ba", "ea", "cb"], (1, 1, 2)),
    ],
)
def test_distances_compare_classes(learned, counts):
    ours, truth = (
        evo_bn.Cpdag.from_arcs("edcba", learned),
        evo_bn.Cpdag.from_arcs("abcde", ["ab", "cb", "de"]),
    )
    found = evo_bn.distance(ours, truth)
    assert (len(found.added), len(found.deleted), len(found.inverted)) == counts
    assert found.hamming == evo_bn.distance(truth, ours).hamming == sum(counts)
