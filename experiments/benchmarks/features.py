"""Time every feature beside the fastest peer that has it, on a small and a large input.

    taskset -c 0 python experiments/benchmarks/features.py [FEATURE ...] [--rows PATTERN] [--large NETWORK]

Every tool gets the same input and one thread. Each figure is the median CPU time of up to five runs. A peer
that is far behind another on the small input is not run on the large one, nor is pgmpy's search, which takes
minutes there. The inputs are networks and simulated tables from ../shared, with 10,000 rows unless the table
says otherwise.
"""

import argparse
import logging
import re
import tempfile
import warnings
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

import features_learning as learning
import features_models as models
import features_networks as networks
import features_numbers as numbers
import features_programs as programs
import pyagrum as gum
from baselines import repeated, warm_up
from features_contest import Case, Contest, Timer, case_of

FAR_BEHIND = 10  # times the fastest peer's time
# Searches get smaller networks, so that the peers end in time.
TO_LEARN, TO_USE = ("child", "win95pts"), ("alarm", "munin")
LINEAR, MIXED = ("linear-20", "linear-100"), ("mixed-20", "mixed-60")

Feature = Callable[[Case], Iterator[Contest]]
FEATURES: dict[str, tuple[Feature, tuple[str, str]]] = {
    "table": (programs.reading, TO_LEARN),
    "table-numbers": (programs.reading, LINEAR),
    "table-formats": (programs.other_formats, TO_LEARN),
    "searches": (learning.searches, TO_LEARN),
    "searches-linear": (numbers.linear_searches, LINEAR),
    "searches-mixed": (numbers.mixed_searches, MIXED),
    "constraints": (learning.constraints, TO_LEARN),
    "custom": (learning.custom_score, TO_LEARN),
    "weights": (learning.weights, TO_LEARN),
    "bootstrap": (learning.bootstrap, TO_LEARN),
    "missing": (learning.missing, TO_LEARN),
    "fit": (networks.fitting, TO_USE),
    "query": (networks.queries, TO_USE),
    "predict": (networks.predictions, TO_USE),
    "sample": (networks.sampling, TO_USE),
    "likelihood": (networks.likelihood, TO_USE),
    "regressions-linear": (numbers.regressions, LINEAR),
    "regressions-mixed": (numbers.regressions, MIXED),
    "effect": (numbers.effect, MIXED),
    "validate": (models.validation, TO_LEARN),
    "classifier": (models.classifier, TO_LEARN),
    "jkl": (models.score_files, TO_LEARN),
    "formats": (networks.formats, TO_USE),
    "report": (programs.report, TO_LEARN),
    "programs": (programs.whole_job, TO_LEARN),
    "programs-linear": (programs.whole_job, LINEAR),
}


def seconds(run: Timer) -> float:
    return repeated(lambda: (None, run()))[1]


def figure(value: float) -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_heading() -> None:
    print("Times are in ms. The ratio is the fastest peer's time over evo-bn's.\n")
    columns = "evo-bn", "Fastest peer", "Ratio"
    print_row("Feature", "Small input", *columns, "Large input", *columns)
    print_row("---", *["---", "--:", "--:", "--:"] * 2)


def run(contest: Contest, left_out: Collection[str], no_peer: str) -> tuple[list[str], dict[str, float]]:
    """The cells for one input, and each peer's time."""
    ours = seconds(contest.ours)
    ways = sorted((seconds(way), peer) for peer, way in contest.peers if peer not in left_out)
    cells = [contest.input, figure(1000 * ours), no_peer, "–"]
    if ways:
        fastest, peer = ways[0]
        cells[2:] = f"{peer} {figure(1000 * fastest)}", figure(fastest / ours)
    return cells, {peer: taken for taken, peer in reversed(ways)}


def compare(feature: Feature, small: Case, large: Case, rows: str) -> None:
    for first, second in zip(feature(small), feature(large), strict=True):
        if not re.search(rows, first.feature):
            continue
        first.ours()  # imports and compiling happen once
        cells, times = run(first, (), "–")
        behind = [peer for peer in times if times[peer] > FAR_BEHIND * min(times.values())]
        print_row(first.feature, *cells, *run(second, behind, "not run" if times else "–")[0])


def print_grid(small: Case, large: Case) -> None:
    print(f"\nEvery algorithm with every score, in ms on {small.name} / {large.name}. One run each.\n")
    print_row("Score", *learning.ALGORITHMS)
    print_row("---", *["--:"] * len(learning.ALGORITHMS))
    for algorithm in learning.ALGORITHMS:
        learning.time_alone(small, algorithm, "emit")  # imports and compiling happen once

    def cell(case: Case, algorithm: str, score: str) -> str:
        taken = learning.time_alone(case, algorithm, score)
        return figure(1000 * taken) if taken else f"> {figure(1000 * learning.TIME_LIMIT)}"

    for score in learning.SCORES:
        cells = (f"{cell(small, kind, score)} / {cell(large, kind, score)}" for kind in learning.ALGORITHMS)
        print_row(score, *cells)


def main() -> None:
    everything = [*FEATURES, "grid"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("features", nargs="*", default=everything, help=", ".join(everything))
    parser.add_argument("--rows", default="", metavar="PATTERN", help="only the rows whose name has it")
    parser.add_argument("--large", metavar="NETWORK", help="another large input, such as andes")
    options = parser.parse_args()
    if unknown := set(options.features) - set(everything):
        parser.error(f"unknown features: {', '.join(sorted(unknown))}")
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    gum.setNumberOfThreads(1)
    warm_up()
    with tempfile.TemporaryDirectory() as folder:

        def cases(small: str, large: str) -> tuple[Case, Case]:
            return case_of(small, Path(folder), False), case_of(options.large or large, Path(folder), True)

        if chosen := [FEATURES[name] for name in options.features if name != "grid"]:
            print_heading()
        for feature, inputs in chosen:
            compare(feature, *cases(*inputs), options.rows)
        if "grid" in options.features:
            print_grid(*cases(*TO_LEARN))


if __name__ == "__main__":
    main()
