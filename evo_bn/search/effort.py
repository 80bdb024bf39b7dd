"""The memetic search's clock. It counts work, not seconds, so that a seed fixes the answer."""

from bisect import bisect_left
from collections.abc import Mapping
from typing import Any

from evo_bn.operators.problem import Problem
from evo_bn.search.monitor import Monitor


class WorkClock:
    """Reads a run's history in units of work."""

    def __init__(self, problem: Problem) -> None:
        variables, distinct_rows = max(problem.variables, 20), len(problem.scorer.dataset.packed.weights)
        # In local scores. It grows with the pairs of variables, but on wide tables only with their number.
        # On long tables it shrinks as each local score gets dearer.
        self._unit = 900 * variables * min(variables, 80) * min(1.0, 30_000 / distinct_rows)
        # A child counts too, or a run on a table with no structure would hardly end.
        self._per_child = max(500, problem.variables**2 / 50)

    def since_first_climb(self, monitor: Monitor) -> float:
        return self._since(monitor.logbook[0], monitor)

    def since_best_rose(self, monitor: Monitor) -> float:
        history = monitor.logbook
        return self._since(history[bisect_left(history, monitor.best, key=lambda row: row["best"])], monitor)

    def since_leader_changed(self, monitor: Monitor) -> float:
        """Or since the last restart, which may have found the same score again."""
        history, at = monitor.logbook, len(monitor.logbook) - 1
        while at and history[at - 1]["leader"] == history[at]["leader"] and not history[at]["restarted"]:
            at -= 1
        return self._since(history[at], monitor)

    def _since(self, row: Mapping[str, Any], monitor: Monitor) -> float:
        children = monitor.children - row["children"]
        return (monitor.local_scores - row["local_scores"] + self._per_child * children) / self._unit
