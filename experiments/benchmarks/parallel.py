"""How much faster several workers are than one, where scoring dominates and where the job is small.

    python experiments/benchmarks/parallel.py ../shared/bench [--jobs 2] [--backend threads]

It needs as many idle cores as jobs. Times are the least of the repeats, by the wall clock.
"""

import argparse
import time
from pathlib import Path

import evo_bn


def cases(folder: Path, generations: int) -> dict[str, tuple[evo_bn.Dataset, object]]:
    def sampled(name: str, rows: int) -> evo_bn.Dataset:
        return evo_bn.Dataset(evo_bn.Network.load(name).sample(rows, seed=1))

    def stored(name: str) -> evo_bn.Dataset:
        return evo_bn.Dataset(folder / f"{name}.csv.gz", categorical="all")

    memetic = {"name": "memetic", "generations": generations}
    return {
        "ep, alarm, a million rows": (sampled("alarm", 10**6), "ep"),
        "ep, hailfinder, a million rows": (sampled("hailfinder", 10**6), "ep"),
        "memetic, andes": (stored("andes"), memetic),
        "memetic, plants": (stored("plants"), memetic),
        "ep, asia, 1,000 rows": (sampled("asia", 1000), "ep"),
        "memetic, asia, 1,000 rows": (sampled("asia", 1000), "memetic"),
    }


def timed(dataset: evo_bn.Dataset, **settings: object) -> tuple[float, tuple]:
    started = time.perf_counter()
    result = evo_bn.learn(dataset, score="bdeu", **settings)
    return time.perf_counter() - started, result.arcs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds andes.csv.gz and plants.csv.gz")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--backend", default="threads")
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--generations", type=int, default=200, help="of memetic on the large tables")
    parser.add_argument("--only", default="", help="run the cases whose names contain this")
    options = parser.parse_args()
    print(f"| Case | 1 job (s) | {options.jobs} jobs (s) | Speed-up |\n|---|---|---|---|")
    for name, (dataset, algorithm) in cases(options.folder, options.generations).items():
        if options.only not in name:
            continue
        timed(dataset, algorithm=algorithm, time_limit=0.1)  # loads the kernels
        runs = [
            timed(dataset, algorithm=algorithm, jobs=jobs, backend=options.backend)
            for jobs in (1, options.jobs) * options.repeats
        ]
        seconds, dags = zip(*runs, strict=True)
        if len(set(dags)) > 1:
            raise SystemExit(f"{name}: the number of jobs changed the result.")
        one, several = min(seconds[::2]), min(seconds[1::2])
        print(f"| {name} | {one:.3f} | {several:.3f} | {one / several:.2f} |", flush=True)


if __name__ == "__main__":
    main()
