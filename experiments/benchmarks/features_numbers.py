"""The contests on tables with numbers."""

from collections.abc import Iterator
from functools import partial

import andrey
import mixed_tables
import numpy as np
import peers
from features_contest import ROWS, Case, Contest, Timer, pybnesian, timer
from pgmpy.models import LinearGaussianBayesianNetwork

from evo_bn import PC, Network, learn

ARROW = "rows = arrow(frame); names = list(frame);"
CLIMB = "pbn.GreedyHillClimbing().estimate(pbn.ArcOperatorSet(), pbn.{}(rows), pbn.{})"
GAUSSIAN = "GaussianNetwork(names)"
MIXED = """CLGNetwork(names, [
    (name, pbn.LinearGaussianCPDType() if kind == float else pbn.DiscreteFactorType())
    for name, kind in frame.dtypes.items()
])"""
FIT = "model = pbn.{}\nfor arc in arcs: model.add_arc(*arc)\nmodel.fit(rows)"


def _andrey(case: Case, method: str, **settings: object) -> tuple[str, Timer]:
    frame = case.rows.apply(lambda cells: cells.cat.codes if cells.dtype == "category" else cells)
    return "andrey", timer(getattr(andrey, method), frame, **settings)


def _default_run(case: Case, kind: str, *rivals: tuple[str, Timer]) -> Contest:
    boss = "andrey", lambda: mixed_tables.boss(case.rows).seconds
    return Contest(f"A default run on {kind}", case.name, timer(learn, case.rows), [boss, *rivals])


def linear_searches(case: Case) -> Iterator[Contest]:
    def contest(feature: str, *rivals: tuple[str, Timer], **settings: object) -> Contest:
        return Contest(feature, case.name, timer(learn, case.dataset, **settings), rivals)

    theirs, bic = partial(pybnesian, setup=ARROW, frame=case.rows), {"score_func": "local_score_BIC_from_cov"}
    rivals = theirs(CLIMB.format("BIC", GAUSSIAN)), _andrey(case, "hc", **bic)
    yield contest("`hc` with `bic_g`", *rivals, algorithm="hc", score="bic_g")
    yield contest("`hc` with `bge`", theirs(CLIMB.format("BGe", GAUSSIAN)), algorithm="hc", score="bge")
    yield contest("`ges` with `bic_g`", _andrey(case, "ges", **bic), algorithm="ges", score="bic_g")
    pc = theirs(f"pbn.PC().estimate(pbn.LinearCorrelation(rows), alpha={peers.PC_LEVEL})")
    rivals = pc, _andrey(case, "pc", indep_test="fisherz", alpha=peers.PC_LEVEL)
    yield contest("`pc` on numbers", *rivals, algorithm=PC(alpha=peers.PC_LEVEL), score="bic_g")
    yield _default_run(case, "numbers", ("FLOP", lambda: mixed_tables.flop(case.rows).seconds))


def mixed_searches(case: Case) -> Iterator[Contest]:
    categorical = list(case.rows.select_dtypes("category"))
    rivals = [
        pybnesian(CLIMB.format("BIC", MIXED), ARROW, frame=case.rows),
        _andrey(case, "hc", score_func="local_score_cond_gauss", categorical=categorical),
    ]
    ours = timer(learn, case.dataset, algorithm="hc", score="bic_cg")
    yield Contest("`hc` with `bic_cg`", case.name, ours, rivals)
    yield _default_run(case, "a mixed table")


def regressions(case: Case) -> Iterator[Contest]:
    """The peers fit straight lines and normal noise. evo-bn also tests for curves and other shapes."""
    rows, network = case.rows, case.network
    is_mixed = len(network.scales) < len(network.names)
    kind = "a mixed network" if is_mixed else "a network of numbers"
    fit = FIT.format(MIXED if is_mixed else GAUSSIAN)
    theirs = partial(pybnesian, frame=rows, arcs=network.arcs)
    yield Contest(f"Fit {kind}", case.name, timer(Network.fit, rows, network.arcs), [theirs(ARROW + fit)])
    rivals = [theirs(f"model.sample({ROWS}, 1).to_pandas()", ARROW + fit)]
    yield Contest(f"Sample {kind}", case.name, timer(network.sample, ROWS, 1), rivals)
    rivals = [theirs("model.logl(arrow(frame))", ARROW + fit)]
    yield Contest(f"Log-likelihoods in {kind}", case.name, timer(network.log_likelihood, rows), rivals)

    numeric = [network.names[variable] for variable in network.scales]
    target, rivals = max(numeric, key=lambda name: len(network.markov_blanket(name))), []
    if not is_mixed:
        model = LinearGaussianBayesianNetwork(network.arcs)
        model.add_nodes_from(network.names)
        model.fit(rows)
        rivals = [("pgmpy", timer(model.predict, rows.drop(columns=target)))]
    ours = timer(network.predict_number, rows, target)
    yield Contest(f"Predict a number in {kind}", case.name, ours, rivals)


def effect(case: Case) -> Iterator[Contest]:
    """The cause is the variable with the most children, and the outcome is one of them."""
    network = case.network
    cause = int(np.argmax(list(map(len, network.children))))
    ends = network.names[cause], network.names[network.children[cause][0]]

    def ours() -> float:
        result = learn(case.dataset, algorithm="hc")
        _ = result.network
        return timer(result.effect, *ends)()

    yield Contest("An effect with its interval", case.name, ours)
