"""The commands that judge a graph."""

import json
from pathlib import Path
from typing import Annotated, Any
lazy from dataclasses import asdict

import typer

from evo_bn.cli.console import note, say
from evo_bn.cli.flags import PREPARATION, READING, SCORE, with_flags
from evo_bn.cli.options import GRAPH_HELP, Assignments, Config, Data, Overwrite, Plugins, check_new
from evo_bn.errors import InputError
lazy from evo_bn.api import ON_COMPLETED_TABLE, score_graph
lazy from evo_bn.cli.configuring import gather
lazy from evo_bn.cli.plugins import plugged_in
lazy from evo_bn.cli.progress import compile_notice
lazy from evo_bn.cli.summary import describe_distance
lazy from evo_bn.data.dataset import Dataset
lazy from evo_bn.data.labels import listed
lazy from evo_bn.graph.cpdag import Cpdag
lazy from evo_bn.graph.distance import distance
lazy from evo_bn.pipeline import split_settings
lazy from evo_bn.report.page import write_report
lazy from evo_bn.results.graph_files import Graph, read_graph
lazy from evo_bn.scores.registry import SCORES


@with_flags(SCORE, *PREPARATION, *READING)
def score(
    flagged: dict[str, Any],
    data: Data,
    graph: Annotated[str, typer.Argument(metavar="GRAPH", help=GRAPH_HELP)],
    config: Config = None,
    assignments: Assignments = None,
    plugins: Plugins = None,
) -> None:
    """Score a graph on a table.

    A result brings its own score and preparation, which flags override.
    """
    given = read_graph(graph)
    stored = given.result.settings if given.result else {}
    brought = ("seed", *(flag.setting for flag in (SCORE, *PREPARATION)))
    defaults = {setting: stored[setting] for setting in brought if setting in stored}
    with plugged_in(plugins), compile_notice():
        # A file written for `learn` is welcome, but its algorithm need not even be imported.
        run, preparation = split_settings(
            gather(defaults, config, flagged, assignments) | {"algorithm": "memetic"}
        )
        dataset = Dataset(data, **preparation)
        note(*dataset.notes)
        arcs = given.spelt_as(dataset.names).arcs
        if absent := sorted({name for arc in arcs for name in arc} - set(dataset.names), key=str):
            raise InputError(
                f"The graph has edges at {listed(absent)}, but the variables of {data} are "
                f"{listed(dataset.names, 12)}."
            )
        total = score_graph(run, dataset, arcs)
    if not dataset.complete:
        note(ON_COMPLETED_TABLE)
    note(f"The {SCORES.name_of(run.score)} score on {dataset.rows:,} rows; higher is better:")
    say(f"{total:.6f}")


def compare(
    learned: Annotated[str, typer.Argument(metavar="LEARNED", help=GRAPH_HELP)],
    reference: Annotated[
        str, typer.Argument(metavar="REFERENCE", help="The same, for the graph to judge by.")
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE.html", help="Also write a page with the differences in colour."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Count the edges in which two graphs' CPDAGs differ."""
    check_new(out, overwrite)
    ours, theirs = read_graph(learned, needs_dag=False), read_graph(reference, needs_dag=False)
    with compile_notice():
        found, truth = _classes(ours, theirs)
    difference = distance(found, truth)
    if out:
        write_report(ours.result or found, out, truth, f"{learned} compared with {reference}")
        note(f"Wrote {out}.")
    if as_json:
        say(json.dumps({"hamming": difference.hamming, **asdict(difference)}))
    else:
        say(*describe_distance(difference, found, truth))


def _classes(ours: Graph, theirs: Graph) -> list[Cpdag]:
    """An edge list takes its variables from the other graph."""
    if not (nodes := ours.nodes or theirs.nodes):
        ours_named = {name for arc in ours.arcs for name in arc}
        theirs = theirs.spelt_as(list(ours_named))
        theirs_named = {name for arc in theirs.arcs for name in arc}
        nodes = sorted(ours_named | theirs_named, key=str)
        if not nodes:
            raise InputError("Both edge lists are empty.")
        if alone := ours_named ^ theirs_named:
            note(f"Named in only one of the edge lists: {listed(sorted(alone, key=str))}.")
    graphs = ours.spelt_as(nodes), theirs.spelt_as(nodes)
    return [graph.cpdag(nodes) for graph in graphs]
