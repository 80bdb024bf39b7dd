"""The result that users hold: a run's findings, and what can be done with them."""

from os import PathLike
from pathlib import Path
from typing import Self

from evo_bn.results import folder as result_folder
from evo_bn.results import record
from evo_bn.results.findings import Findings


class Result(Findings):
    """The best network of a run, and how it was found."""

    def save(self, folder: str | PathLike[str], overwrite: bool = False) -> list[str]:
        """Write result.json, the CSV files and network.bif, all or none. Returns notes on the files."""
        return result_folder.save(self, Path(folder).expanduser(), overwrite)

    @classmethod
    def load(cls, source: str | PathLike[str]) -> Self:
        """Read a result.json, or the folder that holds it."""
        return record.load(Path(source).expanduser(), cls)
