"""GeNIe's XDSL."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from graphlib import TopologicalSorter
from xml.etree.ElementTree import Element

import numpy as np

from evo_bn.errors import InputError, unknown
from evo_bn.network.formats.draft import Draft, not_a_bayesian_network, numbers
from evo_bn.network.formats.markup import DECLARATION, parse
from evo_bn.network.formats.spelling import Alphabet

_IDENTIFIER = r"[A-Za-z][A-Za-z0-9_]*"
ALPHABET = Alphabet(name=_IDENTIFIER, state=_IDENTIFIER, needs_two_states=True)
# In GeNIe's tables the last parent varies fastest. aGrUM, at least up to 3.3, has the first do so.
_REVERSING_APP = re.compile(r"aGrUM (?:[0-2]\.|3\.[0-3]\b)")


def read(text: str) -> Draft:
    root, draft = parse(text, "smile"), Draft()
    if root.find("dynamic") is not None:
        raise InputError("This is a dynamic network. Unroll it in GeNIe first.")
    reversed_parents = any(_REVERSING_APP.match(genie.get("app", "")) for genie in root.iter("genie"))
    nodes = [(node.get("id", ""), node) for node in root.findall("nodes/*")]
    for name, node in nodes:
        if node.tag in ("noisymax", "noisyadder"):
            raise InputError(
                f"{name!r} is a {node.tag} node. Change its type to a general chance node in GeNIe."
            )
        if node.tag not in ("cpt", "deterministic"):
            raise not_a_bayesian_network(name, node.tag)
        draft.add_variable(name, [state.get("id", "") for state in node.findall("state")])
    for name, node in nodes:
        parents = node.findtext("parents", "").split()
        draft.add_parents(name, parents[::-1] if reversed_parents else parents)
    # <nodes> lists parents first; the drawing has the order in which the author made them.
    drawn = [name for node in root.iter("node") if (name := node.get("id", "")) in draft.states]
    draft.states = {name: draft.states[name] for name in (*drawn, *draft.states)}
    shapes = draft.shapes()
    draft.tables = {name: _table(draft, name, node, shapes[name]) for name, node in nodes}
    return draft


def _table(draft: Draft, name: str, node: Element, shape: tuple[int, ...]) -> np.ndarray:
    if node.tag == "cpt":
        return numbers(node.findtext("probabilities", ""), shape, name)
    results = node.findtext("resultingstates", "").split()
    if len(results) != math.prod(shape[:-1]):
        raise InputError(
            f"{name!r} has {len(results):,} resulting states but needs {math.prod(shape[:-1]):,}."
        )
    codes = draft.codes(name)
    table = np.zeros((len(results), shape[-1]))
    for row, state in enumerate(results):
        if state not in codes:
            raise unknown(f"state of {name!r}:", state, codes)
        table[row, codes[state]] = 1
    return table.reshape(shape)


def write(draft: Draft) -> Iterator[str]:
    if any(len(parents) > 1 for parents in draft.parents.values()):
        draft.notes.append("pyAgrum 3.3 misreads XDSL tables with several parents. Give it BIF or XMLBIF.")
    order = list(TopologicalSorter(draft.parents).static_order())  # GeNIe needs parents first
    cells = draft.printed_tables()
    yield f'{DECLARATION}\n<smile version="1.0" id="unknown" numsamples="10000">\n  <nodes>'
    for name in order:
        yield f'    <cpt id="{name}">'
        yield from (f'      <state id="{state}" />' for state in draft.states[name])
        if draft.parents[name]:
            yield f"      <parents>{' '.join(draft.parents[name])}</parents>"
        yield f"      <probabilities>{' '.join(cells[name])}</probabilities>\n    </cpt>"
    yield '  </nodes>\n  <extensions>\n    <genie version="1.0" name="unknown">'
    for name, (left, top) in _layers(draft, order).items():
        yield (
            f'      <node id="{name}"><name>{name}</name><interior color="e5f6f7" />'
            '<outline color="000080" /><font color="000000" name="Arial" size="8" />'
            f"<position>{left} {top} {left + 110} {top + 40}</position></node>"
        )
    yield "    </genie>\n  </extensions>\n</smile>"


def _layers(draft: Draft, order: list[str]) -> dict[str, tuple[int, int]]:
    """A place for each node below its parents, so that they don't open in one heap."""
    depths: dict[str, int] = {}
    filled: Counter[int] = Counter()
    places = {}
    for name in order:
        depth = depths[name] = 1 + max((depths[parent] for parent in draft.parents[name]), default=-1)
        places[name] = (20 + 130 * filled[depth], 20 + 90 * depth)
        filled[depth] += 1
    return {name: places[name] for name in draft.states}
