"""The command that compiles ahead of time."""

import os
from typing import Annotated

import typer

from evo_bn.cli.console import note
lazy from evo_bn.kernels.cache import writable_root
lazy from evo_bn.parallel.compilers import compilers
lazy from evo_bn.parallel.cores import usable_cores


def compile_ahead(
    jobs: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="By default, the usable cores.")
    ] = None,
) -> None:
    """Compile now, so that no first run has to: in a container's build, say."""
    folder = writable_root()
    note(f"Compiling into {folder}.")
    reading, writing = os.pipe()
    with compilers(jobs or usable_cores(), None, writing) as processes, os.fdopen(reading) as lines:
        os.close(writing)
        for line in lines:
            note(f"  {line.rstrip()}")
        if any(process.wait() for process in processes):
            note("Error: A compiling process failed.")
            raise typer.Exit(1)
    note("Done.")
