import errno
import json
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import pandas as pd
import pytest
from typer.testing import CliRunner

from hdexplore import Cancelled
from hdexplore.cli import main, terminal
from hdexplore.cli.spelling import in_options
from hdexplore.report import FILES

FIRST = "data/x.csv --phenotypes data/p.csv --response weight"
FULL = OSError(errno.ENOSPC, "No space left on device")


@pytest.fixture
def analyse(study, tmp_path, monkeypatch):
    """Run the command in a folder that has data/x.csv and the sample sheet data/p.csv."""
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    study.iloc[:, :18].to_csv("data/x.csv")
    sheet = study.iloc[::-1, 18:].rename(columns={"g19": "dose, mg"})
    sheet.assign(arm=list("abc") * 20).to_csv("data/p.csv")
    return lambda line, *more, **options: CliRunner().invoke(
        main, ["analyse", *line.split(), *more], **options
    )


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_it_writes_the_files_and_its_settings_give_them_again(analyse):
    run = analyse(f"{FIRST} --alpha 0.01 --out a/first --covariates", 'g18,"dose, mg"')
    assert run.exit_code == 0
    assert "allowing for g18 and dose, mg" in run.stdout
    assert "  g1 (adjusted p = " in run.stdout
    assert set(contents("a/first")) == set(FILES)
    assert set(pd.read_csv("a/first/findings.csv")["variables"]) == {"g0", "g1"}
    assert "data/" not in Path("a/first/settings.json").read_text()
    assert analyse("data/x.csv --settings a/first/settings.json --out again").exit_code == 0
    assert contents("again") == contents("a/first")


def test_options_go_before_settings_and_other_data_need_leave(analyse):
    analyse(f"{FIRST} --level 0.8 --out data")
    refused = analyse("--settings data/settings.json --exclude g0 --out b")
    assert "saved for other data" in refused.stderr
    analyse("--settings data/settings.json --exclude g0 --other-data --alpha 0.2 --out b")
    saved = json.loads(Path("b/settings.json").read_text())
    assert (saved["alpha"], saved["intervals"]["level"], saved["data"]["variables"]) == (
        0.2,
        0.8,
        17,
    )


def test_results_are_overwritten_only_if_asked(analyse):
    analyse(f"{FIRST} --out a")
    before = contents("a")
    assert "add --overwrite" in analyse(f"{FIRST} --level 0.8 --out a").stderr
    assert contents("a") == before
    assert analyse(f"{FIRST} --level 0.8 --out a --overwrite").exit_code == 0
    assert contents("a")["coefficients.csv"] != before["coefficients.csv"]


@pytest.mark.parametrize(
    ("step", "fault", "status", "cause"),
    [
        ("pathlib.Path.write_bytes", FULL, 1, "a: No space left on device, so nothing was written"),
        ("hdexplore.report.saving.TemporaryFile", FULL, 1, "Nothing can be written in"),
        ("hdexplore.report.analysis.hierarchical_test", MemoryError, 1, "memory"),
        ("pathlib.Path.write_bytes", KeyboardInterrupt, 130, "Stopped"),
    ],
)
def test_a_mishap_gives_one_line_and_keeps_earlier_results(analyse, step, fault, status, cause):
    Path("a").mkdir()
    Path("a/findings.csv").write_text("earlier")
    with mock.patch(step, side_effect=fault):
        run = analyse(f"{FIRST} --out a --overwrite")
    (message,) = run.stderr.splitlines()
    assert (run.exit_code, cause in message) == (status, True)
    assert contents("a") == {"findings.csv": b"earlier"}


def test_ctrl_c_cancels_the_work_of_other_threads_too():
    with terminal.bar() as progress, ThreadPoolExecutor(1) as pool:
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
        assert isinstance(pool.submit(progress, 0.5, "").exception(), Cancelled)


def test_keywords_become_options_and_names_stay():
    message = 'such as response="a b" (groups=False) or (event=), beside status=dead'
    assert (
        in_options(message)
        == 'such as --response "a b" (--no-groups) or (--event), beside status=dead'
    )


def test_a_path_in_the_settings_is_not_followed(analyse):
    analyse(f"{FIRST} --out a")
    settings = Path("a/settings.json")
    settings.write_text(settings.read_text().replace('"x.csv"', '"data/x.csv"'))
    assert "Give its path as FILE" in analyse("--settings a/settings.json --out b").stderr


def test_output_that_cannot_hold_a_name_still_sums_up(analyse, study):
    study.rename(columns={"weight": "Δ weight"}).to_csv("data/whole.csv")
    line = ["analyse", "data/whole.csv", "--out", "a", "--response", "Δ weight"]
    run = CliRunner(charset="cp1252").invoke(main, line)
    assert run.exit_code == 0
    assert "linked to ? weight" in run.stdout


def test_a_terminal_gets_a_bar(analyse):
    assert "100%" in analyse(f"{FIRST} --out a", env={"FORCE_COLOR": "1", "TERM": "xterm"}).stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--out a", "Name the FILE"),
        ("absent.csv --out a", "absent.csv"),
        (FIRST, "--out"),
        (f"{FIRST} --out a --colour red", "--colour"),
        (f"{FIRST} --out a --alpha 5", "α"),
        (f"{FIRST} --out a --alpha nan", "α"),
        (f"{FIRST} --out a --method magic", "magic"),
        (f"{FIRST} --out a --orientation sideways", "sideways"),
        (f"{FIRST} --out a --response arm", "(--event)"),
        (f"{FIRST} --out a --response height", "height"),
        (f"{FIRST} --out a --covariates g1 g2", "commas between names"),
        (f"{FIRST} --out a --covariates data/p.csv", "--covariate-file data/p.csv"),
        (f"{FIRST} --out data/x.csv/a", "is a file"),
        ("--settings data/x.csv --out a", "damaged"),
        ("--settings absent.json --out a", "absent.json"),
    ],
)
def test_bad_input_gives_one_line_and_no_files(analyse, line, cause):
    run = analyse(line)
    assert run.exit_code != 0
    (message,) = run.stderr.splitlines()
    assert cause in message
    assert [path.name for path in Path().iterdir()] == ["data"]
