"""Time and peak memory along each axis of size. Every case runs in a process of its own.

python experiments/benchmarks/scale.py [CASE ...]
"""

import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import peers
from baselines import FOLDER

from evo_bn import EP, Dataset, Memetic, Network, learn, score


def sampled(name: str, rows: int) -> tuple[Network, Dataset]:
    network = Network.load(FOLDER.parent / f"networks/{name}.bif.gz")
    return network, Dataset(network.sample(rows, seed=1).sample(frac=1, axis=1, random_state=1))


def default_run(name: str, rows: int, **settings: object) -> str:
    result, seconds = peers.timed(partial(learn, sampled(name, rows)[1], **settings), time.perf_counter)
    return f"{seconds:.1f} s, {result.stop_reason}"


def past_the_truth(name: str) -> str:
    network, dataset = sampled(name, 10_000)
    target = score(dataset, network.arcs, score="bdeu")
    run = partial(learn, dataset, score="bdeu", target_score=target)
    result, seconds = peers.timed(run, time.perf_counter)
    return f"{seconds:.1f} s, {result.score - target:+.0f} nats from the true network"


def command_line(rows: int) -> str:
    frame = Network.load("alarm").sample(rows, seed=1)
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(table := Path(folder, "alarm.csv"), index=False)
        command = [sys.executable, "-m", "evo_bn", "learn", table, "--out", Path(folder, "results")]
        _, seconds = peers.timed(partial(subprocess.run, command, check=True, capture_output=True), time.time)
    return f"{seconds:.1f} s; PyBNesian's hill climb alone {peers.pybnesian_hc(frame).seconds:.1f} s"


def long_run(name: str, seconds: int, cache_megabytes: int) -> str:
    dataset, before = sampled(name, 10_000)[1], peak_gigabytes()
    algorithm = Memetic(patience=1e9)
    result = learn(dataset, algorithm=algorithm, time_limit=seconds, cache_megabytes=cache_megabytes)
    return f"{result.stop_reason}; {before:.2f} GB before the run, cache limit {cache_megabytes} MB"


def peak_gigabytes() -> float:
    """Of this process, or of a command that it ran."""
    who = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    return max(resource.getrusage(one).ru_maxrss for one in who) / 2**20


CASES = {
    **{f"alarm-1e{power}": partial(default_run, "alarm", 10**power) for power in (4, 5, 6, 7)},
    **{name: partial(default_run, name, 10_000) for name in ("andes", "mildew", "munin")},
    **{
        f"ep-{size}": partial(default_run, "alarm", 10_000, algorithm=EP(population=size, generations=20))
        for size in (100, 1_000, 10_000)
    },
    "munin-truth": partial(past_the_truth, "munin"),
    "command-1e6": partial(command_line, 10**6),
    "ten-minutes": partial(long_run, "andes", 600, 128),
}


def main() -> None:
    if len(names := sys.argv[1:] or list(CASES)) > 1:
        for name in names:
            subprocess.run([sys.executable, __file__, name], check=True)
        return
    for algorithm in ("memetic", "ep"):  # loads the kernels
        default_run("asia", 100, algorithm=algorithm, time_limit=0.3)
    outcome = CASES[names[0]]()
    print(f"{names[0]}: {outcome}; peak {peak_gigabytes():.2f} GB")


if __name__ == "__main__":
    main()
