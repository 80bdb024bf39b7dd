"""Scored families, listed best first by child, and by child and parent.

Each list has its own copy of a family, since nearly all the time goes on reading along lists.
"""

from typing import NamedTuple

import numpy as np

from evo_bn.kernels.bits import after, assign, same, size, within
from evo_bn.kernels.jit import Array, helper, kernel
from evo_bn.kernels.memory import reserve
from evo_bn.kernels.primitives import float_as_word, lowest_bit, move_rows, word_as_float
from evo_bn.scores.engine.source import Families

NO_SLOT = -1
# Parents whose numbers agree in these bits share a list, so that memory is not quadratic.
PARENT_BITS = 255
ALL = -1  # in place of a parent: the list of all the child's families


class Catalogue(NamedTuple):
    slots: Array  # uint64 [slot, (parent set..., score)]
    spans: Array  # int64 [child, parent, (first slot, end)]. A list that fills up moves to twice the room.
    tops: Array  # float64 [child, parent]: the best score in the list
    used: Array  # int64 [1]: slots
    vacant: Array  # int64 [bits of its length]: room that a list has left, whose first word leads to the next


def new_catalogue(variables: int, megabytes: float) -> Catalogue:
    words, lists = (variables + 63) // 64, (variables, min(variables, PARENT_BITS + 1) + 1)
    slots = reserve((int(megabytes * 2**20) // (8 * (words + 1)), words + 1), np.uint64)
    return Catalogue(
        slots,
        np.zeros((*lists, 2), np.int64),
        np.full(lists, -np.inf),
        np.zeros(1, np.int64),
        np.full(64, NO_SLOT),
    )


@helper
def score_at(slots: Array, slot: int) -> float:
    return word_as_float(slots[np.uint64(slot), -1])


@helper
def _first_below(slots: Array, low: int, high: int, score: float) -> int:
    """The first slot of a list that scores no higher."""
    while low < high:
        middle = (low + high) >> 1
        higher = score_at(slots, middle) > score
        low, high = middle + 1 if higher else low, high if higher else middle
    return low


@helper
def _first_within(slots: Array, first: int, end: int, candidates: Array, above: float) -> int:
    """The first of these slots whose parents are all candidates, if it scores `above`."""
    # Three words are tested without a branch, which a processor would often guess wrong.
    words = np.uint64(len(candidates))
    middle, last = words >> np.uint64(1), words - np.uint64(1)
    not_first, not_middle, not_last = ~candidates[0], ~candidates[middle], ~candidates[last]
    for slot in range(first, end):
        row = slots[np.uint64(slot)]
        if word_as_float(row[words]) <= above:
            break
        outside = row[0] & not_first | row[middle] & not_middle | row[last] & not_last
        if not outside and within(row[:-1], candidates):
            return slot
    return NO_SLOT


@helper
def best_with(slots: Array, spans: Array, child: int, parent: int, candidates: Array, above: float) -> int:
    """The slot of the best family among the candidates that has `parent`, if it scores `above`."""
    span = spans[child, parent & PARENT_BITS]
    return _first_within(slots, span[0], span[1], candidates, above)


@helper
def best_within(slots: Array, spans: Array, child: int, candidates: Array, at_most: float) -> int:
    """The slot of the best family among the candidates, which is known to score `at_most`."""
    first, end = spans[child, ALL, 0], spans[child, ALL, 1]
    return _first_within(slots, _first_below(slots, first, end, at_most), end, candidates, -np.inf)


@kernel
def enter_all(catalogue: Catalogue, families: Families) -> bool:
    """False if there is no room for all."""
    slots, spans = catalogue.slots, catalogue.spans
    for index in range(len(families.scores)):
        child, family, score = families.children[index], families.parents[index], families.scores[index]
        first, end = spans[child, ALL, 0], spans[child, ALL, 1]
        slot = _first_below(slots, first, end, score)
        while slot < end and score_at(slots, slot) == score and not same(family, slots[slot]):
            slot += 1
        if slot < end and score_at(slots, slot) == score:
            continue
        if catalogue.used[0] + (size(family) + 1) * (2 * (end - first) + 2) > len(slots):
            return False
        _insert(catalogue, child, ALL, family, score)
        parent = after(family, -1)
        while parent >= 0:
            _insert(catalogue, child, parent & PARENT_BITS, family, score)
            parent = after(family, parent)
    return True


@helper
def _insert(catalogue: Catalogue, child: int, parent: int, family: Array, score: float) -> None:
    slots, span = catalogue.slots, catalogue.spans[child, parent]
    first, end = span[0], span[1]
    place, target = _first_below(slots, first, end, score), first
    if place < end and score_at(slots, place) == score and same(family, slots[place]):
        return  # Two of its parents share this list.
    if (end - first) & (end - first - 1) == 0:
        target = _take_room(catalogue, max(2 * (end - first), 1))
        move_rows(slots, target, first, place - first)
    move_rows(slots, target + place - first + 1, place, end - place)
    assign(slots[target + place - first][:-1], family)
    slots[target + place - first, -1] = float_as_word(score)
    if target != first and end > first:
        bits = lowest_bit(np.uint64(end - first))
        slots[first, 0], catalogue.vacant[bits] = catalogue.vacant[bits] + 1, first
    span[0], span[1] = target, target + end - first + 1
    catalogue.tops[child, parent] = score_at(slots, target)


@helper
def _take_room(catalogue: Catalogue, length: int) -> int:
    bits = lowest_bit(np.uint64(length))
    first = catalogue.vacant[bits]
    if first == NO_SLOT:
        first = catalogue.used[0]
        catalogue.used[0] += length
    else:
        catalogue.vacant[bits] = np.int64(catalogue.slots[first, 0]) - 1
    return first
