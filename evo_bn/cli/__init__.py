"""The command line. Commands import lazily, so that --help needs only typer."""

import atexit
import gc
import io
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from evo_bn import __version__
from evo_bn.cli import catalogue, compiling, example, graphs, learning, networks, questions, study, validating
from evo_bn.cli.console import note
from evo_bn.cli.parent_sets import parent_sets
from evo_bn.errors import InputError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
app.command()(learning.demo)
app.command()(example.example)
app.command()(learning.learn)
app.command()(learning.resume)
app.command()(validating.validate)
app.command()(study.study)
app.command()(graphs.score)
app.command()(graphs.compare)
app.command("parent-sets")(parent_sets)
app.command()(networks.sample)
app.command()(questions.query)
app.command()(questions.effect)
app.command()(questions.importance)
app.command()(networks.predict)
app.command()(networks.convert)
app.command("compile")(compiling.compile_ahead)
app.command("list")(catalogue.list_parts)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"evo-bn {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Learn Bayesian networks from tables of categories, ratings and numbers. Try: evo-bn demo"""


def main(arguments: Sequence[str] | None = None) -> None:
    gc.set_threshold(500_000)  # Imports make nearly this many objects, and little garbage.
    atexit.register(gc.freeze)  # Spares the exit a slow last collection of garbage.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every console can spell every name.
    try:
        app(arguments, prog_name="evo-bn")
    except (InputError, OSError) as error:
        note(f"Error: {error}")
        sys.exit(2)
