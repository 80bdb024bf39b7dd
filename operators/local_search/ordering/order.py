"""An order with the best entry for each variable, and moves of one variable to its best place."""

from typing import NamedTuple

import numpy as np

from evo_bn.kernels.bits import add, assign, empty_rows, size, toggle
from evo_bn.kernels.chance import below, permute
from evo_bn.kernels.jit import Array, helper, kernel
from evo_bn.kernels.primitives import stack_ints, stack_words
from evo_bn.operators.local_search.ordering.catalogue import (
    NO_ENTRY,
    Catalogue,
    best_after_change,
    best_within,
    score_of,
)

_REACH = 2  # a variable moves on until it has passed more than this many others at a loss


class Order(NamedTuple):
    variables: Array  # int64 [place]
    before: Array  # uint64 [variable, word]
    chosen: Array  # int64 [variable]: its entry


def new_order(variables: Array) -> Order:
    return Order(variables, empty_rows(len(variables)), np.empty_like(variables))


@kernel
def choose_entries(catalogue: Catalogue, order: Order) -> None:
    """The order must agree with the required arcs, and the catalogue hold their families."""
    before = stack_words(order.before.shape[1])
    for place in range(len(order.variables)):
        y = order.variables[place]
        assign(order.before[y], before)
        order.chosen[y] = best_within(catalogue, y, before)
        add(before, y)


@kernel
def move_each(catalogue: Catalogue, order: Order, stream: Array) -> tuple[float, int]:
    """Move each variable to one of its best places. Returns the gain, and the local scores looked up."""
    turns, gain, looked_up = stack_ints(len(order.variables)), 0.0, 0
    permute(stream, turns)
    for turn in range(len(turns)):
        one_gain, one_looked_up = _move(catalogue, order, turns[turn], stream)
        gain, looked_up = gain + one_gain, looked_up + one_looked_up
    return gain, looked_up


@helper
def _move(catalogue: Catalogue, order: Order, v: int, stream: Array) -> tuple[float, int]:
    variables, before, chosen = order
    passed, ahead = stack_ints(len(variables)), stack_words(before.shape[1])
    home = best_place = size(before[v])
    best_gain, best_entry, ties, looked_up = 0.0, chosen[v], 1, 0
    for step in range(-1, 2, 2):
        assign(ahead, before[v])
        entry, gain, losses = chosen[v], 0.0, 0
        for place in range(home + step, len(variables) if step > 0 else -1, step):
            w = variables[place]
            toggle(ahead, w)
            toggle(before[w], v)
            ours = best_after_change(catalogue, v, entry, w, ahead)
            passed[place] = theirs = best_after_change(catalogue, w, chosen[w], v, before[w])
            toggle(before[w], v)
            looked_up += 2
            if ours == NO_ENTRY or theirs == NO_ENTRY:
                break
            change = score_of(catalogue, ours) - score_of(catalogue, entry)
            change += score_of(catalogue, theirs) - score_of(catalogue, chosen[w])
            entry, gain = ours, gain + change
            losses += change < 0 and gain < 0
            if losses > _REACH:
                break
            if gain >= best_gain:
                ties = ties + 1 if gain == best_gain else 1
                if below(stream, ties) == 0:
                    best_gain, best_place, best_entry = gain, place, entry
    step = 1 if best_place > home else -1
    for place in range(home + step, best_place + step, step):
        w = variables[place - step] = variables[place]
        toggle(before[w], v)
        toggle(before[v], w)
        chosen[w] = passed[place]
    variables[best_place], chosen[v] = v, best_entry
    return best_gain, looked_up
