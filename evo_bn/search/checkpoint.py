"""checkpoint.json: an unfinished run's settings, a fingerprint of its data, and how far it got."""

import hashlib
import json
import os
import time
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evo_bn.data.dataset import Dataset
from evo_bn.errors import InputError
from evo_bn.files import atomic
from evo_bn.versions import check_format

if TYPE_CHECKING:
    from evo_bn.search.evolution.snapshot import Snapshot

FORMAT = 1
FILE_NAME = "checkpoint.json"
_FIRST_WRITE = 1.0  # seconds
_REST = 20  # the run goes on for at least this many times as long as a write took


class Checkpoint:
    """Holds the run as it was after its last whole generation, and writes that at intervals.

    `describe` gives the run's settings and source as JSON values. `stored` is the file to go on from.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        dataset: Dataset,
        describe: Callable[[], dict[str, Any]],
        interval: float,
        keep: bool,
        stored: dict[str, Any] | None = None,
    ) -> None:
        self._path = Path(folder).expanduser().absolute() / FILE_NAME
        self._dataset, self._describe, self._interval = dataset, describe, interval
        self._keep, self.stored = keep, stored
        self._due = time.monotonic() + min(interval, _FIRST_WRITE)
        self._snapshots: Sequence[Snapshot] = ()
        self._history: Sequence[Any] = ()
        self._rows = 0
        if self._path.parent.is_file():
            raise InputError(f"The checkpoint needs a folder, but {folder} is a file.")

    def refuse_to_replace(self) -> None:
        if self._path.exists():
            raise InputError(
                f"{self._path.parent} holds an unfinished run. Resume it, or delete {FILE_NAME}."
            )

    def offer(self, snapshots: Sequence["Snapshot"], history: Sequence[Any]) -> None:
        self._snapshots, self._history, self._rows = snapshots, history, len(history)
        if (started := time.monotonic()) >= self._due:
            self.write()
            now = time.monotonic()
            self._due = now + self._interval + _REST * (now - started)

    def write(self) -> None:
        """A search that offers nothing, such as a baseline, will resume from its start."""
        contents = self._heading | {
            "history": self._history[: self._rows],
            "snapshots": [snapshot.to_json() for snapshot in self._snapshots],
        }
        body = json.dumps(contents)
        with atomic(self._path) as temporary, temporary.open("w", encoding="utf-8") as file:
            file.write(f'{{"format": {FORMAT}, "sha256": "{_digest(body)}", "run": {body}}}\n')
            file.flush()
            os.fsync(file.fileno())

    def release(self) -> None:
        """The run has ended, so the file goes unless it is to be kept."""
        if not self._keep:
            self._path.unlink(missing_ok=True)

    @cached_property
    def _heading(self) -> dict[str, Any]:
        return self._describe() | {"data": fingerprint(self._dataset)}


def read_checkpoint(folder: str | os.PathLike[str]) -> dict[str, Any]:
    path = Path(folder).expanduser() / FILE_NAME
    try:
        stored = json.loads(path.read_bytes())
        check_format(stored["format"], FORMAT, str(path))
        if _digest(json.dumps(stored["run"])) == stored["sha256"]:
            return stored["run"]
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(
            f"There is no checkpoint in {folder}: the run has finished, or ended before it wrote one."
        ) from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    raise InputError(f"The checkpoint {path} is damaged.")


def fingerprint(dataset: Dataset) -> str:
    digest = hashlib.sha256(json.dumps([dataset.names, dataset.states]).encode())
    digest.update(dataset.codes.data)
    if dataset.weights is not None:
        digest.update(dataset.weights.data)
    return digest.hexdigest()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
