"""The report, driven in headless Chromium."""

import json
import re
import shutil
from itertools import pairwise
from xml.etree.ElementTree import canonicalize

import numpy as np
import pandas as pd
import pytest

import evo_bn

FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
PHONE = {"viewport": {"width": 360, "height": 700}, "is_mobile": True, "has_touch": True}


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens the report, and checks afterwards that it raised no error and fetched nothing."""
    path, pages, errors, requests = tmp_path / "report.html", [], [], []

    def visit(shown, device=None, **options):
        pages.append(page := browser.new_page(**device or {}))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url))
        evo_bn.write_report(shown, path, **options)
        page.goto(path.as_uri())
        return page

    yield visit
    for page in pages:
        page.close()
    assert not errors and requests == [path.as_uri()]


@pytest.fixture(scope="module")
def long_chain():
    """Too large to read at once, with one edge from end to end. Longer names come first."""
    names = tuple(f"SNode_{number}" for number in range(49, 0, -1))
    return evo_bn.Cpdag(names, (*pairwise(names), (names[0], names[-1])), ())


def view_of(page):
    return [round(float(number), 2) for number in page.get_attribute("#graph svg", "viewBox").split()]


def out_of_view(page, selector):
    """How many of these are not wholly inside the graph's frame."""
    return page.locator(selector).evaluate_all(
        """(boxes) => {
            const frame = document.getElementById("graph").getBoundingClientRect();
            return boxes.map((box) => box.getBoundingClientRect()).filter(({ left, right, top, bottom }) =>
                left < frame.left - 1 || right > frame.right + 1
                || top < frame.top - 1 || bottom > frame.bottom + 1).length;
        }"""
    )


def swipe(page, *fingers):
    """Each finger is (x, y, to_x, to_y). The browser itself decides what the touches mean."""
    session = page.context.new_cdp_session(page)
    for step in range(7):
        points = [{"x": x + (u - x) * step / 6, "y": y + (v - y) * step / 6} for x, y, u, v in fingers]
        session.send(
            "Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": points}
        )
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_a_click_shows_the_table_and_the_blanket(visit):
    alarm = evo_bn.Network.load("alarm")
    page = visit(alarm)
    assert (page.locator(".edge.arc polygon").count(), page.locator(".edge.link").count()) == (42, 4)
    page.locator(".node").nth(alarm.index("VENTLUNG")).click()
    assert set(page.locator("#blanket button").all_inner_texts()) == set(alarm.markov_blanket("VENTLUNG"))
    table = alarm.table("VENTLUNG")
    expected = [[*given, *(f"{p:.3f}" for p in row)] for given, row in table.iterrows()]
    groups, _, *rows = (row.split("\t") for row in page.locator("#probabilities tr").all_inner_texts())
    assert rows == expected and groups == ["Given", "Chance that VENTLUNG is"]
    page.fill("#find", "hypovol")
    page.press("#find", "Enter")
    assert page.inner_text("#details h2") == "HYPOVOLEMIA"
    assert set(page.locator("#blanket button").all_inner_texts()) == set(alarm.markov_blanket("HYPOVOLEMIA"))


def test_users_text_stays_text(visit, hostile):
    page = visit(hostile, title="<b>Title</b>")
    for position, name in enumerate(hostile.nodes):
        page.locator(".node").nth(position).dispatch_event("click")
        assert page.text_content("#details h2") == name
        assert page.locator("b, u, img, #notes i").count() == 0
    assert page.title() == "<b>Title</b>" and page.locator("script").count() == 2
    assert page.inner_text("#notes li") == "<i>A note</i>" and page.inner_text("#command") == hostile.command
    assert "0.80" in page.inner_text("#edges") and page.locator(".chart").count() == 4
    assert page.locator(".chart:visible").count() == 1
    page.click("#operators summary")
    assert page.locator(".chart:visible").count() == 4


def test_the_download_is_the_whole_graph_whatever_is_in_view(visit, hostile, tmp_path):
    page = visit(hostile, svg=tmp_path / "written.svg")
    page.locator(".node").first.click()
    page.click("#zoom-in")
    with page.expect_download() as download:
        page.click("#download")
    assert download.value.suggested_filename == "graph.svg"
    downloaded = canonicalize(from_file=download.value.path())
    assert downloaded == canonicalize(from_file=tmp_path / "written.svg")
    assert downloaded.count('class="node"') == 8 and "width: bootstrap strength" in downloaded


def test_the_toolbar(visit, long_chain):
    page = visit(long_chain)
    width = view_of(page)[2]
    page.click("#zoom-in")
    assert view_of(page)[2] == pytest.approx(width / 1.5, abs=0.02)
    page.click("#zoom-out")
    assert view_of(page)[2] == pytest.approx(width, abs=0.02)

    def find(text):
        page.fill("#find", text)
        page.press("#find", "Enter")
        return page.locator("#details h2").all_inner_texts(), page.inner_text("#found")

    assert find("snode_4") == (["SNode_4"], "")
    assert find("de_3") == (["SNode_3"], "11 variables match. This is SNode_3.")
    assert find("nobody") == ([], "No variable matches “nobody”.")
    assert find("SNode_1") == (["SNode_1"], "")
    assert page.locator(".node.blanket").count() == 2 and out_of_view(page, ".chosen, .blanket") == 0
    assert page.locator(".blanket").first.bounding_box()["height"] > 15  # The far one is still readable.
    assert page.locator(".node.faded").count() == 46
    page.click("#zoom-in")
    page.click("#fit")
    assert page.locator(".faded").count() == 0 and out_of_view(page, ".node") == 0


def test_the_keyboard(visit, long_chain):
    page = visit(long_chain)

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        return page.evaluate("document.activeElement.firstChild?.textContent")

    page.focus("#download")
    x, y, width, _ = view_of(page)
    press("Tab", "ArrowDown")
    assert view_of(page)[0] == x and view_of(page)[1] > y
    press("+")
    assert view_of(page)[2] < width
    assert press("Tab") == "SNode_49"
    assert press(*["ArrowDown"] * 12, "ArrowUp") == "SNode_38" and out_of_view(page, ".node:focus") == 0
    press("Space")
    assert page.inner_text("#details h2") == "SNode_38" and page.evaluate("scrollY") == 0
    assert press("Tab") == "SNode_39" and page.locator("#blanket button:focus").count() == 1
    press("Space")
    assert page.inner_text("#details h2") == "SNode_39" and page.locator(".chosen:focus").count() == 1
    press("Escape", "0")
    assert page.locator(".faded").count() == 0 and out_of_view(page, ".node") == 0


def test_on_a_phone_one_finger_scrolls_and_two_move_the_graph(visit, long_chain):
    page = visit(long_chain, PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    tools, overview = page.locator("#tools").bounding_box(), page.locator("#overview").bounding_box()
    assert overview["y"] >= tools["y"] + tools["height"]

    before = view_of(page)
    swipe(page, (120, 450, 120, 300), (200, 450, 200, 300))
    assert view_of(page)[1] > before[1] + 100 and page.evaluate("scrollY") == 0
    swipe(page, (140, 350, 100, 350), (180, 350, 220, 350))
    assert view_of(page)[2] < before[2] / 1.5
    for _ in range(2):
        swipe(page, (300, 400, 20, 400))
    left, _, width, _ = view_of(page)
    assert left + width / 2 < float(page.get_attribute("#graph rect", "width"))  # The graph is not lost.

    before = view_of(page)
    swipe(page, (150, 450, 155, 250))
    page.wait_for_function("scrollY > 100")
    assert view_of(page) == before


def test_a_comparison_uses_the_words_of_the_command(visit):
    asia = evo_bn.Network.load("asia")
    ours = evo_bn.Cpdag.from_arcs(asia.names, [*asia.arcs[1:], ("asia", "dysp")])
    page = visit(ours, reference=asia)
    assert "1 deleted" in page.inner_text(".legend") and "missing" not in page.inner_text("body")
    assert page.locator(".edge.deleted text, .edge.added text").all_text_contents() == ["A", "D"]


def test_a_saved_result_shows_numbers_against_their_parents(visit, mixed, mixed_table, tmp_path):
    mixed.save(tmp_path / "saved")
    page = visit(evo_bn.Result.load(tmp_path / "saved"))

    def choose(name):
        page.locator(".node").nth(mixed.nodes.index(name)).dispatch_event("click")
        return page.locator("#details figcaption").all_inner_texts()

    assert choose("relief") == ["relief, by dose", "relief, by ward"]
    line, band = (page.get_attribute(f"#details {tag}", "points").split() for tag in ("polyline", "polygon"))
    heights = [-float(point.split(",")[1]) for point in line]
    assert heights == sorted(set(heights)) and len(band) == 2 * len(line)
    assert page.locator("#details .dot").count() == 3 and page.locator("b").count() == 0
    shown = list(map(float, re.findall(r"\d+\.\d+", page.inner_text("#spread"))))
    assert shown == pytest.approx(mixed_table["relief"].quantile([0.5, 0.1, 0.9]).tolist(), rel=0.03)
    assert choose("seen") and "2024-" in page.text_content("#details .chart")

    assert choose("cured") == ["Chance that cured is yes, by dose"]
    behind = page.locator("#probabilities td:last-child").all_inner_texts()
    bins = mixed.network.recipe.apply(mixed_table).to_frame()["dose"]
    assert list(map(int, behind)) == bins.value_counts(sort=False).tolist()


def test_a_rating_with_too_many_parents_for_a_table_has_its_pictures(visit):
    rng = np.random.default_rng(1)
    rows = pd.DataFrame(rng.integers(1, 7, (400, 5)), columns=list("abcde"))
    rows["y"] = (3.5 + (rows["a"] - rows["b"]) / 2 + rng.normal(size=400)).round().clip(1, 6).astype(int)
    data = evo_bn.Dataset(rows, ordinal={name: [1, 2, 3, 4, 5, 6] for name in rows})
    page = visit(evo_bn.Network.fit(data, [(parent, "y") for parent in "abcde"]))
    page.locator(".node").last.click()
    assert page.locator("#details .chart").count() == 5 and not page.locator("#probabilities").count()
    dots = page.locator("#details .chart").first.locator(".dot").all()
    points = sorted(tuple(map(float, dot.get_attribute("points").split()[0].split(","))) for dot in dots)
    assert len(points) == 6 and all(right[1] < left[1] for left, right in pairwise(points))


def test_lines_with_few_rows_stand_out(visit):
    rows = pd.DataFrame({"a": list("xxy") * 9, "b": list("uvv") * 9})
    page = visit(evo_bn.Network.fit(rows, [("a", "b")]))
    page.locator(".node").last.click()
    assert [line.split("\t")[::3] for line in page.locator("tr.thin").all_inner_texts()] == [["y", "9"]]


def test_a_result_without_tables_still_has_its_graph(visit, hostile, tmp_path, monkeypatch):
    monkeypatch.setattr("evo_bn.results.folder.MAX_STORED_CELLS", 4)
    hostile.save(tmp_path / "saved")
    monkeypatch.undo()
    page = visit(evo_bn.Result.load(tmp_path / "saved"))
    page.locator(".node").last.click()
    assert page.locator("#blanket button").count() and not page.locator("#probabilities").count()
    assert "too large" in page.inner_text("#notes")


def test_the_page_holds_no_single_rows(mixed, mixed_table, tmp_path):
    """Curves run over a grid, which stops short of the extremes."""
    evo_bn.write_report(mixed, tmp_path / "report.html")
    data = json.loads(
        re.search(r'application/json">(.*?)</script>', (tmp_path / "report.html").read_text("utf-8"))[1]
    )
    for node in data["nodes"]:
        for curves, parent in zip(node.get("curves", ()), node["parents"], strict=False):
            (x,) = {tuple(series["x"]) for series in curves["series"]}
            assert len(x) <= 25
            if data["nodes"][parent]["numeric"]:
                assert (
                    mixed_table["dose"].nsmallest(3).max()
                    < x[0]
                    < x[-1]
                    < mixed_table["dose"].nlargest(3).min()
                )
    assert len(json.dumps(data)) < len(mixed_table.to_csv()) / 5
