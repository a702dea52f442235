"""Methods and adjustments, as chosen on the pages."""

import json

import numpy as np
import pytest
import streamlit as st

import hdexplore as hd
from hdexplore.methods.catalogue import INTERVAL_METHODS
from hdexplore.ui import settings

PROMISE = "at most 5% of studies"
SHAPE = {"n": 80, "p": 30, "active": ["x5", "x20"], "design": "independent", "snr": 10}


@pytest.fixture(scope="module")
def data():
    return hd.simulate(**SHAPE)


def chosen(**changes):
    return {key: keywords | changes.get(key, {}) for key, keywords in settings.DEFAULTS.items()}


def last_chart(app):
    return json.loads(app.get("plotly_chart")[-1].proto.spec)


def test_the_session_holds_keywords_with_which_the_library_repeats_the_page(open_page, data):
    app = open_page("intervals", data)
    app.selectbox(key="intervals-adjustment").set_value("westfall-young")
    app.toggle(key="intervals-simultaneous").set_value(True).run()
    keywords = json.loads(json.dumps(app.session_state["settings"]))["intervals"]
    expected = hd.desparsified_lasso(data, **keywords)
    assert (expected.simultaneous, expected.adjustment) == (True, "westfall-young")
    table = app.dataframe[-1].value.set_index("variable").loc[expected.table.index]
    for column in ("ci_low", "p_adjusted"):
        assert np.array_equal(table[column], expected.table[column])


def test_the_method_the_rule_and_the_tree_reach_the_findings(open_page, lead):
    data, app = hd.load_sample(), open_page("hierarchy")
    keywords = {}
    for name, value in {"rule": "depth", "tree": "complete", "method": "max"}.items():
        app.selectbox(key=f"hierarchy-{name}").set_value(value).run()
        keywords[name] = value
        expected = hd.hierarchical_test(data, **keywords).findings["p_adjusted"]
        assert app.dataframe[0].value["p_adjusted"].tolist() == sorted(expected)
        assert (PROMISE in lead(app)) == (name != "method")


@pytest.mark.parametrize(
    ("page", "changes", "session", "reason"),
    [
        ("intervals", {"method": "wild-bootstrap", "adjustment": "holm"}, {}, "no Holm adjustment"),
        ("intervals", {"method": "multi-split"}, {"use_my_lambda": True}, "cannot use yours"),
        ("hierarchy", {"method": "multi-split", "rule": "size"}, {}, "a way of its own"),
    ],
)
def test_a_setting_that_a_method_cannot_serve_is_explained(
    open_page, data, page, changes, session, reason
):
    app = open_page(page, data, settings=chosen(**{page: changes}), my_lambda=0.5, **session)
    assert reason in app.warning[0].value
    assert not app.dataframe
    assert app.selectbox(key=f"{page}-method").set_value("default").run().dataframe


def test_a_binary_response_is_refused_by_one_method_and_left_out_of_the_comparison(open_page, go):
    binary = hd.simulate(**SHAPE, family="binomial")
    app = open_page("intervals", binary, settings=chosen(intervals={"method": "ridge-projection"}))
    assert "this one is binary" in app.warning[0].value
    go(app, "compare")
    assert "Ridge projection" not in app.dataframe[0].value
    assert any("Left out: “Ridge projection”" in part.value for part in app.markdown)


def test_the_comparison_shows_each_methods_p_values(open_page, lead, data):
    app = open_page("compare", data, compared=["classic", "ridge-projection"], alpha=0.01)
    expected = hd.compare_methods(data, ["default", "classic", "ridge-projection"], 0.01).p_adjusted
    table = app.dataframe[0].value.set_index("variable")
    assert list(table)[1:] == [INTERVAL_METHODS[key].title for key in expected.columns[1:]]
    assert np.array_equal(table, expected)
    assert all(part in lead(app) for part in ("All 3 methods find", "x5", "x20"))
    assert len(last_chart(app)["data"][0]["customdata"]) == (expected <= 0.01).sum().sum()


def test_the_p_value_function_and_the_effective_number_of_tests(open_page, widget, data):
    sections = {"p-value-function": True, "effective-tests": True}
    app = open_page("intervals", data, settings=chosen(intervals={"method": "classic"}), **sections)
    fit = hd.desparsified_lasso(data, method="classic")
    assert any(f"{fit.effective_tests():.0f} independent" in part.value for part in app.markdown)
    app.session_state["p-value-function"] = True
    widget(app, "selectbox", "Variable").set_value("x20").run()
    assert last_chart(app)["data"][-1]["x"] == [data.truth["x20"]]


@pytest.mark.parametrize("method", INTERVAL_METHODS)
def test_each_method_has_a_p_value_function_and_simultaneous_intervals(open_page, data, method):
    choices = chosen(intervals={"method": method, "simultaneous": True})
    app = open_page("intervals", data, settings=choices, **{"p-value-function": True})
    assert "p-value" in [trace["name"] for trace in last_chart(app)["data"]]
    assert any("simultaneous 95%" in caption.value for caption in app.caption)


def test_a_restored_group_of_other_data_is_refused(open_page, data):
    app = open_page("hierarchy", data, settings=chosen(group={"variables": ["x1", "other"]}))
    assert "other" in app.error[0].value


def test_overlapping_sets_are_named_and_take_no_rule(open_page, lead, data):
    sets = {"tree": {"first": ["x5", "x6"], "second": ["x6", "x7"]}}
    app = open_page("hierarchy", data, settings=chosen(hierarchy=sets))
    assert set(app.dataframe[0].value["label"]) == {"first", "the other variables"}
    assert lead(app).startswith("Of your groups")
    assert "overlap" in app.selectbox(key="hierarchy-rule").set_value("size").run().warning[0].value


def test_a_named_group_is_tested_and_forgotten_with_the_data(open_page, go, data):
    group = {"variables": ["x1", "x2"], "statistic": "max"}
    own = {"tree": {"x5": "mine", "x6": "mine"}}
    app = open_page("hierarchy", data, settings=chosen(group=group, hierarchy=own))
    answer = " ".join(part.value for part in app.container(key="group-answer").children.values())
    assert f"p = {hd.group_test(data, **group).p_value:.2g}" in answer
    assert "No error rate is promised" in answer
    go(app, "data").selectbox(key="sample").set_value("no_signal").run()
    assert app.session_state["settings"] == chosen(group={"statistic": "max"})


@pytest.mark.parametrize(
    "saved",
    [
        {"other": {}},
        {"path": "ridge"},
        {"intervals": {"method": "best"}},
        {"intervals": {"progress": None}},
        {"hierarchy": {"tree": {"x1": 1}}},
        {"group": {"variables": "x1"}},
    ],
)
def test_settings_are_restored_whole_or_not_at_all(saved):
    good = chosen(hierarchy={"tree": {"a": ["x1"]}}, intervals={"level": 0.9})
    try:
        settings.restore(good)
        with pytest.raises(hd.DataError):
            settings.restore({"path": {"estimator": "ridge"}} | saved)
        assert settings.export() == good
    finally:
        st.session_state.clear()
