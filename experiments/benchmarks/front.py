"""The hypervolume of `nsga2`'s front, beside a sweep of arc penalties under `memetic` in equal CPU time.

Usage: python experiments/benchmarks/front.py [NETWORK] [SEEDS]

Each sweep goes on until it has taken as long as the default `nsga2` run. It halves the gaps between its
penalties, on a log scale from 1 to twice the best arc's gain. Areas count from the empty graph's score and
from one arc more than either front has.
"""

import sys
import time
from collections.abc import Iterable

from scipy.stats.qmc import Halton

import evo_bn

Point = tuple[int, float]


def hypervolume(points: Iterable[Point], most_arcs: int, lowest: float) -> float:
    points = list(points)
    return sum(max(score for arcs, score in points if arcs <= size) - lowest for size in range(most_arcs + 1))


def sweep(data: evo_bn.Dataset, algorithm: evo_bn.Memetic, seed: int, seconds: float) -> list[Point]:
    highest = evo_bn.learn(data, algorithm="hc", score="bdeu").history.best.diff().max()
    points = [(0, evo_bn.score(data, [], score="bdeu"))]
    started = time.process_time()
    for penalty in [0.0, *(2 * highest) ** Halton(1, scramble=False).random(1000).ravel()[1:]]:
        result = evo_bn.learn(data, algorithm=algorithm, score=evo_bn.BDeu(arc_penalty=penalty), seed=seed)
        points.append((len(result.arcs), result.score + penalty * len(result.arcs)))
        if time.process_time() - started > seconds:
            break
    return points


def main(network: str = "alarm", seeds: str = "5") -> None:
    print("| Seed | Seconds | Points | `nsga2` | Sweep of default runs | Sweep of brief runs |")
    print("|--:|--:|--:|--:|--:|--:|")
    for seed in range(1, int(seeds) + 1):
        data = evo_bn.Dataset(evo_bn.Network.load(network).sample(5000, seed=seed))
        for warming in ("nsga2", "memetic"):
            evo_bn.learn(data, algorithm={"name": warming, "generations": 2}, score="bdeu")
        started = time.process_time()
        front = evo_bn.learn(data, algorithm="nsga2", score="bdeu", seed=seed).front
        seconds = time.process_time() - started
        fronts = [list(zip(front["size"], front.score, strict=True))]
        fronts += [sweep(data, one, seed, seconds) for one in (evo_bn.Memetic(), evo_bn.Memetic().brief())]
        most, lowest = max(arcs for one in fronts for arcs, _ in one), fronts[1][0][1]
        areas = " | ".join(f"{hypervolume([(0, lowest), *one], most, lowest):,.0f}" for one in fronts)
        print(f"| {seed} | {seconds:.1f} | {len(front)} | {areas} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
