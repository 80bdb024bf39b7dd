"""A researcher's own measures of a result, which a study can name."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Annotated, Any, Literal

import numpy as np
lazy import networkx

from evo_bn.data.dataset import Dataset
from evo_bn.errors import InputError
from evo_bn.registry import Registry
from evo_bn.results.result import Result
from evo_bn.settings import Settings


@dataclass(frozen=True)
class Trial:
    """What a measure is given: one search of a study, with its data."""

    result: Result
    truth: networkx.DiGraph | None
    train: Dataset
    test: Dataset | None  # the held-out rows


class OwnMeasure(Settings):
    function: Callable[[Trial], Any]
    better: Literal["higher", "lower"] | None = None  # without it, arms are not ranked

    @property
    def name(self) -> str:
        return OWN_MEASURES.name_of(self)

    def of(self, trial: Trial) -> float | None:
        """None where the measure does not apply."""
        value = self.function(trial)
        if value is not None and not isinstance(value, Real | np.bool_):
            raise InputError(f"The measure {self.name!r} must return a number or None, not {value!r:.60}.")
        return None if value is None or math.isnan(value) else float(value)


OWN_MEASURES = Registry("measure", OwnMeasure, {}, OwnMeasure)
AnyMeasure = Annotated[OwnMeasure, OWN_MEASURES]
