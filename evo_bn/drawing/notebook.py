"""Graphs that draw themselves in a notebook."""

from evo_bn.drawing.picture import Annotated, picture_of
from evo_bn.drawing.svg import to_svg
from evo_bn.graph.cpdag import Cpdag


def svg_of(graph: Annotated) -> str:
    return to_svg(picture_of(graph))


# `graph` knows nothing of drawing. Users get their Cpdags from `evo_bn` or a result; both import this file.
Cpdag._repr_svg_ = lambda cpdag: svg_of(Annotated(cpdag))  # type: ignore[attr-defined]
