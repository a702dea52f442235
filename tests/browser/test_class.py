"""A class: lessons on a projector, and the documented set-up behind nginx."""

import shutil

import pytest
from playwright.sync_api import expect

from hdexplore.lessons import LESSONS
from tests.browser.hosting import LOGIN, host_a_class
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


@pytest.fixture(scope="module")
def hosted(browser, tmp_path_factory):
    if shutil.which("nginx") is None:
        pytest.skip("nginx is not on PATH")
    with host_a_class(tmp_path_factory.mktemp("nginx")) as address:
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
        expect(tabs[name].page).to_have_url(f"{hosted}/intervals?files=own")
    assert "alice_gene" in tabs["alice_gene"].download().read_text("utf-8")
    expect(running).to_be_visible()
    running.click()
