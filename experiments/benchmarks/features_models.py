"""The contests in judging models, in classifying, and in files of local scores."""

from collections.abc import Iterator

from features_contest import Case, Contest, pybnesian, timer
from pyagrum.skbn import createBNClassifier

import evo_bn

FOLDS = 10
VALIDATE = f"""
for train, test in pbn.CrossValidation(arrow(frame), {FOLDS}, 1):
    model = pbn.DiscreteBN(list(frame), arcs)
    if not arcs:
        model = pbn.GreedyHillClimbing().estimate(pbn.ArcOperatorSet(), pbn.BDe(train), model)
    model.fit(train)
    model.logl(test)
"""
# It lists every set. evo-bn also drops those that a subset beats.
PARENT_SETS = """
from itertools import combinations
score, model = pbn.BDe(arrow(frame)), pbn.DiscreteBN(list(frame))
with open(path, "w") as file:
    for child in frame:
        for size in range(3):
            for parents in combinations(frame.columns.drop(child), size):
                print(score.local_score(model, child, parents), size, *parents, file=file)
"""


def validation(case: Case) -> Iterator[Contest]:
    for kind, model, arcs in [
        ("a given graph", case.network.arcs, case.network.arcs),
        ("`hc`", {"algorithm": "hc", "score": "bdeu"}, []),
    ]:
        ours = timer(evo_bn.validate, case.rows, {"model": model}, folds=FOLDS)
        rivals = [pybnesian(VALIDATE, frame=case.rows, arcs=arcs)]
        yield Contest(f"Validate {kind} on {FOLDS} folds", case.name, ours, rivals)


def classifier(case: Case) -> Iterator[Contest]:
    target = max(case.network.names, key=lambda name: len(case.network.markov_blanket(name)))
    X, y = case.rows.drop(columns=target), case.rows[target]
    ours, theirs = evo_bn.BayesNetClassifier(), createBNClassifier(learningMethod="GHC")
    text = X.astype(object), y.astype(object)
    yield Contest(
        "Fit a classifier", case.name, timer(ours.fit, X, y), [("pyAgrum", timer(theirs.fit, *text))]
    )

    def predicting(model: object, X: object, y: object) -> float:
        return timer(model.fit(X, y).predict_proba, X)()

    rivals = [("pyAgrum", lambda: predicting(theirs, *text))]
    yield Contest("Classify", case.name, lambda: predicting(ours, X, y), rivals)


def score_files(case: Case) -> Iterator[Contest]:
    path = case.path("scores.jkl")
    write = timer(evo_bn.write_parent_sets, case.dataset, path, score="bdeu", max_parents=2)
    rivals = [pybnesian(PARENT_SETS, frame=case.rows, path=str(case.path("theirs.jkl")))]
    yield Contest("Write a `.jkl` file, up to 2 parents", case.name, write, rivals)
    write()
    yield Contest("A default run on that file", case.name, timer(evo_bn.learn, path))
