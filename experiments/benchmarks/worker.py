# /// script
# requires-python = "==3.13.*"
# dependencies = ["flopsearch>=0.3", "pandas>=3.0.6", "pyarrow>=27", "pybnesian>=0.5.1", "scipy>=1.18.1"]
# ///
"""Calls in a second process, for the peers that have no build for evo-bn's Python. uv sets it up."""

import atexit
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from functools import cache, wraps


@cache
def _process() -> subprocess.Popen:
    command = ["uv", "run", "--quiet", "--script", __file__]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    atexit.register(process.communicate)
    return process


def in_worker[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """The function must time itself, and its file must import without evo-bn."""
    if sys.version_info[:2] == (3, 13):
        return function

    @wraps(function)
    def call(*arguments: P.args, **settings: P.kwargs) -> R:
        pickle.dump((call, arguments, settings), _process().stdin)
        _process().stdin.flush()
        return pickle.load(_process().stdout)

    return call


if __name__ == "__main__":
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a peer prints must not mix with the answers.
    while sys.stdin.buffer.peek():
        function, arguments, settings = pickle.load(sys.stdin.buffer)
        pickle.dump(function(*arguments, **settings), answers)
        answers.flush()
