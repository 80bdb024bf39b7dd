"""Files that a release wrote, and that every later one must open."""

import shutil
from pathlib import Path

import numpy as np

import evo_bn

RELEASED = Path(__file__).parent / "released"


def digits():
    """Made without random numbers, which another NumPy might draw differently."""
    row = np.arange(300)
    codes = [row % 2, row % 3, row % 6 // 4, row % 5 // 3, row % 10 // 7]
    return evo_bn.Dataset.from_codes("abcde", [range(column.max() + 1) for column in codes], codes)


def test_a_checkpoint_of_0_1_0_goes_on_with_the_defaults_of_its_time(tmp_path):
    result = evo_bn.resume(shutil.copytree(RELEASED / "0.1.0", tmp_path / "run"), data=digits())
    assert result.score == evo_bn.learn(digits(), algorithm="exact").score
    assert result.history.weight_order_crossover.iloc[-1] > 0
