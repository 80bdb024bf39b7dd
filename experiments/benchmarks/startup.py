"""How long the command line takes to start, the first time and after that.

    python experiments/benchmarks/startup.py [--repeats 7] [--cpu]

Each command is a new process, and warm times are the least of the repeats. The kernel cache is a new, empty
folder. The tiny run learns five generations from 200 rows and writes its results and report, so nearly all of
its time is start-up. "Adds" is a command's time beyond the import, as a multiple of the import.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

EVO_BN = ["-m", "evo_bn"]


def cpu_of_children() -> float:
    spent = os.times()
    return spent.children_user + spent.children_system


def timed(arguments: list[str], folder: Path, clock: Callable[[], float]) -> tuple[float, str]:
    """The seconds that Python takes with these arguments, and its standard error."""
    # Without bytecode, every start would also pay for compiling the libraries' Python.
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache"), "PYTHONDONTWRITEBYTECODE": ""}
    started = clock()
    ran = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True)
    if ran.returncode:
        raise SystemExit(ran.stderr)
    return clock() - started, ran.stderr


def measure(folder: Path, repeats: int, clock: Callable[[], float]) -> None:
    for which in ("first", "second"):
        seconds, notes = timed([*EVO_BN, "demo"], folder, clock)
        says = "says" if "Compiling" in notes else "does not say"
        print(f"The {which} evo-bn demo takes {seconds:.1f} s, and {says} that it is compiling.", flush=True)
    table, out = str(folder / "tiny.csv"), str(folder / "tiny")
    tiny = ["learn", table, "--out", out, "--overwrite", "--set", "algorithm.generations=5"]
    timed([*EVO_BN, "sample", "asia", "--rows", "200", "--out", table], folder, clock)
    print("\n| Command | Time (s) | Against | Time (s) | Adds | Target |\n|---|---|---|---|---|---|")
    for name, command, imports, target in [
        ("evo-bn --help", ["--help"], "import typer", "about 0"),
        ("a tiny evo-bn learn", tiny, "import pandas, numba", "at most 1.5"),
    ]:
        both = [[*EVO_BN, *command], ["-c", imports]]
        times = [timed(arguments, folder, clock)[0] for arguments in both * repeats]
        ours, theirs = min(times[::2]), min(times[1::2])
        print(f"| {name} | {ours:.2f} | `{imports}` | {theirs:.2f} | {ours / theirs - 1:.2f} | {target} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder), options.repeats, cpu_of_children if options.cpu else time.perf_counter)


if __name__ == "__main__":
    main()
