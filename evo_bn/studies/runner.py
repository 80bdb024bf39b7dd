"""Running the cells that are not in the store yet."""

from collections.abc import Callable, Iterator

from evo_bn.parallel.pool import WorkerDied
from evo_bn.parallel.workers import Workers
from evo_bn.studies.case import forget_cases
from evo_bn.studies.cells import Cell
from evo_bn.studies.measuring import Outcome, failure, outcome_of
from evo_bn.studies.store import Store

# Gets the number of cells that are done, and that of all.
Progress = Callable[[int, int], None]


def run_cells(
    cells: list[Cell], store: Store, jobs: int, backend: str, progress: Progress
) -> tuple[list[Outcome], int]:
    """Each cell's outcome, and how many were reused. A cell that failed before is tried again."""
    outcomes = {cell.key: kept for cell in cells if (kept := store.get(cell.key)) and _succeeded(kept)}
    reused = sum(cell.key in outcomes for cell in cells)
    waiting = list({cell.key: cell for cell in cells if cell.key not in outcomes}.values())
    progress(len(cells) - len(waiting), len(cells))
    if waiting:
        shared = list(dict.fromkeys(part for cell in waiting for part in (cell.source, cell.arm)))
        try:
            with Workers(jobs, backend, shared, eager=True) as workers:
                for done, (cell, outcome) in enumerate(_outcomes(workers, waiting), 1):
                    store.put(cell.key, outcome)
                    outcomes[cell.key] = outcome
                    progress(len(cells) - len(waiting) + done, len(cells))
        finally:
            forget_cases()
    return [outcomes[cell.key] for cell in cells], reused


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
