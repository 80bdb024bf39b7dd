"""The commands that run a search."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evo_bn.cli.console import note, say
from evo_bn.cli.flags import ALL, SEARCH, with_flags
from evo_bn.cli.options import Assignments, Config, Data, Overwrite, Plugins
from evo_bn.errors import InputError

if TYPE_CHECKING:
    from evo_bn.graph.cpdag import Cpdag
    from evo_bn.search.result import Result

_OUT = typer.Option("--out", metavar="DIR", help="The folder for the results and the report.")


@with_flags(*ALL)
def learn(
    flagged: dict[str, Any],
    data: Data,
    out: Annotated[Path, _OUT],
    overwrite: Overwrite = False,
    config: Config = None,
    assignments: Assignments = None,
    plugins: Plugins = None,
) -> None:
    """Learn a network from a table."""
    from evo_bn.cli.configuring import command_for, gather
    from evo_bn.cli.plugins import plugged_in
    from evo_bn.cli.summary import describe_result, list_edges
    from evo_bn.search.folder import FILES, check_folder

    data, out = data.expanduser(), out.expanduser()
    if data.resolve() in [out.resolve() / name for name in FILES]:
        raise InputError(f"The results would replace the table {data}. Choose another folder.")
    check_folder(out, overwrite)
    with plugged_in(plugins):
        settings = gather({}, config, flagged, assignments)
        result = _search(data, settings)
    result.command = command_for(data, out, settings, plugins or ())
    _write(result, out, overwrite)
    say(*describe_result(result), *list_edges(result))


@with_flags(*SEARCH)
def demo(
    flagged: dict[str, Any],
    rows: Annotated[int, typer.Option(metavar="N", help="The size of the sample.")] = 10_000,
    out: Annotated[Path | None, _OUT] = None,
    overwrite: Overwrite = False,
) -> None:
    """Sample the ALARM network, learn it back, and compare."""
    from evo_bn.cli.summary import describe_distance, describe_result
    from evo_bn.graph.cpdag import Cpdag
    from evo_bn.graph.distance import distance
    from evo_bn.network.formats.files import BUNDLED
    from evo_bn.network.network import Network
    from evo_bn.search.folder import check_folder

    if out:
        check_folder(out := out.expanduser(), overwrite)
    alarm = Network.load(BUNDLED["alarm"])
    note(f"Learning from {rows:,} rows sampled from ALARM, a network for monitoring patients.")
    result = _search(alarm.sample(rows, flagged.get("seed", 1)), flagged)
    truth = Cpdag.from_arcs(alarm.names, alarm.arcs)
    if out:
        _write(result, out, overwrite, truth)
    say(*describe_result(result), "", f"Compared with the true network and its {len(alarm.arcs)} edges:")
    say(*describe_distance(distance(result.cpdag, truth), result.cpdag, truth))
    if not out:
        note("", "For a picture, add --out DIR. For your own table: evo-bn learn DATA --out DIR")


def _search(data: Any, settings: dict[str, Any]) -> "Result":
    from evo_bn.cli.progress import search_progress
    from evo_bn.search import learning

    with search_progress() as callbacks:
        result = learning.learn(data, callbacks=callbacks, **settings)
    note(*result.notes)
    return result


def _write(result: "Result", out: Path, overwrite: bool, reference: "Cpdag | None" = None) -> None:
    note(*result.save(out, overwrite))
    note(f"Wrote the results to {out}.")
