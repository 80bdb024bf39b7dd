"""A picture as SVG that needs no style sheet, so it serves a notebook, a file and the report alike."""

from collections.abc import Iterable
from html import escape

from evo_bn.drawing.layout import Point
from evo_bn.drawing.legend import SAMPLE_LENGTH
from evo_bn.drawing.shapes import BOX_BORDER, BOX_FILL, INK, MARK_RADIUS, Box, Key, Line, Picture
from evo_bn.drawing.text import FONT_SIZE, LINE_HEIGHT, printable, width_of

_KEY_HEIGHT, _KEY_INDENT = 18, 10
_BASELINE = FONT_SIZE * 0.35  # below the middle of a line of text


def to_svg(picture: Picture) -> str:
    """The graph, with its legend below."""
    texts = max((width_of(key.text) for key in picture.legend), default=0)
    width = round(max(picture.size.real, texts + SAMPLE_LENGTH + 2 * _KEY_INDENT))
    top = round(picture.size.imag)
    height = top + (len(picture.legend) + 1) * _KEY_HEIGHT
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" style="max-width:100%;height:auto" '
            f'font-family="Helvetica,Arial,sans-serif" font-size="{FONT_SIZE}" text-anchor="middle">',
            f'<rect width="{width}" height="{height}" fill="#fff"/>',
            *(f'<g class="edge {line.kind}">{strokes(line)}</g>' for line in picture.lines),
            *map(_box, picture.boxes),
            *(_key(key, top + row * _KEY_HEIGHT) for row, key in enumerate(picture.legend, 1)),
            "</svg>",
        ]
    )


def strokes(line: Line) -> str:
    """The curve, then any arrowhead and mark."""
    (colour, dashes, _), curve, spot = line.style, line.route.curve, line.spot
    dashed = f' stroke-dasharray="{" ".join(map(str, dashes))}"' if dashes else ""
    head = f'<polygon points="{_points(line.head)}" fill="{colour}"/>' if line.head else ""
    mark = line.mark and (
        f'<circle cx="{spot.real:.1f}" cy="{spot.imag:.1f}" r="{MARK_RADIUS}" '
        f'fill="#fff" stroke="{colour}"/>'
        f'<text x="{spot.real:.1f}" y="{spot.imag + 3.5:.1f}" font-size="10" font-weight="bold" '
        f'fill="{INK}">{line.mark}</text>'
    )
    return (
        f'<path d="M{_points(curve[:1])}C{_points(curve[1:])}" fill="none" '
        f'stroke="{colour}" stroke-width="{line.width:.1f}"{dashed}/>{head}{mark}'
    )


def _points(points: Iterable[Point]) -> str:
    return " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in points)


def _key(key: Key, y: int) -> str:
    return (
        f'<g class="key" transform="translate({_KEY_INDENT} {y})">{strokes(key.sample)}'
        f'<text x="{SAMPLE_LENGTH + 8}" y="{_BASELINE:.1f}" text-anchor="start" fill="{INK}">'
        f"{key.text}</text></g>"
    )


def _box(box: Box) -> str:
    corner = box.centre - box.size / 2
    first = box.centre.imag - (len(box.lines) - 1) * LINE_HEIGHT / 2 + _BASELINE
    texts = (
        f'<text x="{box.centre.real:.1f}" y="{first + row * LINE_HEIGHT:.1f}" fill="{INK}">'
        f"{escape(text)}</text>"
        for row, text in enumerate(box.lines)
    )
    return (
        f'<g class="node"><title>{escape(printable(box.label))}</title>'
        f'<rect x="{corner.real:.1f}" y="{corner.imag:.1f}" width="{box.size.real:.1f}" '
        f'height="{box.size.imag:.1f}" rx="6" fill="{BOX_FILL}" stroke="{BOX_BORDER}"/>{"".join(texts)}</g>'
    )
