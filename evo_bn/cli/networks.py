"""The commands that use a network with its tables."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer
lazy import pandas as pd

import evo_bn
from evo_bn.cli.assignments import Do, assignments
from evo_bn.cli.console import note
from evo_bn.cli.flags import READING, with_flags
from evo_bn.cli.options import Data, NetworkSource, OutFile, Overwrite, check_new
from evo_bn.errors import InputError
lazy from evo_bn.data.writing import csv_blocks, write_table


def sample(
    source: NetworkSource,
    rows: Annotated[int, typer.Option(metavar="N", help="The number of rows.")] = 1000,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="One seed gives one table.")] = 1,
    do: Do = None,
    out: OutFile = None,
    overwrite: Overwrite = False,
) -> None:
    """Draw rows from a network."""
    check_new(out, overwrite)
    network = evo_bn.Network.load(source)
    _deliver(network.sample(rows, seed, assignments(do, network)), out)


@with_flags(*READING)
def predict(
    reading: dict[str, Any],
    source: NetworkSource,
    data: Data,
    target: Annotated[str | None, typer.Option(metavar="NAME", help="The variable to predict.")] = None,
    probabilities: Annotated[bool, typer.Option("--probabilities", help="Add a column per state.")] = False,
    impute: Annotated[bool, typer.Option("--impute", help="Fill every gap instead.")] = False,
    log_likelihood: Annotated[bool, typer.Option("--log-likelihood", help="Give ln P(row) instead.")] = False,
    out: OutFile = None,
    overwrite: Overwrite = False,
) -> None:
    """Predict a variable in each row of a table, or fill its gaps."""
    if (target is not None) + impute + log_likelihood != 1 or (probabilities and target is None):
        raise InputError(
            "Give one of --target NAME (with --probabilities or not), --impute and --log-likelihood."
        )
    check_new(out, overwrite)
    network = evo_bn.Network.load(source)
    rows = network.recipe.apply(data, **reading)
    if impute:
        table = network.impute(rows)
    else:
        table = (network.log_likelihood(rows) if log_likelihood else network.predict(rows, target)).to_frame()
    notes = table.attrs["notes"]
    if target is not None:
        if network.index(target) in network.scales:
            table = table.join(network.predict_number(rows, target).add_prefix(f"{target} "))
        if probabilities:
            table = table.join(
                network.predict_proba(rows, target).rename(columns=lambda s: f"P({target}={s})")
            )
    note(*notes)
    _deliver(table, out)


def convert(
    source: NetworkSource,
    out: Annotated[
        Path, typer.Argument(metavar="FILE", help="Its ending names the format. See `evo-bn list`.")
    ],
    overwrite: Overwrite = False,
) -> None:
    """Write a network in another format."""
    check_new(out, overwrite)
    note(*evo_bn.Network.load(source).save(out), f"Wrote {out}.")


def _deliver(table: pd.DataFrame, out: Path | None) -> None:
    if out is None:
        sys.stdout.buffer.writelines(csv_blocks(table))
        sys.stdout.flush()
    else:
        write_table(table, out)
        note(f"Wrote {len(table):,} rows to {out}.")
