import numpy as np

import evo_bn


@evo_bn.register("score", "hits")
def hits(family):
    return family.counts.max(axis=1).sum() - np.sqrt(family.counts.sum()) * len(family.parents)
