import json

import numpy as np
import pandas as pd
import pytest

from evo_bn import Dataset, InputError
from evo_bn.data.dataset import Recipe

STORED = {
    "format": 1,
    "decimal": ",",
    "rules": [
        {"name": "age", "states": ["<=30", ">30"], "kind": "numbers", "cuts": [30.0]},
        {
            "name": 7,
            "states": ["a", "(other)", "(missing)"],
            "pooled": ["b"],
            "pool_state": 1,
            "empty_state": 2,
        },
    ],
}


@pytest.mark.parametrize("missing", ["em", "state"])
def test_a_stored_recipe_encodes_any_rows_as_in_training(missing, survey, tmp_path):
    survey["job"] = ["common"] * 90 + [f"rare{n}" for n in range(30)]
    survey["ticked"] = ["x", None] * 60
    dataset = Dataset(survey, missing=missing)
    recipe = Recipe.from_json(json.loads(json.dumps(dataset.recipe.to_json(), allow_nan=False)))
    assert recipe == dataset.recipe
    survey.iloc[100:, ::-1].to_csv(tmp_path / "new.csv", sep=";", decimal=",")
    for new in (survey[100:], tmp_path / "new.csv", dataset.to_frame()[100:]):
        applied = recipe.apply(new)
        assert applied.states == dataset.states
        assert all(note.startswith("job: 20 cells with a rare") for note in applied.notes)
        assert np.array_equal(applied.codes, dataset.codes[:, 100:])


def test_format_1_stays_readable():
    new = pd.DataFrame({"age": [-1e9, 30, 30.5], 7: ["a", "b", None]})
    assert Recipe.from_json(STORED).apply(new).codes.tolist() == [[0, 0, 1], [0, 1, 2]]
    assert Recipe.from_json(STORED).kinds == {"age": "categorical", 7: "categorical"}


def test_unseen_labels_and_absent_columns_are_unobserved():
    recipe = Recipe.for_states(["a", "b", "c"], [["no", "yes"], [1, 2.5], [False, True]])
    applied = recipe.apply(pd.DataFrame({"A": ["YES ", "maybe", None], "c": ["TRUE", "false", "x"], "z": 0}))
    assert applied.codes.tolist() == [[1, -1, -1], [-1, -1, -1], [1, 0, -1]]
    assert "'b'" in applied.notes[0] and "'maybe'" in applied.notes[1]
    with pytest.raises(InputError, match="none of the columns"):
        recipe.apply(pd.DataFrame({"z": [1]}))


def test_a_column_never_stands_in_for_its_namesake_in_another_case():
    applied = Recipe.for_states(["a", "A"], [[0], [0]]).apply(pd.DataFrame({"A": [0]}))
    assert applied.codes.tolist() == [[-1], [0]]


def test_new_rows_stay_aligned_with_their_file(tmp_path):
    (tmp_path / "new.csv").write_text("a,b\n1.0,x\n,\n2,y\n")
    applied = Recipe.for_states(["a", "b"], [["1", "2"], ["x", "y"]]).apply(tmp_path / "new.csv")
    assert applied.codes.tolist() == [[0, -1, 1], [0, -1, 1]]


def test_training_settles_what_one_new_row_leaves_open(read, tmp_path):
    new = tmp_path / "new.csv"
    new.write_text("1,0\n")
    assert read("0,0\n1,0\n0,1\n").recipe.apply(new).codes.tolist() == [[1], [0]]
    new.write_text("day;size\n02/01/2024;1.234\n")
    trained = read("day;size\n13/01/2024;0,5\n14/01/2024;1234\n")
    assert trained.recipe.apply(new).codes.tolist() == [[0], [1]]


@pytest.mark.parametrize(
    "damage",
    [
        {"format": 3},
        {"rules": None},
        {"rules": [{"name": "a"}]},
        {"rules": [{"name": "a", "states": ["x"], "cuts": [1.0]}]},
        {"rules": [{"name": "a", "states": ["x"], "empty_state": 5}]},
        {"rules": [{"name": "a", "states": ["x", "y", "z"], "kind": "numbers", "cuts": [2, 1]}]},
        {"rules": [{"name": "a", "states": ["x", "y"], "kind": "numbers", "cuts": ["1"]}]},
        {"rules": [{"name": "a", "states": ["x"], "markers": [None]}]},
    ],
)
def test_a_damaged_recipe_is_refused(damage):
    with pytest.raises(InputError):
        Recipe.from_json(STORED | damage)


def test_nothing_stored_names_a_pooled_label():
    rare = [f"Person {n}" for n in range(30)] + ["PERSON 1"]
    frame = pd.DataFrame({"job": ["nurse", "cook"] * 150 + rare, "kg": [*np.arange(300) / 2, *rare]})
    dataset = Dataset(frame)
    assert "person" not in json.dumps([dataset.recipe.to_json(), dataset.notes]).lower()
    assert np.array_equal(dataset.recipe.apply(frame).codes, dataset.codes)
    assert '"b"' not in json.dumps(Recipe.from_json(STORED).to_json())


@pytest.mark.parametrize(
    "cells",
    [
        pd.cut([1, 25, 25], [-np.inf, 20.5, 30]),
        pd.Categorical(pd.date_range("2024-01-01", periods=3, tz="Asia/Tokyo")),
        pd.cut(pd.date_range("2024-01-01", periods=3), 2),
        pd.period_range("2024-01", periods=3, freq="Q"),
        pd.Series([(1, "a"), (2.5, "b"), (1, "a")]),
    ],
    ids=["intervals", "moments", "spans", "periods", "tuples"],
)
def test_labels_come_back_as_they_were_given(cells):
    frame = pd.DataFrame({"a": cells})
    recipe = Recipe.from_json(json.loads(json.dumps(Dataset(frame).recipe.to_json(), allow_nan=False)))
    assert recipe.apply(frame).to_frame()["a"].tolist() == frame["a"].tolist()
