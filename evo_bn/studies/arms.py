"""From the [[arms]] of a study file to the runs that it compares."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import product
from typing import Any, Literal

from pydantic import Field

from evo_bn.data.prepare.settings import Preparation
from evo_bn.errors import InputError, unknown
from evo_bn.operators.registry import OPERATORS
from evo_bn.registry import Registry
from evo_bn.scores.registry import SCORES
from evo_bn.search.algorithm import ALGORITHMS
from evo_bn.search.settings import Run
from evo_bn.settings import Settings
from evo_bn.studies.classifying import Classifier
from evo_bn.studies.columns import FIXED, MEASURES, Measure, Plan
from evo_bn.studies.design import Several, Study
from evo_bn.studies.overlay import Given, overlaid
from evo_bn.studies.sources import CODING, Coding

MAX_ARMS = 1000
_PARTS = ("algorithm", "score")
_NOT_FOR_ARMS = ("seed", "jobs", "backend")
Axis = list[tuple[str, Given]]  # each choice's label and settings


@dataclass(frozen=True, eq=False)
class Arm:
    name: str
    choices: dict[str, str]  # by axis
    run: Run
    coding: Coding = field(default_factory=Coding)
    full: str | None = None  # the arm of which this is an ablation

    @property
    def labels(self) -> dict[str, str]:
        algorithm = ALGORITHMS.name_of(self.run.algorithm).lower()
        return self.choices | {
            "arm": self.name,
            "algorithm": algorithm,
            "scored_by": _unusual(SCORES, self.run.score) + f" {_label('', self.coding.settings)}".rstrip(),
        }


class Ablation(Settings):
    leave_out: Literal["each"] | Several[str] = ()
    add: Several[str] = ()
    sets: dict[str, list[Any]] = Field(default_factory=dict)

    def axis(self, operators: dict[str, Any]) -> Axis:
        leave_out = list(operators) if self.leave_out == "each" else self.leave_out
        sets = {"full": list(operators.values())} if leave_out or self.add or not self.sets else {}
        for name in leave_out:
            if name.lower() not in operators:
                raise unknown("operator of this arm", name, operators)
            sets[f"without {name}"] = [kept for other, kept in operators.items() if other != name.lower()]
        sets |= {f"with {name}": [*operators.values(), OPERATORS.make(name)] for name in self.add}
        return [(label, {"algorithm": {"operators": chosen}}) for label, chosen in (sets | self.sets).items()]


class Grid(Settings):
    """The keys of an [[arms]] block that are no settings of a run."""

    name: str | None = None
    vary: Given = Field(default_factory=dict)
    variants: dict[str, dict[str, Given]] = Field(default_factory=dict)
    ablate: Ablation | None = None


def arms_of(study: Study) -> list[Arm]:
    arms = [arm for block in study.arms for arm in _expand(overlaid(study.every_arm, block))]
    _check_count(len(arms))
    name, count = Counter(arm.name for arm in arms).most_common(1)[0]
    if count > 1:
        raise InputError(f"{count} arms are called {name!r}. Give each [[arms]] block its own `name`.")
    return arms


def plan_of(study: Study, arms: list[Arm]) -> Plan:
    columns = dict.fromkeys(column for arm in arms for column in arm.labels)
    names = [arm.name for arm in arms]
    for column in set(study.compare_within) - set(columns):
        raise unknown("column to compare within", column, columns)
    if study.against not in (None, *names):
        raise unknown("arm to test against", study.against, names)
    measures = dict(MEASURES)
    for own in study.measures:
        if own.name in {*FIXED, *columns, *measures}:
            raise InputError(f"The measure {own.name!r} needs another name: the results have such a column.")
        measures[own.name] = Measure(own.name, {"higher": 1, "lower": -1, None: 0}[own.better])
    fulls = {arm.name: arm.full if study.against is None else study.against for arm in arms}
    against = {arm: full for arm, full in fulls.items() if full and full != arm}
    return Plan(measures, study.compare_within, against)


def _expand(block: Given) -> Iterator[Arm]:
    for key in block:
        if key not in (known := [*Grid.model_fields, *Run.model_fields, *CODING]):
            raise unknown("setting of an arm", key, known)
    grid = Grid(**{key: value for key, value in block.items() if key in Grid.model_fields})
    listed = {key: block[key] for key in _PARTS if isinstance(block.get(key), list)}
    base = {key: value for key, value in block.items() if key not in Grid.model_fields and key not in listed}
    axes = _axes(grid, listed)
    for chosen in product(*axes.values()):
        choices = dict(zip(axes, (label for label, _ in chosen), strict=True))
        settings = reduce(overlaid, (top for _, top in chosen), base)
        if not grid.ablate:
            yield _arm(grid.name, choices, settings)
            continue
        algorithm = _run(settings).algorithm
        if not hasattr(algorithm, "named_operators"):
            raise InputError(f"{ALGORITHMS.name_of(algorithm)!r} has no operators to ablate.")
        arms = {
            label: _arm(grid.name, choices | {"operators": label}, overlaid(settings, top))
            for label, top in grid.ablate.axis(algorithm.named_operators())
        }
        full = arms.get("full")
        for arm in arms.values():
            yield replace(arm, full=full.name) if full and arm is not full else arm


def _axes(grid: Grid, listed: Given) -> dict[str, Axis]:
    axes = dict(_varied(listed)) | dict(_varied(grid.vary))
    for name, choices in grid.variants.items():
        if name in axes or name in FIXED - {*_PARTS}:
            raise InputError(f"The variants {name!r} need another name: the results have such a column.")
        axes[name] = list(choices.items())
    for name, axis in axes.items():
        if not axis:
            raise InputError(f"There is nothing to choose from for {name!r}.")
    _check_count(math.prod(map(len, axes.values())))
    return axes


def _varied(vary: Given, above: tuple[str, ...] = ()) -> Iterator[tuple[str, Axis]]:
    for key, values in vary.items():
        path = (*above, *key.split("."))
        if isinstance(values, dict):
            yield from _varied(values, path)
        elif isinstance(values, list):
            yield ".".join(path), [(_label(path[-1], value), _nested(path, value)) for value in values]
        else:
            raise InputError(f"vary.{'.'.join(path)} must be a list of values, not {values!r}.")


def _nested(path: tuple[str, ...], value: Any) -> Given:
    return {path[0]: _nested(path[1:], value) if path[1:] else value}


def _label(key: str, value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(str(item) if name == "name" else f"{name}={item}" for name, item in value.items())
    return value if isinstance(value, str) else f"{key}={value}"


def _unusual(registry: Registry[Any], part: Settings) -> str:
    """A part's name, with the settings that are not its defaults."""
    changed = part.model_dump(mode="json", exclude={"function"}, exclude_defaults=True, fallback=repr)
    return _label("", {"name": registry.name_of(part)} | changed)


def _arm(name: str | None, choices: dict[str, str], settings: Given) -> Arm:
    coding = Coding({key: value for key, value in settings.items() if key in CODING})
    try:
        run = _run(settings)
        Preparation(**coding.settings)  # refuses bad values before any cell runs
    except InputError as error:
        where = ", ".join(filter(None, [name, *choices.values()]))
        raise InputError(f"In the arm {where!r}: {error}" if where else str(error)) from None
    if name is None and "algorithm" not in choices:
        name = ALGORITHMS.name_of(run.algorithm).lower()
    columns = {axis: label for axis, label in choices.items() if axis not in _PARTS}
    return Arm(", ".join(filter(None, [name, *choices.values()])), columns, run, coding)


def _run(settings: Given) -> Run:
    for key in settings.keys() & _NOT_FOR_ARMS:
        raise InputError(f"An arm cannot set {key!r}. Seeds are the study's, and workers the command's.")
    parts = {key: overlaid({"name": Run.model_fields[key].default}, settings.get(key, {})) for key in _PARTS}
    algorithm = overlaid({}, parts["algorithm"])
    if isinstance(algorithm, dict) and str(algorithm["name"]).lower() == "classifier":
        parts["algorithm"] = Classifier(**{key: value for key, value in algorithm.items() if key != "name"})
    return Run(**{key: value for key, value in settings.items() if key not in CODING} | parts, jobs=1)


def _check_count(arms: int) -> None:
    if arms > MAX_ARMS:
        raise InputError(f"The study has {arms:,} arms; the limit is {MAX_ARMS:,}.")
