"""The score of a given graph on a table."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from evo_bn.data.dataset import Dataset
from evo_bn.data.table import Source
from evo_bn.errors import InputError
from evo_bn.graph.dag import encode_dag
from evo_bn.graph.encoding import Arc, Names
from evo_bn.scores.scorer import Scorer
from evo_bn.search.learning import as_dataset, split_settings
from evo_bn.search.run import Run

if TYPE_CHECKING:
    import networkx

ON_COMPLETED_TABLE = (
    "The missing cells were drawn by structural EM, as `learn` draws them, without regard to this graph. "
    "Compare only scores with the same settings and seed."
)


def score(data: Dataset | Source, dag: "networkx.DiGraph | Iterable[Arc]", **settings: Any) -> float:
    """The score of a DAG, or of a list of arcs. The settings are those of `learn`, such as `score="bic"`.

    Missing cells are drawn as `learn` would draw them, so that all graphs meet the same table.
    """
    run, preparation = split_settings(settings)
    return score_graph(run, as_dataset(data, preparation), _arcs(dag))


def score_graph(run: Run, dataset: Dataset, arcs: Iterable[Arc]) -> float:
    parents = encode_dag(Names(dataset.names), arcs)
    if not dataset.complete:
        from evo_bn.search.missing import completed

        dataset = completed(run, dataset, np.random.default_rng(run.seed))
    return Scorer(dataset, run.score, run.cache_megabytes).total(parents)


def _arcs(dag: Any) -> list[Arc]:
    if hasattr(dag, "is_directed") and dag.is_directed():
        return list(dag.edges())
    arcs = list(dag) if isinstance(dag, Iterable) else [dag]
    if not all(isinstance(arc, tuple | list) and len(arc) == 2 for arc in arcs):
        raise InputError("Give the DAG as a networkx.DiGraph, or as (from, to) pairs of names.")
    return arcs
