"""A classifier's network over numbers as they are: every attribute is a parent of the class."""

import numpy as np

from evo_bn.api import learn
from evo_bn.data.dataset import MISSING, Dataset
from evo_bn.network.network import Network
from evo_bn.network.redrawing import redrawn

_ROUNDS = 4  # of stochastic EM
_ATTRIBUTE_PARENTS = 2


def regression_network(given: Dataset) -> Network:
    """The class is the last variable. Arcs among the attributes let the others stand in for a missing one."""
    *attributes, target = given.names
    table, observed, rng = given, given.codes != MISSING, np.random.default_rng(0)
    if not given.complete:
        table = redrawn(Network.fit(given, ()), given, observed, rng, sweeps=0)
    among = learn(
        table.select(range(len(attributes))), algorithm="hc", jobs=1, max_parents=_ATTRIBUTE_PARENTS
    ).arcs
    arcs = [*among, *((name, target) for name in attributes)]
    # A regression uses only whole rows, and with many attributes few are whole.
    for _ in range(0 if given.complete else _ROUNDS):
        table = redrawn(Network.fit(table, arcs), table, observed, rng, sweeps=2)
    return Network.fit(table, arcs)
