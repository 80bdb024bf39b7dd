"""Measure the classifier's accuracy beside naive Bayes on ../shared/classification, as Markdown tables.

    python experiments/benchmarks/classifier.py [--choices] [--repeats N]

Naive Bayes is scikit-learn's CategoricalNB, with Laplace smoothing, on the same cuts and states. Each split
trains on 50, 100 or 200 random rows, or on four fifths of the set, and tests on up to 1,000 of the others.
Without --choices only the defaults are measured, set by set; with it, the mean for every start and score.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.naive_bayes import CategoricalNB

from evo_bn import BayesNetClassifier

FOLDER = Path(__file__).parents[3] / "shared/classification"
SIZES = (50, 100, 200, "whole")
TEST_ROWS = 1000
CHOICES = {
    f"{score} from {start}": {"scoring_method": score, "start": start}
    for score in ("k2", "bdeu", "qnml", "aic", "bic", "mit", "emit")
    for start in ("naive_bayes", "empty")
}


def splits(frame: pd.DataFrame, repeats: int) -> Iterator[tuple[int | str, pd.DataFrame, pd.DataFrame]]:
    for seed in range(repeats):
        shuffled = frame.sample(frac=1, random_state=seed)
        for size in SIZES:
            rows = len(frame) * 4 // 5 if size == "whole" else int(size)
            if rows <= len(frame) * 4 // 5:
                yield size, shuffled[:rows], shuffled[rows : rows + TEST_ROWS]


def naive_bayes(fitted: BayesNetClassifier, train: pd.DataFrame, test: pd.DataFrame) -> float:
    network = fitted.network_
    known, new = (network.recipe.apply(part).codes for part in (train, test))
    model = CategoricalNB(min_categories=network.arities[:-1]).fit(np.maximum(known[:-1].T, 0), known[-1])
    # An unseen label says nothing, as in our classifier; CategoricalNB.predict would refuse it.
    logs = sum(
        table[:, codes] * (codes >= 0) for table, codes in zip(model.feature_log_prob_, new, strict=False)
    )
    return float(np.mean((logs.T + model.class_log_prior_).argmax(axis=1) == new[-1]))


def measure(choices: dict[str, dict], repeats: int) -> pd.DataFrame:
    records = []
    for path in sorted(FOLDER.glob("*.csv.gz")):
        frame = pd.read_csv(path, keep_default_na=False, na_values=[""])
        for size, train, test in splits(frame, repeats):
            record = {"set": path.name.removesuffix(".csv.gz"), "rows": str(size)}
            for name, settings in choices.items():
                fitted = BayesNetClassifier(**settings).fit(train.drop(columns="class"), train["class"])
                record[name] = fitted.score(test.drop(columns="class"), test["class"])
            records.append(record | {"naive Bayes": naive_bayes(fitted, train, test)})
    return 100 * pd.DataFrame(records).groupby(["set", "rows"], sort=False).mean()


def show(table: pd.DataFrame) -> None:
    print("| |", " | ".join(table.columns), "|\n|---" + "|--:" * table.shape[1] + "|")
    for name, row in table.iterrows():
        print(f"| {name} |", " | ".join("" if np.isnan(value) else f"{value:.1f}" for value in row), "|")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--choices", action="store_true")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    accuracy = measure(CHOICES if options.choices else {"defaults": {}}, options.repeats)
    if not options.choices:
        by_set = accuracy.unstack("rows")
        show(by_set.set_axis([f"{name}, {rows}" for name, rows in by_set.columns], axis=1))
    show(accuracy.groupby("rows", sort=False).mean().T)


if __name__ == "__main__":
    main()
