"""Networks with numeric nodes, against least squares, closed forms and quadrature."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression

from evo_bn import Dataset, InputError, Network
from evo_bn.network.redrawing import redrawn
from evo_bn.network.regression.solving import logit

ARCS = [("z", "x"), ("z", "y"), ("x", "y"), ("y", "w")]


@pytest.fixture(scope="module")
def gaussian():
    """Rows, their network, and the normal distribution that least squares gives."""
    rng = np.random.default_rng(0)
    z = rng.normal(50, 10, 1500)
    x = 0.3 * z + rng.normal(0, 2, 1500)
    y = 2 * x - 0.5 * z + rng.normal(3, 4, 1500)
    rows = pd.DataFrame({"z": z, "x": x, "y": y, "w": y + rng.normal(0, 0.01, 1500)})
    slopes, intercepts, variances = np.zeros((4, 4)), np.zeros(4), np.zeros(4)
    for child, parents in enumerate([[], [0], [0, 1], [2]]):
        design = np.column_stack([np.ones(len(rows)), rows.iloc[:, parents]])
        (intercepts[child], *slopes[child, parents]), (squares,), *_ = np.linalg.lstsq(
            design, rows.iloc[:, child]
        )
        variances[child] = squares / (len(rows) - design.shape[1])
    return rows, Network.fit(rows, ARCS), (slopes, intercepts, variances)


def joint(slopes, intercepts, variances):
    total = np.linalg.inv(np.eye(4) - slopes)
    return total @ intercepts, total @ np.diag(variances) @ total.T


def conditional(mean, covariance, target, known):
    at = list(known)
    gain = np.linalg.solve(covariance[np.ix_(at, at)], covariance[at, target])
    variance = covariance[target, target] - gain @ covariance[at, target]
    return stats.norm(mean[target] + gain @ (list(known.values()) - mean[at]), np.sqrt(variance))


def assert_answer(answer, expected, cuts):
    assert (answer.attrs["mean"], answer.attrs["sd"]) == pytest.approx(
        (expected.mean(), expected.std()), rel=1e-6
    )
    np.testing.assert_allclose(answer, np.diff([0, *expected.cdf(cuts), 1]), atol=1e-6)


def test_linear_gaussian_queries_equal_the_closed_form(gaussian):
    _, network, (slopes, intercepts, variances) = gaussian
    cuts = [rule.cuts for rule in network.recipe.rules]
    expected = conditional(*joint(slopes, intercepts, variances), 1, {3: 14.0})
    assert_answer(network.query("x", {"w": 14}), expected, cuts[1])
    cut_off = slopes * [[1], [0], [1], [1]]
    expected = conditional(*joint(cut_off, intercepts, variances), 0, {1: 20.0, 3: 14.0})
    assert_answer(network.query("z", {"w": 14}, do={"x": 20}), expected, cuts[0])


def test_linear_gaussian_rows_with_gaps_equal_the_closed_form(gaussian):
    rows, network, parameters = gaussian
    mean, covariance = joint(*parameters)
    rows = rows[:40].mask(np.random.default_rng(1).random((40, 4)) < [0.5, 0.5, 0.5, 0])
    logs, filled = network.log_likelihood(rows), network.impute(rows)
    predicted = network.predict_number(rows, "x", level=0.9)
    for row, cells in enumerate(rows.to_numpy()):
        at = np.flatnonzero(~np.isnan(cells))
        assert logs[row] == pytest.approx(
            stats.multivariate_normal(mean[at], covariance[np.ix_(at, at)]).logpdf(cells[at]), abs=1e-5
        )
        x = conditional(mean, covariance, 1, {v: cells[v] for v in at if v != 1})
        assert predicted.iloc[row].tolist() == pytest.approx([x.mean(), *x.interval(0.9)], rel=1e-5)
        assert filled.x[row] == pytest.approx(cells[1] if 1 in at else x.mean(), rel=1e-5)


def test_ranges_and_bins_as_evidence(gaussian):
    _, network, parameters = gaussian
    mean, covariance = joint(*parameters)
    z, slope = stats.norm(mean[0], np.sqrt(covariance[0, 0])), covariance[0, 1] / covariance[0, 0]
    top = network.recipe.rules[0].cuts[-1]
    for given, low, high in [
        ((85, None), 85, 150),
        (pd.Interval(40, 45), 40, 45),
        (network.states[0][-1], top, 150),
    ]:
        inside = z.expect(lb=low, ub=high, conditional=True)
        answer = network.query("x", {"z": given})
        assert answer.attrs["mean"] == pytest.approx(mean[1] + slope * (inside - mean[0]), abs=0.01)
    by_label = network.predict_proba(pd.DataFrame({"z": [network.states[0][-1]]}), "x")
    np.testing.assert_allclose(by_label.iloc[0], answer, atol=0.01)
    np.testing.assert_allclose(network.query(["z", "x"]), network.marginal([0, 1]).ravel(), atol=0.01)


def test_samples_with_a_setting(gaussian):
    _, network, (slopes, *_) = gaussian
    low, high = (network.sample(2000, 1, do={"x": x}) for x in (10, 11))
    assert (low.x == 10).all() and low.z.equals(high.z)
    np.testing.assert_allclose(high.y - low.y, slopes[2, 1])


@pytest.fixture(scope="module")
def mixed():
    rng, n = np.random.default_rng(2), 3000
    group, age = rng.integers(3, size=n), rng.integers(20, 80, n)
    dose = np.exp(group / 2 + rng.normal(size=n))
    risk = ((age - 50) / 15) ** 2 - 1.5 + np.log(dose) / 2
    rows = pd.DataFrame(
        {
            "group": np.array(["a", "b", "c"])[group],
            "age": age,
            "dose": dose,
            "ill": np.where(risk + rng.logistic(size=n) > 0, "yes", "no"),
            "cost": np.maximum(rng.normal(size=n) - np.log(dose), 0),
        }
    )
    return rows, Network.fit(rows, [("group", "dose"), ("age", "ill"), ("dose", "ill"), ("dose", "cost")])


def test_samples_keep_range_zeros_and_whole_numbers(mixed):
    rows, network = mixed
    drawn = network.sample(20_000, 0)
    for name in ("age", "dose", "cost"):
        assert rows[name].min() <= drawn[name].min() and drawn[name].max() <= rows[name].max()
        assert stats.ks_2samp(drawn[name], rows[name]).statistic < 0.03
    assert not (drawn.age % 1).any()
    zeros = [(own.cost == 0).groupby(own.group, observed=True).mean() for own in (drawn, rows)]
    np.testing.assert_allclose(*zeros, atol=0.04)


def test_signs_and_curves(mixed):
    _, network = mixed
    assert [network.sign(*arc) for arc in network.arcs] == [None, 0, 1, -1]
    curve = network.curve("age", "ill")["yes"]
    assert 44 < curve.idxmin() < 56 and min(curve.iloc[[0, -1]]) > curve.min() + 0.4
    assert network.curve("group", "dose").estimate.is_monotonic_increasing
    with pytest.raises(InputError, match="not a parent"):
        network.sign("age", "cost")


def on_a_grid(network, row):
    """The doses, and the probability of each together with the row, by quadrature."""
    ends = np.geomspace(1e-3, 1e3, 4001)
    doses = np.sqrt(ends[1:] * ends[:-1])
    return doses, np.exp(network.log_likelihood(pd.DataFrame(row | {"dose": doses}))).to_numpy() * np.diff(
        ends
    )


@pytest.mark.parametrize("cost", [0.0, 2.5])
def test_a_hidden_number_is_integrated_out(mixed, cost):
    _, network = mixed
    row = {"age": 30, "ill": "yes", "cost": cost}
    doses, by_group = zip(*(on_a_grid(network, row | {"group": group}) for group in "abc"), strict=True)
    masses, total = np.array(by_group), np.sum(by_group)
    assert network.log_likelihood(pd.DataFrame([row]))[0] == pytest.approx(np.log(total), abs=0.02)
    answer = network.query("group", row)
    np.testing.assert_allclose(answer, masses.sum(axis=1) / total, atol=0.003)
    assert 0 < answer.attrs["error"] < 0.01
    bins = np.bincount(np.searchsorted(network.recipe.rules[2].cuts, doses[0]), masses.sum(axis=0)) / total
    np.testing.assert_allclose(network.query("dose", row), bins, atol=0.003)
    np.testing.assert_allclose(network.predict_proba(pd.DataFrame([row]), "dose").iloc[0], bins, atol=0.02)


def test_queries_are_exact_where_the_numbers_are_given(mixed):
    _, network = mixed
    joint = np.exp(network.log_likelihood(pd.DataFrame({"group": list("abc"), "dose": 2.0}))) * [1, 0, 0.5]
    answer = network.query("ill", {"age": 30, "dose": 2, "group": {"a": 1, "c": 0.5}})
    assert answer.attrs["error"] == 0
    np.testing.assert_allclose(
        answer, network.predict_proba(pd.DataFrame({"age": [30], "dose": 2}), "ill").iloc[0]
    )
    posterior = network.query("group", {"dose": 2}) * [1, 0, 0.5]
    np.testing.assert_allclose(posterior / posterior.sum(), joint / joint.sum())


def test_redrawn_cells_follow_the_posterior(mixed):
    _, network = mixed
    row = {"age": 30, "ill": "yes", "cost": 2.5}
    table = network.recipe.apply(pd.DataFrame([row] * 3000))
    drawn = redrawn(network, table, table.codes >= 0, np.random.default_rng(0), sweeps=12)
    assert drawn.complete and (drawn.numbers[4] == 2.5).all()
    for variable in (0, 2):
        shares = np.bincount(drawn.codes[variable], minlength=network.arities[variable]) / drawn.rows
        np.testing.assert_allclose(shares, network.query(network.names[variable], row), atol=0.03)


def test_a_rows_answer_does_not_depend_on_the_other_rows(mixed):
    rows, network = mixed
    rows = rows[:10].mask(np.random.default_rng(0).random((10, 5)) < 0.4)
    alone = pd.concat([network.predict_number(rows.iloc[[row]], "dose") for row in range(10)])
    np.testing.assert_allclose(network.predict_number(rows, "dose"), alone)


def test_storing_and_the_bins(mixed, tmp_path):
    rows, network = mixed
    for name in ("n.json", "n.bif"):
        network.save(tmp_path / name)
    assert Network.load(tmp_path / "n.json").log_likelihood(rows).equals(network.log_likelihood(rows))
    binned, counted = Network.load(tmp_path / "n.bif"), Network.fit(rows, network.arcs, method="ml")
    assert not binned.scales and not counted.scales and counted.kl_divergence(binned) < 0.02
    assert binned.log_likelihood(rows).equals(network.binned.log_likelihood(rows))
    assert set(network.predict(rows[:50], "dose")) <= set(network.states[2])


@pytest.mark.parametrize(
    "damage",
    [
        lambda record: record["tables"][2].update(noise=0),
        lambda record: record["tables"][2]["coefficients"].pop(),
        lambda record: record["tables"][2].update(terms=[[], [[4, "raw"]]]),
        lambda record: record["scales"]["2"]["knots"].reverse(),
        lambda record: record["scales"].pop("2"),
        lambda record: record["scales"].update({"9": record["scales"]["2"]}),
        lambda record: record["row_counts"][2].pop(),
    ],
)
def test_a_damaged_record_is_refused(mixed, damage):
    record = json.loads(json.dumps(mixed[1].to_json()))
    damage(record)
    with pytest.raises(InputError):
        Network.from_json(record)


def test_counts_equal_repeated_rows_and_gaps_are_left_out(mixed):
    rows, network = mixed
    table = Dataset(rows[:300].mask(np.random.default_rng(0).random((300, 5)) < 0.1))
    counts = np.arange(table.rows) % 3
    fits = [table.replace(weights=counts), table.take(np.repeat(np.arange(table.rows), counts))]
    first, second = (Network.fit(own, network.arcs).log_likelihood(rows[:100]) for own in fits)
    np.testing.assert_allclose(first, second, atol=1e-3)


def test_a_number_with_many_parents_needs_no_table():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(600, 70))).rename(columns=str)
    rows["sum"] = rows.sum(axis=1)
    network = Network.fit(rows, [(name, "sum") for name in rows.columns[:-1]])
    network = Network.from_json(network.to_json())
    np.testing.assert_allclose(network.predict_number(rows[:5], "sum").estimate, rows["sum"][:5], atol=1e-4)
    assert network.query("sum", do={"0": 1}).sum() == pytest.approx(1)
    with pytest.raises(InputError, match="70 parents"):
        network.table("sum")


def test_ratings_with_many_parents_beat_their_table():
    rng = np.random.default_rng(0)
    parents = rng.integers(5, size=(1500, 5))
    rows = pd.DataFrame(parents).assign(
        y=np.digitize(parents.sum(axis=1) + 2 * rng.normal(size=1500), [7, 9, 11, 13])
    )
    train, arcs = Dataset(rows[:500], ordinal=list(rows)), [(parent, "y") for parent in range(5)]
    network, table = Network.fit(train, arcs), Network.fit(train, arcs, method="laplace")
    assert (network.log_likelihood(rows[500:]) - table.log_likelihood(rows[500:])).mean() > 0.3
    assert network.sign(0, "y") == 1
    np.testing.assert_allclose(
        network.query(0, {"y": (3, 4)}), network.binned.query(0, {"y": {3, 4}}), atol=1e-7
    )


def test_skewed_noise_leaves_the_line_straight():
    rng = np.random.default_rng(0)
    x = rng.exponential(size=3000)
    network = Network.fit(pd.DataFrame({"x": x, "y": 2 * x + rng.exponential(size=3000)}), [("x", "y")])
    predicted = network.predict_number(pd.DataFrame({"x": [0.5, 3]}), "y")
    noise = [1, *stats.expon.interval(0.95)]
    np.testing.assert_allclose(predicted, np.add.outer([1, 6], noise), rtol=0.07)


def test_dates_few_values_and_words():
    rng = np.random.default_rng(0)
    days = rng.integers(1000, size=400)
    rows = pd.DataFrame(
        {
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"),
            "size": np.digitize(days + rng.normal(0, 100, 400), [300, 600]) + 0.5,
            "level": ["refused"] * 12 + list(days[12:] / 7),
        }
    )
    network = Network.fit(rows, [("day", "size"), ("day", "level")])
    assert len(network.scales) == 3 and set(network.sample(200, 0)["size"]) == {0.5, 1.5, 2.5}
    assert network.query("size", {"day": "2020-02-01"})[0.5] > 0.9
    errors = network.predict_number(rows, "day").estimate - rows.day
    assert errors[12:].abs().max() < pd.Timedelta(days=5) and errors[:12].abs().max() < pd.Timedelta(days=400)
    assert np.isfinite(network.log_likelihood(rows)).all() and network.impute(rows).notna().all(axis=None)


def test_a_logit_equals_scikit_learns():
    rng = np.random.default_rng(0)
    x, weights = rng.normal(size=(400, 3)), rng.random(400)
    codes = (x @ rng.normal(size=(3, 4)) + rng.gumbel(size=(400, 4))).argmax(axis=1)
    # A constant of √5 turns the oracle's prior on a slope into ours on the intercept.
    oracle = LogisticRegression(C=2, fit_intercept=False, tol=1e-10)
    oracle.fit(np.column_stack([np.full(400, 5**0.5), x]), codes, weights)
    found = logit(np.column_stack([np.ones(400), x]), weights, codes, 4, ordinal=False).coefficients
    np.testing.assert_allclose(found.T, oracle.coef_ * [5**0.5, 1, 1, 1], atol=1e-3)


ODD_COLUMNS = {
    "huge": lambda x: x * 1e300,
    "tiny": lambda x: x * 1e-300,
    "offset": lambda x: x + 1e12,
    "outlier": lambda x: np.append(x[1:], 1e9),
    "constant": lambda x: 0 * x + 2.5,
    "nearly constant": lambda x: np.append(0 * x[1:], 1.5),
    "two values": lambda x: np.sign(x),
    "copy": lambda x: x,
    "mostly blank": lambda x: np.append(x[:2], np.full(len(x) - 2, np.nan)),
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("size", [4, 200])
@pytest.mark.parametrize("kind", ODD_COLUMNS)
def test_odd_columns_get_finite_answers(kind, size):
    x = np.random.default_rng(0).normal(size=size)
    rows = pd.DataFrame({"x": x, "odd": ODD_COLUMNS[kind](x), "s": np.where(x > 0, "u", "v"), "y": x**3})
    table = Dataset(rows, numeric=["x", "odd", "y"])
    network = Network.fit(table, [("x", "odd"), ("odd", "s"), ("odd", "y"), ("s", "y")])
    network = Network.from_json(json.loads(json.dumps(network.to_json(), allow_nan=False)))
    gappy = rows[:8].mask(np.eye(8, 4, dtype=bool)[:size])
    assert np.isfinite(network.log_likelihood(gappy)).all() and network.impute(gappy).notna().all(axis=None)
    assert np.isfinite(network.predict_number(gappy, "odd")).all(axis=None)
    assert network.query("odd", {"y": 0.1}).sum() == pytest.approx(1) and network.sign("x", "odd") in (
        -1,
        0,
        1,
    )
    assert np.isfinite(network.binned.log_likelihood(network.sample(5, 0))).all()


@pytest.mark.parametrize("binning", ["quantile", "width"])
def test_one_rows_extreme_is_not_stored(binning):
    pay = np.random.default_rng(0).lognormal(10, 1, 400).round(2)
    pay[0] = 987654.32
    network = Network.fit(Dataset(pd.DataFrame({"pay": pay}), numeric=["pay"], binning=binning), [])
    text = json.dumps(network.to_json())
    assert "987654" not in text and str(pay.min()) not in text
    knots = network.scales[0].knots
    assert pay.min() < knots[0] < knots[1] and 0.9 * pay.max() < knots[-1] < pay.max()
    assert (network.tables[0] > 0).all() and np.isfinite(
        network.log_likelihood(pd.DataFrame({"pay": pay}))
    ).all()


def test_a_far_fetched_row_is_predicted_at_the_end_of_the_range():
    metres = np.random.default_rng(0).uniform(100, 200, 400)
    network = Network.fit(pd.DataFrame({"m": metres, "ft": metres / 0.3048}), [("m", "ft")])
    found = network.predict_number(pd.DataFrame({"ft": [-5000, 5000]}), "m")
    assert found.estimate.tolist() == pytest.approx([100, 200], abs=2)


def test_a_long_tail_goes_on_beyond_the_training_rows():
    rng = np.random.default_rng(0)
    x = rng.normal(size=200)
    rows = pd.DataFrame({"x": x, "y": np.exp(x + 0.3 * rng.normal(size=200))})
    network, far = Network.fit(rows, [("x", "y")]), 2 * rows.y.max()
    assert network.query("x", {"y": far}).attrs["mean"] == pytest.approx(np.log(far) / 1.09, abs=1.5)
    grid = pd.DataFrame({"y": np.append(np.linspace(-15, 1, 8000), np.geomspace(1.001, 20 * far, 4000))})
    density = np.exp(Network.fit(rows[["y"]], []).log_likelihood(grid))
    assert np.trapezoid(density, grid.y) == pytest.approx(1, abs=0.005)


def test_a_date_beyond_the_calendar_spoils_no_other_row():
    x, noise = np.random.default_rng(0).normal(size=(2, 200))
    day = pd.Timestamp("2020-01-01") + pd.to_timedelta((30 * x + 9 * noise).round(), "D")
    network = Network.fit(pd.DataFrame({"x": x, "day": day}), [("x", "day")])
    found = network.predict_number(pd.DataFrame({"x": [0, 1e9]}), "day").estimate
    assert abs(found[0] - pd.Timestamp("2020-01-01")) < pd.Timedelta(days=3) and pd.isna(found[1])
