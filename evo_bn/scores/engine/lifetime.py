"""A state that holds the handles of other pinned states must keep those alive."""

import weakref

from evo_bn.kernels.jit import Array
from evo_bn.kernels.primitives import Pinned


def keep_while(owner: Array, *pinned: Pinned) -> None:
    """`owner` is an array of that state alone. One thread may have several states of one source."""
    weakref.finalize(owner, len, pinned)
