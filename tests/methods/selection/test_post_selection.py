from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import hdexplore as hd
from hdexplore.methods.model import Model
from hdexplore.methods.selection.narrowing import divide
from hdexplore.methods.selection.picking import pick
from hdexplore.methods.selection.post_selection import selection_limits
from hdexplore.methods.selection.truncated_normal import Truncated
from tests.methods.scenarios import at_least, at_most, responses


def test_truncated_tails_stay_accurate_far_out():
    assert Truncated(40.1, 40, np.inf).tails(0)[1] == pytest.approx(0.0181789, abs=5e-8)
    assert Truncated(-40.1, -np.inf, -40).tails(0)[0] == pytest.approx(0.0181789, abs=5e-8)
    law = Truncated(2.5, 2, np.inf)
    assert law.p_value() == pytest.approx(0.545901, abs=5e-7)
    assert law.interval(0.95) == pytest.approx((-4.994498, 4.309306), abs=5e-7)
    assert Truncated(2 + 1e-9, 2, np.inf).interval(0.95) == (-np.inf, np.inf)


def test_polyhedral_intervals_have_their_known_values(toy):
    data = toy(20, 30)
    result = hd.post_selection(data, "polyhedral", lam=0.3, sigma=1)
    assert list(result.table.index) == ["x1", "x12"]
    assert not result.approximate
    row = result.table.loc["x1", ["estimate", "p_value", "ci_low", "ci_high"]]
    assert row.tolist() == pytest.approx([0.818158, 0.002391, 0.330474, 1.261483], abs=5e-7)
    low, high = selection_limits(Model.of(data), 0.3)[3]
    assert (low[0], high[0]) == pytest.approx((0.261357, 1.905855), abs=5e-7)


def test_the_selection_changes_just_at_the_limits():
    base = hd.simulate(40, 60, 3, rng=2)
    model = Model.of(hd.Dataset.from_arrays(base.values, base.y, np.cos(np.arange(40))))
    columns, estimate, _, limits = selection_limits(model, 0.25)
    x = np.vstack([model.unpenalised, model.design.columns(columns)])

    def signs(y):
        picked, coef = pick(replace(model, y=y), 0.25)
        return dict(zip(picked, np.sign(coef), strict=True))

    assert len(columns) > 3
    for k, eta in enumerate(np.linalg.pinv(x.T)[2:]):
        for reach in (end[k] - estimate[k] for end in limits if np.isfinite(end[k])):
            step = eta / (eta @ eta) * reach
            assert signs(model.y + 0.99 * step) == signs(model.y) != signs(model.y + 1.01 * step)


def test_the_split_picks_and_fits_on_different_samples():
    data = hd.simulate(80, 100, 3, rng=1)
    result = hd.post_selection(data, lam=0.5, rng=4)
    first, second = divide(Model.of(data), 0.5, 4)
    half = hd.Dataset.from_arrays(data.values[first], data.y[first])
    assert set(result.table.index) == set(hd.lasso_path(half, [0.5]).at(0.5).index)
    x = np.column_stack([np.ones(80), data.to_frame()[result.table.index]])
    for rows, column in ((second, "estimate"), (slice(None), "naive_estimate")):
        expected = np.linalg.lstsq(x[rows], data.y[rows])[0][1:]
        assert result.table[column].tolist() == pytest.approx(expected)


def coverage(results, prefix=""):
    table = pd.concat([result.table for result in results])
    ends = ("naive_low", "naive_high") if prefix else ("ci_low", "ci_high")
    return table[f"{prefix}target"].between(*(table[end] for end in ends)).mean(), len(table)


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("split", {"lam": 0.2}),
        ("randomised", {"lam": 0.2, "sigma": 1}),
        ("polyhedral", {"lam": 0.2, "sigma": 1}),
    ],
)
def test_intervals_cover_where_naive_ones_do_not(method, settings):
    results = [
        hd.post_selection(data.with_response(data.y, truth=beta), method, **settings, rng=run)
        for run, (data, beta) in enumerate(responses(40))
    ]
    covered, count = coverage(results)
    assert at_least(0.95, count) <= covered <= at_most(0.96, count)
    assert coverage(results, "naive_")[0] < (0.92 if method == "split" else 0.85)


def test_the_split_counts_groups_and_not_their_samples():
    results = []
    for run in range(40):
        rng, groups = np.random.default_rng(run), np.arange(160) // 4
        x = rng.normal(size=(40, 50))[groups] + 0.1 * rng.normal(size=(160, 50))
        y = rng.normal(size=40)[groups] + 0.3 * rng.normal(size=160)
        data = hd.Dataset.from_arrays(x, y, groups=groups).with_response(y, truth=np.zeros(50))
        results.append(hd.post_selection(data))
    covered, count = coverage(results)
    assert covered >= at_least(0.95, count) > 0.85


def test_nothing_picked_gives_an_empty_table():
    for method in ("split", "randomised", "polyhedral"):
        result = hd.post_selection(hd.simulate(40, 30, 1), method, lam=100)
        assert result.table.empty
        assert "nothing picked" in repr(result)


@pytest.mark.parametrize(
    ("binary", "settings", "message"),
    [
        (True, {"method": "polyhedral"}, "needs a numeric response"),
        (False, {"sigma": 1}, "no use for sigma"),
        (False, {"method": "randomised", "sigma": 0}, "above 0"),
        (False, {"fraction": 0.95}, "too few to split"),
        (False, {"level": 95}, "between 0 and 1"),
    ],
)
def test_bad_settings_are_refused(toy, binary, settings, message):
    with pytest.raises(hd.DataError, match=message):
        hd.post_selection(toy(20, 30, binary=binary), **settings)
