"""The columns of a study's results."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

SETTING = ["group", "data", "rows"]
REPLICATE = ["repeat", "fold", "seed"]
ARM = ["arm", "algorithm", "scored_by"]
JUDGED_BY = "judged_by:"
Outcome = dict[str, Any]  # of a cell, as JSON values: its "row" of these columns, and its curves


class Measure(NamedTuple):
    title: str
    better: int = 0  # 1 for higher and -1 for lower; with 0, arms are not ranked by it


MEASURES = {
    "score": Measure("Score", 1),
    "gap": Measure("Score less the true network's"),
    "edges": Measure("Edges"),
    "arcs": Measure("Arcs"),
    "links": Measure("Links"),
    "added": Measure("Added edges", -1),
    "deleted": Measure("Deleted edges", -1),
    "inverted": Measure("Inverted edges", -1),
    "hamming": Measure("Hamming distance", -1),
    "shared_arcs": Measure("Shared arcs"),
    "shared_links": Measure("Shared links"),
    "adjacency_precision": Measure("Adjacency precision", 1),
    "adjacency_recall": Measure("Adjacency recall", 1),
    "adjacency_f1": Measure("Adjacency F1", 1),
    "arrowhead_precision": Measure("Arrowhead precision", 1),
    "arrowhead_recall": Measure("Arrowhead recall", 1),
    "arrowhead_f1": Measure("Arrowhead F1", 1),
    "intervention_distance": Measure("Intervention distance", -1),
    "kl": Measure("KL divergence", -1),
    "kl_true": Measure("KL divergence of the true graph"),
    "kl_empty": Measure("KL divergence of the empty graph"),
    "log_likelihood": Measure("Held-out log-likelihood per row", 1),
    "gain": Measure("Its gain over independent columns"),
    "accuracy": Measure("Accuracy (%)", 1),
    "rmse": Measure("Root mean squared error", -1),
    "population_arcs": Measure("Arcs in the last population"),
    "population_links": Measure("Links in the last population"),
    "generations": Measure("Generations"),
    "children": Measure("Children"),
    "local_scores": Measure("Local scores requested"),
    "seconds": Measure("Seconds"),
    "cpu_seconds": Measure("Processor seconds"),
}
OUTCOME = ["stop_reason", "note", "error", "cell"]
FIXED = {*SETTING, *REPLICATE, *ARM, *MEASURES, *OUTCOME}


class Plan(NamedTuple):
    """What a study compares."""

    measures: Mapping[str, Measure] = MEASURES
    within: Sequence[str] = ()  # columns in which two arms must agree
    against: Mapping[str, str] = {}  # for some arms, the only other that they are tested against

    def leading(self, *names: str) -> list[str]:
        """The user's own measures, and then these."""
        return [*(name for name in self.measures if name not in MEASURES), *names]
