"""Where a study's rows come from: what all sources share."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evo_bn.data.dataset import Dataset
from evo_bn.data.labels import Label
from evo_bn.errors import InputError
from evo_bn.graph.encoding import Arc
from evo_bn.network.formats.files import BUNDLED
from evo_bn.network.network import Network
from evo_bn.studies.design import Data

# The preparation in which arms may differ. Other settings would change the rows that are judged.
CODING = ("bins", "binning", "categorical", "ordinal", "numeric", "discrete")


@dataclass(frozen=True)
class Coding:
    """An arm's own way to prepare the columns."""

    settings: dict[str, Any] = field(default_factory=dict, hash=False)


class Split(NamedTuple):
    rows: int
    repeat: int
    fold: int | None = None


class RowSource:
    """Holds its data, so that a worker needs no file."""

    data: Data
    name: str
    variables: tuple[Hashable, ...]
    digest: str  # of the content
    target: Label | None = None

    def splits(self) -> Iterator[Split]:
        raise NotImplementedError

    def datasets(self, split: Split, coding: Coding) -> tuple[Dataset, Dataset | None]:
        """The training rows, and the held-out ones."""
        raise NotImplementedError

    def true_arcs(self, split: Split) -> Sequence[Arc] | None:
        return None

    def true_network(self, split: Split) -> Network | None:
        """For KL divergences, where they are wanted."""
        return None

    def causal_order(self, split: Split) -> Sequence[int]:
        raise NotImplementedError

    def describe(self) -> list[object]:
        """All that decides a cell's outcome, beside its split."""
        unused = {"group", "rows", "repeats", "network", "table", "random", "kind", "variables", "degree"}
        return [self.digest, self.data.model_dump(mode="json", exclude=unused)]

    def _rng(self, *stream: int) -> np.random.Generator:
        return np.random.default_rng([self.data.seed, *stream])


def find_file(name: str, folder: Path) -> Path:
    if not (path := folder / Path(name).expanduser()).exists():
        raise InputError(
            f"There is no {name} in {folder}. Give the data's folder with --folder (in Python, folder=). "
            f"The bundled networks are {', '.join(BUNDLED)}."
        )
    return path


def find_network(name: str, folder: Path) -> Path:
    bundled = name.lower() in BUNDLED and not (folder / name).is_file()
    return BUNDLED[name.lower()] if bundled else find_file(name, folder)


def short_name(name: str) -> str:
    return Path(name.removesuffix(".gz")).stem
