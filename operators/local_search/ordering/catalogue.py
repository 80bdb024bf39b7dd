"""Scored families, listed best first by child, and by child and parent."""

from typing import NamedTuple

import numpy as np

from evo_bn.kernels.bits import after, assign, has, same, size, within
from evo_bn.kernels.jit import Array, helper
from evo_bn.kernels.memory import reserve
from evo_bn.kernels.primitives import float_as_word, word_as_float

NO_ENTRY = -1
_BYTES = 64 * 2**20  # for the entries, and again for their lists. A full catalogue stops growing.


class Catalogue(NamedTuple):
    entries: Array  # uint64 [entry, (parent set..., score)]
    explored: Array  # bool [entry]: whether its neighbours have been entered
    # Under the child itself stand all its entries. A list that fills up moves to twice the room.
    lists: Array  # int32 [child, parent, (first slot, length)]
    slots: Array  # int32: entries
    used: Array  # int64 [(entries, slots)]


def new_catalogue(variables: int, words: int) -> Catalogue:
    entries = _BYTES // (8 * (words + 1))
    return Catalogue(
        reserve((entries, words + 1), np.uint64),
        reserve((entries,), bool),
        reserve((variables, variables, 2), np.int32),
        reserve((_BYTES // 4,), np.int32),
        np.zeros(2, np.int64),
    )


@helper
def score_of(catalogue: Catalogue, entry: int) -> float:
    return word_as_float(catalogue.entries[np.uint64(entry), -1])


@helper
def _span(catalogue: Catalogue, child: int, parent: int) -> tuple[int, int]:
    first = int(np.int64(catalogue.lists[child, parent, 0]))
    return first, first + catalogue.lists[child, parent, 1]


@helper
def _span_from(catalogue: Catalogue, child: int, parent: int, score: float) -> tuple[int, int]:
    """The slots of the entries that score no higher."""
    low, end = _span(catalogue, child, parent)
    high = end
    while low < high:
        middle = (low + high) >> 1
        if score_of(catalogue, catalogue.slots[middle]) > score:
            low = middle + 1
        else:
            high = middle
    return low, end


@helper
def _first_within(catalogue: Catalogue, span: tuple[int, int], candidates: Array, above: float) -> int:
    for slot in range(span[0], span[1]):
        entry = catalogue.slots[np.uint64(slot)]
        row = catalogue.entries[np.uint64(entry)]
        if word_as_float(row[len(candidates)]) <= above:
            break
        if within(row[:-1], candidates):
            return entry
    return NO_ENTRY


@helper
def best_within(catalogue: Catalogue, child: int, candidates: Array) -> int:
    return _first_within(catalogue, _span(catalogue, child, child), candidates, -np.inf)


@helper
def best_after_change(catalogue: Catalogue, child: int, entry: int, x: int, candidates: Array) -> int:
    """The best entry, given that `entry` was until x joined or left the candidates."""
    score = score_of(catalogue, entry)
    if has(candidates, x):
        better = _first_within(catalogue, _span(catalogue, child, x), candidates, score)
        return entry if better == NO_ENTRY else better
    if not has(catalogue.entries[entry], x):
        return entry
    return _first_within(catalogue, _span_from(catalogue, child, child, score), candidates, -np.inf)


@helper
def enter(catalogue: Catalogue, child: int, family: Array, score: float) -> None:
    slot, end = _span_from(catalogue, child, child, score)
    while slot < end and score_of(catalogue, catalogue.slots[slot]) == score:
        if same(family, catalogue.entries[catalogue.slots[slot]]):
            return
        slot += 1
    entry, most_new_slots = catalogue.used[0], (size(family) + 1) * (2 * catalogue.lists[child, child, 1] + 1)
    if entry == len(catalogue.entries) or catalogue.used[1] + most_new_slots > len(catalogue.slots):
        return
    catalogue.used[0] += 1
    assign(catalogue.entries[entry][:-1], family)
    catalogue.entries[entry, -1] = float_as_word(score)
    _insert(catalogue, child, child, entry)
    parent = after(family, -1)
    while parent >= 0:
        _insert(catalogue, child, parent, entry)
        parent = after(family, parent)


@helper
def _insert(catalogue: Catalogue, child: int, parent: int, entry: int) -> None:
    slots, (first, end) = catalogue.slots, _span(catalogue, child, parent)
    length = end - first
    if length & (length - 1) == 0:
        moved = catalogue.lists[child, parent, 0] = catalogue.used[1]
        catalogue.used[1] += max(2 * length, 1)
        assign(slots[moved : moved + length], slots[first:end])
    place, end = _span_from(catalogue, child, parent, score_of(catalogue, entry))
    for slot in range(end, place, -1):
        slots[np.uint64(slot)] = slots[np.uint64(slot - 1)]
    slots[place] = entry
    catalogue.lists[child, parent, 1] += 1
