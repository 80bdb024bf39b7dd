"""The command that hands out a real table."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from evo_bn.cli.console import note
from evo_bn.cli.options import Overwrite, check_new
from evo_bn.data.example import example_table
from evo_bn.errors import InputError
from evo_bn.files import atomic


def example(
    out: Annotated[Path, typer.Option(metavar="FILE.csv", help="Where to write it.")] = Path("penguins.csv"),
    overwrite: Overwrite = False,
) -> None:
    """Write a real table to try things on: 344 penguins."""
    if out.suffix.lower() != ".csv":
        raise InputError(f"The table is a CSV file, so give a name that ends in .csv, not {out}.")
    check_new(out, overwrite)
    with atomic(out) as temporary:
        shutil.copyfile(example_table(), temporary)
    note(f"Wrote {out}: the Palmer penguins of Gorman, Williams and Fraser (2014), under CC0.")
