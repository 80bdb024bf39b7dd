"""The one place that sets Numba's options."""

from collections.abc import Callable
from functools import cache
from typing import Any, cast

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Flags, compile_extra
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin

from evo_bn.kernels.cache import KernelCache

# Kernels mix NumPy scalars with Python's, which NumPy's own annotations reject.
Array = Any

# Without reference counting, passing tuples of arrays is free and compiling is quicker.
# The price is that compiled code cannot allocate: callers pass in all working space.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_CONFIG: Any = numba.config  # its settings are made at run time
BOUNDS_CHECKED = bool(_CONFIG.BOUNDSCHECK)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    compiled: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """Make a function callable from kernels, with positional arguments. From Python it runs uncompiled."""

    @cache
    def translated(*arguments: Any) -> Any:
        flags: Any = Flags()
        cpu_target.options.parse_as_flags(flags, _OPTIONS | {"nopython": True, "no_cpython_wrapper": True})
        flags.no_compile = True
        context = cpu_target.target_context
        library = _LinkedOnly(context.codegen(), function.__qualname__)
        return compile_extra(context.typing_context, context, function, arguments, None, flags, {}, library)

    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        code = translated(*call.args)
        context.add_linking_libs([code.library])
        return context.call_internal(builder, code.fndesc, call, values)

    return compile_as(function, lambda *arguments: translated(*arguments).signature.return_type, emit)


class _LinkedOnly(JITCodeLibrary):
    """A helper's code, left for the kernel to optimise and turn into machine code.

    Numba would do both for each helper, and again for every caller above it.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def compile_as[Function: Callable[..., Any]](
    function: Function, returns: Callable[..., Any], emit: Callable[..., Any]
) -> Function:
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
