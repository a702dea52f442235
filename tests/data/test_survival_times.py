"""A time and a status, as people write them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import hdexplore as hd
from hdexplore.cli import main
from hdexplore.data import fingerprint, read_table

COHORT = Path(__file__).parents[2] / "sample_data" / "cohort.bed"
RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(30, 4)), columns=list("ABCD"))
TIME, DIED = np.round(RNG.exponential(400, 30)), np.arange(30) % 3 > 0


@pytest.fixture
def file(tmp_path):
    def write(**columns):
        X.assign(**columns).to_csv(tmp_path / "study.csv", index=False)
        return tmp_path / "study.csv"

    return write


@pytest.mark.parametrize(
    ("heading", "censored", "event"),
    [
        ("status", 0, 1),
        ("status", 1, 2),
        ("dead", "FALSE", "TRUE"),
        ("relapse", "No", "Yes"),
        ("vital_status", "Alive", "Dead"),
        ("OS_STATUS", "0:LIVING", "1:DECEASED"),
        ("DFS_STATUS", "0:DiseaseFree", "1:Recurred/Progressed"),
        ("censoring", "censored", "event"),
    ],
)
def test_usual_codings(file, heading, censored, event):
    path = file(time=TIME, **{heading: np.where(DIED, event, censored)})
    data = hd.read_data(path, "time", status=heading)
    assert (data.family, data.ties, data.names) == ("cox", "efron", tuple("ABCD"))
    np.testing.assert_array_equal([data.y, data.status], [TIME, DIED])
    assert any("20 samples had the event" in note for note in data.notes)


@pytest.mark.parametrize(
    ("heading", "values", "cause"),
    [
        ("censored", (0, 1), "used both ways round"),
        ("alive", ("no", "yes"), "used both ways round"),
        ("status", ("A", "D"), "the values A and D"),
        ("status", (0, 1, 2), "the values 0, 1 and 2"),
        ("status", ("alive", "dead", "relapse"), "the values alive, dead and relapse"),
    ],
)
def test_a_doubtful_status_names_the_cause_until_the_event_is_chosen(file, heading, values, cause):
    path = file(time=TIME, **{heading: np.resize(values, 30)})
    with pytest.raises(hd.DataError, match=cause):
        hd.read_data(path, "time", status=heading)
    data = hd.read_data(path, "time", status=heading, event=values[0])
    np.testing.assert_array_equal(data.status, np.arange(30) % len(values) == 0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": TIME - 100}, "from 0 up"),
        ({"y": ["2020-01-03"] * 30}, "is 2020-01-03 in sample 0"),
        ({"y": np.ones(30)}, "all have the same time"),
        ({"status": np.zeros(30)}, "There is no event"),
        ({"status": np.arange(30) < 4}, "Too few events"),
        ({"status": DIED[1:]}, "status has 29"),
        ({"status": np.full(30, np.nan)}, "has no values"),
        ({"status": None, "family": "cox"}, "who had the event"),
        ({"family": "gaussian"}, "drop family"),
        ({"ties": "exact"}, "efron"),
        ({"x": X.assign(vital=2 - DIED)}, "vital is a copy"),
        ({"x": X.assign(rate=1 / (1 + TIME))}, "rate puts the events in the order"),
        ({"covariates": RNG.normal(size=(30, 16))}, "too many for 20 events"),
        ({"groups": np.where(DIED, np.arange(30) % 4, np.arange(30) + 4)}, "only 4 groups"),
    ],
)
def test_bad_input_is_refused(change, message):
    with pytest.raises(hd.DataError, match=message):
        hd.Dataset.from_arrays(**{"x": X, "y": TIME, "status": DIED} | change)


def test_a_sample_needs_both_columns():
    time, status = np.append(np.nan, TIME[1:]), np.append(DIED[:-1], np.nan)
    data = hd.Dataset.from_arrays(X, time, status=status)
    np.testing.assert_array_equal([data.y, data.status], [TIME[1:-1], DIED[1:-1]])
    assert "Left out 1 sample with no status: 29." in data.notes


def test_the_status_and_the_rule_for_ties_tell_data_sets_apart():
    choices = [{}, {"status": DIED}, {"status": ~DIED}, {"status": DIED, "ties": "breslow"}]
    sets = [hd.Dataset.from_arrays(X, TIME, response="time", **choice) for choice in choices]
    assert len({data.digest for data in sets}) == len(set(map(fingerprint.digest, sets))) == 4
    assert sets[1].with_response(TIME).status is None


def test_a_time_is_matched_with_its_own_status(file):
    path = file(
        DFS_STATUS=1 * ~DIED,
        OS_STATUS=1 * DIED,
        OS_MONTHS=TIME,
        **{"PFI.time": TIME**2, "PFI": 1 * DIED},
    )
    table = read_table(path)
    assert table.suggested_response == "OS_MONTHS"
    assert list(map(table.suggested_status, ["OS_MONTHS", "PFI.time", "A"])) == [
        "OS_STATUS",
        "PFI",
        None,
    ]
    assert any("may be OS_STATUS" in note for note in table.dataset("OS_MONTHS").notes)
    both = hd.read_responses(path, ["OS_MONTHS", "A"], exclude=["PFI", "PFI.time", "DFS_STATUS"])
    assert [(data.family, data.names) for data in both.values()] == [
        ("cox", tuple("BCD")),
        ("gaussian", tuple("BCD")),
    ]
    with pytest.raises(hd.DataError, match="belongs to one survival time"):
        hd.read_responses(path, ["OS_MONTHS", "PFI.time"], status="OS_STATUS")


def test_simulated_times_follow_the_cox_model():
    data = hd.simulate(6000, 3, 2, design="independent", snr=2, family="cox", censored=0.6)
    assert data.status.mean() == pytest.approx(0.4)
    np.testing.assert_allclose(hd.lasso_path(data, [0]).coef.iloc[0], data.truth, atol=0.08)


def test_genotypes_with_plinks_codes(tmp_path):
    cohort = hd.load_sample("plink")
    drawn = hd.simulate(design=cohort, active=1, snr=0.5, family="cox")
    status = np.append([0, -9], drawn.status[2:] + 1).astype(int)
    sheet = pd.DataFrame({"IID": cohort.sample_ids, "time": drawn.y, "status": status})
    sheet.to_csv(tmp_path / "times.txt", sep=" ", index=False)
    data = hd.read_data(COHORT, "time", status="status", phenotypes=tmp_path / "times.txt")
    np.testing.assert_array_equal(data.status, drawn.status[2:])
    assert data.traits["time"].digest == data.digest
    (cause,) = drawn.truth.index[drawn.truth != 0]
    (finding,) = hd.hierarchical_test(data).findings["variables"]
    scan = hd.marginal_scan(data)
    assert (cause in finding, cause in scan.hits().index) == (True, True)
    assert scan.inflation == pytest.approx(1, abs=0.2)


def test_the_command_line_and_its_settings(file, tmp_path):
    path = file(time=TIME, vital=np.where(DIED, "Dead", "Alive"))
    options = ["--response", "time", "--status", "vital", "--ties", "breslow"]
    first, again = tmp_path / "first", tmp_path / "again"
    for arguments in (
        [*options, "--out", first],
        ["--settings", first / "settings.json", "--out", again],
    ):
        assert (
            CliRunner().invoke(main, list(map(str, ["analyse", path, *arguments]))).exit_code == 0
        )
    report = (again / "report.html").read_text("utf-8")
    assert all(words in report for words in ("Cox", "Breslow", "20 events", "log hazard"))
    assert (first / "coefficients.csv").read_text() == (again / "coefficients.csv").read_text()
