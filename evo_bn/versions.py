"""The releases that wrote a file, and whether this one can read it."""

import platform
from importlib import import_module
from typing import Any

from evo_bn.errors import InputError


def installed_versions() -> dict[str, str]:
    packages = {name: import_module(name).__version__ for name in ("evo_bn", "numpy", "numba", "pandas")}
    return packages | {"python": platform.python_version()}


def check_format(stored: object, newest: int, what: str = "It") -> None:
    """Every format up to the newest can be read."""
    if stored not in range(1, newest + 1):
        raise InputError(
            f"{what} has format {stored!r}, and this release reads {'up to ' * (newest > 1)}{newest}. "
            "A later release of evo-bn may have written it."
        )


def settings_of_format_1(settings: dict[str, Any]) -> dict[str, Any]:
    """A run's settings, without two that `memetic` had then."""
    algorithm = settings.get("algorithm")
    if not isinstance(algorithm, dict) or algorithm.get("name") != "memetic":
        return settings
    return settings | {
        "algorithm": {key: algorithm[key] for key in algorithm if key not in ("merge", "escapes")}
    }
