"""The search for the best move from a class, or from an RPDAG.

Each clique of y's linked neighbours completes y's family in some member DAG. One row of toggled scores
for that family prices every move into y that chooses the clique.
"""

import math
from typing import NamedTuple

from evo_bn.graph.pdag import Pdag, adjacent, extend, joined_to_all
from evo_bn.kernels.bits import add, after, assign, assign_rows, fill, has, remove, same, size, unite, within
from evo_bn.kernels.jit import Array, helper
from evo_bn.kernels.primitives import stack_words
from evo_bn.operators.core.problem import Space, settle
from evo_bn.operators.moves import (
    DELETE,
    INSERT,
    NO_MOVE,
    TURN_ARC,
    TURN_LINK,
    Move,
    apply,
    is_valid,
    shared_neighbours,
    turning_loss,
)
from evo_bn.operators.rpdag import restrict
from evo_bn.scores.engine.local import Scoring, local_score, toggle_scores

DELETING, TURNING, INSERTING, NO_PHASE = range(4)
# Beyond the single neighbours. A score with no penalty builds cliques with too many subsets to visit.
MOST_CLIQUES = 256


class State(NamedTuple):
    pdag: Pdag
    dag: Array  # the canonical member
    local: Array  # float64 [variable]: the scores of its families


class Walk(NamedTuple):
    space: Space
    restricted: bool  # over RPDAGs
    priced: bool  # whether every valid move is allowed, and changes the score as its formula says
    now: State
    trial: State
    bounds: Array  # float64 [variable, phase]: no move into the variable gains more; NaN if unknown
    row: Array  # float64 [variable]
    rank: Array  # int64 [variable]: of tied moves, the one whose x and then y has the lowest is made
    limit: Array  # float64 [1]: the count of local scores at which the search ends
    # The best move so far.
    gain: Array  # float64 [1]
    move: Array  # int64: kind, x, y
    chosen: Array  # uint64 [word]


class Aim(NamedTuple):
    """A pair that may not be joined or, when `forced`, the only one to consider."""

    x: int
    y: int
    forced: bool


@helper
def scan(scoring: Scoring, walk: Walk, y: int, phase: int, aim: Aim) -> None:
    """Set the bounds of y, and put any better move of this phase into y in place of the best so far."""
    pdag, words = walk.now.pdag, len(walk.chosen)
    clique, family = stack_words(words), stack_words(words)
    fill(walk.bounds[y], 0.0)
    for _ in range(MOST_CLIQUES + size(pdag.links[y])):
        if scoring.requested[0] >= walk.limit[0]:
            break
        assign(family, pdag.parents[y])
        unite(family, clique)
        toggle_scores(scoring, y, family, walk.row)
        for x in range(len(walk.row)):
            # Only an insertion can be ruled out by the row alone.
            if x != y and (walk.row[x] > walk.row[y] or adjacent(pdag, x, y)):
                _consider(scoring, walk, Move(INSERT, x, y, clique), phase, aim)
        if not next_clique(pdag, y, clique):
            break


@helper
def next_clique(pdag: Pdag, y: int, clique: Array) -> bool:
    """Step to the next clique of y's linked neighbours, depth first from the empty one."""
    candidate, last = stack_words(len(clique)), _last(clique)
    while True:
        z = after(pdag.links[y], last)
        while z >= 0:
            add(candidate, z)
            if joined_to_all(pdag, candidate, clique):
                add(clique, z)
                return True
            remove(candidate, z)
            z = after(pdag.links[y], z)
        last = _last(clique)
        if last < 0:
            return False
        remove(clique, last)


@helper
def _last(members: Array) -> int:
    last = -1
    while after(members, last) >= 0:
        last = after(members, last)
    return last


@helper
def toggling_move(pdag: Pdag, restricted: bool, x: int, y: int, clique: Array, chosen: Array) -> Move:
    """The move that toggles x in the family that `clique` gives y; of kind NO_MOVE if there is none."""
    kind = INSERT
    if has(pdag.parents[y], x) or has(clique, x):
        kind = DELETE
    elif adjacent(pdag, x, y):
        kind = TURN_LINK if has(pdag.links[y], x) else TURN_ARC
    if restricted:
        kind = kind if kind in (INSERT, DELETE) else NO_MOVE
    elif kind == INSERT or kind == TURN_ARC:
        shared_neighbours(pdag, x, y, chosen)
        kind = kind if within(chosen, clique) else NO_MOVE
    assign(chosen, clique)
    remove(chosen, x)
    return Move(kind, x, y, chosen)


@helper
def _consider(scoring: Scoring, walk: Walk, at: Move, phase: int, aim: Aim) -> None:
    pdag, constraints, x, y = walk.now.pdag, walk.space.constraints, at.x, at.y
    move = toggling_move(pdag, walk.restricted, x, y, at.chosen, stack_words(len(at.chosen)))
    if move.kind == NO_MOVE:
        return
    crowded = size(pdag.parents[y]) + size(move.chosen) >= constraints.max_parents
    if move.kind != DELETE and (crowded or not has(constraints.allowed[y], x)):
        return
    gain, its_phase = walk.row[x] - walk.row[y], DELETING if move.kind == DELETE else INSERTING
    if move.kind in (TURN_ARC, TURN_LINK):
        if move.kind == TURN_LINK and not is_valid(pdag, move):
            return  # Most are not, and unlike the other tests this one looks no further than y's neighbours.
        gain, its_phase = gain - turning_loss(scoring, pdag, move), TURNING
    walk.bounds[y, its_phase] = max(walk.bounds[y, its_phase], gain)
    aimed = (x == aim.x and y == aim.y) or (x == aim.y and y == aim.x)
    if its_phase != phase or not _leads(walk, gain, x, y) or aimed != aim.forced or not is_valid(pdag, move):
        return
    if not walk.priced:
        gain = try_move(scoring, walk, move)
    if _leads(walk, gain, x, y):
        walk.gain[0], walk.move[0], walk.move[1], walk.move[2] = gain, move.kind, x, y
        assign(walk.chosen, move.chosen)


@helper
def _leads(walk: Walk, gain: float, x: int, y: int) -> bool:
    if gain != walk.gain[0] or walk.move[0] == NO_MOVE:
        return gain > walk.gain[0]
    return (walk.rank[x], walk.rank[y]) < (walk.rank[walk.move[1]], walk.rank[walk.move[2]])


@helper
def try_move(scoring: Scoring, walk: Walk, move: Move) -> float:
    """Make a valid move on `walk.trial`, and return its gain: −∞ if no member obeys the constraints."""
    now, trial, space = walk.now, walk.trial, walk.space
    assign_rows(trial.pdag.parents, now.pdag.parents)
    assign_rows(trial.pdag.links, now.pdag.links)
    apply(trial.pdag, move)
    if walk.restricted:
        restrict(trial.pdag)
        allowed = extend(trial.pdag, space.preference, space.constraints, trial.dag)
    else:
        allowed = settle(space, trial.pdag, now.dag, trial.dag, True)
    if not allowed:
        return -math.inf
    # Whole totals, so that rounding cannot make a round trip gain.
    before, total = 0.0, 0.0
    for y in range(len(now.dag)):
        trial.local[y] = now.local[y]
        if not same(trial.dag[y], now.dag[y]):
            trial.local[y] = local_score(scoring, y, trial.dag[y])
        before += now.local[y]
        total += trial.local[y]
    return total - before
