"""What the user sees while waiting."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from numba.core import event

from evo_bn.cli.console import note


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


@contextmanager
def search_progress() -> Iterator[list[Callable[[Mapping[str, Any]], None]]]:
    """Yield the callbacks that keep a live line up to date; none unless standard error is a terminal."""
    if not sys.stderr.isatty():
        with compile_notice():
            yield []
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

        try:
            yield [show]
        except BaseException:
            display.remove_task(task)
            raise
        display.update(task, completed=1)
