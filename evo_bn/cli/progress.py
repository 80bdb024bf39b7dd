"""What the user sees while waiting."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from numba.core import event

from evo_bn.cli.console import note

Counter = Callable[[int, int], None]  # gets how many are done, and of how many


class _CompileNotice(event.Listener):
    given = False

    def on_start(self, _: event.Event) -> None:
        if not self.given:
            self.given = True
            note("Compiling for this machine. Only the first run of each kind has to wait for this.")

    def on_end(self, _: event.Event) -> None:
        pass


def compile_notice() -> Any:
    """A context in which the first compilation is announced. Loading cached code is none."""
    return event.install_listener("numba:compile", _CompileNotice())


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
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(finished_text="✓"), TimeElapsedColumn(), TextColumn("{task.description}")
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as display, compile_notice():
        task = display.add_task("Reading the table and starting the search", total=1)

        def show(row: Mapping[str, Any]) -> None:
            display.update(
                task, description=f"Generation {row['generation']:,}, best score {row['best']:,.2f}"
            )

        def count(done: int, total: int) -> None:
            display.update(task, description=f"{done:,} of {total:,} bootstrap runs are done")

        try:
            yield [show], count
        except BaseException:
            display.remove_task(task)
            raise
        display.update(task, completed=1)
