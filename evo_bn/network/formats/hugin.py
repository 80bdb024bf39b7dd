"""Hugin's NET language, as Hugin, bnlearn and aGrUM write it."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from evo_bn.errors import InputError
from evo_bn.network.checks import EXACT
from evo_bn.network.formats.draft import Draft, not_a_bayesian_network, numbers, slots
from evo_bn.network.formats.scanning import blocks, excerpt, statements, without_comments, words
from evo_bn.network.formats.spelling import Alphabet

# pgmpy splits states at spaces, commas and brackets, and takes "node " anywhere for a declaration.
# bnlearn takes % for a comment and counts braces, even within quotes.
ALPHABET = Alphabet(
    name=r"(?!(?:net|potential|data|.*node)$)[A-Za-z_][A-Za-z0-9_]*",
    state=r"(?!.*(?:/[/*]|data=))[!#$&'*+\-./0-9:;<=>?@A-Z\[\]^_`a-z|~]+",
    needs_two_states=True,
)

_OTHER_KINDS = ("decision", "utility", "continuous", "function")
_POTENTIAL = re.compile(r"potential\s*+\((.*)\)", re.S)
_NODE = re.compile(r"(?:discrete\s++)?node\s++(.+)", re.S)


def read(text: str) -> Draft:
    draft, potentials = Draft(), []
    for heading, body in blocks(without_comments(text, "%", r"%[^\n]*+")):
        *kinds, name = heading.split() or [""]
        if found := _POTENTIAL.fullmatch(heading):
            potentials.append((found[1], _attributes(body)))
        elif found := _NODE.fullmatch(heading):
            _add_node(draft, " ".join(found[1].split()), _attributes(body))
        elif other := [kind for kind in kinds if kind in _OTHER_KINDS]:
            raise not_a_bayesian_network(name, other[0])
        elif kinds[:1] == ["class"]:
            raise InputError(f"{name!r} is a class. Save it from Hugin as a plain network.")
        elif heading.split()[:1] != ["net"]:
            raise InputError(f"Expected 'net', 'node' or 'potential', not {excerpt(heading)}.")
    families = [(_family(draft, subject) or [""], attributes) for subject, attributes in potentials]
    for (name, *parents), _ in families:
        draft.add_parents(name, parents)
    shapes = draft.shapes()
    with np.errstate(all="ignore"):
        for (name, *_), attributes in families:
            draft.tables[name] = _table(name, shapes[name], attributes)
    return draft


def _family(draft: Draft, subject: str) -> list[str]:
    return [name for part in subject.split("|") for name in draft.declared(words(part))]


def _add_node(draft: Draft, name: str, attributes: dict[str, str]) -> None:
    """Only a labelled node must name its states. Those of the others follow from their values."""
    labels, values = (words(attributes.get(key, "").strip("()")) for key in ("states", "state_values"))
    subtype = attributes.get("subtype", "").strip('"')
    if subtype == "interval" and values:
        values, draft.cuts[name] = _intervals(name, values)
    elif subtype == "boolean":
        values = ["false", "true"]
    elif subtype != "number":
        values = [str(position) for position in range(len(labels))]
    if labels and values and len(labels) != len(values):
        raise InputError(f"{name!r} lists {len(labels)} states, but its values make {len(values)}.")
    named = labels and (all(labels) or (any(labels) and subtype in ("", "label")))
    draft.add_variable(name, labels if named else values)


def _intervals(name: str, ends: list[str]) -> tuple[list[str], tuple[float, ...]]:
    """Their labels, and the largest number in each but the last. An interval includes its lower end."""
    bounds = numbers(" ".join(ends), [len(ends)], name).tolist()
    labels, cuts = [], []
    for position, (low, high) in enumerate(pairwise(bounds)):
        if not low <= high:
            raise InputError(f"The state values of {name!r} must rise.")
        after_point = position > 0 and bounds[position - 1] == low
        opening = "(" if after_point or low == -math.inf else "["
        closing = "]" if position == len(bounds) - 2 and high < math.inf else ")"
        labels.append(
            ends[position] if low == high else f"{opening}{ends[position]}, {ends[position + 1]}{closing}"
        )
        cuts.append(high if low == high else math.nextafter(high, -math.inf))
    return labels, tuple(cuts[:-1])


def _attributes(body: str) -> dict[str, str]:
    pairs = (statement.partition("=") for statement in statements(body))
    return {key.strip(): value.strip() for key, _, value in pairs}


def _table(name: str, shape: tuple[int, ...], attributes: dict[str, str]) -> np.ndarray:
    """Hugin's rows are weights, which need not sum to 1."""
    if "data" not in attributes:
        raise InputError(f"The potential of {name!r} has no data. Tables given by expressions are not read.")
    weights = numbers(attributes["data"].replace("(", " ").replace(")", " "), shape, name)
    sums = weights.sum(axis=-1, keepdims=True)
    inexact = np.abs(sums - 1) > EXACT
    if not inexact.any():
        return weights
    if weights.min() < 0 or not 0 < sums.min() <= sums.max() < math.inf:
        raise InputError(f"The table of {name!r} has a negative weight, or a row without a positive sum.")
    return np.where(inexact, weights / sums, weights)


def write(draft: Draft) -> Iterator[str]:
    yield "net\n{\n}"
    for name, states in draft.states.items():
        quoted = '" "'.join(states)
        yield f'node {name}\n{{\n  states = ("{quoted}");\n}}'
    for name, cells in draft.printed_tables().items():
        *outer, width = draft.tables[name].shape
        template, parents = f"({slots(width)})", draft.parents[name]
        for size in reversed(outer):
            template = "(" + "\n    ".join([template] * size) + ")"
        family = f"{name} | {' '.join(parents)}" if parents else name
        yield f"potential ({family})\n{{\n  data = {template % cells};\n}}"
