"""The command that cross-validates settings and graphs."""

from typing import Annotated, Any

import typer

import evo_bn
from evo_bn.cli.console import note, say
from evo_bn.cli.flags import ALL, with_flags
from evo_bn.cli.options import GRAPH_HELP, Assignments, Config, Data, OutFile, Overwrite, Plugins, check_new
from evo_bn.errors import InputError
lazy from evo_bn.cli.configuring import gather
lazy from evo_bn.cli.plugins import plugged_in
lazy from evo_bn.cli.progress import by_tenths, compile_notice
lazy from evo_bn.data.writing import write_table
lazy from evo_bn.studies.validating import is_a_models_own


@with_flags(*(flag for flag in ALL if not flag.setting.startswith(("bootstrap", "checkpoint"))))
def validate(
    flagged: dict[str, Any],
    data: Data,
    further: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="GRAPH")] = None,
    against: Annotated[
        list[str] | None, typer.Option(metavar="GRAPH ...", help=f"Fixed graphs to compare. {GRAPH_HELP}")
    ] = None,
    folds: Annotated[int, typer.Option(metavar="K", help="The number of folds.")] = 10,
    repeats: Annotated[int, typer.Option(metavar="N", help="The rounds of cross-validation.")] = 1,
    target: Annotated[str | None, typer.Option(metavar="NAME", help="Measure its prediction too.")] = None,
    out: OutFile = None,
    overwrite: Overwrite = False,
    config: Config = None,
    assignments: Assignments = None,
    plugins: Plugins = None,
) -> None:
    """Tell how well networks predict new rows: the default, your settings, and fixed graphs."""
    if further and not against:
        raise InputError(f"Give one table, and graphs after --against: --against {further[0]}")
    check_new(out, overwrite)
    with plugged_in(plugins), compile_notice():
        settings = gather({}, config, flagged, assignments)
        own = {name: settings.pop(name) for name in list(settings) if is_a_models_own(name)}
        models: dict[str, Any] = {"default": {}} | ({"your settings": own} if own else {})
        graphs = {
            f"./{graph}" if graph in models else graph: graph
            for graph in [*(against or ()), *(further or ())]
        }
        found = evo_bn.validate(
            data,
            models | graphs,
            folds=folds,
            repeats=repeats,
            target=target,
            progress=by_tenths("runs"),
            **settings,
        )
    note(*found.notes)
    if out:
        write_table(found.summary.reset_index(), out.expanduser())
    else:
        say(*repr(found).splitlines())
