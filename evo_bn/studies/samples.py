"""Sources that draw their rows: from a given network, or from a random one for each repeat."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from evo_bn.data.dataset import Dataset
from evo_bn.data.limits import check_width
from evo_bn.errors import InputError
from evo_bn.graph.encoding import Arc
from evo_bn.network.network import Network
from evo_bn.network.sampling import MAX_SAMPLE_CELLS, sample_codes
from evo_bn.studies.design import NetworkData, RandomData, SampleData
from evo_bn.studies.fingerprints import digest
from evo_bn.studies.random_networks import LinearNetwork, RandomGraph, dirichlet_network, random_graph
from evo_bn.studies.sources import Coding, RowSource, Split, find_network, short_name

_BLOCK = 1000  # rows drawn from one seed, so that a smaller sample is the start of a larger one
_TRAINING, _TESTING, _GRAPH, _PARAMETERS = range(4)  # streams of random numbers
Sampler = Network | LinearNetwork
Blocks = list[tuple[int, np.random.Generator]]  # the rows that are kept of each


class Drawn(RowSource):
    data: SampleData

    def splits(self) -> Iterator[Split]:
        return (Split(rows, repeat + 1) for rows in self.data.rows for repeat in range(self.data.repeats))

    def datasets(self, split: Split, coding: Coding) -> tuple[Dataset, Dataset | None]:
        sampler = self._sampler(split)
        training = self._blocks(split.rows, _TRAINING, split.repeat)
        testing = self._blocks(self.data.test_rows, _TESTING, split.repeat)
        if (
            isinstance(sampler, Network)
            and not coding.settings
            and "numeric" not in sampler.recipe.kinds.values()
        ):
            return _coded(sampler, training), _coded(sampler, testing) if testing else None
        train = Dataset(_frame(sampler, training), keep=self.variables, **coding.settings)
        return train, train.recipe.apply(_frame(sampler, testing)) if testing else None

    def _sampler(self, split: Split) -> Sampler:
        raise NotImplementedError

    def _blocks(self, rows: int, *stream: int) -> Blocks:
        return [(min(_BLOCK, rows - start), self._rng(*stream, start)) for start in range(0, rows, _BLOCK)]

    def _check_size(self) -> None:
        if max(*self.data.rows, self.data.test_rows) > (most := MAX_SAMPLE_CELLS // len(self.variables)):
            raise InputError(f"A sample of {self.name} can have at most {most:,} rows.")


def _coded(network: Network, blocks: Blocks) -> Dataset:
    """With every state that the network has, whether it was drawn or not."""
    codes = np.hstack([sample_codes(network, _BLOCK, rng)[:, :rows] for rows, rng in blocks])
    return Dataset.from_codes(network.names, network.states, codes)


def _frame(sampler: Sampler, blocks: Blocks) -> pd.DataFrame:
    return pd.concat([sampler.sample(_BLOCK, rng)[:rows] for rows, rng in blocks], ignore_index=True)


class Sampled(Drawn):
    data: NetworkData

    def __init__(self, data: NetworkData, name: str, folder: Path) -> None:
        self._network = Network.load(find_network(name, folder))
        self.data, self.name, self.target = data, short_name(name), data.target
        self.variables, self.digest = self._network.names, digest(self._network.to_json())
        self._check_size()

    def true_arcs(self, split: Split) -> Sequence[Arc]:
        return self._network.arcs

    def true_network(self, split: Split) -> Network | None:
        return self._network if self.data.kl else None

    def causal_order(self, split: Split) -> Sequence[int]:
        return self._network.order

    def _sampler(self, split: Split) -> Sampler:
        return self._network


class Generated(Drawn):
    data: RandomData

    def __init__(self, data: RandomData, shape: str, kind: str, variables: int, degree: float) -> None:
        check_width(variables)
        if degree > variables - 1:
            raise InputError(f"Among {variables} variables, the degree can be at most {variables - 1}.")
        self.data, self.target, self._shape, self._kind, self._degree = data, data.target, shape, kind, degree
        self.name = self.digest = f"{kind} {shape} n={variables} d={degree:g}"
        self.variables = tuple(f"X{number + 1}" for number in range(variables))
        self._check_size()

    def true_arcs(self, split: Split) -> Sequence[Arc]:
        names, parents = self.variables, self._graph(split).parents
        return [(names[parent], name) for name, own in zip(names, parents, strict=True) for parent in own]

    def true_network(self, split: Split) -> Network | None:
        return self._discrete(split) if self.data.kl and self._kind == "discrete" else None

    def causal_order(self, split: Split) -> Sequence[int]:
        return self._graph(split).order

    def _sampler(self, split: Split) -> Sampler:
        if self._kind == "discrete":
            return self._discrete(split)
        rng, count = self._stream(_PARAMETERS, split), len(self.variables)
        labelled = rng.permutation(count) < (count // 2 if self._kind == "mixed" else 0)
        arities = rng.choice(self.data.states, count) * labelled
        return LinearNetwork(self.variables, self._graph(split), arities, rng)

    def _discrete(self, split: Split) -> Network:
        rng = self._stream(_PARAMETERS, split)
        arities = rng.choice(self.data.states, len(self.variables))
        return dirichlet_network(self.variables, self._graph(split), arities, rng)

    def _graph(self, split: Split) -> RandomGraph:
        return random_graph(self._shape, len(self.variables), self._degree, self._stream(_GRAPH, split))

    def _stream(self, purpose: int, split: Split) -> np.random.Generator:
        """Each setting has networks of its own, so that tests over settings compare independent ones."""
        return self._rng(purpose, split.repeat, *self.name.encode())
