"""Every study under experiments/ runs in its quick form."""

import runpy
from pathlib import Path

import pytest

import evo_bn
from evo_bn.studies.design import TableData, read_study

STUDIES = sorted((Path(__file__).parents[2] / "experiments/studies").glob("*.toml"))


@pytest.mark.parametrize("file", STUDIES, ids=lambda file: file.stem)
def test_the_quick_form_runs(file, tmp_path, request, undrawn, own_registries):
    runpy.run_path(file.with_name("memetic_parts.py"))
    needs_tables = isinstance(read_study(file, quick=True).data_blocks[0], TableData)
    folder = request.getfixturevalue("shared") / "classification" if needs_tables else None
    result = evo_bn.study(file, tmp_path, quick=True, folder=folder)
    assert list(result.failures["error"]) == []
    assert result.results["accuracy" if needs_tables else "hamming"].notna().all()
    assert len(result.comparisons)


def test_the_order_of_the_columns_helps_a_climb_that_breaks_ties_by_it(run):
    data = "network = 'alarm', rows = 2000, order = ['causal', 'shuffled'], test_rows = 0, kl = false"
    arms = "algorithm = 'hc', score = 'mit', vary.algorithm.ties = ['names', 'columns']"
    results = run(f"data = {{ {data} }}\narms = {{ {arms} }}").results
    causal, shuffled = (own.set_index("algorithm.ties")["hamming"] for _, own in results.groupby("group"))
    assert causal["names"] == shuffled["names"]
    assert causal["columns"] < shuffled["columns"]
