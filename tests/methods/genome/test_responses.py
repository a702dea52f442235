import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import hdexplore as hd
from hdexplore.data import read_responses
from hdexplore.methods.genome import responses as module
from hdexplore.methods.genome.responses import many_responses
from tests.genome_files import CAUSES, write_study
from tests.local_cluster import local_cluster

NAMES = list(CAUSES)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return write_study(tmp_path_factory.mktemp("study"), missing=0.01)


@pytest.fixture(scope="module")
def traits(files):
    return read_responses(**files, responses=NAMES, covariates=["age"])


@pytest.fixture(scope="module")
def whole(traits):
    return many_responses(traits)


def assert_same(one, other):
    assert_frame_equal(one.findings, other.findings, check_exact=True)
    assert_frame_equal(one.responses, other.responses, check_exact=True)
    assert (one.notes, one.digest) == (other.notes, other.digest)


def test_each_response_gets_what_it_gets_alone(files, whole):
    for name in ("weight", "ill"):
        alone = hd.hierarchical_test(hd.read_data(**files, response=name, covariates=["age"]))
        rows = whole.findings[whole.findings["response"] == name]
        assert rows["variables"].tolist() == alone.findings["variables"].tolist()
        assert rows["p_adjusted"].tolist() == alone.findings["p_adjusted"].tolist()
        assert rows["p_overall"].tolist() == (4 * alone.findings["p_adjusted"]).tolist()


def test_the_overview_puts_a_shared_cause_in_one_region(whole):
    assert whole.responses["findings"].tolist() == [2, 1, 0, 1]
    assert whole.responses["samples"].tolist() == [300, 280, 300, 300]
    overview = whole.overview
    assert [region[:2] for region in overview.index] == ["1:", "2:", "3:"]
    assert overview.notna().to_numpy().tolist() == [[1, 1, 0, 0], [0, 0, 0, 1], [1, 0, 0, 0]]
    assert overview.sum().tolist() == pytest.approx(whole.responses["r_squared"].tolist())
    assert_same(pickle.loads(pickle.dumps(whole)), whole)


def test_over_all_responses_a_finding_must_be_stronger(traits, whole):
    alpha = 2 * whole.findings["p_adjusted"].max()
    each, overall = (many_responses(traits, alpha, overall=way).findings for way in (False, True))
    assert each["p_overall"].max() > alpha >= overall["p_overall"].max()


def test_a_cluster_gives_the_same_numbers_as_threads(traits, whole):
    with local_cluster(processes=True) as address:
        assert_same(many_responses(traits, scheduler=address), whole)


def test_batches_change_nothing(traits, whole, monkeypatch):
    monkeypatch.setattr(module, "BATCH", 3)
    with hd.threads(1):
        assert_same(many_responses(traits), whole)


KILLED = """
import os, signal, sys
from hdexplore.data import read_responses
from hdexplore.methods.genome.responses import many_responses

source, sheet, folder, *names = sys.argv[1:]

def die_half_way(share, step):
    if sum(name.endswith(".response") for name in os.listdir(folder)) == 2:
        os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))

import hdexplore as hd
with hd.threads(1):
    traits = read_responses(source, names, phenotypes=sheet, covariates=["age"])
    many_responses(traits, folder=folder, progress=die_half_way)
"""


def test_a_run_killed_half_way_resumes_to_the_same_result(files, traits, whole, tmp_path):
    line = [sys.executable, "-c", KILLED, *files.values(), tmp_path, *NAMES]
    assert subprocess.run(line, cwd=Path(__file__).parents[3], check=False).returncode != 0
    resumed = many_responses(traits, folder=tmp_path)
    assert resumed.resumed == ("height", "weight")
    assert_same(resumed, whole)


@pytest.fixture
def tables():
    data = hd.simulate(n=60, p=20, active=1, design="independent")
    return {"a": data, "b": data.with_response(np.random.default_rng(1).normal(size=60))}


def test_nothing_is_resumed_from_other_data_or_settings_or_a_damaged_file(tables, tmp_path):
    first = many_responses(tables, folder=tmp_path)
    saved = sorted(tmp_path.iterdir())
    assert many_responses(tables, folder=tmp_path).resumed == ("a", "b")
    for other in ({"alpha": 0.1}, {"overall": True}, {"rng": 1}):
        assert many_responses(tables, folder=tmp_path, **other).resumed == ()
    changed = tables | {"b": tables["b"].with_response(tables["b"].y + np.eye(60)[0] * 1e-9)}
    assert many_responses(changed, folder=tmp_path).resumed == ("a",)
    saved[0].write_bytes(saved[0].read_bytes().replace(b": 60", b": 61"))
    saved[1].write_bytes(saved[1].read_bytes()[:100])
    again = many_responses(tables, folder=tmp_path)
    assert again.resumed == ()
    assert_same(again, first)


def test_the_truth_is_marked_where_it_is_known(tables):
    data = tables["a"]
    wrong, unknown = data.with_response(data.y, truth=np.zeros(20)), data.with_response(data.y)
    result = many_responses({"unknown": unknown, "right": data, "wrong": wrong})
    assert [cell[5:] for cell in result.plot().data[1].text] == ["", " ★", " ✕"]
    assert "All 3 responses" in result._repr_html_()


def test_nothing_found_has_an_empty_overview(tables):
    result = many_responses({"b": tables["b"]})
    assert result.overview.shape == (0, 1)
    assert "Nothing is significantly linked" in result._repr_html_()
    assert result.plot().data[0].z.size == 0


def test_a_response_that_cannot_be_analysed_stops_no_other(tables, tmp_path):
    frame = tables["a"].to_frame().assign(good=tables["a"].y, flat=1.0)
    frame.to_csv(tmp_path / "table.csv", index=False)
    traits = read_responses(tmp_path / "table.csv", ["flat", "good"])
    result = many_responses(traits)
    assert result.responses["findings"].tolist() == [pd.NA, 1]
    assert "flat" in result.responses["problem"]["flat"]
    assert result.digest == module.responses_digest(traits)
    with pytest.raises(hd.DataError, match="flat"):
        many_responses(traits.only(["flat"]))


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [({"alpha": 2.0}, "α"), ({"rng": np.random.default_rng(0)}, "rng"), ({"tree": "oak"}, "oak")],
)
def test_bad_settings_are_refused(tables, keywords, cause):
    with pytest.raises(hd.DataError, match=cause):
        many_responses(tables, **keywords)
