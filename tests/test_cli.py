import os
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest
from typer.testing import CliRunner

from hdexplore.cli import main

ROOT = Path(__file__).resolve().parents[1]


def test_the_file_and_the_port_reach_the_dashboard(tmp_path, monkeypatch):
    (tmp_path / "table.csv").touch()
    monkeypatch.chdir(tmp_path)
    with mock.patch("streamlit.web.cli.main") as streamlit, mock.patch.dict(os.environ):
        assert CliRunner().invoke(main, ["table.csv", "--port", "9000"]).exit_code == 0
        assert os.environ["HDEXPLORE_FILE"] == str(tmp_path.resolve() / "table.csv")
    assert streamlit.call_args.args[0] == ["run", str(ROOT / "app.py"), "--server.port=9000"]


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["absent.csv"], "absent.csv"), (["--port", "70000"], "65535")]
)
def test_bad_arguments_are_named(arguments, cause):
    run = CliRunner().invoke(main, arguments)
    assert run.exit_code == 2
    assert cause in run.output


def test_a_file_that_cannot_be_decoded_gives_one_line(tmp_path):
    """In a process of its own, as pytest would catch what a library logs."""
    (tmp_path / "x.csv").write_bytes(b"a,b,y\n" + bytes(range(1, 256)) * 9)
    line = ["-m", "hdexplore.cli", "analyse", tmp_path / "x.csv", "--out", tmp_path / "out"]
    run = subprocess.run([sys.executable, *line], cwd=ROOT, capture_output=True, check=False)
    (message,) = run.stderr.splitlines()
    assert b"unknown encoding" in message


def test_ctrl_c_ends_the_dashboard_quietly():
    with mock.patch("streamlit.web.cli._main_run", side_effect=KeyboardInterrupt):
        run = CliRunner().invoke(main, [])
    assert (run.exit_code, run.output.strip()) == (0, "")


def test_the_library_loads_neither_streamlit_nor_plotly_nor_scikit_learn():
    heavy = {"streamlit", "plotly", "sklearn"}
    code = f"from hdexplore import *; import sys; sys.exit(bool({heavy} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=False).returncode == 0
