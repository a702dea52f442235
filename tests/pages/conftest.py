"""The dashboard without a browser."""

from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from hdexplore.ui.state import Loaded

PAGES = Path(__file__).resolve().parents[2] / "pages"


@pytest.fixture
def go():
    """Move a visitor to another page, such as "intervals"."""
    return lambda app, name: app.switch_page(str(PAGES / f"{name}.py")).run()


@pytest.fixture
def open_page(go):
    """Open a page, such as "intervals", as a new visitor: on `data` if given, else on the sample.

    Other keywords are set in the session first, such as `alpha=0.01`.
    """

    def open_(name="data", data=None, **session):
        app = AppTest.from_string("from app import main\nmain()", default_timeout=300)
        if data is not None:
            session["loaded"] = Loaded(data, "Test data")
        for key, value in session.items():
            app.session_state[key] = value
        app.run()
        if name != "data":
            go(app, name)
        assert not app.exception
        return app

    return open_


@pytest.fixture
def lead():
    """The opening sentences of a page, as one string."""
    return lambda app: " ".join(part.value for part in app.container(key="lead").children.values())


@pytest.fixture
def widget():
    """The widget of a kind, such as "button", with a given label."""
    return lambda app, kind, label: next(each for each in app.get(kind) if each.label == label)
