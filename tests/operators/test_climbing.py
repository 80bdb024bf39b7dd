"""Each step of the climb, run uncompiled, against a slow twin on sets and networkx graphs."""

from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from brute import as_arcs, as_rows, is_acyclic, neighbours, obeys, random_constraints, random_dag, table

from evo_bn.kernels.bits import to_flags, to_set
from evo_bn.operators.crossover.exchange import exchange_families
from evo_bn.operators.local_search.climbing.improve import climbed
from evo_bn.operators.local_search.climbing.probe import probe
from evo_bn.operators.local_search.climbing.refit import refit, refit_nearby, shrink
from evo_bn.operators.local_search.climbing.shift import shift, worth_reversing
from evo_bn.operators.local_search.climbing.state import (
    QUICK,
    THOROUGH,
    new_climb,
    update_relatives,
    update_wants,
)
from evo_bn.search.settings import Run

N = 7

pytestmark = pytest.mark.filterwarnings("ignore:overflow")  # of hashes, which are meant to wrap


@pytest.fixture(params=[0, np.inf], ids=["rows", "single scores"])
def either_way(request, monkeypatch):
    """Uncompiled code cannot ask a source what a row of toggles costs."""
    monkeypatch.setattr(f"{refit.__module__}.row_cost", lambda *_: request.param)


class Case:
    """A climb that stands at a random DAG. K2 has no ties, so every step has one right answer."""

    def __init__(self, seed, variables=N, constrained=False):
        self.n, self.limits = variables, random_constraints(variables, seed) if constrained else {}
        self.problem = Run(score="k2", **self.limits).problem(table(variables, seed))
        self.run, self.score = self.problem.scorer.run, self.problem.local_score
        self.dag = nx.empty_graph(variables, nx.DiGraph)
        self.dag.add_edges_from(self.limits.get("required", ()))
        for arc in random_dag(variables, seed + 100, parents=3).edges:
            if is_acyclic(arcs := {*self.dag.edges, arc}) and obeys(arcs, **self.limits):
                self.dag.add_edge(*arc)
        self.climb = climb = new_climb(self.problem.constraints)
        climb.parents[:] = as_rows(self.dag.edges, variables)
        climb.local[:] = [self.score(y, self.parents(y)) for y in range(variables)]
        update_relatives(climb)

    def parents(self, y):
        return set(self.dag.predecessors(y))

    def members(self, row):
        return set(np.flatnonzero(to_flags(row, self.n)).tolist())

    def total(self, arcs):
        return self.problem.scorer.total(as_rows(arcs, self.n))

    def refitted(self, y, family, candidates=()):
        """The best of the family and those that differ from it by one allowed change."""
        others = {arc for arc in self.limits.get("required", ()) if arc[1] != y}
        options = [family ^ {x} for x in {*family, *candidates} - {y}]
        allowed = [one for one in options if obeys({*others, *((x, y) for x in one)}, **self.limits)]
        allowed = [one for one in allowed if not any((y, x) in others for x in one)]
        return max([family, *allowed], key=lambda option: self.score(y, option))


@pytest.mark.parametrize(("seed", "variables"), [(1, N), (2, N), (3, N), (4, 66)])
def test_a_refit_makes_the_best_single_change_and_a_shrink_the_best_removal(seed, variables, either_way):
    case, rng = Case(seed, variables, constrained=True), np.random.default_rng(seed)
    for y in range(variables - N, variables):
        candidates = set(np.flatnonzero(rng.random(variables) < 0.7).tolist()) - {y}
        given = to_set(candidates, variables)
        for step, sets, offered in (
            (shrink, [], ()),
            (refit, [given], candidates),
            (refit_nearby, [given, given], candidates),
        ):
            family, expected = case.climb.parents[y].copy(), case.refitted(y, case.parents(y), offered)
            score = case.run(step, case.problem.constraints, y, family, *sets)
            assert (case.members(family), score) == (expected, case.score(y, expected))


@pytest.mark.parametrize("variables", [N, 66])
def test_relatives_and_wants_follow_the_parents(variables):
    case = Case(1, variables)
    climb, order = case.climb, case.climb.order.tolist()
    assert all(order.index(x) < order.index(y) for x, y in case.dag.edges)
    for y in range(variables):
        assert case.members(climb.children[y]) == set(case.dag.successors(y))
        assert case.members(climb.descendants[y]) == nx.descendants(case.dag, y)
        case.run(update_wants, climb, y)
        own = case.parents(y)
        gaining = {x for x in case.dag if x != y and case.score(y, own | {x}) > case.score(y, own)}
        assert case.members(climb.wants[y]) == gaining


def test_an_arc_is_worth_reversing_if_its_tail_wins_back_the_share():
    answers = set()
    for case in map(Case, range(6)):
        for x, y in case.dag.edges:
            ours, theirs = case.parents(x), case.parents(y) - {x}
            worth = case.score(y, theirs | {x}) - case.score(y, theirs)
            won = max(case.score(x, ours | {y}), case.score(x, ours | theirs | {y})) - case.score(x, ours)
            answers.add(answer := case.run(worth_reversing, case.climb, x, y, 0.5))
            assert answer == (won >= worth / 2)
    assert answers == {True, False}


def slow_shift(case, v, first):
    """The graph after each variable that v passes, on its way past `first` and all else in its way."""
    dag, later, score = case.dag, case.dag.has_edge(v, first), case.score
    ahead = nx.descendants if later else nx.ancestors
    in_the_way = [w for w in case.climb.order[:: 1 if later else -1].tolist() if w in ahead(dag, v)]
    families = {y: case.parents(y) for y in dag}
    before = set(dag) - nx.descendants(dag, v) - {v}  # all that may be v's parents

    def offer(y, x):
        plain = families[y] | {x}
        wider = plain | (families_then[x] & before) if y in families_then[x] else plain
        trial = case.refitted(y, max(plain, wider, key=lambda family: score(y, family)))
        if score(y, trial) > score(y, families[y]):
            families[y] = trial

    for w in sorted(in_the_way, key=lambda w: w != first and first not in ahead(dag, w)):
        families_then, (taker, taken) = dict(families), (v, w) if later else (w, v)
        joined = taker in families[taken]
        wanted = score(taker, case.parents(taker) | {taken}) > score(taker, case.parents(taker))
        if later:
            if joined:
                families[w] = case.refitted(w, families[w] - {v}, before)
            before.add(w)
        else:
            before -= {w} | nx.descendants(dag, w)
        if joined or wanted:
            offer(taker, taken)
        if not families[v] <= before:
            families[v] = case.refitted(v, families[v] & before, before)
        yield frozenset((x, y) for y, own in families.items() for x in own)


@pytest.mark.parametrize("seed", range(6))
def test_a_shift_stops_at_the_best_place_on_its_way(seed, monkeypatch, either_way):
    # With every candidate near, the shortlist plays no part.
    monkeypatch.setattr(f"{shift.__module__}._look_near", lambda climb, x, near: near.fill(2**N - 1))
    start, moves = frozenset(Case(seed).dag.edges), 0
    for v, first in (pair for arc in start for pair in permutations(arc)):
        case = Case(seed)
        expected = max([start, *slow_shift(case, v, first)], key=case.total)
        moves += case.run(shift, case.climb, v, first, QUICK._replace(reach=N))
        assert as_arcs(case.climb.parents) == expected and is_acyclic(expected)
        assert case.climb.local.sum() == case.total(expected)
    assert moves


def test_a_probe_finds_a_pair_of_parents_that_pays_only_together():
    def score(family):
        parents = set(family.parents)
        return {0: 5 * (parents == {1, 2}) - len(parents), 3: 9 * (parents == {0, 1})}.get(
            family.child, -len(parents)
        )

    problem, arcs = Run(score=score).problem(table(4, seed=1)), {(0, 3), (1, 3)}
    climb = new_climb(problem.constraints)
    climb.parents[:], climb.local[:] = as_rows(arcs, 4), [0, 0, 0, 9]
    update_relatives(climb)
    assert problem.scorer.run(probe, climb, 50)
    assert as_arcs(climb.parents) == arcs | {(1, 0), (2, 0)} and np.isnan(climb.local[0])


@pytest.mark.parametrize("seed", range(4))
def test_where_no_cycle_can_arise_an_exchange_takes_each_better_family(seed):
    case, rng = Case(seed), np.random.default_rng(seed)
    order = case.climb.order.tolist()
    donor = {(x, y) for at, y in enumerate(order) for x in order[:at] if rng.random() < 0.3}
    expected = set()
    for y in order:
        options = case.parents(y), {x for x, head in donor if head == y}
        expected |= {(x, y) for x in max(options, key=lambda family, y=y: case.score(y, family))}
    dag = case.climb.parents
    gain = case.run(exchange_families, dag, as_rows(donor, N), case.climb.stream, np.empty_like(dag))
    assert as_arcs(dag) == expected and gain == case.total(expected) - case.total(case.dag.edges)


@pytest.mark.parametrize("depth", [QUICK, THOROUGH])
def test_a_whole_climb_ends_where_no_allowed_arc_can_be_added_or_removed(depth):
    for seed in range(8):
        case = Case(seed, constrained=seed > 2)
        start = case.climb.parents
        end = climbed(case.problem, start, np.full(N, np.nan), start, seed, depth)
        arcs = as_arcs(end.parents)
        others = [one for one in neighbours(arcs, N, reversals=False) if obeys(one, **case.limits)]
        assert is_acyclic(arcs) and obeys(arcs, **case.limits)
        assert end.local.sum() == case.total(arcs) >= max(map(case.total, [*others, case.dag.edges]))
