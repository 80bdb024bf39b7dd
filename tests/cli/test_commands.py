import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import evo_bn
from evo_bn import Network, Result


def test_sample_follows_its_seed_and_spares_existing_files(run):
    printed = run("sample asia --rows 50 --seed 3").out
    run("sample asia --rows 50 --seed 3 --out rows.csv")
    assert "--overwrite" in run("sample asia --out rows.csv", status=2).err
    assert Path("rows.csv").read_text() == printed != run("sample asia --rows 50 --seed 4").out
    assert pd.read_csv("rows.csv").shape == (50, 8)


def test_score_takes_every_form_of_a_graph(run):
    run("learn asia.csv --out out --algorithm hc --score bic --exclude asia")
    expected = pytest.approx(Result.load("out").score)
    for graph in ("out", "out/result.json"):
        assert float(run(f"score asia.csv {graph}").out) == expected
    run("convert out net.json")
    for graph in ("out/dag.csv", "out/network.bif", "net.json"):
        assert float(run(f"score asia.csv {graph} --score bic --exclude asia").out) == expected
    assert "fixed direction" in run("score asia.csv out/cpdag.csv", status=2).err


def test_the_empty_graph_scores_its_marginals(run):
    Path("dag.csv").write_text("from,to\n")
    counts = np.concatenate([column.value_counts() for _, column in pd.read_csv("asia.csv").items()])
    assert float(run("score asia.csv dag.csv --score loglik").out) == pytest.approx(
        counts @ np.log(counts / 2000)
    )


def test_compare_counts_each_kind_of_difference(run):
    Path("chain.csv").write_text("from,to\na,b\nb,c\nc,d\n")
    Path("other.csv").write_text("from,to\na,b\nc,b\na,e\n")
    found = json.loads(run("compare other.csv chain.csv --json --out page.html").out)
    assert (found["hamming"], found["added"], found["deleted"]) == (4, [["a", "e"]], [["c", "d"]])
    assert "Hamming distance 4" in Path("page.html").read_text()
    assert "Hamming distance: 0" in run("compare asia asia").out
    assert "different variables" in run("compare asia alarm", status=2).err


def test_compare_keeps_the_directions_that_constraints_force(run):
    rows = Network.load("asia").sample(2000, 1)[["smoke", "bronc", "lung"]]
    tiers = [["smoke"], ["bronc", "lung"]]
    ours, theirs = (
        evo_bn.learn(rows, tiers=tiers),
        evo_bn.learn(rows, tiers=tiers, forbidden=[("smoke", "lung")]),
    )
    free = evo_bn.learn(rows)
    for name, result in {"ours": ours, "theirs": theirs, "free": free}.items():
        result.save(name)
    assert (evo_bn.distance(ours, theirs).shared_arcs, evo_bn.distance(ours, theirs).inverted) == (1, ())
    assert len(evo_bn.distance(ours, free).inverted) == 2
    for name, other in {"theirs": theirs, "free": free}.items():
        expected = evo_bn.distance(ours, other)
        for line in (f"ours {name}", f"ours/cpdag.csv {name}", f"ours {name}/cpdag.csv"):
            found = json.loads(run(f"compare {line} --json").out)
            assert (found["hamming"], found["shared_arcs"]) == (expected.hamming, expected.shared_arcs)
    assert "fixed direction" in run("score asia.csv free/cpdag.csv", status=2).err


def test_distance_takes_networks_and_digraphs():
    asia = Network.load("asia")
    assert evo_bn.distance(asia, asia.dag).shared_arcs == 5
    with pytest.raises(evo_bn.InputError, match="not list"):
        evo_bn.distance(list(asia.arcs), asia)


@pytest.mark.parametrize("line", ["compare {0} {0}", "sample {0} --rows 1 --seed 1"])
def test_a_folder_with_a_bundled_network_s_name_is_announced(run, caplog, line):
    evo_bn.learn("asia.csv", algorithm="hc").save("alarm")
    run(line.format("./alarm"))
    assert not caplog.text
    run(line.format("alarm"))
    assert f"your own {Path('alarm').absolute()}, not the bundled" in caplog.text


def test_an_edge_list_may_be_typed_loosely(run):
    Path("clean.csv").write_text("from,to\nsmoke,lung\nlung,either\n")
    Path("loose.csv").write_text("My arcs\n\nTo;From;Why\nLung; SMOKE;known\neither;lung;\n", "utf-16")
    assert run("score asia.csv loose.csv").out == run("score asia.csv clean.csv").out
    assert "Hamming distance: 0" in run("compare clean.csv loose.csv").out


def test_compare_matches_numbers_to_their_text(run):
    table = Network.load("asia").sample(500, 1).set_axis(range(8), axis=1)
    evo_bn.learn(table, algorithm="hc").save("out")
    for line in ("compare out out/dag.csv", "compare out/dag.csv out", "compare out/network.bif out"):
        assert "Hamming distance: 0" in run(line).out


def test_query_prints_the_posterior(run):
    assert run("query asia lung --given smoke=yes").out.split() == [
        "lung",
        "probability",
        "yes",
        "0.1",
        "no",
        "0.9",
    ]
    assert len(run("query asia lung tub").out.splitlines()) == 5
    assert "NAME=VALUE" in run("query asia lung --given smoke", status=2).err
    assert "two values" in run("query asia lung --given smoke=yes --given smoke=no", status=2).err


def test_query_reads_a_date_as_the_training_column_did_or_advises_iso(run, tmp_path):
    days = pd.date_range("2024-01-01", "2024-03-31")
    for name, spelling in {"iso": "%Y-%m-%d", "dotted": "%d.%m.%Y"}.items():
        rows = pd.DataFrame({"joined": days.strftime(spelling), "month": days.month_name()})
        Network.fit(rows, [("joined", "month")]).save(tmp_path / f"{name}.json")
    february = run(f"query {tmp_path}/iso.json month --given joined=2024-02-01").out
    assert february != run(f"query {tmp_path}/iso.json month --given joined=2024-01-02").out
    assert run(f"query {tmp_path}/dotted.json month --given joined=01.02.2024").out == february
    advice = run(f"query {tmp_path}/iso.json month --given joined=01.02.2024", status=2).err
    assert "2024-01-31" in advice and "day_first" not in advice


def test_predict_gives_a_row_for_each_row(run):
    Path("new.csv").write_text("smoke,either\nyes,\nno,no\nmaybe,no\n")
    shown = run("predict asia new.csv --target lung --probabilities")
    table = pd.read_csv(io.StringIO(shown.out))
    assert table["lung"].tolist() == ["no"] * 3 and table["P(lung=yes)"].tolist() == pytest.approx(
        [0.1, 0, 0]
    )
    assert "maybe" in shown.err
    filled = pd.read_csv(io.StringIO(run("predict asia new.csv --impute").out))
    assert filled.shape == (3, 8) and filled.notna().all(axis=None)
    assert float(run("predict asia new.csv --log-likelihood").out.split()[1]) == pytest.approx(np.log(0.5))
    assert "--target" in run("predict asia new.csv", status=2).err


def test_convert_keeps_the_tables(run):
    run("convert asia asia.xdsl")
    assert Network.load("asia.xdsl").kl_divergence(Network.load("asia")) == pytest.approx(0)


def test_list_names_the_parts_and_their_settings(run):
    assert all(word in run("list").out for word in ("tabu", "bdeu", "make_v", "alarm", ".xdsl"))
    assert "ess" in run("list bdeu").out
    assert "Did you mean 'scores'" in run("list scors", status=2).err


def test_score_names_the_variables_that_the_table_lacks(run):
    assert "edges at 'tub', but the variables of asia.csv" in run("score asia.csv asia --exclude tub", 2).err


def test_a_message_spells_its_settings_as_flags(run):
    Path("days.csv").write_text("day,b\n01/02/2024,x\n03/04/2024,y\n")
    assert "(--day-first or --no-day-first)" in run("learn days.csv --out out", status=2).err
    Path("asia.csv").write_text(Path("asia.csv").read_text() + "Total,,,,,,,\n")
    assert "(--skip-footer N)" in run("predict asia asia.csv --impute", status=2).err
