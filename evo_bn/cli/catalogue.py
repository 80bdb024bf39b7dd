"""The command that lists what can be chosen."""

from typing import Annotated, Any

import typer

from evo_bn.cli.console import aligned, say
from evo_bn.cli.options import Plugins
from evo_bn.errors import unknown
lazy from evo_bn.cli.plugins import plugged_in
lazy from evo_bn.network.formats.files import BUNDLED, FORMATS
lazy from evo_bn.plugins import REGISTRIES
lazy from evo_bn.registry import Registry


def list_parts(
    topic: Annotated[
        str | None,
        typer.Argument(metavar="[TOPIC]", help="A heading, such as scores, or a name, such as bdeu."),
    ] = None,
    plugins: Plugins = None,
) -> None:
    """List algorithms, scores, operators, networks and formats."""
    registries = sorted(REGISTRIES.values(), key=lambda registry: registry.kind not in ("algorithm", "score"))
    with plugged_in(plugins):
        parts = [(registry, name) for registry in registries for name in registry.names()]
    if named := [(registry, name) for registry, name in parts if name == (topic or "").lower()]:
        for registry, name in named:
            _describe(registry, name)
        return
    sections = {f"{r.kind}s": [(name, _purpose(r.entry(name))) for name in r.names()] for r in registries}
    sections["networks"] = [(name, "") for name in BUNDLED]
    sections["formats"] = [(end, "read and write" if way.read else "write") for end, way in FORMATS.items()]
    if topic and topic.lower() not in sections:
        raise unknown("topic", topic, [*sections, *(name for _, name in parts)])
    for heading in [topic.lower()] if topic else filter(sections.get, sections):
        say(heading.capitalize(), *aligned(sections[heading], "  "), "")


def _purpose(entry: Any) -> str:
    return (entry.__doc__ or "").strip().partition("\n")[0]


def _describe(registry: Registry[Any], name: str) -> None:
    entry = registry.entry(name)
    fields = getattr(entry, "model_fields", {}).items()
    rows = [(key, "(needed)" if field.is_required() else repr(field.default)) for key, field in fields]
    say(f"The {registry.kind} {name}. {_purpose(entry)}", *(["Settings and defaults:"] if rows else []))
    say(*aligned(rows, "  "))
