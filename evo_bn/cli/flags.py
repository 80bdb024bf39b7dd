"""The flags that stand for settings of `evo_bn.learn`, written once for all commands."""

import csv
import inspect
import re
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Annotated, Any, NamedTuple

import typer

from evo_bn.errors import InputError
lazy from evo_bn.data.labels import number_in


class Flag(NamedTuple):
    setting: str
    kind: Any  # a list for a flag that may be repeated
    metavar: str | None
    help: str
    read: Callable[[Any], Any] = lambda given: given
    alias: str | None = None

    @property
    def name(self) -> str:
        return self.alias or f"--{self.setting.replace('_', '-')}"

    @property
    def opposite(self) -> str:
        return f"--no-{self.name[2:]}"

    def parameter(self) -> inspect.Parameter:
        name = f"{self.name}/{self.opposite}" if self.kind is bool else self.name
        option = typer.Option(name, metavar=self.metavar, help=self.help, show_default=False)
        annotation = Annotated[self.kind | None, option]  # type: ignore[name-defined]
        return inspect.Parameter(
            self.setting, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
        )


def _arcs(texts: list[str]) -> list[list[str]]:
    arcs = [[name.strip() for name in text.split("->")] for text in texts]
    for text, arc in zip(texts, arcs, strict=True):
        if len(arc) != 2 or not all(arc):
            raise InputError(f'Write an arc as "from->to", in quotes, not as {text!r}.')
    return arcs


def _names(text: str) -> list[str]:
    return [name.strip() for row in csv.reader(text.splitlines(), skipinitialspace=True) for name in row]


def _names_or_all(names: list[str]) -> list[str] | str:
    return "all" if names == ["all"] else names


def _orders(texts: list[str]) -> Any:
    if not any("=" in text for text in texts):
        return _names_or_all(texts)
    return {name: _names(labels) for name, _, labels in (text.partition("=") for text in texts)}


def _bins(texts: list[str]) -> Any:
    if len(texts) == 1 and "=" not in texts[0]:
        return texts[0]
    bins: dict[str, Any] = {}
    for name, _, wanted in (text.rpartition("=") for text in texts):
        if not name:
            raise InputError("Give --bins either once as N, or for each column as NAME=N or NAME=CUT,CUT.")
        cuts = [cut if (number := number_in(cut)) is None else number for cut in _names(wanted) if cut]
        bins[name] = int(wanted) if wanted.isdecimal() else cuts
    return bins


SCORE = Flag("score", str, "NAME", "The score to maximise; emit by default. See `evo-bn list`.")
JOBS = Flag("jobs", int, "N", "The number of workers; by default, the usable cores.")
BACKEND = Flag(
    "backend", str, "NAME", "threads (the default), processes, dask, or a Dask scheduler's address."
)
# A resumed run may change these.
RESOURCES = (
    JOBS,
    BACKEND,
    Flag("time_limit", float, "SECONDS", "Stop after this long."),
    Flag("target_score", float, "SCORE", "Stop on reaching this score."),
    Flag("max_local_scores", int, "N", "Stop after requesting this many local scores."),
    Flag("cache_megabytes", float, "MB", "The memory for remembered scores."),
    Flag("checkpoint_interval", float, "SECONDS", "The time between checkpoints."),
)
SEARCH = (
    Flag("algorithm", str, "NAME", "The search; memetic by default. See `evo-bn list`."),
    SCORE,
    Flag("seed", int, "N", "One seed gives one answer; 1 by default."),
    Flag("max_parents", int, "K", "The most parents that a variable may have."),
    Flag("islands", int, "N", "The number of populations, with migration between them."),
    Flag("bootstrap", int, "N", "Learn again from N resamples, to tell how sure each edge is."),
    *RESOURCES,
)
CONSTRAINTS = (
    Flag("required", list[str], '"A->B"', "An arc that must be there. Repeatable.", _arcs, "--require"),
    Flag(
        "forbidden",
        list[str],
        '"A->B"',
        "An arc that must not be there; * is any text. Repeatable.",
        _arcs,
        "--forbid",
    ),
    Flag(
        "tiers",
        list[str],
        "A,B",
        "One tier; repeat it from earliest to latest. No arc points to an earlier tier.",
        lambda tiers: [_names(tier) for tier in tiers],
        "--tier",
    ),
    Flag(
        "forbid_within",
        list[str],
        "A,B|tiers",
        "No edge among these variables, or within any tier. Repeatable.",
        lambda groups: "tiers" if groups == ["tiers"] else [_names(group) for group in groups],
    ),
    Flag("start", str, "GRAPH", "A graph to start from."),
)
PREPARATION = (
    Flag("columns", str, "A,B", "Use only these columns.", _names),
    Flag("exclude", list[str], "NAME", "Leave out this column. Repeatable."),
    Flag("keep", list[str], "NAME", "Use this column although it looks like an ID. Repeatable."),
    Flag("categorical", list[str], "NAME|all", "Take every value as a state. Repeatable.", _names_or_all),
    Flag("numeric", list[str], "NAME|all", "Take this column as numbers. Repeatable.", _names_or_all),
    Flag(
        "ordinal", list[str], "NAME|NAME=LOW,HIGH", "This column's states have an order. Repeatable.", _orders
    ),
    Flag("discrete", bool, None, "Whether to bin numbers and ignore order, except in the columns named."),
    Flag("keep_case", list[str], "NAME|all", "Letter case matters here. Repeatable.", _names_or_all),
    Flag("bins", list[str], "N|NAME=N|NAME=CUT,CUT", "How to bin numbers and dates. Repeatable.", _bins),
    Flag("binning", str, "quantile|width", "Bins of equal shares (the default) or equal widths."),
    Flag(
        "missing", str, "em|state|drop", "Estimate empty cells (the default), name them, or drop their rows."
    ),
    Flag("missing_markers", list[str], "TEXT", "A cell that means missing. Repeatable."),
    Flag("tick_boxes", bool, None, "Whether a column of one label and empty cells has two states."),
    Flag("counts", str, "NAME", "A column that says how often each row occurred."),
    Flag("weights", str, "NAME", "A column of survey weights."),
    Flag(
        "group",
        str,
        "NAME",
        'A column that tells which rows belong together; "" for none.',
        lambda name: name or False,
    ),
    Flag("time", str, "NAME", "A column that orders the rows of a group in time."),
    Flag("lags", int, "N", "Add each variable's last N steps as variables."),
    Flag("interventions", str, "NAME", "A column that names the variable set in each row."),
)
READING = (
    Flag("header", bool, None, "Whether the first row holds the names."),
    Flag("skip_rows", int, "N", "The lines above the table."),
    Flag("skip_after_header", int, "N", "The rows of units below the header."),
    Flag("skip_footer", int, "N", "The last rows to leave out."),
    Flag("keep_empty_rows", bool, None, "Whether rows of empty cells are data."),
    Flag("separator", str, "CHARACTER|tab", "What stands between cells."),
    Flag("encoding", str, "NAME", "The text encoding, such as cp1250."),
    Flag("sheet", str, "NAME", "The sheet of a workbook."),
    Flag("decimal", str, ".|,", "The decimal mark."),
    Flag("day_first", bool, None, "Whether 01/02/2024 is the first of February."),
)
ALL = (*SEARCH, *CONSTRAINTS, *PREPARATION, *READING)

Command = Callable[..., None]


def _flags_for(message: str, flags: Sequence[Flag]) -> str:
    """A message says which settings to set, by their names in Python."""
    advice = "".join(re.findall(r"\b[Ss]et (.*)", message))
    named = [flag for flag in flags if flag in READING and re.search(rf"\b{flag.setting}\b", advice)]
    usages = [f"{f.name} or {f.opposite}" if f.kind is bool else f"{f.name} {f.metavar}" for f in named]
    return f" ({'; '.join(usages)})" if usages else ""


def with_flags(*flags: Flag) -> Callable[[Command], Command]:
    """Give a command these flags. Its first parameter receives those that were used, as settings."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> None:
            given = [(flag, arguments.pop(flag.setting)) for flag in flags]
            settings = {flag.setting: flag.read(text) for flag, text in given if text is not None}
            try:
                command(settings, **arguments)
            except InputError as error:
                raise InputError(f"{error}{_flags_for(str(error), flags)}") from None

        _, *own = inspect.signature(command).parameters.values()
        parameters = [*own, *(flag.parameter() for flag in flags)]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate
