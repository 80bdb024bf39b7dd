"""The evolutionary searches beside the peers, with BDeu on one core.

    python experiments/benchmarks/search.py PART [TABLE ...]

    speed    time to the best peer's score, and the default run
    seeds    how many default runs of ten reach the best known score
    minute   how many runs of ten reach the best known score within 60 seconds
    unseen   like speed, on tables without stored targets
    ep       ten seeds of the paper's best setting

H is the time of PyBNesian's hill climb in the same run. Ours is that of `learn` on a prepared Dataset.
`speed` also draws docs/images/score-against-time.svg.
"""

import argparse
import statistics
from functools import partial
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
import peers
from baselines import FOLDER, SMALL, TABLES, repeated, score_of

from evo_bn import Dataset, Network, Result, learn

PLOT = Path(__file__).parents[2] / "docs/images/score-against-time.svg"
PLOTTED = ("insurance", "hailfinder", "hepar2", "win95pts", "plants", "dna")
UNSEEN = ("mildew", "link", "chess", "letter", "mushroom", "satimage", "soybean-large")
ROUNDING = 0.01
TARGETS = pd.read_csv(FOLDER / "targets.csv", index_col="table")


def read(name: str) -> pd.DataFrame:
    if name in TABLES:
        return pd.read_csv(FOLDER / f"{name}.csv.gz").astype("category")
    if (network := FOLDER.parent / f"networks/{name}.bif.gz").exists():
        frame = Network.load(network).sample(10_000, seed=7).sample(frac=1, axis=1, random_state=7)
    else:
        frame = Dataset(FOLDER.parent / f"classification/{name}.csv.gz", missing="state").to_frame()
    frame = frame.apply(lambda cells: cells.cat.codes.astype("category"))
    return frame.loc[:, frame.nunique() > 1]


def ours(dataset: Dataset, **settings: object) -> tuple[Result, float]:
    return peers.timed(partial(learn, dataset, score="bdeu", **settings), perf_counter)


def run_peer(frame: pd.DataFrame, dataset: Dataset, peer: object) -> tuple[float, float]:
    outcome, seconds = repeated(lambda: (found := peer(frame), found.seconds))
    return score_of(dataset, outcome), seconds


def seconds_to(dataset: Dataset, score: float, seeds: int) -> float:
    """The median; a run that stops short of the score counts as never."""
    runs = [ours(dataset, seed=seed, target_score=score - ROUNDING) for seed in range(1, seeds + 1)]
    return statistics.median(s if result.stop_reason == "target_score" else np.inf for result, s in runs)


def race(name: str, rivals: list, target: float | None, curves: dict) -> dict[str, float]:
    """Without a stored target, the best of the rivals' scores is the target."""
    frame = read(name)
    dataset = Dataset(frame)
    points = {peer.__name__: run_peer(frame, dataset, peer) for peer in (peers.pybnesian_hc, *rivals)}
    unit = points["pybnesian_hc"][1]
    target = target or max(score for score, _ in points.values())
    to_target = seconds_to(dataset, target, seeds=11 if unit < 10 else 5)
    result, seconds = ours(dataset)
    curves[name] = result.history, points, unit
    return {
        "H, s": unit,
        "to best peer / H": to_target / unit,
        "default run / H": seconds / unit,
        "default − best peer": result.score - target,
        **{f"default − {peer}": result.score - score for peer, (score, _) in points.items()},
    }


def draw(curves: dict) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 5.5), layout="constrained")
    for axes, name in zip(figure.subplots(2, 3).flat, PLOTTED, strict=True):
        (history, points, unit), best = curves[name], TARGETS.best_known[name]
        axes.step(history.seconds / unit, history.best - best, where="post", label="evo-bn", linewidth=2)
        for marker, (peer, (score, seconds)) in zip("os", points.items(), strict=True):
            axes.plot(seconds / unit, score - best, marker, label=peer.replace("_", " "))
        axes.axhline(TARGETS.best_peer[name] - best, color="grey", linestyle=":", label="best peer's score")
        axes.set(title=name, xscale="log", xlim=(0.03, 20))
    figure.supxlabel("time, in PyBNesian hill climbs (H)")
    figure.supylabel("BDeu less the best known, nats")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=4)
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(PLOT, metadata={"Date": None})


def reaching_best_known(name: str) -> dict[str, float]:
    # A target only cuts a run short, so these are the default runs.
    dataset, best = Dataset(read(name)), TARGETS.best_known[name] - ROUNDING
    return {
        "seeds of 10": sum(ours(dataset, seed=s, target_score=best)[0].score >= best for s in range(1, 11))
    }


def after_a_minute(name: str) -> dict[str, float]:
    """A run ends early when it reaches the best known score."""
    dataset, best = Dataset(read(name)), TARGETS.best_known[name]
    runs = [ours(dataset, seed=seed, time_limit=60, target_score=best - ROUNDING) for seed in range(1, 11)]
    gaps, seconds = zip(*((result.score - best, seconds) for result, seconds in runs), strict=True)
    return {
        "seeds of 10": sum(gap >= -ROUNDING for gap in gaps),
        "median seconds": statistics.median(seconds),
        "most seconds": max(seconds),
        "worst − best known": min(gaps),
    }


def papers_setting(name: str) -> dict[str, float]:
    frame = read(name)
    dataset = Dataset(frame)
    ours(dataset, algorithm="ep", time_limit=0.1)  # loads its kernels
    runs = [
        (*ours(dataset, algorithm="ep", seed=seed), peers.pybnesian_hc(frame).seconds)
        for seed in range(1, 11)
    ]
    gaps = [result.score - TARGETS.true_network[name] for result, *_ in runs]
    seconds, unit = np.median([times for _, *times in runs], axis=0)
    return {"H, s": unit, "run / H": seconds / unit, "best − truth": max(gaps), "mean − truth": np.mean(gaps)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["speed", "seeds", "minute", "unseen", "ep"])
    parser.add_argument("tables", nargs="*")
    options, curves = parser.parse_args(), {}
    small, large = (*SMALL[:-1], "pigs"), ("win95pts", "andes", "plants", "baudio", "dna")
    tables, measure = {
        "speed": (
            TABLES,
            lambda t: race(t, [peers.pyagrum_hc] * (t != "pigs"), TARGETS.best_peer[t], curves),
        ),
        "ep": (["alarm"], papers_setting),
        "seeds": (small, reaching_best_known),
        "minute": (large, after_a_minute),
        "unseen": (UNSEEN, lambda t: race(t, [peers.pyagrum_hc, peers.andrey_ges] * (t != "link"), None, {})),
    }[options.part]
    ours(Dataset(read("win95pts")))  # loads the kernels
    rows = {}
    for name in options.tables or tables:
        rows[name] = measure(name)
        print(name, {column: round(float(value), 3) for column, value in rows[name].items()}, flush=True)
    table = pd.DataFrame(rows).T
    table.loc["geometric mean"] = np.exp(np.log(table.filter(like="/")).mean())
    print(table.round(2).to_string())
    if set(PLOTTED) <= curves.keys():
        draw(curves)


if __name__ == "__main__":
    main()
