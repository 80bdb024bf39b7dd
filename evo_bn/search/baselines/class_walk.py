"""A class, or an RPDAG, that climbs by its best moves."""

import math

import numpy as np

from evo_bn.graph.pdag import Pdag, class_of, empty_pdag, extend
from evo_bn.kernels.bits import add, after, assign, assign_rows, empty_rows, same, unite
from evo_bn.kernels.jit import helper, kernel
from evo_bn.kernels.primitives import stack_ints, stack_words
from evo_bn.operators.core.problem import Problem
from evo_bn.operators.moves import NO_MOVE, Move
from evo_bn.operators.rpdag import restrict
from evo_bn.scores.engine.local import Scoring
from evo_bn.scores.engine.scorer import rescore
from evo_bn.search.baselines.base import Trail
from evo_bn.search.baselines.class_scan import DELETING, NO_PHASE, Aim, State, Walk, scan, try_move

_BUSY, _MOVED, _STUCK = range(3)
_ANYWHERE = Aim(-1, -1, False)


class ClassWalk:
    def __init__(self, problem: Problem, trail: Trail, restricted: bool) -> None:
        self._scorer, self._trail, self._work = problem.scorer, trail, problem.scorer.scores_per_call
        variables, dag = problem.variables, problem.first_dag()
        pdag = Pdag(dag, empty_rows(variables)) if restricted else class_of(dag)
        if restricted:
            restrict(pdag)
        self.dag = empty_rows(variables)
        extend(pdag, problem.space.preference, problem.constraints, self.dag)
        self._local = np.full(variables, np.nan)
        self._scorer.run(rescore, self.dag[None], self._local[None])
        constraints = problem.constraints
        free = not constraints.required.any() and (constraints.allowed == problem.space.free.allowed).all()
        self._walk = Walk(
            problem.over_classes().space,
            restricted,
            bool(free and problem.scorer.source.equivalent),
            State(pdag, self.dag, self._local),
            State(empty_pdag(variables), empty_rows(variables), np.empty(variables)),
            np.full((variables, NO_PHASE), np.nan),
            np.empty(variables),
            problem.rank,
            np.empty(1),
            np.empty(1),
            np.empty(3, np.int64),
            np.empty_like(dag[0]),
        )
        self._whole = (*pdag, self.dag, self._local, self._walk.bounds)

    @property
    def score(self) -> float:
        return float(self._local.sum())

    def climb(self) -> None:
        """Visit the present graph, and each on the way to a local optimum."""
        self._trail.visit(self.dag, self.score)
        while self._advance(_ANYWHERE, True):
            self._trail.visit(self.dag, self.score)

    def gains_without(self, x: int, y: int) -> bool:
        """Delete an edge and climb without restoring it. Go back unless that ends higher."""
        saved, score = [part.copy() for part in self._whole], self.score
        if self._advance(Aim(x, y, True), True):
            self._advance(Aim(x, y, False), False)
        if self.score > score:
            return True
        for part, copy in zip(self._whole, saved, strict=True):
            part[...] = copy
        return False

    def _advance(self, aim: Aim, once: bool) -> bool:
        self._walk.limit[0] = self._scorer.requested + self._trail.affordable
        while (outcome := self._scorer.run(_advance, self._walk, aim, once, self._work)) == _BUSY:
            self._trail.check()
        return outcome == _MOVED


@kernel
def _advance(scoring: Scoring, walk: Walk, aim: Aim, once: bool, work: int) -> int:
    """Make the best move, once or until there is none. Pauses after requesting `work` local scores."""
    limit = scoring.requested[0] + work
    while True:
        for y in range(len(walk.bounds)):
            if math.isnan(walk.bounds[y, 0]):
                scan(scoring, walk, y, NO_PHASE, aim)
                if scoring.requested[0] >= limit:
                    return _BUSY
        exists = _find_best(scoring, walk, aim)
        if scoring.requested[0] >= walk.limit[0]:
            return _BUSY
        if not exists:
            return _STUCK
        gain = try_move(scoring, walk, Move(walk.move[0], walk.move[1], walk.move[2], walk.chosen))
        if gain <= 0 and not aim.forced:
            return _STUCK
        _adopt_trial(walk)
        if once:
            return _MOVED


@helper
def _find_best(scoring: Scoring, walk: Walk, aim: Aim) -> bool:
    """Among classes, any deletion that gains comes before a turn, and a turn before an insertion."""
    walk.move[0] = NO_MOVE
    if aim.forced:
        walk.gain[0] = -math.inf
        scan(scoring, walk, aim.x, DELETING, aim)
        scan(scoring, walk, aim.y, DELETING, aim)
        return walk.gain[0] > -math.inf
    walk.gain[0] = 0.0
    scanned_in = stack_ints(len(walk.bounds))
    for phase in range(NO_PHASE):
        if walk.gain[0] > 0 and not walk.restricted:
            break
        while True:
            best, highest = -1, 0.0
            for y in range(len(walk.bounds)):
                if walk.bounds[y, phase] > highest and scanned_in[y] <= phase:
                    best, highest = y, walk.bounds[y, phase]
            if best < 0 or highest < walk.gain[0]:
                break
            scanned_in[best] = phase + 1
            scan(scoring, walk, best, phase, aim)
    return walk.gain[0] > 0


@helper
def _adopt_trial(walk: Walk) -> None:
    """Forget the bounds of the nodes whose edges changed, and of their parents and linked neighbours."""
    now, trial = walk.now, walk.trial
    stale = stack_words(len(walk.chosen))
    for y in range(len(now.dag)):
        moved = y == walk.move[1] or y == walk.move[2]
        if moved or not (
            same(now.pdag.parents[y], trial.pdag.parents[y]) and same(now.pdag.links[y], trial.pdag.links[y])
        ):
            add(stale, y)
            unite(stale, trial.pdag.parents[y])
            unite(stale, trial.pdag.links[y])
    y = after(stale, -1)
    while y >= 0:
        walk.bounds[y, 0] = math.nan
        y = after(stale, y)
    assign_rows(now.pdag.parents, trial.pdag.parents)
    assign_rows(now.pdag.links, trial.pdag.links)
    assign_rows(now.dag, trial.dag)
    assign(now.local, trial.local)
