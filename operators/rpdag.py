"""Restricted PDAGs (Acid & de Campos 2003): the DAGs with one skeleton and the same head-to-head patterns.

Their five operators are INSERT and DELETE in `moves`, with at most one chosen neighbour and any neighbour
allowed. Validity, edit and score change are the same; only the completion differs.
"""

from evo_bn.graph.pdag import Pdag, disconnect, orient
from evo_bn.kernels.bits import add, after, size
from evo_bn.kernels.jit import helper, kernel


@kernel
def restrict(pdag: Pdag) -> None:
    """Turn a DAG, or an RPDAG after a move, into its RPDAG."""
    while _direct_links(pdag):
        pass
    while _free_arcs(pdag):
        pass


@helper
def _direct_links(pdag: Pdag) -> bool:
    """A node with parents has no links: they point away from it. True if any did."""
    changed = False
    for y in range(len(pdag.parents)):
        while size(pdag.parents[y]) > 0 and size(pdag.links[y]) > 0:
            orient(pdag, y, after(pdag.links[y], -1))
            changed = True
    return changed


@helper
def _free_arcs(pdag: Pdag) -> bool:
    """An only parent that has no parents itself is linked instead. True if there was one."""
    changed = False
    for y in range(len(pdag.parents)):
        x = after(pdag.parents[y], -1)
        if size(pdag.parents[y]) == 1 and size(pdag.parents[x]) == 0:
            disconnect(pdag, x, y)
            add(pdag.links[x], y)
            add(pdag.links[y], x)
            changed = True
    return changed
