"""An order with the best known family for each variable, and moves of one variable to its best place."""

from typing import NamedTuple

import numpy as np

from evo_bn.graph.dag import draw_order
from evo_bn.kernels.bits import add, assign, fill, has, overlap, size, toggle, unite
from evo_bn.kernels.chance import below, permute
from evo_bn.kernels.jit import Array, helper, kernel
from evo_bn.kernels.primitives import stack_ints, stack_words
from evo_bn.operators.local_search.ordering.catalogue import (
    NO_SLOT,
    PARENT_BITS,
    Catalogue,
    best_with,
    best_within,
    score_at,
)

_REACH = 2  # a variable moves on until it has passed more than this many others at a loss
_IDLE_PASSES = 2  # Moves of equal score often open the way to a gain.


class Order(NamedTuple):
    variables: Array  # int64 [place]
    before: Array  # uint64 [variable, word]
    parents: Array  # uint64 [variable, word]: its best family among those
    local: Array  # float64 [variable]: that family's score
    stirred: Array  # one set: the variables whose scores have changed since the last pass began


def new_orders(graphs: Array, streams: Array) -> list[Order]:
    """A random order that fits each graph. The orders write to `graphs`."""
    shape = graphs.shape[:2]
    _draw_orders(graphs, streams, variables := np.empty(shape, np.int64))
    parts = variables, np.empty_like(graphs), graphs, np.full(shape, np.nan), np.zeros_like(graphs[:, 0])
    return list(map(Order, *parts, strict=True))


@kernel
def _draw_orders(graphs: Array, streams: Array, orders: Array) -> None:
    for index in range(len(graphs)):
        draw_order(graphs[index], streams[index], orders[index])


@kernel
def choose_families(catalogue: Catalogue, order: Order) -> bool:
    """Give each variable its best family among its predecessors. False if the catalogue has none."""
    before = stack_words(order.before.shape[1])
    for place in range(len(order.variables)):
        y = order.variables[place]
        slot = best_within(catalogue.slots, catalogue.spans, y, before, np.inf)
        if slot == NO_SLOT:
            return False
        _choose(catalogue.slots, order, y, slot)
        assign(order.before[y], before)
        add(before, y)
    return True


@kernel
def move_variables(catalogue: Catalogue, order: Order, stream: Array, budget: float) -> int:
    """Move variables to their best places until nothing is gained. Returns the local scores looked up."""
    turns, awake = stack_ints(len(order.variables)), stack_words(order.before.shape[1])
    idle = looked_up = 0
    while idle < _IDLE_PASSES:
        _wake(order, awake)
        permute(stream, turns)
        idle += 1
        for turn in range(len(turns)):
            if has(awake, turns[turn]) and looked_up < budget:
                gain, asked = _move(catalogue, order, turns[turn], stream)
                idle, looked_up = 0 if gain > 0 else idle, looked_up + asked
    return looked_up


@helper
def _wake(order: Order, awake: Array) -> None:
    """Only the stirred variables, their parents and their children are likely to have a new move."""
    assign(awake, order.stirred)
    for y in range(len(order.variables)):
        if has(order.stirred, y):
            unite(awake, order.parents[y])
        if overlap(order.parents[y], order.stirred):
            add(awake, y)
    fill(order.stirred, np.uint64(0))


@helper
def _move(catalogue: Catalogue, order: Order, v: int, stream: Array) -> tuple[float, int]:
    """Take v to one of its best places. Returns the gain, and the local scores looked up."""
    slots, spans, local = catalogue.slots, catalogue.spans, order.local
    count, home, ahead = len(local), size(order.before[v]), stack_words(order.before.shape[1])
    changed, new_slots = stack_ints(count), stack_ints(count)  # the others whose families change on the way
    best_gain, best_place, best_slot, best_changes = 0.0, home, NO_SLOT, (0, 0)
    changes = ties = looked_up = 0
    for step in range(-1, 2, 2):
        assign(ahead, order.before[v])
        family, score, slot = order.parents[v], local[v], NO_SLOT
        gain, losses, place, first = 0.0, 0, home, changes
        while losses <= _REACH:
            start = place
            place, may_take, must_give = _walk(catalogue.tops, order, v, family, score, ahead, place, step)
            if gain >= best_gain:
                stretch = step * (place - start)  # places that all score alike
                ties = ties + stretch if gain == best_gain else stretch
                lot = below(stream, ties)
                if lot < stretch:
                    best_gain, best_place, best_slot = gain, start + step * lot, slot
                    best_changes = first, changes
            if not (may_take or must_give):
                break
            w, looked_up = order.variables[place], looked_up + 2
            before = order.before[w]
            toggle(before, v)
            if step > 0:
                ours = best_with(slots, spans, v, w, ahead, score) if may_take else NO_SLOT
                theirs = given = best_within(slots, spans, w, before, local[w]) if must_give else NO_SLOT
            else:
                ours = given = best_within(slots, spans, v, ahead, score) if must_give else NO_SLOT
                theirs = best_with(slots, spans, w, v, before, local[w]) if may_take else NO_SLOT
            toggle(before, v)
            if must_give and given == NO_SLOT:  # a required arc
                break
            change = 0.0
            if ours != NO_SLOT:
                change = score_at(slots, ours) - score
                family, score, slot = slots[ours], score_at(slots, ours), ours
            if theirs != NO_SLOT:
                change += score_at(slots, theirs) - local[w]
                changed[changes], new_slots[changes], changes = w, theirs, changes + 1
            gain += change
            losses += change < 0 and gain < 0
    _carry(order, home, best_place)
    if best_slot != NO_SLOT:
        _choose(slots, order, v, best_slot)
    for index in range(best_changes[0], best_changes[1]):
        _choose(slots, order, changed[index], new_slots[index])
    return best_gain, looked_up


@helper
def _walk(
    tops: Array, order: Order, v: int, family: Array, score: float, ahead: Array, place: int, step: int
) -> tuple[int, bool, bool]:
    """Pass variables, updating `ahead`, up to one at which a family may change, or off the end.

    Returns the place, whether the one that is now later may take the other, and whether the earlier loses it.
    """
    may_take = must_give = False
    while not (may_take or must_give):
        place += step
        if place < 0 or place >= len(order.variables):
            break
        w = order.variables[np.uint64(place)]
        toggle(ahead, w)
        row = np.uint64(w)
        if step > 0:
            may_take, must_give = tops[v, w & PARENT_BITS] > score, has(order.parents[row], v)
        else:
            may_take, must_give = tops[row, v & PARENT_BITS] > order.local[row], has(family, w)
    return place, may_take, must_give


@helper
def _carry(order: Order, source: int, target: int) -> None:
    v, step = order.variables[source], 1 if target > source else -1
    for place in range(source + step, target + step, step):
        w = order.variables[place - step] = order.variables[place]
        toggle(order.before[w], v)
        toggle(order.before[v], w)
    order.variables[target] = v


@helper
def _choose(slots: Array, order: Order, y: int, slot: int) -> None:
    if order.local[y] != score_at(slots, slot):
        add(order.stirred, y)
    order.local[y] = score_at(slots, slot)
    assign(order.parents[y], slots[slot])
