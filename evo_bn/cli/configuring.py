"""From a settings file, flags and --set to the keywords of `evo_bn.learn`, and back to a command."""

import json
import os
import shlex
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from evo_bn.cli import flags
from evo_bn.errors import InputError
from evo_bn.parallel.workers import is_address
from evo_bn.results.graph_files import read_graph
from evo_bn.search.settings import Run
lazy from evo_bn.studies.design import read_toml

Given = dict[str, Any]
_PARTS = ("algorithm", "score")


def gather(defaults: Given, config: Path | None, flagged: Given, assignments: Sequence[str] | None) -> Given:
    """The settings, with each source overriding the one before it."""
    settings = dict(defaults)
    for source in (_read_config(config) if config else {}, flagged):
        for key, value in source.items():
            # `--algorithm ep` keeps the settings that the file has for ep, but not those for another.
            if key not in _PARTS or _name_of(settings.get(key)) != value:
                settings[key] = value
    for assignment in assignments or ():
        _assign(settings, assignment)
    for key in _PARTS:
        if isinstance(settings.get(key), dict):
            settings[key] = {"name": Run.model_fields[key].default} | settings[key]
    if isinstance(settings.get("start"), str):
        settings["start"] = [list(arc) for arc in read_graph(settings["start"]).arcs]
    for key in settings.keys() & {"data", "out", "checkpoint", "overwrite"}:
        raise InputError(f"{key!r} is no setting: the table and the folder are named on the command line.")
    for key in settings.keys() & {"keep_checkpoint", "progress"}:
        raise InputError(f"{key!r} is no setting: it is for calls from Python.")
    return settings


def _name_of(part: Any) -> Any:
    return part.get("name") if isinstance(part, dict) else part


def _read_config(path: Path) -> Given:
    settings = read_toml(path)
    if is_address(str(settings.get("backend"))):
        raise InputError(
            f"{path} names a scheduler, which can run code here. Give its address with --backend."
        )
    if isinstance(start := settings.get("start"), str) and os.path.lexists(path.parent / start):
        settings["start"] = str(path.parent / start)
    return settings


def _assign(settings: Given, assignment: str) -> None:
    """Apply KEY=VALUE, where dots in the key lead into a part's settings, and the value is JSON or text."""
    path, equals, text = assignment.partition("=")
    if not equals:
        raise InputError(f"Write --set as KEY=VALUE, such as score.ess=10, not as {assignment!r}.")
    *parents, key = path.strip().split(".")
    for parent in parents:
        held = settings.get(parent)
        named = {"name": held} if isinstance(held, str) else {}
        settings[parent] = dict(held) if isinstance(held, dict) else named
        settings = settings[parent]
    try:
        settings[key] = json.loads(text)
    except ValueError, RecursionError:
        settings[key] = text.strip()


def command_for(data: Path, out: Path, settings: Given, plugins: Sequence[Path]) -> str:
    """A command that needs no settings file, and names the defaults that a later release might change."""
    words = [
        "evo-bn",
        "learn",
        str(data),
        "--out",
        f"{out.resolve() if out.name in ('', '..') else out}-again",
    ]
    for plugin in plugins:
        words += ["--plugin", str(plugin)]
    pinned = {key: Run.model_fields[key].default for key in (*_PARTS, "seed")}
    for key, value in (pinned | settings).items():
        words += _words(key, value)
    command = subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
    return command.encode(errors="replace").decode()


def _words(key: str, value: Any) -> Iterator[str]:
    flag = next((flag for flag in flags.ALL if flag.setting == key), None)
    if flag and flag.kind is bool and isinstance(value, bool):
        yield flag.name if value else flag.opposite
    elif key in _PARTS and isinstance(value, dict):
        yield from _words(key, value["name"])
        for name in (name for name in value if name != "name"):
            yield from _words(f"{key}.{name}", value[name])
    elif flag and (texts := _spelt(flag, value)):
        yield from (word for text in texts for word in (flag.name, text))
    else:
        yield from ("--set", f"{key}={json.dumps(value, ensure_ascii=False, default=str)}")


def _spelt(flag: flags.Flag, value: Any) -> list[str]:
    """The texts that give the flag this value; none if it cannot say it."""
    glue = "->" if flag.setting in ("required", "forbidden") else ","
    items = value if isinstance(value, list) else [value]
    texts = [glue.join(map(str, item)) if isinstance(item, list) else str(item) for item in items]
    try:
        if flag.kind == list[str]:
            return texts if flag.read(texts) == value else []
        return [text] if flag.read(flag.kind(text := ",".join(texts))) == value else []
    except ValueError:
        return []
