"""The one place that sets Numba's options and its disk cache."""

import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])
# Kernels mix NumPy scalars with Python's, which NumPy's own annotations reject.
Array = Any

# Without reference counting, passing tuples of arrays is free and compiling is quicker.
# The price is that compiled code cannot allocate: callers pass in all working space.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_CONFIG: Any = numba.config  # its settings are made at run time
_PACKAGE = Path(__file__).parents[1]
# Numba fails a call whose code it cannot save, so a disk with fewer free bytes counts as read-only.
_ROOM_TO_CACHE = 32 * 2**20
BOUNDS_CHECKED = bool(_CONFIG.BOUNDSCHECK)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    folder = _cache_folder(function.__module__)
    callers_folder = _CONFIG.CACHE_DIR
    _CONFIG.CACHE_DIR = str(folder)
    try:
        return cast(Function, numba.njit(nogil=True, cache=folder is not None, **_OPTIONS)(function))
    finally:
        _CONFIG.CACHE_DIR = callers_folder


def helper(function: Function) -> Function:
    """Make a function callable from kernels, with positional arguments. From Python it runs uncompiled."""
    options: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}
    compiled: Any = numba.njit(**options)(function)

    def returns(*arguments: Any) -> Any:
        compiled.compile(arguments)
        return compiled.overloads[arguments].signature.return_type

    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        code = compiled.overloads[call.args]
        context.add_linking_libs([code.library])
        return context.call_internal(builder, code.fndesc, call, values)

    return compile_as(function, returns, emit)


def compile_as(function: Function, returns: Callable[..., Any], emit: Callable[..., Any]) -> Function:
    """Have kernels replace each call of `function` by the instructions from `emit`.

    `returns` maps the types of the arguments to that of the result. Unlike Numba's own decorators,
    this asks for no further version of a function for each constant argument or kind of caller.
    """

    class Typing(AbstractTemplate):
        key = function

        def generic(self, arguments: Any, keywords: Any) -> Any:
            plain = [numba.types.unliteral(argument) for argument in arguments]
            return signature(returns(*plain), *plain)

    infer_global(function, numba.types.Function(Typing))
    lower_builtin(function, numba.types.VarArg(numba.types.Any))(emit)
    return function


@cache
def _cache_folder(module: str) -> Path | None:
    """A private folder named after all the source that `module` can reach; None if it is read-only.

    Numba alone notices a change only in a kernel's own file, and would run stale helpers.
    """
    reached, waiting = set(), [module]
    while waiting:
        if (name := waiting.pop()) not in reached:
            reached.add(name)
            waiting += re.findall(r"^from (evo_bn[\w.]+) import", _source(name), re.MULTILINE)
    key = str(BOUNDS_CHECKED) + "".join(_source(name) for name in sorted(reached))
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("evo-bn"))
    folder = root / hashlib.sha256(key.encode()).hexdigest()[:16]
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        return folder if shutil.disk_usage(folder).free > _ROOM_TO_CACHE else None
    except OSError:
        return None


@cache
def _source(module: str) -> str:
    path = _PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")
    return path.read_text(encoding="utf-8") if path.is_file() else ""
