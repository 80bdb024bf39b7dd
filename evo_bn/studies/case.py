"""The table that several arms learn from, and the measures of what they learn."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from evo_bn.data.dataset import Dataset
from evo_bn.graph.cpdag import Cpdag
from evo_bn.graph.distance import distance
from evo_bn.graph.encoding import Arc, Names
from evo_bn.network.network import Network
from evo_bn.scores.base import Score
from evo_bn.scores.engine.scorer import Scorer
from evo_bn.studies.sources import Source, Split

Measures = dict[str, float]
_RESCORING_MEGABYTES = 8


class Case:
    def __init__(self, source: Source, split: Split, seed: int) -> None:
        self.truth, self._source = source.truth, source
        train, test = _datasets(source, split)
        order = np.arange(len(train.names))
        if source.data.order == "causal" and self.truth:
            order = np.array(self.truth.order)
        if source.data.order == "shuffled":
            np.random.default_rng([source.data.seed, split.repeat, split.fold or 0, seed, 1]).shuffle(order)
        if source.target is not None:  # The classifier's search takes the last column for the class.
            order = order[np.argsort(order == Names(train.names).index(source.target), kind="stable")]
        self.train, self.test = _reordered(train, order), test and _reordered(test, order)
        self._scorers: dict[str, tuple[Dataset, Scorer]] = {}

    def score_of(self, arcs: Sequence[Arc], score: Score, dataset: Dataset) -> float:
        """`dataset` is the training table as the run completed it."""
        scored, scorer = self._scorers.get(repr(score), (None, None))
        if scorer is None or scored is not dataset:
            scorer = Scorer(score.on(dataset), _RESCORING_MEGABYTES)
            self._scorers[repr(score)] = dataset, scorer
        return scorer.total(Names(dataset.names).rows(arcs))

    def structure(self, learned: Cpdag) -> Measures:
        arcs, links = len(learned.arcs), len(learned.links)
        measures: Measures = {"edges": arcs + links, "arcs": arcs, "links": links}
        if self.truth:
            apart = distance(learned, self._true_class)
            measures |= {name: len(getattr(apart, name)) for name in ("added", "deleted", "inverted")}
            measures |= {name: getattr(apart, name) for name in ("hamming", "shared_arcs", "shared_links")}
        return measures

    def distribution(self, arcs: Sequence[Arc], dataset: Dataset) -> Measures:
        """The measures that need tables, which Laplace's rule gives."""
        measures: Measures = {}
        wants_kl = getattr(self._source.data, "kl", False)
        if not (wants_kl or self.test):
            return measures
        network = Network.fit(dataset, arcs, method="laplace")
        if self.truth and wants_kl:
            measures |= {"kl": self.truth.kl_divergence(network)} | self._yardsticks
        if self.test:
            measures["log_likelihood"] = float(network.log_likelihood(self.test).mean())
        if self.test and self._source.target is not None:
            predicted = network.predict(self.test, network.names[-1]).array.codes
            measures["accuracy"] = 100 * float(np.mean(predicted == self.test.codes[-1]))
        return measures

    @cached_property
    def _true_class(self) -> Cpdag:
        assert self.truth
        return Cpdag.from_arcs(self.truth.names, self.truth.arcs)

    @cached_property
    def _yardsticks(self) -> Measures:
        assert self.truth
        return {
            name: self.truth.kl_divergence(Network.fit(self.train, arcs, method="laplace"))
            for name, arcs in (("kl_true", self.truth.arcs), ("kl_empty", ()))
        }


@lru_cache(maxsize=2)
def _datasets(source: Source, split: Split) -> tuple[Dataset, Dataset | None]:
    return source.datasets(split)


case_of = lru_cache(maxsize=2)(Case)


def forget_cases() -> None:
    case_of.cache_clear()
    _datasets.cache_clear()


def _reordered(dataset: Dataset, order: np.ndarray) -> Dataset:
    return dataset.select(order)
