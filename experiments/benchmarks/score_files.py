"""The default search on files of local scores, against proven optima and MINOBS's values.

Usage: python experiments/benchmarks/score_files.py ../shared/scores [SEEDS]

Each seed's default run is stopped once it holds the listed score. Times are CPU seconds, reading included.
One further run per file goes on to its own end.
"""

import re
import statistics
import sys
import time
from pathlib import Path

import evo_bn

ROW = re.compile(r"^\| (\w+) \| \d+ \| [\d,]+ \| −([\d.]+) \| ([^|]+) \|", re.MULTILINE)


def timed(path: Path, **settings: float) -> tuple[float, float]:
    started = time.process_time()
    return evo_bn.learn(path, **settings).score, time.process_time() - started


def main(folder: Path, seeds: int) -> None:
    rows = ROW.findall((folder / "SOURCES.md").read_text(encoding="utf-8"))
    evo_bn.learn(folder / f"{rows[0][0]}.jkl.gz")  # loads the kernels
    print("| File | Listed | Seeds that reach it | Seconds: median, most | Whole run: seconds, gain |")
    print("|---|---|--:|--:|--:|")
    for name, digits, status in rows:
        path, listed = folder / f"{name}.jkl.gz", -float(digits)
        target = listed - 10.0 ** -len(digits.partition(".")[2])  # the listed score is rounded
        runs = [timed(path, seed=seed, target_score=target) for seed in range(1, seeds + 1)]
        times = [seconds for score, seconds in runs if score >= target]
        spans = f"{statistics.median(times):.2f}, {max(times):.2f}" if times else ""
        score, seconds = timed(path)
        whole = f"{seconds:.1f}, {score - listed:z.2f}"
        print(f"| {name} | {status} | {len(times)} of {seeds} | {spans} | {whole} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 10)
