"""The default score: MIT made equivalent, for categories, ratings and numbers."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Self

import numpy as np

from evo_bn.data.dataset import Dataset
from evo_bn.kernels.jit import Array
from evo_bn.scores.base import Probability, Score
from evo_bn.scores.counted.source import CountSource
from evo_bn.scores.counted.state import INFORMATION, SET_TESTS, Formula, Inflation
from evo_bn.scores.design import design_effects, heaviness
from evo_bn.scores.engine.local import toggle_scores
from evo_bn.scores.engine.prior import NO_PRIOR, Prior
from evo_bn.scores.engine.scorer import Scorer
from evo_bn.scores.engine.source import ScoreSource
from evo_bn.scores.numeric.values import total_weight
from evo_bn.scores.repeats import without_stray_repeats
from evo_bn.special import chdtri
lazy from evo_bn.scores.numeric.mixed import MixedTable

AtLevel = Callable[[float], ScoreSource]
# The chance of any edge in a table of noise. It falls with more rows, in which real edges stand out.
_FALSE_ALARMS, _FEW_ROWS, _FALL = 0.02, 300, 0.7
_SMALL_TEST = 30  # degrees of freedom, within which sparse cells hardly show
_FULL_STRATUM = 1000  # rows


class EMIT(Score):
    """Each parent must pass a chi-square test. Without `confidence`, the tests adapt to the table."""

    confidence: Probability | None = None

    # For a part of a table: the whole's level, and the part's share of the rows.
    _level: float | None = None
    _share: float = 1.0

    equivalent = True
    fit = INFORMATION
    penalty = SET_TESTS

    def source_for(self, dataset: Dataset) -> ScoreSource:
        if self.fit != INFORMATION:
            return super().source_for(dataset)
        counted = self.evidence(dataset)
        at_level = self.at_any_level(counted)
        level = 1 - self.confidence if self.confidence else self._level or _adapted_level(counted, at_level)
        source = at_level(level)
        source.level, source.notes = level, _notes(dataset, counted, level, adapted=not self.confidence)
        return source

    def evidence(self, dataset: Dataset) -> Dataset:
        if self.confidence or self._level or self.fit != INFORMATION:
            return dataset
        return without_stray_repeats(dataset, EMIT(confidence=0.9999).source_for)

    def at_any_level(self, dataset: Dataset) -> AtLevel:
        """Does the work that all levels share."""
        effects, prior = design_effects(dataset), self.structure_prior(dataset.names)
        if set(dataset.kinds.values()) == {"categorical"}:
            return self._of_counts(dataset, effects, prior)
        table, equivalent = MixedTable(dataset, effects), self.is_equivalent()
        limit = partial(threshold, share=self._share)
        if not len(chosen := table.categorical):
            return lambda level: table.source(partial(limit, level), prior, equivalent, None)
        own_effects = None if effects is None else effects[np.ix_(chosen, chosen)]
        counts = self._of_counts(dataset.select(chosen), own_effects, NO_PRIOR)
        return lambda level: table.source(partial(limit, level), prior, equivalent, counts(level))

    def for_part(self, names: Sequence[Hashable], level: float | None, share: float = 1.0) -> Self:
        part = super().for_part(names, level)
        part._level, part._share = level, self._share * share
        return part

    def _of_counts(self, dataset: Dataset, effects: Array | None, prior: Prior) -> AtLevel:
        strata, spared = (1.0 * dataset.arities, 0) if self.confidence else (_strata(dataset), _SMALL_TEST)
        formula = Formula(INFORMATION, SET_TESTS, 0.0, prior, _inflation(dataset, strata, effects))
        return lambda level: CountSource(
            dataset, formula, partial(_cost, level, self._share, spared), self.local, self.is_equivalent()
        )


def _notes(given: Dataset, counted: Dataset, level: float, adapted: bool) -> list[str]:
    notes = [f"Each edge had to pass a test at the level {level:.2g}, chosen from the table."] * adapted
    if copies := given.rows - counted.rows:
        notes.append(
            f"{copies:,} rows repeat others far beyond what the network predicts, so they are no evidence "
            "for an edge. If they are separate cases, give their numbers as `counts`."
        )
    return notes


def threshold(level: float, freedom: Array, share: float = 1.0, spared: float = 0.0) -> Array:
    """With one or two rows per cell, the mean of G² reaches 4/3 of its degrees of freedom, but the `spared`.

    A share of the rows keeps that share of what G² has beyond them.
    """
    # Without NumPy's functions, which are slow on the single numbers that kernels ask about.
    quantile = share * chdtri(freedom + (freedom == 0), level) + (1 - share) * freedom
    return (freedom > 0) * (quantile + (freedom > spared) * (freedom - spared) / 3)


def _cost(level: float, share: float, spared: float, freedom: float, rows: float, variables: int) -> float:
    return float(threshold(level, freedom, share, spared))


def _strata(dataset: Dataset) -> Array:
    """What each variable's states are worth as strata of a test: a rare one adds little to G² by chance."""
    packed, strata = dataset.packed, np.empty(len(dataset.names))
    for variable, codes in enumerate(packed.codes):
        rows = np.bincount(codes, packed.weights) * packed.unit
        by_share = np.sqrt(rows / rows.sum()).sum() ** 2
        strata[variable] = max(by_share, np.sqrt(np.minimum(rows / _FULL_STRATUM, 1)).sum())
    return np.rint(8 * strata) / 8


def _inflation(dataset: Dataset, strata: Array, effects: Array | None) -> Inflation:
    keys = [-strata, -dataset.arities]
    if effects is None:
        effects = np.zeros((0, 0))
    else:
        # A stratum of heavy rows comes last, so that every test which it inflates has it at one end.
        by_name = np.argsort([str(name) for name in dataset.names]).argsort()
        keys = [np.log2(heaviness(dataset)).round(), *keys, by_name]
    ranks = np.unique(np.transpose(keys), axis=0, return_inverse=True)[1].ravel()
    return Inflation(ranks, strata, np.ascontiguousarray(effects, np.float32))


def _adapted_level(dataset: Dataset, at_level: AtLevel) -> float:
    """As in false-discovery control: the more variables are surely joined, the milder the test."""
    variables = len(dataset.names)
    pairs = max(variables * (variables - 1) / 2, 1)
    sure = _FALSE_ALARMS * min(1, _FEW_ROWS / total_weight(dataset)) ** _FALL / pairs
    scorer, gains = Scorer(at_level(sure), cache_megabytes=1), np.empty(variables)
    no_parents, joined = np.zeros((variables + 63) // 64, np.uint64), 0
    for child in range(variables):
        scorer.run(toggle_scores, child, no_parents, gains)
        joined += int(gains.max() > gains[child])
    return sure * max(joined, 1)
