"""Start the dashboard and work it through Playwright."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

ROOT = Path(__file__).resolve().parents[2]
STREAMLIT_RUN = ("-m", "streamlit", "run", ROOT / "app.py", "--server.port")
PATIENCE = 120_000  # Milliseconds. A fresh clone has to compile its kernels first.


@contextmanager
def serve(*arguments, env=(), **options):
    """Run Python with `arguments` and a free port last, and yield the server's address.

    By default it runs this checkout's app.py. `env` adds to the environment, and `options` are
    those of `subprocess.Popen`.
    """
    port = free_port()
    command = [sys.executable, *(arguments or STREAMLIT_RUN), str(port)]
    env = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"} | dict(env)
    process = subprocess.Popen(command, env=env, **options)
    try:
        wait_for_port(port, process)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def wait_for_port(port, process):
    wait_until(lambda: _listening(port), process)


def wait_until(ready, process):
    deadline = time.monotonic() + PATIENCE / 1000
    while not ready():
        assert process.poll() is None, "the server stopped"
        assert time.monotonic() < deadline, "the server never listened"
        time.sleep(0.05)


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Dashboard:
    """One visitor's tab. `page` is Playwright's."""

    def __init__(self, page):
        self.page = page
        self.lead = page.locator(".st-key-lead, .lead")
        self.main = page.get_by_test_id("stMain")
        self.sidebar = page.get_by_test_id("stSidebar")

    def settle(self):
        """Wait until the script has run to its end."""
        expect(self.lead).to_be_visible()
        app = self.page.get_by_test_id("stApp")
        expect(app).to_have_attribute("data-test-script-state", "notRunning")

    def click_page(self, title):
        self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
        expect(self.main.get_by_role("heading", name=title, level=1)).to_be_visible()

    def go(self, title):
        self.click_page(title)
        self.settle()

    def download(self):
        """Press Download CSV, and return the path of the file."""
        with self.page.expect_download() as download:
            self.main.get_by_role("button", name="Download CSV").click()
        return Path(download.value.path())

    def choose(self, label, option):
        """Pick an option of a select box or a multiselect."""
        box = self.page.get_by_role("combobox", name=label, exact=True)
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option, exact=True).click()

    def set(self, label, option):
        """Pick an option of a select box under Settings."""
        button = self.main.get_by_role("button", name="Settings")
        button.click()
        self.choose(label, option)
        button.click()
        expect(self.page.get_by_test_id("stPopoverBody")).to_be_hidden()

    def source(self, name):
        """Open Sample, Upload or Simulate on the Data page."""
        self.main.get_by_role("radio", name=name).click()

    def upload(self, path, response):
        self.source("Upload")
        self.main.locator("input[type=file]").first.set_input_files(path)
        self.choose("Response", response)
        self.main.get_by_role("button", name="Use this table").click()
        expect(self.sidebar).to_contain_text(Path(path).name)
        self.settle()
