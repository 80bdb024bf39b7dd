"""The tables of the docs pages, each laid out as in its paper. A published figure is in brackets."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from evo_bn.studies.output.comparisons import by_column
from evo_bn.studies.output.statistics import differences, holm, wilcoxon

HERE = Path(__file__).parent
Tables = Iterator[tuple[str, pd.DataFrame]]
TRUE_ALARM = -106_587  # the true network's score on the first paper's sample
STARTS = ["R0.01", "R0.05", "R0.10", "H1", "H2"]
DISTANCES = {"added": "A", "deleted": "D", "inverted": "I", "hamming": "SHD", "kl": "KL"}


def published(name: str, index: list[str] | str) -> pd.DataFrame:
    return pd.read_csv(HERE / f"published/{name}.csv").set_index(index)


def results_in(folder: Path) -> pd.DataFrame:
    # The apostrophe keeps a label such as +MakeV from being a spreadsheet's formula.
    results = pd.read_csv(folder / "results.csv").replace(r"^'", "", regex=True)
    if results["error"].notna().any():
        raise SystemExit(f"{folder} has failed cells.")
    return results


def text(values: pd.DataFrame, style: str) -> pd.DataFrame:
    return values.map(lambda value: "" if pd.isna(value) else format(value, style))


def beside(ours: pd.DataFrame, theirs: pd.DataFrame, style: str) -> pd.DataFrame:
    theirs = text(theirs.reindex_like(ours), style)
    return text(ours, style) + theirs.where(theirs == "", " (" + theirs + ")")


def flat(table: pd.DataFrame, name: str) -> pd.DataFrame:
    return table.set_axis(pd.Index([", ".join(map(str, labels)) for labels in table.index], name=name))


def equivalence_classes(folder: Path) -> Tables:
    results = results_in(folder)
    by_set = results.groupby(["operators", "start"], sort=False)
    ours = by_set.agg(
        best=("gap", "max"),
        mean=("gap", "mean"),
        sd=("gap", "std"),
        links=("population_links", "mean"),
        arcs=("population_arcs", "mean"),
    ).loc[results["operators"].dropna().unique()]
    theirs = published("operator-sets", ["operators", "start"])
    theirs[["best", "mean"]] -= TRUE_ALARM
    table = beside(ours.iloc[:, :3], theirs, "z,.0f").join(beside(ours.iloc[:, 3:], theirs, ".1f"))
    yield "operator-sets", flat(table, "operators, start")

    results = results[results["operators"].fillna("all six") == "all six"]
    ess = results["score.ess"].fillna("ess=1").str.removeprefix("ess=").astype(float).rename("ess")
    means = results.groupby([ess, "start"])[["shared_links", "shared_arcs", "edges", "hamming"]].mean()
    table = beside(means.reindex(STARTS, level="start"), published("alpha", ["ess", "start"]), ".1f")
    yield "alpha", flat(table.rename(columns=lambda name: name.replace("_", " ")), "α, start")


def draw_figure_1(folder: Path, path: Path) -> None:
    curves = pd.read_csv(folder / "operators.csv")
    curves = curves[curves["arm"].str.fullmatch("R.*all six")]
    figure = Figure((10, 3.4), layout="constrained")
    for axes, ratio in zip(figure.subplots(1, 2), ("success", "validity"), strict=True):
        means = curves[curves["ratio"] == ratio].pivot_table("value", "generation", "operator", sort=False)
        lines = axes.plot(means.sort_index())
        axes.set(xlabel="Generation", ylabel=f"{ratio.title()} ratio", ylim=(0, 1.02))
    figure.legend(lines, means.columns, loc="outside right upper", frameon=False)
    figure.savefig(path, dpi=90)


def means_by_order(results: pd.DataFrame) -> dict[str, pd.DataFrame]:
    means = results.groupby(["group", "data", "rows", "arm"], sort=False)[list(DISTANCES)].mean().round(9)
    return {group.removesuffix(" order"): means.xs(group) for group in means.index.unique("group")}


def reconstruction(folder: Path) -> Tables:
    results, theirs = results_in(folder), published("reconstruction", ["data", "rows", "arm"])
    means = means_by_order(results)
    methods = theirs.dropna()
    versions = {"paper": methods} | {order: own.reindex(methods.index) for order, own in means.items()}
    yield "sums", summed({"paper": methods} | means)
    for network, own in results.groupby("data"):
        yield str(network), network_table(own, means["shuffled"].loc[network], theirs.loc[network])
    yield "best", pd.DataFrame({short: times_best(versions, name) for name, short in DISTANCES.items()})
    for measure in ("kl", "hamming"):
        ours, paper = (wins(versions[name][measure]) for name in ("shuffled", "paper"))
        yield f"wins-{measure}", beside(ours, paper, ".0f").rename_axis("method")
    correlations = pd.read_csv(folder / "correlations.csv").query("group == 'shuffled order'")
    for measure, own in correlations.groupby("measure"):
        parts = [own.pivot_table("spearman", "judge", by, sort=False) for by in ("data", "rows")]
        ours = pd.concat(parts, axis=1).rename(columns=str).assign(all=parts[0].mean(axis=1))
        yield (
            f"ranks-{measure}",
            beside(ours, published("correlations", ["measure", "judge"]).loc[measure], "z.2f"),
        )


def summed(versions: dict[str, pd.DataFrame]) -> pd.DataFrame:
    arms = versions["shuffled"].index.unique("arm")
    columns = {
        f"{short}, {name}": text(means.groupby("arm")[[measure]].sum().reindex(arms), style)[measure]
        for measure, short, style in (("hamming", "SHD", ".1f"), ("kl", "KL", ".2f"))
        for name, means in versions.items()
    }
    return pd.DataFrame(columns).rename_axis("method")


def network_table(results: pd.DataFrame, means: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    yardsticks = results.groupby("rows")[["kl_true", "kl_empty"]].mean().rename(columns=lambda name: name[3:])
    means = pd.concat([means, yardsticks.stack().to_frame("kl").rename_axis(means.index.names)])
    columns = {}
    for rows in means.index.unique("rows"):
        ours, paper = means.loc[rows], theirs.loc[rows]
        parts = [text(own.iloc[:, :3].dropna(), ".1f").agg("/".join, axis=1) for own in (ours, paper)]
        columns[f"A/D/I, {rows:,}"] = parts[0] + (" (" + parts[1] + ")").reindex(parts[0].index).fillna("")
        columns[f"SHD, {rows:,}"] = beside(ours[["hamming"]], paper, ".1f")["hamming"]
        columns[f"KL, {rows:,}"] = beside(ours[["kl"]], paper, ".3f")["kl"]
    return pd.DataFrame(columns, index=ours.index).fillna("").rename_axis("method")


def times_best(versions: dict[str, pd.DataFrame], measure: str) -> pd.Series:
    counts = {}
    for name in ("shuffled", "paper"):
        place = by_column(versions[name][measure], "arm").rank(axis=1, method="dense")
        counts[name] = (place == 1).sum().astype(str) + "/" + (place <= 2).sum().astype(str)
    return (counts["shuffled"] + " (" + counts["paper"] + ")").rename_axis("method")


def wins(means: pd.Series) -> pd.DataFrame:
    table = by_column(means, "arm")
    return pd.DataFrame(
        {other: table.lt(table[other], axis=0).sum().drop(other) for other in table}, table.columns
    )


def reconstruction_memetic(folder: Path) -> Tables:
    means = means_by_order(results_in(folder))
    paper = published("reconstruction", ["data", "rows", "arm"]).xs("M9999", level="arm")
    yield "memetic-sums", summed(means)
    table = by_column(means["shuffled"]["hamming"], "arm")
    table.insert(0, "paper's M9999", paper["hamming"])
    yield "memetic-settings", flat(text(table, ".1f"), "setting")


def classification(folder: Path) -> Tables:
    results, theirs = results_in(folder), published("classification", "data")
    whole, in_folds = (results[results["group"] == f"prepared on {way}"] for way in ("whole", "training"))
    ours, honest = (own.pivot_table("accuracy", "data", "arm")[theirs.columns] for own in (whole, in_folds))
    for table in (ours, honest, theirs):
        table.loc["**mean of the 28**"] = table.drop("shuttle-full").mean()
    table = beside(ours, theirs, ".2f").join(text(honest, ".2f").add_suffix(" in folds"))
    yield "accuracy", table.rename(index={"shuttle-full": "shuttle (a tenth)"})
    folds = whole.pivot(index=["data", "repeat", "fold"], columns="arm", values="accuracy")
    counts = {
        other: {arm: significant(folds, arm, other) for arm in theirs if arm != other} for other in theirs
    }
    yield "significant", pd.DataFrame(counts, theirs.columns).fillna("")


def significant(folds: pd.DataFrame, arm: str, other: str) -> str:
    """On how many sets `arm` is better at the level 0.01 in some repeat, and in all three."""

    def better(own: pd.DataFrame) -> bool:
        lead = differences(own[arm].to_numpy(), own[other].to_numpy())
        return bool(lead.sum() > 0 and wilcoxon(lead) < 0.01)

    by_set = folds.groupby(["data", "repeat"]).apply(better).groupby("data")
    return f"{by_set.any().sum()} / {by_set.all().sum()}"


def race(folder: Path) -> Tables:
    results = results_in(folder)
    arm = results["arm"].str.replace(r", (bdeu|mit)", "", regex=True).rename("search")
    for score, own in results.groupby("scored_by"):
        means = own.groupby([arm, "data"], sort=False)[["gap", "hamming", "kl", "local_scores"]].mean()
        styles = {"gap": "z,.1f", "hamming": ".1f", "kl": ".3f", "local_scores": ",.0f"}
        columns = {
            f"{DISTANCES.get(name, name.replace('_', ' '))}, {data}": text(means.xs(data, level=1), style)[
                name
            ]
            for name, style in styles.items()
            for data in means.index.unique("data")
        }
        yield f"{folder.name}-{score}", pd.DataFrame(columns)


def memetic_ablation(folder: Path) -> Tables:
    results = results_in(folder)
    scores = results.pivot(index=["data", "repeat", "fold", "seed"], columns="arm", values="score")
    lead = scores[results["arm"].unique()].sub(scores["full"], axis=0).round(4).drop(columns="full")
    is_random = lead.index.get_level_values("data").str.contains("erdos_renyi")
    for kind, part in (("real", lead[~is_random]), ("random", lead[is_random])):
        table = text(part.groupby("data").mean().T, "+z.1f")
        table["better/same/worse"] = [
            f"{sum(own > 0)}/{sum(own == 0)}/{sum(own < 0)}" for _, own in part.items()
        ]
        p_values = np.array([wilcoxon(own.to_numpy()) for _, own in part.items()])
        table["p (Holm)"] = [f"{p:.2g}" for p in holm(p_values)]
        yield f"{folder.name}-{kind}", table


STUDIES = {
    "equivalence-classes": equivalence_classes,
    "reconstruction": reconstruction,
    "reconstruction-memetic": reconstruction_memetic,
    "classification": classification,
    "equal-work": race,
    "equal-time": race,
    "memetic-ablation": memetic_ablation,
    "memetic-long": memetic_ablation,
}
