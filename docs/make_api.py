"""Write docs/api.md from the docstrings of `evo_bn`'s public names. Run it after changing one."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import evo_bn

PAGE = Path(__file__).with_name("api.md")
EXTENDING = [
    *("register", "toolbox", "Problem", "Individual", "Monitor", "Family"),
    *("Score", "Operator", "Initialiser", "Distribution"),
]
INTRODUCTION = """# API reference

Made from the docstrings by `python docs/make_api.py`. Each name is `evo_bn.NAME`. A class lists its fields
and its documented members; for an algorithm, a score or another part, the fields are its settings.
[Extending](extending.md) has examples.
"""


def signature(name: str, function: Any) -> str:
    node = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    assert isinstance(node, ast.FunctionDef)
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    node.args.args = [argument for argument in node.args.args if argument.arg not in ("self", "cls")]
    return f"{name}({ast.unparse(node.args)})"


def own_classes(kind: type) -> list[type]:
    return [base for base in reversed(kind.__mro__) if base.__module__.startswith("evo_bn.")]


def fields(kind: type) -> Iterator[str]:
    """A field's comment, beside it or above it, says what it is."""
    comments: dict[str, str] = {}
    for base in own_classes(kind):
        lines = inspect.getsource(base).splitlines()
        for node in ast.parse("\n".join(lines)).body[0].body:  # type: ignore[attr-defined]
            if isinstance(node, ast.AnnAssign) and not (name := ast.unparse(node.target)).startswith("_"):
                above = lines[node.lineno - 2].strip()
                comment = lines[node.lineno - 1].partition("  # ")[2] or above[2:] * above.startswith("# ")
                comments[name] = comment or comments.get(name, "")
    settings = getattr(kind, "model_fields", {})
    for name, comment in comments.items():
        explained = comment and (not settings or kind.__name__ in EXTENDING)
        if name in settings or explained or kind is evo_bn.Family:
            default = (
                ""
                if name not in settings or settings[name].is_required()
                else f" = {settings[name].default!r}"
            )
            yield f"- `{name}{default}`" + f": {comment}" * bool(comment)


def members(kind: type) -> Iterator[str]:
    """A part's methods are shown once, under the class that users subclass."""
    is_part = hasattr(kind, "model_fields") and kind.__name__ not in EXTENDING
    found = {} if is_part else {name: one for base in own_classes(kind) for name, one in vars(base).items()}
    for name, member in found.items():
        member = getattr(member, "__func__", member)
        is_property = isinstance(member, property | cached_property)
        if (is_property or inspect.isfunction(member)) and member.__doc__ and not name.startswith("_"):
            heading = name if is_property else signature(name, member)
            yield f"- `{heading}`: {' '.join(member.__doc__.split())}"


def section(name: str) -> str:
    thing = getattr(evo_bn, name)
    text = inspect.cleandoc(thing.__doc__ or "")
    if not inspect.isclass(thing):
        return f"### `{name}`\n\n`{signature(name, thing)}`\n\n{text}\n"
    return (
        "\n\n".join(filter(None, [f"### `{name}`", text, "\n".join([*fields(thing), *members(thing)])]))
        + "\n"
    )


def page() -> str:
    others = sorted(set(evo_bn.__all__) - set(EXTENDING), key=str.casefold)
    groups = {
        "Functions": [name for name in others if not inspect.isclass(getattr(evo_bn, name))],
        "For extending and subclassing": EXTENDING,
        "Other classes": [name for name in others if inspect.isclass(getattr(evo_bn, name))],
    }
    parts = (f"## {title}\n\n" + "\n".join(map(section, names)) for title, names in groups.items())
    return "\n".join([INTRODUCTION, *parts])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
