import time

import numpy as np
import pandas as pd
import pytest

import hdexplore as hd
from hdexplore import work
from hdexplore.jobs import Request


def table(n=30):
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.standard_normal((n, 5)), columns=["y", "age", "a", "b", "c"])


def with_cell(value):
    cells = table().astype(object)
    cells.loc[4, "b"] = value
    return cells


@pytest.fixture
def upload(open_page):
    def send(cells, app=None):
        app = app or open_page(source="Upload")
        content = b"" if cells is None else cells.to_csv(index=False).encode()
        return app.file_uploader[0].set_value(("mine.csv", content, "text/csv")).run()

    return send


@pytest.fixture
def use(widget):
    def press(app, label="Use this table"):
        widget(app, "button", label).click().run()
        assert not app.exception
        return app.session_state["loaded"].data

    return press


def test_it_opens_on_a_finished_picture_of_a_sample(open_page, lead):
    app, sample = open_page(), hd.load_sample()
    assert f"{sample.n} samples and {sample.p} variables" in lead(app)
    assert all(name in lead(app) for name in sample.truth[sample.truth != 0].index)
    assert "True effect" in app.get("plotly_chart")[0].proto.spec
    assert list(app.dataframe[0].value.iloc[:, 0]) == list(sample.y[:100])


@pytest.mark.parametrize("sample", hd.list_samples()[1:], ids=lambda sample: sample.key)
def test_each_sample_loads_with_its_source_and_licence(open_page, sample):
    app = open_page().selectbox(key="sample").set_value(sample.key).run()
    assert app.session_state["loaded"].data.digest == hd.load_sample(sample.key).digest
    assert any(sample.licence in caption.value for caption in app.caption)
    assert app.sidebar.text[0].value == sample.title


def test_columns_take_the_roles_chosen(upload, use, widget, lead):
    app = upload(table())
    widget(app, "selectbox", "Response").set_value("a")
    widget(app, "multiselect", "Covariates").set_value(["age"])
    widget(app, "multiselect", "Leave out").set_value(["y"])
    data = use(app)
    assert (data.response, list(data.covariates), data.names) == ("a", ["age"], ("b", "c"))
    assert "to explain a, allowing for age" in lead(app)


def test_the_file_and_its_roles_survive_a_change_of_page(upload, use, widget, go):
    app = upload(table())
    widget(app, "selectbox", "Response").set_value("c").run()
    assert use(go(go(app, "intervals"), "data")).response == "c"


def test_several_classes_need_a_contrast(upload, use, widget):
    app = upload(table().assign(y=["cat", "dog", "eel"] * 10))
    assert use(app).digest == hd.load_sample().digest
    assert "3 classes" in app.error[0].value
    widget(app, "selectbox", "Event").set_value("dog")
    data = use(app)
    assert (data.family, data.n, data.y.sum(), len(app.error)) == ("binomial", 30, 10, 0)
    widget(app, "selectbox", "Compared with").set_value("eel")
    assert use(app).n == 20


def test_a_few_whole_numbers_are_fitted_as_a_quantity_only_on_request(upload, use):
    app = upload(table().assign(y=[1, 2, 3] * 10))
    assert use(app).digest == hd.load_sample().digest
    app.checkbox[0].check()
    assert list(use(app).y) == [1, 2, 3] * 10


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (None, "empty"),
        (with_cell("oops"), "oops"),
        (table().assign(y=1.5), "constant"),
        (with_cell(np.inf), "infinite"),
        (table(6), "Too few rows"),
    ],
    ids=["empty", "word", "constant", "infinite", "few"],
)
def test_a_bad_file_is_explained_and_the_old_data_stay(upload, use, lead, cells, cause):
    app = upload(table(25))
    before = use(app)
    upload(cells, app)
    if not app.error:
        use(app)
    assert [cause in error.value for error in app.error] == [True]
    assert app.session_state["loaded"].data is before
    assert "25 samples" in lead(app)


def test_a_simulation_follows_its_settings(open_page, use):
    app = open_page(source="Simulate")
    app.number_input(key="simulate-n").set_value(60)
    app.selectbox(key="simulate-response").set_value("Yes or no")
    expected = hd.simulate(60, 200, design="blocks", family="binomial", rng=1)
    assert use(app, "Simulate").digest == expected.digest


def test_a_response_is_simulated_on_the_loaded_variables(open_page, use):
    mine = hd.Dataset.from_arrays(table().drop(columns="a"), table()["a"])
    app = open_page(data=mine, source="Simulate")
    app.selectbox(key="simulate-design").set_value("loaded").run()
    data = use(app, "Simulate")
    assert np.array_equal(data.values, mine.values)
    assert np.count_nonzero(data.truth) == 3


def test_a_simulation_past_the_limit_is_refused(open_page, use):
    app = open_page(source="Simulate")
    app.number_input(key="simulate-p").set_value(10**9)
    assert use(app, "Simulate").digest == hd.load_sample().digest
    assert "limit" in app.error[0].value


def test_a_change_of_data_stops_the_work_on_the_old(open_page):
    def endless():
        while True:
            work.report(0.5)
            time.sleep(0.01)

    app = open_page()
    job = app.session_state["visitor"].ask(Request("Endless", 0, endless))
    assert not app.run().exception
    assert not job.finished.is_set()
    app.selectbox(key="sample").set_value("no_signal").run()
    assert job.finished.wait(60)


def test_a_wide_table_sends_only_a_corner(open_page):
    app = open_page(data=hd.simulate(n=20, p=20_000))
    assert app.dataframe[0].value.shape[1] < 50
    assert sum(len(chart.proto.spec) for chart in app.get("plotly_chart")) < 500_000


def test_a_single_variable_is_drawn(open_page, lead):
    assert "1 variable " in lead(open_page(data=hd.simulate(n=20, p=1, active=1)))


@pytest.mark.parametrize(("first", "opens"), [("y", True), ("weight", False)])
def test_a_file_from_the_command_line_is_opened_if_its_response_is_plain(
    open_page, widget, monkeypatch, tmp_path, first, opens
):
    table().rename(columns={"y": first}).to_csv(tmp_path / "given.csv", index=False)
    monkeypatch.setenv("HDEXPLORE_FILE", str(tmp_path / "given.csv"))
    app = open_page()
    assert (app.sidebar.text[0].value == "given.csv") == opens
    assert first in widget(app, "selectbox", "Response").options
