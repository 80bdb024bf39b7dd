"""What the user sees while waiting."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from itertools import count
from typing import Any

lazy from rich.console import Console
lazy from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from evo_bn.cli.console import note
from evo_bn.kernels.compiling import COMPILING, NOTICE

Counter = Callable[[int, int], None]  # gets how many are done, and of how many
_KERNELS_PER_LINE = 5


def compile_notice(show: Callable[[str], None] | None = None) -> AbstractContextManager[None]:
    """A context in which compiling is announced, and its progress goes to `show` or else to a few lines."""
    begun = count()

    def tell() -> None:
        if not (earlier := next(begun)):
            note(NOTICE)
        if show:
            show(f"Compiling kernel {earlier + 1}")
        elif earlier and not earlier % _KERNELS_PER_LINE:
            note(f"Compiling kernel {earlier + 1}.")

    return COMPILING.watched(tell)


def by_tenths(things: str) -> Counter:
    """Progress where there is no terminal: a line for each tenth of the things."""
    tenths = set()

    def tell(done: int, total: int) -> None:
        if (tenth := 10 * done // total) not in tenths:
            tenths.add(tenth)
            note(f"{done:,} of {total:,} {things} are done.")

    return tell


@contextmanager
def search_progress() -> Iterator[tuple[list[Callable[[Mapping[str, Any]], None]], Counter]]:
    """Yield the callbacks that keep a terminal's live line up to date, and a counter of bootstrap runs."""
    if not sys.stderr.isatty():
        with compile_notice():
            yield [], by_tenths("bootstrap runs")
        return
    columns = SpinnerColumn(finished_text="✓"), TimeElapsedColumn(), TextColumn("{task.description}")
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as display:
        task = display.add_task("Reading the table and starting the search", total=1)

        def show(row: Mapping[str, Any]) -> None:
            display.update(
                task, description=f"Generation {row['generation']:,}, best score {row['best']:,.2f}"
            )

        def count_runs(done: int, total: int) -> None:
            display.update(task, description=f"{done:,} of {total:,} bootstrap runs are done")

        try:
            with compile_notice(lambda text: display.update(task, description=text)):
                yield [show], count_runs
        except BaseException:
            display.remove_task(task)
            raise
        display.update(task, completed=1)
