"""The command that runs a study."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
lazy from rich.console import Console
lazy from rich.progress import MofNCompleteColumn, Progress

from evo_bn.cli.console import aligned, note, say
from evo_bn.cli.options import Plugins
lazy from evo_bn.cli.plugins import plugged_in
lazy from evo_bn.cli.progress import by_tenths, compile_notice
lazy from evo_bn.parallel.cores import default_jobs
lazy from evo_bn.parallel.pool import WorkerDied
lazy from evo_bn.studies import studying
lazy from evo_bn.studies.columns import MEASURES
lazy from evo_bn.studies.output.tables import overall_means
lazy from evo_bn.studies.output.wording import shown
lazy from evo_bn.studies.studying import StudyResult

_SHOWN = ("gap", "hamming", "kl", "log_likelihood", "accuracy", "rmse", "local_scores", "seconds")


def study(
    file: Annotated[Path, typer.Argument(metavar="FILE.toml", help="The study: its data and its arms.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder, or that of an earlier run.")],
    jobs: Annotated[
        int | None,
        typer.Option(metavar="N", help="The cells that run at once; by default, the usable cores."),
    ] = None,
    backend: Annotated[
        str, typer.Option(metavar="NAME", help="processes, threads, dask, or a Dask scheduler's address.")
    ] = "processes",
    quick: Annotated[bool, typer.Option("--quick", help="Run the study's quick form.")] = False,
    folder: Annotated[Path | None, typer.Option(metavar="DIR", help="Where its data files are.")] = None,
    plugins: Plugins = None,
) -> None:
    """Run a grid of searches, and compare them."""
    try:
        with plugged_in(plugins), compile_notice(), _progress() as show:
            result = studying.study(
                file,
                out,
                jobs=default_jobs() if jobs is None else jobs,
                backend=backend,
                quick=quick,
                folder=folder,
                progress=show,
            )
    except (KeyboardInterrupt, WorkerDied) as error:
        note(f"{str(error) or 'Interrupted.'} The finished cells are kept: the same command goes on.")
        raise typer.Exit(130 if isinstance(error, KeyboardInterrupt) else 1) from None
    say(*_means(result), "", *result.findings)
    note(f"Cells: {len(result.results):,}, reused: {result.reused:,}. See {result.folder / 'report.html'}.")
    if len(failures := result.failures):
        first = failures.iloc[0]
        note(f"Failed cells: {len(failures):,}. The first is {first.arm} on {first.data}: {first.error}")
        raise typer.Exit(1)


def _means(result: StudyResult) -> Iterator[str]:
    for group, rows in overall_means(result.summary).groupby("group", sort=False):
        wanted = rows["measure"].isin(_SHOWN) | ~rows["measure"].isin(MEASURES)
        table = rows[wanted].pivot_table("mean", "arm", "measure", sort=False)
        body = [(arm, *map(shown, means)) for arm, means in table.iterrows()]
        yield from aligned([(group or "Means", *table.columns), *body])


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and elsewhere a line for each tenth of the cells."""
    if not sys.stderr.isatty():
        yield by_tenths("cells")
        return
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as display:
        task = display.add_task("Cells", total=None)
        yield lambda done, cells: display.update(task, completed=done, total=cells)
