from itertools import combinations

from brute import as_arcs, as_rows, class_key, groups

from evo_bn.graph.encoding import Names
from evo_bn.graph.knowledge import build_constraints
from evo_bn.graph.meek import with_forced_arcs
from evo_bn.graph.pdag import class_of


def test_forced_arcs_are_those_common_to_the_members_that_obey():
    for members in groups(4, class_key).values():
        cpdag = class_of(as_rows(members[0], 4))
        for known in {
            frozenset(some) for dag in members for size in (1, 2) for some in combinations(dag, size)
        }:
            common = frozenset.intersection(*(dag for dag in members if known <= dag))
            links = {
                pair for x, y in members[0] for pair in ((x, y), (y, x)) if not {(x, y), (y, x)} & common
            }
            for constraints in ({"required": known}, {"forbidden": [(y, x) for x, y in known]}):
                shown = with_forced_arcs(cpdag, build_constraints(Names(range(4)), **constraints))
                assert (as_arcs(shown.parents), as_arcs(shown.links)) == (common, links)
