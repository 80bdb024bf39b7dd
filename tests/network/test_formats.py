import gzip
import json
import random
import re

import networkx as nx
import numpy as np
import pandas as pd
import pyagrum as gum
import pydot
import pytest
from hypothesis import given
from hypothesis import strategies as st
from network.builders import assert_same, random_network
from pgmpy import readwrite

from evo_bn import Dataset, InputError, Network
from evo_bn.network.formats import files

READERS = {"bif": "BIFReader", "bifxml": "XMLBIFReader", "net": "NETReader", "xdsl": "XDSLReader"}
AWKWARD = [
    *[
        "(20, 30]",
        'a"b<',
        "é",
        "=1+1",
        "<script>",
        "a b",
        "a  b",
        " a",
        "",
        "a\nb",
        "a\\",
        "-->",
        "/* //",
        "%",
    ],
    *["table", "table1", "default", "node", "lymph_node", "data=1", "states=(a);", "potential(a)", "node x"],
    *[
        "Age",
        "age",
        "a_b",
        "1e5",
        "1.5",
        "x1",
        "数",
        "a&amp;b",
        "a|b:[c]",
        "probability",
        "variable_2",
        7,
        2.5,
        True,
    ],
]


def awkward_network():
    states = [[AWKWARD[(k + step) % len(AWKWARD)] for step in range(2 + k % 2)] for k in range(len(AWKWARD))]
    return random_network(0, zeros=0.2, names=AWKWARD, states=states)


def load_text(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return Network.load(folder / name)


def pyagrum_table(model, family):
    tensor = model.cpt(family[-1])
    axes = list(reversed(tensor.names))
    return tensor.toarray().transpose([axes.index(name) for name in family])


def spelt(path):
    """The network with the names that other tools see."""
    return load_text(
        path.parent, f"plain{path.suffix}", re.sub(".*evo-bn legend.*", "", path.read_text("utf-8"))
    )


@pytest.mark.parametrize("ending", [*READERS, "json", "bif.gz", "XML"])
def test_saving_and_loading_changes_nothing(tmp_path, ending):
    for network in (awkward_network(), random_network(1), Network.load("child")):
        network.save(tmp_path / f"network.{ending}")
        assert_same(Network.load(tmp_path / f"network.{ending}"), network)


@given(st.lists(st.text(max_size=6), min_size=1, max_size=4, unique=True), st.sampled_from(list(READERS)))
def test_any_text_comes_back(tmp_path_factory, labels, ending):
    network = random_network(0, names=labels, states=[labels] * len(labels))
    network.save(path := tmp_path_factory.getbasetemp() / f"text.{ending}")
    assert_same(Network.load(path), network)


@pytest.mark.parametrize("ending", READERS)
@pytest.mark.parametrize("source", ["awkward", "one-state and lone variables"])
def test_pgmpy_and_pyagrum_load_what_we_write(tmp_path, ending, source):
    network = {
        "awkward": awkward_network,
        "one-state and lone variables": lambda: Network(
            "abcd", ["x", "xy", "xy", "x"], [[], [0], [], [1]], [[1], [1e-9, 1 - 1e-9], [0.5, 0.5], [1, 1]]
        ),
    }[source]()
    network.save(path := tmp_path / f"network.{ending}")
    plain = spelt(path)
    pgmpy, agrum = getattr(readwrite, READERS[ending])(str(path)).get_model(), gum.loadBN(str(path))
    assert set(pgmpy.nodes) == agrum.names() == set(plain.names)
    for variable, name in enumerate(plain.names):
        family, cpd = [plain.names[member] for member in plain.family(variable)], pgmpy.get_cpds(name)
        assert tuple(cpd.state_names[name]) == agrum.variable(name).labels() == plain.states[variable]
        theirs = cpd.values.transpose([cpd.variables.index(member) for member in family])
        table = network.tables[variable]
        unpadded = tuple(map(slice, table.shape))
        np.testing.assert_allclose(theirs[unpadded], table, atol=1e-12)
        if ending != "xdsl" or len(family) < 3:
            np.testing.assert_allclose(pyagrum_table(agrum, family)[unpadded], table, atol=1e-7)
        else:  # pyAgrum takes the parents in the opposite order to GeNIe and pgmpy
            np.testing.assert_allclose(agrum.cpt(name).toarray().ravel(), table.ravel(), atol=1e-7)


@pytest.mark.parametrize("ending", READERS)
def test_we_load_what_pgmpy_and_pyagrum_write(tmp_path, ending):
    network = random_network(2, names=list("abcdef"), states=[["x", "y", "z"][: 2 + k % 2] for k in range(6)])
    network.save(ours := tmp_path / "ours.bif")
    gum.saveBN(gum.loadBN(str(ours)), str(tmp_path / f"agrum.{ending}"))
    writer = getattr(readwrite, READERS[ending].replace("Reader", "Writer"))
    writer(readwrite.BIFReader(str(ours)).get_model()).write(str(tmp_path / f"pgmpy.{ending}"))
    for tool in ("agrum", "pgmpy"):
        assert network.kl_divergence(Network.load(tmp_path / f"{tool}.{ending}")) < 1e-6


def test_renaming_is_reported(tmp_path):
    assert Network.load("asia").save(tmp_path / "asia.bif") == []
    assert "6 variables for this format, such as 'Asy/Patch' as Asy_Patch" in " ".join(
        Network.load("child").save(tmp_path / "child.bif")
    )
    assert Network.load("child").save(tmp_path / "child.xmlbif") == []
    assert "pyAgrum" in Network.load("asia").save(tmp_path / "asia.xdsl")[0]
    assert "second state" in Network("a", ["x"], [[]], [[1]]).save(tmp_path / "constant.bif")[0]


@pytest.mark.parametrize("ending", READERS)
def test_files_carry_the_bins_but_not_the_pooled_answers(tmp_path, ending):
    towns = ["Oslo"] * 300 + [f"hamlet{k // 2}" for k in range(60)]
    rows = pd.DataFrame({"age": np.random.default_rng(0).normal(40, 9, 360), "town": towns})
    network = Network.fit(Dataset(rows), [("age", "town")])
    network.save(path := tmp_path / f"network.{ending}")
    assert network.recipe.rules[1].pool_state >= 0 and "hamlet" not in path.read_text("utf-8")
    pd.testing.assert_series_equal(
        Network.load(path).query("town", {"age": 30}), network.binned.query("town", {"age": 30})
    )
    edited = load_text(tmp_path, f"edited.{ending}", path.read_text("utf-8").replace("Oslo", "Bergen", 1))
    assert "Bergen" in edited.states[1] and edited.recipe.rules[0] == network.recipe.rules[0]


def test_graph_formats(tmp_path):
    asia = Network.load("asia")
    asia.save(tmp_path / "asia.txt")
    assert (tmp_path / "asia.txt").read_text().strip() == (
        "[asia][tub|asia][smoke][lung|smoke][bronc|smoke][either|lung:tub][xray|either][dysp|bronc:either]"
    )
    network = awkward_network()
    for ending in ("graphml", "dot", "txt"):
        assert network.save(tmp_path / f"graph.{ending}")
        with pytest.raises(InputError, match="no probabilities"):
            Network.load(tmp_path / f"graph.{ending}")
    graph = nx.read_graphml(tmp_path / "graph.graphml")
    assert {"<script>", 'a"b<', "é"} < set(graph)
    assert set(nx.convert_node_labels_to_integers(graph).edges) == {
        (parent, child) for child, own in enumerate(network.parents) for parent in own
    }
    (dot,) = pydot.graph_from_dot_data((tmp_path / "graph.dot").read_text("utf-8"))
    assert (len(dot.get_nodes()), len(dot.get_edges())) == (len(network.names), len(network.arcs))


def test_a_result_or_its_folder_is_a_network(tmp_path):
    network = awkward_network()
    (tmp_path / "result.json").write_text(json.dumps({"format": 1, "network": network.to_json()}))
    assert_same(Network.load(tmp_path), network)
    assert_same(Network.load(tmp_path / "result.json"), network)


@pytest.mark.parametrize("name", files.BUNDLED)
def test_bundled_networks_are_the_published_ones(shared, name):
    assert_same(Network.load(name), Network.load(shared / f"networks/{name}.bif.gz"))


def test_every_benchmark_network_has_its_published_shape(shared):
    listing = (shared / "networks/SOURCES.md").read_text("utf-8")
    parameters = pd.read_csv(shared / "reference/networks.csv", index_col="network").parameters
    shapes = re.findall(r"\| (\w+)\.bif\.gz .* (\d+) nodes, (\d+) arcs", listing)
    assert len(shapes) == len(list((shared / "networks").glob("*.gz")))
    for name, nodes, arcs in shapes:
        network = Network.load(shared / f"networks/{name}.bif.gz")
        assert (len(network.names), len(network.arcs)) == (int(nodes), int(arcs))
        assert name not in parameters or network.free_parameters == parameters[name]


@pytest.mark.parametrize(
    "name",
    [
        *["agrum_alarm.bifxml", "agrum_asia_table.bif", "agrum_asia_written.bif", "agrum_dog.bifxml"],
        *["agrum_watersprinkler.bif", "agrum_written.net", "bnlearn_alarm.net", "bnlearn_survey.bif"],
        *["genie_sample.xdsl", "hugin_asia.net"],
    ],
)
def test_other_tools_files_read_as_in_pyagrum(shared, name):
    network, oracle = Network.load(shared / "formats" / name), gum.loadBN(str(shared / "formats" / name))
    assert set(network.names) == oracle.names()
    for variable, table in enumerate(network.tables):
        family = [network.names[member] for member in network.family(variable)]
        np.testing.assert_allclose(table, pyagrum_table(oracle, family), atol=1e-6)


@pytest.mark.parametrize(
    ("name", "variable", "evidence", "expected"),
    [
        ("javabayes_asia.bif", "Dyspnea", {"TbOrCa": "True", "Bronchitis": "Absent"}, 0.7),
        ("javabayes_dog.bif", "dog_out", {"bowel_problem": "true", "family_out": "false"}, 0.97),
        ("pgmpy_dog_properties.bif", "dog-out", {"bowel-problem": "false", "family-out": "true"}, 0.9),
        ("pgmpy_dog_properties.bif", "light-on", {"family-out": "false"}, 0.05),
        ("weka_weather.xml", "humidity", {"play": "yes", "temperature": "cool"}, 0.125),
        ("hugin_test1.net", "C2", {"C4": "State 1", "C1": "State 2"}, 2 / 11),
    ],
)
def test_other_tools_files_that_pyagrum_cannot_check(shared, name, variable, evidence, expected):
    assert Network.load(shared / "formats" / name).query(variable, evidence).iloc[0] == pytest.approx(
        expected
    )


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("agrum_invalid_short_table.bif", "'n6' has 10 values where it needs 12"),
        ("genie_pinball_influence_diagram.xdsl", "'BusinessDecision' is a decision node"),
    ],
)
def test_invalid_files_are_refused_by_name(shared, name, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        Network.load(shared / "formats" / name)


def test_deterministic_genie_nodes(tmp_path):
    text = """<smile><nodes>
    <cpt id="a"><state id="x"/><state id="y"/><probabilities>0.2 0.8</probabilities></cpt>
    <deterministic id="b"><state id="x"/><state id="y"/><parents>a</parents>
    <resultingstates>y x</resultingstates></deterministic></nodes></smile>"""
    np.testing.assert_allclose(load_text(tmp_path, "n.xdsl", text).query("b"), [0.8, 0.2])


TWO = "variable a { type discrete [2] {x, y}; } variable b { type discrete [2] {x, y}; }\n"
A = "probability (a) { table 0.5 0.5; }\n"
WIDE = "".join(f"variable v{k} {{type discrete [2] {{x, y}};}}" for k in range(46)) + "".join(
    f"probability (v{k} {' '.join(f'v{p}' for p in range(45) if k == 45)}) {{default 0.5 0.5;}}"
    for k in range(46)
)


@pytest.mark.parametrize(
    "rows", ["(y) 0.2 0.8; (x) 1 0;", '( "x" ) 1 0; (y ) .2, .8;', "(y) .2 .8; default 1 0;"]
)
def test_bif_rows_in_any_order_and_spelling(tmp_path, rows):
    network = load_text(tmp_path, "n.bif", TWO + A + f"probability (b|a) {{ {rows} }}")
    assert network.tables[1].tolist() == [[1, 0], [0.2, 0.8]]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("n.bif", "", "variables are missing"),
        ("n.bif", TWO + A, "'b' has no table"),
        ("n.bif", TWO + A + A, "two tables"),
        ("n.bif", TWO + TWO, "declared twice"),
        ("n.bif", TWO + A + "probability (b|a) { (x) 1 0; }", r"no probabilities for \(y\)"),
        ("n.bif", TWO + A + "probability (b|a) { (x) 1 0; (x) 1 0; }", "two rows"),
        ("n.bif", TWO + A + "probability (b|a) { (x) 1; (y) 0 0 1; }", "1 values where it needs 2"),
        ("n.bif", TWO + A + "probability (b|a) { (z) 1 0; }", "'z'"),
        ("n.bif", TWO + A + "probability (b|c) { }", "Unknown variable 'c'"),
        ("n.bif", TWO + A + "probability (b) { table 0.5 0.3; }", "sums to 0.8"),
        ("n.bif", TWO + A + "probability (b) { table 1.5 -0.5; }", "between 0 and 1"),
        ("n.bif", TWO + A + "probability (b) { table 0.5 0.5;", "Line 3"),
        ("n.bif", TWO + "probability (a|b) {default 1 0;} probability (b|a) {default 1 0;}", "cycle"),
        ("n.bif", WIDE, "'v45', with 45 parents"),
        ("n.bif", "network n " + "{" * 100_000, "Line 1"),
        ("n.net", "net {} decision d {}", "'d' is a decision node"),
        ("n.net", 'node a {states = ("x" "y");} potential (a) {data = (0 0);}', "positive sum"),
        ("n.net", 'node a {states = ("x" "y");} potential (a) {data = ' + "(" * 100_000 + "}", "0 values"),
        ("n.xml", '<!DOCTYPE BIF [<!ENTITY a "aaaa">]><BIF>&a;</BIF>', "entities"),
        ("n.xml", '<!DOCTYPE BIF [<!ENTITY a SYSTEM "n.xml">]><BIF>&a;</BIF>', "entities"),
        ("n.xml", "<BIF>" + "<a>" * 50_000 + "</a>" * 50_000 + "</BIF>", "one <NETWORK>"),
        ("n.json", "[" * 100_000, "Expected JSON"),
        ("n.json", '{"network": {"format": 99}}', "format 99"),
        ("n.bif.gz", "plain text", "gzip"),
        ("n.csv", "a,b", "must end in"),
    ],
    ids=lambda value: value[-30:],
)
def test_bad_files(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        load_text(tmp_path, name, text)


def test_a_file_that_unzips_past_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 2**20)
    (tmp_path / "n.bif.gz").write_bytes(gzip.compress(b" " * 2**21))
    with pytest.raises(InputError, match="larger than 1 MB"):
        Network.load(tmp_path / "n.bif.gz")


@pytest.mark.parametrize("ending", [*READERS, "json"])
def test_a_damaged_file_gives_a_network_or_an_input_error(tmp_path, ending):
    rng, path, refused = random.Random(0), tmp_path / f"n.{ending}", 0
    random_network(4, names=["a b", "c", 3], states=[["<5", "x"], [1, 2], ["y", "z"]]).save(path)
    pieces = re.findall(r"\w+|\W", path.read_text("utf-8"))
    for _ in range(300):
        damaged = pieces.copy()
        for _ in range(rng.randint(1, 3)):
            damaged[rng.randrange(len(pieces))] = rng.choice(["", "nan", "1e999", "null", "\0", *pieces[::3]])
        try:
            assert len(load_text(tmp_path, path.name, "".join(damaged)).sample(2, 0)) == 2
        except InputError:
            refused += 1
    assert 0 < refused < 300


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", READERS)
def test_resaved_files_read_the_same(tmp_path, ending, encoding):
    path = tmp_path / f"n.{ending}"
    random_network(0, names=["place", "b"], states=[["cafe", "Malmo"], ["x", "y"]]).save(path)
    text = path.read_text("utf-8").replace("cafe", "café").replace("Malmo", "Malmö")
    path.write_text(text, encoding, newline="\r\n")
    assert Network.load(path).states[0] == ("café", "Malmö")
