"""Numbers and settings, as the page, the figures and the commands show them."""

import math
from typing import Any


def shown(value: float) -> str:
    if not math.isfinite(value):
        return ""
    size = abs(value)
    decimals = 0 if size >= 1000 else 1 if size >= 100 else 2
    return f"{value:.3g}" if 1e-9 < size < 1 else f"{value:z,.{decimals}f}"


def setting_name(group: Any, data: Any, rows: Any) -> str:
    return f"{data}, {int(rows):,} rows" + (f" ({group})" if group else "")
