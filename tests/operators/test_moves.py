"""Every move from every class on five nodes, against the definitions."""

from collections import Counter
from itertools import permutations

import numba
import numpy as np
import pytest
from brute import as_rows, class_key, groups, head_to_heads, scoring, table

from evo_bn.graph.constraints import unconstrained
from evo_bn.graph.pdag import class_of, complete, empty_pdag, extend
from evo_bn.operators.moves import DELETE, INSERT, NO_MOVE, TURN_ARC, TURN_LINK, apply, is_valid, score_change
from evo_bn.operators.mutation import classes as ops
from evo_bn.operators.mutation.classes import MAKE_V, move_at
from evo_bn.scores.dirichlet import BDeu
from evo_bn.scores.engine.scorer import Scorer

N = 5
ANY = ops.ANY_INSERT, ops.ANY_DELETE, ops.ANY_TURN


@numba.njit(_nrt=False)
def list_moves(scores, pdag, work, dag, order, free, chosen, out):
    """A row per entry point: operator, kind, x, y, z, the result's code (-1 if invalid), the change."""
    count = 0
    for at in range(9 * N**3):
        operator, x, y, z = at // N**3, at // N**2 % N, at // N % N, at % N
        if z and operator != MAKE_V:
            continue
        move = move_at(pdag, operator, x, y, z, chosen)
        plain, linked = np.int64(chosen[0]), np.int64(pdag.links[move.y, 0]) & ~(1 << move.x)
        for subset in range(2**N if move.kind != NO_MOVE else 0):
            if operator not in ANY:
                fits = subset == plain
            elif move.kind == DELETE:
                fits = subset & ~plain == 0
            else:
                fits = subset & ~linked == 0 and (move.kind == TURN_LINK or plain & ~subset == 0)
            if not fits:
                continue
            chosen[0], code, change = subset, -1, 0.0
            if is_valid(pdag, move):
                for v in range(N):
                    work.parents[v, 0], work.links[v, 0] = pdag.parents[v, 0], pdag.links[v, 0]
                apply(work, move)
                code, change = -2, score_change(scores, pdag, move)
                if extend(work, order, free, dag):
                    complete(dag, work)
                    code = 0
                    for v in range(N):
                        code += np.int64(work.parents[v, 0] | work.links[v, 0]) << (N * v)
            row = out[count]
            row[0], row[1], row[2], row[3], row[4], row[5], row[6] = (
                operator,
                move.kind,
                x,
                y,
                z,
                code,
                change,
            )
            count += 1
    return count


def code_of(members):
    """A bit for each arc that some member has."""
    return sum(1 << (N * y + x) for x, y in frozenset().union(*members))


@pytest.fixture(scope="module")
def classes():
    return {code_of(members): members for members in groups(N, class_key).values()}


@pytest.fixture(scope="module")
def moves(classes):
    scorer, out = Scorer(BDeu().on(table(N, 1))), np.zeros((2000, 7))
    space = empty_pdag(N), as_rows([], N), np.arange(N), unconstrained(N), np.zeros(1, np.uint64), out
    listed = {}
    for code, members in classes.items():
        count = scorer.run(list_moves, class_of(as_rows(members[0], N)), *space)
        listed[code] = list(
            zip(*out[:count, :6].T.astype(int).tolist(), out[:count, 6].tolist(), strict=True)
        )
    return listed


@pytest.mark.parametrize(
    ("operator", "kind", "entry_points", "valid"),
    [
        (ops.INSERT_U, INSERT, 2 * 21490, 2 * 20350),  # pairs are ordered here
        (ops.DELETE_U, DELETE, 2 * 14310, 2 * 13850),
        (ops.INSERT_D, INSERT, 32120, 21060),
        (ops.DELETE_D, DELETE, 35960, 35900),
        (ops.REVERSE_D, TURN_ARC, 35960, 25020),
        (ops.MAKE_V, TURN_LINK, 2 * 6600, 2 * 6540),
        (ops.ANY_INSERT, INSERT, 99140, 79480),
        (ops.ANY_DELETE, DELETE, 80700, 79480),
        (ops.ANY_TURN, TURN_ARC, 44000, 30600),
        (ops.ANY_TURN, TURN_LINK, 62780, 14120),
    ],
)
def test_the_exhaustive_counts(moves, operator, kind, entry_points, valid):
    found = Counter(m[5] >= 0 for own in moves.values() for m in own if m[0] == operator and m[1] == kind)
    assert (len(moves), found.total(), found[True]) == (8782, entry_points, valid)


def test_every_score_change_equals_rescoring(classes, moves):
    score = scoring(table(N, 1), "bdeu")
    totals = {code: score(members[0]) for code, members in classes.items()}
    for code, own in moves.items():
        assert all(change == totals[after] - totals[code] for *_, after, change in own if after != -1)


def test_the_general_moves_reach_exactly_the_classes_one_arc_away(classes, moves):
    class_of_dag = {dag: code for code, members in classes.items() for dag in members}
    for code, members in classes.items():
        expected = set()
        for dag in members:
            for arc in permutations(range(N), 2):
                expected.add(
                    (ops.ANY_DELETE if arc in dag else ops.ANY_INSERT, class_of_dag.get(dag ^ {arc}))
                )
            expected |= {(ops.ANY_TURN, class_of_dag.get(dag ^ {arc, arc[::-1]})) for arc in dag}
        found = {(m[0], m[5]) for m in moves[code] if m[0] in ANY and m[5] != -1}
        assert found == {pair for pair in expected if pair[1] not in (None, code)}


def edits(arcs, skeleton):
    """(operator, x, y, z), and the arcs and skeleton after the edit."""
    for x, y in permutations(range(N), 2):
        edge = frozenset((x, y))
        if edge not in skeleton:
            yield (ops.INSERT_U, x, y, 0), arcs, skeleton | {edge}
            yield (ops.INSERT_D, x, y, 0), arcs | {(x, y)}, skeleton | {edge}
        elif (x, y) in arcs:
            yield (ops.DELETE_D, x, y, 0), arcs - {(x, y)}, skeleton - {edge}
            yield (ops.REVERSE_D, x, y, 0), arcs ^ {(x, y), (y, x)}, skeleton
        elif (y, x) not in arcs:
            yield (ops.DELETE_U, x, y, 0), arcs, skeleton - {edge}
            for z in set(range(N)) - edge:
                linked = frozenset((y, z)) in skeleton and not {(y, z), (z, y)} & arcs
                if linked and frozenset((x, z)) not in skeleton:
                    yield (ops.MAKE_V, x, y, z), arcs | {(x, y), (z, y)}, skeleton


def test_the_six_operators_equal_their_definitions(moves):
    by_key = groups(N, class_key)
    codes = {key: code_of(members) for key, members in by_key.items()}
    colliders = {}
    for key, members in by_key.items():
        expected = {}
        for move, arcs, skeleton in edits(frozenset.intersection(*members), key[0]):
            if arcs not in colliders:
                colliders[arcs] = head_to_heads(arcs)
            after = skeleton, frozenset(v for v in colliders[arcs] if frozenset(v[::2]) not in skeleton)
            if any(arcs <= member for member in by_key.get(after, ())):
                operator, x, y, _ = move
                forward, back = (codes[after] >> (N * b + a) & 1 for a, b in ((x, y), (y, x)))
                if {ops.INSERT_U: forward and back, ops.INSERT_D: not back}.get(operator, True):
                    expected[move] = codes[after]
        assert {
            (m[0], *m[2:5]): m[5] for m in moves[codes[key]] if m[0] not in ANY and m[5] != -1
        } == expected
