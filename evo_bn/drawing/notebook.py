"""Graphs that draw themselves in a notebook."""

from typing import Any

from evo_bn.drawing.picture import Annotated, picture_of
from evo_bn.drawing.svg import to_svg
from evo_bn.graph.cpdag import Cpdag


def svg_of(cpdag: Cpdag, *annotations: Any) -> str:
    """Takes the fields of `Annotated`."""
    return to_svg(picture_of(Annotated(cpdag, *annotations)))


# `graph` knows nothing of drawing. Users get their Cpdags from `evo_bn` or a result; both import this file.
Cpdag._repr_svg_ = svg_of  # type: ignore[attr-defined]
