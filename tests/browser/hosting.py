"""The documented set-up for a class, on loopback."""

import socket
import subprocess
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

from tests.browser.driver import PATIENCE, ROOT

FILES = ROOT / "docs" / "hosting"
LOGIN = {"username": "class", "password": "lasso"}


def class_settings():
    """The environment of class.env, for a server that is reached as 127.0.0.1."""
    text = (FILES / "class.env").read_text().replace("stats.example.org", "127.0.0.1")
    return dict(line.split("=") for line in text.splitlines() if line and line[0] != "#")


@contextmanager
def proxy(dashboard, folder):
    """Run nginx.conf in front of the address `dashboard`, with its files in `folder`."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    site = (FILES / "nginx.conf").read_text()
    for documented, here in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "127.0.0.1:8501": urlsplit(dashboard).netloc,
        "/etc/hdexplore": str(folder),
    }.items():
        assert documented in site
        site = site.replace(documented, here)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    places = "".join(f"{kind}_temp_path {folder / kind};\n" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder / 'pid'}; events {{}}\n"
        f"http {{ access_log off;\n{places}{site} }}"
    )
    (folder / "passwords").write_text("{username}:{{PLAIN}}{password}\n".format(**LOGIN))
    certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=127.0.0.1"
    files = ["-keyout", folder / "key.pem", "-out", folder / "certificate.pem"]
    subprocess.run(["openssl", *certificate.split(), *files], check=True, capture_output=True)

    process = subprocess.Popen(["nginx", "-e", "stderr", "-c", folder / "nginx.conf"])
    try:
        deadline = time.monotonic() + PATIENCE / 1000
        while not (folder / "pid").exists():  # It is written once the port is open.
            assert process.poll() is None, "nginx stopped"
            assert time.monotonic() < deadline, "nginx never listened"
            time.sleep(0.02)
        yield f"https://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()
