"""The table that several arms learn from, and how well their networks predict."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from evo_bn.data.dataset import Dataset
from evo_bn.graph.cpdag import Cpdag
from evo_bn.graph.encoding import Arc, Names
from evo_bn.network.network import Network
from evo_bn.scores.base import Score
from evo_bn.scores.engine.scorer import Scorer
from evo_bn.studies import held_out
from evo_bn.studies.recovery import Measures
from evo_bn.studies.sources import Coding, RowSource, Split

_RESCORING_MEGABYTES = 8
_KEPT = 4  # tables in a worker's memory: those of a split, in a few codings


class Case:
    def __init__(self, source: RowSource, split: Split, seed: int, coding: Coding) -> None:
        self._source, self._split = source, split
        train, test = _datasets(source, split, coding)
        order = np.arange(len(train.names))
        if source.data.order == "causal":
            order = np.array(source.causal_order(split))
        if source.data.order == "shuffled":
            np.random.default_rng([source.data.seed, split.repeat, split.fold or 0, seed, 1]).shuffle(order)
        if source.target is not None:  # The classifier's search takes the last column for the class.
            order = order[np.argsort(order == Names(train.names).index(source.target), kind="stable")]
        self.train, self.test = train.select(order), test and test.select(order)
        self.true_arcs = source.true_arcs(split)
        # The same rows without an arm's own coding, in whose units all arms are judged.
        self._common = case_of(source, split, seed, Coding()) if coding.settings else None
        self._scorers: dict[str, tuple[Dataset, Scorer]] = {}

    def score_of(self, arcs: Sequence[Arc], score: Score, dataset: Dataset) -> float:
        """`dataset` is the training table as the run completed it."""
        scored, scorer = self._scorers.get(repr(score), (None, None))
        if scorer is None or scored is not dataset:
            scorer = Scorer(score.on(dataset), _RESCORING_MEGABYTES)
            self._scorers[repr(score)] = dataset, scorer
        return scorer.total(Names(dataset.names).rows(arcs))

    @cached_property
    def true_class(self) -> Cpdag | None:
        return None if self.true_arcs is None else Cpdag.from_arcs(self._source.variables, self.true_arcs)

    def distribution(self, arcs: Sequence[Arc], dataset: Dataset) -> Measures:
        """The measures that need a fitted network."""
        measures: Measures = {}
        if not (self._true_network or self.test):
            return measures
        network, common = self._fitted(dataset, arcs), self._common or self
        if self._true_network:
            measures |= {"kl": self._true_network.kl_divergence(network)} | self._yardsticks
        if self.test:
            # The gain has no units: how a column is coded cancels, and one density serves within all bins.
            gain = held_out.log_likelihood(network, self.test) - self._independent
            measures |= {"log_likelihood": common._independent + gain, "gain": gain}
        if self.test and self._source.target is not None:
            measures |= self._prediction(network, self.test, common)
        return measures

    def _prediction(self, network: Network, test: Dataset, common: Case) -> Measures:
        assert common.test
        if (target := len(test.names) - 1) in common.train.numbers:
            means = held_out.means_by_bin(self.train, common.train.numbers[target])
            return {"rmse": held_out.rmse(network, test, common.test.numbers[target], means)}
        comparable = test.states[target] == common.test.states[target]
        return {"accuracy": held_out.accuracy(network, test)} if comparable else {}

    def _fitted(self, dataset: Dataset, arcs: Sequence[Arc]) -> Network:
        method = "auto" if (self._common or self).train.numbers else "laplace"
        given = self._source.data.fitting
        return Network.fit(
            dataset, arcs, **given.model_dump(exclude_unset=True) if given else {"method": method}
        )

    @cached_property
    def _independent(self) -> float:
        """The held-out log-likelihood of a network without arcs."""
        assert self.test
        return held_out.log_likelihood(self._fitted(self.train, ()), self.test)

    @cached_property
    def _true_network(self) -> Network | None:
        return None if self.train.numbers or self._common else self._source.true_network(self._split)

    @cached_property
    def _yardsticks(self) -> Measures:
        assert self._true_network
        return {
            name: self._true_network.kl_divergence(self._fitted(self.train, arcs))
            for name, arcs in (("kl_true", self._true_network.arcs), ("kl_empty", ()))
        }


@lru_cache(_KEPT)
def _datasets(source: RowSource, split: Split, coding: Coding) -> tuple[Dataset, Dataset | None]:
    return source.datasets(split, coding)


case_of = lru_cache(_KEPT)(Case)


def forget_cases() -> None:
    case_of.cache_clear()
    _datasets.cache_clear()
