"""A real table to try things on."""

from pathlib import Path


def example_table() -> Path:
    """The bundled CSV file of 344 Palmer penguins (Gorman, Williams and Fraser 2014; CC0)."""
    return Path(__file__).parent / "bundled" / "penguins.csv"
