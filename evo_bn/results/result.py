"""The result that users hold: a run's findings, and what can be done with them."""

from collections.abc import Hashable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Self

import pandas as pd

from evo_bn.graph.encoding import Names
from evo_bn.graph.knowledge import tier_numbers
from evo_bn.network.causal.effect import effect
from evo_bn.results import folder as result_folder
from evo_bn.results import record
from evo_bn.results.findings import Findings


class Result(Findings):
    """The best network of a run, and how it was found."""

    def effect(
        self, cause: Hashable, outcome: Hashable, values: Sequence[Any] | None = None, level: float = 0.95
    ) -> pd.DataFrame:
        """The change in `outcome` from setting `cause`, with a row for each effect that the class allows.

        A numeric cause rises by 1 and another goes from its first state to each other, unless `values` are
        two to compare.
        """
        tiers = tier_numbers(Names(self.nodes), self.settings.get("tiers") or ())
        return effect(self.network, self.cpdag, tiers, self.moments, (cause, outcome), values, level)

    def importance(self, name: Hashable) -> pd.Series:
        """The bits that each other variable tells about this one, most first."""
        return self.network.importance(name)

    def save(self, folder: str | PathLike[str], overwrite: bool = False) -> list[str]:
        """Write result.json, the CSV files and network.bif, all or none. Returns notes on the files."""
        return result_folder.save(self, Path(folder).expanduser(), overwrite)

    @classmethod
    def load(cls, source: str | PathLike[str]) -> Self:
        """Read a result.json, or the folder that holds it."""
        return record.load(Path(source).expanduser(), cls)
