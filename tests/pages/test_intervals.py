import json

import numpy as np
import pytest

import hdexplore as hd

PROMISE = "at most 5% of studies"


@pytest.fixture(scope="module")
def data():
    return hd.simulate(n=80, p=60, active=["x5", "x40"], design="independent", snr=10, rng=3)


def results(app):
    return app.dataframe[-1].value.set_index("variable")


def drawn(app):
    return json.loads(app.get("plotly_chart")[0].proto.spec)["layout"]["yaxis"]["ticktext"]


def test_the_answer_the_chart_and_the_table_agree_with_the_library(open_page, lead, data):
    app, expected = open_page("intervals", data), hd.desparsified_lasso(data).table
    assert all(part in lead(app) for part in ("x5", "x40", PROMISE, "2 of 2", "No false finding"))
    assert sum("★" in name for name in drawn(app)) == 2
    columns = ["estimate", "ci_low", "ci_high", "p_adjusted", "lasso"]
    assert np.array_equal(results(app).loc[expected.index, columns], expected[columns])


def test_the_settings_reach_the_table_and_outlast_a_change_of_page(open_page, lead, go, data):
    app = open_page("intervals", data)
    app.segmented_control(key="intervals-level").set_value(0.8)
    app.selectbox(key="intervals-adjustment").set_value("benjamini-yekutieli")
    app.select_slider(key="alpha").set_value(0.01).run()
    go(go(app, "data"), "intervals")
    expected = hd.desparsified_lasso(data, level=0.8, adjustment="benjamini-yekutieli").table
    columns = ["ci_low", "p_adjusted"]
    assert np.allclose(results(app).loc[expected.index, columns], expected[columns], atol=0)
    assert "at most 1% of the variables" in lead(app)


def test_the_classic_method_withdraws_the_promise(open_page, lead, data):
    app = open_page("intervals", data)
    app.selectbox(key="intervals-method").set_value("classic").run()
    assert PROMISE not in lead(app)
    expected = hd.desparsified_lasso(data, method="classic").table["estimate"]
    assert np.array_equal(results(app).loc[expected.index, "estimate"], expected)


def test_my_lambda_reaches_the_test_only_by_the_switch_and_withdraws_the_promise(
    open_page, lead, data
):
    app = open_page("intervals", data, my_lambda=1.0)
    assert PROMISE in lead(app)
    assert results(app).at["x5", "lasso"] == hd.desparsified_lasso(data).table.at["x5", "lasso"]
    app.toggle(key="use_my_lambda").set_value(True).run()
    assert PROMISE not in lead(app)
    expected = hd.desparsified_lasso(data, lam=1.0).table
    assert results(app).at["x5", "lasso"] == expected.at["x5", "lasso"]


def test_an_unusable_lambda_gives_a_message_and_leaves_the_settings_in_reach(open_page):
    wide = hd.simulate(n=30, p=200)
    app = open_page("intervals", wide, my_lambda=1e-4, use_my_lambda=True)
    assert "λ" in app.error[0].value
    assert not app.dataframe
    assert app.toggle(key="use_my_lambda").set_value(False).run().dataframe


def test_new_data_forget_my_lambda_but_keep_alpha(open_page, data):
    app = open_page("data", data, my_lambda=1.0, use_my_lambda=True, alpha=0.1)
    app.selectbox(key="sample").set_value("no_signal").run()
    switch = app.toggle(key="use_my_lambda")
    assert (switch.value, switch.disabled) == (False, True)
    assert app.select_slider(key="alpha").value == 0.1


def test_a_variable_that_is_sought_is_drawn_first(open_page, data):
    app = open_page("intervals", data)
    weakest = results(app).index[-1]
    assert weakest not in drawn(app)
    assert drawn(app.multiselect[0].select(weakest).run())[0] == weakest


def test_a_false_finding_is_pointed_out(open_page, lead, data):
    misled = data.with_response(data.y, truth=data.truth.drop("x40"))
    app = open_page("intervals", misled)
    assert "False findings: x40." in lead(app)
    assert results(app).at["x40", "verdict"] == "false finding"
    assert [name for name in drawn(app) if "✕" in name and "x40" in name]


def test_an_empty_result_is_explained(open_page, lead):
    noise = hd.load_sample("no_signal")
    app = open_page("intervals", noise)
    assert lead(app).startswith("No single variable")
    detectable = hd.desparsified_lasso(noise).detectable(0.05)
    assert any(f"by {detectable:.2g};" in part.value for part in app.markdown)
    closest = app.dataframe[0].value
    assert list(closest["variable"]) == list(results(app).index[:5])
    assert set(closest["verdict"]) == {"not significant"}


def test_a_group_that_intervals_cannot_see_is_mentioned(open_page):
    app = open_page("intervals", hd.load_sample("tight_group"))
    assert "Hierarchy finds 1 group" in app.info[0].value


def test_identical_columns_are_not_each_claimed(open_page, lead, data):
    twinned = hd.Dataset.from_arrays(data.to_frame().assign(copy=data.values[:, 4]), data.y)
    answer = lead(open_page("intervals", twinned))
    assert "x5 (or an identical column)" in answer
    assert "copy" not in answer


def test_a_category_that_both_tests_find_is_no_disagreement(open_page, lead, data):
    variables = data.to_frame().assign(site=list("abcd") * 20)
    app = open_page("intervals", hd.Dataset.from_arrays(variables, data.y + [0, 5, 0, 0] * 20))
    assert "site=b" in lead(app)
    assert not app.info
