"""Names for scores, algorithms and other parts, so that settings files can choose them."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any

from pydantic_core import core_schema

from evo_bn.errors import InputError, unknown
from evo_bn.settings import Settings


def _loaded(entry: Any) -> Any:
    if not isinstance(entry, str):
        return entry
    module, attribute = entry.split(":")
    return getattr(import_module(module), attribute)


class Registry[Part: Settings]:
    """The parts of one kind. A part is given as a name, a table with `name` and settings, or an object.

    Built-in parts are "module:Class" strings, imported on first use. `wrap` makes a part from a
    function, and may be such a string too.
    """

    def __init__(
        self,
        kind: str,
        base: type[Part],
        built_in: Mapping[str, str],
        wrap: Callable[..., Part] | str | None = None,
    ) -> None:
        self.kind, self._base, self._wrap = kind, base, wrap
        self._entries: dict[str, Any] = dict(built_in)
        self._built_in = set(built_in)

    def names(self) -> list[str]:
        return list(self._entries)

    def register[Registered](self, name: str, replace: bool = False) -> Callable[[Registered], Registered]:
        """A decorator that adds a class or a function under `name`. Only `replace` frees a built-in name."""
        if name.lower() in self._built_in and not replace:
            raise InputError(
                f"There is a built-in {self.kind} named {name!r}. Choose another name, or give replace=True."
            )

        def add(entry: Registered) -> Registered:
            self._entries[name.lower()] = entry
            return entry

        return add

    def entry(self, name: str) -> Any:
        """The class or function of this name."""
        entry = self._entries.get(name.lower())
        if entry is None:
            raise unknown(self.kind, name, self._entries)
        return _loaded(entry)

    def make(self, given: Any) -> Part:
        if isinstance(given, self._base):
            return given
        settings = {}
        if isinstance(given, Mapping):
            settings = {str(key): value for key, value in given.items()}
            if "name" not in settings:
                raise InputError(f"The {self.kind} needs a `name`. Choose from: {', '.join(self.names())}.")
            given = settings.pop("name")
        entry = self.entry(given) if isinstance(given, str) else given
        if isinstance(entry, type) and issubclass(entry, self._base):
            return entry(**settings)
        if callable(entry) and self._wrap:
            return _loaded(self._wrap)(function=entry, **settings)
        raise InputError(f"{given!r} is no {self.kind}. Choose from: {', '.join(self.names())}.")

    def name_of(self, part: Part) -> str:
        """The registered name, or failing that the class's or function's own."""
        entry: Any = getattr(part, "function", type(part))
        location = f"{entry.__module__}:{getattr(entry, '__name__', '')}"
        registered = (name for name, known in self._entries.items() if known is entry or known == location)
        return next(registered, getattr(entry, "__name__", type(entry).__name__))

    def describe(self, part: Part) -> dict[str, Any]:
        """The name and settings as JSON values, which `make` accepts again for a registered part."""
        return {
            "name": self.name_of(part),
            **part.model_dump(mode="json", exclude={"function"}, fallback=repr),
        }

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        """Lets `Annotated[Part, registry]` be the type of a setting."""
        written = core_schema.plain_serializer_function_ser_schema(self.describe)
        return core_schema.no_info_plain_validator_function(self.make, serialization=written)
