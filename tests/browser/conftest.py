"""A running dashboard and a Chromium to visit it with."""

import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE = 120_000  # Milliseconds. A fresh clone has to compile its kernels first.


@pytest.fixture(scope="session")
def serve():
    """Run Python with some arguments and a free port last, and yield the server's address."""

    @contextmanager
    def running(*arguments, **options):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        process = subprocess.Popen([sys.executable, *arguments, str(port)], **options)
        try:
            deadline = time.monotonic() + PATIENCE / 1000
            while not _listening(port):
                assert process.poll() is None, "the server stopped"
                assert time.monotonic() < deadline, "the server never listened"
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()
            process.wait()

    return running


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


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
def server(browser, serve):
    """The address of a dashboard started from this checkout."""
    app = Path(__file__).parents[2] / "app.py"
    with serve("-m", "streamlit", "run", app, "--server.port") as address:
        yield address


class Dashboard:
    """One visitor's tab. `page` is Playwright's."""

    def __init__(self, page):
        self.page = page
        self.lead = page.locator(".st-key-lead")
        self.main = page.get_by_test_id("stMain")
        self.sidebar = page.get_by_test_id("stSidebar")

    def settle(self):
        """Wait until the script has run to its end."""
        expect(self.lead).to_be_visible()
        app = self.page.get_by_test_id("stApp")
        expect(app).to_have_attribute("data-test-script-state", "notRunning")

    def go(self, title):
        self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
        expect(self.main.get_by_role("heading", name=title, level=1)).to_be_visible()
        self.settle()

    def choose(self, label, option):
        """Pick an option of a select box or a multiselect."""
        box = self.page.get_by_role("combobox", name=label)
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option, exact=True).click()

    def source(self, name):
        """Open Sample, Upload or Simulate on the Data page."""
        self.main.get_by_role("radio", name=name).click()

    def upload(self, path, response):
        self.source("Upload")
        self.main.locator("input[type=file]").set_input_files(path)
        self.choose("Response", response)
        self.main.get_by_role("button", name="Use this table").click()
        expect(self.sidebar).to_contain_text(Path(path).name)
        self.settle()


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
