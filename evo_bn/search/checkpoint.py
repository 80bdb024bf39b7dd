"""checkpoint.json: an unfinished run's settings, a fingerprint of its data, and how far it got."""

import hashlib
import json
import logging
import math
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from evo_bn.data.dataset import Dataset
from evo_bn.errors import InputError
from evo_bn.files import atomic
from evo_bn.versions import check_format, settings_of_format_1

FORMAT = 2
FILE_NAME = "checkpoint.json"
_FIRST_WRITE = 1.0  # seconds
_REST = 20  # the run goes on for at least this many times as long as a write took
_AT_RISK = 0.02  # the share of a young run's time that its bootstrap may lose


class Storable(Protocol):
    def to_json(self) -> Any: ...


class Checkpoint:
    """Holds how far a run has got, and writes that at intervals. A write that fails does not end the run.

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
        self._keep, self.stored = keep, stored or {}
        self.failure: str | None = None  # of the last write
        self._parts: dict[str, Callable[[], Any]] = {}
        self._started, self._written = time.monotonic(), -math.inf
        self._rested = self._started + min(interval, _FIRST_WRITE)
        if self._path.parent.is_file():
            raise InputError(f"The checkpoint needs a folder, but {folder} is a file.")

    def refuse_to_replace(self) -> None:
        if self._path.exists():
            raise InputError(
                f"{self._path.parent} holds an unfinished run. Resume it, or replace it with overwrite=True."
            )

    def hold(self, **parts: Callable[[], Any]) -> None:
        """Each part gives the JSON values for its key, when the file is written."""
        self._parts |= parts

    def offer(self, snapshots: Sequence[Storable], history: Sequence[Any]) -> None:
        """A search after a whole generation. One that offers nothing, such as a baseline, starts again."""
        rows = len(history)
        self.hold(history=lambda: history[:rows], snapshots=lambda: [part.to_json() for part in snapshots])
        self._write_after(self._interval)

    def offer_votes(self, votes: Storable) -> None:
        self.hold(votes=votes.to_json)
        self._write_after(min(self._interval, _AT_RISK * (time.monotonic() - self._started)))

    def _write_after(self, seconds: float) -> None:
        if (started := time.monotonic()) >= max(self._rested, self._written + seconds):
            self.write()
            self._written = time.monotonic()
            self._rested = self._written + _REST * (self._written - started)

    def write(self) -> None:
        parts = {key: part() for key, part in self._parts.items()}
        body = json.dumps({"history": [], "snapshots": []} | self.stored | self._heading | parts)
        try:
            with atomic(self._path) as temporary, temporary.open("w", encoding="utf-8") as file:
                file.write(f'{{"format": {FORMAT}, "sha256": "{_digest(body)}", "run": {body}}}\n')
                file.flush()
                os.fsync(file.fileno())
            self.failure = None
        except InputError as error:
            if not self.failure:
                logging.getLogger(__name__).warning("%s The run goes on, and will try again.", error)
            self.failure = str(error)

    def release(self) -> None:
        """The run has ended, so the file goes. One that is to be kept is brought up to date."""
        if not self._keep:
            with suppress(OSError):
                self._path.unlink()
        elif os.path.lexists(self._path):
            self.write()

    @cached_property
    def _heading(self) -> dict[str, Any]:
        return self._describe() | {"data": fingerprint(self._dataset)}


def read_checkpoint(folder: str | os.PathLike[str]) -> dict[str, Any]:
    path = Path(folder).expanduser() / FILE_NAME
    try:
        stored = json.loads(path.read_bytes())
        check_format(stored["format"], FORMAT, str(path))
        if _digest(json.dumps(stored["run"])) == stored["sha256"]:
            return _from_format_1(stored["run"]) if stored["format"] == 1 else stored["run"]
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(
            f"There is no checkpoint in {folder}: the run has finished, or ended before it wrote one."
        ) from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError, KeyError, TypeError, RecursionError:
        pass
    raise InputError(f"The checkpoint {path} is damaged.")


def _from_format_1(run: dict[str, Any]) -> dict[str, Any]:
    """Numbers were binned, no states had an order, and no rows a group."""
    return run | {
        "from_format_1": True,
        "settings": settings_of_format_1(run["settings"]),
        "preparation": run["preparation"] | {"discrete": True, "group": False},
    }


def start_again(folder: str | os.PathLike[str], stored: dict[str, Any]) -> str:
    """Empty a run of format 1 whose table now reads differently, and return a note on that.

    A fingerprint cannot tell this from a wrong table, so a copy of the file stays.
    """
    path = Path(folder).expanduser() / FILE_NAME
    with atomic(kept := path.with_name("checkpoint-0.1.0.json")) as temporary:
        temporary.write_bytes(path.read_bytes())
    stored |= {"history": [], "snapshots": []}
    return (
        "The table has changed, or reads differently than in release 0.1.0, so the search started again "
        f"with the same settings. The earlier checkpoint is kept as {kept.name}."
    )


def fingerprint(dataset: Dataset) -> str:
    digest = hashlib.sha256(json.dumps([dataset.names, dataset.states]).encode())
    digest.update(dataset.codes.data)
    if set(dataset.kinds.values()) != {"categorical"}:  # Format 1 knew no other kind.
        digest.update(" ".join(dataset.kinds.values()).encode())
    numbers = (values for _, values in sorted(dataset.numbers.items()))
    for values in (dataset.weights, *numbers, dataset.groups, dataset.intervened):
        if values is not None:
            digest.update(np.ascontiguousarray(values).data)
    return digest.hexdigest()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
