"""Survival times, from the upload through the pages."""

import json

import numpy as np
import pytest

import hdexplore as hd
from hdexplore.data import Origin

DATA = hd.simulate(120, 30, ["x7"], design="independent", snr=1.5, family="cox")


@pytest.fixture
def upload(open_page, tmp_path):
    def send(**columns):
        content = DATA.to_frame().assign(OS_MONTHS=DATA.y, **columns).to_csv().encode()
        (tmp_path / "study.csv").write_bytes(content)
        app = open_page(source="Upload")
        return (
            app.file_uploader(key="upload-source")
            .set_value(("study.csv", content, "text/csv"))
            .run()
        )

    return send


def test_a_time_and_its_status_are_recognised(upload, widget, lead, go, tmp_path):
    app = upload(OS_STATUS=np.where(DATA.status, "1:DECEASED", "0:LIVING"))
    assert widget(app, "selectbox", "Event").value == "1:DECEASED"
    widget(app, "button", "Use this table").click().run()
    assert "the survival time OS" in lead(app)
    assert "84 events" in lead(app)
    loaded = app.session_state["loaded"]
    origin = Origin.from_json(json.loads(json.dumps(loaded.origin.to_json())))
    assert origin.load(tmp_path).digest == loaded.data.digest
    for page in ("intervals", "hierarchy", "selection"):
        assert "x7" in lead(go(app, page))
    for page in ("path", "compare", "network", "report"):
        assert (list(go(app, page).exception), list(app.error)) == ([], [])
    assert "cannot allow for censored times" in lead(go(app, "checks"))


def test_a_doubtful_status_waits_for_the_event(upload, widget, lead):
    app = upload(censored=1 - DATA.status)
    widget(app, "button", "Use this table").click().run()
    assert "both ways round" in app.error[0].value
    widget(app, "selectbox", "Event").set_value("0").run()
    widget(app, "button", "Use this table").click().run()
    assert "84 events" in lead(app)
