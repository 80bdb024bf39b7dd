"""The three calls on a table: learn, resume and score."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

lazy import networkx

from evo_bn.data.dataset import Dataset
from evo_bn.data.read.table import Source
from evo_bn.errors import InputError
from evo_bn.files import claimed
from evo_bn.graph.dag import encode_dag
from evo_bn.graph.encoding import Arc, Names
from evo_bn.pipeline import as_dataset, carry_out, completed_table, heading, split_settings
from evo_bn.results.result import Result
from evo_bn.score_files import learn_from_scores
from evo_bn.scores.engine.scorer import Scorer
from evo_bn.scores.jkl import is_score_file
from evo_bn.search.checkpoint import Checkpoint, fingerprint, read_checkpoint, start_again
from evo_bn.search.monitor import Callback
from evo_bn.search.resuming import looser_limits, same_run, with_score_of_format_1
from evo_bn.search.settings import Run
from evo_bn.uncertainty.bootstrap import Progress

ON_COMPLETED_TABLE = (
    "The missing cells were drawn by structural EM, as `learn` draws them, without regard to this graph. "
    "Compare only scores with the same settings and seed."
)


def learn(
    data: Dataset | Source,
    *,
    callbacks: Sequence[Callback | str | Mapping[str, Any]] = (),
    progress: Progress | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    keep_checkpoint: bool = False,
    overwrite: bool = False,
    **settings: Any,
) -> Result:
    """Learn a network from a DataFrame, a file or a `Dataset`, or a graph from a .jkl file of local scores.

    The settings are the fields of `Run` and, unless `data` is a `Dataset` already, of `Preparation`.
    A long or interrupted run saves itself in the folder `checkpoint`, for `resume`. With `keep_checkpoint`
    that file outlasts the run, for the caller to delete once the result is safe. With `overwrite` it
    takes the place of an unfinished run's.
    `progress` is called with the number of bootstrap runs that are done, and the number of all.
    """
    if is_score_file(data):
        if checkpoint is not None:
            raise InputError("A run on a file of scores takes no checkpoint.")
        return learn_from_scores(str(data), callbacks, settings)
    run, preparation = split_settings(settings)
    if checkpoint is None:
        return carry_out(run, as_dataset(data, preparation), preparation, callbacks, progress)
    with claimed(checkpoint):
        dataset, describe = as_dataset(data, preparation), partial(heading, run, preparation, data)
        keeper = Checkpoint(checkpoint, dataset, describe, run.checkpoint_interval, keep_checkpoint)
        if not overwrite:
            keeper.refuse_to_replace()
        return carry_out(run, dataset, preparation, callbacks, progress, keeper)


def resume(
    folder: str | os.PathLike[str],
    *,
    data: Dataset | Source | None = None,
    callbacks: Sequence[Any] = (),
    progress: Progress | None = None,
    keep_checkpoint: bool = False,
    **settings: Any,
) -> Result:
    """Finish the run whose checkpoint is in `folder`, exactly as it would have ended.

    `data` is needed unless the run read a file that is still in its place. `settings` may change the
    workers and the limits, and give again the parts that were Python objects.
    """
    with claimed(folder):
        stored = read_checkpoint(folder)
        run, preparation = same_run(stored["settings"], settings), stored["preparation"]
        source = stored["source"] if data is None else data
        from_format_1 = stored.pop("from_format_1", False)
        dataset, is_same = _table_again(source, preparation, stored["data"])
        if not is_same and not from_format_1:
            raise InputError(
                "The data has changed since the checkpoint was written, so the run cannot resume."
            )
        notes = [] if is_same else [start_again(folder, stored)]
        if from_format_1:
            run = with_score_of_format_1(run, len(dataset.names))
        planned = run.model_copy(update=looser_limits(stored["settings"], than=run.describe()))
        describe = partial(heading, planned, preparation, source)
        checkpoint = Checkpoint(folder, dataset, describe, run.checkpoint_interval, keep_checkpoint, stored)
        result = carry_out(run, dataset, preparation, callbacks, progress, checkpoint)
        result.notes = (*notes, *result.notes)
        return result


def _table_again(
    source: Dataset | Source | None, preparation: dict[str, Any], digest: str
) -> tuple[Dataset, bool]:
    """The table, and whether it has that fingerprint."""
    if source is None:
        raise InputError("This run did not read a file. Give its table again: resume(folder, data=table).")
    dataset = source if isinstance(source, Dataset) else as_dataset(source, preparation)
    if fingerprint(dataset) == digest:
        return dataset, True
    if preparation.get("discrete") and set(dataset.kinds.values()) != {"categorical"} and dataset is source:
        raise InputError("This run took all columns as categories. Give it Dataset(..., discrete=True).")
    return dataset, False


def score(data: Dataset | Source, dag: networkx.DiGraph | Iterable[Arc], **settings: Any) -> float:
    """The score of a DAG, or of a list of arcs. The settings are those of `learn`, such as `score="bic"`.

    Missing cells are drawn as `learn` would draw them, so that all graphs meet the same table.
    """
    run, preparation = split_settings(settings)
    return score_graph(run, as_dataset(data, preparation), _arcs(dag))


def score_graph(run: Run, dataset: Dataset, arcs: Iterable[Arc]) -> float:
    parents = encode_dag(Names(dataset.names), arcs)
    return Scorer(run.score.on(completed_table(run, dataset)), run.cache_megabytes).total(parents)


def _arcs(dag: Any) -> list[Arc]:
    if hasattr(dag, "is_directed") and dag.is_directed():
        return list(dag.edges())
    arcs = list(dag) if isinstance(dag, Iterable) else [dag]
    if not all(isinstance(arc, tuple | list) and len(arc) == 2 for arc in arcs):
        raise InputError("Give the DAG as a networkx.DiGraph, or as (from, to) pairs of names.")
    return arcs
