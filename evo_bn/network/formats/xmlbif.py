"""XMLBIF 0.3, as Weka, pgmpy, aGrUM and JavaBayes write it."""

from collections.abc import Iterator
from html import escape

from evo_bn.errors import InputError
from evo_bn.network.formats.draft import Draft, not_a_bayesian_network, numbers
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
        yield f'<VARIABLE TYPE="nature">\n{_line("NAME", name)}'
        yield from (_line("OUTCOME", state) for state in states)
        yield "</VARIABLE>"
    for name, parents in draft.parents.items():
        yield f"<DEFINITION>\n{_line('FOR', name)}"
        yield from (_line("GIVEN", parent) for parent in parents)
        yield "  <TABLE>" + "\n    ".join(draft.rows(name)) + "</TABLE>\n</DEFINITION>"
    yield "</NETWORK>\n</BIF>"
    if draft.legend:
        yield f"<!-- {draft.legend} -->"


def _line(tag: str, text: str) -> str:
    return f"  <{tag}>{escape(text, quote=False)}</{tag}>"
