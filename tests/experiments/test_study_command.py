import json

import pandas as pd
import pytest
from typer.testing import CliRunner

import hdexplore as hd
from hdexplore.cli import main
from hdexplore.experiments.studies import study


def run(*arguments):
    with hd.threads(1):
        return CliRunner().invoke(main, ["study", *map(str, arguments)])


def test_it_writes_what_the_library_gives_and_keeps_earlier_results(tmp_path):
    options = ("--p", 20, "--repeats", 2, "--vary", "n=30,50", "--seed", 4, "--out", tmp_path)
    assert "keeps one X" in run(*options).output
    again = study(**json.loads((tmp_path / "study.json").read_text()))
    pd.testing.assert_frame_equal(
        pd.read_csv(tmp_path / "repeats.csv"), again.repeats, check_dtype=False
    )
    refused = run(*options)
    assert refused.exit_code == 1
    assert "add --overwrite" in refused.output


def test_it_plans_on_a_file(tmp_path):
    data = hd.simulate(30, 6, 1, design="independent")
    data.to_frame().assign(y=data.y).to_csv(tmp_path / "pilot.csv", index=False)
    options = "--response y --power 0.8 --find variable --methods intervals --repeats 50"
    done = run(tmp_path / "pilot.csv", *options.split(), "--snr", 1, "--out", tmp_path)
    plan = json.loads((tmp_path / "plan.json").read_text())
    assert f"About {plan['n']} samples" in done.output
    assert "factor model" in done.output


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--vary n", "Give the values of n"),
        ("--vary n=ten", "whole number"),
        ("--n 1000000000", "limit"),
        ("--find group", "needs --power"),
        ("--response y", "only with a FILE"),
    ],
)
def test_a_refusal_is_one_line(options, message):
    refused = run(*options.split())
    assert (refused.exit_code, refused.output.count("\n")) == (1, 1)
    assert message in refused.output
