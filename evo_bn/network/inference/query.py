"""One question to a network, answered exactly where its nodes allow, and otherwise by weighted points."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from evo_bn.errors import InputError
from evo_bn.network.evidence import Given
from evo_bn.network.inference import mixed
from evo_bn.network.inference.cases import Evidence
from evo_bn.network.inference.elimination import Factor, TooLarge
from evo_bn.network.inference.posteriors import IMPOSSIBLE, ancestry, bearing_on, joint_of, posterior
from evo_bn.network.model import Model
from evo_bn.network.regression.nodes import Normal

_MOST_FACTOR_CELLS = 2**18  # of a regression, over its unobserved members


class Answer(NamedTuple):
    probabilities: np.ndarray  # flat, with the last target changing fastest
    facts: dict[str, float]


def answer(network: Model, targets: Sequence[int], given: Given) -> Answer:
    informative = ancestry(network, [*targets, *given.variables])
    if informative.isdisjoint(network.regressions):
        found = Answer(posterior(network, targets, given.values, given.likelihoods).ravel(), {"error": 0.0})
    else:
        try:
            found = _eliminated(
                network, targets, given, bearing_on(network, targets, given.values, informative)
            )
        except TooLarge:
            found = _weighted(network, targets, given)
    if network.row_counts:
        families = bearing_on(network, targets, given.values, informative)
        found.facts["rows"] = min(_rows_behind(network, network.row_counts[v], v, given) for v in families)
    return found


def _rows_behind(network: Model, counts: np.ndarray, variable: int, given: Given) -> float:
    """The training rows that agree with the evidence on a variable's parents."""
    for parent in network.parents[variable] if counts.ndim else ():
        if parent in given.values:
            counts = counts[network.codes_of(parent, np.array(given.values[parent]))]
        elif parent in given.likelihoods:
            counts = counts[given.likelihoods[parent] > 0].sum(axis=0)
        elif parent in given.bounds:
            low, high = network.scales[parent].ends(np.arange(len(counts)))
            counts = counts[(high > given.bounds[parent][0]) & (low < given.bounds[parent][1])].sum(axis=0)
        else:
            counts = counts.sum(axis=0)
    return float(counts)


def _eliminated(network: Model, targets: Sequence[int], given: Given, families: Collection[int]) -> Answer:
    """Where all the numbers in these families are observed, each family is a table over the rest."""
    if any(variable in network.scales and variable not in given.values for variable in families):
        return _weighted(network, targets, given)
    known = {variable: 0 for variable, arity in enumerate(network.arities) if arity == 1} | given.values
    factors: list[Factor] = [
        ([v], own[:, None]) for v, own in given.likelihoods.items() if v in families and v not in known
    ]
    for variable in families:
        family = network.family(variable)
        scope = [member for member in family if member not in known]
        shape = [network.arities[member] for member in scope]
        if math.prod(shape) > _MOST_FACTOR_CELLS:
            raise TooLarge
        values = {member: np.array([known[member]]) for member in family if member in known}
        values |= zip(scope, np.indices((*shape, 1), sparse=True), strict=False)
        logs = np.broadcast_to(network.log_likelihoods(variable, values), (*shape, 1))
        factors.append((scope, np.exp(logs - logs.max(initial=np.finfo(float).min))))
    kept = [target for target in targets if target not in known]
    return Answer(joint_of(factors, kept, network.arities), {"error": 0.0})


def _weighted(network: Model, targets: Sequence[int], given: Given) -> Answer:
    values = np.full((len(network.names), 1), np.nan)
    values[list(given.values), 0] = list(given.values.values())
    evidence = Evidence(
        values, {v: np.array(own)[:, None] for v, own in given.bounds.items()}, given.likelihoods
    )
    facts, target = {}, targets[0]
    if len(targets) == 1 and target in network.scales:
        moments, points = mixed.numbers(network, evidence, target, points=mixed.QUERY_POINTS)
        facts = {"mean": float(moments[0, 0]), "sd": float(moments[1, 0])}
        if points[0] == np.inf:  # The posterior is normal.
            scale = network.scales[target].straight
            normal = Normal(scale.scores(moments[0]), facts["sd"] / scale.spread, scale)
            return Answer(normal.chances(network.arities[target])[0], facts | {"error": 0.0})
    probabilities, points = mixed.posteriors(network, evidence, targets, mixed.QUERY_POINTS)
    if np.isnan(probabilities).any():
        raise InputError(IMPOSSIBLE)
    return Answer(probabilities[:, 0], facts | {"error": float(0.5 / np.sqrt(points[0]))})
