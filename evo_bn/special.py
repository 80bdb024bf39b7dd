"""SciPy's special functions. Importing them the usual way would add a tenth to the time of a short run."""

import sys
import threading
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from typing import Any

_PACKAGES = "scipy.special", "scipy.linalg"


def _compiled_part() -> Any:
    """Imported under empty packages, which no other thread may see. None if that is not to be had."""
    if threading.active_count() > 1 or sys.modules.keys() & _PACKAGES:
        return None
    sys.modules.update({spec.name: module_from_spec(spec) for spec in map(find_spec, _PACKAGES) if spec})
    try:
        with suppress(ImportError, AttributeError):
            return import_module("scipy.special._ufuncs")
    finally:
        # A package gets a submodule as an attribute only when it imports that itself.
        for name in [name for name in sys.modules if name == _PACKAGES[0] or name.startswith(_PACKAGES[1])]:
            del sys.modules[name]


_COMPILED = _compiled_part()


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    return getattr(_COMPILED, name, None) or getattr(import_module("scipy.special"), name)
