"""The columns that a regression makes of its parents.

Rows are `Values`: for each variable an array of its numbers, or of its codes as floats. They broadcast.
"""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache, reduce
from typing import Literal, NamedTuple

import numpy as np

from evo_bn.network.regression.scale import Scale

Values = Mapping[int, np.ndarray]
# A categorical parent enters by its states, an ordinal one by its rank and perhaps the steps beside that
# line, a numeric one raw or as a normal score, perhaps with the curved part of a natural spline.
Form = Literal["states", "rank", "steps", "raw", "score", "bend", "wiggle"]
Piece = tuple[int, Form]
Term = tuple[Piece, ...]  # the product of its pieces' columns; without any, the intercept

OF_STATES = ("states", "rank", "steps")
_KNOTS = {"bend": np.array([-2, -0.5, 0.5, 2]), "wiggle": np.array([-2.4, -1.5, -0.75, 0, 0.75, 1.5, 2.4])}


class Variables(NamedTuple):
    """What a network's regressions know of its variables."""

    arities: Sequence[int]
    scales: Mapping[int, Scale]  # of the numeric ones

    def width(self, term: Term) -> int:
        return math.prod(self._width(*piece) for piece in term)

    def _width(self, parent: int, form: Form) -> int:
        if form in ("states", "steps"):
            return self.arities[parent] - 1 - (form == "steps")
        return len(_KNOTS[form]) - 2 if form in _KNOTS else 1

    def columns(self, terms: Sequence[Term], values: Values) -> list[np.ndarray]:
        """For each term [..., column]."""
        made = {piece: self._piece(*piece, values) for piece in {piece for term in terms for piece in term}}
        return [reduce(_products, map(made.__getitem__, term)) if term else np.ones(1) for term in terms]

    def design(self, terms: Sequence[Term], values: Values, rows: int) -> np.ndarray:
        """[row, column]"""
        columns = [np.broadcast_to(own, (rows, own.shape[-1])).T for own in self.columns(terms, values)]
        return np.concatenate(columns, out=np.empty((sum(map(len, columns)), rows))).T

    def _piece(self, parent: int, form: Form, values: Values) -> np.ndarray:
        if form in OF_STATES:
            arity = self.arities[parent]
            chosen = slice(form == "steps", 1 if form == "rank" else None)
            basis = contrasts(arity)[:, chosen] * (math.sqrt(arity) if form == "rank" else 1)
            return basis.take(values[parent].astype(np.intp), axis=0)
        scale = self.scales[parent]
        scores = (scale.straight if form == "raw" else scale).scores(values[parent])
        if form not in _KNOTS:
            return scores[..., None]
        knots = _KNOTS[form].reshape(-1, *[1] * scores.ndim)  # NumPy is slow along a short last axis.
        beyond = np.maximum(scores - knots, 0)
        cubes = beyond * beyond * beyond
        parts = (cubes[:-1] - cubes[-1]) / (knots[-1] - knots[:-1])
        return np.moveaxis(parts[:-1] - parts[-1], 0, -1)


@lru_cache(maxsize=64)
def contrasts(states: int) -> np.ndarray:
    """[state, contrast]: orthonormal, each summing to 0. The first is a rising line."""
    ranks = np.arange(states) + 0.5
    waves = np.cos(np.outer(ranks, np.arange(states)) * np.pi / states)
    waves[:, 1:2] = ranks[:, None]
    basis, triangle = np.linalg.qr(waves)
    return (basis * np.sign(triangle.diagonal()))[:, 1:]


def _products(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    both = first[..., :, None] * second[..., None, :]
    return both.reshape(*both.shape[:-2], both.shape[-2] * both.shape[-1])
