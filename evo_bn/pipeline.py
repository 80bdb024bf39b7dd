"""From checked settings and a prepared table to a result."""

import json
import os
from collections.abc import Sequence
from copy import copy
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from evo_bn.data.dataset import Dataset
from evo_bn.data.prepare.settings import Preparation
from evo_bn.data.read.table import Source
from evo_bn.errors import InputError, unknown
from evo_bn.graph.cpdag import Cpdag
from evo_bn.operators.core.problem import Problem
from evo_bn.parallel.compilers import compiling_alongside
from evo_bn.results import record
from evo_bn.results.result import Result
from evo_bn.search.algorithm import Found
from evo_bn.search.callbacks import CALLBACKS
from evo_bn.search.checkpoint import Checkpoint
from evo_bn.search.launch import pattern_of, search
from evo_bn.search.monitor import INTERRUPTED, Monitor
from evo_bn.search.resuming import looser_limits
from evo_bn.search.settings import Run
from evo_bn.uncertainty.bootstrap import Progress, bootstrap, describe
lazy from evo_bn.uncertainty.structural_em import completed, search_with_gaps


def heading(run: Run, preparation: dict[str, Any], data: Dataset | Source | None) -> dict[str, Any]:
    """What a checkpoint says about its run. Default jobs are left to the machine that resumes it."""
    chosen = "jobs" in run.model_fields_set
    return {
        "settings": {name: value for name, value in run.describe().items() if chosen or name != "jobs"},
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
    monitor = monitor_for(run, callbacks)
    monitor.checkpoint = checkpoint
    stored, settings = checkpoint.stored if checkpoint else {}, run.describe() | preparation
    # A resumed run that stops at a tighter limit than it began with has only paused.
    planned = looser_limits(stored.get("settings", settings), than=settings)
    pauses = {INTERRUPTED, *planned}
    with compiling_alongside(run.jobs, partial(_rehearsal, settings, dataset)):
        result = _best_search(run, dataset, monitor, stored, pauses)
    result.settings, result.given = settings, dataset
    if checkpoint:
        checkpoint.hold(found=cache(partial(_as_json, copy(result))), seconds=lambda: monitor.seconds)
    if run.bootstrap:
        clock = Monitor(run.time_limit, started=monitor.started, checkpoint=checkpoint)
        _add_strengths(result, run.model_copy(update=planned), dataset, clock, progress)
    result.unfinished = result.stop_reason in pauses
    if checkpoint and result.unfinished:
        checkpoint.write()
        if checkpoint.failure:
            result.notes += (f"{checkpoint.failure} A resumed run will have to repeat some of this one.",)
    elif checkpoint:
        checkpoint.release()
    return result


def monitor_for(run: Run, callbacks: Sequence[Any]) -> Monitor:
    monitor = run.monitor()
    monitor.callbacks = [given if callable(given) else CALLBACKS.make(given) for given in callbacks]
    return monitor


def _rehearsal(settings: dict[str, Any], dataset: Dataset) -> dict[str, Any]:
    """What decides which kernels a run needs."""
    parts = {part: settings[part]["name"] for part in ("algorithm", "score")}
    return parts | {"numbers": bool(dataset.numbers), "gaps": not dataset.complete}


def _best_search(
    run: Run, dataset: Dataset, monitor: Monitor, stored: dict[str, Any], pauses: set[str]
) -> Result:
    """What the checkpoint's search found stands if that had ended, or if the new one gets less far."""
    if (earlier := stored.get("found")) is None:
        return _new_search(run, dataset, monitor)
    if earlier["stop_reason"] not in {INTERRUPTED, *looser_limits(run.describe(), than=earlier["settings"])}:
        result = _recalled(run, dataset, earlier)
        monitor.started += monitor.seconds - stored["seconds"]
        return result
    result = _new_search(run, dataset, monitor)
    if result.stop_reason in {*pauses, "time_limit"} and result.score < earlier["score"]:
        return _recalled(run, dataset, earlier | {"stop_reason": result.stop_reason})
    return result


def _as_json(result: Result) -> dict[str, Any]:
    return json.loads(record.to_text(result, None, ()))


def _recalled(run: Run, dataset: Dataset, found: dict[str, Any]) -> Result:
    result = record.restore(found, Result)
    its_limits = {name: found["settings"][name] for name in ("time_limit", "max_local_scores")}
    result.dataset = completed_table(run.model_copy(update=its_limits), dataset)
    return result


def completed_table(run: Run, dataset: Dataset) -> Dataset:
    """With its missing cells drawn, as the run's search draws them."""
    if dataset.complete:
        return dataset
    return completed(run, dataset, np.random.default_rng(run.seed))


def _new_search(run: Run, dataset: Dataset, monitor: Monitor) -> Result:
    problem, found = _search(run, dataset, monitor, np.random.default_rng(run.seed))
    result = result_of(problem, found, monitor)
    by_score = run.algorithm.judge(run.score) is run.score  # PC has its own tests.
    result.notes = (*dataset.notes, *(problem.scorer.source.notes if by_score else ()), *result.notes)
    result.rows = dataset.rows  # a completed table may repeat rows that had counts
    return result


def result_of(problem: Problem, found: Found, monitor: Monitor) -> Result:
    names, scorer = problem.names, problem.scorer
    score, *others = found.fitness or map(scorer.total, (found.dag, *found.runners_up))
    return Result(
        dataset=problem.dataset,
        arcs=names.arcs(found.dag),
        score=score,
        cpdag=Cpdag.from_pdag(names, pattern_of(problem, found)),
        stop_reason=monitor.stop_reason or "finished",
        notes=tuple(found.notes),
        settings={},
        logbook=monitor.logbook,
        runners_up=list(zip(others, map(names.arcs, found.runners_up), strict=False)),
        population=found.population,
        front_rows=[(fit, names.arcs(dag)) for fit, dag in found.front] or None,
    )


def _search(run: Run, dataset: Dataset, monitor: Monitor, rng: np.random.Generator) -> tuple[Problem, Found]:
    if dataset.complete:
        return search(run, dataset, monitor, rng)
    return search_with_gaps(run, dataset, monitor, rng)


def _add_strengths(
    result: Result, run: Run, dataset: Dataset, monitor: Monitor, progress: Progress | None
) -> None:
    if result.stop_reason == INTERRUPTED:
        monitor.stop(INTERRUPTED)
    votes = bootstrap(run, dataset, len(result.arcs), _search, monitor, progress)
    result.stop_reason = monitor.stop_reason or result.stop_reason
    result.notes += (describe(run, votes, monitor.stop_reason),)
    if votes.runs:
        problem = run.problem(result.dataset or dataset)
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
