"""The scores for numbers, against plain regressions and bnlearn; and what the default finds with them."""

import numpy as np
import pandas as pd
import pytest
from brute import class_key, groups, scoring
from scipy import stats

import evo_bn
from evo_bn.kernels.bits import to_set
from evo_bn.scores.engine.local import toggle_scores
from evo_bn.scores.engine.scorer import Scorer
from evo_bn.scores.registry import SCORES


def mixed(rows=400, seed=0):
    rng = np.random.default_rng(seed)
    group, noise = rng.integers(0, 3, rows), rng.standard_normal((3, rows))
    x = noise[0] + (group == 1)
    side = np.where(x + noise[1] > 0.5, "left", "right")
    return pd.DataFrame({"group": np.array(list("abc"))[group], "x": x, "side": side, "y": x + noise[2]})


def chain(rows, draw, columns=6, seed=0):
    return pd.DataFrame(draw(np.random.default_rng(seed), (rows, columns)).cumsum(axis=1))


def edges(result):
    return {frozenset(arc) for arc in result.arcs}


def links(columns):
    return {frozenset((x, x + 1)) for x in range(columns - 1)}


def log_likelihood(frame, child, parents):
    """Of a least-squares regression with the unbiased variance."""
    design = np.column_stack([np.ones(len(frame)), frame[parents]])
    errors = frame[child] - design @ np.linalg.lstsq(design, frame[child])[0]
    return stats.norm.logpdf(errors, scale=np.sqrt(errors @ errors / (len(frame) - design.shape[1]))).sum()


@pytest.mark.parametrize(
    ("score", "expected"),
    [
        ("bic_g", [-364.396712792, -337.349839217, -336.804568976, -337.524418449, -355.331689373]),
        ("bge", [-385.307568267, -350.887085146, -344.564891362, -351.070596306, -375.730256983]),
    ],
)
def test_gaussian_scores_agree_with_bnlearn(shared, score, expected):
    scorer = Scorer(SCORES.make(score).on(evo_bn.Dataset(shared / "tables/marks.csv")))
    found = [scorer.local(*family) for family in enumerate([(1, 2), (2,), (), (2,), (2, 3)])]
    assert found == pytest.approx(expected, abs=1e-5)


def test_bic_cg_agrees_with_bnlearn(shared):
    frame = pd.read_csv(shared / "tables/marks.csv")
    frame = frame.assign(G=pd.Categorical((frame.index + 1) % 3), H=frame.ALG > 50)
    scorer = Scorer(evo_bn.BICCG().on(evo_bn.Dataset(frame)))
    found = [scorer.local(*family) for family in [(0, (1, 5, 6)), (1, (5,)), (3, (2,)), (6, (5,))]]
    assert found == pytest.approx(
        [-393.2044056877, -364.1407839079, -337.5244184489, -67.6117513781], abs=1e-6
    )


def test_bic_g_and_bic_cg_equal_plain_regressions():
    frame, charge = mixed(), np.log(400) / 2
    numbers = Scorer(evo_bn.BICG(discount=2).on(evo_bn.Dataset(frame[["x", "y"]])))
    assert numbers.local(1, [0]) == pytest.approx(log_likelihood(frame, "y", ["x"]) - 6 * charge)
    by_cell = sum(log_likelihood(cell, "y", ["x"]) for _, cell in frame.groupby("group"))
    assert Scorer(evo_bn.BICCG().on(evo_bn.Dataset(frame))).local(3, [0, 1]) == pytest.approx(
        by_cell - 9 * charge
    )


def test_bic_cg_equals_plain_regressions_whatever_it_has_scored_before():
    frame = mixed(3000).assign(many=pd.Categorical(np.arange(3000) % 30), z=lambda t: np.sin(t.x * t.y))
    scorer, position = Scorer(evo_bn.BICCG().on(evo_bn.Dataset(frame))), frame.columns.get_loc
    for given in (["group"], ["many"], ["group", "side"], ["group", "many"]):
        cells = [cell for _, cell in frame.groupby(given)]
        for child, *numbers in ("yx", "xy", "z", "zxy", "yz"):
            charge = len(cells) * (len(numbers) + 2) * np.log(3000) / 2
            plain = sum(log_likelihood(cell, child, numbers) for cell in cells) - charge
            assert scorer.local(position(child), map(position, given + numbers)) == pytest.approx(plain)


def test_bge_equals_a_product_of_student_predictions():
    values = mixed(40)[["x", "y"]].to_numpy()
    mean, spread, known, freedom, total = values.mean(axis=0), np.eye(2) / 2, 1, 3, 0
    for row in values:
        total += stats.multivariate_t(mean, spread * (known + 1) / known / freedom, freedom).logpdf(row)
        spread = spread + np.outer(row - mean, row - mean) * known / (known + 1)
        mean, known, freedom = (known * mean + row) / (known + 1), known + 1, freedom + 1
    assert evo_bn.score(pd.DataFrame(values), [(0, 1)], score="bge") == pytest.approx(total)


def test_bic_cg_gives_no_category_a_numeric_parent_and_bic_g_takes_no_category():
    arcs = evo_bn.learn(mixed(), score="bic_cg").arcs
    assert ("side", "x") in arcs and not [arc for arc in arcs if arc[0] in "xy" and arc[1] not in "xy"]
    with pytest.raises(evo_bn.InputError, match="'group' holds categories"):
        evo_bn.learn(mixed(), score="bic_g")


def test_emit_is_an_analysis_of_covariance_less_thresholds_that_ignore_the_data():
    def rest(seed):
        frame = mixed(seed=seed).assign(group=np.resize(list("abc"), 400))
        frame[["x", "y"]] = stats.norm.ppf((frame[["x", "y"]].rank() - 0.5) / 400)
        design = np.column_stack([pd.get_dummies(frame.group), frame.x]).astype(float)
        fit = -400 * np.log(np.linalg.lstsq(design, frame.y)[1][0] / np.square(frame.y).sum())
        return fit - Scorer(evo_bn.EMIT(confidence=0.999).on(evo_bn.Dataset(frame))).local(3, [0, 1])

    plain = sum(stats.chi2.isf(0.001, freedom) + freedom / 3 for freedom in (1, 2))
    assert rest(1) == pytest.approx(rest(2), abs=0.01) and plain < rest(1) < 1.02 * plain


def test_emit_is_equivalent_on_a_mixed_table():
    total = scoring(evo_bn.Dataset(mixed()), evo_bn.EMIT(parameter_penalty=0.25))
    assert max(np.ptp(list(map(total, members))) for members in groups(4, class_key).values()) == 0


@pytest.mark.parametrize("score", [evo_bn.EMIT(arc_penalty=0.3, parameter_penalty=0.1), "bic_cg"])
def test_toggled_scores_equal_single_ones(score):
    frame = mixed().assign(
        u=lambda t: t.x**2 + t.y[::-1].to_numpy(), far=lambda t: t.y.abs() > 1, twin=lambda t: t.x
    )
    single, batched = (Scorer(SCORES.make(score).on(evo_bn.Dataset(frame))) for _ in range(2))
    rng, row = np.random.default_rng(0), np.empty(7)
    for _ in range(100):
        child, *parents = rng.permutation(7)[: rng.integers(1, 6)].tolist()
        batched.run(toggle_scores, child, to_set(parents, 7), row)
        assert row.tolist() == [single.local(child, {*parents} ^ {x} - {child}) for x in range(7)]


@pytest.mark.parametrize("algorithm", ["memetic", "ep", "hc", "tabu", "ges", "rpdag", "pc", "exact"])
def test_every_algorithm_learns_a_mixed_table(algorithm):
    expected = {frozenset(("x", other)) for other in ("group", "side", "y")}
    assert edges(evo_bn.learn(mixed(1000), algorithm=algorithm)) == expected


def test_counts_equal_repeated_rows():
    frame = mixed(200).assign(n=np.resize([1, 2, 3], 200))
    arcs, score = [("group", "x"), ("x", "side"), ("x", "y")], evo_bn.EMIT(confidence=0.999)
    repeated = evo_bn.score(frame.loc[frame.index.repeat(frame.n)], arcs, score=score, exclude="n")
    assert evo_bn.score(frame, arcs, score=score, counts="n") == pytest.approx(repeated, rel=1e-5)


@pytest.mark.parametrize(
    "draw", [np.random.Generator.standard_normal, np.random.Generator.standard_exponential]
)
@pytest.mark.parametrize("rows", [1000, 100_000])
def test_a_chain_stays_a_chain(draw, rows):
    assert edges(evo_bn.learn(chain(rows, draw))) == links(6)


def test_a_chain_of_numbers_that_are_often_zero_stays_a_chain():
    noise = np.random.default_rng(0).standard_normal((6, 20_000))
    frame = pd.DataFrame({0: noise[0].clip(0)})
    for column in range(1, 6):
        frame[column] = (frame[column - 1] - 0.5 + noise[column]).clip(0)
    assert edges(evo_bn.learn(frame)) == links(6)


def test_logs_and_units_do_not_matter():
    frame = chain(3000, np.random.Generator.standard_normal)
    frame[[1, 3]], frame[4] = np.exp(frame[[1, 3]]), frame[4] * 1e200
    assert edges(evo_bn.learn(frame)) == links(6)


@pytest.mark.parametrize("as_category", [False, True])
def test_a_u_shape_is_found_among_straight_edges(as_category):
    frame = chain(1000, np.random.Generator.standard_normal)
    bent = frame[0] ** 2 + np.random.default_rng(1).standard_normal(1000)
    frame[6] = np.where(bent > 1, "far", "near") if as_category else bent
    assert edges(evo_bn.learn(frame)) == links(6) | {frozenset((0, 6))}


def test_independent_columns_of_any_shape_get_hardly_an_edge():
    rng, found = np.random.default_rng(0), 0
    for _ in range(20):
        sparse = rng.exponential(size=(4, 200)) * (rng.random((4, 200)) < 0.04)
        shapes = [
            *sparse,
            *rng.standard_cauchy((3, 200)),
            *rng.poisson(0.3, (3, 200)),
            rng.random(200) < 0.03,
        ]
        found += len(evo_bn.learn(pd.DataFrame(dict(enumerate(shapes))), algorithm="hc").arcs)
    assert found <= 2


def test_copies_sums_constants_and_few_rows_stay_finite():
    frame = chain(30, np.random.Generator.standard_normal, 3)
    frame = frame.assign(copy=frame[0], total=frame[1] + frame[2], constant=1.5)
    for score in ("emit", "bic_g", "bge"):
        for part in (frame, frame[:3]):
            result = evo_bn.learn(part, score=score)
            assert np.isfinite(result.score) and not result.dag.degree("constant")
        assert frozenset((0, "copy")) in edges(evo_bn.learn(frame, score=score))


def test_a_score_in_python_sees_the_numbers():
    def closeness(family):
        return sum(np.corrcoef(family.values(x), family.values(family.child))[0, 1] for x in family.parents)

    frame = mixed()[["x", "y"]]
    assert evo_bn.score(frame, [("x", "y")], score=closeness) == pytest.approx(frame.x.corr(frame.y))


def test_processes_find_what_one_thread_finds(eager):
    alone, shared = (evo_bn.learn(mixed(), jobs=jobs, backend="processes") for jobs in (1, 2))
    assert (alone.arcs, alone.score) == (shared.arcs, shared.score)
