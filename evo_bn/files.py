"""Writing a file whole or not at all."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evo_bn.errors import InputError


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
        with tempfile.TemporaryDirectory(prefix=".evo-bn-", dir=real.parent) as folder:
            temporary = Path(folder) / target.name
            yield temporary
            if real.is_file():
                shutil.copymode(real, temporary)
            temporary.replace(real)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
