"""In a checkout, `evo_bn.operators` is the folder at its top. A wheel has that folder instead."""

from pathlib import Path

__path__ = [str(Path(__file__).parents[1] / "operators")]
