"""From a table to a result."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evo_bn.data.dataset import Dataset
from evo_bn.data.preparation import Preparation
from evo_bn.data.table import Source
from evo_bn.errors import InputError, unknown
from evo_bn.graph.cpdag import Cpdag
from evo_bn.graph.pdag import class_of
from evo_bn.search.monitor import Callback
from evo_bn.search.result import Result
from evo_bn.search.run import Run


def learn(data: Dataset | Source, *, callbacks: Sequence[Callback] = (), **settings: Any) -> Result:
    """Learn a network from a DataFrame, a file or a `Dataset`.

    The settings are the fields of `Run` and, unless `data` is a `Dataset` already, of `Preparation`.
    """
    run, preparation = split_settings(settings)
    dataset = as_dataset(data, preparation)
    monitor = run.monitor()
    monitor.callbacks = callbacks
    problem = run.problem(dataset)
    found = run.algorithm.search(problem, monitor, np.random.default_rng(run.seed), map)
    names, scorer = problem.names, problem.scorer
    return Result(
        dataset=dataset,
        arcs=names.arcs(found.dag),
        score=scorer.total(found.dag),
        cpdag=Cpdag.from_pdag(names, found.pattern or class_of(found.dag)),
        stop_reason=monitor.stop_reason or "finished",
        notes=(*dataset.notes, *found.notes),
        settings=run.describe() | preparation,
        logbook=monitor.logbook,
        runners_up=[(scorer.total(dag), names.arcs(dag)) for dag in found.runners_up],
    )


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
