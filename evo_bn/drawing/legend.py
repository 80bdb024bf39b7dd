"""What the lines of a picture mean: one list for the page, the SVG file and the figure."""

from collections import Counter
from collections.abc import Sequence

from evo_bn.drawing.layout import ARROW_LENGTH, Route
from evo_bn.drawing.shapes import Key, Line

SAMPLE_LENGTH = 36
_DIRECTIONS = {
    "arc": "arc: has a direction",
    "link": "link: fits equally well either way",
    "disputed": "direction in doubt: most bootstrap runs reverse it",
}
_DIFFERENCES = {
    "same": "as in the reference",
    "added": "added",
    "deleted": "deleted",
    "inverted": "inverted, or arc and link swapped",
}
_SIGNS = {"+": "rise together", "−": "one rises, the other falls", "±": "both, in different places"}


def legend_of(lines: Sequence[Line], compared: bool, width_means: str) -> list[Key]:
    kinds, signs = Counter(line.kind for line in lines), {line.sign for line in lines}
    plain = "same" if compared else "arc"
    if compared:
        keys = [Key(_sample(kind), f"{kinds[kind]} {text}") for kind, text in _DIFFERENCES.items()]
    else:
        keys = [
            Key(_sample(kind, arrow=kind == "arc"), text) for kind, text in _DIRECTIONS.items() if kinds[kind]
        ]
    keys += [Key(_sample(plain)._replace(sign=sign), text) for sign, text in _SIGNS.items() if sign in signs]
    if any(line.weight is not None for line in lines):
        keys.append(Key(_sample(plain)._replace(weight=1), f"width: {width_means}"))
    return keys


def _sample(kind: str, arrow: bool = False) -> Line:
    end = complex(SAMPLE_LENGTH - ARROW_LENGTH * arrow)
    return Line((0, 0), kind, None, Route([0j, 0j, end, end], complex(SAMPLE_LENGTH) if arrow else None))
