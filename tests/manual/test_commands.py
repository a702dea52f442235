"""Every shell command of the manual runs, from a wheel that the README's own command installs.

A command that none of the rules here knows has to end with status 0. Only ports are changed, to
free ones. pip finds the dependencies in the tests' own environment, and asks no index.
"""

import os
import re
import shlex
import shutil
import sys
import sysconfig
import venv
from collections import defaultdict
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest
import typer

from hdexplore import cli
from tests.browser.driver import free_port, wait_for_port
from tests.browser.hosting import RECIPE
from tests.manual import shell
from tests.manual.pages import PAGES, ROOT, lines

SUBCOMMANDS = typer.main.get_command(cli.main).commands
NAMED = "|".join(SUBCOMMANDS.keys() - {"dashboard"})
# A name or a synopsis, such as `hdexplore analyse`, `plink2 --glm` or `hdexplore --port N`.
MENTION = re.compile(rf"hdexplore ({NAMED})$|plink2 --[\w-]+$|hdexplore .*[ \[][A-Z]+(\]| |$)")
SERVER = re.compile(rf"make run|streamlit run|hdexplore(?! ({NAMED}|--help|--version))")
IN_THE_CLONE = re.compile(r"(make|pip|streamlit) ")
RUN_BY_CI = ("make lint", "make test")
PORT = re.compile(r"(?:(?<=[:=])|(?<=--port ))8\d{3}\b")
RESULT = re.compile(r"\w+\.(bed|csv|html|json|py|txt)")
LISTS_OF_RESULTS = ("docs/report.md", "docs/genome.md", "docs/studies.md")


def to_run(page):
    """All but those that test_benchmarks.py, the class behind nginx and CI itself run."""
    return [
        command
        for command in page.commands
        if command not in (*RUN_BY_CI, *lines(RECIPE))
        and not command.startswith("python -m benchmarks.")
        and not MENTION.match(command)
    ]


def results_named_in(*pages):
    return {span for page in pages for span in page.spans if RESULT.fullmatch(span)}


class Reader:
    """Someone with a clone, and an environment that has the dependencies but not hdexplore."""

    def __init__(self, clone):
        self.clone, self.done = clone, set()
        for name in (".streamlit", "hdexplore", "pages", "sample_data"):
            shutil.copytree(ROOT / name, clone / name)
        for file in filter(Path.is_file, ROOT.iterdir()):
            shutil.copy(file, clone)

        venv.create(clone / ".venv", symlinks=True)
        scripts = clone / ".venv" / "bin"
        (self.packages,) = clone.glob(".venv/lib/*/site-packages")
        dependencies = (folder for folder in sys.path if folder.endswith("-packages"))
        (self.packages / "dependencies.pth").write_text("\n".join(dependencies))
        for program in ("pip", "dask"):
            (scripts / program).write_text(f'#!/bin/sh\nexec python -m {program} "$@"\n')
            (scripts / program).chmod(0o755)
        self.env = {
            "PATH": f"{scripts}:{sysconfig.get_path('scripts')}:{os.environ['PATH']}",
            "PIP_NO_INDEX": "1",
            "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this one as the value of the setting.
        }
        self.follow(["pip install ."], clone)

    def follow(self, commands, folder):
        ports = defaultdict(free_port)
        with ExitStack() as background:
            for written in commands:
                if written in self.done:
                    continue
                command = PORT.sub(lambda port: str(ports[port[0]]), written)
                port = next((ports[port] for port in PORT.findall(written)), None)
                place = self.clone if IN_THE_CLONE.match(command) else folder
                if command.endswith("&"):
                    background.enter_context(self.serving(command[:-1], place, port, self.env))
                elif SERVER.match(command):
                    self.visit(command, place, port)
                else:
                    shell.run(command, place, self.env)
                if command.startswith("pip"):
                    self.reuse_kernels()
                if command.startswith("pip") or SERVER.match(command):
                    self.done.add(written)

    def reuse_kernels(self):
        """The first launch, which compiles them, is tested in browser/test_install.py."""
        for file in self.clone.glob("hdexplore/**/*.nb[ci]"):
            copy = self.packages / file.relative_to(self.clone)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)

    @contextmanager
    def serving(self, command, folder, port, env):
        with shell.started(command, folder, env) as process:
            wait_for_port(port, process)
            yield
            assert process.poll() is None, f"{command} has stopped"
            assert addresses_of(process) == {"127.0.0.1"}, command

    def visit(self, command, folder, port):
        usual = free_port()  # In the place of 8501, where the developer may have a dashboard.
        env, port = self.env | {"STREAMLIT_SERVER_PORT": str(usual)}, port or usual
        with (
            self.serving(command, folder, port, env),
            build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}") as response,
        ):
            assert b"<html" in response.read()


def addresses_of(process):
    """Where it and the processes below it listen."""
    top = psutil.Process(process.pid)
    sockets = [
        each for one in (top, *top.children(recursive=True)) for each in one.net_connections()
    ]
    return {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN}


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    return Reader(tmp_path_factory.mktemp("clone"))


@pytest.mark.parametrize("page", [page for page in PAGES if to_run(page)], ids=str)
def test_the_commands_run_and_write_what_the_manual_says(page, reader, tmp_path):
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    if any(".to_csv(" in program for program in page.fences("python")):
        with chdir(tmp_path):
            exec("\n".join(page.fences("python")), {})
    reader.follow(to_run(page), tmp_path)

    written = set()
    for words in map(shlex.split, to_run(page)):
        if "--out" in words:
            files = list((tmp_path / words[words.index("--out") + 1]).iterdir())
            assert min(file.stat().st_size for file in files) > 0
            written |= {file.name for file in files}
    assert written <= results_named_in(*PAGES)
    if page.name in LISTS_OF_RESULTS:
        assert results_named_in(page) <= written


def test_a_synopsis_has_only_options_that_exist():
    commands = {command for page in PAGES for command in page.commands}
    mentions = [each for each in commands if each.startswith("hdexplore") and MENTION.match(each)]
    assert mentions
    for mention in mentions:
        subcommand = SUBCOMMANDS.get(mention.split()[1], SUBCOMMANDS["dashboard"])
        known = {name for each in subcommand.params for name in (*each.opts, *each.secondary_opts)}
        assert set(re.findall(r"--[\w-]+", mention)) <= known, mention


def test_no_command_hides_in_a_block_that_is_not_run():
    for page in PAGES:
        languages = {block.info for block in page.of_type("fence", "code_block")}
        assert languages <= {"sh", "python", "json", "text"}, page.name
