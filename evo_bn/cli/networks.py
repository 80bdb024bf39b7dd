"""The commands that use a network with its tables."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import evo_bn
from evo_bn.cli.console import aligned, note, say
from evo_bn.cli.flags import READING, with_flags
from evo_bn.cli.options import Data, NetworkSource, OutFile, Overwrite, check_new
from evo_bn.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


def sample(
    source: NetworkSource,
    rows: Annotated[int, typer.Option(metavar="N", help="The number of rows.")] = 1000,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="One seed gives one table.")] = 1,
    out: OutFile = None,
    overwrite: Overwrite = False,
) -> None:
    """Draw rows from a network."""
    check_new(out, overwrite)
    _deliver(evo_bn.Network.load(source).sample(rows, seed), out)


def query(
    source: NetworkSource,
    variables: Annotated[list[str], typer.Argument(metavar="VARIABLE...", help="Several give their joint.")],
    given: Annotated[
        list[str] | None,
        typer.Option("--given", "--evidence", metavar="NAME=VALUE", help="An observation. Repeatable."),
    ] = None,
) -> None:
    """Print exact probabilities, given evidence."""
    network = evo_bn.Network.load(source)
    answer = network.query(variables, _evidence(given or [], set(map(str, network.names))))
    labels = answer.index if len(variables) > 1 else zip(answer.index)
    rows = [(*states, f"{probability:.6g}") for states, probability in zip(labels, answer, strict=True)]
    say("\n".join(aligned([(*variables, "probability"), *rows])))


def _evidence(observations: Sequence[str], names: set[str]) -> dict[str, str]:
    evidence: dict[str, str] = {}
    for text in observations:
        # Both a name and a state such as <=5 may hold an equals sign.
        splits = [(text[:at].strip(), text[at + 1 :].strip()) for at, sign in enumerate(text) if sign == "="]
        if not splits:
            raise InputError(f"Write evidence as NAME=VALUE, not as {text!r}.")
        name, value = next((split for split in splits if split[0] in names), splits[0])
        if evidence.setdefault(name, value) != value:
            raise InputError(f"The evidence gives {name!r} two values.")
    return evidence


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
    elif log_likelihood:
        table = network.log_likelihood(rows).to_frame()
    else:
        table = network.predict(rows, target).to_frame()
        if probabilities:
            table = table.join(
                network.predict_proba(rows, target).rename(columns=lambda s: f"P({target}={s})")
            )
    note(*rows.notes)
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


def _deliver(table: "pd.DataFrame", out: Path | None) -> None:
    from evo_bn.data.writing import csv_blocks, write_table

    if out is None:
        sys.stdout.buffer.writelines(csv_blocks(table))
        sys.stdout.flush()
    else:
        write_table(table, out)
        note(f"Wrote {len(table):,} rows to {out}.")
