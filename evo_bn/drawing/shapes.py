"""The boxes and lines of a picture, with their styles, ready for SVG or matplotlib."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np

from evo_bn.drawing.layout import Pair, Point, Route

INK, BOX_FILL, BOX_BORDER = "#1c2733", "#f3f6fa", "#93a3b5"
MARK_RADIUS = 6


class Style(NamedTuple):
    colour: str
    dashes: tuple[float, ...] = ()
    mark: str = ""


# No two kinds in one picture differ by colour alone.
STYLES = {
    "arc": Style("#3d4a59"),
    "link": Style("#1779c4"),
    "disputed": Style("#1779c4", (5, 4)),
    "same": Style("#8794a3"),
    "added": Style("#d9480f", (2, 2), "A"),
    "deleted": Style("#0072b2", (6, 4), "D"),
    "inverted": Style("#a83fb0", (8, 2, 2, 2), "I"),
}


class Box(NamedTuple):
    name: Hashable
    label: str
    lines: list[str]
    centre: Point
    size: Point


class Line(NamedTuple):
    ends: Pair  # positions of boxes
    kind: str  # a key of STYLES
    weight: float | None  # from 0 to 1
    route: Route
    sign: str = ""
    along: float = 0.5  # how far along the curve the mark is

    @property
    def style(self) -> Style:
        return STYLES[self.kind]

    @property
    def mark(self) -> str:
        return self.style.mark or self.sign

    @property
    def width(self) -> float:
        return 1.4 if self.weight is None else 0.7 + 2.5 * self.weight

    @property
    def head(self) -> list[Point]:
        """The corners of the arrowhead; none for a link."""
        tip, base = self.route.tip, self.route.curve[-1]
        if tip is None or tip == base:
            return []
        wing = (tip - base) / abs(tip - base) * (2.8j + 0.6j * self.width)
        return [tip, base + wing, base - wing]

    @property
    def spot(self) -> Point:
        """Where the mark goes."""
        piece, t = divmod(len(self.route.curve) // 3 * self.along, 1)
        a, b, c, d = self.route.curve[3 * int(piece) :][:4]
        return (1 - t) ** 3 * a + 3 * t * (1 - t) * ((1 - t) * b + t * c) + t**3 * d


def with_marks_apart(lines: Iterable[Line]) -> list[Line]:
    """Each mark slides along its curve, if that keeps it from covering an earlier one."""
    placed, taken = [], np.empty(0, complex)
    for line in lines:
        if line.mark:
            options = (line._replace(along=along) for along in (0.5, 0.35, 0.65, 0.2, 0.8))
            line = next((own for own in options if (abs(taken - own.spot) > 2.2 * MARK_RADIUS).all()), line)
            taken = np.append(taken, line.spot)
        placed.append(line)
    return placed


class Key(NamedTuple):
    """An entry of the legend."""

    sample: Line
    text: str


class Picture(NamedTuple):
    size: Point
    boxes: list[Box]
    lines: list[Line]
    legend: list[Key]
