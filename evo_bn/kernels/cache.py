"""Compiled kernels on disk: a file each, named after everything that its machine code depends on.

Numba's own cache notices a change only in a kernel's own file, and fails on a damaged one.
"""

import hashlib
import os
import pickle
import re
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import numba
import numpy as np
from numba.core import event
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from platformdirs import user_cache_path

from evo_bn.errors import InputError
from evo_bn.files import atomic, locked
from evo_bn.kernels.compiling import COMPILING

_THIS_FILE = Path(__file__)
_PACKAGE = _THIS_FILE.parents[1]
# A pattern that starts with a line break is found far sooner than one with ^.
_IMPORT = re.compile(r"\n(?:lazy )?(?:from|import) (evo_bn[\w.]*)(?: import (\([^)]*\)|.*))?")
_SETTINGS = ("BOUNDSCHECK", "OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "DEBUGINFO_DEFAULT")
_FORMAT, _CHECKSUM_BYTES = 2, 32
_LONGEST_WAIT = 120  # seconds, for a process that compiles the same kernel


class KernelCache(NullCache):
    """A file that is absent or damaged is compiled again. One that cannot be written is done without."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__}.{function.__name__}"
        self._folder = _root() / source_key(Path(function.__code__.co_filename))
        self._unfinished: list[ExitStack] = []

    def is_wanted(self, sig: Any, target_context: Any) -> bool:
        """Whether compiling would add to the cache: not if the kernel is there, or in another's hands."""
        with ExitStack() as work:
            return _take_turn(path := self._path(sig, target_context), work, 0) and _intact(path) is None

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """After None, Numba compiles the kernel. Other processes that need it wait until that has ended."""
        path = self._path(sig, target_context)
        if (body := _intact(path)) is None:
            with ExitStack() as work:
                work.enter_context(COMPILING.kernel())
                _take_turn(path, work, _LONGEST_WAIT)  # If that fails, it is merely compiled twice.
                if (body := _intact(path)) is None:
                    self._unfinished.append(work.pop_all())
                    return None
        # Numba's own cache would now import the whole compiler. Only code that allocates needs a part of it.
        if b"NRT_" in body:
            rtsys.initialize(target_context)
        return _rebuilt(target_context, *pickle.loads(body))

    def save_overload(self, sig: Any, data: Any) -> None:
        with self._unfinished.pop(), suppress(InputError):
            if not data.library.has_dynamic_globals:  # which would be addresses in this process
                *parts, environments = data._reduce()
                # Each helper has one, which is slow to restore and of no use unless it holds objects.
                body = dumps((_symbols(data.library), *parts, [own for own in environments if own.consts]))
                with atomic(self._path(sig, data.target_context)) as temporary:
                    temporary.write_bytes(hashlib.sha256(body).digest() + body)

    def give_up(self) -> None:
        self._unfinished.pop().close()

    def _path(self, arguments: Any, context: Any) -> Path:
        versions = _FORMAT, sys.implementation.cache_tag, *(own.__version__ for own in (numba, llvmlite, np))
        processor = context.codegen().magic_tuple()  # its kind, model and features
        settings = [str(getattr(numba.config, name)) for name in _SETTINGS]
        return self._folder / f"{self._name}-{_digest([*map(str, arguments), versions, processor, settings])}"


def _symbols(library: Any) -> list[str]:
    """Those that it defines. Numba would find them in the bitcode."""
    module = library._get_module_for_linking()
    return [own.name for own in (*module.functions, *module.global_variables) if not own.is_declaration]


@cache
def _blank_bitcode() -> bytes:
    return llvm.parse_assembly("").as_bitcode()


def _rebuilt(context: Any, symbols: list[str], library: Any, *rest: Any) -> Any:
    """Parsing the bitcode would take most of the time, and only a caller that is being compiled needs it."""
    name, kind, (machine_code, bitcode) = library
    context.codegen()._engine._defined_symbols.update(symbols)
    result = CompileResult._rebuild(context, (name, kind, (machine_code, _blank_bitcode())), *rest)
    result.library._get_module_for_linking = cache(lambda: llvm.parse_bitcode(bitcode))
    return result


class _Failures(event.Listener):
    """Numba tells a cache of nothing but success."""

    def on_start(self, _: event.Event) -> None:
        pass

    def on_end(self, ended: event.Event) -> None:
        kernel, arguments = ended.data["dispatcher"], tuple(ended.data["args"])
        if isinstance(getattr(kernel, "_cache", None), KernelCache) and arguments not in kernel.overloads:
            kernel._cache.give_up()


event.register("numba:compile", _Failures())


def _intact(path: Path) -> bytes | None:
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, body = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return body if hashlib.sha256(body).digest() == checksum else None


def _take_turn(path: Path, work: ExitStack, patience: float) -> bool:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        work.enter_context(locked(path.with_name(f"{path.name}.lock"), patience))
    except OSError, NotImplementedError:
        return False
    return True


@cache
def source_key(file: Path) -> str:
    """A digest of the file, and of all of this package's files that its imports can reach."""
    reached, waiting = {}, [file]
    while waiting:
        if (next_file := waiting.pop()) not in reached and next_file != _THIS_FILE:
            reached[next_file], imported = _read(next_file)
            waiting += imported
    return _digest(sorted(reached.values()))


@cache
def _read(file: Path) -> tuple[bytes, list[Path]]:
    """A digest of the file, and the files that it imports."""
    source, modules = "\n" + file.read_text(encoding="utf-8"), []
    for module, members in _IMPORT.findall(source):
        modules.append(module)
        if (path := _file_of(module)) and path.stem == "__init__":
            modules += [f"{module}.{member}" for member in re.findall(r"\w+", members)]
    return hashlib.sha256(source.encode()).digest(), [path for own in modules if (path := _file_of(own))]


@cache
def _file_of(module: str) -> Path | None:
    parts = module.split(".")[1:]
    beside = parts[:1] == ["operators"] and not (_PACKAGE / "operators").is_dir()  # as in a checkout
    stem = (_PACKAGE.parent if beside else _PACKAGE).joinpath(*parts)
    return next(filter(Path.is_file, (stem / "__init__.py", stem.with_suffix(".py"))), None)


def writable_root() -> Path:
    try:
        (root := _root()).mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except OSError as error:
        raise InputError(
            f"Cannot write to {root}: {error.strerror}. Set NUMBA_CACHE_DIR to a folder of yours."
        ) from None
    return root


def _root() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("evo-bn"))


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
