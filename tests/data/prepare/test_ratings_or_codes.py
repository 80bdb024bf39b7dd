import numpy as np
import pandas as pd
import pytest

from evo_bn import Dataset, Network


def ratings(rows=600):
    rng = np.random.default_rng(0)
    latent = rng.standard_normal((rows, 8)) + rng.standard_normal((rows, 1))
    return pd.DataFrame(1 + np.digitize(latent, [-1.5, -0.5, 0.5, 1.5])).add_prefix("q")


def test_ratings_are_ordinal_and_a_code_among_them_is_not():
    frame = ratings()
    frame["q0"] = frame.q0.map({1: 2, 2: 5, 3: 1, 4: 4, 5: 3})
    assert list(Dataset(frame).kinds.values()) == ["categorical", *["ordinal"] * 7]


def test_a_name_can_say_that_numbers_are_codes():
    assert Dataset(ratings().rename(columns={"q1": "birth_region"})).kinds["birth_region"] == "categorical"


@pytest.mark.parametrize("name", ["child", "alarm", "insurance", "hailfinder"])
def test_a_discrete_network_in_integer_codes_is_categorical(name):
    codes = Network.load(name).sample(500, seed=1).apply(lambda cells: cells.cat.codes)
    assert set(Dataset(codes).kinds.values()) == {"categorical"}


def test_all_items_of_a_real_questionnaire_are_ordinal(shared):
    assert list(Dataset(shared / "tables/bfi28.csv").kinds.values())[:25] == ["ordinal"] * 25
