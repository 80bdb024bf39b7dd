"""What a cross-validation shows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from evo_bn.errors import InputError
from evo_bn.studies.output.comparisons import by_column
from evo_bn.studies.output.statistics import differences, interval
from evo_bn.studies.output.wording import shown

_PREDICTIVE = ("log_likelihood", "accuracy", "rmse")
_DIFFERENCE = ["difference", "low", "high"]
_GAIN_ENDS = ["gain_low", "gain_high"]


@dataclass(frozen=True, repr=False)
class Validation:
    summary: pd.DataFrame  # a row per model, the best first
    comparisons: pd.DataFrame  # a row per measure and ordered pair of models
    folds: pd.DataFrame  # a row per fold and model
    notes: tuple[str, ...]

    @property
    def best(self) -> str:
        """The model with the highest held-out log-likelihood."""
        return str(self.summary.index[0])

    def __repr__(self) -> str:
        return "\n".join([self._table().to_string(), "", *self._findings()])

    def _table(self) -> pd.DataFrame:
        def ranged(mean: float, low: float, high: float) -> str:
            return f"{mean:+z.3f} ({low:+z.3f} to {high:+z.3f})" if pd.notna(mean) else ""

        rows = self.summary
        columns = {
            "log-likelihood": rows["log_likelihood"].map("{:.3f}".format),
            "gain over no arcs": list(
                map(ranged, rows["gain"], rows["gain_low"], rows["gain_high"], strict=True)
            ),
            "against the best": ["", *map(ranged, *(rows[name][1:] for name in _DIFFERENCE), strict=True)],
            "edges": rows["edges"].map("{:.1f}".format),
        }
        table = pd.DataFrame(
            columns | {name: rows[name].map(shown) for name in _PREDICTIVE[1:] if name in rows}
        )
        return table.drop(columns=["against the best"] * (len(rows) == 1)).rename_axis(None)

    def _findings(self) -> Iterator[str]:
        yield "Log-likelihoods are in nats per held-out row, with 95% intervals paired by fold."
        others = self.summary[1:]
        for names, sentence in (
            (others.index[others["high"] < 0], f"{self.best!r} predicts better than"),
            (others.index[others["high"] >= 0], f"These rows cannot tell {self.best!r} from"),
        ):
            if len(names):
                yield f"{sentence} {', '.join(map(repr, names))}."
        if not self.summary["gain_low"].iloc[0] > 0:
            yield "No model is clearly better than taking the columns as independent."


def summed_up(rows: list[dict[str, Any]], notes: Sequence[str]) -> Validation:
    results = pd.DataFrame(rows).rename(columns={"arm": "model"})
    results = results.set_index(["repeat", "fold", "model"])
    remarks = [f"{model}: {note}" for (*_, model), note in results.get("note", pd.Series()).dropna().items()]
    if "gain" not in results:
        raise InputError(f"No model could be judged. {remarks[0]}")
    measures = [name for name in _PREDICTIVE if name in results]
    by_model = {name: by_column(results[name], "model") for name in (*measures, "gain", "edges")}
    folds = int(results.index.unique("fold").max())
    comparisons = pd.DataFrame(
        [(name, *row) for name in measures for row in _differences(by_model[name], folds)],
        columns=["measure", "model", "other", *_DIFFERENCE],
    )
    summary = pd.DataFrame({name: own.mean(skipna=False) for name, own in by_model.items()})
    summary[_GAIN_ENDS] = [interval(own.to_numpy(), folds) for _, own in by_model["gain"].items()]
    summary = summary.sort_values("log_likelihood", ascending=False, kind="stable")
    behind = comparisons[comparisons["other"] == summary.index[0]].query("measure == 'log_likelihood'")
    summary = summary.join(behind.set_index("model")[_DIFFERENCE])
    order = ["log_likelihood", *_DIFFERENCE, "gain", *_GAIN_ENDS, *measures[1:], "edges"]
    return Validation(
        summary[order],
        comparisons.query("model != other").reset_index(drop=True),
        results[list(by_model)].reset_index(),
        tuple(dict.fromkeys([*notes, *remarks])),
    )


def _differences(values: pd.DataFrame, folds: int) -> Iterator[tuple[Any, ...]]:
    for model, own in values.items():
        for other, theirs in values.items():
            if len(lead := differences(own.to_numpy(), theirs.to_numpy())) == len(values):
                yield model, other, lead.mean(), *interval(lead, folds)
