"""What the server does as it starts, as it stops, and when a page fails.

The engine is imported only once the server listens, while the browser loads Streamlit's own page.
"""

import asyncio
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module

import streamlit as st
from starlette.types import ASGIApp, Receive, Scope, Send

from hdexplore import limits
from hdexplore.errors import OUT_OF_MEMORY, DataError
from hdexplore.importing import lasting
from hdexplore.ui import text

_imported = threading.Event()

for _limit in (limits.JOBS, limits.JOB_SECONDS, limits.CACHE_BYTES):
    _ = _limit.value  # A host's mistake stops the launch, and does not wait for a visitor.


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    threading.Thread(target=_prepare, daemon=True).start()
    host, port, path = (
        st.get_option(f"server.{key}") for key in ("address", "port", "baseUrlPath")
    )
    address = f"http://{host}:{port}/{path.strip('/')}"
    print(f"hdexplore is at {address}  (Ctrl+C stops it)", flush=True)
    if not st.get_option("server.headless"):  # Streamlit opens no browser for an `st.App`.
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    yield
    from hdexplore import compute, launch, processes

    compute.stop_all()
    processes.stop()
    launch.stop()


def _prepare() -> None:
    try:
        with lasting():
            import_module("hdexplore.ui.frame")
    finally:
        _imported.set()
    from hdexplore import launch

    launch.prepare()


def once_imported(app: ASGIApp) -> ASGIApp:
    """Hold a tab's session back until the engine is imported, or it would be frozen with it."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        while scope["type"] == "websocket" and not _imported.is_set():
            await asyncio.sleep(0.01)
        await app(scope, receive, send)

    return serve


def explain(error: Exception) -> bool:
    """Put a refusal or a lack of memory in words, if that is what ended a page."""
    if not isinstance(error, DataError | MemoryError):
        return False
    message = OUT_OF_MEMORY if isinstance(error, MemoryError) else str(error)
    st.error(text.plain(message), icon=":material/error:")
    return True
