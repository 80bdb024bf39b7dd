"""Cross-validating settings and fixed graphs on one table: a study that needs no file and no folder."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from evo_bn.data.dataset import Dataset
from evo_bn.data.labels import Label, listed
from evo_bn.data.read.source import read_columns
from evo_bn.data.read.table import Source
from evo_bn.errors import InputError
from evo_bn.graph.cpdag import Cpdag
from evo_bn.operators.core.problem import Problem
from evo_bn.pipeline import as_dataset, split_settings
from evo_bn.results.graph_files import Graph, read_graph
from evo_bn.results.result import Result
from evo_bn.search.algorithm import Algorithm, Found, Map
from evo_bn.search.monitor import Monitor
from evo_bn.search.settings import Run
from evo_bn.studies.arms import Arm
from evo_bn.studies.cells import Cell, check_fit
from evo_bn.studies.design import MAX_CELLS, TableData
from evo_bn.studies.folds import Folded
from evo_bn.studies.output.validation import Validation, summed_up
from evo_bn.studies.overlay import Given
from evo_bn.studies.runner import run_cells
from evo_bn.studies.sources import CODING, Coding
from evo_bn.uncertainty.bootstrap import Progress

_AS_IN_LEARN: Given = {"table": "", "order": "file", "supervised": False, "fitting": {}}
_FOR_ALL = ("seed", "jobs", "backend")


class FixedGraph(Algorithm):
    """The required arcs, and no others."""

    def search(self, problem: Problem, monitor: Monitor, rng: np.random.Generator, map: Map) -> Found:
        monitor.record(problem.scorer.total(problem.constraints.required))
        return Found(problem.constraints.required)


def validate(
    data: Dataset | Source,
    models: Mapping[str, Any] | None = None,
    *,
    folds: int = 10,
    repeats: int = 1,
    target: Label | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Validation:
    """Compare models by how well they predict rows that they were not learned from.

    Each of `models` is a dict of settings for `learn`, or a fixed DAG: a networkx graph, pairs of names, a
    network, a result or a file. `settings` hold for all. With a `target`, its prediction is measured too.
    """
    if not isinstance(models := {"default": {}} if models is None else models, Mapping) or not models:
        raise InputError('Give the models by name, as in {"default": {}, "expert": dag}.')
    run, preparation = split_settings(settings)
    splitting: Given = {"folds": folds, "repeats": repeats, "target": target, "seed": run.seed}
    splitting |= {"preparation": preparation}
    design = TableData(**_AS_IN_LEARN | splitting)
    if folds < 2 or folds * repeats * len(models) > MAX_CELLS:
        raise InputError(f"Validation needs at least 2 folds, and can make at most {MAX_CELLS:,} runs.")
    table = (
        as_dataset(data, preparation) if isinstance(data, Dataset) else read_columns(data, design.preparation)
    )
    source, notes = Folded(design, "the table", table), list[str]()
    shared = {name: value for name, value in settings.items() if name not in preparation}
    arms = [_arm(str(name), model, shared, source, notes) for name, model in models.items()]
    for arm in arms:
        check_fit(arm, source)
    cells = [
        Cell(source, split, run.seed, arm, f"{split} {arm.name}", timed=False)
        for split in source.splits()
        for arm in arms
    ]
    outcomes, _ = run_cells(cells, None, run.jobs, run.backend, progress)
    for cell, outcome in zip(cells, outcomes, strict=True):
        if error := outcome["row"].get("error"):
            raise InputError(f"The model {cell.arm.name!r} failed on fold {cell.split.fold}. {error}")
    rows = [outcome["labels"] | outcome["row"] for outcome in outcomes]
    return summed_up(rows, [*source.whole.notes, *notes])


def is_a_models_own(setting: str) -> bool:
    """Whether it says how to search, as against what the table is and which workers to use."""
    return setting in Run.model_fields and setting not in _FOR_ALL


def _arm(name: str, model: Any, shared: dict[str, Any], source: Folded, notes: list[str]) -> Arm:
    if not isinstance(model, Mapping):
        graph = _graph(name, model)
        if graph.result:
            notes.append(
                f"{name}: a learned graph. If it was learned from these rows, its figures flatter it."
            )
        return Arm(name, {}, _fixed(source.arcs_of(graph, name), source.whole.complete))
    run, preparation = split_settings(shared | dict(model))
    if common := [key for key in model if key in _FOR_ALL or (key in preparation and key not in CODING)]:
        raise InputError(f"All models must share {listed(common)}. Give it to validate, not to {name!r}.")
    if preparation and source.is_prepared:
        raise InputError(f"A Dataset is prepared already. For {name!r}, give validate the table itself.")
    return Arm(name, {}, run, Coding(preparation))


def _fixed(arcs: Iterable[Any], complete: bool = False) -> Run:
    """Its score matters only for drawing missing cells, and the default one takes long to prepare."""
    settings: Given = {"algorithm": FixedGraph(), "required": arcs}
    settings |= {"score": "bic"} if complete else {}
    return Run(**settings)


def _graph(name: str, model: Any) -> Graph:
    if isinstance(model, str | os.PathLike):
        return read_graph(os.fspath(model))
    if isinstance(model, Result):
        return Graph(model.nodes, model.arcs, model)
    if isinstance(model, Cpdag) or not getattr(model, "is_directed", lambda: True)():
        raise InputError(f"The graph {name!r} has edges without a direction. Give a DAG.")
    with suppress(InputError):
        arcs = list(model.edges()) if hasattr(model, "is_directed") else getattr(model, "arcs", model)
        if isinstance(arcs, Iterable):
            return Graph(None, _fixed(arcs).required)
    raise InputError(f"The model {name!r} must be a dict of settings, or a DAG.")
