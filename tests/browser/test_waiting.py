"""Long work, on a server whose intervals take until the test lets them end."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import ROOT, serve

HELD_SERVER = """
import pathlib, sys, time
import hdexplore as hd
from hdexplore import cli, work

folder, real = pathlib.Path(sys.argv.pop(1)), hd.desparsified_lasso

def held(data, **settings):
    with (folder / "starts").open("a") as starts:
        starts.write("+")
    with work.stage("Holding"):
        while not (folder / "release").exists():
            work.report(0.5)
            time.sleep(0.02)
    return real(data, **settings)

hd.desparsified_lasso = held
cli.main()
"""


@pytest.fixture
def server(browser, tmp_path):
    with serve("-c", HELD_SERVER, tmp_path, "--port", cwd=ROOT) as address:
        yield address


def start_intervals(tab):
    tab.click_page("Intervals")
    expect(tab.main.get_by_role("progressbar")).to_have_attribute("aria-valuenow", "50")


def test_work_shows_progress_survives_a_change_of_page_and_anothers_cancel(visit, tmp_path):
    one, other = visit(), visit()
    start_intervals(one)
    one.go("Data")
    start_intervals(other)
    other.main.get_by_role("button", name="Cancel").click()
    expect(other.main).to_contain_text("Intervals: cancelled")
    start_intervals(one)

    (tmp_path / "release").touch()
    expect(one.lead).to_contain_text("linked to")
    expect(other.main).to_contain_text("Intervals: cancelled")
    other.main.get_by_role("button", name="Run again").click()
    expect(other.lead).to_contain_text("linked to")
    assert (tmp_path / "starts").read_text() == "+"
