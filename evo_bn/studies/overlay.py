"""Laying some settings over others."""

from typing import Any

Given = dict[str, Any]


def overlaid(base: Any, top: Any) -> Any:
    """Tables merge key by key, and a table laid over a list goes over each item. Anything else replaces.

    A part's name stands for a table of that name, and a part of another name keeps none of the old settings.
    """
    if isinstance(base, list) and isinstance(top, dict):
        return [overlaid(item, top) for item in base]
    if isinstance(base, dict) and isinstance(top, list):
        return [overlaid(base, item) for item in top]
    if not isinstance(base, dict) and not isinstance(top, dict):
        return top
    under, over = ({"name": given} if isinstance(given, str) else given for given in (base, top))
    if not isinstance(under, dict) or not isinstance(over, dict) or _named_apart(under, over):
        return top
    return under | {key: overlaid(under.get(key), value) for key, value in over.items()}


def _named_apart(under: Given, over: Given) -> bool:
    return "name" in under and "name" in over and str(under["name"]).lower() != str(over["name"]).lower()
