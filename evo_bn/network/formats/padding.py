"""A spare state of probability 0 for constant variables, which GeNIe, bnlearn and pyAgrum need."""

from collections.abc import Collection

import numpy as np

from evo_bn.network.formats.draft import Draft


def pad(draft: Draft) -> list[str]:
    """Give each variable of one state a second. Returns their names."""
    constant = [name for name, states in draft.states.items() if len(states) == 1]
    if not constant:
        return []
    for name in constant:
        (state,) = draft.states[name]
        draft.states[name] = [state, "unused_" if state == "unused" else "unused"]
        draft.tables[name] = draft.tables[name] * np.array([1.0, 0.0])
    for name, shape in draft.shapes().items():
        draft.tables[name] = np.broadcast_to(draft.tables[name], shape)
    return constant


def unpad(draft: Draft, padded: Collection[str]) -> None:
    """Take the spare states out again, unless someone has since given them a probability."""
    constant = {name for name, table in draft.tables.items() if name in padded and not table[..., 1:].any()}
    for name, table in draft.tables.items():
        family = (*draft.parents[name], name)
        draft.tables[name] = table[tuple(slice(1 if member in constant else None) for member in family)]
    for name in constant:
        draft.states[name] = draft.states[name][:1]
