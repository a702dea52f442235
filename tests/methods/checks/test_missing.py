from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import hdexplore as hd
from hdexplore.methods.checks.missing import gaps_near, two_level_design


@pytest.fixture
def gappy(toy):
    whole = toy(40, 6)
    x = whole.values[:, :3].copy()
    x[:4, 0] = x[4:8, 1] = np.nan
    return hd.Dataset.from_arrays(x, whole.y)


def test_known_fills_estimates_and_contrasts(gappy):
    result = hd.missing_sensitivity(gappy)
    fills = np.array([[-1.082208, 1.263179], [-1.478350, 1.127179]])
    assert result.fills[["low", "high"]].to_numpy() == pytest.approx(fills, abs=1e-6)
    estimates = [0.794800, 0.699881, 0.813287, 0.703443]
    assert list(result.estimates.loc["x1"]) == pytest.approx(estimates, abs=1e-6)
    assert list(result.effects.loc["x1"]) == pytest.approx([-0.102382, 0.011024], abs=1e-6)
    assert result.interactions.loc["x1", "x1 × x2"] == pytest.approx(-0.007463, abs=1e-6)
    row = result.table.loc["x1"]
    assert [row["lowest"], row["highest"]] == pytest.approx([0.699881, 0.813287], abs=1e-6)
    assert row["ci_low"] < row["lowest"] < row["highest"] < row["ci_high"]
    assert result.table["significant"][["x1", "x3"]].tolist() == ["all", "none"]


def test_the_mean_and_the_half_effects_rebuild_every_run(gappy):
    result = hd.missing_sensitivity(gappy)
    signs = result.runs.assign(both=result.runs.prod(axis=1)).to_numpy()
    contrasts = np.hstack([result.effects, result.interactions])
    rebuilt = result.estimates.mean(axis=1).to_numpy()[:, None] + contrasts / 2 @ signs.T
    assert rebuilt == pytest.approx(result.estimates.to_numpy())


def test_no_gaps_or_equal_fills_give_the_single_analysis():
    data = hd.simulate(50, 80, 2, rng=1)
    single = hd.desparsified_lasso(data, rng=3).table["estimate"]
    assert hd.missing_sensitivity(data, rng=3).estimates[0].tolist() == single.tolist()
    x = data.values.copy()
    x[0, 5] = np.nan
    fills = {"x6": (data.values[0, 5],) * 2}
    result = hd.missing_sensitivity(hd.Dataset.from_arrays(x, data.y), fills=fills, rng=3)
    assert result.estimates.to_numpy() == pytest.approx(np.column_stack([single, single]))


@pytest.mark.parametrize(("factors", "runs"), [(7, 16), (8, 32), (31, 64)])
def test_a_fraction_keeps_main_effects_clear_of_each_other_and_of_pairs(factors, runs):
    design = two_level_design(factors)
    pairs = np.array([a * b for a, b in combinations(design.T, 2)])
    assert (design.T @ design == runs * np.eye(factors)).all()
    assert not (pairs @ design).any()


def test_each_kind_of_column_gets_fills_that_it_could_hold():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(
        {
            "rare": np.repeat([3.0, 7.0], [57, 3]),
            "snp": np.resize([0.0] * 12 + [1, 1, 2], 60),
            "tissue": np.resize(["liver"] * 4 + ["lung"] * 2 + ["gut"], 60),
        }
    )
    x.iloc[0, 0] = x.iloc[1, 1] = x.iloc[2, 2] = None
    fills = hd.missing_sensitivity(hd.Dataset.from_arrays(x, rng.normal(size=60))).fills
    assert fills.to_numpy().tolist() == [[1, 3, 7], [1, 0, 2], [1, "the baseline", "tissue=lung"]]


def test_too_many_columns_are_refused_but_some_can_be_named():
    whole = hd.simulate(60, 50, ["x20"], correlation=0.8)
    x = whole.values.copy()
    x[np.arange(50), np.arange(50)] = np.nan
    data = hd.Dataset.from_arrays(x, whole.y)
    with pytest.raises(hd.DataError, match="limit of 31 columns with gaps"):
        hd.missing_sensitivity(data)
    near = gaps_near(data, ["x20"], 3)
    assert sorted(near) == ["x19", "x20", "x21"]
    result = hd.missing_sensitivity(data, near[:1], variables=["x20"])
    assert result.estimates.shape == (1, 2)
    assert result.notes == ("The gaps in 49 other columns stay predicted.",)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"columns": ["x3"]}, "no gaps"),
        ({"fills": {"x3": (0, 1)}}, "no gaps"),
        ({"fills": {"x1": (0, "a")}}, "two numbers"),
    ],
)
def test_bad_settings_are_refused(gappy, settings, message):
    with pytest.raises(hd.DataError, match=message):
        hd.missing_sensitivity(gappy, **settings)


def test_a_large_table_is_refused(gappy, monkeypatch):
    monkeypatch.setenv("HDEXPLORE_MAX_REPEATED_CELLS", "100")
    with pytest.raises(hd.DataError, match="limit of 100 cells"):
        hd.missing_sensitivity(gappy)
