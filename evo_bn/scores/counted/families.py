"""Counting a family for a score in Python."""

import math
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from evo_bn.counting.cells import Tally, label_rows
from evo_bn.counting.packing import Packed
from evo_bn.data.dataset import Dataset
from evo_bn.kernels.bits import fill
from evo_bn.kernels.jit import Array, kernel


@dataclass(frozen=True)
class Family:
    """A child with its parents, as a score in Python sees them."""

    child: Hashable
    parents: tuple[Hashable, ...]
    counts: np.ndarray  # float64 [parent configuration that occurs, state of the child]
    configurations: float  # the number of parent configurations, whether they occur or not
    parent_states: np.ndarray  # [parent configuration that occurs, parent]: indices of states
    dataset: Dataset

    def values(self, name: Hashable) -> np.ndarray:
        """A variable's cells as float64 [row]: numbers in their own units, or else the indices of states."""
        variable = self.dataset.names.index(name)
        return np.asarray(self.dataset.numbers.get(variable, self.dataset.codes[variable]), float)


def count_family(dataset: Dataset, tally: Tally, child: int, parents: list[int]) -> Family:
    packed, members, states = dataset.packed, np.array(parents, np.int64), dataset.states
    occurring = _number_configurations(packed, tally, members)
    counts = np.zeros((occurring, len(states[child])))
    parent_states = np.empty((occurring, len(parents)), np.int16)
    _count(packed, tally, child, members, counts, parent_states)
    return Family(
        dataset.names[child],
        tuple(dataset.names[x] for x in parents),
        counts,
        math.prod([len(states[x]) for x in parents], start=1.0),
        parent_states,
        dataset,
    )


@kernel
def _number_configurations(packed: Packed, tally: Tally, parents: Array) -> int:
    """Label the rows, and return how many labels occur.

    Leaves each such label's number in `tally.counts`, and a row for each number in `tally.table`.
    """
    numbers, occurring = tally.counts[: label_rows(packed, tally, parents)], 0
    fill(numbers, -1)
    for row in range(len(tally.labels)):
        numbers[np.uint32(tally.labels[row])] = row
    for label in range(len(numbers)):
        if numbers[label] >= 0:
            tally.table[occurring], numbers[label] = numbers[label], occurring
            occurring += 1
    return occurring


@kernel
def _count(packed: Packed, tally: Tally, child: int, parents: Array, counts: Array, states: Array) -> None:
    # Whole numbers add faster, so they borrow the floats' memory.
    steps, codes = counts.view(np.int64), packed.codes[child]
    for row in range(len(codes)):
        number = tally.counts[np.uint32(tally.labels[row])]
        steps[np.uint64(number), np.uint16(codes[row])] += packed.weights[row]
    for number in range(len(counts)):
        for state in range(counts.shape[1]):
            counts[number, state] = steps[number, state] * packed.unit
        for index in range(len(parents)):
            states[number, index] = packed.codes[parents[index], tally.table[number]]
