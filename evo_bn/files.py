"""Writing a file whole or not at all, and having a folder to oneself."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

lazy from filelock import FileLock, Timeout

from evo_bn.errors import InputError

_CLAIMED: ContextVar[Path | None] = ContextVar("claimed", default=None)


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """Yield a temporary path of the same name, which replaces `path` if the block succeeds."""
    target = Path(path).expanduser()
    try:
        if target.exists() and not (target.is_file() or target.is_dir()):
            yield target  # A pipe or a device can be written to, but must never be replaced.
            return
        real = target.resolve()
        real.parent.mkdir(parents=True, exist_ok=True)
        with staging(real.parent, private=real.is_file()) as folder:
            yield (temporary := folder / target.name)
            move_onto(temporary, real)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error


@contextmanager
def staging(folder: Path, private: bool) -> Iterator[Path]:
    """A temporary folder within `folder`. On Windows, files made in one of `tempfile` would stay private.

    `private` hides, from other users, files that are to replace ones whose mode may be stricter.
    """
    (inner := folder / f".evo-bn-{secrets.token_hex(6)}").mkdir()
    try:
        if private:
            _if_possible(lambda: inner.chmod(inner.stat().st_mode & ~0o077))
        yield inner
    finally:
        shutil.rmtree(inner, ignore_errors=True)


def move_onto(staged: Path, target: Path) -> None:
    """A file that replaces another takes over its mode."""
    if target.is_file():
        _if_possible(lambda: shutil.copymode(target, staged))
    staged.replace(target)


@contextmanager
def claimed(folder: str | os.PathLike[str]) -> Iterator[None]:
    """Refuse other runs this folder while the block lasts. A killed process loses its claim at once.

    Leaves no trace, and does nothing where no lock can be made.
    """
    real = Path(os.path.realpath(Path(folder).expanduser()))
    if _CLAIMED.get() == real:
        yield
        return
    with ExitStack() as undo:
        undo.callback(_CLAIMED.reset, _CLAIMED.set(real))
        try:
            for absent in reversed([path for path in (real, *real.parents) if not path.exists()]):
                absent.mkdir(exist_ok=True)
                undo.callback(_if_possible, absent.rmdir)
            undo.enter_context(locked(real / ".evo-bn.lock", 0))
        except BlockingIOError:
            raise InputError(f"Another run is using {folder}. Choose another folder, or wait.") from None
        except OSError, NotImplementedError:
            pass
        yield


@contextmanager
def locked(path: Path, patience: float) -> Iterator[None]:
    """Hold a lock that the system frees if the process dies. BlockingIOError after `patience` seconds."""
    try:
        held = (lock := FileLock(path)).acquire(patience)
    except Timeout:
        raise BlockingIOError(lock.lock_file) from None
    with held:
        try:
            yield
        finally:
            _if_possible(path.unlink)


def _if_possible(act: Callable[[], None]) -> None:
    with suppress(OSError):
        act()
