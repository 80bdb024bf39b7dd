"""How sure each edge is: learn again on random parts of the rows, and count how often it comes back."""

import math
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from evo_bn.data.dataset import Dataset
from evo_bn.data.labels import counted
from evo_bn.graph.pdag import Pdag
from evo_bn.kernels.jit import Array
from evo_bn.operators.core.problem import Problem
from evo_bn.scores.numeric.values import total_weight
from evo_bn.search.algorithm import Found
from evo_bn.search.interruption import interruptible
from evo_bn.search.launch import pattern_of
from evo_bn.search.monitor import CUT_SHORT, INTERRUPTED, Monitor
from evo_bn.search.settings import Run
from evo_bn.uncertainty.averaging import Votes

Search = Callable[[Run, Dataset, Monitor, np.random.Generator], tuple[Problem, Found]]
Progress = Callable[[int, int], None]  # gets the number of runs that are done, and that of all
_SUBSAMPLE = 0.8  # With fewer rows, strengths near a half understate how often the edge is real.
# False edges for each one found. More rows leave fewer real edges near the threshold.
_DISCOVERY_RATE, _FEW_ROWS, _FALL = 0.12, 200, 2 / 3
_NO_EDGES = 0.01  # what an empty graph counts as
_FEWEST_SERIES = 10
_MOST_HYPERGEOMETRIC = 10**9  # NumPy's limit


def bootstrap(
    run: Run, dataset: Dataset, edges: int, search: Search, monitor: Monitor, progress: Progress | None
) -> Votes:
    """The votes of the replicates that finish. If some do not, `monitor.stop_reason` says why.

    The search of all rows found `edges`. Replicates that the monitor's checkpoint holds are not run again.
    """
    variables, checkpoint = len(dataset.names), monitor.checkpoint
    stored = checkpoint and checkpoint.stored.get("votes")
    votes = Votes.from_json(variables, stored) if stored else Votes(variables)
    waiting = [index for index in range(run.bootstrap) if index not in votes.voters]
    if not waiting or monitor.stopped():
        return votes
    share = 1.0 if run.bootstrap_replace else share_of(run)
    dataset = run.score.evidence(dataset)
    alone = run.model_copy(
        update={
            "algorithm": run.algorithm.brief(),
            "score": run.score.for_part(dataset.names, _even_odds(dataset, edges), share),
            "jobs": 1,
            "backend": "threads",
            "cache_megabytes": max(run.cache_megabytes / run.jobs, 1),
        }
    )
    replicate = partial(_replicate, alone, dataset, search, monitor.deadline)
    if progress:
        progress(votes.runs, run.bootstrap)
    with run.workers(dataset) as workers, interruptible(monitor, workers):
        for place, pattern in workers.as_finished(replicate, waiting):
            if pattern is not None:
                votes.add(pattern, waiting[place])
                if checkpoint:
                    checkpoint.offer_votes(votes)
                if progress:
                    progress(votes.runs, run.bootstrap)
            if votes.runs < run.bootstrap and monitor.stopped():
                break
    if votes.runs < run.bootstrap:
        monitor.stop("time_limit")
    return votes


def _even_odds(dataset: Dataset, edges: int) -> float:
    """The level at which an edge that just passes is as likely real as not. It rises with the edges found."""
    rate = _DISCOVERY_RATE * min(1, _FEW_ROWS / total_weight(dataset)) ** _FALL
    return rate * max(edges, _NO_EDGES) / max(math.comb(len(dataset.names), 2), 1)


def _replicate(run: Run, dataset: Dataset, search: Search, deadline: float | None, index: int) -> Pdag | None:
    """None if it was cut short, since half a search would vote against true edges."""
    monitor = Monitor(None if deadline is None else deadline - time.time(), None, run.max_local_scores)
    if monitor.stopped():
        return None
    rng = np.random.default_rng([run.seed, 1, index])
    problem, found = search(run, resample(dataset, share_of(run), run.bootstrap_replace, rng), monitor, rng)
    return None if monitor.stop_reason in CUT_SHORT else pattern_of(problem, found)


def share_of(run: Run) -> float:
    return run.bootstrap_share or (1.0 if run.bootstrap_replace else _SUBSAMPLE)


def resample(dataset: Dataset, share: float, replace: bool, rng: np.random.Generator) -> Dataset:
    """A share of the groups or rows. A row with a count stands for that many; a survey weight stays."""
    weights, groups = dataset.weights, _whole_groups(dataset)
    if weights is None or not dataset.counted or groups is not None:
        rows = np.arange(dataset.rows) if weights is None else np.flatnonzero(weights)
        units = np.arange(len(rows)) if groups is None else np.unique(groups[rows], return_inverse=True)[1]
        total = int(units.max()) + 1
        chosen = rng.choice(total, max(min(round(share * total), total - (not replace)), 1), replace)
        return dataset.take(rows.repeat(np.bincount(chosen, minlength=total)[units]))
    total = weights.sum()
    size = max(round(share * total), 1)
    if replace:
        counts = rng.multinomial(size, weights / total)
    elif total < _MOST_HYPERGEOMETRIC:
        counts = rng.multivariate_hypergeometric(weights.astype(np.int64), size)
    else:
        counts = rng.binomial(weights.astype(np.int64), share)
    return dataset.replace(weights=counts, notes=()).take(counts > 0)


def _whole_groups(dataset: Dataset) -> Array | None:
    """A few series give too few samples, and given their past their rows are independent anyway."""
    fewest = _FEWEST_SERIES if any(rule.lag for rule in dataset.recipe.rules) else 2
    return None if dataset.groups is None or len(np.unique(dataset.groups)) < fewest else dataset.groups


def describe(run: Run, votes: Votes, stop_reason: str | None) -> str:
    cause = "The run was interrupted" if stop_reason == INTERRUPTED else "The time limit was reached"
    if not votes.runs:
        return f"{cause} before any bootstrap run had finished, so there are no edge strengths."
    strengths = (
        f"Edge strengths come from {counted(votes.runs, 'bootstrap run')}, each on {share_of(run):.0%} of "
        f"the rows, drawn {'with' if run.bootstrap_replace else 'without'} replacement."
    )
    if votes.runs < run.bootstrap:
        return f"{cause} before all {run.bootstrap:,} bootstrap runs had finished. {strengths}"
    return strengths
