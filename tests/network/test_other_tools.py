"""Files for and from bnlearn, Hugin and GeNIe."""

import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from network.builders import assert_same, random_network
from sklearn.datasets import load_iris

import evo_bn
from evo_bn import InputError, Network

# Prints each table's cells, with the variable itself varying fastest and then its parents in order.
READ_IN_R = """
for (file in commandArgs(TRUE)) {
  network <- if (endsWith(file, "bif")) bnlearn::read.bif(file) else bnlearn::read.net(file)
  for (node in network) cat(format(as.vector(node$prob), digits = 17), "\\n")
}
"""
LABELS = [
    "Sepal.Length",
    "day-1",
    "5%",
    "{a}",
    "b}",
    "a|b",
    "vegetable",
    "my_variable",
    "states",
    "x;y",
    "-1",
]


def load_text(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return Network.load(folder / name)


def awkward():
    return random_network(0, names=LABELS, states=[[label, LABELS[k - 1]] for k, label in enumerate(LABELS)])


def learned(table):
    return evo_bn.learn(table, algorithm="hc", discrete=True).network


@pytest.fixture(scope="module")
def rscript():
    program = shutil.which("Rscript")
    if not program or subprocess.run([program, "-e", "library(bnlearn)"], capture_output=True).returncode:
        pytest.skip("needs Rscript with bnlearn")
    return program


@pytest.mark.parametrize("source", ["iris", "titanic", "awkward"])
def test_bnlearn_reads_equal_tables(rscript, request, tmp_path, source):
    names = ["Sepal.Length", "Sepal.Width", "Petal.Length", "Petal.Width", "Species"]
    network = {
        "iris": lambda: learned(load_iris(as_frame=True).frame.set_axis(names, axis=1)),
        "titanic": lambda: learned(request.getfixturevalue("shared") / "tables/titanic.csv"),
        "awkward": awkward,
    }[source]()
    for file in (files := [tmp_path / "ours.bif", tmp_path / "ours.net"]):
        network.save(file)
    (tmp_path / "read.R").write_text(READ_IN_R)
    lines = subprocess.check_output([rscript, tmp_path / "read.R", *files], text=True).splitlines()
    assert network.arcs
    for line, table in zip(lines, [*network.tables] * 2, strict=True):
        np.testing.assert_allclose(np.array(line.split(), float), np.moveaxis(table, -1, 0).ravel("F"))


def test_files_keep_to_what_bnlearn_can_parse(tmp_path):
    for ending in ("bif", "net"):
        awkward().save(tmp_path / f"ours.{ending}")
        assert_same(Network.load(tmp_path / f"ours.{ending}"), awkward())
    names = re.findall(r"^variable (.*) \{", (tmp_path / "ours.bif").read_text(), re.M)
    assert names[:2] == ["Sepal_Length", "day_1"]
    states = re.findall(r"^  states = (.*)", (tmp_path / "ours.net").read_text(), re.M)
    assert len(states) == len(LABELS) and not re.search("[%{}]", "".join(states))


def test_bare_names_may_hold_spaces(tmp_path):
    names = ["M. Work", "Work", "P. Work"]
    bif = "".join(f"variable {name} {{ type discrete [ 2 ] {{ no, yes }}; }}\n" for name in names) + (
        "probability ( M. Work ) { table 0.1, 0.9; }\n"
        "probability ( Work | M. Work ) { (no) 0.2, 0.8; (yes) 0.3, 0.7; }\n"
        "probability ( P. Work | Work, M. Work ) { default 0.4, 0.6; }"
    )
    net = "".join(f'node {name} {{ states = ("no" "yes"); }}\n' for name in names) + (
        "potential ( M. Work ) { data = (0.1 0.9); }\n"
        "potential ( Work | M. Work ) { data = ((0.2 0.8)(0.3 0.7)); }\n"
        "potential ( P. Work | Work M. Work ) { data = (0.4 0.6 0.4 0.6 0.4 0.6 0.4 0.6); }"
    )
    network = load_text(tmp_path, "theirs.bif", bif)
    assert (list(network.names), [list(own) for own in network.parents]) == (names, [[], [0], [1, 0]])
    assert_same(load_text(tmp_path, "theirs.net", net), network)


def hugin_node(folder, attributes, states):
    text = f"net {{ }} node x {{ {attributes} }} potential (x) {{ data = ({' 1' * states}); }}"
    return load_text(folder, "hugin.net", text)


@pytest.mark.parametrize(
    ("attributes", "states"),
    [
        ('states = ("" "" ""); subtype = number; state_values = (0 1.5 3);', ("0", "1.5", "3")),
        ("subtype = number; state_values = (-1 1);", ("-1", "1")),
        ('states = ("few" "many"); subtype = number; state_values = (1 9);', ("few", "many")),
        ('states = ("" ""); subtype = boolean;', ("false", "true")),
        ('states = ("" "");', ("0", "1")),
        ('states = ("" ""); subtype = interval; state_values = (0 10 60);', ("[0, 10)", "[10, 60]")),
    ],
)
def test_hugin_s_nodes_need_no_labels(tmp_path, attributes, states):
    assert hugin_node(tmp_path, attributes, len(states)).states == (states,)


def test_an_interval_node_takes_numbers_and_its_labels(tmp_path):
    network = hugin_node(tmp_path, "subtype = interval; state_values = (-infinity 0 0 10 infinity);", 4)
    assert network.states == (("(-infinity, 0)", "0", "(0, 10)", "[10, infinity)"),)
    network.save(tmp_path / "ours.bif")
    for each in (network, Network.load(tmp_path / "ours.bif")):
        assert each.recipe.apply(pd.DataFrame({"x": [-1, 0, 9.9, 10]})).codes.tolist() == [[0, 1, 2, 3]]
        assert each.recipe.apply(pd.DataFrame({"x": network.states[0]})).codes.tolist() == [[0, 1, 2, 3]]


@pytest.mark.parametrize(
    ("values", "message"), [("0 1 2 3", "values make 3"), ("0 2 1", "must rise"), ("0 a 2", "numbers")]
)
def test_bad_state_values_are_refused(tmp_path, values, message):
    with pytest.raises(InputError, match=message):
        hugin_node(tmp_path, f'states = ("" ""); subtype = interval; state_values = ({values});', 2)


def test_genie_gets_two_states_for_a_constant(tmp_path):
    network = Network("ab", ["x", "xy"], [[], [0]], [[1], [0.3, 0.7]])
    network.save(path := tmp_path / "ours.xdsl")
    assert path.read_text().count("<state ") == 4
    assert_same(Network.load(path), network)
