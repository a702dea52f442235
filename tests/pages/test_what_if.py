import time

import pytest

import hdexplore as hd
from hdexplore.charts import study_answers
from hdexplore.experiments.studies import study

SMALL = {"what-if-n": 40, "what-if-p": 20, "what-if-repeats": 3}


def finished(app):
    """Run the page until nothing streams."""
    while any(button.label == "Stop" for button in app.button):
        time.sleep(0.2)
        app.run()
    assert not app.exception
    return app


def test_the_page_gives_the_librarys_answer_and_compares_with_a_pin(open_page, lead, widget):
    app = finished(open_page("what_if", **SMALL))
    assert study_answers.answer(study(40, 20, repeats=3)) in lead(app)
    widget(app, "button", "Pin this scenario").click().run()
    finished(widget(app, "slider", "Correlation").set_value(0.2).run())
    assert study_answers.answer(study(40, 20, repeats=3, correlation=0.2)) in lead(app)
    assert "Hatched bars show the pinned scenario (correlation 0.9)." in app.caption.values


def test_a_repeat_of_a_heat_map_opens_as_the_data(open_page, widget):
    sweep = {"what-if-vary-0": "n", "what-if-steps-n": "30, 50", "what-if-vary-1": "noise"}
    app = finished(open_page("what_if", **SMALL | sweep | {"what-if-methods": ["lasso"]}))
    widget(app, "selectbox", "At samples, n").set_value(50).run()
    widget(app, "selectbox", "Repeat, and how Lasso did").set_value(2)
    widget(app, "button", "Open it").click().run()
    loaded = app.session_state["loaded"]
    expected = study(50, 20, repeats=2, methods="lasso").data(2)
    assert loaded.data.digest == loaded.origin.load().digest == expected.digest


def test_stopping_keeps_the_repeats_so_far(open_page, lead, widget):
    app = open_page("what_if", **SMALL | {"what-if-repeats": 50_000})
    while "After" not in lead(app):
        app.run()
    widget(app, "button", "Stop").click().run()
    assert "of 50,000 repeats" in lead(app)
    assert app.dataframe[0].value["Repeats"].max() < 50_000
    assert widget(app, "button", "Pin this scenario").disabled


@pytest.mark.parametrize(
    ("page", "session", "message"),
    [
        ("what_if", {"what-if-n": 10**9}, "past the limit"),
        ("what_if", {"what-if-vary-0": "n", "what-if-steps-n": "**a**"}, "` '**a**'. `"),
        ("planner", {"planner-active": 0}, "nothing to find"),
    ],
)
def test_bad_settings_get_a_message(open_page, page, session, message):
    assert message in open_page(page, **session).error[0].value


def test_an_empty_result_leads_to_a_plan_on_the_same_data(open_page, go, lead, widget):
    data = hd.simulate(30, 6, 0, design="independent", rng=1)
    app = open_page("hierarchy", data, **{"planner-repeats": 50, "planner-active": 1})
    assert any("How many samples" in link.proto.label for link in app.get("page_link"))
    finished(go(app, "planner"))
    assert widget(app, "selectbox", "Variables").value == "loaded"
    assert "samples are" in lead(app)
