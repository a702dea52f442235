import json
from dataclasses import replace

import pytest

import hdexplore as hd
from hdexplore import compute
from hdexplore.compute import further
from hdexplore.data import Origin
from hdexplore.report import Settings, analyse
from hdexplore.report.further import FURTHER
from tests.genome_files import write_study

SIMULATION = Origin("simulation", {"n": 80, "p": 60, "design": "blocks", "rng": 5})


@pytest.fixture
def written(monkeypatch):
    """The reports that the page is given, the latest last."""
    reports, request = [], compute.report

    def watched(*arguments):
        made = request(*arguments)
        reports.append(made.run())
        return made

    monkeypatch.setattr(compute, "report", watched)
    return reports


def differing(files, expected):
    """Their names. To spell out how two reports differ would take pytest many minutes."""
    return [name for name in files | expected if files.get(name) != expected.get(name)]


def load(app, content, key="settings-file", name="settings.json"):
    content = content if isinstance(content, bytes) else content.encode()
    app.file_uploader(key=key).set_value((name, content, "application/octet-stream")).run()
    assert not app.exception


def test_settings_bring_back_a_simulation_and_every_choice(open_page, written):
    data, lam = SIMULATION.load(), {"lam": 0.2}
    settings = Settings.of(
        data,
        SIMULATION,
        0.1,
        intervals={"level": 0.8, "adjustment": "bonferroni", **lam},
        hierarchy={"tree": {"x1": "first", "x2": "first"}, "rule": "size", **lam},
        path={"estimator": "relaxed"},
        group={"variables": ["x3", "x4"], **lam},
    )
    app = open_page("report")
    load(app, settings.to_json())
    assert app.success[0].value == "The settings were loaded."
    assert app.sidebar.select_slider(key="alpha").value == 0.1
    assert app.sidebar.toggle(key="use_my_lambda").value
    assert differing(written[-1].files, analyse(data, settings).files) == []


def test_further_methods_come_back_on_their_own_pages_and_in_the_report(open_page, go, written):
    data = SIMULATION.load()
    settings = Settings.of(
        data,
        SIMULATION,
        0.1,
        stability={"threshold": 0.9, "bound": "unimodal"},
        post_selection={"method": "polyhedral"},
        model_set={"max_size": 2},
        residuals={"group": ["x3", "x4"]},
        missing={},
        design={"truth": True},
        network={"nodes": 10, "adjustment": "benjamini-yekutieli"},
    )
    app = open_page("report")
    load(app, settings.to_json())
    assert go(app, "selection").select_slider(key="stability-threshold").value == 0.9
    assert go(app, "checks").multiselect(key="residuals-group").value == ["x3", "x4"]
    assert go(app, "network").select_slider(key="network-count").value == 10
    go(app, "report")
    expected = analyse(data, settings).files
    assert written[-1].files.keys() == expected.keys()
    assert differing(written[-1].files, expected) == []


def test_a_further_method_has_the_settings_and_the_answer_of_its_page(open_page, go, lead, written):
    app = open_page("network", SIMULATION.load())
    app.button_group(key="network-source").set_value("My choice").run()
    app.multiselect(key="network-nodes").set_value(["x1", "x2", "x30"]).run()
    said = lead(app)
    assert "these 3 variables" in said
    go(app, "report")
    assert "edges.csv" not in written[-1].files
    app.button_group(key="report-further").set_value(["network"]).run()
    assert said.startswith(written[-1].results.further[0].part.answer)


def test_a_plink_set_is_asked_for_and_read_as_before(open_page, written, tmp_path):
    write_study(tmp_path, missing=0.01)
    reading = {"response": "height", "covariates": ["age"], "min_maf": 0.05, "components": 1}
    origin = Origin("file", {"source": "study.bed", "phenotypes": "study.pheno", **reading})
    data = origin.load(tmp_path)
    settings = Settings.of(data, origin, 0.01, design={})
    app = open_page("report")
    load(app, settings.to_json())
    box = app.file_uploader(key="settings-source")
    assert box.label == "study.bed, study.bim and study.fam"
    names = ["study.fam", "study.bed", "study.bim"]
    box.set_value([(name, (tmp_path / name).read_bytes(), "text/plain") for name in names]).run()
    load(app, (tmp_path / "study.pheno").read_bytes(), "settings-phenotypes", "study.pheno")
    assert app.success[0].value == "The settings were loaded."
    expected = analyse(data, settings).files
    assert differing(written[-1].files, expected) == []


def test_the_numbers_do_not_depend_on_the_alphas_tried_before(open_page, written):
    app = open_page("report")
    for alpha in (0.001, 0.2, 0.01):
        app.sidebar.select_slider(key="alpha").set_value(alpha).run()
    shown = written[-1]
    settings = Settings.from_json(shown.files["settings.json"])
    assert settings.alpha == 0.01
    assert differing(analyse(settings.origin.load(), settings).files, shown.files) == []


@pytest.mark.parametrize("simulated", [False, True])
def test_a_named_file_is_asked_for_and_never_opened(open_page, tmp_path, simulated):
    source = SIMULATION.load()
    path = tmp_path / "on the server.csv"
    source.to_frame().assign(height=source.y).to_csv(path, index=False)
    origin = Origin("file", {"source": str(path), "response": "height", "exclude": ["x9"]})
    if simulated:
        origin = Origin("simulation", {"rng": 2}, origin)
    app = open_page("report")
    before = app.session_state.loaded
    load(app, Settings.of(origin.load(), origin, 0.2).to_json())
    assert "saved for other data" in app.warning[0].value
    assert (app.session_state.loaded, app.session_state.alpha) == (before, 0.05)

    load(app, path.read_bytes(), "settings-source", "renamed.csv")
    assert not app.warning
    assert (app.session_state.loaded.data.p, app.session_state.alpha) == (59, 0.2)


def test_settings_for_other_data_apply_only_on_request(open_page, widget):
    app = open_page("report")
    load(app, Settings.of(SIMULATION.load(), alpha=0.01).to_json())
    assert app.session_state.alpha == 0.05
    widget(app, "button", "Use them on the data loaded now").click().run()
    assert app.session_state.alpha == 0.01


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2}, "Update hdexplore"),
        ({"alpha": 0.03}, "does not offer α = 3%"),
        ({"alpha": 0.1, "intervals": {"rng": 7}}, "does not offer this rng"),
        ({"alpha": 0.1, "intervals": {"lam": 0.1}}, "one λ"),
        ({"post_selection": {"lam": 0.1}}, "one λ"),
        ({"stability": {"pairs": 20}}, "does not offer this pairs"),
        ({"responses": ["a", "b"]}, "several responses"),
    ],
)
def test_a_refused_file_changes_nothing(open_page, change, cause):
    app = open_page("report")
    before = app.session_state.loaded
    file = json.loads(Settings.of(SIMULATION.load(), SIMULATION).to_json())
    load(app, json.dumps(file | change))
    assert cause in app.error[0].value
    assert (app.session_state.loaded, app.session_state.alpha) == (before, 0.05)


def test_the_report_takes_up_what_the_pages_computed(open_page, go, monkeypatch):
    x = hd.simulate(n=40, p=12, active=2, rng=77)
    values = x.values.copy()
    values[:3, 0] = float("nan")
    app = open_page("selection", hd.Dataset.from_arrays(values, x.y), alpha=0.1)
    for page, views in [
        ("selection", ("stability", "post_selection", "model_set")),
        ("checks", ("residuals", "missing", "design")),
    ]:
        for view in views:
            app.session_state.settings["view"][page] = view
            assert not go(app, page).error
    go(app, "network")
    asked, fetch = [], further.fetch
    monkeypatch.setattr(
        further, "fetch", lambda request: fetch(replace(request, run=lambda: asked.append(request)))
    )
    app.session_state.settings["report"]["further"] = list(FURTHER)
    assert not go(app, "report").error
    assert asked == []
