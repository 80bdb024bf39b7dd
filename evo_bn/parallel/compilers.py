"""Processes that fill the kernel cache on other cores. The cache's locks share the kernels out among them."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from evo_bn.kernels.compiling import COMPILING, NOTICE
from evo_bn.parallel.pool import HALT

Rehearsals = Sequence[Mapping[str, Any]]  # the keywords of each search for `evo_bn.ahead` to rehearse
_MOST_ALONGSIDE = 3  # More would only wait for the longest kernel.


@contextmanager
def compilers(count: int, rehearsals: Rehearsals | None, output: int | None = None) -> Iterator[list[Any]]:
    """Running processes, which end with the block. Without rehearsals they compile everything."""
    command = [sys.executable, "-P", "-m", "evo_bn.ahead", json.dumps(rehearsals)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    written = output or subprocess.DEVNULL
    with ExitStack() as running:
        processes = []
        for _ in range(count):
            # Each ends when its input closes, so none outlives a caller that was killed.
            process = subprocess.Popen(
                command, env=environment, stdin=subprocess.PIPE, stdout=written, stderr=written
            )
            processes.append(running.enter_context(process))
            running.callback(process.kill)
        yield processes


@contextmanager
def compiling_alongside(jobs: int, search: Callable[[], Mapping[str, Any]]) -> Iterator[None]:
    """Once this process has to compile, others start on the kernels that the search will need later."""
    is_python = Path(sys.executable or "").name.lower().startswith("python")  # not a program that embeds it
    caller, unwatched, begun = os.getpid(), not COMPILING.watchers, False

    def start() -> None:
        nonlocal begun
        if begun or os.getpid() != caller or HALT.get() is not None:
            return
        begun = True
        if unwatched and ("ipykernel" in sys.modules or (sys.stderr and sys.stderr.isatty())):
            print(NOTICE, file=sys.stderr)
        with suppress(OSError):
            started.enter_context(compilers(min(jobs - 1, _MOST_ALONGSIDE) * is_python, [search()]))

    with ExitStack() as started, COMPILING.watched(start):
        yield
