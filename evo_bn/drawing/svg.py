"""A picture as SVG that needs no style sheet, so it serves a notebook, a file and the report alike."""

from collections.abc import Iterable
from html import escape

from evo_bn.drawing.layout import Point
from evo_bn.drawing.picture import (
    BOX_BORDER,
    BOX_FILL,
    COLOURS,
    FONT_SIZE,
    INK,
    LINE_HEIGHT,
    Box,
    Line,
    Picture,
    printable,
)


def to_svg(picture: Picture) -> str:
    width, height = round(picture.size.real), round(picture.size.imag)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" style="max-width:100%;height:auto" '
            f'font-family="Helvetica,Arial,sans-serif" font-size="{FONT_SIZE}" text-anchor="middle">',
            f'<rect width="{width}" height="{height}" fill="#fff"/>',
            *map(_line, picture.lines),
            *map(_box, picture.boxes),
            "</svg>",
        ]
    )


def _points(points: Iterable[Point]) -> str:
    return " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in points)


def _line(line: Line) -> str:
    colour, curve = COLOURS[line.kind], line.route.curve
    dashes = ' stroke-dasharray="5 4"' if line.kind == "missing" else ""
    head = f'<polygon points="{_points(line.head)}" fill="{colour}"/>' if line.head else ""
    return (
        f'<g class="edge {line.kind}"><path d="M{_points(curve[:1])}C{_points(curve[1:])}" fill="none" '
        f'stroke="{colour}" stroke-width="{line.width:.1f}"{dashes}/>{head}</g>'
    )


def _box(box: Box) -> str:
    corner = box.centre - box.size / 2
    first = box.centre.imag - (len(box.lines) - 1) * LINE_HEIGHT / 2 + FONT_SIZE * 0.35
    texts = (
        f'<text x="{box.centre.real:.1f}" y="{first + row * LINE_HEIGHT:.1f}" fill="{INK}">'
        f"{escape(text)}</text>"
        for row, text in enumerate(box.lines)
    )
    return (
        f'<g class="node"><title>{escape(printable(box.name))}</title>'
        f'<rect x="{corner.real:.1f}" y="{corner.imag:.1f}" width="{box.size.real:.1f}" '
        f'height="{box.size.imag:.1f}" rx="6" fill="{BOX_FILL}" stroke="{BOX_BORDER}"/>{"".join(texts)}</g>'
    )
