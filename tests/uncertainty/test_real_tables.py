"""The defaults on published tables, read as their owners would read them."""

import pandas as pd
import pytest

import evo_bn


@pytest.mark.parametrize(
    ("file", "joined", "apart"),
    [
        (
            "titanic.csv",
            [("Survived", "Sex"), ("Survived", "Pclass"), ("Pclass", "Fare")],
            [("Age", "Embarked")],
        ),
        ("mass_survey.csv", [("Wr.Hnd", "NW.Hnd"), ("Sex", "Height")], [("Height", "M.I")]),
        ("coronary.csv", [("M. Work", "P. Work"), ("Smoking", "M. Work")], [("Family", "Smoking")]),
        ("sachs.2005.discrete.txt", [("raf", "mek"), ("erk", "akt"), ("plc", "pip2")], []),
    ],
)
def test_known_relations_are_found(shared, file, joined, apart):
    edges = set(map(frozenset, evo_bn.learn(shared / "tables" / file).arcs))
    assert set(map(frozenset, joined)) <= edges
    assert not set(map(frozenset, apart)) & edges


def test_nltcs_predicts_its_test_rows(shared):
    network = evo_bn.learn(shared / "tables/nltcs.train.data.gz").network
    assert network.log_likelihood(shared / "tables/nltcs.test.data.gz").mean() > -6.2


def test_the_experiments_of_sachs_direct_the_consensus_arcs(shared):
    consensus = set(pd.read_csv(shared / "tables/sachs_consensus.csv").itertuples(index=False, name=None))
    table = shared / "tables/sachs.interventional.txt"
    arcs = set(evo_bn.learn(table, interventions="INT", score="bdeu", bootstrap=50).averaged.edges)
    assert len(arcs & consensus) >= 16 and len(arcs - consensus) <= 8
