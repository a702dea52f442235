"""A running dashboard and a Chromium to visit it with."""

import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.driver import PATIENCE, ROOT, Dashboard, serve
from tests.browser.held import Hold


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("Chromium is not on PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def server(browser):
    """The address of a dashboard started from this checkout."""
    with serve() as address:
        yield address


@pytest.fixture(scope="session")
def held_server(browser, tmp_path_factory):
    """A dashboard that obeys `hold`. Only work whose result it has not cached can be held."""
    folder = tmp_path_factory.getbasetemp()
    with serve("-m", "tests.browser.held", folder, "--port", cwd=ROOT) as address:
        yield address


@pytest.fixture
def hold(tmp_path_factory):
    hold = Hold(tmp_path_factory.getbasetemp())
    yield hold
    hold.end()


@pytest.fixture
def visit(browser, server):
    """Open the dashboard as a new visitor. Takes a path and the options of `new_context`.

    The test fails if a page throws, shows an exception or asks another host for anything.
    """
    pages, faults = [], []

    def note_request(request):
        url = urlsplit(request.url)
        if url.scheme in ("http", "https") and url.hostname != "127.0.0.1":
            faults.append(request.url)

    def open_tab(path="", address=server, **options):
        context = browser.new_context(**{"viewport": {"width": 1280, "height": 900}, **options})
        context.set_default_timeout(PATIENCE)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", note_request)
        pages.append(page)
        page.goto(f"{address}/{path}")
        dashboard = Dashboard(page)
        dashboard.settle()
        return dashboard

    yield open_tab
    for page in pages:
        faults.extend(page.get_by_test_id("stException").all_inner_texts())
        page.context.close()
    assert not faults


@pytest.fixture
def dashboard(visit):
    return visit()
