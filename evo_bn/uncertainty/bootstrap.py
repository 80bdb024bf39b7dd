"""How sure each edge is: learn again on random parts of the rows, and count how often it comes back."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

from evo_bn.data.dataset import Dataset
from evo_bn.data.labels import counted
from evo_bn.graph.pdag import Pdag
from evo_bn.operators.core.problem import Problem
from evo_bn.search.algorithm import Found
from evo_bn.search.interruption import interruptible
from evo_bn.search.launch import pattern_of
from evo_bn.search.monitor import CUT_SHORT, INTERRUPTED, Monitor
from evo_bn.search.settings import Run
from evo_bn.uncertainty.averaging import Votes

Search = Callable[[Run, Dataset, Monitor, np.random.Generator], tuple[Problem, Found]]
Progress = Callable[[int, int], None]  # gets the replicates that are done, and all
# The share of distinct rows in a sample with replacement.
_SUBSAMPLE = 0.632
_MOST_HYPERGEOMETRIC = 10**9  # NumPy's limit


def bootstrap(
    run: Run, dataset: Dataset, search: Search, monitor: Monitor, progress: Progress | None
) -> Votes:
    """The votes of the replicates that finish. If some do not, `monitor.stop_reason` says why.

    Those that the monitor's checkpoint holds are not run again.
    """
    variables, checkpoint = len(dataset.names), monitor.checkpoint
    stored = checkpoint and checkpoint.stored.get("votes")
    votes = Votes.from_json(variables, stored) if stored else Votes(variables)
    waiting = [index for index in range(run.bootstrap) if index not in votes.voters]
    if not waiting or monitor.stopped():
        return votes
    alone = run.model_copy(
        update={
            "algorithm": run.algorithm.brief(),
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
    """A share of the rows. A row with a count stands for that many; one with a survey weight keeps it."""
    weights = dataset.weights
    if weights is None or not dataset.counted:
        rows = np.arange(dataset.rows) if weights is None else np.flatnonzero(weights)
        return dataset.take(np.sort(rng.choice(rows, max(round(share * len(rows)), 1), replace)))
    total = weights.sum()
    size = max(round(share * total), 1)
    if replace:
        counts = rng.multinomial(size, weights / total)
    elif total < _MOST_HYPERGEOMETRIC:
        counts = rng.multivariate_hypergeometric(weights.astype(np.int64), size)
    else:
        counts = rng.binomial(weights.astype(np.int64), share)
    return dataset.replace(weights=counts, notes=()).take(counts > 0)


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
