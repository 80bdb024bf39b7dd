"""Which pair of variables an insertion tries."""

from typing import NamedTuple

from evo_bn.kernels.bits import count_entries, nth_entry
from evo_bn.kernels.chance import below
from evo_bn.kernels.jit import Array, helper


class Pairs(NamedTuple):
    familiar: Array  # uint64 [variable, word], symmetric
    recall: float  # the share of draws that go to the familiar pairs


@helper
def draw_pair(pairs: Pairs, stream: Array) -> tuple[int, int]:
    if pairs.recall and below(stream, 1 << 20) < pairs.recall * (1 << 20):
        count = count_entries(pairs.familiar)
        if count:
            return nth_entry(pairs.familiar, below(stream, count))
    return below(stream, len(pairs.familiar)), below(stream, len(pairs.familiar))
