"""The contests in learning a structure. Every tool has its table prepared, and only the search is timed."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import peers
from features_contest import ROWS, Case, Contest, Timer, timer
from peers import Job, bic, cpu_clock
from pyagrum.bnmixture import BNMBootstrapLearner

from evo_bn import PC, BDe, Dataset, Result, learn

ALGORITHMS = ("memetic", "ep", "hc", "tabu", "ges", "rpdag", "pc", "exact", "k2ga")
SCORES = ("emit", "mit", "bdeu", "bds", "k2", "bd", "bde", "bic", "aic", "qnml", "loglik")
TIME_LIMIT = 2.0  # for `bde`, which runs in Python. A limit for all would make `memetic` use it up.
REPLICATES = 3

Search = Callable[..., peers.Outcome]
# The peers' searches, each with the scores that it has. To save time, `tabu` meets only the two commonest,
# and pgmpy's GES, which takes minutes, is left out.
SEARCHES: dict[str, list[tuple[str, Search, Collection[str]]]] = {
    "hc": [
        ("PyBNesian", peers.pybnesian_hc, [*peers.PYBNESIAN_SCORES, "python"]),
        ("pyAgrum", peers.pyagrum_hc, peers.PYAGRUM_SCORES),
        ("andrey", partial(peers.andrey_search, "hc"), peers.ANDREY_SCORES),
        ("pgmpy", peers.pgmpy_hc, [*peers.PGMPY_SCORES, "python"]),
    ],
    "tabu": [
        ("pyAgrum", peers.pyagrum_tabu, ["bdeu", "bic"]),
        ("andrey", partial(peers.andrey_search, "tabu"), peers.ANDREY_SCORES),
    ],
    "ges": [("andrey", partial(peers.andrey_search, "ges"), peers.ANDREY_SCORES)],
    "exact": [("andrey", partial(peers.andrey_search, "exact_search"), peers.ANDREY_SCORES)],
}


def _theirs(search: Search, frame: pd.DataFrame, *job: Job) -> Timer:
    return lambda: search(frame, cpu_clock, *job).seconds


def _rivals(case: Case, algorithm: str, job: Job) -> list[tuple[str, Timer]]:
    frame, wanted = _input(case, algorithm)[1], "python" if callable(job.score) else job.score
    return [
        (peer, _theirs(search, frame, job))
        for peer, search, scores in SEARCHES[algorithm]
        if wanted in scores and not (peer == "pgmpy" and case.is_large)
    ]


def _has_peer(algorithm: str, score: str) -> bool:
    return any(score in scores for _, _, scores in SEARCHES[algorithm])


def _input(case: Case, algorithm: str) -> tuple[str, pd.DataFrame, Dataset]:
    """An exact search gets only the first columns."""
    if algorithm != "exact":
        return case.name, case.rows, case.dataset
    frame = case.rows.iloc[:, : 11 if case.is_large else 8]
    return f"{frame.shape[1]} of {case.name}", frame, Dataset(frame)


def _job(case: Case, score: str) -> Job:
    """The likelihood alone would join every pair, and a prior with rare states joins many."""
    return Job(score, max_parents=2 if score in ("loglik", "bde") else None, prior=case.prior)


def _learn(dataset: Dataset, algorithm: str, job: Job, time_limit: float | None = None) -> Result:
    # A network remembers its marginals, so each run reads its own.
    score = BDe(prior=job.prior) if job.score == "bde" else job.score
    return learn(
        dataset, algorithm=algorithm, score=score, max_parents=job.max_parents, time_limit=time_limit
    )


def time_alone(case: Case, algorithm: str, score: str) -> float | None:
    """None if the run takes more than the time limit."""
    limit = TIME_LIMIT if score == "bde" else None
    run = partial(_learn, _input(case, algorithm)[2], algorithm, _job(case, score), limit)
    result, seconds = peers.timed(run, cpu_clock)
    return None if result.stop_reason == "time_limit" else seconds


def searches(case: Case) -> Iterator[Contest]:
    for algorithm in SEARCHES:
        name, _, dataset = _input(case, algorithm)
        for score in filter(partial(_has_peer, algorithm), SCORES):
            job = _job(case, score)
            ours = timer(_learn, dataset, algorithm, job)
            yield Contest(f"`{algorithm}` with `{score}`", name, ours, _rivals(case, algorithm, job))
    ours = timer(learn, case.dataset, algorithm=PC(alpha=peers.PC_LEVEL))
    able = {"pyAgrum": peers.pyagrum_pc, "andrey": peers.andrey_pc}
    yield Contest("`pc`", case.name, ours, [(peer, _theirs(pc, case.rows)) for peer, pc in able.items()])


def constraints(case: Case) -> Iterator[Contest]:
    """Five true arcs are required, and none may lead from the later half of the variables to the earlier."""
    names = [case.network.names[variable] for variable in case.network.order]
    early, late = names[: len(names) // 2], names[len(names) // 2 :]
    known: dict[str, Any] = {
        "required": case.network.arcs[:5],
        "forbidden": [(x, y) for x in late for y in early],
    }
    ours = timer(learn, case.dataset, algorithm="hc", score="bdeu", **known)
    yield Contest("`hc` with constraints", case.name, ours, _rivals(case, "hc", Job(**known)))


def custom_score(case: Case) -> Iterator[Contest]:
    ours = timer(learn, case.dataset, algorithm="hc", score=lambda f: bic(f.counts, f.configurations))
    yield Contest("`hc` with a score in Python", case.name, ours, _rivals(case, "hc", Job(bic)))


def weights(case: Case) -> Iterator[Contest]:
    fractions = np.random.default_rng(1).uniform(0.5, 1.5, ROWS)
    dataset = Dataset(case.rows.assign(weight=fractions), weights="weight")
    ours = timer(learn, dataset, algorithm="hc", score="bdeu")
    theirs = _theirs(peers.pyagrum_hc, case.rows, Job(weights=fractions))
    yield Contest("`hc` with fractional row weights", case.name, ours, [("pyAgrum", theirs)])


def bootstrap(case: Case) -> Iterator[Contest]:
    learner = BNMBootstrapLearner(case.rows, N=REPLICATES)
    learner.useGreedyHillClimbing()
    learner.useScoreBDeu()
    ours = timer(
        learn, case.dataset, algorithm="hc", score="bdeu", bootstrap=REPLICATES, bootstrap_replace=True
    )
    yield Contest(
        f"`hc` with {REPLICATES} bootstrap runs", case.name, ours, [("pyAgrum", timer(learner.learnBNM))]
    )


def missing(case: Case) -> Iterator[Contest]:
    """pyAgrum's EM fits the tables of a given graph; no peer learns a graph by it."""
    ours = timer(learn, Dataset(case.gappy), algorithm="hc", score="bdeu")
    yield Contest("`hc` by structural EM, a fifth of the cells blank", case.name, ours)
