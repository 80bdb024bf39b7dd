import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from evo_bn import Result

PAGE = Path(__file__).parents[2] / "docs" / "first-analysis.md"


def test_its_commands_lead_from_the_file_to_the_effect_of_least_squares(run):
    for command in re.findall(r"^evo-bn (.*)", PAGE.read_text("utf-8"), re.MULTILINE):
        run(command.replace("--bootstrap 200", "--bootstrap 3"))
    rows = pd.read_csv("penguins.csv").dropna()
    design = pd.get_dummies(rows["species"]).assign(male=rows["sex"] == "male").to_numpy(float)
    expected = np.linalg.lstsq(design, rows["body_mass_g"])[0][-1]
    assert Result.load("informed").effect("sex", "body_mass_g")["estimate"].item() == pytest.approx(
        expected, rel=0.05
    )


def test_the_example_replaces_no_file(run):
    before = Path("asia.csv").read_bytes()
    assert "exists" in run("example --out asia.csv", 2).err
    assert Path("asia.csv").read_bytes() == before
