"""From a table to a result."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from evo_bn.data.dataset import Dataset
from evo_bn.data.preparation import Preparation
from evo_bn.data.table import Source
from evo_bn.errors import InputError, unknown
from evo_bn.graph.cpdag import Cpdag
from evo_bn.graph.meek import with_forced_arcs
from evo_bn.graph.pdag import class_of
from evo_bn.operators.problem import Problem
from evo_bn.search.algorithm import Found
from evo_bn.search.callbacks import CALLBACKS
from evo_bn.search.checkpoint import Checkpoint
from evo_bn.search.interruption import interruptible
from evo_bn.search.monitor import INTERRUPTED, Callback, Monitor
from evo_bn.search.result import Result
from evo_bn.search.run import Run


def learn(
    data: Dataset | Source,
    *,
    callbacks: Sequence[Callback | str | Mapping[str, Any]] = (),
    checkpoint: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> Result:
    """Learn a network from a DataFrame, a file or a `Dataset`.

    The settings are the fields of `Run` and, unless `data` is a `Dataset` already, of `Preparation`.
    A long or interrupted run saves itself in the folder `checkpoint`, for `resume`.
    """
    run, preparation = split_settings(settings)
    dataset = as_dataset(data, preparation)
    if checkpoint is None:
        return carry_out(run, dataset, preparation, callbacks)
    describe = partial(heading, run, preparation, data)
    keeper = Checkpoint(checkpoint, dataset, describe, run.checkpoint_interval)
    return carry_out(run, dataset, preparation, callbacks, keeper)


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
    checkpoint: Checkpoint | None = None,
) -> Result:
    """`learn`, with its settings checked and its table prepared."""
    monitor = run.monitor()
    monitor.callbacks = [given if callable(given) else CALLBACKS.make(given) for given in callbacks]
    monitor.checkpoint = checkpoint
    problem = run.problem(dataset)
    found = _search(run, problem, monitor)
    names, scorer = problem.names, problem.scorer
    return Result(
        dataset=dataset,
        arcs=names.arcs(found.dag),
        score=scorer.total(found.dag),
        cpdag=Cpdag.from_pdag(
            names, with_forced_arcs(found.pattern or class_of(found.dag), problem.constraints)
        ),
        stop_reason=monitor.stop_reason or "finished",
        notes=(*dataset.notes, *found.notes),
        settings=run.describe() | preparation,
        logbook=monitor.logbook,
        runners_up=[(scorer.total(dag), names.arcs(dag)) for dag in found.runners_up],
    )


def _search(run: Run, problem: Problem, monitor: Monitor) -> Found:
    with run.workers(problem) as workers, interruptible(monitor, workers):
        if workers.jobs != problem.jobs:
            problem = replace(problem, jobs=workers.jobs)
        found = run.algorithm.search(problem, monitor, np.random.default_rng(run.seed), workers.map)
        if monitor.checkpoint and monitor.stop_reason == INTERRUPTED:
            monitor.checkpoint.write()
        elif monitor.checkpoint:
            monitor.checkpoint.remove()
    return found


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
