"""BIF, as bnlearn, pgmpy, aGrUM and JavaBayes write it."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from evo_bn.errors import InputError, unknown
from evo_bn.network.formats.draft import Draft, not_a_bayesian_network, number_rows, numbers, slots
from evo_bn.network.formats.scanning import blocks, excerpt, statements, without_comments, words
from evo_bn.network.formats.spelling import Alphabet

# pyAgrum reserves the keywords, and pgmpy takes "table1" anywhere in a name for the start of a table.
# bnlearn ends a variable's name at a dot or a hyphen.
_FREE = r"(?!(?:network|variable|probability|property|type|discrete|default|table)$)"
_IDENTIFIER = r"[A-Za-z_][A-Za-z0-9_.-]*"
ALPHABET = Alphabet(
    name=rf"{_FREE}(?!.*(?:table|default)[0-9eE])[A-Za-z_][A-Za-z0-9_]*",
    state=rf"{_FREE}(?:{_IDENTIFIER}|-?[0-9]+|[0-9]+[A-DF-Za-df-z_][A-Za-z0-9_]*)",
    ignores_case=True,
    needs_two_states=True,
)

_COMMENT = r"//[^\n]*+|/\*.*?(?:\*/|\Z)"
_HEADING = re.compile(r"(network|variable|probability)\b\s*+(.*)", re.S | re.I)
_TYPE = re.compile(r"type\s++discrete\s*+\[\s*+(\d{1,9})\s*+\]\s*+\{(.*)\}", re.S | re.I)


def read(text: str) -> Draft:
    draft, potentials = Draft(), []
    for heading, body in blocks(without_comments(text, "/", _COMMENT)):
        found = _HEADING.fullmatch(heading)
        if not found:
            raise InputError(f"Expected 'network', 'variable' or 'probability', not {excerpt(heading)}.")
        keyword, subject = found[1].lower(), found[2]
        if keyword == "variable":
            name = " ".join(words(subject))
            draft.add_variable(name, _states(name, body))
        elif keyword == "probability":
            potentials.append((subject, body))
    families = [(_family(draft, subject) or [""], body) for subject, body in potentials]
    for (name, *parent_names), _ in families:
        draft.add_parents(name, parent_names)
    shapes = draft.shapes()
    for (name, *_), body in families:
        draft.tables[name] = _table(draft, name, shapes[name], body)
    return draft


def _family(draft: Draft, heading: str) -> list[str]:
    """The variable, then its parents. JavaBayes writes no bar between them."""
    inside = heading.removeprefix("(").removesuffix(")")
    if '"' in inside:
        return words(inside)
    return [name for part in re.split("[|,]", inside) for name in draft.declared(words(part))]


def _names(text: str) -> list[str]:
    """A list of names. Where commas separate them, a bare name may hold spaces."""
    if "," in text and '"' not in text:
        return [name for part in text.split(",") if (name := " ".join(part.split()))]
    return words(text)


def _states(name: str, body: str) -> list[str]:
    for statement in statements(body):
        if found := _TYPE.fullmatch(statement):
            states = _names(found[2])
            if len(states) != int(found[1]):
                raise InputError(f"{name!r} declares {found[1]} states but lists {len(states)}.")
            return states
        if statement.lower().split()[:2] == ["type", "continuous"]:
            raise not_a_bayesian_network(name, "continuous")
    raise InputError(f"The variable {name!r} has no line like 'type discrete [ 2 ] {{ yes, no }};'.")


def _table(draft: Draft, name: str, shape: tuple[int, ...], body: str) -> np.ndarray:
    rows, entries = [], {}
    for statement in statements(body):
        if statement[0] == "(":
            rows.append(statement[1:].rpartition(")"))
            continue
        keyword, *rest = statement.split(maxsplit=1)
        if keyword.lower() not in ("table", "default", "property"):
            raise InputError(f"The table of {name!r} holds {excerpt(statement)}.")
        entries[keyword.lower()] = "".join(rest)
    table = np.full(shape, numbers(entries["default"], shape[-1:], name) if "default" in entries else np.nan)
    if "table" in entries:  # here the variable itself varies slowest
        table[...] = np.moveaxis(numbers(entries["table"], (shape[-1], *shape[:-1]), name), 0, -1)
    if rows:
        row_labels, _, values = zip(*rows, strict=True)
        positions = _positions(draft, name, row_labels)
        table.reshape(-1, shape[-1])[positions] = number_rows(values, shape[-1], name)
    if np.isnan(table).any():
        gap = np.argwhere(np.isnan(table).reshape(shape))[0]
        labels = ", ".join(draft.states[parent][gap[axis]] for axis, parent in enumerate(draft.parents[name]))
        raise InputError(f"The table of {name!r} has no probabilities for ({labels}).")
    return table


def _configurations(draft: Draft, name: str) -> Iterator[str]:
    return map(", ".join, product(*(draft.states[parent] for parent in draft.parents[name])))


def _positions(draft: Draft, name: str, rows: Sequence[str]) -> list[int]:
    """The number of the configuration that each row names."""
    # Nearly every file spells its rows as we do, and looking those up is far quicker than taking them apart.
    usual = dict(zip(_configurations(draft, name), range(len(rows)), strict=False))
    positions = [usual[row] if row in usual else _position(draft, name, row) for row in rows]
    if len(set(positions)) < len(positions):
        raise InputError(f"The table of {name!r} has two rows for the same states of its parents.")
    return positions


def _position(draft: Draft, name: str, row: str) -> int:
    parents, position = draft.parents[name], 0
    labels = _names(row + "," if len(parents) == 1 else row)
    if len(labels) != len(parents):
        raise InputError(f"{name!r} has {len(parents)} parents, but a row of its table is {excerpt(row)}.")
    for parent, label in zip(parents, labels, strict=True):
        codes = draft.codes(parent)
        if label not in codes:
            raise unknown(f"state of {parent!r} in the table of {name!r}:", label, codes)
        position = position * len(codes) + codes[label]
    return position


def write(draft: Draft) -> Iterator[str]:
    yield "network unknown {\n}"
    for name, states in draft.states.items():
        yield f"variable {name} {{\n  type discrete [ {len(states)} ] {{ {', '.join(states)} }};\n}}"
    for name, cells in draft.printed_tables().items():
        row, parents = slots(len(draft.states[name]), ", "), draft.parents[name]
        if parents:
            # The alphabet has no %, so labels are safe in a template.
            rows = "".join([f"  ({labels}) {row};\n" for labels in _configurations(draft, name)])
            yield f"probability ( {name} | {', '.join(parents)} ) {{\n{rows % cells}}}"
        else:
            yield f"probability ( {name} ) {{\n  table {row % cells};\n}}"
