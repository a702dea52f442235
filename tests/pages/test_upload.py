"""The choices on how files are read, and what is kept to repeat them."""

import json

import pytest
from streamlit.testing.v1 import AppTest

from hdexplore.data import Origin
from tests.data.writers import study, workbook

X, TRAITS = study()
TRAITS = TRAITS.assign(litter=[f"L{i % 12}" for i in range(24)], ill=["yes", "no"] * 12)[::-1]


@pytest.fixture
def upload(open_page, tmp_path):
    def send(app=None, **files):
        app = app or open_page(source="Upload")
        for role, content in files.items():
            content = content if isinstance(content, bytes) else content.to_csv().encode()
            (tmp_path / role).write_bytes(content)
            app.file_uploader(key=f"upload-{role}").set_value((role, content, "text/csv")).run()
        return app

    return send


@pytest.fixture
def use(widget, tmp_path):
    """Make some choices and load the data, which their origin has to give again."""

    def press(app, choices=()):
        for label, value in dict(choices).items():
            widget(app, "selectbox", label).set_value(value).run()
        widget(app, "button", "Use this table").click().run()
        assert not app.exception
        assert not app.error
        loaded = app.session_state["loaded"]
        origin = Origin.from_json(json.loads(json.dumps(loaded.origin.to_json())))
        assert origin.load(tmp_path).digest == loaded.data.digest
        return loaded.data

    return press


def test_two_files_are_joined_and_their_samples_grouped(upload, use):
    app = upload(phenotypes=TRAITS, source=X.T)
    data = use(app, {"Response": "ill", "Event": "no", "Samples that belong together": "litter"})
    assert (data.names, data.event) == (tuple(X.columns), "no")
    assert data.groups.tolist() == list(range(12)) * 2


def test_groups_can_be_cleared(upload, use):
    app = upload(source=X, phenotypes=TRAITS.rename(columns={"litter": "patient"}))
    assert use(app, {"Response": "weight"}).groups is not None
    assert not any("groups=" in part.value for part in app.markdown)
    assert use(app, {"Samples that belong together": False}).groups is None


def test_sheet_orientation_and_id_column_can_be_changed(upload, use):
    turned = X.assign(y=TRAITS["weight"]).T.assign(symbol=[*"abcdef", "weight"])
    app = upload(source=workbook(Large=study(p=30)[0], Small=turned))
    choices = {"Sheet": "Small", "The rows are": "variables_in_rows", "ID column": "symbol"}
    assert use(app, choices | {"Response": "weight"}).names == tuple("abcdef")


def test_a_wrong_sample_sheet_is_explained_and_can_be_removed(upload, use, go):
    app = upload(source=X, phenotypes=TRAITS.rename("T{}".format))
    assert "No sample ID" in app.error[0].value
    go(go(app, "intervals"), "data").button(key="remove-phenotypes").click().run()
    assert use(app).p == 5


def test_counts_are_offered_as_log_counts_per_million(upload, use):
    app = upload(source=(2**X).round(), phenotypes=TRAITS[["weight"]])
    assert use(app).values.max() > 1000
    app.checkbox[0].check()
    assert use(app).values.max() < 20


def test_the_columns_of_a_covariate_file_are_chosen_at_first(upload, use, widget):
    app = upload(source=X, phenotypes=TRAITS[["weight"]], covariate_file=TRAITS[["age"]])
    assert list(use(app).covariates) == ["age"]
    widget(app, "multiselect", "Covariates").set_value([])
    assert list(use(app).covariates) == []


def test_another_contrast_of_a_sample_can_be_repeated_without_its_file(open_page, use, widget):
    app = open_page().selectbox(key="sample").set_value("khan").run()
    widget(app, "button", "Choose another contrast").click().run()
    event = widget(app, "selectbox", "Event").options[-1]
    assert use(app, {"Event": event}).event == event


def test_recorded_settings_are_applied_to_the_uploaded_files(upload):
    def page():
        import streamlit as st

        from hdexplore.ui import loading, state

        state.begin()
        st.session_state.possible = loading.reread(st.session_state.origin)
        loading.settle(st.empty())

    settings = {"source": "old.csv", "phenotypes": "old too.csv", "response": "age"}
    app = AppTest.from_function(page, default_timeout=300)
    app.session_state["origin"] = Origin("file", settings)
    assert not app.run().session_state["possible"]
    app.session_state["uploads"] = upload(source=X, phenotypes=TRAITS).session_state["uploads"]
    loaded = app.run().session_state["loaded"]
    assert (loaded.data.response, loaded.origin.files["source"]) == ("age", "source")


def test_further_responses_of_a_table_are_no_variables(upload, use, widget, go, tmp_path):
    app = upload(source=X, phenotypes=TRAITS)
    column = X.columns[0]
    widget(app, "multiselect", "Further responses").set_value([column, "ill"]).run()
    data = use(app, {"Response": TRAITS.columns[0]})
    assert column not in data.names
    go(app, "responses")
    table = app.dataframe[-1].value
    assert table["response"].tolist() == [data.response, column, "ill"]
    assert table["family"].tolist() == ["numeric", "numeric", "yes or no"]
    assert {data.traits[name].names for name in data.traits} == {data.names}
