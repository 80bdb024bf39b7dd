"""Graphs that draw themselves in a notebook."""

from collections.abc import Sequence

from evo_bn.drawing.picture import Weights, picture_of
from evo_bn.drawing.svg import to_svg
from evo_bn.graph.cpdag import Cpdag
from evo_bn.graph.encoding import Arc


def svg_of(cpdag: Cpdag, member: Sequence[Arc] = (), weights: Weights | None = None) -> str:
    return to_svg(picture_of(cpdag, member, weights))


# `graph` knows nothing of drawing. Users get their Cpdags from `evo_bn` or a result; both import this file.
Cpdag._repr_svg_ = svg_of  # type: ignore[attr-defined]
