"""The command line. Commands import lazily, so that --help needs only typer."""

import atexit
import gc
import io
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Annotated

import typer

from evo_bn import __version__
from evo_bn.cli import catalogue, compiling, example, graphs, learning, networks, questions, study, validating
from evo_bn.cli.console import note
from evo_bn.cli.parent_sets import parent_sets
from evo_bn.errors import InputError

_COMMANDS: dict[str, Callable[..., None]] = {
    "demo": learning.demo,
    "example": example.example,
    "learn": learning.learn,
    "resume": learning.resume,
    "validate": validating.validate,
    "study": study.study,
    "score": graphs.score,
    "compare": graphs.compare,
    "parent-sets": parent_sets,
    "sample": networks.sample,
    "query": questions.query,
    "effect": questions.effect,
    "importance": questions.importance,
    "predict": networks.predict,
    "convert": networks.convert,
    "compile": compiling.compile_ahead,
    "list": catalogue.list_parts,
}


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"evo-bn {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Learn Bayesian networks from tables of categories, ratings and numbers. Try: evo-bn demo"""


def _app(first: str | None) -> typer.Typer:
    """With only the command that comes `first`, if one does, since each takes time to build."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
        callback=_root,
    )
    for name in [first] if first in _COMMANDS else _COMMANDS:
        app.command(name)(_COMMANDS[name])
    return app


def _put_off(name: str) -> None:
    """Have another package's `import name` wait until the module is used."""

    def attribute(wanted: str) -> object:
        if wanted == "__file__":  # Tools ask this of every module.
            raise AttributeError(wanted)
        if sys.modules.get(name) is stand_in:
            del sys.modules[name]
        return getattr(import_module(name), wanted)

    vars(stand_in := ModuleType(name))["__getattr__"] = attribute
    if name not in sys.modules and find_spec(name):
        sys.modules[name] = stand_in


def main(arguments: Sequence[str] | None = None) -> None:
    gc.set_threshold(500_000)  # Imports make nearly this many objects, and little garbage.
    atexit.register(gc.freeze)  # Spares the exit a slow last collection of garbage.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every console can spell every name.
    for name in ("moocore", "yaml"):  # DEAP and Numba import them, for what no command asks of those.
        _put_off(name)
    first = next(iter(sys.argv[1:] if arguments is None else arguments), None)
    try:
        _app(first)(arguments, prog_name="evo-bn")
    except (InputError, OSError) as error:
        note(f"Error: {error}")
        sys.exit(2)
