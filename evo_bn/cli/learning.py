"""The commands that run a search."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from itertools import count
from pathlib import Path
from typing import Annotated, Any

import typer

import evo_bn
from evo_bn.cli.console import note, say
from evo_bn.cli.flags import ALL, RESOURCES, SEARCH, with_flags
from evo_bn.cli.options import Assignments, Config, Data, Overwrite, Plugins
from evo_bn.errors import InputError
from evo_bn.files import claimed
lazy from evo_bn.cli.configuring import command_for, gather
lazy from evo_bn.cli.plugins import plugged_in
lazy from evo_bn.cli.progress import search_progress
lazy from evo_bn.cli.summary import describe_distance, describe_result, list_edges
lazy from evo_bn.graph.cpdag import Cpdag
lazy from evo_bn.network.formats.files import BUNDLED
lazy from evo_bn.parallel.pool import WorkerDied
lazy from evo_bn.results.folder import FILES, GRAPH, REPORT, check_folder, held_files
lazy from evo_bn.results.record import FILE_NAME as RECORD
lazy from evo_bn.results.result import Result
lazy from evo_bn.scores.jkl import is_score_file
lazy from evo_bn.search.checkpoint import FILE_NAME, read_checkpoint
lazy from evo_bn.search.monitor import INTERRUPTED

_OUT = typer.Option("--out", metavar="DIR", help="The folder for the results and the report.")
_INTERRUPTED_STATUS = 130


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
    data, out = data.expanduser(), out.expanduser()
    with claimed(out):
        _check_folder(out, overwrite, data)
        with plugged_in(plugins):
            settings = gather({}, config, flagged, assignments)
            kept: dict[str, Any] = {"checkpoint": out, "keep_checkpoint": True, "overwrite": overwrite}
            result = _search(evo_bn.learn, data, **{} if is_score_file(data) else kept, **settings)
        result.command = command_for(data, out, settings, plugins or ())
        _deliver(result, data, out, overwrite)


@with_flags(*RESOURCES)
def resume(
    flagged: dict[str, Any],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The --out folder of the unfinished run.")],
    data: Annotated[Path | None, typer.Option(metavar="FILE", help="The table, if it has moved.")] = None,
    plugins: Plugins = None,
) -> None:
    """Finish a run that was interrupted or killed."""
    folder = folder.expanduser()
    with claimed(folder):
        if not (source := read_checkpoint(folder)["source"]) and data is None:
            raise InputError("This run did not read a file. Name its table with --data FILE.")
        data = data or Path(source)
        holds_best_so_far = (folder / RECORD).exists()
        check_folder(folder, holds_best_so_far)
        with plugged_in(plugins):
            result = _search(evo_bn.resume, folder, data=data, keep_checkpoint=True, **flagged)
        settings = {name: value for name, value in result.settings.items() if value not in (None, [])}
        result.command = command_for(data, folder, settings, plugins or ())
        if result.unfinished and _holds_more(folder, result):
            note(f"The result in {folder} had got further than this one, so it stays.")
            _invite_to_resume(result, folder)
        else:
            _deliver(result, data, folder, holds_best_so_far)


@with_flags(*SEARCH)
def demo(
    flagged: dict[str, Any],
    rows: Annotated[int, typer.Option(metavar="N", min=1, help="The size of the sample.")] = 10_000,
    out: Annotated[Path | None, _OUT] = None,
    overwrite: Overwrite = False,
) -> None:
    """Sample the ALARM network, learn it back, and compare."""
    out = out and out.expanduser()
    with claimed(out) if out else nullcontext():
        if out:
            _check_folder(out, overwrite)
        alarm = evo_bn.Network.load(BUNDLED["alarm"])
        note(f"Learning from {rows:,} rows sampled from ALARM, a network for monitoring patients.")
        result = _search(evo_bn.learn, alarm.sample(rows, flagged.get("seed", 1)), **flagged)
        found, truth = result.cpdag, evo_bn.Cpdag.from_arcs(alarm.names, alarm.arcs)
        say(*describe_result(result), "", f"Compared with the true network and its {len(alarm.arcs)} edges:")
        say(*describe_distance(evo_bn.distance(found, truth), found, truth))
        if out:
            _write(result, out, overwrite, "ALARM, learned back from a sample", truth)
        else:
            note("", "For a picture, add --out DIR. For your own table: evo-bn learn DATA --out DIR")


def _check_folder(out: Path, overwrite: bool, data: Path | None = None) -> None:
    if data and data.resolve() in [out.resolve() / name for name in FILES]:
        raise InputError(f"The results would replace the table {data}. Choose another folder.")
    if not overwrite and (out / FILE_NAME).exists():
        raise InputError(
            f"{out} holds an unfinished run. Finish it with `evo-bn resume {out}`, "
            "or start afresh with --overwrite."
        )
    check_folder(out, overwrite)


def _search(
    function: Callable[..., Result], source: Any, /, callbacks: Sequence[Any] = (), **settings: Any
) -> Result:
    if not isinstance(callbacks, list | tuple):
        raise InputError(f"The setting 'callbacks' is a list of names, not {callbacks!r}.")
    try:
        with search_progress() as (display, progress):
            result = function(source, callbacks=[*callbacks, *display], progress=progress, **settings)
    except WorkerDied as error:
        note(f"Error: {error}")
        raise typer.Exit(1) from None
    note(*result.notes)
    return result


def _holds_more(folder: Path, result: Result) -> bool:
    """A checkpoint can be behind the result beside it, as when its last write failed."""
    try:
        held = evo_bn.Result.load(folder)
    except InputError:
        return False
    return held.score > result.score or (held.strengths is not None and result.strengths is None)


def _deliver(result: Result, data: Path, out: Path, overwrite: bool) -> None:
    checkpoint = out / FILE_NAME
    # The files come first: a reader such as `head` may close standard output at any time.
    try:
        _write(result, out, overwrite, f"Network learned from {data.name}")
    except InputError as error:
        if checkpoint.exists():
            raise InputError(f"{error} The checkpoint is kept. To finish: evo-bn resume {out}") from None
        raise
    if not result.unfinished:
        with suppress(OSError):
            checkpoint.unlink()
    say(*describe_result(result), *list_edges(result))
    _invite_to_resume(result, out)


def _invite_to_resume(result: Result, out: Path) -> None:
    if result.unfinished and (out / FILE_NAME).is_file():
        note(f"To go on from here: evo-bn resume {out}")
    if result.stop_reason == INTERRUPTED:
        raise typer.Exit(_INTERRUPTED_STATUS)


def _write(result: Result, out: Path, overwrite: bool, title: str, reference: Cpdag | None = None) -> None:
    if not overwrite and (held := held_files(out)):
        taken, out = out, next(path for n in count(2) if not (path := Path(f"{out.resolve()}-{n}")).exists())
        note(f"During this run, something else wrote {', '.join(held)} to {taken}.")
    note(*result.save(out, overwrite))
    try:
        evo_bn.write_report(result, out / REPORT, reference, title, svg=out / GRAPH)
    except InputError as error:
        raise InputError(f"{error} The other results in {out} are complete.") from None
    note(f"Wrote the results to {out}. Open {out / REPORT} in a browser.")
