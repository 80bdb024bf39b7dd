"""Labels that spell a common scale or a row of ranges, and so have an order."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

from evo_bn.data.labels import Label

_MIDDLE = "neutral|undecided|neither|neither {0} nor {1}|neither {1} nor {0}"
_DEGREES = ("slightly", "somewhat|mildly|tend to|a little|fairly", "moderately", "", "mostly")
_EXTREMES = ("very|strongly|highly", "extremely|completely|totally|very strongly")
_OPPOSITES = (
    ("disagree", "agree"),
    ("dissatisfied|unsatisfied", "satisfied"),
    ("unlikely", "likely"),
    ("unimportant", "important"),
    ("unhappy", "happy"),
    ("inaccurate", "accurate"),
    ("disapprove|oppose", "approve|support|favou?r"),
    ("difficult|hard", "easy"),
    ("negative", "positive"),
    ("worse", "better"),
)


def _two_sided(low: str, high: str) -> tuple[str, ...]:
    """From "strongly disagree" through "neutral" to "strongly agree"."""
    down, up = (
        [f"(?:{degree}) ?(?:{word})|(?:{word}) ?(?:{degree})" for degree in (*_DEGREES, *_EXTREMES)]
        for word in (low, high)
    )
    return (*reversed(down), _MIDDLE.format(f"(?:{low})", f"(?:{high})") + "|(?:about the )?same", *up)


# Each step of a scale is a pattern.
_SCALES = (
    *(_two_sided(low, high) for low, high in _OPPOSITES),
    [
        "never",
        "almost never|very rarely|hardly ever",
        "rarely|seldom",
        "occasionally",
        "sometimes",
        "often|frequently|regularly",
        "very often|very frequently",
        "usually|most of the time",
        "almost always",
        "always",
    ],
    ["never", "yearly|annually", "quarterly", "monthly", "weekly", "daily", "hourly"],
    [
        "none|zero",
        "v(?:ery)? ?low",
        "low",
        "med|medium|mid|middle|moderate|normal|average",
        "high",
        "v(?:ery)? ?high",
    ],
    [
        "none|no|absent|normal",
        "minimal",
        "slight",
        "mild",
        "moderate",
        "moderately severe",
        "severe",
        "very severe",
    ],
    [
        "very poor|very bad|terrible",
        "poor|bad",
        "below average",
        "fair",
        "average|ok|okay|neutral",
        "above average",
        "good",
        "very good",
        "excellent",
    ],
    [
        "not at all",
        "slightly|a little(?: bit)?",
        "somewhat",
        "moderately",
        "quite a bit",
        "very(?: much)?|a lot",
        "extremely|a great deal",
    ],
    ["very small", "small", "med|medium", "large|big", "very large|extra large"],
)

_NUMBER = r"[$€£]?(-?[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?(?:e[-+][0-9]+)?k?)"
_UNIT = r"(?: ?(?:%|years?(?: old)?|yrs?|months?|weeks?|days?|hours?|times?|kg|cm))?"
_BELOW = rf"(?:[<≤]=?|under|below|less than|up to|\(-inf,) ?{_NUMBER}\]?{_UNIT}|"
_BELOW += rf"{_NUMBER}{_UNIT} (?:or|and) (?:less|under|younger|fewer)"
_ABOVE = rf"(?:[>≥]=?|over|above|more than) ?{_NUMBER}{_UNIT}|"
_ABOVE += rf"\(?{_NUMBER}{_UNIT} ?(?:\+|, inf\]|(?:or|and) (?:more|over|older|above)){_UNIT}"
_BETWEEN = rf"[(\[]?{_NUMBER}(?: ?(?:[-–—]|to|, ) ?{_NUMBER})?[)\]]?{_UNIT}"


def scale_order(labels: Sequence[Label]) -> list[Label] | None:
    """The labels from low to high, if each is another step of one scale or another range."""
    texts = [" ".join(str(label).casefold().replace("_", " ").split()) for label in labels]
    places = _range_places(texts) or next(filter(None, (_steps(texts, scale) for scale in _SCALES)), None)
    return [labels[at] for at in sorted(range(len(labels)), key=places.__getitem__)] if places else None


def _steps(texts: list[str], scale: Sequence[str]) -> list[tuple[float, float]] | None:
    steps = []
    for text in texts:
        step = next((at for at, pattern in enumerate(scale) if re.fullmatch(pattern, text)), None)
        if step is None or (step, step) in steps:
            return None
        steps.append((step, step))
    return list(steps)


def _range_places(texts: list[str]) -> list[tuple[float, float]] | None:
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
