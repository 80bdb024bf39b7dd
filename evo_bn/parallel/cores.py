"""How many cores a process may use, and how many workers it starts unless told."""

import math
import multiprocessing
import os
import threading
from contextlib import suppress
from pathlib import Path

from evo_bn.errors import InputError
from evo_bn.parallel.pool import HALT

_QUOTA = Path("/sys/fs/cgroup/cpu.max")  # of a container: microseconds of work in each period, or "max"


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        work, period = map(int, _QUOTA.read_text().split())
        cores = min(cores, math.ceil(work / period))
    return cores


def default_jobs() -> int:
    """One within a worker, ours or another library's, since its fellows use the other cores."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    if not on_main_thread or multiprocessing.parent_process() or HALT.get() is not None:
        return 1
    if not (wanted := os.environ.get("EVO_BN_JOBS", "").strip()):
        return usable_cores()
    if not wanted.isdecimal() or not int(wanted):
        raise InputError(f"EVO_BN_JOBS must be a number of workers, at least 1, not {wanted!r}.")
    return int(wanted)
