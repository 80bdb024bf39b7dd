"""What a score is, and how to write one in Python."""

from collections.abc import Callable, Hashable, Sequence
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field

from evo_bn.data.dataset import Dataset
from evo_bn.scores.counted.families import Family
from evo_bn.scores.counted.source import CountSource
from evo_bn.scores.counted.state import IN_PYTHON, NOTHING, Formula, Inflation
from evo_bn.scores.engine.prior import Prior, log_odds
from evo_bn.scores.engine.source import ScoreSource
from evo_bn.settings import Settings
lazy from evo_bn.scores.intervened import Intervened

Probability = Annotated[float, Field(gt=0, lt=1)]
Finite = Annotated[float, Field(allow_inf_nan=False)]


class Score(Settings):
    """A decomposable score. To add one, subclass this and write `local`; fields are its settings.

    The three settings here are a structure prior, in the score's own units.
    """

    arc_penalty: Finite = 0.0
    parameter_penalty: Finite = 0.0
    # (from, to, probability) triples; an arc not listed has probability ½.
    arc_probabilities: tuple[tuple[str | int, str | int, Probability], ...] = ()

    # Whether all DAGs of an equivalence class have one score.
    equivalent: ClassVar[bool] = False
    # Built-in scores name parts of the compiled formula instead of writing `local`.
    fit: ClassVar[int] = IN_PYTHON
    penalty: ClassVar[int] = NOTHING

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        # A subclass of a compiled score that writes `local` means it to replace the formula.
        if "local" in vars(cls) and "fit" not in vars(cls) and cls.fit != IN_PYTHON:
            cls.fit, cls.penalty, cls.equivalent = IN_PYTHON, NOTHING, vars(cls).get("equivalent", False)

    def local(self, family: Family) -> float:
        """The score of one family; higher is better."""
        raise NotImplementedError(f"{type(self).__name__} must define local(self, family)")

    def on(self, dataset: Dataset) -> ScoreSource:
        """This score's local scores on a complete table."""
        if dataset.intervened is None or dataset.intervened.max() < 0:
            return self.source_for(dataset)
        return Intervened(dataset, self.source_for)

    def evidence(self, dataset: Dataset) -> Dataset:
        """The rows that count. Cells may be missing."""
        return dataset

    def source_for(self, dataset: Dataset) -> ScoreSource:
        """`on`, for a table without experiments."""
        prior, inflation = self.structure_prior(dataset.names), Inflation.none(dataset.arities)
        formula = Formula(self.fit, self.penalty, self.prior_rows(), prior, inflation)
        return CountSource(dataset, formula, self.cost, self.local, self.is_equivalent())

    def structure_prior(self, names: Sequence[Hashable]) -> Prior:
        return Prior(self.arc_penalty, self.parameter_penalty, log_odds(names, self.arc_probabilities))

    def cost(self, amount: float, rows: float, variables: int) -> float:
        """For a compiled penalty: the charge for a table of this size, or a test with this much freedom."""
        return 0.0

    def prior_rows(self) -> float:
        """For a compiled Dirichlet fit: the imagined rows, in all or in each cell."""
        return 0.0

    def for_part(self, names: Sequence[Hashable], level: float | None, share: float = 1.0) -> Self:
        """The score for these columns and a random share of the rows of a table whose source has `level`."""
        kept = set(map(str, names))
        arcs = tuple(arc for arc in self.arc_probabilities if {str(arc[0]), str(arc[1])} <= kept)
        return self.model_copy(update={"arc_probabilities": arcs})

    def is_equivalent(self) -> bool:
        """`equivalent`, unless the prior tells the directions of an edge apart."""
        listed = set(self.arc_probabilities)
        return self.equivalent and all((to, start, p) in listed or p == 0.5 for start, to, p in listed)


class FunctionScore(Score):
    """A score given as a function of a `Family`."""

    function: Callable[[Family], float]

    def local(self, family: Family) -> float:
        return self.function(family)
