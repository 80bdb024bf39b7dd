"""Where a study's rows come from: what all sources share, and the sampling of a network."""

import hashlib
import json
from collections.abc import Hashable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from evo_bn.data.dataset import Dataset
from evo_bn.data.labels import Label
from evo_bn.errors import InputError
from evo_bn.network.formats.files import BUNDLED
from evo_bn.network.network import Network
from evo_bn.network.sampling import MAX_SAMPLE_CELLS, sample_codes
from evo_bn.studies.design import Data, NetworkData

_BLOCK = 1000  # rows drawn from one seed, so that a smaller sample is the start of a larger one
_TRAINING, _TESTING = range(2)  # streams of random numbers


class Split(NamedTuple):
    rows: int
    repeat: int
    fold: int | None = None


class Source:
    """Holds its data, so that a worker needs no file."""

    data: Data
    name: str
    variables: tuple[Hashable, ...]
    digest: str  # of the content
    truth: Network | None = None
    target: Label | None = None

    def splits(self) -> Iterator[Split]:
        raise NotImplementedError

    def datasets(self, split: Split) -> tuple[Dataset, Dataset | None]:
        """The training rows, and the held-out ones."""
        raise NotImplementedError

    def describe(self) -> list[object]:
        """All that decides a cell's outcome, beside its split."""
        unused = {"group", "rows", "repeats", "network", "table"}
        return [self.digest, self.data.model_dump(mode="json", exclude=unused)]

    def _rng(self, *stream: int) -> np.random.Generator:
        return np.random.default_rng([self.data.seed, *stream])


class Sampled(Source):
    data: NetworkData
    truth: Network

    def __init__(self, data: NetworkData, name: str, folder: Path) -> None:
        bundled = name.lower() in BUNDLED and not (folder / name).is_file()
        self.truth = Network.load(BUNDLED[name.lower()] if bundled else find_file(name, folder))
        self.data, self.name, self.target = data, short_name(name), data.target
        self.variables = self.truth.names
        self.digest = hashlib.sha256(json.dumps(self.truth.to_json()).encode()).hexdigest()
        if self.target is not None:
            self.truth.index(self.target)
        if max(*data.rows, data.test_rows) > (most := MAX_SAMPLE_CELLS // len(self.truth.names)):
            raise InputError(f"A sample of {name} can have at most {most:,} rows.")

    def splits(self) -> Iterator[Split]:
        return (Split(rows, repeat + 1) for rows in self.data.rows for repeat in range(self.data.repeats))

    def datasets(self, split: Split) -> tuple[Dataset, Dataset | None]:
        test = self._sample(self.data.test_rows, _TESTING, split.repeat) if self.data.test_rows else None
        return self._sample(split.rows, _TRAINING, split.repeat), test

    def _sample(self, rows: int, *stream: int) -> Dataset:
        starts = range(0, rows, _BLOCK)
        blocks = [sample_codes(self.truth, _BLOCK, self._rng(*stream, start)) for start in starts]
        return Dataset.from_codes(self.truth.names, self.truth.states, np.hstack(blocks)[:, :rows])


def find_file(name: str, folder: Path) -> Path:
    if not (path := folder / Path(name).expanduser()).exists():
        raise InputError(
            f"There is no {name} in {folder}. Give the data's folder with --folder (in Python, folder=). "
            f"The bundled networks are {', '.join(BUNDLED)}."
        )
    return path


def short_name(name: str) -> str:
    return Path(name.removesuffix(".gz")).stem
