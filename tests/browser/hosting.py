"""The documented set-up for a class, on loopback."""

import getpass
import shlex
import subprocess
import sys
from contextlib import contextmanager

from tests.browser.driver import ROOT, free_port, wait_for_port, wait_until
from tests.manual import shell
from tests.manual.pages import Page

FILES = ROOT / "docs" / "hosting"
LOGIN = {"username": "class", "password": "lasso"}
(RECIPE,) = (block for block in Page("docs/hosting.md").fences("sh") if "nginx" in block)


def class_settings():
    """The environment of class.env, for a server that is reached as 127.0.0.1."""
    text = (FILES / "class.env").read_text().replace("stats.example.org", "127.0.0.1")
    return dict(line.split("=") for line in text.splitlines() if line and line[0] != "#")


@contextmanager
def host_a_class(folder):
    """Follow docs/hosting.md with `folder` for /etc/hdexplore, and yield the class's address."""
    inner, outer = free_port(), free_port()

    def here(text):
        for documented, local in {
            "listen 443": f"listen 127.0.0.1:{outer}",
            "8501": str(inner),
            "stats.example.org": "127.0.0.1",
            "/etc/hdexplore": str(folder),
        }.items():
            text = text.replace(documented, local)
        return text

    nginx = f"nginx -e stderr -c {shlex.quote(str(_bare_nginx(folder)))}"
    programs = f"""
        sudo() {{ "$@"; }}
        nginx() {{ command {nginx} "$@"; }}
        hdexplore() {{ {shlex.quote(sys.executable)} -m hdexplore.cli "$@"; }}
    """
    with shell.started(nginx, folder) as proxy:
        wait_until((folder / "pid").exists, proxy)
        (folder / "class.env").write_text(here((FILES / "class.env").read_text()))
        (folder / "hdexplore.site").write_text(here((FILES / "nginx.conf").read_text()))
        assert f"listen 127.0.0.1:{outer}" in (folder / "hdexplore.site").read_text()
        key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem"
        shell.run(f"openssl req -x509 {key} -subj /CN=127.0.0.1 -out certificate.pem", folder)

        with shell.started(programs + here(RECIPE), ROOT, stdin=subprocess.PIPE) as dashboard:
            dashboard.stdin.write(f"{LOGIN['password']}\n" * 2)
            dashboard.stdin.close()
            wait_for_port(inner, dashboard)
            wait_for_port(outer, proxy)
            yield f"https://127.0.0.1:{outer}"


def _bare_nginx(folder):
    """The settings of an nginx that has no site yet, and keeps to `folder`."""
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    places = "".join(f"{kind}_temp_path {folder / kind};\n" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; user {getpass.getuser()}; pid {folder / 'pid'}; events {{}}\n"
        f"http {{ access_log off;\n{places}include {folder}/*.site; }}"
    )
    return folder / "nginx.conf"
