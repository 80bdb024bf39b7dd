"""The command that writes a file of local scores."""

from pathlib import Path
from typing import Annotated, Any

import typer

from evo_bn.cli.console import note
from evo_bn.cli.flags import PREPARATION, READING, SCORE, with_flags
from evo_bn.cli.options import Assignments, Config, Data, Overwrite, Plugins, check_new
lazy from evo_bn.cli.configuring import gather
lazy from evo_bn.cli.plugins import plugged_in
lazy from evo_bn.cli.progress import compile_notice
lazy from evo_bn.score_files import write_parent_sets


@with_flags(SCORE, *PREPARATION, *READING)
def parent_sets(
    flagged: dict[str, Any],
    data: Data,
    max_parents: Annotated[int, typer.Option(metavar="K", min=0, help="The size of the largest sets.")],
    out: Annotated[Path, typer.Option(metavar="FILE.jkl", help="The file to write; add .gz to compress it.")],
    overwrite: Overwrite = False,
    config: Config = None,
    assignments: Assignments = None,
    plugins: Plugins = None,
) -> None:
    """Write a table's local scores, for GOBNILP or for learn."""
    check_new(out, overwrite)
    with plugged_in(plugins), compile_notice():
        settings = gather({}, config, flagged, assignments) | {"max_parents": max_parents}
        note(*write_parent_sets(data, out, **settings))
    note(f"Wrote the parent sets to {out}.")
