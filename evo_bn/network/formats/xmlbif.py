"""XMLBIF 0.3, as Weka, pgmpy, aGrUM and JavaBayes write it."""

from collections.abc import Iterator, Sequence
from html import escape

from evo_bn.errors import InputError
from evo_bn.network.formats.draft import Draft, not_a_bayesian_network, numbers, slots
from evo_bn.network.formats.markup import DECLARATION, TEXT, parse, texts
from evo_bn.network.formats.spelling import Alphabet

ALPHABET = Alphabet(name=TEXT, state=TEXT)


def read(text: str) -> Draft:
    networks = parse(text, "BIF").findall("network")
    if len(networks) != 1:
        raise InputError(f"Expected one <NETWORK>, not {len(networks)}.")
    draft, tables = Draft(), {}
    for variable in networks[0].findall("variable"):
        name = variable.findtext("name", "").strip()
        if (kind := variable.get("TYPE", variable.get("type", "nature")).lower()) != "nature":
            raise not_a_bayesian_network(name, kind)
        draft.add_variable(name, texts(variable, "outcome"))
    for definition in networks[0].findall("definition"):
        name = definition.findtext("for", "").strip()
        draft.add_parents(name, texts(definition, "given"))
        tables[name] = definition.findtext("table", "")
    draft.tables = {name: numbers(tables[name], shape, name) for name, shape in draft.shapes().items()}
    return draft


def write(draft: Draft) -> Iterator[str]:
    yield f'{DECLARATION}\n<BIF VERSION="0.3">\n<NETWORK>\n<NAME>unknown</NAME>'
    for name, states in draft.states.items():
        yield f'<VARIABLE TYPE="nature">\n{_lines("NAME", [name])}{_lines("OUTCOME", states)}</VARIABLE>'
    for name, cells in draft.printed_tables().items():
        width = len(draft.states[name])
        table = "\n    ".join([slots(width)] * (len(cells) // width)) % cells
        family = _lines("FOR", [name]) + _lines("GIVEN", draft.parents[name])
        yield f"<DEFINITION>\n{family}  <TABLE>{table}</TABLE>\n</DEFINITION>"
    yield "</NETWORK>\n</BIF>"


def _lines(tag: str, texts: Sequence[str]) -> str:
    return "".join([f"  <{tag}>{escape(text, False)}</{tag}>\n" for text in texts])
