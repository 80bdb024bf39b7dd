"""Which settings a resumed run may change, and what follows from that."""

import json
import re
from collections.abc import Mapping
from typing import Any

from evo_bn.errors import InputError
from evo_bn.parallel.workers import is_address
from evo_bn.search.settings import Run

_LIMITS = ("time_limit", "target_score", "max_local_scores")  # Each is a reason to stop, too.
# These decide where a run works and when it stops, but not the way that it takes, unless a catalogue fills.
_FREE = {"jobs", "backend", "cache_megabytes", "checkpoint_interval", *_LIMITS}


def same_run(stored: dict[str, Any], given: dict[str, Any]) -> Run:
    if is_address(stored["backend"]):
        # A scheduler can run code on its clients, so no file may choose one.
        stored = stored | {"backend": "threads"}
    try:
        run = Run(**stored | given)
    except InputError as error:
        raise InputError(
            f"{error} A part written in Python must be registered, or given to `resume` again."
        ) from None
    described = run.describe()
    for name in sorted(given.keys() - _FREE):
        now, then = described[name], stored.get(name)
        if isinstance(now, dict) and isinstance(then, dict):  # an earlier release had fewer settings
            now = {key: now.get(key) for key in then}
        if _without_addresses(now) != _without_addresses(then):
            raise InputError(f"A resumed run cannot change {name!r}, which was {then}.")
    return run


def with_score_of_format_1(run: Run, variables: int) -> Run:
    """There, `emit` had a level that depended on nothing but the table's width."""
    score = run.describe()["score"]
    if score["name"] != "emit" or score["confidence"]:
        return run
    pairs = max(variables * (variables - 1) / 2, 1)
    level = {"confidence": 1 - min(1e-4, 0.1 / pairs)}
    return run.model_copy(update={"score": run.score.model_copy(update=level)})


def looser_limits(settings: Mapping[str, Any], than: Mapping[str, Any]) -> dict[str, Any]:
    """The limits with which `settings` would let a run go further."""
    return {
        name: settings[name]
        for name in _LIMITS
        if than[name] is not None and (settings[name] is None or settings[name] > than[name])
    }


def _without_addresses(value: Any) -> str:
    """A function is stored as its `repr`."""
    return re.sub(" at 0x[0-9a-fA-F]+", "", json.dumps(value))
