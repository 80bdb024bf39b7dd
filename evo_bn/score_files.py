"""A run on a file of local scores, and the writing of such a file from a table."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from evo_bn.data.dataset import Dataset
from evo_bn.data.read.table import Source
from evo_bn.errors import InputError
from evo_bn.graph.encoding import Names
from evo_bn.graph.pdag import class_of
from evo_bn.kernels.jit import Array
from evo_bn.pipeline import as_dataset, completed_table, monitor_for, result_of, split_settings
from evo_bn.results.result import Result
from evo_bn.scores.jkl import is_score_file, read_scores, write_scores
from evo_bn.search.launch import search_problem
from evo_bn.search.parent_sets import parent_sets


def learn_from_scores(
    path: str | os.PathLike[str], callbacks: Sequence[Any], settings: dict[str, Any]
) -> Result:
    """The result has no rows, states or tables."""
    run, preparation = split_settings(settings)
    if refused := [*preparation, *(name for name in ("score", "bootstrap") if settings.get(name))]:
        raise InputError(f"A file of scores has no table, so it takes no {', '.join(refused)}.")
    source = read_scores(path)
    source = source.under(constraints := run.constraints(Names(source.names)))
    problem, monitor = run.problem_on(source, constraints), monitor_for(run, callbacks)
    problem, found = search_problem(run, problem, monitor, np.random.default_rng(run.seed))
    if (dag := source.listed_graph(found.dag)) is None:
        raise InputError(f"The search found no DAG of the parent sets in {path}. They may allow none.")
    if not found.fitness:
        others = _distinct_classes([dag, *map(source.listed_graph, found.runners_up)])[1:]
        front = [(score, one) for score, one in found.front if np.all(source.listed_graph(one) == one)]
        found = replace(found, dag=dag, runners_up=others, front=front)
    result = result_of(problem, found, monitor)
    result.settings = {name: value for name, value in run.describe().items() if name != "score"}
    result.rows, result.states = 0, dict.fromkeys(source.names, ())
    return result


def _distinct_classes(dags: Sequence[Array | None]) -> list[Array]:
    first: dict[bytes, Array] = {}
    for dag in dags:
        if dag is not None:
            first.setdefault(np.array(class_of(dag)).tobytes(), dag)
    return list(first.values())


def write_parent_sets(data: Dataset | Source, path: str | os.PathLike[str], **settings: Any) -> Sequence[str]:
    """Write a table's local scores to `path`, which ends in .jkl or .jkl.gz, for `learn` or another solver.

    The settings are those of `learn`, and `max_parents` is needed. A parent set is left out if it breaks a
    constraint, or if a set within it scores at least as well. Returns the notes on the table.
    """
    if not is_score_file(path):
        raise InputError(f"A file of scores ends in .jkl or .jkl.gz, and {path} does not.")
    run, preparation = split_settings(settings)
    if run.max_parents is None:
        raise InputError("Give max_parents, the size of the largest parent sets to score.")
    problem = run.problem(completed_table(run, dataset := as_dataset(data, preparation)))
    write_scores(path, problem.names, parent_sets(problem))
    return dataset.notes
