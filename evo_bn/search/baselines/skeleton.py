"""The skeleton of PC-stable (Colombo & Maathuis 2014)."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from evo_bn.kernels.bits import assign
from evo_bn.kernels.jit import Array, helper, kernel
from evo_bn.kernels.primitives import call_kernel, stack_floats, stack_ints
from evo_bn.scores.engine.local import Scoring

# The places in a level's cursor. Each pair has two turns, for the neighbours of either end.
_TURN, _CANDIDATES = range(2)


class Level(NamedTuple):
    """The tests with one number of variables given, and how far they have got."""

    alpha: float
    pairs: Array  # int64 [pair, 2]
    frozen: Array  # bool [variable, variable]: adjacent when the level began
    ranking: Array  # int32 [variable, rank]: the variables, from the most associated with it
    cursor: Array  # int64: the turn, and its number of candidates or −1 before it begins
    candidates: Array  # int64 [variable]
    picks: Array  # int64 [size]: rising positions in `candidates`
    asked: Array  # int64: x, the variables given, y
    p_values: Array  # float64 [pair]: of its last test; NaN before the first
    statistics: Array  # float64 [pair]: of its last test
    separators: Array  # int64 [pair, size]


class Skeleton:
    """Pairs that are not `possible` never count as adjacent, but a separating set is sought for them too."""

    def __init__(self, possible: Array, required: Array, alpha: float) -> None:
        self._alpha, self._open = alpha, np.triu(~required, 1)
        self.adjacent = possible.copy()
        self.association = np.zeros(possible.shape)  # G² with nothing given
        self.p_values = np.full(possible.shape, np.nan)  # of the separating test
        self._separators: dict[tuple[int, int], list[int]] = {}

    def separator(self, x: int, y: int) -> list[int] | None:
        """For x < y. None, which is not the empty set, if no test separated them."""
        return None if math.isnan(self.p_values[x, y]) else self._separators.get((x, y), [])

    def thin(self, test_all: Callable[[Level], None], most_given: int) -> None:
        variables = len(self.adjacent)
        ranking = np.zeros((variables, 0), np.int32)
        for size in range(most_given + 1):
            degrees = self.adjacent.sum(axis=1)
            pairs = np.argwhere(self._open & (np.maximum.outer(degrees, degrees) - self.adjacent >= size))
            if not len(pairs):
                break
            if size == 1:
                ranking = np.argsort(-self.association, axis=1, kind="stable").astype(np.int32)
            level = _new_level(self._alpha, np.ascontiguousarray(pairs), self.adjacent.copy(), ranking, size)
            try:
                test_all(level)
            finally:
                self._take_in(level)

    def _take_in(self, level: Level) -> None:
        if not len(level.picks):
            x, y = level.pairs.T
            self.association[x, y] = self.association[y, x] = level.statistics
        separated = level.p_values > self._alpha
        x, y = level.pairs[separated].T
        self.adjacent[x, y] = self.adjacent[y, x] = self._open[x, y] = False
        self.p_values[x, y] = level.p_values[separated]
        if len(level.picks):
            pairs = zip(x.tolist(), y.tolist(), strict=True)
            self._separators.update(zip(pairs, level.separators[separated].tolist(), strict=True))


def _new_level(alpha: float, pairs: Array, frozen: Array, ranking: Array, size: int) -> Level:
    places = np.zeros(len(frozen), np.int64), np.zeros(size, np.int64), np.zeros(size + 2, np.int64)
    results = np.full(len(pairs), np.nan), np.zeros(len(pairs)), np.zeros((len(pairs), size), np.int64)
    return Level(alpha, pairs, frozen, ranking, np.array([0, -1]), *places, *results)


@kernel
def run_tests(scoring: Scoring, level: Level, columns: Array, test: int, extra: Array, tests: int) -> bool:
    """Run up to so many of the source's tests, at the address `test`; True if there may be more."""
    variables, statistic = stack_ints(len(level.asked)), stack_floats(1)
    for _ in range(tests):
        if not next_test(level):
            return False
        for index in range(len(variables)):
            variables[index] = columns[level.asked[index]]
        scoring.requested[0] += 2
        p_value = call_kernel(test, scoring.state, extra, variables, level.alpha, statistic)
        conclude(level, p_value, statistic[0])
    return True


@helper
def conclude(level: Level, p_value: float, statistic: float) -> None:
    """Record the outcome of the test in `level.asked`."""
    pair = level.cursor[_TURN] // 2
    level.p_values[pair], level.statistics[pair] = p_value, statistic
    if p_value > level.alpha:
        assign(level.separators[pair], level.asked[1:-1])
        level.cursor[_TURN], level.cursor[_CANDIDATES] = 2 * pair + 2, -1


@kernel
def next_test(level: Level) -> bool:
    """Write the next test to `level.asked`; False if there is none."""
    cursor, picks = level.cursor, level.picks
    while cursor[_TURN] < 2 * len(level.pairs):
        pair, side = cursor[_TURN] // 2, cursor[_TURN] % 2
        x, y = level.pairs[pair, side], level.pairs[pair, 1 - side]
        if not (_first_subset(level, x, y) if cursor[_CANDIDATES] < 0 else _next_subset(level)):
            cursor[_TURN] += 1
            cursor[_CANDIDATES] = -1
            continue
        level.asked[0], level.asked[-1] = x, y
        is_new = side == 0
        for index in range(len(picks)):
            level.asked[index + 1] = level.candidates[picks[index]]
            is_new |= not level.frozen[y, level.asked[index + 1]]
        if is_new:
            return True
    return False


@helper
def _first_subset(level: Level, x: int, y: int) -> bool:
    """The neighbours of x that tell most about y come first: they are the likeliest to separate the two."""
    count = 0
    for rank in range(level.ranking.shape[1]):
        z = level.ranking[y, rank]
        level.candidates[count] = z
        count += level.frozen[x, z] and z != y
    level.cursor[_CANDIDATES] = count
    for index in range(len(level.picks)):
        level.picks[index] = index
    return count >= len(level.picks)


@helper
def _next_subset(level: Level) -> bool:
    """In colexicographic order, which tries all subsets of the first candidates before a later one."""
    picks = level.picks
    for index in range(len(picks)):
        picks[index] += 1
        if picks[index] < (picks[index + 1] if index + 1 < len(picks) else level.cursor[_CANDIDATES]):
            return True
        picks[index] = index
    return False
