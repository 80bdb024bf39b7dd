"""What one row says in a column of numbers stays out of the files."""

import json

import pandas as pd

from evo_bn import Dataset


def test_a_lone_phrase_among_numbers_is_pooled():
    cells = [*(f"{row * 1.7:.1f}" for row in range(200)), "ask Mrs Smith", "<LOD", "not done", "not done"]
    data = Dataset(pd.DataFrame({"dose": cells}))
    assert set(data.states[0][-3:]) == {"<LOD", "not done", "(other)"}
    assert "Smith" not in json.dumps([data.recipe.to_json(), data.notes])
