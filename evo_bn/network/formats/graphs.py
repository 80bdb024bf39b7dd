"""Formats that hold the graph without its tables: DOT, GraphML and bnlearn's model strings."""

from collections.abc import Iterator
from html import escape

from evo_bn.network.formats.draft import Draft
from evo_bn.network.formats.markup import DECLARATION, TEXT
from evo_bn.network.formats.spelling import Alphabet

# Graphviz gives backslashes and character references a meaning in labels.
DOT_ALPHABET = Alphabet(name=rf"(?!.*(?:\\|&#?\w+;)){TEXT}")
GRAPHML_ALPHABET = Alphabet(name=TEXT)
MODEL_STRING_ALPHABET = Alphabet(name=rf"(?!.*[\[\]|:]){TEXT}")


def write_dot(draft: Draft) -> Iterator[str]:
    quoted = {name: '"' + name.replace('"', '\\"') + '"' for name in draft.parents}
    yield "digraph {"
    yield from (f"  {name};" for name in quoted.values())
    for name, parents in draft.parents.items():
        yield from (f"  {quoted[parent]} -> {quoted[name]};" for parent in parents)
    yield "}"


def write_graphml(draft: Draft) -> Iterator[str]:
    yield f'{DECLARATION}\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    yield '  <key id="label" for="node" attr.name="label" attr.type="string" />'
    yield '  <graph edgedefault="directed">'
    for name in map(escape, draft.parents):
        yield f'    <node id="{name}"><data key="label">{name}</data></node>'
    for name, parents in draft.parents.items():
        yield from (f'    <edge source="{escape(parent)}" target="{escape(name)}" />' for parent in parents)
    yield "  </graph>\n</graphml>"


def write_model_string(draft: Draft) -> Iterator[str]:
    yield "".join(
        f"[{name}|{':'.join(parents)}]" if parents else f"[{name}]" for name, parents in draft.parents.items()
    )
