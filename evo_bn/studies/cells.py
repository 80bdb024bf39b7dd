"""A study as a list of cells: one arm, on one split of one source, with one seed."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, product
from pathlib import Path
from typing import Any

from evo_bn.errors import InputError, unknown
from evo_bn.graph.encoding import Names
from evo_bn.results.measures import OwnMeasure
from evo_bn.scores.base import Score
from evo_bn.studies.arms import Arm
from evo_bn.studies.classifying import Classifier
from evo_bn.studies.design import MAX_CELLS, NetworkData, RandomData, Study, TableData
from evo_bn.studies.fingerprints import described, digest, product_digest
from evo_bn.studies.folds import Folded
from evo_bn.studies.samples import Generated, Sampled
from evo_bn.studies.sources import RowSource, Split


@dataclass(frozen=True, eq=False)
class Cell:
    source: RowSource
    split: Split
    seed: int
    arm: Arm
    key: str  # changes with anything that could change the outcome
    judges: dict[str, Score] = field(default_factory=dict)  # the scores that also rate this cell's network
    measures: dict[str, OwnMeasure] = field(default_factory=dict)
    timed: bool = True

    @property
    def labels(self) -> dict[str, Any]:
        setting = {"group": self.source.data.group, "data": self.source.name}
        return setting | self.split._asdict() | {"seed": self.seed} | self.arm.labels | {"cell": self.key}


def cells_of(study: Study, arms: list[Arm], folder: Path) -> list[Cell]:
    """The cells that share a table come together, so that a worker makes it once."""
    by_name = {arm.name: arm for arm in arms}
    for name in set(study.judges) - by_name.keys():
        raise unknown("judge", name, by_name)
    panel = {name: by_name[name].run.score for name in study.judges}
    judges = [panel if arm.name in panel else {} for arm in arms]
    measures = {own.name: own for own in study.measures}
    code = digest(product_digest(), described({name: own.function for name, own in measures.items()}))
    keys = [
        digest(code, described([arm.run, arm.coding.settings, own]))
        for arm, own in zip(arms, judges, strict=True)
    ]
    return [
        Cell(source, split, seed, arm, digest(key, data, split, seed), own, measures)
        for source, splits in _sources(study, arms, folder)
        for data in [digest(source.describe())]
        for split in splits
        for seed in study.seed_list
        for arm, own, key in zip(arms, judges, keys, strict=True)
    ]


def _sources(study: Study, arms: list[Arm], folder: Path) -> list[tuple[RowSource, list[Split]]]:
    room, found = MAX_CELLS // len(arms) // len(study.seed_list), []
    for source in _load(study, folder):
        for arm in arms:
            check_fit(arm, source)
        splits = list(islice(source.splits(), room + 1))
        if (room := room - len(splits)) < 0:
            raise InputError(f"The study has more than {MAX_CELLS:,} cells, which is the limit.")
        found.append((source, splits))
    settings = Counter(
        (source.data.group, source.name, split) for source, splits in found for split in splits
    )
    (_, name, split), count = settings.most_common(1)[0]
    if count > 1:
        raise InputError(f"{name} is listed twice with {split.rows:,} rows. Give each its own `group`.")
    return found


def check_fit(arm: Arm, source: RowSource) -> None:
    run = arm.run
    if source.target is not None:
        Names(source.variables).index(source.target)
    if source.target is None and isinstance(run.algorithm, Classifier):
        raise InputError(f"The classifier needs a `target` in the [[data]] block of {source.name}.")
    if run.required or run.forbidden or run.tiers or run.forbid_within:
        run.constraints(Names(source.variables))


def _load(study: Study, folder: Path) -> Iterator[RowSource]:
    for data in study.data_blocks:
        if isinstance(data, NetworkData):
            yield from (Sampled(data, name, folder) for name in data.network)
        elif isinstance(data, TableData):
            yield from (Folded.read(data, name, folder) for name in data.table)
        elif isinstance(data, RandomData):
            choices = product(data.random, data.kind, data.variables, data.degree)
            yield from (Generated(data, *chosen) for chosen in choices)
