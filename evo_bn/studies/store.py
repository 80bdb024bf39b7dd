"""A study's folder: a file for each finished cell, and the list of the reports that we wrote there."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from evo_bn.errors import InputError
from evo_bn.files import atomic
from evo_bn.versions import installed_versions

FORMAT = 1
_RECORD = "study.json"


class Store:
    def __init__(self, folder: Path) -> None:
        """Takes a new or empty folder, or that of an earlier study."""
        self.folder = folder
        record = _read(folder / _RECORD)
        if record is None and folder.is_dir() and any(folder.glob("[!.]*")):
            raise InputError(f"{folder} holds other files than a study's. Choose a new or empty folder.")
        self._written: list[str] = record.get("files", []) if record else []
        self._record(self._written)

    def get(self, key: str) -> dict[str, Any] | None:
        """None also for a file that a crash has cut short."""
        return _read(self._path(key))

    def put(self, key: str, outcome: dict[str, Any]) -> None:
        _write(self._path(key), outcome)

    def replace_reports(self, names: Iterable[str]) -> None:
        """Note the files just written, and remove those of an earlier run that they did not replace."""
        names = sorted(names)
        for path in [*self.folder.glob("*.csv"), *self.folder.glob("figures/*")]:
            if (name := path.relative_to(self.folder).as_posix()) in self._written and name not in names:
                path.unlink()
        self._record(names)

    def _record(self, names: list[str]) -> None:
        _write(self.folder / _RECORD, {"versions": installed_versions(), "files": names})

    def _path(self, key: str) -> Path:
        return self.folder / "cells" / f"{key}.json"


def _read(path: Path) -> dict[str, Any] | None:
    try:
        stored = json.loads(path.read_bytes())
    except OSError, ValueError, RecursionError:
        return None
    return stored if isinstance(stored, dict) and stored.get("study_format") == FORMAT else None


def _write(path: Path, content: dict[str, Any]) -> None:
    with atomic(path) as temporary:
        temporary.write_text(json.dumps({"study_format": FORMAT} | content), encoding="utf-8")
