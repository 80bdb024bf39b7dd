"""Running the cells that are not in the store yet."""

from collections.abc import Iterable, Iterator

from evo_bn.parallel.pool import WorkerDied
from evo_bn.parallel.workers import Workers
from evo_bn.studies.case import forget_cases
from evo_bn.studies.cells import Cell
from evo_bn.studies.columns import Outcome
from evo_bn.studies.measuring import failure, finished, outcome_of
from evo_bn.studies.store import Store
from evo_bn.uncertainty.bootstrap import Progress


def run_cells(
    cells: list[Cell], store: Store | None, jobs: int, backend: str, progress: Progress | None
) -> tuple[list[Outcome], int]:
    """Each cell's outcome, and how many were reused. A cell that failed before is tried again."""
    # Of arms that differ only in name, the first runs.
    distinct = {cell.key: cell for cell in reversed(cells)}
    outcomes = _kept(store, distinct.values()) if store else {}
    reused = sum(cell.key in outcomes for cell in cells)
    waiting = [cell for cell in cells if cell.key not in outcomes and distinct[cell.key] is cell]
    progress = progress or (lambda done, cells: None)
    progress(len(cells) - len(waiting), len(cells))
    if waiting:
        shared = list(dict.fromkeys(part for cell in waiting for part in (cell.source, cell.arm)))
        try:
            with Workers(jobs, backend, shared, eager=True) as workers:
                for done, (cell, outcome) in enumerate(_outcomes(workers, waiting), 1):
                    outcomes[cell.key] = _labelled(cell, finished(cell, outcome))
                    if store:
                        store.put(cell.key, outcomes[cell.key])
                    progress(len(cells) - len(waiting) + done, len(cells))
        finally:
            forget_cases()
    return [outcomes[cell.key] for cell in cells], reused


def _kept(store: Store, cells: Iterable[Cell]) -> dict[str, Outcome]:
    outcomes = {}
    for cell in cells:
        if (kept := store.get(cell.key)) and _succeeded(kept):
            outcomes[cell.key] = _labelled(cell, kept)
            if outcomes[cell.key] != kept:  # The arm or the group has a new name.
                store.put(cell.key, outcomes[cell.key])
    return outcomes


def _labelled(cell: Cell, outcome: Outcome) -> Outcome:
    return outcome | {"arm": cell.arm.name, "labels": cell.labels}


def _succeeded(outcome: Outcome) -> bool:
    return isinstance(outcome.get("row"), dict) and "error" not in outcome["row"]


def _outcomes(workers: Workers, cells: list[Cell]) -> Iterator[tuple[Cell, Outcome]]:
    """When a worker dies, the cells that were in hand run one by one, to find the one that killed it."""
    while cells:
        unfinished = dict(enumerate(cells))
        try:
            for index, outcome in workers.as_finished(outcome_of, cells):
                yield unfinished.pop(index), outcome
            return
        except WorkerDied:
            cells = list(unfinished.values())
            suspects, cells = cells[: workers.jobs + 1], cells[workers.jobs + 1 :]
        for cell in suspects:
            yield cell, _alone(workers, cell)


def _alone(workers: Workers, cell: Cell) -> Outcome:
    try:
        ((_, outcome),) = workers.as_finished(outcome_of, [cell])
    except WorkerDied as error:
        list(workers.as_finished(abs, [0]))  # If this fails too, the fault is not the cell's.
        return failure(error)
    return outcome
