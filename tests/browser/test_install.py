"""The wheel, installed and started far from the checkout."""

import socket
import subprocess
import sys
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest
from playwright.sync_api import expect

from tests.browser.driver import ROOT, serve


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    python = [sys.executable, "-m"]
    subprocess.run(
        [*python, "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True
    )
    (wheel,) = folder.glob("*.whl")
    options = ["--no-deps", "--no-index", "--no-compile", "--target", folder / "site"]
    subprocess.run([*python, "pip", "install", *options, wheel], check=True)
    return folder / "site"


@pytest.fixture(scope="module")
def server(site, tmp_path_factory):
    """The installed command, started in a folder whose own settings would make it less private."""
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    (elsewhere / ".streamlit").mkdir()
    (elsewhere / ".streamlit" / "config.toml").write_text(
        '[server]\naddress = "127.0.0.2"\nallowedHosts = ["*"]\n'
    )
    command = site / "bin" / "hdexplore"
    with serve(command, "--port", cwd=elsewhere, env={"PYTHONPATH": str(site)}) as address:
        yield address


def test_the_wheel_holds_everything_and_nothing_beside_the_package(site):
    places = {"hdexplore": "", "pages": "dashboard/pages", "sample_data": "sample_data"}
    for source, place in places.items():
        for file in (ROOT / source).rglob("*.*"):
            if "__pycache__" not in file.parts:
                assert (site / "hdexplore" / place / file.relative_to(ROOT / source)).exists()
    assert {path.name.split("-")[0] for path in site.iterdir()} == {"bin", "hdexplore"}


def test_the_command_serves_the_dashboard(server):
    with build_opener(ProxyHandler({})).open(f"{server}/_stcore/health") as response:
        assert response.read() == b"ok"


@pytest.mark.parametrize(("host", "status"), [("localhost", b"101"), ("other.example", b"403")])
def test_only_this_computers_names_open_a_session(server, host, status):
    with socket.create_connection(("127.0.0.1", urlsplit(server).port)) as connection:
        connection.sendall(
            f"GET /_stcore/stream HTTP/1.1\r\nHost: {host}\r\nOrigin: http://{host}\r\n"
            "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
            f"Sec-WebSocket-Key: {'A' * 22}==\r\n\r\n".encode()
        )
        assert connection.recv(64).split()[1] == status


def test_the_installed_dashboard_draws_its_charts(dashboard):
    expect(dashboard.main.locator(".heatmaplayer image")).to_be_visible()
    expect(dashboard.page.get_by_role("button", name="Deploy")).to_have_count(0)
    dashboard.go("Hierarchy")
    expect(dashboard.main.get_by_role("treeitem").first).to_be_visible()
