"""The commands that ask a network or a result a question."""

from pathlib import Path
from typing import Annotated

import typer
lazy import pandas as pd

import evo_bn
from evo_bn.cli.assignments import Do, assignments, evidence
from evo_bn.cli.console import aligned, note, say
from evo_bn.cli.options import NetworkSource
lazy from evo_bn.network.network import Network
lazy from evo_bn.network.rows import in_units

_GIVEN_HELP = (
    "An observation: a value, a range LOW..HIGH, any of A,B, or a likelihood A:0.8,B:0.1. Repeatable."
)


def query(
    source: NetworkSource,
    variables: Annotated[list[str], typer.Argument(metavar="VARIABLE...", help="Several give their joint.")],
    given: Annotated[
        list[str] | None, typer.Option("--given", "--evidence", metavar="NAME=VALUE", help=_GIVEN_HELP)
    ] = None,
    do: Do = None,
) -> None:
    """Print probabilities, given what is observed or set."""
    network = evo_bn.Network.load(source)
    answer = network.query(variables, evidence(given, network), assignments(do, network))
    labels = answer.index if len(variables) > 1 else zip(answer.index)
    rows = [(*states, f"{probability:.6g}") for states, probability in zip(labels, answer, strict=True)]
    say("\n".join(aligned([(*variables, "probability"), *rows])))
    _remark(network, variables[0], answer)


def _remark(network: Network, name: str, answer: pd.Series) -> None:
    facts, rule = answer.attrs, network.recipe.rules[network.index(name)]
    if "mean" in facts and rule.reads == "dates":
        note(f"Mean {in_units(rule, facts['mean'])}.")
    elif "mean" in facts:
        note(f"Mean {facts['mean']:.6g}, standard deviation {facts['sd']:.6g}.")
    if "rows" in facts:
        note(f"Training rows behind it, in the thinnest table used: {facts['rows']:,.0f}.")
    if facts["error"]:
        note(f"Estimated by sampling, with a standard error of at most about {facts['error']:.1g}.")


def effect(
    source: Annotated[Path, typer.Argument(metavar="RESULT", help="A result.json or its folder.")],
    cause: Annotated[str, typer.Argument(metavar="CAUSE")],
    outcome: Annotated[str, typer.Argument(metavar="OUTCOME")],
    values: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="FROM TO", help="The two values of the cause to compare."),
    ] = None,
    level: Annotated[float, typer.Option(metavar="SHARE", help="Of the interval.")] = 0.95,
) -> None:
    """Print how setting one variable would change another."""
    table = evo_bn.Result.load(source).effect(cause, outcome, values, level)
    lines = [["change", "outcome", "estimate", "low", "high", "adjusted for", "assuming"]]
    for change, measure, *numbers, adjusted, assumed in table.itertuples(index=False):
        lists = ", ".join(map(str, adjusted)), ", ".join(f"{tail} -> {head}" for tail, head in assumed)
        lines.append(
            [
                f"{cause} {change}",
                measure,
                *(f"{number:.4g}" for number in numbers),
                *(own or "-" for own in lists),
            ]
        )
    say("\n".join(aligned(lines)))
    note(*table.attrs["notes"])


def importance(source: NetworkSource, variable: Annotated[str, typer.Argument(metavar="VARIABLE")]) -> None:
    """Rank the other variables by what each tells about this one."""
    bits = evo_bn.Network.load(source).importance(variable)
    say("\n".join(aligned([("variable", "bits"), *((name, f"{own:.4f}") for name, own in bits.items())])))
