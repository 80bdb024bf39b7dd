"""The report, driven in headless Chromium."""

import shutil

import pytest

import evo_bn

FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def visit(browser, tmp_path):
    page, errors, requests = browser.new_page(), [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))
    path = tmp_path / "report.html"

    def visit(shown, **options):
        evo_bn.write_report(shown, path, **options)
        page.goto(path.as_uri())
        return page

    yield visit
    page.close()
    assert not errors and requests == [path.as_uri()]


def test_a_click_shows_the_table_and_the_blanket(visit):
    alarm = evo_bn.Network.load("alarm")
    page = visit(alarm)
    assert (page.locator(".edge.arc polygon").count(), page.locator(".edge.link").count()) == (42, 4)
    page.locator(".node").nth(alarm.index("VENTLUNG")).click()
    assert set(page.locator("#blanket button").all_inner_texts()) == set(alarm.markov_blanket("VENTLUNG"))
    table = alarm.table("VENTLUNG")
    expected = [[*given, *(f"{p:.3f}" for p in row)] for given, row in table.iterrows()]
    assert [row.split("\t") for row in page.locator("#probabilities tr").all_inner_texts()[1:]] == expected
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
