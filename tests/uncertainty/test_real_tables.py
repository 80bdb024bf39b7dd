"""The defaults on published tables, read as their owners would read them."""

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
