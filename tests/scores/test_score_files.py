"""Files of local scores: reading, writing, and every search on them."""

import gzip
import math
from itertools import combinations

import numpy as np
import pytest
from brute import all_dags, obeys, random_constraints, table
from hypothesis import given, settings
from hypothesis import strategies as st

import evo_bn
from evo_bn import InputError, Result, learn
from evo_bn.cli import main
from evo_bn.scores import jkl
from evo_bn.search.settings import Run

SMALL = "3\na 2\n-1.5 2 b c\n-9 0\nb 1\n-2 0\nc 2\n-3e0 1 a\n-4 0\n"
SEARCHES = [
    *("memetic", "hc", "tabu", "ges", "rpdag", "exact"),
    {"name": "ep", "generations": 20},
    {"name": "nsga2", "generations": 3},
    {"name": "k2ga", "patience": 20},
]


def written(folder, text, name="scores.jkl"):
    (path := folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def parsed(text):
    """By child and parents, read in the plainest way."""
    lines, lists = (line.split() for line in text.splitlines()[1:]), {}
    for name, count in lines:
        lists[name] = {
            frozenset(words[2:]): float(words[0]) for _, words in zip(range(int(count)), lines, strict=False)
        }
    return lists


def total(lists, arcs):
    return sum(own.get(frozenset(x for x, y in arcs if y == name), -math.inf) for name, own in lists.items())


def random_file(seed):
    """Four variables, each with some sets whose subsets may be absent. The last may lack the empty set."""
    rng, text = np.random.default_rng(seed), "4\n"
    for y in range(4):
        sets = [
            one for size in (1, 2, 3) for one in combinations({0, 1, 2, 3} - {y}, size) if rng.random() < 0.6
        ]
        sets += [()] * (y < 3 or not sets or seed % 2)
        text += f"{y} {len(sets)}\n"
        text += "".join(f"{rng.normal() + len(one)} {len(one)} {' '.join(map(str, one))}\n" for one in sets)
    return text


@pytest.mark.parametrize("algorithm", ["memetic", "exact"])
def test_the_best_graph_of_listed_sets_is_found(tmp_path, algorithm):
    for seed in range(12):
        text, constraints = random_file(seed), random_constraints(4, seed) if seed > 5 else {}
        named = ({(str(x), str(y)) for x, y in dag} for dag in all_dags(4) if obeys(dag, **constraints))
        best = max(total(parsed(text), arcs) for arcs in named)
        search = {"algorithm": algorithm, "target_score": best - 1e-9 if best > -math.inf else None}
        if best == -math.inf:
            with pytest.raises(InputError, match="parent set"):
                learn(written(tmp_path, text), **search, **constraints)
        else:
            result = learn(written(tmp_path, text), **search, **constraints)
            assert result.score == pytest.approx(best) == total(parsed(text), result.arcs)


@pytest.fixture(scope="module")
def own_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("scores") / "own.jkl"
    evo_bn.write_parent_sets(table(9, seed=2), path, score="bdeu", max_parents=3)
    return path


@pytest.mark.parametrize("algorithm", SEARCHES, ids=str)
def test_every_search_returns_listed_sets_and_their_score(own_file, algorithm):
    result, lists = learn(own_file, algorithm=algorithm, max_local_scores=10**5), parsed(own_file.read_text())
    assert result.arcs and result.score == pytest.approx(total(lists, result.arcs), abs=1e-9)
    assert all(other.score == pytest.approx(total(lists, other.arcs)) for other in result.best_classes)


@pytest.mark.parametrize(("score", "seed"), [("bdeu", 0), ("emit", 1), ("k2", 2), ("bic", 3)])
def test_a_written_file_has_the_undominated_sets_and_the_optimum_of_its_table(tmp_path, score, seed):
    data = table(7, seed)
    limits = {"score": score, **(random_constraints(7, seed) if seed > 1 else {}), "max_parents": 3}
    evo_bn.write_parent_sets(data, path := tmp_path / "scores.jkl.gz", **limits)
    problem, lists = Run(**limits).problem(data), parsed(gzip.decompress(path.read_bytes()).decode())
    for y in range(7):
        allowed, required = (set(np.flatnonzero(arcs[:, y])) for arcs in (problem.allowed, problem.required))
        sets = [set(one) for size in range(4) for one in combinations(allowed, size) if required <= set(one)]
        scores = {frozenset(map(str, one)): problem.local_score(y, one) for one in sets}
        best = {
            one: own
            for one, own in scores.items()
            if all(own > scores[part] for part in scores if part < one)
        }
        assert lists[str(y)] == best
    optimum = learn(data, algorithm="exact", **limits).score
    assert learn(path, algorithm="exact").score == pytest.approx(optimum, abs=1e-9)


def test_names_survive_the_file(tmp_path):
    names = ["blood pressure", "a%20b", "50%", "é\n"]
    data = evo_bn.Dataset.from_codes(names, [(0, 1)] * 4, [[0, 1] * 50] * 4)
    evo_bn.write_parent_sets(data, path := tmp_path / "scores.jkl", max_parents=1)
    assert learn(path, algorithm="hc").nodes == tuple(names)
    assert learn(written(tmp_path, "1\n50% 1\n0 0\n"), algorithm="hc").nodes == ("50%",)


def test_sets_of_more_than_64_variables_and_workers(tmp_path, eager):
    lines = ["70", *(f"{y} 2\n-1 0\n{y % 3} 2 {(y + 1) % 70} {(y + 2) % 70}" for y in range(70))]
    path = written(tmp_path, text := "\r\n".join(lines))
    result = learn(path, algorithm=evo_bn.Memetic(max_children=300), jobs=2, backend="processes")
    assert result.score == total(parsed(text), result.arcs) > -70


def test_the_result_has_no_tables_but_is_saved_and_reported(tmp_path, capsys):
    with pytest.raises(SystemExit) as ending:
        main(["learn", str(written(tmp_path, SMALL)), "--out", str(out := tmp_path / "out")])
    assert not ending.value.code and "-7.50" in capsys.readouterr().out
    result = Result.load(out)
    assert set(result.arcs) == {("b", "a"), ("c", "a")} and (out / "report.html").exists()
    assert learn(tmp_path / "scores.jkl", **result.settings).arcs == result.arcs
    with pytest.raises(InputError, match="no tables"):
        _ = result.network


def test_the_command_writes_a_file_and_keeps_one_that_is_there(tmp_path, table):
    table.iloc[:, :5].to_csv(data := tmp_path / "rows.csv", index=False)
    for status in (0, 2):
        with pytest.raises(SystemExit) as ending:
            main(
                [
                    "parent-sets",
                    str(data),
                    "--max-parents",
                    "2",
                    "--out",
                    str(tmp_path / "s.jkl"),
                    "--score",
                    "bic",
                ]
            )
        assert ending.value.code == status
    optimum = learn(data, algorithm="exact", score="bic", max_parents=2).score
    assert learn(tmp_path / "s.jkl", algorithm="exact").score == pytest.approx(optimum)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"score": "bic"}, "takes no score"),
        ({"bootstrap": 5}, "takes no bootstrap"),
        ({"bins": 3}, "takes no bins"),
        ({"algorithm": "pc"}, "need a table"),
        ({"checkpoint": "anywhere"}, "no checkpoint"),
        ({"required": [("a", "b")]}, "No listed parent set of 'b'"),
    ],
)
def test_what_needs_a_table_is_refused(tmp_path, given, message):
    with pytest.raises(InputError, match=message):
        learn(written(tmp_path, SMALL), **given)


def test_writing_too_much_is_refused_and_leaves_no_file(tmp_path):
    with pytest.raises(InputError, match="Lower max_parents"):
        evo_bn.write_parent_sets(table(70, seed=1), tmp_path / "s.jkl", max_parents=30)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "Line 1 should have the number of variables"),
        ("a,b\n1,2\n", "number of variables"),
        ("9" * 5000, "number of variables"),
        ("5001\n", "the limit is 5,000"),
        ("1\na 4000001\n", "more than 4,000,000 parent sets"),
        ("1\na 0\n", "Line 2 should have"),
        ("1\n" + "x" * 70_000, "longer than"),
        ("\n" * 100_001, "empty lines"),
        (SMALL[:-5], "ends early"),
        (SMALL + "d 1\n", "goes on at line 10"),
        (SMALL.replace("-9", "nan"), "Line 4 should have a finite score"),
        (SMALL.replace("-9", "-1e999"), "finite score"),
        (SMALL.replace("2 b c", "3 b c"), "so many names"),
        (SMALL.replace("2 b c", "2 b b"), "repeats a parent"),
        (SMALL.replace("2 b c", "2 b a"), "its own"),
        (SMALL.replace("2 b c", "2 b z"), "'z' is none of its variables"),
        (SMALL.replace("b 1", "a 1"), "'a' again"),
        (b"1\n\xff 1\n0 0\n", "UTF-8"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_faulty_file_is_refused_with_its_place(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        learn(written(tmp_path, text))


def test_absent_and_damaged_archives_are_refused(tmp_path):
    packed = gzip.compress(SMALL.encode())
    for contents in (SMALL, packed[:-12], packed[:12] + bytes(9) + packed[21:]):
        with pytest.raises(InputError, match="Cannot read the scores"):
            learn(written(tmp_path, contents, "scores.jkl.gz"))
    with pytest.raises(InputError, match="No such file"):
        learn(tmp_path / "absent.jkl")


PIECES = st.sampled_from([*"0123abc-.e% \n\t\r\0²٣", "", "inf", "99", "1e99", "1e-320", "\n0 0"])


@settings(max_examples=400)
@given(st.lists(st.tuples(st.integers(0, len(SMALL)), st.integers(0, 3), PIECES), min_size=1, max_size=3))
def test_a_mangled_file_is_read_rightly_or_refused(tmp_path_factory, edits):
    text = SMALL
    for place, dropped, piece in edits:
        text = text[:place] + piece + text[place + dropped :]
    try:
        source = jkl.read_scores(written(tmp_path_factory.getbasetemp(), text))
    except InputError:
        return
    lines = [line.split() for line in text.replace("\r", "\n").split("\n") if line.split()]
    assert len(source.families.scores) == len(lines) - 1 - len(source.names)
    assert np.isfinite(source.families.scores).all() and len(source.names) == int(lines[0][0])


@pytest.mark.parametrize(
    ("name", "optimum"), [("wine_BIC_bf3", -1258.445909), ("hailfinder100_BDeu3", -6019.469923)]
)
def test_reaches_the_optima_that_gobnilp_proved(shared, name, optimum):
    result = learn(shared / f"scores/{name}.jkl.gz", target_score=optimum - 1e-6)
    assert result.score == pytest.approx(optimum, abs=1e-6)


@pytest.mark.parametrize("budget", [20_000, 25_000, 32_000, 36_000])
def test_taking_up_the_list_is_not_counted_as_work(tmp_path, budget):
    lines = (f"v{y} 2\n-1 1 v{(y + 1) % 100}\n-2 0\n" for y in range(100))
    result = learn(written(tmp_path, "100\n" + "".join(lines)), max_local_scores=budget)
    assert result.logbook[-1]["local_scores"] <= 1.1 * budget
