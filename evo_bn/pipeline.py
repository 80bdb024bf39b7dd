"""From checked settings and a prepared table to a result."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from evo_bn.data.dataset import Dataset
from evo_bn.data.prepare.settings import Preparation
from evo_bn.data.read.table import Source
from evo_bn.errors import InputError, unknown
from evo_bn.graph.cpdag import Cpdag
from evo_bn.operators.core.problem import Problem
from evo_bn.results.result import Result
from evo_bn.search.algorithm import Found
from evo_bn.search.callbacks import CALLBACKS
from evo_bn.search.checkpoint import Checkpoint
from evo_bn.search.launch import pattern_of, search
from evo_bn.search.monitor import INTERRUPTED, Monitor
from evo_bn.search.settings import Run
from evo_bn.uncertainty.bootstrap import Progress, bootstrap, describe


def heading(run: Run, preparation: dict[str, Any], data: Dataset | Source | None) -> dict[str, Any]:
    """What a checkpoint says about its run."""
    return {
        "settings": run.describe(),
        "preparation": Preparation(**preparation).model_dump(mode="json", exclude_unset=True),
        "source": str(Path(data).expanduser().absolute()) if isinstance(data, str | os.PathLike) else None,
    }


def carry_out(
    run: Run,
    dataset: Dataset,
    preparation: dict[str, Any],
    callbacks: Sequence[Any] = (),
    progress: Progress | None = None,
    checkpoint: Checkpoint | None = None,
) -> Result:
    """`learn`, with its settings checked and its table prepared."""
    monitor = run.monitor()
    monitor.callbacks = [given if callable(given) else CALLBACKS.make(given) for given in callbacks]
    monitor.checkpoint = checkpoint
    problem, found = _search(run, dataset, monitor, np.random.default_rng(run.seed))
    names, scorer = problem.names, problem.scorer
    result = Result(
        dataset=problem.dataset,
        arcs=names.arcs(found.dag),
        score=scorer.total(found.dag),
        cpdag=Cpdag.from_pdag(names, pattern_of(problem, found)),
        stop_reason=monitor.stop_reason or "finished",
        notes=(*dataset.notes, *found.notes),
        settings=run.describe() | preparation,
        logbook=monitor.logbook,
        runners_up=[(scorer.total(dag), names.arcs(dag)) for dag in found.runners_up],
    )
    result.rows = dataset.rows  # a completed table may repeat rows that had counts
    if run.bootstrap:
        _add_strengths(result, run, dataset, problem, monitor, progress)
    if checkpoint and result.stop_reason == INTERRUPTED:
        checkpoint.write()
    elif checkpoint:
        checkpoint.release()
    return result


def _search(run: Run, dataset: Dataset, monitor: Monitor, rng: np.random.Generator) -> tuple[Problem, Found]:
    if dataset.complete:
        return search(run, dataset, monitor, rng)
    from evo_bn.uncertainty.structural_em import search_with_gaps

    return search_with_gaps(run, dataset, monitor, rng)


def _add_strengths(
    result: Result, run: Run, dataset: Dataset, problem: Problem, searched: Monitor, progress: Progress | None
) -> None:
    monitor = Monitor(run.time_limit, started=searched.started)
    if searched.stop_reason == INTERRUPTED:
        monitor.stop(INTERRUPTED)
    votes = bootstrap(run, dataset, _search, monitor, progress)
    result.stop_reason = monitor.stop_reason or result.stop_reason
    result.notes += (describe(run, votes, monitor.stop_reason),)
    if votes.runs:
        result.strength_rows = votes.strengths(problem)
        result.averaged_arcs = problem.names.arcs(votes.averaged(problem))


def split_settings(settings: dict[str, Any]) -> tuple[Run, dict[str, Any]]:
    """The run, and the settings for preparing its table."""
    known = [*Run.model_fields, *Preparation.model_fields]
    for name in settings.keys() - known:
        raise unknown("setting", name, known)
    preparation = {name: value for name, value in settings.items() if name in Preparation.model_fields}
    return Run(**{name: value for name, value in settings.items() if name not in preparation}), preparation


def as_dataset(data: Dataset | Source, preparation: dict[str, Any]) -> Dataset:
    if not isinstance(data, Dataset):
        return Dataset(data, **preparation)
    if preparation:
        raise InputError(
            f"A Dataset is prepared already. Give {', '.join(preparation)} to Dataset(...) instead."
        )
    return data
