import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from streamlit.testing.v1 import AppTest

from hdexplore.ui import server


def test_files_are_served_at_once_and_sessions_once_the_engine_is_imported(monkeypatch):
    monkeypatch.setattr(server, "_imported", threading.Event())
    served = []

    async def app(scope, receive, send):
        served.append(scope["type"])

    async def visit():
        gate = server.once_imported(app)
        session = asyncio.create_task(gate({"type": "websocket"}, None, None))
        await asyncio.create_task(gate({"type": "http"}, None, None))
        assert served == ["http"]
        server._imported.set()
        await session

    with ThreadPoolExecutor() as pool:  # Playwright may be running a loop in this thread.
        pool.submit(asyncio.run, visit()).result()
    assert served == ["http", "websocket"]


@pytest.mark.parametrize(
    ("error", "message"),
    [("MemoryError()", "ran out of memory"), ("server.DataError('Too few.')", "Too few.")],
)
def test_what_ends_a_page_is_put_in_words(error, message):
    app = AppTest.from_string(f"from hdexplore.ui import server\nassert server.explain({error})")
    assert message in app.run(timeout=60).error[0].value
    assert not app.exception
    assert not server.explain(KeyError())
