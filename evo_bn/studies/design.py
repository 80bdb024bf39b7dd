"""What a study file says."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, StrictInt, model_validator

from evo_bn.data.prepare.settings import Preparation
from evo_bn.data.read.charset import decoded
from evo_bn.errors import InputError
from evo_bn.network.fitting import Fitting
from evo_bn.results.measures import AnyMeasure
from evo_bn.settings import Settings
from evo_bn.studies.overlay import Given, overlaid
from evo_bn.versions import check_format

FORMAT = 1
MAX_CELLS = 1_000_000


def _distinct(items: tuple[Any, ...]) -> tuple[Any, ...]:
    if len(set(items)) < len(items):
        raise ValueError("it lists an item twice")
    return items


def _listed(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


Item = TypeVar("Item")
# One item stands for a list of one.
Several = Annotated[tuple[Item, ...], BeforeValidator(_listed), AfterValidator(_distinct)]
OneOrMore = Annotated[Several[Item], Field(min_length=1)]
TomlBlocks = Annotated[list[Given], BeforeValidator(_listed), Field(min_length=1)]
Whole = Annotated[StrictInt, Field(ge=0)]
Count = Annotated[StrictInt, Field(ge=1)]


class Data(Settings):
    group: str = ""  # groups are summed up apart from each other
    rows: Several[Count] = ()
    repeats: Count = 1
    seed: Whole = 1
    order: Literal["shuffled", "file", "causal"] = "shuffled"  # of the columns
    target: str | int | None = None
    fitting: Fitting | None = None  # Laplace's rule, unless the table has numbers


class SampleData(Data):
    rows: OneOrMore[Count]
    test_rows: Whole = 1000
    kl: bool = True


class NetworkData(SampleData):
    network: OneOrMore[str]


class RandomData(SampleData):
    random: OneOrMore[Literal["erdos_renyi", "scale_free"]]
    kind: OneOrMore[Literal["discrete", "gaussian", "mixed"]] = ("discrete",)
    variables: OneOrMore[Annotated[StrictInt, Field(ge=2)]]
    degree: OneOrMore[Annotated[float, Field(ge=0)]] = (2,)
    states: OneOrMore[Annotated[StrictInt, Field(ge=2, le=100)]] = (2, 3, 4)
    kl: bool = False  # Exact inference in a random graph soon outgrows the search.


class TableData(Data):
    table: OneOrMore[str]
    truth: str | None = None
    folds: Count = 10  # With 1, no rows are held out.
    prepare_on: Literal["training", "whole"] = "training"  # the rows that give the cuts and the states
    preparation: Annotated[Preparation, Field(default={})]
    supervised: bool = True  # whether a target is a class, by which the numbers are cut

    @model_validator(mode="after")
    def _has_no_causal_order(self) -> Self:
        if self.order == "causal":
            raise InputError("Only a network's columns have a causal order.")
        return self


_BLOCKS: dict[str, type[Data]] = {"network": NetworkData, "table": TableData, "random": RandomData}


def _data_blocks(block: Given) -> list[Data]:
    """A list of column orders, or of ways to prepare, gives a group for each."""
    if len(sources := block.keys() & _BLOCKS) != 1:
        raise InputError("Each [[data]] block needs either `network` or `table` or `random`.")
    for key, label in (("order", "{} order"), ("prepare_on", "prepared on {}")):
        if isinstance(ways := block.get(key), list) and ways:
            groups = {f"{block.get('group', '')} {label.format(way)}".strip(): way for way in ways}
            blocks = [block | {key: way, "group": group} for group, way in groups.items()]
            return [data for each in blocks for data in _data_blocks(each)]
    unsplit: Given = {"folds": 1} if "truth" in block and "target" not in block else {}
    return [_BLOCKS[sources.pop()](**unsplit | block)]


class Study(Settings):
    format: Literal[1] = 1
    title: str = "Study"
    folder: str = "."  # of the data, from the study file's own
    data: TomlBlocks
    every_data: Given = Field(default_factory=dict)
    arms: TomlBlocks
    every_arm: Given = Field(default_factory=dict)
    seeds: Annotated[Count, Field(le=MAX_CELLS)] | OneOrMore[Whole] = 1
    compare_within: Several[str] = ()  # columns in which two arms must agree to be compared
    against: str | None = None  # the arm that every other is tested against, and no other
    measures: Several[AnyMeasure] = ()
    judges: Several[str] = ()  # arms whose scores rank each other's networks
    quick: Given = Field(default_factory=dict)

    @property
    def data_blocks(self) -> list[Data]:
        return [data for block in self.data for data in _data_blocks(overlaid(self.every_data, block))]

    @property
    def seed_list(self) -> tuple[int, ...]:
        return tuple(range(1, self.seeds + 1)) if isinstance(self.seeds, int) else self.seeds


def read_study(path: Path, quick: bool = False) -> Study:
    given = read_toml(path)
    check_format(given.get("format", FORMAT), FORMAT, str(path))
    study = Study(**given)
    if not quick:
        return study
    once = {"seeds": 1, "data": {"repeats": 1}, "every_data": {"repeats": 1}}
    return Study(**overlaid(overlaid(given, once), study.quick))


def read_toml(path: Path) -> Given:
    try:
        return tomllib.loads(decoded(path.read_bytes()))
    except (OSError, ValueError, RecursionError) as error:
        cause = str(getattr(error, "strerror", error)).rstrip(".")
        raise InputError(f"Cannot read {path}: {cause}.") from None
