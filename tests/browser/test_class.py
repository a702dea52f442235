"""A class: lessons on a projector, links, and the documented set-up behind nginx."""

import shutil

import pytest
from playwright.sync_api import expect

from hdexplore.lessons import LESSONS
from tests.browser.driver import serve
from tests.browser.hosting import LOGIN, class_settings, proxy
from tests.browser.test_visitors import write_table

PROJECTOR = {"width": 1280, "height": 720}
# Hours of work, so it is still under way when the test ends.
HEAVY = "what_if?study.n=200&study.p=5000&study.repeats=5000&format=1"


def test_every_lesson_fits_a_projector(visit):
    tab = visit("lessons", viewport=PROJECTOR)
    for place, lesson in enumerate(LESSONS.values()):
        if place:
            tab.main.get_by_role("button", name="Next").click()
        expect(tab.main.get_by_role("heading", name=lesson.text.question)).to_be_visible()
        tab.settle()
        expect(tab.main.locator(".gtitle")).to_have_count(2)
        expect(tab.main.get_by_text("In the papers.")).to_be_in_viewport(ratio=1)
        expect(tab.main.locator(".katex-error")).to_have_count(0)


def test_a_lessons_link_gives_the_same_numbers_and_back_undoes_a_move(visit, server):
    tab = visit("lessons?lesson.name=clusters&lesson.size=20&format=1")
    table = tab.main.get_by_role("table")
    expect(tab.lead).to_contain_text("240 samples")
    before = table.text_content()
    tab.main.get_by_role("button", name="Draw again").click()
    expect(table).not_to_have_text(before)
    tab.sidebar.get_by_role("button", name="Share a link").click()
    link = tab.page.get_by_test_id("stPopoverBody").locator("code").inner_text()
    assert link == tab.page.url
    other = visit(link.removeprefix(f"{server}/"))
    expect(other.main.get_by_role("table")).to_have_text(table.text_content())
    tab.page.go_back()
    expect(table).to_have_text(before)


def test_a_simulations_link_follows_the_visitor_to_another_page(visit, server):
    tab = visit()
    tab.source("Simulate")
    tab.main.get_by_role("button", name="Simulate").click()
    expect(tab.sidebar).to_contain_text("Simulation")
    tab.go("Intervals")
    other = visit(tab.page.url.removeprefix(f"{server}/"))
    expect(other.sidebar).to_contain_text("100 samples × 200 variables")
    expect(other.lead).to_have_text(tab.lead.text_content())


@pytest.fixture(scope="module")
def hosted(browser, tmp_path_factory):
    if shutil.which("nginx") is None:
        pytest.skip("nginx is not on PATH")
    folder = tmp_path_factory.mktemp("nginx")
    with serve(env=class_settings()) as dashboard, proxy(dashboard, folder) as address:
        yield address


@pytest.fixture
def student(visit, hosted):
    return lambda path="": visit(path, hosted, ignore_https_errors=True, http_credentials=LOGIN)


def test_the_proxy_asks_for_a_login(browser, hosted):
    with browser.new_context(ignore_https_errors=True) as stranger:
        for path in ("", "_stcore/stream", "_stcore/health"):
            assert stranger.request.get(f"{hosted}/{path}").status == 401


def test_limits_are_lower_data_stay_apart_and_a_heavy_job_holds_up_nobody(
    student, hosted, tmp_path
):
    too_large = "?data.kind=simulation&data.settings.n=1000&data.settings.p=2001&format=1"
    tabs = {"alice_gene": student(too_large), "bob_gene": student()}
    expect(tabs["alice_gene"].main.get_by_role("alert")).to_contain_text("of 2,000,000 cells")
    heavy = tabs["bob_gene"].page.context.new_page()
    heavy.goto(f"{hosted}/{HEAVY}")
    running = heavy.get_by_role("button", name="Stop", exact=True)
    expect(running).to_be_visible()
    for name, tab in tabs.items():
        tab.upload(write_table(tmp_path / name / "table.csv", [name]), "y")
        tab.go("Intervals")
    for name, other in (("alice_gene", "bob_gene"), ("bob_gene", "alice_gene")):
        expect(tabs[name].lead).to_contain_text(name)
        expect(tabs[name].main).not_to_contain_text(other)
        assert tabs[name].page.url == f"{hosted}/intervals"
    assert "alice_gene" in tabs["alice_gene"].download().read_text("utf-8")
    expect(running).to_be_visible()
    running.click()
