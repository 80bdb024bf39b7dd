"""The evolutionary searches beside the peers, with BDeu on one core.

    python experiments/benchmarks/search.py PART [TABLE ...]

    speed    time to the best peer's score, and the default run
    seeds    how many default runs of ten reach the best known score
    fresh    how many end at the best score of the ten, on networks of up to 70 variables
    link     time to pass the true network, on ten samples
    unseen   like speed, on tables without stored targets
    ep       ten seeds of the paper's best setting

H is the time of PyBNesian's hill climb in the same run. Ours is that of `learn` on a prepared Dataset.
`speed` also draws docs/images/score-against-time.svg.
"""

import argparse
import statistics
from functools import cache, partial
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
import peers
from baselines import FOLDER, SMALL, TABLES, repeated, score_of

from evo_bn import Dataset, Network, Result, learn, score

PLOT = Path(__file__).parents[2] / "docs/images/score-against-time.svg"
PLOTTED = ("insurance", "hailfinder", "hepar2", "win95pts", "plants", "dna")
UNSEEN = ("mildew", "link", "chess", "letter", "mushroom", "satimage", "soybean-large")
ROUNDING = 0.01
NETWORKS = {
    path.name.removesuffix(".bif.gz"): path for path in (FOLDER.parent / "networks").rglob("*.bif.gz")
}
SMALL_NETWORKS = sorted(NETWORKS.keys() - {"win95pts", "andes", "pigs", "link", "munin"})
TARGETS = pd.read_csv(FOLDER / "targets.csv", index_col="table")


def read(name: str) -> pd.DataFrame:
    if name in TABLES:
        return pd.read_csv(FOLDER / f"{name}.csv.gz").astype("category")
    if name in NETWORKS:
        return sampled(name, 10_000, seed=7)
    table = FOLDER.parent / f"classification/{name}.csv.gz"
    return coded(Dataset(table, missing="state", discrete=True).to_frame())


def sampled(network: str, rows: int, seed: int) -> pd.DataFrame:
    return coded(
        Network.load(NETWORKS[network]).sample(rows, seed=seed).sample(frac=1, axis=1, random_state=seed)
    )


def coded(frame: pd.DataFrame) -> pd.DataFrame:
    frame = frame.apply(lambda cells: cells.cat.codes.astype("category"))
    return frame.loc[:, frame.nunique() > 1]


def ours(dataset: Dataset, **settings: object) -> tuple[Result, float]:
    return peers.timed(partial(learn, dataset, score="bdeu", jobs=1, **settings), perf_counter)


def run_peer(frame: pd.DataFrame, dataset: Dataset, peer: object) -> tuple[float, float]:
    outcome, seconds = repeated(lambda: (found := peer(frame), found.seconds))
    return score_of(dataset, outcome), seconds


def seconds_to(dataset: Dataset, target: float, seeds: int) -> float:
    """The median; a run that stops short of the score counts as never."""
    runs = [ours(dataset, seed=seed, target_score=target - ROUNDING) for seed in range(1, seeds + 1)]
    return statistics.median(s if result.stop_reason == "target_score" else np.inf for result, s in runs)


def race(name: str, rivals: list, target: float | None, curves: dict) -> dict[str, float]:
    """Without a stored target, the best of the rivals' scores is the target."""
    frame = read(name)
    dataset = Dataset(frame)
    points = {peer.__name__: run_peer(frame, dataset, peer) for peer in (peers.pybnesian_hc, *rivals)}
    unit = points["pybnesian_hc"][1]
    target = target or max(own for own, _ in points.values())
    to_target = seconds_to(dataset, target, seeds=11 if unit < 10 else 5)
    result, seconds = ours(dataset)
    curves[name] = result.history, points, unit
    return {
        "H, s": unit,
        "to best peer / H": to_target / unit,
        "default run / H": seconds / unit,
        "default − best peer": result.score - target,
        **{f"default − {peer}": result.score - own for peer, (own, _) in points.items()},
    }


def draw(curves: dict) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 5.5), layout="constrained")
    for axes, name in zip(figure.subplots(2, 3).flat, PLOTTED, strict=True):
        (history, points, unit), best = curves[name], TARGETS.best_known[name]
        axes.step(history.seconds / unit, history.best - best, where="post", label="evo-bn", linewidth=2)
        for marker, (peer, (own, seconds)) in zip("os", points.items(), strict=True):
            axes.plot(seconds / unit, own - best, marker, label=peer.replace("_", " "))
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


def on_fresh_samples(name: str) -> dict[str, float]:
    """Default runs with ten seeds, on 5,000 new rows."""
    dataset = Dataset(sampled(name, 5000, seed=11))
    scores = np.array([ours(dataset, seed=seed)[0].score for seed in range(1, 11)])
    return {
        "seeds of 10": sum(scores >= scores.max() - ROUNDING),
        "worst − best": scores.min() - scores.max(),
    }


def past_the_truth(seed: str) -> dict[str, float]:
    """A default run on 5,000 rows of link, cut short when it passes the true network."""
    dataset = Dataset(frame := sampled("link", 5000, int(seed)))
    arcs = [arc for arc in Network.load(NETWORKS["link"]).arcs if set(arc) <= set(frame)]
    result, seconds = ours(dataset, target_score=(truth := score(dataset, arcs, score="bdeu")))
    return {"score − truth": result.score - truth, "seconds": seconds, "seconds / H": seconds / link_unit()}


@cache
def link_unit() -> float:
    return peers.pybnesian_hc(sampled("link", 5000, seed=0)).seconds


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
    parser.add_argument("part", choices=["speed", "seeds", "fresh", "link", "unseen", "ep"])
    parser.add_argument("tables", nargs="*")
    options, curves = parser.parse_args(), {}
    tables, measure = {
        "speed": (
            TABLES,
            lambda t: race(t, [peers.pyagrum_hc] * (t != "pigs"), TARGETS.best_peer[t], curves),
        ),
        "ep": (["alarm"], papers_setting),
        "seeds": ((*SMALL[:-1], "pigs"), reaching_best_known),
        "fresh": (SMALL_NETWORKS, on_fresh_samples),
        "link": (list(map(str, range(11, 21))), past_the_truth),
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
