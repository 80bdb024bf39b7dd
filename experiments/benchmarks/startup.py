"""How long the command line takes to start, the first time and after that.

    python experiments/benchmarks/startup.py [TABLE] [--repeats 7] [--cpu]

Each command is a new process, and warm times are medians of the repeats. The kernel cache is a new, empty
folder. `learn` has all its defaults, and writes its results and report. The table is the Titanic's from
../shared, unless another is given.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

EVO_BN = ["-m", "evo_bn"]
TITANIC = Path(__file__).parents[3] / "shared/tables/titanic.csv"


def cpu_of_children() -> float:
    spent = os.times()
    return spent.children_user + spent.children_system


def timed(arguments: list[str], folder: Path, clock: Callable[[], float]) -> float:
    """The seconds that Python takes with these arguments."""
    # Without bytecode, every start would also pay for compiling the libraries' Python.
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache"), "PYTHONDONTWRITEBYTECODE": ""}
    started = clock()
    ran = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True)
    if ran.returncode:
        raise SystemExit(ran.stderr)
    return clock() - started


def measure(table: Path, folder: Path, repeats: int, clock: Callable[[], float]) -> None:
    learn = ["learn", str(table), "--out", str(folder / "results"), "--overwrite"]
    print(f"The first evo-bn learn takes {timed([*EVO_BN, *learn], folder, clock):.1f} s.\n", flush=True)
    print("| Command | Time (s) | Against | Time (s) | Ratio |\n|---|--:|---|--:|--:|")
    for command, imports in [(["--help"], "import typer"), (learn, "import pandas, numba")]:
        both = [[*EVO_BN, *command], ["-c", imports]]
        times = [timed(arguments, folder, clock) for arguments in both * repeats]
        ours, theirs = median(times[::2]), median(times[1::2])
        print(f"| `evo-bn {command[0]}` | {ours:.2f} | `{imports}` | {theirs:.2f} | {ours / theirs:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", nargs="?", type=Path, default=TITANIC)
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        clock = cpu_of_children if options.cpu else time.perf_counter
        measure(options.table, Path(folder), options.repeats, clock)


if __name__ == "__main__":
    main()
