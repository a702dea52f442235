"""Links through the pages. Those in format1/ have to open in every release: never edit them."""

import json
import re
import time
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

import pytest
from streamlit.testing.v1 import AppTest

import hdexplore as hd
from hdexplore.data import Origin
from hdexplore.experiments.planner import PlanSettings
from hdexplore.jobs import Request
from hdexplore.lessons import LESSONS
from hdexplore.ui import address, settings
from hdexplore.ui.state import Loaded

PAGES = Path(__file__).resolve().parents[2] / "pages"
STORED = json.loads((Path(__file__).parent / "format1" / "links.json").read_text())
SIMULATION = "data.kind=simulation&data.settings.n=30&data.settings.p=10"


@pytest.fixture
def follow(open_page):
    """Come to a page by a link."""

    def follow_(page, query):
        app: AppTest = open_page("lessons")  # AppTest knows the pages only after a first run.
        del app.session_state["link"]
        app.switch_page(str(PAGES / f"{page}.py"))
        app.query_params = dict(parse_qsl(query))
        assert not app.run().exception
        return app

    return follow_


def sections(query):
    return address.decode(parse_qsl(query))


def published(app):
    return sections(urlencode(app.query_params, doseq=True))


def test_a_stored_simulation(follow, widget, go):
    app = follow("intervals", STORED["simulation"])
    session = app.session_state
    assert session.loaded.data.y[:3] == pytest.approx([0.868131, -1.877293, 0.335931], abs=1e-6)
    assert (session.alpha, session.my_lambda, session.use_my_lambda) == (0.1, 0.25, True)
    assert session.settings["intervals"] == settings.DEFAULTS["intervals"] | {"level": 0.9}
    assert session.settings["hierarchy"] == {"method": "default", "tree": "complete", "rule": None}
    for page in ("lessons", "data"):  # The first shows neither α nor λ, and must not lose them.
        go(app, page)
    assert published(app) == sections(STORED["simulation"])
    assert widget(app, "number_input", "Correlation").value == 0.7
    assert widget(app, "selectbox", "Response").value == "With heavy tails (t₃)"
    digest = session.loaded.data.digest
    widget(app, "button", "Simulate").click().run()
    assert session.loaded.data.digest == digest


def test_a_stored_simulation_on_a_sample(follow):
    data = follow("data", STORED["simulation on a sample"]).session_state.loaded.data
    assert data.y[:3] == pytest.approx([2.858764, 2.510277, -5.226107], abs=1e-6)


def test_a_stored_study(follow):
    app = follow("what_if", STORED["study"])
    assert not app.error
    assert published(app)["study"].items() >= sections(STORED["study"])["study"].items()


def test_a_stored_plan():
    stored = sections(STORED["planner"])["planner"]
    assert PlanSettings.from_json(stored).to_json().items() >= stored.items()


def test_stored_lessons(follow):
    for link in STORED["lessons"]:
        given = sections(link["query"])["lesson"]
        checks = LESSONS[given.pop("name")].run(**given).checks
        assert [check.exact for check in checks.values()] == pytest.approx(link["exact"], abs=1e-4)
    query = STORED["lessons"][5]["query"]
    assert published(follow("lessons", query)) == sections(query)


def test_a_lesson_keeps_its_settings_while_another_is_open(open_page, widget, lead):
    app = open_page("lessons")
    widget(app, "select_slider", "Variables p").set_value(5).run()
    widget(app, "button", "Draw again").click().run()
    assert "With 5 variables" in lead(app)
    widget(app, "button", "Next").click().run()
    assert published(app)["lesson"]["name"] == "lasso"
    widget(app, "button", "Previous").click().run()
    assert published(app) == {"lesson": {"name": "least-squares", "p": 5, "signal": 1, "rng": 1}}


def test_the_opening_page_has_a_bare_address(open_page):
    assert not open_page().query_params


@pytest.mark.parametrize("simulated", [False, True])
def test_nothing_of_an_upload_is_in_a_link(open_page, simulated):
    origin = Origin("file", {"source": "secret.csv", "response": "y"})
    origin = Origin("simulation", {"rng": 1}, origin) if simulated else origin
    app = open_page(loaded=Loaded(hd.simulate(n=30, p=10), "secret.csv", origin), alpha=0.1)
    assert urlencode(app.query_params, doseq=True) == "files=own"
    assert "secret" not in app.sidebar.code[0].value


def test_a_reload_says_that_the_upload_is_gone(follow):
    app = follow("intervals", "files=own")
    assert "It now shows “Two genes and a group" in app.warning[0].value
    assert not app.query_params


def test_the_genome_page_comes_back_with_its_controls(follow, widget):
    app = follow("genome", "data.kind=sample&data.settings.key=plink&format=1")
    box = next(box for box in app.selectbox if box.key == "genome-locus")
    first = box.value
    box.select_index(1).run()
    app.button_group(key="genome-flank").set_value(10_000_000).run()
    variants = widget(app, "multiselect", "Variants to estimate")
    variants.set_value(variants.value[:2])
    widget(app, "button", "Compute intervals").click().run()
    other = follow("genome", urlencode(app.query_params, doseq=True))
    assert other.selectbox(key="genome-locus").value not in (first, None)
    assert other.button_group(key="genome-flank").value == 10_000_000
    assert len(other.dataframe[-1].value) == 2
    assert other.dataframe[-1].value.equals(app.dataframe[-1].value)


def test_a_link_opens_the_view_that_was_shown(open_page, follow, lead):
    app = open_page("checks")
    app.button_group(key="view-checks").set_value("Design").run()
    assert lead(follow("checks", urlencode(app.query_params, doseq=True))) == lead(app)


def test_an_uploaded_grouping_is_not_in_a_link(open_page):
    app = open_page(alpha=0.1)
    app.session_state.settings["hierarchy"]["tree"] = {"kinase_3": "secret"}
    assert published(app.run())["analysis"] == {"alpha": 0.1}


@pytest.mark.parametrize(
    ("page", "query", "message"),
    [
        ("data", "data.kind=simulation&data.settings.n=1000000000", "limit of 250,000,000 cells"),
        ("data", "data.kind=simulation&data.settings.n=many", "must be a whole number"),
        ("data", "data.kind=simulation&data.settings.colour=1", "cannot have the setting"),
        ("data", "data.kind=file&data.settings.source=table.csv", "never opens one"),
        ("data", "data.kind=sample&data.settings.response=y", "which sample"),
        ("data", "data.kind=sample&data.settings.key=a**b**", "no sample ` a**b**. `"),
        ("data", "analysis.alpha=[1]", "does not offer α"),
        ("data", "analysis.my_lambda=-1", "positive number"),
        ("data", "analysis.intervals.method=magic", "does not offer this method"),
        ("lessons", "lesson.name=hodges&lesson.n=1000000000", "n cannot be 1000000000"),
        ("lessons", "lesson.name=[]", "no lesson called"),
        ("lessons", "lesson.name=hodges&lesson.n=1..", "damaged"),
    ],
)
def test_a_bad_link_gives_a_message_and_the_usual_page(follow, lead, page, query, message):
    app = follow(page, f"{query}&format=1")
    (error,) = app.error
    assert error.value.startswith("This link could not be opened.")
    assert message in error.value
    assert lead(app)
    assert not app.run().error


@pytest.mark.parametrize(
    "query", ["planner.max_n=1000000000", "planner.p=1000000000", "planner.repeats=1000000000"]
)
def test_a_plan_past_a_limit_is_refused(follow, query):
    app = follow("planner", f"{query}&format=1")
    app.session_state.visitor.abandon()
    assert re.search("(to|limit of) (250,000,000|100,000)", app.error[0].value)


def test_a_group_of_unknown_variables_is_refused_on_its_page(follow):
    app = follow("hierarchy", f'{SIMULATION}&analysis.group.variables=["nobody"]&format=1')
    assert any("nobody" in error.value for error in app.error)


def test_a_link_opens_when_the_opening_data_are_slow_too(monkeypatch):
    def slowly(kind, inputs, run):
        return Request(kind, ("slow", inputs), lambda: time.sleep(0.1) or run())

    monkeypatch.setattr("hdexplore.compute.datasets.Request", slowly)
    monkeypatch.setattr("hdexplore.ui.waiting._QUIET_SECONDS", 0)
    app = AppTest.from_string("from app import main\nmain()", default_timeout=300)
    app.query_params = dict(parse_qsl(f"{SIMULATION}&format=1"))
    assert not app.run().exception
    assert app.session_state.loaded.data.n == 30
