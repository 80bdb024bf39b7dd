"""Put a study's results into its docs page, beside the published figures, and keep its summary here.

    evo-bn study experiments/studies/NAME.toml --out results/NAME
    python experiments/studies/pages.py results

Every folder in `results` that is named after a study is read. A page marks the place of each table with
`<!-- table: NAME -->` and `<!-- end -->`. Its prose is not touched, so read it against the new figures.
"""

import re
import shutil
import sys
from pathlib import Path

import pandas as pd
from page_tables import HERE, STUDIES, draw_figure_1

DOCS = HERE.parents[1] / "docs/studies"
FIGURES = {
    "equal-work": ["convergence-local_scores"],
    "equal-time": ["convergence-seconds"],
}
KEPT = ["gap", "added", "deleted", "inverted", "hamming", "kl", "accuracy"]


def markdown(table: pd.DataFrame) -> str:
    rows = [[table.index.name or "", *table.columns], ["---", *["--:"] * table.shape[1]], *table.itertuples()]
    return "".join("| " + " | ".join(map(str, row)) + " |\n" for row in rows)


def fill(name: str, table: pd.DataFrame) -> None:
    place = re.compile(rf"(<!-- table: {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    for page in DOCS.glob("*.md"):
        text = page.read_text(encoding="utf-8")
        page.write_text(place.sub(rf"\1\n{markdown(table)}\n\2", text), encoding="utf-8")


def keep_summary(folder: Path) -> None:
    (kept := HERE / "summaries").mkdir(exist_ok=True)
    summary = pd.read_csv(folder / "summary.csv").drop(columns=["sd", "min", "max"])
    if len(rows := summary[summary["measure"].isin(KEPT)]):
        rows.to_csv(kept / f"{folder.name}.csv", index=False, float_format="%.5g")
    for figure in FIGURES.get(folder.name, ()):
        shutil.copy(folder / f"figures/{figure}.png", kept / f"{folder.name}.png")
    if folder.name == "equivalence-classes":
        draw_figure_1(folder, kept / f"{folder.name}.png")


def main(results: Path) -> None:
    for study, tables in STUDIES.items():
        if (results / study / "results.csv").is_file():
            keep_summary(results / study)
            for name, table in tables(results / study):
                fill(name, table)
                print(name, markdown(table), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
