"""Going on from a checkpoint."""

import json
import os
import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from evo_bn.data.dataset import Dataset
from evo_bn.data.table import Source
from evo_bn.errors import InputError
from evo_bn.search.bootstrap import Progress
from evo_bn.search.checkpoint import Checkpoint, fingerprint, read_checkpoint
from evo_bn.search.learning import as_dataset, carry_out, heading
from evo_bn.search.result import Result
from evo_bn.search.run import Run
from evo_bn.search.workers.workers import is_address

# These decide where a run works and when it stops, but not the way that it takes.
_FREE = {
    "jobs",
    "backend",
    "cache_megabytes",
    "checkpoint_interval",
    "time_limit",
    "target_score",
    "max_local_scores",
}


def resume(
    folder: str | os.PathLike[str],
    *,
    data: Dataset | Source | None = None,
    callbacks: Sequence[Any] = (),
    progress: Progress | None = None,
    keep_checkpoint: bool = False,
    **settings: Any,
) -> Result:
    """Finish the run whose checkpoint is in `folder`, exactly as it would have ended.

    `data` is needed unless the run read a file that is still in its place. `settings` may change the
    workers and the limits, and give again the parts that were Python objects.
    """
    stored = read_checkpoint(folder)
    run, preparation = _same_run(stored["settings"], settings), stored["preparation"]
    source = stored["source"] if data is None else data
    if source is None:
        raise InputError("This run did not read a file. Give its table again: resume(folder, data=table).")
    dataset = source if isinstance(source, Dataset) else as_dataset(source, preparation)
    if fingerprint(dataset) != stored["data"]:
        raise InputError("The data has changed since the checkpoint was written, so the run cannot resume.")
    describe = partial(heading, run, preparation, source)
    checkpoint = Checkpoint(folder, dataset, describe, run.checkpoint_interval, keep_checkpoint, stored)
    return carry_out(run, dataset, preparation, callbacks, progress, checkpoint)


def _same_run(stored: dict[str, Any], given: dict[str, Any]) -> Run:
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
        if _without_addresses(described[name]) != _without_addresses(stored.get(name)):
            raise InputError(f"A resumed run cannot change {name!r}, which was {stored.get(name)}.")
    return run


def _without_addresses(value: Any) -> str:
    """A function is stored as its `repr`."""
    return re.sub(" at 0x[0-9a-fA-F]+", "", json.dumps(value))
