"""The one place where the command line runs a user's code, and only a file named by --plugin."""

import importlib.machinery
import importlib.util
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

lazy import cloudpickle

from evo_bn.errors import InputError


@contextmanager
def plugged_in(paths: Sequence[Path] | None) -> Iterator[None]:
    """Import the files. A failure in their code, then or within the block, names its file and line."""
    files = {str(path.expanduser().resolve()): path for path in paths or ()}
    folders = list(dict.fromkeys(str(Path(file).parent) for file in files))
    added = [folder for folder in folders if folder not in sys.path]
    sys.path += added  # last, so that a neighbour called random.py shadows nothing
    try:
        for number, (file, path) in enumerate(files.items()):
            if not Path(file).is_file():
                raise InputError(f"Cannot read the plug-in {path}: there is no such file.")
            _import(f"evo_bn_plugin_{number}", file)
        _send_by_value(files, folders)
        yield
    except Exception as error:
        places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            places.append((str(error.filename), error.lineno))
        for file, line in reversed(places):
            if file in files:
                cause = f"{type(error).__name__}: {error}"
                raise InputError(f"The plug-in {files[file]} failed at line {line}. {cause}") from None
        raise
    finally:
        sys.path[:] = [folder for folder in sys.path if folder not in added]


def _import(name: str, file: str) -> None:
    """Under a name of ours, so that a file called operator.py or random.py shadows nothing."""
    loader = importlib.machinery.SourceFileLoader(name, file)
    sys.modules[name] = importlib.util.module_from_spec(
        importlib.machinery.ModuleSpec(name, loader, origin=file)
    )
    sys.modules[name].__file__ = file
    loader.exec_module(sys.modules[name])


def _send_by_value(files: dict[str, Path], folders: list[str]) -> None:
    """No worker could import a plug-in by our name for it, nor one on another machine its neighbours."""
    if not files:
        return
    for name, module in list(sys.modules.items()):
        file: str = getattr(module, "__dict__", {}).get("__file__", "")
        beside = (
            str(Path(folder, end)) for folder in folders for end in (f"{name}.py", f"{name}/__init__.py")
        )
        if file in files or (name != "evo_bn" and file in beside):
            cloudpickle.register_pickle_by_value(module)
