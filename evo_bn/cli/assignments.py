"""NAME=VALUE on the command line, as evidence or as a setting."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Any

import typer

from evo_bn.errors import InputError
lazy from evo_bn.network.evidence import read_evidence
lazy from evo_bn.network.network import Network

Do = Annotated[
    list[str] | None,
    typer.Option("--do", metavar="NAME=VALUE", help="Set a variable, as an experiment would. Repeatable."),
]


def assignments(texts: Sequence[str] | None, network: Network) -> dict[str, str]:
    found: dict[str, str] = {}
    names = set(map(str, network.names))
    for text in texts or ():
        # Both a name and a state such as <=5 may hold an equals sign.
        splits = [(text[:at].strip(), text[at + 1 :].strip()) for at, sign in enumerate(text) if sign == "="]
        if not splits:
            raise InputError(f"Write NAME=VALUE, not {text!r}.")
        name, value = next((split for split in splits if split[0] in names), splits[0])
        if found.setdefault(name, value) != value:
            raise InputError(f"{name!r} is given two values.")
    return found


def evidence(texts: Sequence[str] | None, network: Network) -> dict[str, Any]:
    return {name: _observation(name, text, network) for name, text in assignments(texts, network).items()}


def _observation(name: str, text: str, network: Network) -> Any:
    """A text that is no single value may be LOW..HIGH, or A,B or A:0.8,B:0.1."""
    with suppress(InputError):
        read_evidence(network, {name: text})
        return text
    if ".." in text:
        return tuple(end.strip() or None for end in text.split("..", 1))
    items = [item.strip() for item in text.split(",")]
    with suppress(ValueError):
        return {state: float(weight) for state, weight in (item.rsplit(":", 1) for item in items)}
    return items if len(items) > 1 else text
