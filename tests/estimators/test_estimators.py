import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.impute import SimpleImputer
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import CategoricalNB
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from evo_bn import BayesNetClassifier, InputError, Network, StructureLearner, learn
from evo_bn.estimators.fayyad_irani import fayyad_irani_cuts


@parametrize_with_checks([BayesNetClassifier(), StructureLearner(algorithm="hc")])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def slow_cuts(rows):
    def entropy(part):
        return -sum(n / len(part) * math.log2(n / len(part)) for n in Counter(c for _, c in part).values())

    splits = [(rows[:at], rows[at:]) for at in range(1, len(rows)) if rows[at - 1][0] < rows[at][0]]
    if not splits:
        return []
    left, right = min(splits, key=lambda parts: round(sum(len(part) * entropy(part) for part in parts), 9))
    gain = len(rows) * entropy(rows) - len(left) * entropy(left) - len(right) * entropy(right)
    k, k1, k2 = (len({c for _, c in part}) for part in (rows, left, right))
    cost = (
        math.log2((len(rows) - 1) * (3**k - 2)) - k * entropy(rows) + k1 * entropy(left) + k2 * entropy(right)
    )
    return [*slow_cuts(left), (left[-1][0] + right[0][0]) / 2, *slow_cuts(right)] if gain > cost else []


@pytest.mark.parametrize("seed", range(8))
def test_cuts_equal_the_definition(seed):
    rng = np.random.default_rng(seed)
    classes = rng.integers(2 + seed, size=300)
    values = rng.normal(classes, 0.5).round(1)
    assert fayyad_irani_cuts(values, classes) == pytest.approx(
        slow_cuts(sorted(zip(values, classes, strict=True)))
    )


def test_cuts_of_iris_are_the_well_known_ones():
    cuts = BayesNetClassifier().fit(*load_iris(return_X_y=True)).cuts_
    assert np.array(list(cuts.values())) == pytest.approx(
        np.array([[5.55, 6.15], [2.95, 3.35], [2.45, 4.75], [0.8, 1.75]])
    )


def test_given_cuts_and_discrete_columns_are_taken_as_they_are():
    X, y = load_iris(return_X_y=True)
    network = BayesNetClassifier(numbers="bins", cuts={0: [5, 6, 7]}, categorical=[1]).fit(X, y).network_
    assert network.arities == (4, len(set(X[:, 1])), 3, 3, 3)


def test_laplace_parameters_on_a_naive_structure_equal_categorical_nb():
    rng = np.random.default_rng(1)
    y = rng.integers(2, size=500)
    X = y[:, None] + rng.integers(2, size=(500, 4))
    ours = BayesNetClassifier(categorical="all", max_parents=1, parameters="laplace").fit(X, y)
    theirs = CategoricalNB(class_prior=(np.bincount(y) + 1) / 502).fit(X, y)
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X))


def test_the_classifier_learns_what_naive_bayes_cannot():
    X = np.random.default_rng(1).integers(2, size=(400, 4))
    assert BayesNetClassifier(start="naive_bayes").fit(X, X[:, 0] ^ X[:, 1]).score(X, X[:, 0] ^ X[:, 1]) == 1


@pytest.mark.parametrize("missing", ["state", "drop"])
def test_text_gaps_and_unseen_labels(missing):
    X = pd.DataFrame({"class": ["red", "blue", "red", None] * 25, "size": [1.0, 9.5, np.nan, 8.0] * 25})
    fitted = BayesNetClassifier(missing=missing).fit(X, ["yes", "no"] * 50)
    new = pd.DataFrame({"class": ["red", "green", "green"], "size": [0.0, 9.5, 77.0]})
    assert fitted.predict(new[:2]).tolist() == ["yes", "no"]
    assert fitted.predict_proba(new).sum(axis=1) == pytest.approx(1)


def test_without_a_usable_column_the_commonest_class_wins():
    X = pd.DataFrame({"name": [f"person {number}" for number in range(90)]})
    assert set(BayesNetClassifier().fit(X, ["a", "b", "b"] * 30).predict(X)) == {"b"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"start": "naive"}, "naive_bayes"),
        ({"cuts": {"x": [1]}}, "Unknown variable"),
        ({"parameters": "?"}, "laplace"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        BayesNetClassifier(**settings).fit(*load_iris(return_X_y=True))


def test_the_classifier_in_a_pipeline_and_a_grid():
    grid = {"bayesnetclassifier__start": ["empty", "naive_bayes"]}
    search = GridSearchCV(
        make_pipeline(SimpleImputer(), BayesNetClassifier()), grid, cv=3, error_score="raise"
    )
    assert search.fit(*load_iris(return_X_y=True)).best_score_ > 0.9


def test_the_structure_learner_reports_what_learn_finds():
    frame = Network.load("asia").sample(2000, seed=1)
    result, fitted = learn(frame, algorithm="ges"), StructureLearner(algorithm="ges").fit(frame)
    assert set(fitted.causal_graph_.edges) == set(result.arcs)
    assert {pair for pair, present in fitted.adjacency_matrix_.stack().items() if present} == set(result.arcs)
    assert fitted.score(frame) == pytest.approx(result.network.log_likelihood(frame).mean())
    pattern = StructureLearner(algorithm="ges", return_type="pdag").fit(frame).adjacency_matrix_
    assert (pattern & pattern.T).sum().sum() == 2 * len(result.cpdag.links) > 0


def test_the_structure_learner_in_a_pipeline_and_a_grid():
    frame = Network.load("asia").sample(1000, seed=1).astype(object)
    pipeline = make_pipeline(SimpleImputer(strategy="most_frequent"), StructureLearner(algorithm="hc"))
    search = GridSearchCV(pipeline, {"structurelearner__max_parents": [0, 2]}, cv=2, error_score="raise")
    assert search.fit(frame).best_params_ == {"structurelearner__max_parents": 2}


def test_the_search_stops_before_its_tables_are_too_large_to_fit():
    # BDeu rises with every copy of a column that it adds as a parent.
    labels = np.arange(200) % 20
    X = np.tile(labels[:, None], 9)
    fitted = BayesNetClassifier(scoring_method="bdeu", categorical="all").fit(X, labels % 2)
    assert 1 << 23 < sum(table.size for table in fitted.network_.tables) <= 1 << 24


@pytest.fixture(scope="module")
def weak_numbers():
    """Each column alone is too weak for a cut."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(2200, 9)))
    chances = 1 / (1 + np.exp(-0.5 * X.iloc[:, :8].sum(axis=1)))
    return X, rng.random(2200) < chances, chances


def test_numbers_count_as_numbers(weak_numbers):
    X, y, chances = weak_numbers
    fits = {
        way: BayesNetClassifier(numbers=way).fit(X[:200], y[:200]) for way in ("both", "regression", "bins")
    }
    found = {way: fitted.predict_proba(X[200:])[:, 1] for way, fitted in fits.items()}
    areas = {way: roc_auc_score(y[200:], own) for way, own in found.items()}
    assert (
        min(areas["both"], areas["regression"]) > roc_auc_score(y[200:], chances[200:]) - 0.05 > areas["bins"]
    )
    np.testing.assert_allclose(found["both"], (found["regression"] + found["bins"]) / 2)
    assert len(fits["both"].network_.markov_blanket("class")) == 9


def test_numbers_with_gaps_in_most_rows(weak_numbers):
    X, y, chances = weak_numbers
    gappy = X.mask(np.random.default_rng(0).random(X.shape) < 0.3)
    fitted = BayesNetClassifier(numbers="regression").fit(gappy[:600], y[:600])
    assert np.corrcoef(fitted.predict_proba(X[600:])[:, 1], chances[600:])[0, 1] > 0.85
    assert roc_auc_score(y[600:900], fitted.predict_proba(gappy[600:900])[:, 1]) > 0.65


@pytest.mark.parametrize("numbers", ["both", "bins"])
def test_feature_importances_follow_the_columns(weak_numbers, numbers):
    X, y, _ = weak_numbers
    X = X.assign(name=[f"person {row}" for row in range(len(X))]).rename(columns=str)
    shares = BayesNetClassifier(numbers=numbers).fit(X, y).feature_importances_
    assert shares.sum() == pytest.approx(1) and shares[9] == 0 and shares[8] < shares[:8].min() / 3


def test_intervals_come_back_as_intervals():
    X, _ = load_iris(return_X_y=True, as_frame=True)
    y = pd.cut(X.pop("petal length (cm)"), 3)
    assert (BayesNetClassifier().fit(X, y).predict(X) == np.asarray(y)).mean() > 0.9
    rows = X.assign(length=y)
    network = Network.from_json(Network.fit(rows, [("petal width (cm)", "length")]).to_json())
    assert (network.predict(rows, "length") == y).mean() > 0.9 and y.isin(network.sample(99, 0).length).all()
    assert network.query("length")[y[0]] == pytest.approx(1 / 3, abs=0.1)
    assert network.query("petal width (cm)", {"length": y[0]}).attrs["mean"] < 0.5
