"""Measure the classifier's accuracy beside naive Bayes on ../shared/classification, as Markdown tables.

    python experiments/benchmarks/classifier.py [--choices | --numbers] [--repeats N]

Naive Bayes is scikit-learn's CategoricalNB, with Laplace smoothing, on the same cuts and states. Each split
trains on 50, 100 or 200 random rows, or on four fifths of the set, and tests on up to 1,000 of the others.
The classifier is that of de Campos (2006), over bins. Without --choices only its defaults are measured, set
by set; with it, the mean for every start and score.

--numbers compares the ways to take numbers with logistic regression on standardised columns, by 5-fold
cross-validation on up to 1,500 complete rows of each set with numbers, and by the AUC on birthwt.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold
from sklearn.naive_bayes import CategoricalNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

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
                fitted = BayesNetClassifier(numbers="bins", **settings).fit(
                    train.drop(columns="class"), train["class"]
                )
                record[name] = fitted.score(test.drop(columns="class"), test["class"])
            records.append(record | {"naive Bayes": naive_bayes(fitted, train, test)})
    return 100 * pd.DataFrame(records).groupby(["set", "rows"], sort=False).mean()


def held_out_probabilities(X: pd.DataFrame, y: pd.Series, seed: int) -> dict[str, np.ndarray]:
    """[row, class], with the classes sorted."""
    classes, coded = np.unique(y), pd.get_dummies(X).astype(float)
    found = {name: np.zeros((len(y), len(classes))) for name in ("logistic", "regression", "bins")}
    for train, test in KFold(5, shuffle=True, random_state=seed).split(X):
        for name, probabilities in found.items():
            model, table = BayesNetClassifier(numbers=name), X
            if name == "logistic":
                model, table = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)), coded
            model.fit(table.iloc[train], y.iloc[train])
            probabilities[np.ix_(test, classes.searchsorted(model.classes_))] = model.predict_proba(
                table.iloc[test]
            )
    return found | {"both": (found["regression"] + found["bins"]) / 2}


def with_numbers(repeats: int) -> pd.DataFrame:
    records = []
    for path in sorted(FOLDER.glob("*.csv.gz")):
        frame = pd.read_csv(path, keep_default_na=False, na_values=[""]).dropna()
        if not (frame.drop(columns="class").select_dtypes("number").nunique() > 2).any():
            continue
        for seed in range(1, repeats + 1):
            rows = frame.sample(min(len(frame), 1500), random_state=seed)
            truth = np.unique(rows["class"], return_inverse=True)[1]
            found = held_out_probabilities(rows.drop(columns="class"), rows["class"], seed)
            accuracy = {name: 100 * np.mean(own.argmax(axis=1) == truth) for name, own in found.items()}
            records.append({"set": path.name.removesuffix(".csv.gz"), **accuracy})
    table = pd.DataFrame(records).groupby("set").mean()
    table.loc["mean"] = table.mean()
    births = pd.read_csv(FOLDER.parent / "tables/birthwt.csv")
    splits = [
        held_out_probabilities(births.drop(columns=["rownames", "low", "bwt"]), births.low, seed)
        for seed in range(5)
    ]
    table.loc["birthwt, AUC"] = {
        name: 100 * np.mean([roc_auc_score(births.low, found[name][:, 1]) for found in splits])
        for name in table
    }
    return table


def show(table: pd.DataFrame) -> None:
    print("| |", " | ".join(table.columns), "|\n|---" + "|--:" * table.shape[1] + "|")
    for name, row in table.iterrows():
        print(f"| {name} |", " | ".join("" if np.isnan(value) else f"{value:.1f}" for value in row), "|")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--choices", action="store_true")
    parser.add_argument("--numbers", action="store_true")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    if options.numbers:
        show(with_numbers(options.repeats))
        return
    accuracy = measure(CHOICES if options.choices else {"defaults": {}}, options.repeats)
    if not options.choices:
        by_set = accuracy.unstack("rows")
        show(by_set.set_axis([f"{name}, {rows}" for name, rows in by_set.columns], axis=1))
    show(accuracy.groupby("rows", sort=False).mean().T)


if __name__ == "__main__":
    main()
