"""A program that compiles kernels before they are needed, and prints the name of each.

Numba needs the types of a kernel's arguments. A rehearsal of tiny searches, in plain Python, finds them.
"""

import json
import os
import pickle
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from importlib import import_module
from inspect import isfunction
from typing import Any

import numpy as np
import pandas as pd
from numba import typeof, types
from numba.core.registry import cpu_target

import evo_bn
from evo_bn.errors import InputError
from evo_bn.kernels import jit
lazy from evo_bn.scores.registry import SCORES
lazy from evo_bn.search.algorithm import ALGORITHMS

Signature = tuple[str, str, tuple[Any, ...]]  # a kernel's module, its name, and its arguments' types
_BRIEF: dict[str, Any] = {
    "memetic": {"population": 3, "survival": "plus", "brood": 24, "distribution": "uniform"},
    "ep": {"population": 4, "generations": 2},
}
_ROWS, _LOCAL_SCORES = 40, 4000


def everything() -> list[dict[str, Any]]:
    """Each algorithm and each score, on categories and on numbers."""
    searches: list[dict[str, Any]] = [{"algorithm": name} for name in ALGORITHMS.names()]
    searches += [{"algorithm": "hc", "score": name} for name in SCORES.names()]
    with_gaps = {"algorithm": "hc", "gaps": True, "infers": True}
    return [search | {"numbers": numbers} for search in (*searches, with_gaps) for numbers in (False, True)]


def rehearse(
    algorithm: str = "memetic",
    score: str = "emit",
    numbers: bool = False,
    gaps: bool = False,
    infers: bool = False,
) -> None:
    row = np.arange(_ROWS)
    table = pd.DataFrame({"a": row % 2, "b": row % 4 // 3, "c": row % 2 + row // 30}).astype(str).radd("s")
    if numbers:
        table["c"] = row % 2 + np.sin(row)
    if gaps:
        table.loc[0, "b"] = None
    settings: dict[str, Any] = {"score": score, "max_local_scores": _LOCAL_SCORES, "jobs": 1}
    result = evo_bn.learn(table, algorithm={"name": algorithm, **_BRIEF.get(algorithm, {})}, **settings)
    if infers:
        result.network.impute(table.mask(np.eye(*table.shape) > 0))


class _Recorder:
    """Stands in for `jit.kernel`, and notes the calls that come from Python or go by address."""

    def __init__(self) -> None:
        self.signatures: dict[Signature, None] = {}
        self._depth = 0

    def __call__(self, function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def recorded(*arguments: Any) -> Any:
            if not self._depth:
                self.note(function, arguments)
            self._depth += 1
            try:
                return function(*arguments)
            finally:
                self._depth -= 1

        return recorded

    def note(self, function: Any, arguments: tuple[Any, ...]) -> None:
        self.signatures[function.__module__, function.__name__, tuple(map(_compiled_type, arguments))] = None


def _compiled_type(value: Any) -> Any:
    """In plain Python, a list stands for the address of something pinned."""
    if isinstance(value, tuple):
        return types.BaseTuple.from_types([_compiled_type(item) for item in value], type(value))
    if type(value).__name__ == "Pinned":  # Its module must not be imported before the recorder is in place.
        return types.CPointer(_compiled_type(value.value))
    return typeof(0 if isinstance(value, list) else value)


def scout(plan: list[dict[str, Any]] | None) -> list[Signature]:
    """Needs a process that has imported no kernel yet."""
    jit.kernel = recorder = _Recorder()  # type: ignore[assignment]
    primitives: Any = import_module("evo_bn.kernels.primitives")
    address_of = primitives.address_of

    def noted_address_of(kernel: Any, *arguments: Any) -> int:
        recorder.note(kernel, arguments)
        return address_of(kernel, *arguments)

    primitives.address_of = noted_address_of
    with np.errstate(all="ignore"):  # Hashes overflow on purpose.
        for search in plan or everything():
            with suppress(InputError):  # Not every score suits every table.
                rehearse(**search)
    found = pickle.dumps(list(recorder.signatures))
    for name in [name for name in sys.modules if name.startswith("evo_bn")]:
        del sys.modules[name]  # The next import makes real kernels.
    return pickle.loads(found)


def main(plan: list[dict[str, Any]] | None) -> None:
    work = [(getattr(import_module(module), name), given) for module, name, given in scout(plan)]
    # The longest come first, so that no core is left alone with one at the end.
    for kernel, arguments in sorted(work, key=lambda item: -_size(item[0], set())):
        if kernel._cache.is_wanted(arguments, cpu_target.target_context):
            kernel.compile(arguments)
            print(f"{kernel.__module__}.{kernel.__name__}", flush=True)


def _size(callee: Any, seen: set[Any]) -> int:
    """The bytecode of a function and of all that it calls: a hint of how long it takes to compile."""
    function = getattr(callee, "py_func", callee)
    if not isfunction(function) or function in seen:
        return 0
    seen.add(function)
    code = function.__code__
    return len(code.co_code) + sum(_size(function.__globals__.get(name), seen) for name in code.co_names)


def _end_with_input() -> None:
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with_input, daemon=True).start()
    main(json.loads(sys.argv[1]))
