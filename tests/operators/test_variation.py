"""The DAG mutations and path relinking, against brute force on four variables."""

from functools import cache
from itertools import combinations, pairwise, permutations, product

import networkx
import numpy as np
import pytest

import evo_bn
from evo_bn.kernels.bits import to_flags, to_rows
from evo_bn.kernels.chance import new_streams
from evo_bn.operators.core.individual import clone
from evo_bn.operators.core.operator import VALID
from evo_bn.operators.distributions import Uniform
from evo_bn.operators.registry import OPERATORS
from evo_bn.operators.variation import Variation

PAIRS = list(permutations(range(4), 2))


@cache
def classes():
    """Each DAG on four nodes, with its skeleton and v-structures."""
    found = {}
    for edges in product(*[((), ((x, y),), ((y, x),)) for x, y in combinations(range(4), 2)]):
        dag = frozenset(sum(edges, ()))
        if networkx.is_directed_acyclic_graph(networkx.DiGraph(list(dag))):
            skeleton = frozenset(map(frozenset, dag))
            colliders = {(x, y, z) for (x, y), (z, w) in permutations(dag, 2) if y == w}
            found[dag] = skeleton, frozenset(v for v in colliders if {v[0], v[2]} not in skeleton)
    return found


def neighbours(dag, kind):
    edited = {
        "add": [dag | {pair} for pair in PAIRS if pair not in dag],
        "delete": [dag - {arc} for arc in dag],
        "reverse": [dag - {arc} | {arc[::-1]} for arc in dag],
    }
    return {other for other in edited[kind] if other in classes()}


def members(dag):
    return [other for other, key in classes().items() if key == classes()[dag]]


def encode(dag):
    flags = np.zeros((4, 4), bool)
    for x, y in dag:
        flags[y, x] = True
    return to_rows(flags)


def decode(rows):
    return frozenset((x, y) for y, x in np.argwhere(to_flags(rows, 4)).tolist())


def reached(operator, problem, dag, tries):
    variation = Variation(problem, {"only": OPERATORS.make(operator)}, Uniform(), np.random.default_rng(1))
    parent = evo_bn.Individual(encode(dag))
    variation.apply(children := [clone(parent) for _ in range(tries)])
    distinct = {child.genes: child for child in children if child.operator is not None}
    return {decode(child.parents) for child in distinct.values()}


@pytest.fixture(scope="module")
def dags(table):
    return evo_bn.toolbox(table.iloc[:, :4], algorithm=evo_bn.EP(space="dag"), score="bdeu").problem


@pytest.mark.parametrize("kind", ["add", "delete", "reverse"])
def test_plain_mutations_reach_exactly_the_neighbouring_dags(dags, kind):
    assert len(classes()) == 543
    for dag in classes():
        assert reached(f"{kind}_arc", dags, dag, 200) == neighbours(dag, kind)


@pytest.mark.parametrize(("kind", "count"), [("add", 756), ("delete", 756), ("reverse", None)])
def test_inclusion_driven_mutations_reach_the_neighbours_of_every_member(dags, kind, count):
    total = 0
    for dag in {key: dag for dag, key in classes().items()}.values():
        expected = {classes()[other] for member in members(dag) for other in neighbours(member, kind)}
        operator = {"name": f"rcar_{kind}", "reversals": 30}
        assert {classes()[other] for other in reached(operator, dags, dag, 1000)} == expected
        total += len(expected)
    assert count in (total, None)


@pytest.mark.parametrize("over_classes", [True, False])
def test_relinking_takes_valid_moves_toward_the_mate_and_keeps_the_best(dags, over_classes):
    problem, relink = dags.over_classes() if over_classes else dags, OPERATORS.make("relink")
    rng, everything, arrivals = np.random.default_rng(1), list(classes()), 0

    def one_move(dag):
        kinds = "add", "delete", "reverse"
        return {classes()[to] for member in members(dag) for kind in kinds for to in neighbours(member, kind)}

    for seed in range(200):
        start, goal = (problem.in_space(encode(everything[index])) for index in rng.integers(543, size=2))
        path = relink.path(problem, start, goal, new_streams(np.random.default_rng(seed), 1)[0])
        steps, target = list(map(decode, path)), classes()[decode(goal)]
        for before, after in pairwise(steps):
            assert classes()[after] in one_move(before) - {classes()[before], target}
            assert classes()[after][0] ^ target[0] <= classes()[before][0] ^ target[0]
        arrivals += target in one_move(steps[-1]) | {classes()[steps[-1]]}
        child = start[None].copy()
        if relink.attempt(problem, child, goal[None], np.random.default_rng(seed))[0] == VALID:
            assert problem.scorer.total(child[0]) == max(map(problem.scorer.total, path[1:]))
        else:
            assert len(path) == 1
    assert arrivals >= 180


def test_operators_keep_graphs_of_more_than_64_variables_acyclic():
    rng = np.random.default_rng(1)
    data = evo_bn.Dataset.from_codes(range(70), [(0, 1)] * 70, rng.integers(2, size=(70, 50)))
    operators = ["rcar_add", "rcar_delete", "rcar_reverse", "relink"]
    algorithm = evo_bn.EP(space="dag", operators=operators, initialiser="random")
    toolbox = evo_bn.toolbox(data, algorithm=algorithm)
    pair = toolbox.population(2)
    for _ in range(100):
        before = pair[0].genes
        toolbox.mutate(pair[0])
        assert pair[0].genes != before
        child = toolbox.mate(*map(toolbox.clone, pair))[0]
        assert toolbox.problem.is_dag(child.parents) and child not in pair
        assert toolbox.evaluate(child) == (toolbox.problem.scorer.total(child.parents),)
