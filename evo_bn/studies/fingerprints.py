"""Digests that change with any code that could change a cell's outcome: ours, and the user's own."""

import ast
import hashlib
import json
import sys
import uuid
from collections.abc import Iterator
from functools import cache, partial
from importlib import metadata
from importlib.machinery import ModuleSpec
from importlib.util import resolve_name
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

import evo_bn.operators
from evo_bn.settings import Settings
from evo_bn.versions import installed_versions

_SHOWING = ("cli/", "report/", "studies/output/")  # What only shows results cannot change them.
_LIBRARIES = ("deap", "gadjid", "pyarrow", "scipy")  # beside those that a result records
_INSTALLED = {"site-packages", "dist-packages"}


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:32]


@cache
def product_digest() -> str:
    """Of our source, and so of what each default means. A version number misses edits between releases."""
    sources = {
        f"{package.__name__}/{name}": _content(path)
        for package in (evo_bn, evo_bn.operators)
        for root in package.__path__
        for path in Path(root).rglob("*.py")
        if not (name := path.relative_to(root).as_posix()).startswith(_SHOWING)
    }
    return digest(installed_versions(), [*map(metadata.version, _LIBRARIES)], sorted(sources.items()))


def described(value: Any) -> Any:
    """Settings as JSON values, with the code of every part that is the user's own."""
    if isinstance(value, Settings):
        return [described(type(value)), described(dict(value))]
    if isinstance(value, dict):
        return [[str(key), described(item)] for key, item in value.items()]
    if isinstance(value, list | tuple):
        return list(map(described, value))
    return _part(value) if callable(value) else repr(value)


def _part(part: Any) -> Any:
    module, name = getattr(part, "__module__", ""), getattr(part, "__qualname__", "<unnamed>")
    if module.startswith("evo_bn."):
        return [module, name]
    # A closure or a notebook's function can change without a trace, so its cells are never reused.
    if "<" in name or not Path(getattr(sys.modules.get(module), "__file__", None) or "").is_file():
        return uuid.uuid4().hex
    # Files hold what is imported late. What is loaded differs from them once they are edited.
    loaded = _Loaded()
    return [name, loaded.state(part, ()), sorted(_files(loaded.modules).values())]


class _Loaded:
    """Follows the names in a user's code to the functions and values that they stand for now."""

    def __init__(self) -> None:
        self.modules: set[str] = set()
        self._seen: dict[object, object] = {}  # holds the values, so that no id is used again

    def state(self, value: Any, names: tuple[str, ...]) -> Any:
        """`names` are those in the code at hand, and so the attributes that it may take from a module."""
        if value is None or isinstance(value, int | float | str | bytes | np.generic):
            return repr(value)
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return hashlib.sha256(value.tobytes()).hexdigest()
        if isinstance(value, pd.DataFrame | pd.Series):
            return digest(value.to_csv())
        if (key := (id(value), isinstance(value, ModuleType) and names)) in self._seen:
            return None
        if not isinstance(value, tuple | frozenset):  # Whether equal constants are one object is by chance.
            self._seen[key] = value
        states = [self.state(item, within) for item, within in self._held(value, names)]
        return sorted(states, key=str) if isinstance(value, set | frozenset) else states

    def _held(self, value: Any, names: tuple[str, ...]) -> Iterator[tuple[Any, tuple[str, ...]]]:
        items: Any = ()
        if isinstance(value, dict | list | tuple | set | frozenset):
            items = [*value, *value.values()] if isinstance(value, dict) else value
        elif isinstance(value, CodeType):
            items = value.co_code, value.co_names, value.co_consts
        elif isinstance(value, CellType):
            items = [value.cell_contents] if value != CellType() else ()
        elif isinstance(value, partial):
            items = value.func, value.args, value.keywords
        elif isinstance(value, ModuleType):
            items = [vars(value).get(name) for name in names] if self._is_own(value.__name__) else ()
        elif not self._is_own(getattr(value, "__module__", None)):
            pass
        elif isinstance(value, FunctionType):
            names, used = tuple(_names_in(value.__code__)), [value.__code__, *(value.__closure__ or ())]
            items = *used, value.__defaults__, value.__kwdefaults__, *map(value.__globals__.get, names)
        elif isinstance(value, type):
            items = *value.__bases__, *(item for name, item in vars(value).items() if name[:2] != "__")
        else:
            items = type(value), getattr(value, "__wrapped__", getattr(value, "__dict__", None))
        return ((item, names) for item in items)

    def _is_own(self, module: object) -> bool:
        file = isinstance(module, str) and getattr(sys.modules.get(module), "__file__", None)
        if not file or _is_covered(str(module)):
            return False
        self.modules.add(str(module))
        return not _is_installed(Path(file))


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)


def _files(modules: set[str]) -> dict[Path, str]:
    """A digest of each module's file, and of those that it imports, anywhere in it and at any remove."""
    found: dict[Path, str] = {}
    waiting, seen = set(modules), set()
    while waiting:
        seen.add(name := waiting.pop())
        if _is_covered(name) or not (path := _file_of(name)):
            continue
        if _is_installed(path) or path.suffix != ".py":  # Installing a package anew renews its files.
            found[path] = f"{name} {path.stat().st_size} {path.stat().st_mtime_ns}"
            continue
        found[path] = _content(path)
        package = name if path.stem == "__init__" else name.rpartition(".")[0]
        waiting |= {package, *_imports(path, package)} - seen - {""}
    return found


def _imports(path: Path, package: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(path.read_bytes(), str(path))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level <= package.count(".") + bool(package):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (module, *(f"{module}.{alias.name}" for alias in node.names))


def _file_of(name: str) -> Path | None:
    file = getattr(sys.modules.get(name), "__file__", None) or getattr(_spec_of(name), "origin", None)
    return Path(file) if file and Path(file).is_file() else None


def _spec_of(name: str) -> ModuleSpec | None:
    """Unlike `importlib.util.find_spec`, this runs no package's code."""
    folders = None
    if package := name.rpartition(".")[0]:
        folders = getattr(_spec_of(package), "submodule_search_locations", None)
        if not folders:
            return None
    return next(filter(None, (finder.find_spec(name, folders) for finder in sys.meta_path)), None)


def _is_covered(module: str) -> bool:
    """By `product_digest`."""
    return module.partition(".")[0] in {"evo_bn", *sys.stdlib_module_names}


def _is_installed(path: Path) -> bool:
    return not _INSTALLED.isdisjoint(path.parts)


def _content(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
