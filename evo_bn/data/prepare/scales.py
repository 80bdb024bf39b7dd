"""Labels that spell a common scale or a row of ranges, and so have an order."""

import math
import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise, product
from typing import Any

from evo_bn.data.labels import Label

# A bar parts the spellings of one step, and a semicolon the steps.
_SCALES = (
    "never;almost never|very rarely|hardly ever;rarely|seldom;occasionally;sometimes;"
    "often|frequently|regularly;very often|very frequently;usually|most of the time;almost always;always",
    "never;yearly|annually;quarterly;monthly;weekly;daily;hourly",
    "none|zero;very low|vlow;low;med|medium|mid|middle|moderate|normal|average;high;very high|vhigh",
    "none|no|absent|normal;minimal;slight;mild;moderate;moderately severe;severe;very severe",
    "very poor|very bad|terrible;poor|bad;below average;fair;average|ok|okay|neutral;above average;good;"
    "very good;excellent",
    "not at all;slightly|a little|a little bit;somewhat;moderately;quite a bit;very|very much|a lot;"
    "extremely|a great deal",
    "very small;small;med|medium;large|big;very large|extra large",
)
_DEGREES = "slightly;somewhat|mildly|tend to|a little|fairly;moderately;;mostly;very|strongly|highly"
_DEGREES += ";extremely|completely|totally|very strongly"
_OPPOSITES = (
    ("disagree", "agree"),
    ("dissatisfied|unsatisfied", "satisfied"),
    ("unlikely", "likely"),
    ("unimportant", "important"),
    ("unhappy", "happy"),
    ("inaccurate", "accurate"),
    ("disapprove|oppose", "approve|support|favor|favour"),
    ("difficult|hard", "easy"),
    ("negative", "positive"),
    ("worse", "better"),
)


_NUMBER = r"[$€£]?(-?[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?(?:e[-+][0-9]+)?k?)"
_UNIT = r"(?: ?(?:%|years?(?: old)?|yrs?|months?|weeks?|days?|hours?|times?|kg|cm))?"
_BELOW = rf"(?:[<≤]=?|under|below|less than|up to|\(-inf,) ?{_NUMBER}\]?{_UNIT}|"
_BELOW += rf"{_NUMBER}{_UNIT} (?:or|and) (?:less|under|younger|fewer)"
_ABOVE = rf"(?:[>≥]=?|over|above|more than) ?{_NUMBER}{_UNIT}|"
_ABOVE += rf"\(?{_NUMBER}{_UNIT} ?(?:\+|, inf\]|(?:or|and) (?:more|over|older|above)){_UNIT}"
_BETWEEN = rf"[(\[]?{_NUMBER}(?: ?(?:[-–—]|to|, ) ?{_NUMBER})?[)\]]?{_UNIT}"


def scale_order(labels: Sequence[Label]) -> list[int] | None:
    """The labels' positions from low to high, if each is another step of one scale or another range."""
    texts = [" ".join(str(label).casefold().replace("_", " ").split()) for label in labels]
    places = _places(texts)
    return sorted(range(len(labels)), key=places.__getitem__) if places else None


def _places(texts: list[str]) -> Sequence[Any] | None:
    steps = (_steps(texts, scale) for scale in _scales())
    return _range_places(texts) or next(filter(None, steps), None)


@cache
def _scales() -> list[dict[str, int]]:
    """For each scale, the step of each spelling."""
    scales = [[step.split("|") for step in scale.split(";")] for scale in _SCALES]
    scales += [_two_sided(low.split("|"), high.split("|")) for low, high in _OPPOSITES]
    return [{text: at for at, step in enumerate(scale) for text in step} for scale in scales]


def _two_sided(low: list[str], high: list[str]) -> list[list[str]]:
    """From "strongly disagree" through "neutral" to "strongly agree"."""

    def side(words: list[str]) -> list[list[str]]:
        steps = [product(degrees.split("|"), words) for degrees in _DEGREES.split(";")]
        return [[f"{a} {b}".strip() for pair in step for a, b in (pair, pair[::-1])] for step in steps]

    neither = [f"neither {a} nor {b}" for pair in product(low, high) for a, b in (pair, pair[::-1])]
    return [
        *side(low)[::-1],
        ["neutral", "undecided", "neither", "same", "about the same", *neither],
        *side(high),
    ]


def _steps(texts: Sequence[str], scale: dict[str, int]) -> list[int] | None:
    steps = [scale[text] for text in texts if text in scale]
    return steps if len(set(steps)) == len(texts) else None


def _range_places(texts: Sequence[str]) -> list[tuple[float, float]] | None:
    if not all(any(map(str.isdigit, text)) for text in texts):
        return None
    ranges = [found for text in texts if (found := _range(text))]
    apart = all(a[0] <= a[1] <= b[0] <= b[1] and a != b for a, b in pairwise(sorted(ranges)))
    return ranges if apart and len(ranges) == len(texts) else None


def _range(text: str) -> tuple[float, float] | None:
    for pattern in (_BELOW, _ABOVE, _BETWEEN):
        if found := re.fullmatch(pattern, text):
            ends = [_size(end) for end in found.groups() if end]
            return -math.inf if pattern is _BELOW else ends[0], math.inf if pattern is _ABOVE else ends[-1]
    return None


def _size(text: str) -> float:
    return float(text.replace(",", "").removesuffix("k")) * (1000 if text.endswith("k") else 1)
