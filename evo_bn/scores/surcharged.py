"""Another scorer's local scores, less a charge for each parent."""

from typing import Any, NamedTuple

import numpy as np

from evo_bn.kernels.jit import Array, kernel
from evo_bn.kernels.primitives import Pinned, stack_floats, stack_words
from evo_bn.scores.engine.lifetime import keep_while
from evo_bn.scores.engine.local import Scoring, local_score, row_cost, toggle_scores
from evo_bn.scores.engine.members import add_all
from evo_bn.scores.engine.scorer import Scorer
from evo_bn.scores.engine.source import ScoreSource


class _Surcharge(NamedTuple):
    plain: Scoring
    per_arc: float
    words: int


@kernel
def _family_score(state: Array, family: Array) -> float:
    own = state[0]
    parents = stack_words(own.words)
    add_all(family[:-1], parents)
    return local_score(own.plain, family[-1], parents) - own.per_arc * (len(family) - 1)


@kernel
def _score_additions(state: Array, family: Array, out: Array) -> float:
    own = state[0]
    parents, row = stack_words(own.words), stack_floats(len(out))
    add_all(family[:-2], parents)
    toggle_scores(own.plain, family[-1], parents, row)
    for x in range(len(out)):
        if np.isnan(out[x]):
            out[x] = row[x] - own.per_arc * (len(family) - 1)
    return 0.0


@kernel
def _row_cost(state: Array, child: int, parents: Array) -> float:
    return row_cost(state[0].plain, child, parents)


class Surcharged(ScoreSource):
    """Nothing is counted twice, as the other scorer's cache serves every charge.

    `per_arc` should have few binary digits, so that sums stay exact.
    """

    family_score, score_additions, row_cost = _family_score, _score_additions, _row_cost

    def __init__(self, plain: Scorer, per_arc: float) -> None:
        self._plain, self._per_arc, source = plain, per_arc, plain.source
        self.names, self.arities, self.equivalent = source.names, source.arities, source.equivalent
        self.rows_per_score, self.in_python = source.rows_per_score, source.in_python

    @property
    def failure(self) -> BaseException | None:  # type: ignore[override]
        return self._plain.source.failure

    def state(self, numbers: Array) -> Any:
        plain = self._plain.run(lambda scoring: scoring)
        # The other scorer frees its own pinned state when its cache grows.
        pinned = Pinned(self._plain.source.state(plain.cache.numbers))
        uncounted = plain._replace(requested=np.zeros(1, np.int64), state=pinned.handle)
        keep_while(uncounted.requested, pinned)
        return _Surcharge(uncounted, self._per_arc, (len(self.names) + 63) // 64)
