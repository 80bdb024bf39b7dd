"""Arguments and options that several commands have."""

from pathlib import Path
from typing import Annotated

import typer

from evo_bn.errors import InputError

GRAPH_HELP = "A network file, a bundled network, a result or its folder, or a CSV file of from,to pairs."

Data = Annotated[Path, typer.Argument(metavar="DATA", help="A CSV, Parquet or workbook file.")]
NetworkSource = Annotated[
    str,
    typer.Argument(metavar="NETWORK", help="A network file, a bundled network, or a result or its folder."),
]
OutFile = Annotated[
    Path | None,
    typer.Option("--out", metavar="FILE", help="A CSV or Parquet file, in place of standard output."),
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace earlier output.")]
Config = Annotated[
    Path | None, typer.Option("--config", metavar="FILE.toml", help="Settings. Flags override them.")
]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Any setting, such as score.ess=10. Repeatable."),
]
Plugins = Annotated[
    list[Path] | None,
    typer.Option("--plugin", metavar="FILE.py", help="Run this file, which registers your own parts."),
]


def check_new(path: Path | None, overwrite: bool) -> None:
    if path is not None and path.expanduser().is_file() and not overwrite:
        raise InputError(f"{path} exists. Choose another name, or replace it with --overwrite.")
