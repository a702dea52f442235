"""Long work, while visitors move on, cancel, reload and change their data."""

import re

import pytest
from playwright.sync_api import expect

import hdexplore as hd
from hdexplore.charts import stability

LINK = "?data.kind=simulation&data.settings.n=60&data.settings.p=30&data.settings.rng={}&format=1"


@pytest.fixture
def server(held_server):
    return held_server


def test_work_shows_progress_survives_a_change_of_page_and_anothers_cancel(visit, hold):
    def start_intervals(tab):
        tab.click_page("Intervals")
        hold.expect_progress(tab)

    one, other = visit(LINK.format(1)), visit(LINK.format(1))
    before = hold.starts("Intervals")
    hold.begin("Intervals")
    start_intervals(one)
    one.go("Data")
    start_intervals(other)
    other.main.get_by_role("button", name="Cancel").click()
    expect(other.main).to_contain_text("Intervals: cancelled")
    start_intervals(one)

    hold.end()
    expect(one.lead).to_contain_text("linked to")
    expect(other.main).to_contain_text("Intervals: cancelled")
    other.main.get_by_role("button", name="Run again").click()
    expect(other.lead).to_contain_text("linked to")
    assert hold.starts("Intervals") == before + 1


def test_a_reload_and_new_data_in_the_middle_of_work_give_the_new_result(visit, hold):
    tab = visit(LINK.format(2))
    hold.begin("Stability selection")
    tab.click_page("Selection")
    hold.expect_progress(tab)
    tab.page.reload()
    hold.expect_progress(tab)
    tab.go("Data")
    tab.main.get_by_role("spinbutton", name="Seed").fill("3")
    tab.main.get_by_role("button", name="Simulate").click()
    expect(tab.page).to_have_url(re.compile("rng=3"))
    hold.end()
    tab.go("Selection")
    expected = hd.stability_selection(hd.simulate(60, 30, rng=3))
    expect(tab.lead).to_contain_text(stability.answer(expected))
