"""Running one cell, on any worker, and putting its outcome as JSON values."""

import gc
import time
import weakref
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from evo_bn.data.dataset import Dataset
from evo_bn.errors import InputError
from evo_bn.graph.containers import as_digraph
from evo_bn.graph.cpdag import Cpdag
from evo_bn.graph.pdag import class_of
from evo_bn.pipeline import carry_out
from evo_bn.results.measures import Trial
from evo_bn.results.result import Result
from evo_bn.search.evolution.evolutionary import OWN_FITNESS
from evo_bn.search.own import FunctionAlgorithm
from evo_bn.search.settings import Run
from evo_bn.studies.arms import Arm
from evo_bn.studies.case import Case, case_of
from evo_bn.studies.cells import Cell
from evo_bn.studies.columns import JUDGED_BY, Outcome
from evo_bn.studies.recovery import Measures, edge_measures, intervention_distance

_POINTS = 50  # that are kept of a history
_OPERATOR_COLUMNS = ("weight_", "validity_", "success_")
_WARM_UP_ROWS, _WARM_UP_STEPS, _WARM_UP_SCORES = 100, 3, 10**6
_warm: weakref.WeakSet[Arm] = weakref.WeakSet()


def outcome_of(cell: Cell) -> Outcome:
    try:
        return _measured(cell, case_of(cell.source, cell.split, cell.seed, cell.arm.coding))
    except Exception as error:
        return failure(error)
    finally:
        gc.collect(1)  # A run's score cache is large, and only the collector frees it.


def finished(cell: Cell, outcome: Outcome) -> Outcome:
    """With the measure that a forked worker could not take."""
    if "dag" in outcome and (true := cell.source.true_arcs(cell.split)) is not None:
        outcome["row"] |= intervention_distance(cell.source.variables, outcome["dag"], true)
    return outcome


def failure(error: BaseException) -> Outcome:
    message = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return {"row": {"error": message}}


def _measured(cell: Cell, case: Case) -> Outcome:
    if cell.timed:
        _warm_up(cell.arm, case.train)
    if case.train.complete and not case.train.numbers:
        _ = case.train.packed  # so that the first arm does not pay for all
    run = cell.arm.run.model_copy(update={"seed": cell.seed, "jobs": 1})
    clock, processor = time.perf_counter(), time.thread_time()
    result = carry_out(run, case.train, {})
    row: Outcome = {"seconds": time.perf_counter() - clock, "cpu_seconds": time.thread_time() - processor}
    dataset, last = result.dataset or case.train, result.logbook[-1]
    # A fitness of the user's own compares with nothing, so such an arm is rated by its score like the rest.
    by_fitness = OWN_FITNESS in result.notes
    score = case.score_of(result.arcs, run.score, dataset) if by_fitness else result.score
    row |= {"score": score, "stop_reason": result.stop_reason, "generations": last["generation"]}
    row |= {"children": last["children"], "local_scores": last["local_scores"]}
    row |= edge_measures(_plain_class(result, run), case.true_class) | _population_edges(result.population)
    if case.true_arcs is not None:
        row["gap"] = score - case.score_of(case.true_arcs, run.score, dataset)
    for name, judge in cell.judges.items():
        row[JUDGED_BY + name] = case.score_of(result.arcs, judge, dataset)
    try:
        row |= case.distribution(result.arcs, dataset)
    except InputError as error:  # A table or a query too large for memory leaves the other measures good.
        row["note"] = str(error)
    if cell.measures:
        truth = None if case.true_arcs is None else as_digraph(cell.source.variables, case.true_arcs)
        trial = Trial(result, truth, case.train, case.test)
        row |= {name: value for name, own in cell.measures.items() if (value := own.of(trial)) is not None}
    return {"row": row, "dag": result.arcs} | ({} if by_fitness else _history(result))


def _warm_up(arm: Arm, dataset: Dataset) -> None:
    """A few steps on a few rows load the arm's kernels, which would else count against its time."""
    if arm in _warm:
        return
    limits: dict[str, Any] = {"jobs": 1, "target_score": None, "max_local_scores": _WARM_UP_SCORES}
    if not isinstance(arm.run.algorithm, FunctionAlgorithm):  # which may know no other limit
        limits["time_limit"] = None
    stop = [lambda row: row["generation"] >= _WARM_UP_STEPS]
    with suppress(Exception):  # A user's code may need more rows. A real fault shows in the run itself.
        carry_out(arm.run.model_copy(update=limits), dataset.take(slice(_WARM_UP_ROWS)), {}, stop)
    _warm.add(arm)


def _plain_class(result: Result, run: Run) -> Cpdag:
    """Without the orientations that only constraints force. Otherwise PC is judged by its own pattern."""
    constrained = run.required or run.forbidden or run.tiers
    return Cpdag.from_arcs(result.nodes, result.arcs) if constrained else result.cpdag


def _population_edges(population: Sequence[Any]) -> Measures:
    if not population:
        return {}
    classes = [class_of(individual.parents) for individual in population]
    arcs, link_ends = np.mean([[np.bitwise_count(rows).sum() for rows in pdag] for pdag in classes], axis=0)
    return {"population_arcs": float(arcs), "population_links": float(link_ends / 2)}


def _history(result: Result) -> Outcome:
    """The best score at some generations, and the operators' means over the stretches that end there."""
    rows = result.logbook
    # Stretches are short at first, where most happens.
    ends = np.unique(np.round(np.linspace(0, 1, _POINTS) ** 2 * (len(rows) - 1)).astype(int))
    curve = {
        name: [rows[end][name] for end in ends] for name in ("generation", "local_scores", "seconds", "best")
    }
    names = [name for name in rows[-1] if name.startswith(_OPERATOR_COLUMNS)]
    values = np.array([[row.get(name, np.nan) for name in names] for row in rows], float)
    starts = np.append(0, ends[:-1] + 1)
    sums, counts = (
        np.add.reduceat(part, starts) for part in (np.nan_to_num(values), np.isfinite(values) * 1)
    )
    with np.errstate(invalid="ignore"):
        means = np.where(counts, (sums / counts).round(4), None)  # type: ignore[call-overload]
    return {"curve": curve, "operators": dict(zip(names, means.T.tolist(), strict=True))}
