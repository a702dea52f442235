import base64
import json

import numpy as np
import pandas as pd
import pytest

import hdexplore as hd
from hdexplore.charts import path as chart


def solved(data, theory=None):
    cv = hd.cross_validate(data, folds=3)
    theory = theory or hd.theory_lambda(data)
    path = hd.lasso_path(data, chart.stops(cv, theory))
    payload = json.dumps(chart.path_payload(data, path, cv, theory), allow_nan=False)
    return path, cv, theory, json.loads(payload)


def unpacked(text, dtype, rows):
    return np.frombuffer(base64.b64decode(text), dtype).reshape(rows, -1)


def fitted_values(payload):
    low, high = payload["fit"]["range"]
    positions = unpacked(payload["fit"]["fitted"], "<u2", len(payload["lambdas"]))
    return low + (high - low) * (positions / 65535)


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_each_named_lambda_has_the_numbers_of_a_fit_at_that_lambda(family):
    data = hd.simulate(n=80, p=60, active=3, family=family, rng=1)
    _, cv, theory, payload = solved(data)
    coefficients = unpacked(payload["coefficients"], "<f8", len(payload["names"]))
    for mark, lam in zip(payload["landmarks"], [cv.lambda_min, cv.lambda_1se, theory], strict=True):
        step, alone = mark["step"], hd.lasso_path(data, [lam])
        assert payload["lambdas"][step] == lam
        shown = pd.Series(coefficients[:, step], payload["names"])
        assert shown[shown != 0].to_dict() == pytest.approx(alone.at(lam).to_dict(), abs=1e-4)
        assert payload["explained"][step] == pytest.approx(alone.explained[0], abs=1e-4)
        np.testing.assert_allclose(fitted_values(payload)[step], alone.fitted()[0], atol=1e-3)
    assert payload["fit"]["observed"] == data.y.tolist()
    assert payload["binary"] == (family == "binomial")


def test_no_error_is_given_at_a_lambda_that_was_not_cross_validated():
    _, cv, theory, payload = solved(hd.simulate(n=50, p=60))
    errors = dict(zip(payload["lambdas"], payload["cv"]["mean"], strict=True))
    assert errors.pop(theory) is None
    assert errors == dict(zip(cv.lambdas, cv.mean, strict=True))


def test_a_theory_lambda_above_the_grid_is_reached_in_even_steps():
    data = hd.simulate(n=50, p=60, active=0)
    path, _, theory, _ = solved(data, theory=2 * hd.lasso_path(data).lambdas[0])
    steps = -np.diff(np.log(path.lambdas))
    assert path.lambdas[0] == theory
    assert steps.max() < 1.2 * steps.min()


def test_many_samples_are_thinned_over_the_whole_range_and_stay_paired():
    data = hd.simulate(n=chart.MOST_SAMPLES + 500, p=10, snr=1000)
    payload = solved(data)[-1]
    observed = np.array(payload["fit"]["observed"])
    assert payload["fit"]["sampled"]
    assert len(set(observed)) == chart.MOST_SAMPLES
    assert (observed.min(), observed.max()) == (data.y.min(), data.y.max())
    assert np.corrcoef(observed, fitted_values(payload)[-1])[0, 1] > 0.99


def test_the_truth_is_sent_only_where_it_is_known():
    data = hd.simulate(n=80, p=60, active=3, design="independent")
    payload = solved(data)[-1]
    marked = np.array(payload["names"])[pd.notna(payload["truth"]["entered"])]
    assert set(marked) == set(data.truth.index[data.truth != 0])
    assert solved(data.with_response(data.y))[-1]["truth"] is None


def test_the_identical_twin_of_a_true_effect_stands_for_it():
    base = hd.simulate(n=80, p=20, active=["x5"], design="independent")
    variables = base.to_frame().assign(copy=base.values[:, 4])
    data = hd.Dataset.from_arrays(variables, base.y)
    data = data.with_response(base.y, truth=pd.Series({"copy": 1.0}))
    path, _, _, payload = solved(data)
    assert payload["truth"]["count"] == 1
    assert payload["truth"]["entered"][payload["names"].index("x5")] is not None
    assert chart.selected_table(data, path, 50).at["x5", "identical_to"] == ("copy",)


def test_ridge_sends_only_its_largest_lines_and_the_true_effects():
    data = hd.simulate(n=30, p=chart.MOST_RIDGE_LINES + 100)
    path = hd.estimator_path(data, "ridge")
    *largest, smallest = path.entered.columns
    data = data.with_response(data.y, truth=pd.Series({smallest: 1.0}))
    cv = hd.cross_validate_estimator(data, "ridge", folds=3)
    payload = chart.path_payload(data, path, cv, None, "ridge")
    assert payload["names"] == [*largest[: chart.MOST_RIDGE_LINES], smallest]
    assert payload["scales"] == path.scale[payload["names"]].tolist()


def test_the_table_is_in_original_units_and_ordered_free_of_them():
    x = np.random.default_rng(0).standard_normal((100, 3))
    y = x @ [1, -2, 0]
    data = hd.Dataset.from_arrays(x * [1, 1000, 1], y, names=["small", "large", "idle"])
    path = hd.lasso_path(data, [10, 0.01])
    table = chart.selected_table(data, path, 1)
    assert table.index.tolist() == ["large", "small"]
    assert table["lasso"].tolist() == pytest.approx([-0.002, 1], rel=0.02)
    assert chart.selected_table(data, path, 0).empty
